/**
 * Checks resource types and their readers against OpenTofu on moto. All the rows of `rows.ts` share one root, which is
 * applied once at base and once at head. Each row is planned on its own in between, against the live state.
 */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { OpenSearch } from "@aws-sdk/client-opensearch";
import { SQS } from "@aws-sdk/client-sqs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { canonicalValue } from "../../src/core/entry.ts";
import { accountBlockSlot } from "../../src/services/aws/s3/model.ts";
import { connect } from "../../src/services/connection/connect.ts";
import { isDefault } from "../../src/services/entries.ts";
import { tf } from "../support/manifests.ts";
import { plan, raised } from "../support/plan.ts";
import { ROWS as ALL_ROWS, createFixtures } from "./resource-types/rows.ts";
import { MOTO_ACCOUNT, MOTO_PROVIDER, startMoto, tofu } from "./support/tools.ts";

/** The slow rows add two minutes of waiting. */
const ROWS = ALL_ROWS.filter(({ isSlow }) => !isSlow || process.env.SLOW_ROWS);

let moto = null;
const results = new Map();
const cwd = mkdtempSync(join(tmpdir(), "latchkey-types-"));

const reader = (names) => connect({ aws: [{ account: MOTO_ACCOUNT, names }], session: "test" }).reader();

async function runTofu(...args) {
  // The provider puts the account before S3 Control's host name. As a proxy, moto gets those calls too.
  const env = { ...moto.env, HTTP_PROXY: moto.url, NO_PROXY: "127.0.0.1" };
  const { status, stderr } = await tofu([...args, "-no-color"], { cwd, env });
  expect(status, stderr).toBe(0);
}

beforeAll(async () => {
  moto = await startMoto();
  for (const [name, value] of Object.entries(moto.env)) vi.stubEnv(name, value);
  const fixtures = await createFixtures();
  const rows = ROWS.map((row) => ({ ...row, ...row.make(fixtures) }));

  const run = (side, ...args) => {
    writeFileSync(join(cwd, "main.tf"), MOTO_PROVIDER + rows.map((row) => row[side]).join(""));
    return runTofu(...args);
  };
  const apply = (side) => run(side, "apply", "-auto-approve", "-parallelism=100");
  const live = (base, head) => plan(MOTO_PROVIDER + base, MOTO_PROVIDER + head, { cloud: reader() });
  const read = async ({ scope }) => {
    const { entries, unread } = await reader().observe([scope]);
    expect(unread).toEqual([]);
    return entries.filter(({ kind }) => kind === scope.kind);
  };

  await run("base", "init");
  await apply("base");
  for (const row of rows) results.set(row.name, { before: await read(row), planned: await live(row.base, row.head) });
  await apply("head");
  for (const row of rows)
    Object.assign(results.get(row.name), { after: await read(row), again: await live("", row.head) });
});
afterAll(() => {
  moto.stop();
  rmSync(cwd, { recursive: true });
});

const valuesOf = (entries) => entries.map((entry) => `${entry.on} ${entry.item} ${canonicalValue(entry)}`).join();

test.each(ROWS)("$name", ({ name, outcome, raises = [], lacks = [], hasGeneratedId, moves }) => {
  const { before, planned, after, again } = results.get(name);
  expect(before).not.toEqual([]);
  const left = after.filter((entry) => !isDefault(entry));
  const observed = left.length === 0 ? "no" : valuesOf(before) === valuesOf(after) ? "yes" : "new";
  const predicted = planned.changes.map((change) => change.after).sort();
  expect({ observed, unchecked: planned.unchecked, raised: raised(planned) }).toEqual({
    observed: outcome,
    unchecked: lacks.map((call) => expect.objectContaining({ reason: expect.stringContaining(`\`${call}\` failed`) })),
    raised: raises,
  });
  // An entry that moves to another object is two rows of the table: one that goes and one that comes.
  const isMove = moves || (predicted.length > 1 && outcome === "new");
  expect(isMove ? predicted : [...new Set(predicted)]).toEqual(isMove ? ["no", "yes"] : [outcome]);
  // What the reader returns for the new value is what the manifest is taken to declare.
  if (outcome === "new" && !hasGeneratedId) expect(again.changes).toEqual([]);
});

