import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Database, Queries } from "./database.ts";
import { LeaseLost } from "./heartbeat.ts";

export interface NewJob {
  /** Names its handler. */
  readonly kind: string;
  /** Kept as JSON. */
  readonly payload?: unknown;
  /**
   * A concurrency group: jobs of one lane run one at a time, in the order they were added. One that is waiting to retry
   * blocks the lane; one that is delayed does not, until it is due.
   */
  readonly lane?: string;
  /**
   * If a job with the same value is waiting, this one is dropped and that one runs at the earlier of their times. A
   * running job does not count, since it may have read its input already.
   */
  readonly dedupe?: string;
  readonly delayMs?: number;
  readonly maxAttempts?: number;
}

export interface ClaimedJob {
  readonly id: number;
  readonly kind: string;
  readonly payload: unknown;
  /** Counted from 1. An attempt whose worker died counts. */
  readonly attempt: number;
  readonly maxAttempts: number;
  readonly holder: string;
}

/** Adds `job` once in each period, whichever replica notices first. The first time is at once. */
export interface Schedule {
  readonly name: string;
  readonly everyMs: number;
  readonly job: NewJob;
}

export type JobOutcome =
  | { readonly state: "done" | "failed" }
  | { readonly state: "waiting"; readonly delayMs: number; readonly attempts: number };

const DEFAULT_ATTEMPTS = 12;
const LOCK = "jobs";

/** The durable queue. Every change of a job's state is one transaction, so a crash leaves each job in some state. */
export class Jobs {
  readonly #database: Database;
  readonly #leaseMs: number;
  /** Called after this process adds a job, so that its worker need not wait for the next poll. */
  onAdded = () => {};

  constructor(database: Database, leaseMs: number) {
    this.#database = database;
    this.#leaseMs = leaseMs;
  }

  /** False if it was dropped as a duplicate. */
  add(job: NewJob): Promise<boolean> {
    return this.addIf(async () => true, [job]);
  }

