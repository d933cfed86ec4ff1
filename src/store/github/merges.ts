import type { Mode } from "../../core/operation.ts";
import type { Database, Queries } from "../database.ts";
import type { GitHubTables } from "./tables.ts";

/** A merged pull request that changes a project in `manage` or `cleanup` mode. */
export interface Merge {
  readonly number: number;
  readonly branch: string;
  /** The branch's tip before the merge, and after it. */
  readonly before: string;
  readonly sha: string;
  /** Every project that it changes, in any mode. */
  readonly projects: readonly { readonly id: string; readonly mode: Mode }[];
  /** `stopped` waits for a person. */
  readonly state: "pending" | "cleaning" | "stopped" | "done";
  /** The id of the comment that requested this attempt, or 0. An older attempt cannot update the row of a newer one. */
  readonly request: number;
  /** The commit that this try applies, fixed when it starts so that a restart finishes the same work. */
  readonly target?: string;
  readonly cleanupStartedAt?: number;
  /** When this try was handed to its branch. */
  readonly queuedAt?: number;
  /** How often this try was found with no job left to finish it. */
  readonly restarts?: number;
}

export function mergesIn({ db }: Database, repository: number) {
  const tables = db.withTables<GitHubTables>();
  const merges = tables.selectFrom("github_merges").select("record").where("repository", "=", repository);
  const parse = ({ record }: { record: string }): Merge => JSON.parse(record);
  const rowOf = (merge: Merge) => ({ state: merge.state, request: merge.request, record: JSON.stringify(merge) });

  return {
    async get(number: number): Promise<Merge | undefined> {
      const row = await merges.where("number", "=", number).executeTakeFirst();
      return row && parse(row);
    },

    /** Those into `branch`, or into any. */
    async underWay(branch?: string): Promise<Merge[]> {
      const rows = merges.where((row) => row.and({ repository, branch })).where("state", "in", ["pending", "cleaning"]);
      return (await rows.orderBy("number").execute()).map(parse);
    },

    /** Starts a try. */
    async put(merge: Merge, queries: Queries): Promise<void> {
      await queries
        .withTables<GitHubTables>()
        .insertInto("github_merges")
        .values({ repository, number: merge.number, branch: merge.branch, ...rowOf(merge) })
        .onConflict((conflict) => conflict.columns(["repository", "number"]).doUpdateSet(rowOf(merge)))
        .execute();
    },

    /** For a writer outside the branch's lane. False if the row is no longer `old`. */
    async replace(old: Merge, merge: Merge, queries: Queries): Promise<boolean> {
      const updated = await queries
        .withTables<GitHubTables>()
        .updateTable("github_merges")
        .set(rowOf(merge))
        .where((row) => row.and({ repository, number: old.number, record: rowOf(old).record }))
        .executeTakeFirst();
      return updated.numUpdatedRows > 0n;
    },

    /** False if a newer try has started. */
    async update(merge: Merge, queries: Queries = db): Promise<boolean> {
      const { number, request } = merge;
      const updated = await queries
        .withTables<GitHubTables>()
        .updateTable("github_merges")
        .set(rowOf(merge))
        .where((row) => row.and({ repository, number, request }))
        .executeTakeFirst();
      return updated.numUpdatedRows > 0n;
    },
  };
}

export type Merges = ReturnType<typeof mergesIn>;
