import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import type { Database, Queries } from "./database.ts";
import { bossDispatcher, installBoss } from "./queue/pg-boss.ts";
import type { Tables } from "./tables.ts";

const CONNECT_TIMEOUT_SECONDS = 10;
const BOSS_START_MS = 60_000;

export function openPostgres(url: string, leaseMs: number, onError: (error: unknown) => void): Database {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    // The driver does not act on this parameter of psql's.
    connectionTimeoutMillis: 1000 * Number(/[?&]connect_timeout=(\d+)/.exec(url)?.[1] ?? CONNECT_TIMEOUT_SECONDS),
    keepAlive: true,
  });
  // A connection that the server drops emits an error, which ends the process if nothing listens.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", onError));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  // A replica that is paused inside a transaction must not hold the others up for longer than its leases would.
  const exclusively = <T>(
    locks: readonly string[],
    work: (queries: Queries) => Promise<T>,
    idleMs = Math.ceil(leaseMs / 3),
  ) =>
    db.transaction().execute(async (queries) => {
      // Everyone takes locks in the same order, so that no two wait for each other.
      const keys = sql`select distinct hashtext(name) as key from unnest(${locks}::text[]) as name order by key`;
      await sql`select set_config('idle_in_transaction_session_timeout', ${String(idleMs)}, true),
        (select count(pg_advisory_xact_lock(hashtext('latchkey'), key)) from (${keys}) as keys)`.execute(queries);
      return work(queries);
    });

  const database: Database = {
    db,
    now: sql<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint`,
    withSerialId: (table) => table.addColumn("id", "bigserial", (column) => column.primaryKey()),
    exclusively,
    async dispatcher() {
      const install = () => installBoss({ executeSql: (text, values) => pool.query(text, values) });
      // pg-boss looks for its schema before it takes its own lock, so replicas that start together would collide.
      return bossDispatcher(await exclusively(["pg-boss"], install, BOSS_START_MS), database, leaseMs);
    },
    close: () => db.destroy(),
  };
  return database;
}
