import type { Generated } from "kysely";
import { type Migration, required } from "../database.ts";

/** `repository` is GitHub's id, which outlives renames and transfers. */
export type GitHubTables = {
  github_pulls: {
    repository: number;
    number: number;
    branch: string;
    state: string;
    record: string;
    updated_at: number;
  };
  github_acceptances: {
    repository: number;
    number: number;
    finding: string;
    login: string;
    reason: string;
    accepted_at: number;
  };
  github_merges: { repository: number; number: number; branch: string; state: string; request: number; record: string };
  github_bases: { id: Generated<number>; repository: number; branch: string; project: string; commit_sha: string };
};

const first: Migration = {
  name: "github-1",
  async up({ schema }, { withSerialId }) {
    const byPull = (table: string) =>
      schema.createTable(table).addColumn("repository", "bigint", required).addColumn("number", "integer", required);
    await byPull("github_pulls")
      .addColumn("branch", "text", required)
      .addColumn("state", "text", required)
      .addColumn("record", "text", required)
      .addColumn("updated_at", "bigint", required)
      .addPrimaryKeyConstraint("github_pulls_key", ["repository", "number"])
      .execute();
    await byPull("github_acceptances")
      .addColumn("finding", "text", required)
      .addColumn("login", "text", required)
      .addColumn("reason", "text", required)
      .addColumn("accepted_at", "bigint", required)
      .addUniqueConstraint("github_acceptances_key", ["repository", "number", "finding"])
      .execute();
    await byPull("github_merges")
      .addColumn("branch", "text", required)
      .addColumn("state", "text", required)
      .addColumn("request", "bigint", required)
      .addColumn("record", "text", required)
      .addPrimaryKeyConstraint("github_merges_key", ["repository", "number"])
      .execute();
    await withSerialId(schema.createTable("github_bases"))
      .addColumn("repository", "bigint", required)
      .addColumn("branch", "text", required)
      .addColumn("project", "text", required)
      .addColumn("commit_sha", "text", required)
      .addUniqueConstraint("github_bases_key", ["repository", "branch", "project", "commit_sha"])
      .execute();
  },
};

export const GITHUB_MIGRATIONS: readonly Migration[] = [first];
