import { randomUUID } from "node:crypto";
import type { CloudReader } from "../core/cloud.ts";
import { UserError } from "../core/errors.ts";
import { listOf } from "../core/text.ts";
import { concealer } from "../plan/index.ts";
import type { Connection } from "../services/connection/connect.ts";
import { exampleRunsIn } from "../store/examples.ts";
import type { Lease } from "../store/leases.ts";
import type { Store } from "../store/store.ts";
import type { RunIdentity } from "./isolation/isolate.ts";
import type { Prepared } from "./prepare.ts";
import { wordFrom } from "./read/placeholders.ts";
import { type ExampleResult, isFine, mapText, type Phase, type PhaseName } from "./result.ts";
import { ExampleRunner, type RunnerOptions } from "./runner.ts";
import { idsOf, limitsOf, type Sandbox } from "./sandbox.ts";
import { leaseOfRun } from "./sweep.ts";
import { type Clouds, callOf, tearDown } from "./teardown.ts";

/** Permission to run one example. Release it afterwards. */
export interface Turn extends RunIdentity {
  readonly lease: Lease;
}

export interface RunRequest extends Pick<RunnerOptions, "store" | "plan" | "by" | "redact" | "patienceMs"> {
  readonly turn: Turn;
  readonly prepared: Prepared;
  readonly sandbox: Sandbox;
  readonly connection: Connection;
  /** Cancels the run, which then cleans up. */
  readonly signal: AbortSignal;
  /** Called as each phase starts. It must not reject. */
  onProgress(result: ExampleResult): void | Promise<void>;
}

type Step = Phase & { readonly run?: () => Promise<string> };

/** How long after its timeout a run's objects may be swept. */
const GRACE_SECONDS = 3600;

export function cloudsOf(connection: Connection): Clouds {
  return { reader: connection.reader(), writer: connection.writer(), scaffolding: connection.scaffolding() };
}

/** Undefined while the sandbox has as many runs as the operator allows. */
export async function takeTurn(store: Store, sandbox: Sandbox): Promise<Turn | undefined> {
  const { maxConcurrentRuns, maxTimeoutSeconds } = limitsOf(sandbox);
  const runId = `lk${wordFrom(randomUUID())}`;
  const expires = Math.ceil((await store.now()) / 1000) + maxTimeoutSeconds + GRACE_SECONDS;
  for (let index = 0; index < maxConcurrentRuns; index++) {
    const lease = await store.leases.acquire([
      leaseOfRun(runId),
      ...idsOf(sandbox).map((id) => `sandbox:${id}:${index}`),
    ]);
    if (lease) return { runId, expires, lease };
  }
  return undefined;
}

/** Runs the phases and cleans up, however they end. It rejects only for a fault of the store or of Latchkey's own. */
export async function runExample(request: RunRequest): Promise<ExampleResult> {
  const { turn, prepared, connection, store } = request;
  const hide = concealer(masksOf(request));
  if (prepared.result.status !== "running") return mapText(prepared.result, hide);

  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), Math.min(prepared.timeoutSeconds * 1000, 2 ** 31 - 1));
  const cancel = () => stop.abort();
  request.signal.addEventListener("abort", cancel, { signal: stop.signal });
  if (request.signal.aborted) cancel();
  const { signal } = stop;

  const clouds = cloudsOf(connection);
  const actors: string[] = [];
  const reader = interruptible(clouds.reader, signal);
  const runner = new ExampleRunner({ ...request, ...turn, clouds: { ...clouds, reader }, actors, signal });
  const steps = stepsOf(runner, prepared);
  let result: ExampleResult = { ...prepared.result, phases: steps.map(({ run: _run, ...phase }) => phase) };
  const note = (index: number, change: Partial<Phase>) => {
    result = { ...result, phases: result.phases.map((phase, at) => (at === index ? { ...phase, ...change } : phase)) };
  };

  try {
    actors.push(...(await googleActors(request)));
    for (const [index, { run }] of steps.entries()) {
      if (!run) continue;
      note(index, { state: "running" });
      await request.onProgress(mapText(result, hide));
      const start = performance.now();
      try {
        signal.throwIfAborted();
        turn.lease.check();
        note(index, { detail: await run(), state: "passed" });
      } finally {
        note(index, { ms: Math.round(performance.now() - start) });
      }
    }
    const { untested } = prepared;
    result =
      untested.length > 0
        ? { ...result, status: "partly tested", reasons: [`Not tested: ${listOf(untested, 10)}.`] }
        : { ...result, status: "passed" };
  } catch (error) {
    const phases = result.phases.map((phase) => ({ ...phase, state: ENDED[phase.state] ?? phase.state }));
    result = { ...result, phases, ...endingOf(error, request, signal) };
  } finally {
    clearTimeout(timer);
    stop.abort();
    const leftovers = isFine(result) ? [] : await tearDown(clouds, turn.runId, runner.inventory);
    if (leftovers.length === 0) await exampleRunsIn(store.database).forget(turn.runId);
    result = { ...result, leftovers };
  }
  return mapText(result, hide);
}

