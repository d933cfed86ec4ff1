import type { Generated } from "kysely";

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
