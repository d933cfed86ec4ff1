import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { code } from "../core/text.ts";
import { directorySnapshot } from "../source/directory.ts";
import { commitSnapshot, findCommit, gitSnapshot, mergeBase, repositoryRoot } from "../source/git.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { Shell } from "./shell.ts";

/** One side of a change. */
export interface Tree {
  readonly snapshot: Snapshot;
  /** The folder on disk that its paths are relative to. */
  readonly folder: string;
  /** Absent for a directory. */
  readonly commit?: string;
  /** Set where git has said so already. */
  readonly isInRepository?: boolean;
}

/** By default, the whole working tree that holds the current folder. */
export async function openHead(name: string | undefined, { cwd }: Shell): Promise<Tree> {
  if (name === undefined) {
    const top = await repositoryRoot(cwd);
    return { ...(await directoryTree(top ?? cwd)), isInRepository: top !== undefined };
  }
  const folder = await folderNamed(name, cwd);
  return folder ? directoryTree(folder) : revisionTree(name, await topOf(cwd));
}

/** By default, where head left the branch that it will be merged into. */
export async function openBase(
  name: string | undefined,
  head: Tree,
  { cwd, env }: Shell,
  branch = env.GITHUB_BASE_REF,
): Promise<Tree> {
  const folder = name === undefined ? undefined : await folderNamed(name, cwd);
  if (folder) return directoryTree(folder);
  // When head is a folder inside a repository, a revision means that same folder.
  const inRepository = head.isInRepository || (await repositoryRoot(head.folder)) !== undefined;
  if (name !== undefined) return revisionTree(name, inRepository ? head.folder : await topOf(cwd));
  if (!inRepository) {
    throw new UserError(`${code(head.folder)} is not in a git repository. Name the base with \`--base\`.`);
  }
  const revision = head.commit ?? "HEAD";
  const target = branch ? `refs/remotes/origin/${branch}` : undefined;
  const base = await mergeBase(head.folder, revision, target);
  // `pull_request_target` checks out the target, where every pull request would look harmless.
  if (target && base === (await findCommit(head.folder, revision))) {
    throw new UserError("The checkout holds no commit of the pull request. Name its merge commit with `--head`.");
  }
  return { snapshot: await commitSnapshot(head.folder, base), folder: head.folder, commit: base };
}

/** The commit in which the tree's paths can be linked to. A folder below the top of its repository has none. */
export async function linkedCommit({ folder, commit }: Tree): Promise<string | undefined> {
  return (await repositoryRoot(folder)) === folder ? (commit ?? findCommit(folder, "HEAD")) : undefined;
}

async function topOf(folder: string): Promise<string> {
  return (await repositoryRoot(folder)) ?? folder;
}

async function folderNamed(name: string, cwd: string): Promise<string | undefined> {
  // An unset shell variable would otherwise mean the current folder, and so no change.
  if (name === "") throw new UserError("`--base` and `--head` cannot be empty.");
  const path = resolve(cwd, name);
  if (!existsSync(path) || !statSync(path).isDirectory()) return undefined;
  if (!/^[./]/.test(name) && (await findCommit(cwd, `refs/heads/${name}`))) {
    throw new UserError(
      `${code(name)} is both a directory and a branch. Write ${code(`./${name}`)} or ${code(`refs/heads/${name}`)}.`,
    );
  }
  return realpathSync(path);
}

async function directoryTree(folder: string): Promise<Tree> {
  return { snapshot: await directorySnapshot(folder), folder };
}

async function revisionTree(revision: string, folder: string): Promise<Tree> {
  const snapshot = await gitSnapshot(folder, revision);
  return { snapshot, folder, commit: snapshot.label, isInRepository: true };
}
