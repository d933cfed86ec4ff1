import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Kysely, SqliteDialect, sql } from "kysely";
import Libsql from "libsql";
import type { Database } from "./database.ts";
import { pollingDispatcher } from "./queue/polling.ts";
import type { Tables } from "./tables.ts";

const BUSY_TIMEOUT_MS = 10_000;
/** The most that one wait for the lock counts for. If the machine was paused, so was the lock's holder. */
const LONGEST_TRY_MS = 1000;

export function openSqlite(path: string): Database {
  if (path !== ":memory:") mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const file = new Libsql(path);
  file.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma journal_mode = wal; pragma synchronous = full`);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: file }) });
  const database: Database = {
    db,
    now: sql<number>`cast(unixepoch('subsec') * 1000 as integer)`,
    withSerialId: (table) => table.addColumn("id", "integer", (column) => column.primaryKey().autoIncrement()),
    exclusively: (_locks, work) =>
      db.connection().execute(async (queries) => {
        await beginWriting(file);
        try {
          const result = await work(queries);
          await sql`commit`.execute(queries);
          return result;
        } catch (error) {
          if (file.inTransaction) await sql`rollback`.execute(queries);
          throw error;
        }
      }),
    dispatcher: async () => pollingDispatcher(database),
    close: () => db.destroy(),
  };
  return database;
}

/**
 * A plain `begin` takes the write lock late, and then fails at once if another process wrote in between. SQLite's own wait
 * for the lock blocks the thread, and grows to 100 ms between tries, so a run of jobs' commits would hold up webhooks.
 */
async function beginWriting(file: Libsql.Database): Promise<void> {
  for (let waitedMs = 0; ; ) {
    const triedAt = performance.now();
    try {
      file.exec("pragma busy_timeout = 0; begin immediate");
      return;
    } catch (error) {
      const isBusy = (error as { code?: string }).code?.startsWith("SQLITE_BUSY");
      if (!isBusy || waitedMs > BUSY_TIMEOUT_MS) throw error;
    } finally {
      file.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
    await sleep(1);
    waitedMs += Math.min(performance.now() - triedAt, LONGEST_TRY_MS);
  }
}
