import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { groupBy } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { code } from "../../core/text.ts";
import { findExamples } from "../../examples/find.ts";
import { directorySnapshot } from "../../source/directory.ts";
import { repositoryRoot } from "../../source/git.ts";
import { EMPTY_SNAPSHOT, withFiles } from "../../source/memory.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { readNamedFile } from "../files.ts";
import type { Shell } from "../shell.ts";
import { openBase, type Tree } from "../trees.ts";

/** The examples that are in one tree, by their paths in it. */
export interface Located {
  readonly head: Tree;
  readonly base?: Snapshot;
  readonly examples: readonly string[];
}

export async function locateExamples(
  args: readonly string[],
  base: string | undefined,
  shell: Shell,
): Promise<Located[]> {
  const typed = args.flatMap((arg) => (existsSync(resolve(shell.cwd, arg)) ? [arg] : arg.split(",").filter(Boolean)));
  if (typed.length === 0 || typed.includes("")) throw new UserError("The path of an example cannot be empty.");
  const places = await Promise.all(typed.map((path) => placeOf(path, realpathSync(shell.cwd))));
  return Promise.all(
    [...groupBy(places, ({ top }) => top)].map(async ([folder, own]) => {
      const paths = own.map(({ path }) => path);
      // A file that is named counts even if git ignores it, and alone it needs no walk of the tree around it.
      const named = [...own.filter(({ isManifest }) => isManifest).map(({ path }) => path), REPOSITORY_CONFIG_PATH];
      const files = named
        .filter((path) => existsSync(join(folder, path)))
        .map((path) => [path, readNamedFile(folder, path)]);
      const tree = own.every(({ isManifest }) => isManifest) ? EMPTY_SNAPSHOT : await directorySnapshot(folder);
      const head = { folder, snapshot: withFiles(tree, Object.fromEntries(files)) };
      return { head, base: await baseOf(base, head, shell), examples: findExamples(head.snapshot, paths) };
    }),
  );
}

/** A path's tree is its repository, else the current folder if that holds it, else the path's own folder. */
async function placeOf(typed: string, cwd: string) {
  const full = resolve(cwd, typed);
  if (!existsSync(full)) throw new UserError(`${code(typed)} does not exist.`);
  const isFolder = statSync(full).isDirectory();
  const folder = realpathSync(isFolder ? full : dirname(full));
  const top = (await repositoryRoot(folder)) ?? (relative(cwd, folder).split(sep)[0] === ".." ? folder : cwd);
  const path = relative(top, isFolder ? folder : join(folder, basename(full)));
  return { top, path: path.replaceAll(sep, "/") || ".", isManifest: !isFolder && /\.ya?ml$/.test(path) };
}

async function baseOf(name: string | undefined, head: Tree, shell: Shell): Promise<Snapshot | undefined> {
  try {
    return (await openBase(name, head, shell)).snapshot;
  } catch (error) {
    if (name === undefined && error instanceof UserError) return undefined;
    throw error;
  }
}
