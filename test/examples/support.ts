import { onTestFinished } from "vitest";
import { operatorSchema } from "../../src/config/operator.ts";
import { findExamples } from "../../src/examples/find.ts";
import { prepareExample } from "../../src/examples/prepare.ts";
import { runExample, takeTurn } from "../../src/examples/run.ts";
import { planParsedProjects } from "../../src/plan/plan-projects.ts";
import { RULES } from "../../src/rules/index.ts";
import { connect } from "../../src/services/connection/connect.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { openStore } from "../../src/store/store.ts";
import { ACCOUNT, PROJECT } from "../stand-ins/world.ts";

export const RUN = "lk0000test";

export function sandboxOf(settings = {}) {
  const targets = { aws: [{ account: ACCOUNT, sandbox: settings }], google: [{ project: PROJECT, sandbox: settings }] };
  const { aws, google } = operatorSchema.parse(targets);
  return { aws: aws[0], google: google[0] };
}

const snapshotOf = (files) => memorySnapshot(typeof files === "string" ? { "example.yaml": files } : files);

/** Prepares the first example in `files`, which is one YAML text or a tree. */
export function prepare(files, { base = undefined, settings = {}, turn = { runId: RUN, expires: 2e9 } } = {}) {
  const head = snapshotOf(files);
  const examples = findExamples(head, ["."]);
  const sandbox = sandboxOf(settings);
  return prepareExample({ ...turn, path: examples[0], examples, head, base: base && snapshotOf(base), sandbox });
}

export async function newStore() {
  const store = await openStore({ path: ":memory:" });
  onTestFinished(() => store.close());
  return store;
}

export const sandboxConnection = () =>
  connect({ aws: [{ account: ACCOUNT }], google: [{ project: PROJECT }], session: "test", retryDelayMs: 1 });

/** Runs it against wherever the environment points the SDKs. */
export async function run(files, { base = undefined, settings = {}, store = undefined, ...more } = {}) {
  store ??= await newStore();
  const sandbox = sandboxOf(settings);
  const turn = await takeTurn(store, sandbox);
  return runExample({
    store,
    turn,
    sandbox,
    prepared: await prepare(files, { base, settings, turn }),
    connection: sandboxConnection(),
    plan: (base, head, options) => planParsedProjects(base, head, options, RULES),
    by: { repository: "acme/infra", commit: "abc", actor: "maintainer" },
    redact: false,
    patienceMs: 200,
    signal: new AbortController().signal,
    onProgress() {},
    ...more,
  }).finally(() => turn.lease.release());
}

export const statesOf = ({ phases }) => phases.map(({ name, state }) => `${name}: ${state}`);
