/**
 * Code scanning shows a result on a pull request only if its line is one that the pull request adds or edits, in a file that
 * is no link. A finding can be anywhere, also in what was deleted, so each is moved to the nearest such line.
 */
import { posix } from "node:path";
import { diffArrays } from "diff";
import { getOrCompute } from "../core/collections.ts";
import type { Position, Side } from "../core/finding.ts";
import { changedPaths } from "../source/file-lists.ts";
import type { Snapshot } from "../source/snapshot.ts";

export type Sides = Readonly<Record<Side, Snapshot>>;

interface FileDiff {
  /** Lines of head, without the blank ones. */
  readonly added: readonly number[];
  /** By line of base, counted from 0: the line of head that it became, or that stands where it was. */
  readonly inHead: readonly number[];
}

/** A diff takes time by the square of this. A file with more edits counts as written anew. */
const MAX_EDITS = 2000;

export function anchorFinder({ base, head }: Sides): (found: Position & { side: Side }) => Promise<Position> {
  const changed = changedPaths(base, head);
  const isPlainFile = (snapshot: Snapshot) => (path: string) =>
    snapshot.files.has(path) && snapshot.realPath(path) === path;
  const edited = changed.filter(isPlainFile(head));
  const deleted = changed.filter((path) => !head.files.has(path)).filter(isPlainFile(base));
  const deletedByHash = new Map(deleted.map((path) => [base.files.get(path), path]));
  let deletedTexts: Promise<string[][]> | undefined;

  /** Git takes a new file for a renamed one when they are half the same, and then shows only what differs. */
  async function formerLines(path: string, lines: readonly string[]): Promise<string[]> {
    if (base.files.has(path)) return linesOf(base, path);
    const moved = deletedByHash.get(head.files.get(path));
    if (moved) return linesOf(base, moved);
    deletedTexts ??= Promise.all(deleted.map((each) => linesOf(base, each)));
    const own = new Set(lines);
    const likeness = (old: string[]) => old.filter((line) => own.has(line)).length / Math.max(old.length, lines.length);
    const alike = (await deletedTexts).filter((old) => likeness(old) >= 0.5);
    return sortedBy(alike, (old) => -likeness(old))[0] ?? [];
  }

  const diffOf = onceEach(async (path) => {
    const lines = await linesOf(head, path);
    return diffLines(await formerLines(path, lines), lines);
  });
  const editNear = onceEach(async (folder) => {
    for (const file of nearestFirst(edited, folder)) {
      const [line] = (await diffOf(file)).added;
      if (line) return { file, line };
    }
    return undefined;
  });
  const fileNear = onceEach((folder) => nearestFirst([...head.files.keys()].filter(isPlainFile(head)), folder)[0]);

  return async ({ side, ...found }) => {
    const file = { base, head }[side].realPath(found.file);
    const own = isPlainFile(head)(file) ? await diffOf(file) : undefined;
    const line = side === "base" ? (own?.inHead[found.line - 1] ?? 1) : found.line;
    const [nearest] = sortedBy(own?.added ?? [], (added) => Math.abs(added - line));
    const edit = nearest ? { file, line: nearest } : await editNear(posix.dirname(file));
    if (edit) return edit;
    // The change only deletes. The result can still be listed among the pull request's alerts, if its file exists.
    return own ? { file, line } : { file: fileNear(posix.dirname(file)) ?? file, line: 1 };
  };
}

function nearestFirst(paths: readonly string[], folder: string): string[] {
  const distance = onceEach((other) => posix.relative(`/${folder}`, `/${other}`).split("/").filter(Boolean).length);
  return sortedBy(paths, (path) => distance(posix.dirname(path)));
}

function diffLines(before: string[], after: string[]): FileDiff {
  const parts = diffArrays(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { added: true, removed: false, value: after },
  ];
  const added: number[] = [];
  const inHead: number[] = [];
  let line = 1;
  for (const part of parts) {
    for (const text of part.value) {
      if (!part.added) inHead.push(Math.min(line, after.length));
      else if (text.trim() !== "") added.push(line);
      if (!part.removed) line++;
    }
  }
  return { added, inHead };
}

/** None for a file that is too large or binary, since GitHub shows no diff of it. */
async function linesOf(snapshot: Snapshot, path: string): Promise<string[]> {
  const content = await snapshot.read(path).catch(() => undefined);
  return content && !content.includes(0) ? new TextDecoder().decode(content).replace(/\n$/, "").split("\n") : [];
}

function sortedBy<T>(items: readonly T[], measure: (item: T) => number): T[] {
  const measured = items.map((item) => ({ item, size: measure(item) }));
  return measured.sort((a, b) => a.size - b.size).map(({ item }) => item);
}

function onceEach<T>(compute: (path: string) => T): (path: string) => T {
  const known = new Map<string, T>();
  return (path) => getOrCompute(known, path, () => compute(path));
}