test("policies are read by name and by listing, in their region and within the operator's patterns", async () => {
  const sqs = new SQS({ region: "eu-west-1" });
  const Statement = [{ Effect: "Allow", Principal: { AWS: "*" }, Action: "sqs:SendMessage", Resource: "*" }];
  const value = { Version: "2012-10-17", Statement };
  const Attributes = { Policy: JSON.stringify(value) };
  for (const QueueName of ["app-jobs", "billing"]) await sqs.createQueue({ QueueName, Attributes });
  await sqs.createQueue({ QueueName: "app-plain" });
  const scope = (name, region = "eu-west-1") => ({
    kind: "queue-policy",
    place: `${MOTO_ACCOUNT}/${region}`,
    on: name && `queue/${name}`,
    item: [],
  });
  const jobs = { ...scope("app-jobs"), value };

  const named = [
    ...["app-jobs", "app-plain", "missing", "no name"].map((name) => scope(name)),
    scope("billing", "us-east-1"),
  ];
  expect(await reader().observe(named)).toEqual({ entries: [jobs], unread: [] });
  expect(await reader(["app-*"]).observe([scope(), scope("billing")])).toMatchObject({
    entries: [jobs],
    unread: [{ scope: scope("billing"), cause: "denied" }],
  });
});

test.each([
  "topic-policy",
  "repository-policy",
  "secret-policy",
  "bus-statement",
  "file-system-policy",
  "table-policy",
  "stream-policy",
  "log-policy",
])("a listing finds every %s that is found by name", async (kind) => {
  const named = [...results.values()].flatMap(({ after }) => after).filter((entry) => entry.kind === kind);
  const { entries } = await reader().observe([{ kind, place: `${MOTO_ACCOUNT}/us-east-1`, item: [] }]);
  expect(named).not.toEqual([]);
  expect(entries).toEqual(expect.arrayContaining(named));
});

// An account has one, so its deletion cannot be a row beside its edit.
test("the account's public access block is read whatever the operator's patterns, and goes with its resource", async () => {
  const read = () => reader(["app-*"]).observe([accountBlockSlot({ place: MOTO_ACCOUNT })]);
  const block = MOTO_PROVIDER + tf("aws_s3_account_public_access_block", "only", { ignore_public_acls: true });
  expect((await read()).entries).toHaveLength(1);
  const { changes } = await plan(block, MOTO_PROVIDER, { cloud: reader() });
  await runTofu("destroy", "-auto-approve", "-target=aws_s3_account_public_access_block.only");
  expect([changes.map(({ after }) => after), await read()]).toEqual([["no"], { entries: [], unread: [] }]);
});

test("a domain is read with its policy and its VPC, by name and by listing", async () => {
  const value = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Principal: "*", Action: "es:*" }] };
  const search = new OpenSearch();
  await search.createDomain({ DomainName: "plain" });
  const VPCOptions = { SubnetIds: ["subnet-1"] };
  await search.createDomain({ DomainName: "search", AccessPolicies: JSON.stringify(value), VPCOptions });
  const place = `${MOTO_ACCOUNT}/us-east-1`;
  for (const names of [["search", "plain", "missing"].map((name) => `domain/${name}`), [undefined]]) {
    const scopes = names.flatMap((on) =>
      ["domain-policy", "domain-vpc"].map((kind) => ({ kind, place, on, item: [] })),
    );
    expect(await reader(["search", "plain", "missing"]).observe(scopes)).toMatchObject({
      entries: [
        { on: "domain/search", value },
        { on: "domain/search", kind: "domain-vpc" },
      ],
      unread: [],
    });
  }
});
