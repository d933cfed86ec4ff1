import { Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import type PgBoss from "pg-boss";
import type { Database, Dispatcher, Queries } from "./database.ts";
import type { Tables } from "./tables.ts";

const QUEUE = "latchkey";
const CONNECT_TIMEOUT_MS = 10_000;
const BOSS_START_MS = 60_000;

export function openPostgres(url: string, leaseMs: number, onError: (error: unknown) => void): Database {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
  });
  // A connection that the server drops emits an error, which ends the process if nothing listens.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", onError));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
  // A replica that is paused inside a transaction must not hold the others up for longer than its leases would.
  const exclusively = <T>(name: string, work: (queries: Queries) => Promise<T>, idleMs = Math.ceil(leaseMs / 3)) =>
    db.transaction().execute(async (queries) => {
      await sql`select set_config('idle_in_transaction_session_timeout', ${String(idleMs)}, true),
        pg_advisory_xact_lock(hashtext('latchkey'), hashtext(${name}))`.execute(queries);
      return work(queries);
    });
  let boss: Promise<PgBoss> | undefined;

  return {
    db,
    now: sql<number>`(extract(epoch from clock_timestamp()) * 1000)::bigint`,
    withSerialId: (table) => table.addColumn("id", "bigserial", (column) => column.primaryKey()),
    exclusively,
    async dispatcher() {
      // pg-boss creates its schema before it takes its own lock, so replicas that start together would collide.
      boss ??= exclusively("pg-boss", () => startBoss(pool, onError), BOSS_START_MS);
      return bossDispatcher(await boss);
    },
    async close() {
      await boss?.then((started) => started.stop({ graceful: false }), onError);
      await db.destroy();
    },
  };
}

async function startBoss(pool: pg.Pool, onError: (error: unknown) => void): Promise<PgBoss> {
  const { default: Boss } = await import("pg-boss");
  const boss = new Boss({ db: { executeSql: (text, values) => pool.query(text, values) }, schedule: false });
  boss.on("error", onError);
  await boss.start();
  // The `short` policy keeps one ticket per job, however many replicas offer it.
  await boss.createQueue(QUEUE, { name: QUEUE, policy: "short", retryLimit: 0 });
  return boss;
}

/** No policy of pg-boss keeps order within a key while other keys run, so it carries tickets and `jobs` keeps order. */
function bossDispatcher(boss: PgBoss): Dispatcher {
  return {
    async handOut(runnable, most) {
      if (runnable.length === 0) return [];
      await boss.insert(runnable.map((job) => ({ name: QUEUE, data: { job }, singletonKey: String(job) })));
      const tickets = await boss.fetch<{ job: number }>(QUEUE, { batchSize: most });
      const ids = tickets.map(({ id }) => id);
      if (ids.length > 0) await boss.deleteJob(QUEUE, ids);
      return tickets.map(({ data }) => data.job);
    },
  };
}
