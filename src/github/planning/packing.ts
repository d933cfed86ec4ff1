/**
 * Hands snapshots to a worker. Copying the list of a large repository's files would be much of a warm plan, so the worker
 * holds on to the lists of the last few bases, and one with the same paths crosses as the hashes that differ.
 */
import { compareLists } from "../../source/file-lists.ts";
import type { Snapshot } from "../../source/snapshot.ts";

type Files = Snapshot["files"];

/** A snapshot without its content, which stays on the main thread and is asked for by `handle`. */
export interface PackedSnapshot extends Pick<Snapshot, "label" | "files" | "brokenLinks" | "linkedPaths"> {
  readonly handle: number;
  /** The place of the held list that `files` has only the edits to, or -1. */
  readonly edits: number;
  /** Its list is held from now on, instead of the one that it edits. */
  readonly isBase: boolean;
}

const MOST_LISTS = 8;
const MOST_PATHS = 100_000;

/**
 * Each thread has one. The worker's unpacks all that the main thread's packs, in the same order. The main thread may
 * start afresh with another at any time.
 */
export class Packer {
  /** Newest first. */
  #held: readonly Files[] = [];

  pack(snapshot: Snapshot, handle: number, { isBase = false } = {}): PackedSnapshot {
    const { label, files: all, brokenLinks, linkedPaths } = snapshot;
    // The order of the paths has to match too, so that a plan never depends on the one before.
    const edits = this.#held.findIndex((held) => held.size === all.size && compareLists(held, all).hasSamePaths);
    const held = this.#held[edits];
    const files = held ? new Map(compareLists(held, all).changed.map((path) => [path, all.get(path) ?? ""])) : all;
    if (isBase) this.#hold(all, edits);
    return { handle, label, brokenLinks, linkedPaths, files, edits, isBase };
  }

  unpack(packed: PackedSnapshot, read: Snapshot["read"]): Snapshot {
    const { label, brokenLinks, linkedPaths, edits } = packed;
    const held = this.#held[edits];
    const files = held ? withEdits(held, packed.files) : packed.files;
    if (packed.isBase) this.#hold(files, edits);
    return { label, files, brokenLinks, linkedPaths, realPath: (path) => linkedPaths.get(path) ?? path, read };
  }

  #hold(files: Files, replaced: number): void {
    let paths = files.size;
    const older = this.#held
      .filter((_, place) => place !== replaced)
      .filter(({ size }) => {
        paths += size;
        return paths <= MOST_PATHS;
      });
    this.#held = [files, ...older].slice(0, MOST_LISTS);
  }
}

function withEdits(held: Files, edits: Files): Files {
  if (edits.size === 0) return held;
  const files = new Map(held);
  for (const [path, hash] of edits) files.set(path, hash);
  return files;
}
