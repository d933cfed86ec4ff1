import type { Selectable } from "kysely";
import type { Slot } from "../core/entry.ts";
import type { Operation } from "../core/operation.ts";
import { type Database, inChunks } from "./database.ts";
import type { Lease } from "./leases.ts";
import type { Tables, WriteState } from "./tables.ts";

/** One apply, through all its attempts. */
export interface Run {
  /** The same on every attempt, since that is how an apply knows its own earlier work. */
  readonly id: string;
  readonly repository: string;
  readonly commit: string;
  readonly pullRequest?: number;
  /** The person who asked for it. */
  readonly actor: string;
}

/** One attempt at one operation. The text holds no sensitive value, but may name what only the cloud knows. */
export interface HistoryRow extends Omit<Run, "id"> {
  readonly at: number;
  readonly project: string;
  readonly action: Operation["action"];
  readonly summary: string;
  /** Absent where there is no value beyond being present. */
  readonly before?: string;
  readonly after?: string;
  readonly state: WriteState;
}

export interface JournalRow extends HistoryRow {
  readonly id: number;
  readonly operation: string;
  /** Its names can be sensitive: never show it. */
  readonly slot: Slot;
}

export interface HistoryFilter {
  readonly repository?: string;
  readonly actor?: string;
  readonly pullRequest?: number;
  readonly since?: number;
  readonly limit?: number;
}

export interface Journal {
  /** Records that the operations are about to be made. Rejects with `LeaseLost` unless the lease is held. */
  begin(lease: Lease, run: Run, operations: readonly Operation[]): Promise<number[]>;
  /** Needs no lease: what happened is recorded whoever holds it now. */
  mark(rows: readonly number[], state: WriteState): Promise<void>;
  /** Oldest first. */
  ofRun(id: string): Promise<JournalRow[]>;
  /** Newest first. */
  history(filter?: HistoryFilter): Promise<HistoryRow[]>;
}

export function journalIn({ db, now }: Database): Journal {
  return {
    begin: (lease, run, operations) =>
      lease.fenced(async (queries) => {
        const ids: number[] = [];
        for (const chunk of inChunks(operations.map((operation) => ({ ...rowOf(run, operation), updated_at: now })))) {
          const rows = await queries.insertInto("journal").values(chunk).returning("id").execute();
          ids.push(...rows.map(({ id }) => id));
        }
        return ids;
      }),

    async mark(rows, state) {
      for (const chunk of inChunks(rows)) {
        await db.updateTable("journal").set({ state, updated_at: now }).where("id", "in", chunk).execute();
      }
    },

    async ofRun(id) {
      const rows = await db.selectFrom("journal").selectAll().where("run", "=", id).orderBy("id").execute();
      return rows.map((row) => ({
        ...historyRow(row),
        id: row.id,
        operation: row.operation,
        slot: JSON.parse(row.slot),
      }));
    },

    async history({ repository, actor, pullRequest, since = 0, limit = 100 } = {}) {
      const rows = await db
        .selectFrom("journal")
        .selectAll()
        .where("updated_at", ">=", since)
        .where((row) => row.and({ repository, actor, pull_request: pullRequest }))
        .orderBy("id", "desc")
        .limit(limit)
        .execute();
      return rows.map(historyRow);
    },
  };
}

function rowOf(run: Run, { id, action, entry, values, project, summary }: Operation) {
  const { kind, place, on, item } = entry;
  return {
    run: run.id,
    repository: run.repository,
    commit_sha: run.commit,
    pull_request: run.pullRequest ?? null,
    actor: run.actor,
    project,
    operation: id,
    action,
    slot: JSON.stringify({ kind, place, on, item }),
    summary,
    value_before: values?.before ?? null,
    value_after: values?.after ?? null,
    state: "started" as const,
  };
}

function historyRow(row: Selectable<Tables["journal"]>): HistoryRow {
  const { repository, actor, project, action, summary, state } = row;
  return {
    at: row.updated_at,
    repository,
    commit: row.commit_sha,
    pullRequest: row.pull_request ?? undefined,
    actor,
    project,
    action,
    summary,
    before: row.value_before ?? undefined,
    after: row.value_after ?? undefined,
    state,
  };
}
