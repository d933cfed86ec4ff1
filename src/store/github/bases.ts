import type { Database } from "../database.ts";
import type { GitHubTables } from "./tables.ts";

export interface Base {
  readonly project: string;
  readonly commit: string;
}

/**
 * Commits, besides a project's last applied one, whose access the cloud may still hold: one that was half applied, or
 * the one before a merge that nobody applied. The next apply is planned from each of them.
 */
export function basesIn({ db }: Database, repository: number) {
  const tables = db.withTables<GitHubTables>();
  const rowOf = (branch: string, { project, commit }: Base) => ({ repository, branch, project, commit_sha: commit });

  return {
    /** Oldest first. */
    of(branch: string): Promise<Base[]> {
      return tables
        .selectFrom("github_bases")
        .select(["project", "commit_sha as commit"])
        .where((row) => row.and({ repository, branch }))
        .orderBy("id")
        .execute();
    },

    async add(branch: string, bases: readonly Base[]): Promise<void> {
      for (const base of bases) {
        const insertion = tables.insertInto("github_bases").values(rowOf(branch, base));
        await insertion.onConflict((conflict) => conflict.doNothing()).execute();
      }
    },

    async remove(branch: string, bases: readonly Base[]): Promise<void> {
      for (const base of bases) {
        await tables
          .deleteFrom("github_bases")
          .where((row) => row.and(rowOf(branch, base)))
          .execute();
      }
    },
  };
}

export type Bases = ReturnType<typeof basesIn>;
