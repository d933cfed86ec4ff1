import type { Readable } from "node:stream";
import { code, messageOf, oneLine } from "../../core/text.ts";
import type { GitHub } from "../client.ts";
import { Contents, contentCaches } from "../contents/contents.ts";
import { fetchPermissions } from "../permissions.ts";
import type { Diagnosis } from "./index.ts";

/**
 * Tries the reads that jobs depend on, in one repository of an installation. Granted permissions do not show what an IP
 * allow list, a firewall or an older Enterprise Server refuses.
 */
export async function checkReads(github: GitHub): Promise<Omit<Diagnosis, "name">> {
  const { data } = await github.rest.apps.listReposAccessibleToInstallation({ per_page: 10 });
  for (const { owner, name, full_name, default_branch } of data.repositories) {
    const at = { owner: owner.login, repo: name };
    const contents = new Contents({ github, at }, contentCaches(1));
    const tip = await contents.tip(default_branch);
    if (!tip) continue;

    const { rest } = github;
    const page = { ...at, per_page: 1 };
    const failures: string[] = [];
    const read = <T>(what: string, call: Promise<T>) =>
      call.catch(
        (error: unknown) =>
          void failures.push(oneLine(`${code(full_name)}: ${what} cannot be read: ${messageOf(error)}`)),
      );

    await read("the repository", rest.repos.get(at));
    await read("branches", rest.repos.listBranches(page));
    await read("history", rest.repos.listCommits({ ...page, sha: tip }));
    const [parent = tip] = (await read("a commit", contents.parents(tip))) ?? [];
    await read("a comparison", rest.repos.compareCommitsWithBasehead({ ...page, basehead: `${tip}...${parent}` }));
    const file = (await read("a tree", contents.listing(tip)))?.find(
      ({ size }) => size !== undefined && size < 2 ** 20,
    );
    // A `Contents` that has listed nothing fetches the file by itself, and never the archive.
    if (file) await read("a file", new Contents({ github, at }, contentCaches(1)).blobs.read(file.hash));
    const archive = rest.repos.downloadTarballArchive({
      ...at,
      ref: tip,
      request: { parseSuccessResponseBody: false },
    });
    await read(
      "an archive",
      archive.then(({ data: stream }) => (stream as Readable).destroy()),
    );
    await read("check runs", rest.checks.listForRef({ ...page, ref: tip }));
    await read("issues", rest.issues.listForRepo(page));
    await read(
      "a commit's pull requests",
      rest.repos.listPullRequestsAssociatedWithCommit({ ...page, commit_sha: tip }),
    );
    const [pull] = (await read("pull requests", rest.pulls.list({ ...page, state: "all" })))?.data ?? [];
    if (pull) {
      await read("a pull request", rest.pulls.get({ ...at, pull_number: pull.number }));
      await read("comments", rest.issues.listComments({ ...page, issue_number: pull.number }));
      await read("reviews", rest.pulls.listReviews({ ...page, pull_number: pull.number }));
      await read("review comments", rest.pulls.listReviewComments({ ...page, pull_number: pull.number }));
      if (pull.user) await read("a person's access", fetchPermissions({ github, at }, pull.user));
    }
    if (owner.type === "Organization") await read("a team's members", readTeamMembership(github, owner.login));
    if (failures.length > 0) return { ok: false, detail: failures.join("\n") };
    const untried = pull ? "" : " It has no pull request to try the rest on.";
    return { ok: true, detail: `Each read that was tried in ${code(full_name)} works.${untried}` };
  }
  return { ok: true, detail: "No repository with a commit was found, so none was tried." };
}

/** Jobs take a refusal of this read for "not a member", so only this shows why `apply.teams` lets nobody apply. */
async function readTeamMembership({ rest }: GitHub, org: string): Promise<void> {
  const [team] = (await rest.teams.list({ org, per_page: 1 })).data;
  if (!team) return;
  const [member] = (await rest.teams.listMembersInOrg({ org, team_slug: team.slug, per_page: 1 })).data;
  if (member) await rest.teams.getMembershipForUserInOrg({ org, team_slug: team.slug, username: member.login });
}
