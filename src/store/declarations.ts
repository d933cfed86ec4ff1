import type { Slot } from "../core/entry.ts";
import type { Database } from "./database.ts";

export interface Declared {
  readonly commit: string;
  /** Each slot's place holds its account. `file` is where it may be declared, for a slot that is not declared for certain. */
  readonly slots: readonly (Slot & { readonly file?: string })[];
}

/** What each repository declares on its applied branches, so that another repository's apply never removes it. */
export interface Declarations {
  replace(repository: string, declared: Declared): Promise<void>;
  /** A repository that was never recorded is left out, which is not the same as declaring nothing. */
  of(repositories: readonly string[]): Promise<Map<string, Declared>>;
}

export function declarationsIn({ db }: Database): Declarations {
  return {
    async replace(repository, { commit, slots }) {
      const withoutValues = slots.map(({ kind, place, on, item, file }) => ({ kind, place, on, item, file }));
      const row = { commit_sha: commit, slots: JSON.stringify(withoutValues) };
      await db
        .insertInto("declarations")
        .values({ repository, ...row })
        .onConflict((conflict) => conflict.column("repository").doUpdateSet(row))
        .execute();
    },

    async of(repositories) {
      if (repositories.length === 0) return new Map();
      const rows = await db.selectFrom("declarations").selectAll().where("repository", "in", repositories).execute();
      return new Map(rows.map((row) => [row.repository, { commit: row.commit_sha, slots: JSON.parse(row.slots) }]));
    },
  };
}
