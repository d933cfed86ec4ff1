import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../access/errors.ts";
import { code } from "../access/text.ts";
import { directorySnapshot } from "../source/directory.ts";
import { findCommit, gitSnapshot, mergeBase, repositoryRoot } from "../source/git.ts";
import type { Snapshot } from "../source/snapshot.ts";
import type { Shell } from "./shell.ts";

/** One side of a change. */
export interface Tree {
  readonly snapshot: Snapshot;
  /** The folder on disk that its paths are relative to. */
  readonly folder: string;
  /** Absent for a directory. */
  readonly commit?: string;
}

/** By default, the whole working tree that holds the current folder. */
export async function openHead(name: string | undefined, { cwd }: Shell): Promise<Tree> {
  if (name === undefined) return directoryTree((await repositoryRoot(cwd)) ?? cwd);
  const folder = await folderNamed(name, cwd);
  return folder ? directoryTree(folder) : revisionTree(name, await repositoryRoot(cwd));
}

/** By default, where head left the branch that it will be merged into. */
export async function openBase(name: string | undefined, head: Tree, { cwd, env }: Shell): Promise<Tree> {
  const folder = name === undefined ? undefined : await folderNamed(name, cwd);
  if (folder) return directoryTree(folder);
  // When head is a folder inside a repository, a revision means that same folder.
  const repository = (await repositoryRoot(head.folder)) ? head.folder : await repositoryRoot(cwd);
  if (name !== undefined) return revisionTree(name, repository);
  if (repository !== head.folder) {
    throw new UserError(`${code(head.folder)} is not in a git repository. Name the base with \`--base\`.`);
  }
  const target = env.GITHUB_BASE_REF ? `origin/${env.GITHUB_BASE_REF}` : undefined;
  return revisionTree(await mergeBase(repository, head.commit ?? "HEAD", target), repository);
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

async function revisionTree(revision: string, folder: string | undefined): Promise<Tree> {
  if (!folder) throw new UserError(`${code(revision)} is not a directory, and there is no git repository here.`);
  const snapshot = await gitSnapshot(folder, revision);
  return { snapshot, folder, commit: snapshot.label };
}