  /** Adds the jobs in one transaction with whatever `condition` writes, if it returns true. */
  async addIf(condition: (queries: Queries) => Promise<boolean>, jobs: readonly NewJob[]): Promise<boolean> {
    const added = await this.#database.exclusively(LOCK, async (queries) => {
      if (!(await condition(queries))) return false;
      let any = jobs.length === 0;
      for (const job of jobs) any = (await this.#insert(queries, job)) || any;
      return any;
    });
    if (added) this.onAdded();
    return added;
  }

  /** `addIf` for a running job. Rejects with `LeaseLost`, having written nothing, once another worker has had the job. */
  commit(job: ClaimedJob, write: (queries: Queries) => Promise<boolean>, jobs: readonly NewJob[]): Promise<boolean> {
    return this.addIf(async (queries) => {
      const held = queries.selectFrom("jobs").select("id").where("id", "=", job.id).where("holder", "=", job.holder);
      if (!(await held.executeTakeFirst())) throw new LeaseLost();
      return write(queries);
    }, jobs);
  }

  async fire({ name, everyMs, job }: Schedule): Promise<void> {
    const { now } = this.#database;
    const isDue = async (queries: Queries) => {
      const fired = await queries
        .insertInto("schedules")
        .values({ name, fired_at: now })
        .onConflict((conflict) =>
          conflict.column("name").doUpdateSet({ fired_at: now }).where("schedules.fired_at", "<=", this.#in(-everyMs)),
        )
        .returning("name")
        .execute();
      return fired.length > 0;
    };
    await this.addIf(isDue, [job]);
  }

  /** The ids of jobs that could be claimed now, oldest first. */
  async runnable(kinds: readonly string[], most: number): Promise<number[]> {
    const rows = await this.#runnable(this.#database.db, kinds).orderBy("id").limit(most).execute();
    return rows.map(({ id }) => id);
  }

  claim(id: number, kinds: readonly string[]): Promise<ClaimedJob | undefined> {
    const holder = randomUUID();
    return this.#database.exclusively(LOCK, async (queries) => {
      const row = await queries
        .updateTable("jobs")
        .set((job) => ({
          state: "running",
          holder,
          due_at: this.#in(this.#leaseMs),
          attempts: job("attempts", "+", 1),
        }))
        .where("id", "in", this.#runnable(queries, kinds).where("id", "=", id))
        // Tested again if a renewal of the old lease commits while this statement waits for the row.
        .where("due_at", "<=", this.#database.now)
        .where("state", "in", ["waiting", "running"])
        .returning(["kind", "payload", "attempts as attempt", "max_attempts as maxAttempts"])
        .executeTakeFirst();
      return row && { ...row, id, holder, payload: JSON.parse(row.payload) };
    });
  }

  /** False once another worker has the job. */
  async renew(job: ClaimedJob): Promise<boolean> {
    const renewal = this.#held(job).set({ due_at: this.#in(this.#leaseMs) });
    return (await renewal.executeTakeFirst()).numUpdatedRows > 0n;
  }

  /** Does nothing once another worker has the job. */
  async end(job: ClaimedJob, ending: JobOutcome): Promise<void> {
    const changes =
      ending.state === "waiting"
        ? { attempts: ending.attempts, due_at: this.#in(ending.delayMs) }
        : { due_at: this.#database.now, ...(ending.state === "done" && { payload: "null" }) };
    await this.#held(job)
      .set({ state: ending.state, holder: null, ...changes })
      .execute();
  }

  /** Whether a job of `lane` is running, or will. */
  async hasWork(lane: string): Promise<boolean> {
    const jobs = this.#database.db.selectFrom("jobs").select("id").where("lane", "=", lane);
    return (await jobs.where("state", "in", ["waiting", "running"]).limit(1).executeTakeFirst()) !== undefined;
  }

  /** `delayed` jobs are those not yet due that have not failed. The queue is idle when `waiting` and `running` are 0. */
  async counts(): Promise<Record<"waiting" | "delayed" | "running" | "failed", number>> {
    const { db, now } = this.#database;
    const delayed = sql`state = 'waiting' and attempts = 0 and due_at > ${now}`;
    const rows = await db
      .selectFrom("jobs")
      .select([sql<string>`case when ${delayed} then 'delayed' else state end`.as("phase"), db.fn.countAll().as("n")])
      .where("state", "in", ["waiting", "running", "failed"])
      .groupBy("phase")
      .execute();
    const of = (phase: string) => Number(rows.find((row) => row.phase === phase)?.n ?? 0);
    return { waiting: of("waiting"), delayed: of("delayed"), running: of("running"), failed: of("failed") };
  }

  async #insert(queries: Queries, job: NewJob): Promise<boolean> {
    const { kind, lane, dedupe, payload = null, delayMs = 0, maxAttempts = DEFAULT_ATTEMPTS } = job;
    if (dedupe !== undefined) {
      const due = this.#in(delayMs);
      const duplicates = await queries
        .updateTable("jobs")
        .set({ due_at: sql`case when attempts = 0 and due_at > ${due} then ${due} else due_at end` })
        .where("dedupe", "=", dedupe)
        .where("state", "=", "waiting")
        .executeTakeFirst();
      if (duplicates.numUpdatedRows > 0n) return false;
    }
    await queries
      .insertInto("jobs")
      .values({
        kind,
        lane,
        dedupe,
        payload: JSON.stringify(payload),
        state: "waiting",
        attempts: 0,
        max_attempts: maxAttempts,
        due_at: this.#in(delayMs),
      })
      .execute();
    return true;
  }

  #runnable(queries: Queries, kinds: readonly string[]) {
    const { now } = this.#database;
    const inLane = sql`select 1 from jobs as other where other.lane = job.lane`;
    const laneIsBusy = sql<boolean>`exists (${inLane} and other.state = 'running')`;
    const isBehind = sql<boolean>`exists (${inLane} and other.state = 'waiting' and other.id < job.id
      and (other.attempts > 0 or other.due_at <= ${now}))`;
    return queries
      .selectFrom("jobs as job")
      .select("id")
      .where("state", "in", ["waiting", "running"])
      .where("due_at", "<=", now)
      .where("kind", "in", kinds)
      .where((job) => job.or([job("state", "=", "running"), job.not(job.or([laneIsBusy, isBehind]))]));
  }

  #held({ id, holder }: ClaimedJob) {
    return this.#database.db.updateTable("jobs").where("id", "=", id).where("holder", "=", holder);
  }

  #in(milliseconds: number) {
    return sql<number>`${this.#database.now} + ${Math.round(milliseconds)}`;
  }
}
