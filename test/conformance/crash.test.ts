import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { entriesOf, filesOf, SURROUNDINGS } from "../apply/manifests.ts";
import { ACCOUNT, attached } from "../apply/support.ts";
import { attachment, config, role as roleManifest } from "../github/manifests.ts";
import { applyCommandOf, resultOf } from "../github/support.ts";
import { lines } from "../services/connection/support.ts";
import { PROJECT } from "../stand-ins/world.ts";
import { LONG_LEASES, operatorBinding, prepareApp, REPOSITORY } from "../support/app.ts";
import { awsPolicy } from "../support/manifests.ts";
import { startPostgres } from "./support/postgres.ts";

const [FULL, READ, QUEUE] = ["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess", "AmazonSQSFullAccess"].map(awsPolicy);
const role = (...policies) => ({ dialect: "crossplane", service: "ec2.amazonaws.com", policies, inline: {} });
const BASE = {
  roles: { reports: role(FULL, QUEUE), retired: role() },
  grants: { analyst: ["SELECT", "INSERT"] },
  viewers: ["group:web@example.com"],
};
const HEAD = {
  roles: { reports: role(READ, QUEUE), billing: role(QUEUE) },
  grants: { analyst: ["SELECT", "ALTER"] },
  viewers: ["group:audit@example.com"],
};

const isWrite = (call) => call.write && !call.name.startsWith("sts:");
const isResult = (call) => call.write && call.body.includes("latchkey:result");

function nth(index, matches) {
  const seen = new Set();
  return (call) => matches(call) && seen.add(call).size === index + 1;
}

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function prepareOn(kind, operator = undefined) {
  const database = kind === "PostgreSQL" ? { DATABASE_URL: await postgres.createDatabase() } : {};
  const app = await prepareApp({
    operator,
    env: { ...database, ...LONG_LEASES, LATCHKEY_RETRY_MS: "50" },
  });
  onTestFinished(app.stop);
  return app;
}

async function arm(app, pull) {
  await app.settled();
  pull.review("reviewer");
  pull.comment("reviewer", applyCommandOf(pull));
  await app.settled();
}

describe.each(["SQLite", "PostgreSQL"])("on %s", (kind) => {
  test("a server killed before and after each write of an apply finishes it after a restart", async () => {
    const app = await prepareOn(kind);
    const { github, clouds } = app;
    let server = await app.spawn();

    clouds.seed([...SURROUNDINGS, ...entriesOf(HEAD)]);
    const wanted = lines(clouds.entries());

    /** Merges the change, and kills the server while the call that `hold` names is held. Resolves with the writes. */
    async function mergeAndCrash(label, hold = undefined) {
      await app.reset();
      clouds.seed([...SURROUNDINGS, ...entriesOf(BASE)]);
      const kept = entriesOf(HEAD).filter(clouds.has);
      const faults = [];
      clouds.hook((call) => {
        const revoked = !entriesOf(BASE).every(clouds.has);
        if (!kept.every(clouds.has)) faults.push(`declared access was missing at ${call.name}`);
        if (revoked && !entriesOf(HEAD).every(clouds.has)) faults.push(`early revoke at ${call.name}`);
      });

      const settings = config("manage", {}, { account: ACCOUNT, googleProject: PROJECT });
      const pull = github.createRepository(REPOSITORY, { ...settings, ...filesOf(BASE) }).open(filesOf(HEAD));
      await arm(app, pull);

      const held = hold?.();
      pull.merge();
      if (held) {
        await held.reached;
        await server.kill();
        await app.lapseLeases();
        held.release({ drop: true });
        server = await app.spawn();
      }
      await app.settled();

      expect(resultOf(pull), label).toMatch(/applied/i);
      expect(lines(clouds.entries()), label).toEqual(wanted);
      expect(faults, label).toEqual([]);
      return { writes: clouds.names(isWrite), result: resultOf(pull).replace(/\b[0-9a-f]{7,40}\b/g, "") };
    }

    const { writes, result } = await mergeAndCrash("with no crash");
    expect(writes.length).toBeGreaterThanOrEqual(8);
    const points = ["before", "after"].flatMap((moment) => [
      ...writes.map((name, index) => [`${moment} ${name}`, () => clouds.pause(nth(index, isWrite), moment)]),
      [`${moment} the result comment`, () => github.pause(isResult, moment)],
    ]);
    for (const [label, hold] of points) {
      const crashed = await mergeAndCrash(label, hold);
      expect(crashed.result.split("\n").sort(), label).toEqual(result.split("\n").sort());
      expect(crashed.writes.length, label).toBeLessThanOrEqual(writes.length + 1);
    }
    console.info(`${kind}: ${points.length} kills around ${writes.join(", ")}`);
  });

  test("a cleanup killed while it waits, and again as it removes, still removes once", async () => {
    const app = await prepareOn(kind);
    const { github, clouds } = app;
    let server = await app.spawn();
    const [old, wanted] = ["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess"];
    clouds.seed([attached(old)]);
    const repository = github.createRepository(REPOSITORY, { ...config("cleanup"), "s3.yaml": attachment(old) });
    const pull = repository.open({ "s3.yaml": attachment(wanted) });
    await arm(app, pull);
    pull.merge();
    await app.until(() => resultOf(pull)?.includes("waiting"));
    await server.kill();
    await app.lapseLeases();

    const held = clouds.pause(isWrite, "after");
    clouds.seed([attached(wanted)]);
    server = await app.spawn();
    await held.reached;
    await server.kill();
    await app.lapseLeases();
    held.release({ drop: true });
    await app.spawn();

    await app.until(() => resultOf(pull).includes("applied 1 operation"));
    expect(clouds.names(isWrite)).toEqual(["iam:DetachRolePolicy"]);
    expect(clouds.entries({ kind: "attachment" })).toEqual([attached(wanted)]);
  });
});

test("a reconciliation killed between its grant and its revoke finishes after a restart", async () => {
  const app = await prepareOn("SQLite", { ...operatorBinding(), driftEveryHours: 24 });
  const { github, clouds } = app;
  clouds.seed([attached("AmazonS3FullAccess")]);
  const files = {
    ...config("manage", { approvals: 0 }),
    "role.yaml": roleManifest("reports", { managedPolicyArns: [READ] }),
  };
  const repository = github.createRepository(REPOSITORY, files);
  const server = await app.spawn();
  await app.until(() => repository.issues[0]?.said.length);
  const [issue] = repository.issues;

  const held = clouds.pause(isWrite, "after");
  issue.comment("reviewer", applyCommandOf(issue));
  await held.reached;
  await server.kill();
  await app.lapseLeases();
  held.release({ drop: true });
  await app.spawn();
  await app.settled();

  expect(resultOf(issue)).toContain("applied 2 operations");
  expect(clouds.names(isWrite)).toEqual(["iam:AttachRolePolicy", "iam:DetachRolePolicy"]);
  expect(issue.state).toBe("closed");
});
