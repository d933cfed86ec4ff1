import type { Database } from "./database.ts";

export interface AppliedProject {
  readonly commit: string;
  /** `PlannedProject.settings` at that commit. */
  readonly settings: string;
}

export interface Projects {
  /** By project id. */
  applied(repository: string): Promise<Map<string, AppliedProject>>;
  /**
   * Moves a project on from the commit that was read before the apply, or from none. False if it is elsewhere by now,
   * so a replica that wakes late cannot move it back.
   */
  advance(repository: string, project: string, from: string | undefined, to: AppliedProject): Promise<boolean>;
}

export function projectsIn({ db }: Database): Projects {
  return {
    async applied(repository) {
      const rows = await db.selectFrom("applied_projects").selectAll().where("repository", "=", repository).execute();
      return new Map(rows.map((row) => [row.project, { commit: row.commit_sha, settings: row.settings }]));
    },

    async advance(repository, project, from, { commit, settings }) {
      const changed = await db
        .insertInto("applied_projects")
        .values({ repository, project, commit_sha: commit, settings })
        .onConflict((conflict) =>
          conflict
            .columns(["repository", "project"])
            .doUpdateSet({ commit_sha: commit, settings })
            .where("applied_projects.commit_sha", "=", from ?? commit),
        )
        .returning("project")
        .execute();
      return changed.length > 0;
    },
  };
}
