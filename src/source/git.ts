import { UserError } from "../core/errors.ts";
import { code, messageOf } from "../core/text.ts";
import { askGit, blobReader, git, records } from "./git-process.ts";
import { resolveLinks, type TreeEntry } from "./links.ts";
import type { Snapshot } from "./snapshot.ts";

/** Where the default branch may be, best first. A short name would let a tag stand in for it. */
const DEFAULT_BRANCHES = [
  "remotes/origin/HEAD",
  "remotes/origin/main",
  "remotes/origin/master",
  "heads/main",
  "heads/master",
].map((name) => `refs/${name}`);

/** The top of the work tree that holds `folder`, if any does. */
export async function repositoryRoot(folder: string): Promise<string | undefined> {
  try {
    return (await git(folder, ["rev-parse", "--show-toplevel"])).trimEnd();
  } catch (error) {
    // Git refuses a repository that another user owns, as in a container, and says how to allow it.
    if (messageOf(error).includes("safe.directory")) throw error;
    return undefined;
  }
}

export async function findCommit(folder: string, revision: string): Promise<string | undefined> {
  const sha = await askGit(folder, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`]);
  return sha && /^[0-9a-f]+$/.test(sha) ? sha : undefined;
}

/** What a commit holds under `folder`, which is a repository or a folder inside one. The label is the commit's SHA. */
export async function gitSnapshot(folder: string, revision: string): Promise<Snapshot> {
  const commit = await findCommit(folder, revision);
  if (!commit) {
    throw new UserError(`${code(revision)} is neither a directory nor a git revision.${await shallowHint(folder)}`);
  }
  return commitSnapshot(folder, commit);
}

/** The same for the full SHA of a commit that git has just named. */
export async function commitSnapshot(folder: string, commit: string): Promise<Snapshot> {
  const listing = records(await git(folder, ["ls-tree", "-r", "-z", commit])).map((record): TreeEntry => {
    const tab = record.indexOf("\t");
    const [mode = "", , hash = ""] = record.slice(0, tab).split(" ");
    return { path: record.slice(tab + 1), mode, hash };
  });
  return resolveLinks(commit, listing, blobReader(folder));
}

/** The commit at the tip of the default branch, as far as this clone knows it. */
export async function defaultBranchTip(folder: string, name?: string): Promise<string | undefined> {
  if (name) return findCommit(folder, `refs/remotes/origin/${name}`);
  const listed =
    (await askGit(folder, ["for-each-ref", "--format=%(refname) %(objectname)", ...DEFAULT_BRANCHES])) ?? "";
  const tips = new Map(listed.split("\n").map((line) => line.split(" ") as [string, string]));
  return DEFAULT_BRANCHES.map((branch) => tips.get(branch)).find(Boolean);
}

/** The commit where `revision` left `branch`, which by default is the default branch. */
export async function mergeBase(folder: string, revision: string, branch?: string): Promise<string> {
  const tip = await (branch ? findCommit(folder, branch) : defaultBranchTip(folder));
  const base = tip && (await askGit(folder, ["merge-base", "--end-of-options", tip, revision]));
  if (base) return base;
  const name = branch ? code(branch) : "the default branch";
  const why = tip ? `${code(revision)} shares no history with ${name}` : `This clone does not have ${name}`;
  throw new UserError(`${why}. Name the base with \`--base\`.${await shallowHint(folder)}`);
}

async function shallowHint(folder: string): Promise<string> {
  return (await askGit(folder, ["rev-parse", "--is-shallow-repository"])) === "true"
    ? " This clone is shallow: fetch its history and the default branch, or give actions/checkout `fetch-depth: 0`."
    : "";
}
