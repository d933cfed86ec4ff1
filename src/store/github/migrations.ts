import { type Migration, required } from "../database.ts";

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
