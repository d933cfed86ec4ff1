import { UserError } from "../access/errors.ts";
import { code } from "../access/text.ts";
import { askGit, blobReader, git, records } from "./git-process.ts";
import { resolveLinks, type TreeEntry } from "./links.ts";
import type { Snapshot } from "./snapshot.ts";

/** Where the default branch may be, best first. */
const DEFAULT_BRANCHES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/** The top of the work tree that holds `folder`, if any does. */
export function repositoryRoot(folder: string): Promise<string | undefined> {
  return askGit(folder, ["rev-parse", "--show-toplevel"]);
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
  const listing = records(await git(folder, ["ls-tree", "-r", "-z", commit])).map((record): TreeEntry => {
    const tab = record.indexOf("\t");
    const [mode = "", , hash = ""] = record.slice(0, tab).split(" ");
    return { path: record.slice(tab + 1), mode, hash };
  });
  return resolveLinks(commit, listing, blobReader(folder));
}

/** The commit where `revision` left the default branch. */
export async function mergeBaseWithDefault(folder: string, revision: string): Promise<string> {
  for (const branch of DEFAULT_BRANCHES) {
    const tip = await findCommit(folder, branch);
    if (!tip) continue;
    const base = await askGit(folder, ["merge-base", "--end-of-options", tip, revision]);
    if (base) return base;
    throw new UserError(
      `${code(revision)} shares no history with ${code(branch)}. Name the base with \`--base\`.${await shallowHint(folder)}`,
    );
  }
  throw new UserError(`No default branch was found. Name the base with \`--base\`.${await shallowHint(folder)}`);
}

async function shallowHint(folder: string): Promise<string> {
  return (await askGit(folder, ["rev-parse", "--is-shallow-repository"])) === "true"
    ? " This clone is shallow: fetch its history and the default branch, or give actions/checkout `fetch-depth: 0`."
    : "";
}
