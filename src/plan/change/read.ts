import { readProjects } from "../../manifests/read.ts";
import type { Reading, ReadOptions } from "../../manifests/reading.ts";
import { changedPaths, type Snapshot } from "../../source/snapshot.ts";
import { withLostFiles } from "./lost-files.ts";
import type { World } from "./worlds.ts";

/** Reads both sides. A project that the change cannot affect is read once, and is the same object on both. */
export async function readChange(base: Snapshot, head: Snapshot, options: ReadOptions): Promise<World> {
  const changed = changedPaths(base, head);
  const isAffected = ({ inputs }: Reading) => changed.some((path) => inputs.some((prefix) => path.startsWith(prefix)));
  const later = await readProjects(head, options);
  if (changed.length === 0) return { base: later, head: later };
  const earlier = await readProjects(base, {
    ...options,
    unchanged: new Map(later.filter((reading) => !isAffected(reading)).map((reading) => [reading.project.id, reading])),
    laterMoves: new Map(later.map(({ project, moves }) => [project.id, moves])),
  });
  // A module that gains or loses its last caller starts or stops being a project, and nothing in it changes.
  const isReal = (others: readonly Reading[]) => (reading: Reading) =>
    isAffected(reading) || others.some(({ project }) => project.id === reading.project.id);
  const sides = { base: earlier.filter(isReal(later)), head: later.filter(isReal(earlier)) };
  return { base: sides.base, head: await withLostFiles(sides, { base, head, changed, config: options.config }) };
}
