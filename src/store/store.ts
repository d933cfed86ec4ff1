import { homedir } from "node:os";
import { join } from "node:path";
import { UserError } from "../core/errors.ts";
import { code, messageOf, oneLine } from "../core/text.ts";
import { type Database, readClock } from "./database.ts";
import { type Declarations, declarationsIn } from "./declarations.ts";
import { type Deliveries, deliveriesIn } from "./deliveries.ts";
import { Jobs } from "./jobs.ts";
import { type Journal, journalIn } from "./journal.ts";
import { type Leases, leasesIn } from "./leases.ts";
import { migrate } from "./migrate.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Projects, projectsIn } from "./projects.ts";
import { startWorker, type Worker, type WorkerOptions } from "./worker.ts";

export interface StoreOptions {
  /** A PostgreSQL URL. It wins over `path`. */
  readonly databaseUrl?: string;
  /** A SQLite file, or `:memory:`. */
  readonly path?: string;
  /** How long a silent process keeps its jobs and its locks. */
  readonly leaseMs?: number;
  /** Told of dropped connections. Queries that fail reject as well. */
  readonly onError?: (error: unknown) => void;
}

export interface Store {
  readonly database: Database;
  /** Nothing from before this time is known, so no command from before it counts. */
  readonly createdAt: number;
  readonly deliveries: Deliveries;
  readonly jobs: Pick<Jobs, "add" | "addIf" | "counts" | "hasWork">;
  readonly leases: Leases;
  readonly journal: Journal;
  readonly projects: Projects;
  readonly declarations: Declarations;
  /** The database's clock. Rejects when the database cannot be reached. */
  now(): Promise<number>;
  work(options: WorkerOptions): Promise<Worker>;
  /** Forgets deliveries and finished jobs. The journal is the audit trail and is kept. */
  prune(olderThanMs: number): Promise<void>;
  /** Stop the worker first. */
  close(): Promise<void>;
}

const DEFAULT_LEASE_MS = 60_000;

export function storeOptionsFrom(env: NodeJS.ProcessEnv): StoreOptions {
  const leaseSeconds = Number(env.LATCHKEY_LEASE_SECONDS || DEFAULT_LEASE_MS / 1000);
  if (!(leaseSeconds >= 1 && leaseSeconds <= 3600)) {
    throw new UserError("`LATCHKEY_LEASE_SECONDS` must be a number from 1 to 3600.");
  }
  const stateHome = env.XDG_STATE_HOME || join(homedir(), ".local", "state");
  return {
    databaseUrl: env.DATABASE_URL || undefined,
    path: env.LATCHKEY_STORE || join(stateHome, "latchkey", "latchkey.db"),
    leaseMs: Math.round(leaseSeconds * 1000),
  };
}

/** Creates the store, or brings its schema up to date. Any number of processes may do so at once. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const { databaseUrl, path = ":memory:", leaseMs = DEFAULT_LEASE_MS, onError = () => {} } = options;
  if (databaseUrl !== undefined && !/^postgres(ql)?:\/\//.test(databaseUrl)) {
    throw new UserError("`DATABASE_URL` must start with `postgres://`. For a SQLite file, set `LATCHKEY_STORE`.");
  }
  let database: Database | undefined;
  try {
    database = databaseUrl
      ? (await import("./postgres.ts")).openPostgres(databaseUrl, leaseMs, onError)
      : (await import("./sqlite.ts")).openSqlite(path);
    return storeOver(database, await migrate(database, MIGRATIONS), leaseMs);
  } catch (error) {
    await database?.close();
    if (error instanceof UserError) throw error;
    // The URL holds a password, so it is never repeated.
    const where = code(databaseUrl ? "DATABASE_URL" : path);
    throw new UserError(`The store at ${where} cannot be opened: ${oneLine(messageOf(error))}`, { cause: error });
  }
}

function storeOver(database: Database, createdAt: number, leaseMs: number): Store {
  const { db } = database;
  const jobs = new Jobs(database, leaseMs);
  return {
    database,
    createdAt,
    jobs,
    deliveries: deliveriesIn(database, jobs),
    leases: leasesIn(database, leaseMs),
    journal: journalIn(database),
    projects: projectsIn(database),
    declarations: declarationsIn(database),
    now: () => readClock(database),
    work: async (options) => startWorker(jobs, await database.dispatcher(), leaseMs, options),
    async prune(olderThanMs) {
      const before = (await readClock(database)) - olderThanMs;
      await db.deleteFrom("deliveries").where("received_at", "<", before).execute();
      await db.deleteFrom("jobs").where("state", "in", ["done", "failed"]).where("due_at", "<", before).execute();
    },
    close: () => database.close(),
  };
}