/** Also checks the credentials. The error for wrong ones can name another account, so a public run does not show it. */
async function googleActors({ connection, redact }: RunRequest): Promise<string[]> {
  const identities = await connection.identities().catch((error: unknown) => {
    if (!redact || !(error instanceof UserError)) throw error;
    throw new UserError("Latchkey could not sign in to the sandbox. `latchkey doctor` tells the operator why.");
  });
  return identities.flatMap(({ cloud, actor }) => (cloud === "google" && actor) || []);
}

const ENDED: Partial<Record<Phase["state"], Phase["state"]>> = { running: "failed", waiting: "not run" };

function endingOf(
  error: unknown,
  request: RunRequest,
  stopped: AbortSignal,
): Pick<ExampleResult, "status" | "reasons"> {
  if (request.signal.aborted) return { status: "cancelled", reasons: [] };
  if (stopped.aborted) {
    return { status: "timed out", reasons: [`It did not finish in ${request.prepared.timeoutSeconds} seconds.`] };
  }
  if (!(error instanceof UserError)) throw error;
  const call = request.redact ? callOf(error) : undefined;
  return { status: "failed", reasons: [call ? `${call}.` : error.message] };
}

function stepsOf(runner: ExampleRunner, { versions: [first, ...updates], skipsImport }: Prepared): Step[] {
  if (!first) return [];
  const last = updates.at(-1) ?? first;
  const step = (name: PhaseName, run: () => Promise<string>): Step => ({ name, state: "waiting", run });
  const skip = (name: PhaseName, detail: string): Step => ({ name, state: "skipped", detail });
  const check = (name: PhaseName, run: () => Promise<void>, seen: string) => step(name, () => run().then(() => seen));
  const updating = updates.map((after, index) =>
    step("update", async () => {
      const before = updates[index - 1] ?? first;
      const seen = [await runner.make(before, after), await runner.replacedIsGone(before, after)];
      await runner.planIsEmpty(after);
      return `${after.label}: ${seen.join("; ")}; the plan is empty`;
    }),
  );
  return [
    step("create", async () => `${first.label}: ${await runner.make(undefined, first)}`),
    check("second plan", () => runner.planIsEmpty(first), "it is empty"),
    ...(updating.length > 0 ? updating : [skip("update", "there is no edit and no update parameter")]),
    skipsImport
      ? skip("import", "`uptest.upbound.io/disable-import` is set")
      : check("import", () => runner.planIsEmpty(last, { fromScratch: true }), "found again from the manifest alone"),
    step("delete", () => runner.destroy(last)),
    check("nothing left", () => runner.nothingIsLeft(), "all that it created is gone"),
  ];
}

/** A read changes nothing, so a stopped run does not wait for its answer. */
function interruptible(reader: CloudReader, signal: AbortSignal): CloudReader {
  return {
    observe: (scopes) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const abandon = () => reject(signal.reason);
        signal.addEventListener("abort", abandon);
        reader
          .observe(scopes)
          .then(resolve, reject)
          .finally(() => signal.removeEventListener("abort", abandon));
      }),
  };
}

/** Text to hide, and what to show instead: sensitive values always, and values from the operator's config where the output is public. */
function masksOf({ prepared, sandbox, redact }: RunRequest): Map<string, string> {
  const operators: [string, string][] = [
    ...[...limitsOf(sandbox).values].map(([key, value]): [string, string] => [value, `\${data.${key}}`]),
    ...idsOf(sandbox).map((id): [string, string] => [id, "(sandbox)"]),
    [sandbox.aws?.sandbox.boundary ?? "", "(boundary)"],
  ];
  return new Map([...(redact ? operators : []), ...prepared.secrets.map(({ text, shown }) => [text, shown] as const)]);
}
