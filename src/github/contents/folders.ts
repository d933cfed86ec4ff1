/**
 * Lists a commit's files at the cost of what is new in it. A folder's hash covers all that is under it, so one that an
 * earlier commit had under the same hash is not asked for again.
 */
import { memoize } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { SKIPPED_FOLDERS, type TreeEntry } from "../../source/links.ts";
import type { Remote } from "./remote.ts";

export interface Folder {
  /** From the top of the repository, ending in `/`. Empty for the top itself. */
  readonly prefix: string;
  readonly hash: string;
  readonly children: readonly (TreeEntry | Folder)[];
}

const MAX_FILES = 300_000;
/** A listing of about this many files takes GitHub as long as one more call does. */
const FILES_PER_CALL = 1000;

const isFolder = (child: TreeEntry | Folder) => "children" in child;

const sizeOf: (folder: Folder) => number = memoize(({ children }: Folder) =>
  children.reduce((sum, child) => sum + (isFolder(child) ? sizeOf(child) : 1), 0),
);

export function filesIn({ children }: Folder, files: TreeEntry[] = []): TreeEntry[] {
  for (const child of children) {
    if (isFolder(child)) filesIn(child, files);
    else files.push(child);
  }
  return files;
}

/** `earlier` is the top folder of any other commit of the repository. */
export async function listFolders(remote: Remote, commit: string, earlier?: Folder): Promise<Folder> {
  let listed = 0;
  const tooLarge = () =>
    new UserError(`The repository has more than ${MAX_FILES} files, or a folder too large for GitHub to list`);

  /** Octokit's own parser looks for big integers, which makes it many times slower on a long listing. */
  async function tree(query: { tree_sha: string; recursive?: string }) {
    const { github, at } = remote;
    const { data } = await github.rest.git.getTree({ ...at, ...query, request: { parseSuccessResponseBody: false } });
    return JSON.parse(String(data)) as typeof data;
  }

  async function list(hash: string, prefix: string, old: Folder | undefined): Promise<Folder> {
    if (old?.hash === hash) return old;
    const worthCalls = old ? Math.floor(sizeOf(old) / FILES_PER_CALL) : 0;
    const olds = new Map(old?.children.filter(isFolder).map((folder) => [folder.prefix, folder]));
    const level = worthCalls > 0 ? await tree({ tree_sha: hash }) : undefined;
    const changed = level?.tree.filter(
      ({ type, path, sha }) => type === "tree" && olds.get(`${prefix}${path}/`)?.hash !== sha,
    );
    const whole = changed && changed.length <= worthCalls ? undefined : await tree({ tree_sha: hash, recursive: "1" });
    // GitHub truncates a large recursive listing, and then each folder has to be listed by itself.
    const rows = whole && !whole.truncated ? whole : (level ?? (await tree({ tree_sha: hash })));
    listed += rows.tree.length;
    if (rows.truncated || listed > MAX_FILES) throw tooLarge();

    const top: (TreeEntry | Folder)[] = [];
    const childrenOf = new Map([["", top]]);
    for (const { type, path, mode, sha, size } of rows.tree) {
      const siblings = childrenOf.get(path.slice(0, path.lastIndexOf("/") + 1)) ?? top;
      const inner = `${prefix}${path}/`;
      if (type !== "tree") siblings.push({ path: prefix + path, mode, hash: sha, size });
      else if (rows === whole) {
        const children: (TreeEntry | Folder)[] = [];
        childrenOf.set(`${path}/`, children);
        siblings.push({ prefix: inner, hash: sha, children });
      } else if (whole?.truncated && SKIPPED_FOLDERS.has(path))
        siblings.push({ prefix: inner, hash: sha, children: [] });
      else siblings.push(await list(sha, inner, olds.get(inner)));
    }
    return { prefix, hash, children: top };
  }

  const top = await list(commit, "", earlier);
  if (sizeOf(top) > MAX_FILES) throw tooLarge();
  return top;
}
