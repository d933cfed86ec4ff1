import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { afterAll, expect, test } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { openStore, storeOptionsFrom } from "../../src/store/store.ts";
import { storeContract } from "./contract.ts";

const folder = mkdtempSync(join(tmpdir(), "latchkey-store-"));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
const { open } = storeContract(async () => ({ path: join(folder, "new", `${++files}.db`) }));

test("every commit is synced to a write-ahead log", async () => {
  const { db } = (await open()).database;
  const pragmas = await sql`select * from pragma_journal_mode, pragma_synchronous`.execute(db);
  expect(pragmas.rows).toEqual([{ journal_mode: "wal", synchronous: 2 }]);
});

test("a write waits for another connection's transaction without blocking the thread", async () => {
  const file = { path: join(folder, "shared.db") };
  const [first, second] = [await open(file), await open(file)];
  let accepted: Promise<boolean> | undefined;
  await first.database.exclusively([], async () => {
    accepted = second.deliveries.accept("one", { kind: "plan" });
    await sleep(10);
  });
  expect(await accepted).toBe(true);
});

test("a file that is no database is named in the error and left as it was", async () => {
  const path = join(folder, "notes.txt");
  const text = "not a database\n".repeat(100);
  writeFileSync(path, text);
  await expect(openStore({ path })).rejects.toThrow(/notes\.txt` cannot be opened/);
  expect(readFileSync(path, "utf8")).toBe(text);
});

test("another database's URL is refused without repeating its password", async () => {
  const error = await openStore({ databaseUrl: "mysql://user:hunter2@127.0.0.1/db" }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).not.toContain("hunter2");
});

test("the default store is a file that does not depend on the working folder", () => {
  expect(storeOptionsFrom({ XDG_STATE_HOME: "/state", DATABASE_URL: "" })).toEqual({
    path: "/state/latchkey/latchkey.db",
    leaseMs: 60_000,
  });
  expect(() => storeOptionsFrom({ LATCHKEY_LEASE_SECONDS: "soon" })).toThrow(UserError);
});
