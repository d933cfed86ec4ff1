import { posix } from "node:path";
import { UserError } from "../core/errors.ts";
import { code } from "../core/text.ts";
import { MAX_FILE_BYTES, type Snapshot } from "./snapshot.ts";

/** One row of `git ls-tree -r`, or of GitHub's tree API. Rows for folders are passed over. */
export interface TreeEntry {
  readonly path: string;
  readonly mode: string;
  readonly hash: string;
  /** Where it is given, a file past the limit is refused without being fetched. */
  readonly size?: number;
}

/** For a symbolic link the blob is its target. */
export type BlobReader = (entry: TreeEntry) => Promise<Uint8Array>;

export const FILE_MODE = "100644";
export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";

/** They hold what tools downloaded, never what a change declares. */
export const SKIPPED_FOLDERS: ReadonlySet<string> = new Set([".git", ".terraform", "node_modules"]);
const SKIPPED_PATH = new RegExp(`(^|/)(${[...SKIPPED_FOLDERS].join("|").replaceAll(".", "\\.")})(/|$)`);

const MAX_LINKED_PATHS = 200_000;
/** The most links that Linux follows for one path. */
const MAX_HOPS = 40;
const MAX_TARGET_BYTES = 4096;

interface Tree {
  readonly files: ReadonlyMap<string, TreeEntry>;
  readonly targets: ReadonlyMap<string, string>;
  /** Folder to the names in it. The top is `.`. */
  readonly folders: ReadonlyMap<string, ReadonlySet<string>>;
}

export function tooLarge(path: string): UserError {
  return new UserError(`${code(path)} is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`);
}

/**
 * Builds a snapshot from a listing. A submodule counts as a broken link to its commit, so that moving it is a change.
 * Rejects with a `UserError` when links multiply the tree past `MAX_LINKED_PATHS`.
 */
export async function resolveLinks(
  label: string,
  listing: readonly TreeEntry[],
  readBlob: BlobReader,
): Promise<Snapshot> {
  return snapshotOf(label, await layOut(listing, readBlob), readBlob);
}

/** A listing with its links followed. It depends on nothing else, so it can serve several snapshots. */
export interface Layout extends Pick<Snapshot, "files" | "brokenLinks" | "linkedPaths"> {
  readonly entries: ReadonlyMap<string, TreeEntry>;
}

export async function layOut(listing: readonly TreeEntry[], readBlob: BlobReader): Promise<Layout> {
  const plain = new Map<string, TreeEntry>();
  const others: TreeEntry[] = [];
  for (const entry of listing) {
    if (SKIPPED_PATH.test(entry.path)) continue;
    if (entry.mode.startsWith("100")) plain.set(entry.path, entry);
    else others.push(entry);
  }
  const links = others.filter(({ mode }) => mode === LINK_MODE);
  const targets = new Map(
    await Promise.all(links.map(async (link) => [link.path, await targetOf(link, readBlob)] as const)),
  );
  const { entries, brokenLinks } =
    links.length > 0
      ? follow({ files: plain, targets, folders: namesByFolder([...plain.keys(), ...targets.keys()]) })
      : { entries: plain, brokenLinks: new Map<string, string>() };
  for (const { path, mode, hash } of others) if (mode === SUBMODULE_MODE) brokenLinks.set(path, `submodule ${hash}`);
  const [files, linkedPaths] = [new Map<string, string>(), new Map<string, string>()];
  entries.forEach((entry, path) => {
    files.set(path, entry.hash);
    if (entry.path !== path) linkedPaths.set(path, entry.path);
  });
  return { entries, files, brokenLinks, linkedPaths };
}

export function snapshotOf(label: string, { entries, ...lists }: Layout, readBlob: BlobReader): Snapshot {
  return {
    label,
    ...lists,
    realPath: (path) => lists.linkedPaths.get(path) ?? path,
    async read(path) {
      const entry = entries.get(path);
      if (!entry) throw new UserError(`${code(path)} does not exist`);
      if ((entry.size ?? 0) > MAX_FILE_BYTES) throw tooLarge(path);
      const content = await readBlob(entry);
      if (content.length > MAX_FILE_BYTES) throw tooLarge(path);
      return content;
    },
  };
}

/** Git can store a target that no file system would. It reads as empty, which leads nowhere. */
async function targetOf(link: TreeEntry, readBlob: BlobReader): Promise<string> {
  if ((link.size ?? 0) > MAX_TARGET_BYTES) return "";
  const content = await readBlob(link);
  return content.length > MAX_TARGET_BYTES ? "" : new TextDecoder().decode(content);
}

function namesByFolder(paths: readonly string[]): Map<string, Set<string>> {
  const folders = new Map<string, Set<string>>();
  for (let path of paths) {
    for (let known = false; !known && path !== "."; path = posix.dirname(path)) {
      const names = folders.get(posix.dirname(path));
      known = names !== undefined;
      folders.set(posix.dirname(path), (names ?? new Set<string>()).add(posix.basename(path)));
    }
  }
  return folders;
}

function follow(tree: Tree): { entries: Map<string, TreeEntry>; brokenLinks: Map<string, string> } {
  const entries = new Map(tree.files);
  const brokenLinks = new Map<string, string>();
  const destinations = new Map([...tree.targets.keys()].map((link) => [link, destinationOf(tree, link)]));
  let visited = 0;

  /** Lists `real` under the name `shown`. A folder that holds one of the links that led here would never end. */
  function list(shown: string, real: string, through: readonly string[]): void {
    if (++visited > MAX_LINKED_PATHS || through.length > MAX_HOPS) {
      throw new UserError(
        `Symbolic links such as ${code(through[0] ?? shown)} add more than ${MAX_LINKED_PATHS} paths or nest more than ${MAX_HOPS} deep`,
      );
    }
    const file = tree.files.get(real);
    const target = tree.targets.get(real);
    if (file) entries.set(shown, file);
    else if (target === undefined) {
      for (const name of tree.folders.get(real) ?? []) list(`${shown}/${name}`, `${real}/${name}`, through);
    } else {
      const destination = destinations.get(real);
      const links = [...through, real];
      if (!destination || links.some((link) => link.startsWith(`${destination}/`))) brokenLinks.set(shown, target);
      else list(shown, destination, links);
    }
  }

  for (const link of tree.targets.keys()) list(link, link, []);
  return { entries, brokenLinks };
}

/** Walks name by name, as a file system does: `..` after a link leaves the link's destination. */
function destinationOf(tree: Tree, link: string): string | undefined {
  const reached: string[] = [];
  const ahead = link.split("/").reverse();
  let hops = 0;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (reached.pop() === undefined) return undefined;
      continue;
    }
    const path = [...reached, name].join("/");
    const target = tree.targets.get(path);
    if (target === undefined) {
      if (!tree.folders.has(path) && !(tree.files.has(path) && ahead.length === 0)) return undefined;
      reached.push(name);
    } else {
      if (++hops > MAX_HOPS || target === "" || target.startsWith("/")) return undefined;
      ahead.push(...target.split("/").reverse());
    }
  }
  return reached.join("/");
}
