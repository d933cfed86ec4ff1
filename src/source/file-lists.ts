/**
 * Questions about a snapshot's list of files, at the cost of what a change edits. `changedPaths` compares head with base
 * once. From then on head shares base's answers for the folders with no change, and if no path came or went, all that
 * follows from the paths alone. A server keeps base's list, and so those answers, from one plan to the next.
 */
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { getOrCompute, memoize, unique } from "../core/collections.ts";
import type { Snapshot } from "./snapshot.ts";

type Files = Snapshot["files"];

export interface Difference {
  readonly changed: readonly string[];
  /** Both lists have the same paths, in the same order. */
  readonly hasSamePaths: boolean;
}

/** The list that each was last compared with. It is not kept alive, or each commit would keep all before it. */
const comparisons = new WeakMap<Files, Difference & { readonly base: WeakRef<Files> }>();

export function compareLists(base: Files, head: Files): Difference {
  if (base === head) return { changed: [], hasSamePaths: true };
  const known = comparisons.get(head);
  if (known?.base.deref() === base) return known;
  const changed: string[] = [];
  const inHead = head.keys();
  let hasSamePaths = base.size === head.size;
  base.forEach((hash, path) => {
    hasSamePaths &&= inHead.next().value === path;
    if (head.get(path) !== hash) changed.push(path);
  });
  if (!hasSamePaths) for (const path of head.keys()) if (!base.has(path)) changed.push(path);
  comparisons.set(head, { changed, hasSamePaths, base: new WeakRef(base) });
  return { changed, hasSamePaths };
}

export function changedPaths(base: Snapshot, head: Snapshot): string[] {
  return unique([
    ...compareLists(base.files, head.files).changed,
    ...compareLists(base.brokenLinks, head.brokenLinks).changed,
  ]);
}

/** The list that `files` was compared with, if the difference is one that the asker can overlook. */
function alikeTo(files: Files, isAlike: (difference: Difference) => boolean): Files {
  const comparison = comparisons.get(files);
  return (comparison && isAlike(comparison) && comparison.base.deref()) || files;
}

/** Computes something once for each set of paths. The result must not be modified. */
export function memoizeByPaths<T>(compute: (paths: readonly string[]) => T): (snapshot: Pick<Snapshot, "files">) => T {
  const ofList = memoize((files: Files) => compute([...files.keys()]));
  return ({ files }) => ofList(alikeTo(files, ({ hasSamePaths }) => hasSamePaths));
}

/** Every folder that has a file in or below it. */
export const foldersOf = memoizeByPaths((paths): ReadonlySet<string> => {
  const folders = new Set(paths.map(posix.dirname));
  for (const folder of folders) folders.add(posix.dirname(folder));
  return folders;
});

const sortedPaths = memoizeByPaths((paths) => paths.toSorted());

/** The paths that start with `prefix`, in order, at the cost of those alone. */
export function pathsUnder(snapshot: Pick<Snapshot, "files">, prefix: string): string[] {
  const paths = sortedPaths(snapshot);
  let [start, end] = [0, paths.length];
  while (start < end) {
    const middle = (start + end) >>> 1;
    if ((paths[middle] ?? "") < prefix) start = middle + 1;
    else end = middle;
  }
  while (paths[end]?.startsWith(prefix)) end += 1;
  return paths.slice(start, end);
}

/** With more changes than this, going through them for each folder costs more than it saves. */
const MOST_CHANGES = 100;

const digestsOf = memoize((_: Files) => new Map<string, string>());

function digestOfList(given: Files, prefix: string): string {
  if (given.size === 0) return "";
  const files = alikeTo(
    given,
    ({ changed }) => changed.length <= MOST_CHANGES && !changed.some((path) => path.startsWith(prefix)),
  );
  return getOrCompute(digestsOf(files), prefix, () => {
    const rows = pathsUnder({ files }, prefix).map((path) => `${path}\0${files.get(path)}\0`);
    return rows.length > 0 ? sha256(rows.join("")) : "";
  });
}

/** Equal for two snapshots that have the same files under these prefixes, and the same broken links anywhere. */
export function digestUnder({ files, linkedPaths, brokenLinks }: Snapshot, prefixes: readonly string[]): string {
  const digests = prefixes.map((prefix) => `${digestOfList(files, prefix)} ${digestOfList(linkedPaths, prefix)}`);
  const text = [...digests, digestOfList(brokenLinks, "")].join();
  return prefixes.length > 1 ? sha256(text) : text;
}

function sha256(text: string): string {
  return createHash("sha256").update(text).digest("base64");
}
