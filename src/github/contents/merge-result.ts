import { merge as mergeLines } from "node-diff3";
import { resolveLinks, type TreeEntry } from "../../source/links.ts";
import { blobHash, type Snapshot } from "../../source/snapshot.ts";
import type { Contents } from "./contents.ts";

export interface MergeResult {
  readonly snapshot: Snapshot;
  /** A commit whose lines are the snapshot's, or as near as there is one. */
  readonly commit: string;
  /** Files that could not be merged. The snapshot has the pull request's version of each. */
  readonly conflicts: readonly string[];
}

/** The line merge slows down sharply on long stretches of repeated lines, and it runs on the main thread. */
const MAX_MERGED_LINES = 1500;
const MAX_MERGED_FILES = 50;
const MAX_MERGED_BYTES = 2 ** 20;

/**
 * What `tip` will hold once `head` is merged into it. GitHub's own test merge is used when it is of these two commits.
 * It comes seconds after a push, and is not made again when the target moves, so otherwise the merge is made here.
 */
export async function mergeResult(
  contents: Contents,
  { tip, head, testMerge }: { tip: string; head: string; testMerge: string | null },
): Promise<MergeResult> {
  const whole = async (commit: string) => ({ snapshot: await contents.snapshot(commit), commit, conflicts: [] });
  const [target, source] = testMerge ? await contents.parents(testMerge) : [];
  if (testMerge && target === tip && source === head) return whole(testMerge);
  // An older test merge of this head has already followed renames, which the merge below cannot do.
  const theirs = testMerge && source === head && (await contents.isAncestor(target ?? "", tip)) ? testMerge : head;
  const ancestor = theirs === head ? await contents.mergeBase(tip, head) : target;
  if (ancestor === tip) return whole(head);
  return mergeTrees(contents, tip, ancestor, theirs);
}

async function mergeTrees(contents: Contents, tip: string, ancestor: string | undefined, theirs: string) {
  const byPath = async (commit?: string) =>
    new Map((commit ? await contents.listing(commit) : []).map((entry) => [entry.path, entry]));
  const [merged, old, proposed] = await Promise.all([byPath(tip), byPath(ancestor), byPath(theirs)]);
  const written = new Map<string, Uint8Array>();
  const conflicts: string[] = [];
  for (const path of new Set([...old.keys(), ...proposed.keys()])) {
    const [ours, before, after] = [merged.get(path), old.get(path), proposed.get(path)];
    if (same(before, after) || same(ours, after)) continue;
    let entry = after;
    if (!same(ours, before)) {
      const affordable = written.size + conflicts.length < MAX_MERGED_FILES;
      const content = affordable && ours && before && after && (await mergeFile(contents, [ours, before, after]));
      if (content) {
        entry = { ...after, hash: blobHash(content), size: content.length };
        written.set(entry.hash, content);
      } else conflicts.push(path);
    }
    if (entry) merged.set(path, entry);
    else merged.delete(path);
  }
  const read = async ({ hash }: TreeEntry) => written.get(hash) ?? contents.blobs.read(hash);
  return { snapshot: await resolveLinks(theirs, [...merged.values()], read), commit: theirs, conflicts };
}

function same(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

async function mergeFile(contents: Contents, versions: readonly TreeEntry[]): Promise<Uint8Array | undefined> {
  if (versions.some(({ mode, size = 0 }) => !mode.startsWith("100") || size > MAX_MERGED_BYTES)) return undefined;
  // Latin-1 maps bytes to characters one to one, so the merge changes no byte.
  const linesOf = async ({ hash }: TreeEntry) =>
    Buffer.from(await contents.blobs.read(hash))
      .toString("latin1")
      .split("\n");
  const [ours = [], before = [], after = []] = await Promise.all(versions.map(linesOf));
  const lines = mergeVersions(ours, before, after);
  return lines && Buffer.from(lines.join("\n"), "latin1");
}

/** Edits that lie apart need no diff at all, however long the file is. */
function mergeVersions(ours: string[], before: string[], after: string[]): string[] | undefined {
  const [mine, theirs] = [editOf(before, ours), editOf(before, after)];
  const [first, second] = mine.start <= theirs.start ? [mine, theirs] : [theirs, mine];
  if (first.end < second.start) {
    return before
      .slice(0, first.start)
      .concat(first.lines, before.slice(first.end, second.start), second.lines, before.slice(second.end));
  }
  const tail = before.length - Math.max(first.end, second.end);
  const [a = [], o = [], b = []] = [ours, before, after].map((lines) => lines.slice(first.start, lines.length - tail));
  if (Math.max(a.length, o.length, b.length) > MAX_MERGED_LINES) return undefined;
  const { conflict, result } = mergeLines(a, o, b);
  return conflict ? undefined : before.slice(0, first.start).concat(result, before.slice(before.length - tail));
}

/** The one stretch of `before` that holds every change, and the lines that replace it. */
function editOf(before: readonly string[], after: readonly string[]) {
  const most = Math.min(before.length, after.length);
  let start = 0;
  while (start < most && before[start] === after[start]) start++;
  let tail = 0;
  while (tail < most - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, lines: after.slice(start, after.length - tail) };
}
