import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { sql } from "kysely";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { latchkey } from "../cli/shell.ts";
import { storeContract } from "../store/contract.ts";
import { prepareApp } from "../support/app.ts";
import { startPostgres } from "./support/postgres.ts";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

const newPostgres = async () => ({ databaseUrl: await postgres.createDatabase() });
const { open, work, drained, until } = storeContract(newPostgres);

/** Its leases are short, and so the server may end one of its transactions on a slow machine. */
const openImpatient = (options) => until(() => open(options, 1000));

async function newSqlite() {
  const folder = mkdtempSync(join(tmpdir(), "latchkey-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { path: join(folder, "latchkey.db") };
}

const REPLICA = `
  import { openStore } from ${JSON.stringify(new URL("../../src/store/store.ts", import.meta.url))};
  const [options, startAt] = process.argv.slice(1).map((text) => JSON.parse(text));
  await Promise.all([import("pg"), import("libsql"), import("pg-boss")]);
  while (Date.now() < startAt);
  const store = await openStore({ ...options, leaseMs: 3_600_000 });
  const worker = store.work({ handlers: { other: async () => {} }, onError: (error) => { throw error; } });
  let accepted = 0;
  for (let id = 0; id < 50; id++) accepted += await store.deliveries.accept(String(id), { kind: "a" });
  await worker.stop(600_000);
  await store.close();
  console.log(accepted);
`;

test.each([
  ["PostgreSQL", newPostgres],
  ["SQLite", newSqlite],
])("processes that start together on an empty %s store accept each delivery once", async (_, newDatabase) => {
  const options = await newDatabase();
  const args = ["--import=tsx", "--input-type=module", "-e", REPLICA, JSON.stringify(options), `${Date.now() + 4000}`];
  const replicas = await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, args)));
  expect(replicas.reduce((sum, { stdout }) => sum + Number(stdout), 0)).toBe(50);
  expect((await (await open(options)).jobs.counts()).waiting).toBe(50);
});

test("a replica that stalls inside a transaction holds up its lane only until the server ends its session", async () => {
  const options = await newPostgres();
  const [other, stalled] = [await open(options), await openImpatient(options)];
  const job = { kind: "a", lane: "x" };
  const waitForOther = vi.fn(() => other.jobs.add(job).then(() => [job]));
  // On a slow machine the session can end before the lane is locked.
  while (waitForOther.mock.calls.length === 0)
    await expect(stalled.jobs.addChosen([job], waitForOther)).rejects.toThrow();
  expect((await stalled.jobs.counts()).waiting).toBe(1);
});

test("a locked lane holds up neither the deliveries nor the jobs of another", async () => {
  const store = await open();
  const seen = [];
  await store.jobs.add({ kind: "a", lane: "x", payload: "x" });
  await store.jobs.addChosen([{ kind: "a", lane: "x" }], async () => {
    await work(store, { a: async ({ payload }) => void seen.push(payload) });
    await store.deliveries.accept("d1", { kind: "a", lane: "y", payload: "y" });
    await until(() => expect(seen).toEqual(["y"]));
    return [];
  });
  await drained(store);
  expect(seen).toEqual(["y", "x"]);
});

test("pg-boss takes a job back from a worker that is silent, and not from one that renews", async () => {
  const store = await open();
  const { db, dispatcher } = store.database;
  for (const payload of ["renewed", "silent"]) await store.jobs.add({ kind: "a", payload });
  const handOut = (await dispatcher()).feed({ kinds: ["a"], schedules: [] });
  const claimed = await Promise.all((await handOut(2)).map((job) => store.jobs.claim(job)));
  await sql`update pgboss.job set started_on = '2000-01-01'; update jobs set due_at = 0`.execute(db);
  await store.jobs.renew(claimed.find(({ payload }) => payload === "renewed"));
  const seen = [];
  await work(store, { a: async ({ payload, attempt }) => void seen.push([payload, attempt]) });
  await until(async () =>
    expect((await sql`select state from pgboss.job`.execute(db)).rows).toEqual([{ state: "active" }]),
  );
  expect(seen).toEqual([["silent", 2]]);
});

test("jobs that pg-boss does not know of run in order, a dead worker's among them", async () => {
  const store = await open();
  const seen = [];
  for (const payload of [1, 2, 3]) await store.jobs.add({ kind: "a", lane: "x", payload });
  await store.jobs.claim({ id: 1, lane: "x" });
  await sql`delete from pgboss.job; update jobs set due_at = 0`.execute(store.database.db);
  await work(store, { a: async ({ payload }) => void seen.push(payload) });
  await drained(store);
  expect(seen).toEqual([1, 2, 3]);
  expect((await sql`select from pgboss.job`.execute(store.database.db)).rows).toEqual([]);
});

test.each([
  [
    "no right to create a schema",
    "grant all on schema public to ROLE",
    "",
    /opened: permission denied for database.*`CREATE`/s,
  ],
  ["no right to create a table", "select", "", /opened: permission denied for schema public.*`CREATE`/s],
  ["psql's `sslmode=prefer` and no TLS", "select", "&sslmode=prefer", /does not support SSL.*Unlike psql/s],
])("with %s, `serve` and `doctor` both say so", async (label, grant, query, message) => {
  const url = await postgres.createDatabase();
  const role = label.replace(/\W/g, "_").toLowerCase();
  const admin = new pg.Client(url);
  await admin.connect();
  await admin.query(`create role ${role} login; ${grant.replace("ROLE", role)}`).finally(() => admin.end());
  await expectRefusal(url.replace("latchkey@", `${role}@`) + query, message);
});

test("with a store that can be read and not written, `serve` and `doctor` both say so", async () => {
  const options = await newPostgres();
  const grants = `create role reader login; grant all on schema public, pgboss to reader;
    grant all on all tables in schema pgboss to reader; grant select on all tables in schema public to reader`;
  await sql.raw(grants).execute((await open(options)).database.db);
  await expectRefusal(options.databaseUrl.replace("latchkey@", "reader@"), /cannot be written: permission denied/);
});

async function expectRefusal(DATABASE_URL, message) {
  const app = await prepareApp({ operator: {} });
  onTestFinished(app.stop);
  await expect(app.serve({ DATABASE_URL })).rejects.toMatchObject({
    name: "UserError",
    message: expect.stringMatching(message),
  });
  const { status, out } = await latchkey("doctor", { env: { ...app.env, DATABASE_URL } });
  expect([status, out.slice(out.indexOf("failed Store"))]).toEqual([1, expect.stringMatching(message)]);
}

test("work goes on after the server drops every connection", async () => {
  const store = await openImpatient(await newPostgres());
  const seen = new Set();
  await until(() =>
    store.deliveries.accept("d1", ...Array.from({ length: 30 }, (_, payload) => ({ kind: "a", payload }))),
  );
  const a = async ({ payload }) => {
    if (!seen.has(payload) && seen.add(payload).size === 10) await postgres.dropConnections();
    await sleep(5);
  };
  await work(store, { a });
  await drained(store);
  expect(seen.size).toBe(30);
});
