import type { History } from "../../source/history.ts";
import type { RepositoryContext } from "../repository.ts";

export function githubHistory({ github, at }: RepositoryContext, tip: string): History {
  return {
    async touching(path, most) {
      const query = { ...at, sha: tip, per_page: most, ...(path !== "." && { path }) };
      const { data } = await github.rest.repos.listCommits(query);
      return data.map(({ sha, parents, commit }) => ({
        sha,
        parent: parents[0]?.sha,
        title: commit.message.split("\n", 1)[0] ?? "",
        date: commit.committer?.date?.slice(0, "YYYY-MM-DD".length) ?? "",
      }));
    },

    async pullRequestOf({ sha }) {
      const { data } = await github.rest.repos.listPullRequestsAssociatedWithCommit({ ...at, commit_sha: sha });
      return data.find(({ merged_at }) => merged_at)?.number;
    },
  };
}
