import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { storeContract } from "../store/contract.ts";
import { startPostgres } from "./support/postgres.ts";

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

const newPostgres = async () => ({ databaseUrl: await postgres.createDatabase() });
const { open, work, drained } = storeContract(newPostgres);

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
  const store = await openStore(options);
  const worker = await store.work({ handlers: { other: async () => {} }, onError: (error) => { throw error; } });
  let accepted = 0;
  for (let id = 0; id < 50; id++) accepted += await store.deliveries.accept(String(id), { kind: "a" });
  await worker.stop();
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

test("a replica that stalls inside a transaction holds up the others only until the server ends its session", async () => {
  const options = await newPostgres();
  const [stalled, other] = [await open(options, 600), await open(options, 600)];
  const waitForOther = () => other.jobs.add({ kind: "a" });
  await expect(stalled.jobs.addIf(waitForOther, [{ kind: "a" }])).rejects.toThrow();
  expect((await stalled.jobs.counts()).waiting).toBe(1);
});

test("work goes on after the server drops every connection", async () => {
  const store = await open(undefined, 1000);
  const seen = new Set();
  for (let payload = 0; payload < 30; payload++) await store.jobs.add({ kind: "a", payload });
  const a = async ({ payload }) => {
    if (!seen.has(payload) && seen.add(payload).size === 10) await postgres.dropConnections();
    await sleep(5);
  };
  await work(store, { a });
  await drained(store);
  expect(seen.size).toBe(30);
});
