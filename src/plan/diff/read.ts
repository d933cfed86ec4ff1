import { changedPaths, type Snapshot } from "../../source/snapshot.ts";
import { readProjects } from "../../tools/index.ts";
import type { ParsedProject, ReadOptions } from "../../tools/project.ts";
import { withLostFiles } from "./lost-files.ts";
import type { ProjectGroup } from "./project-groups.ts";

/** Reads both sides. A project that the change cannot affect is read once, and is the same object on both. */
export async function readChange(base: Snapshot, head: Snapshot, options: ReadOptions): Promise<ProjectGroup> {
  const changed = changedPaths(base, head);
  const isAffected = ({ inputs }: ParsedProject) =>
    changed.some((path) => inputs.some((prefix) => path.startsWith(prefix)));
  const later = await readProjects(head, options);
  if (changed.length === 0) return { base: later, head: later };
  const earlier = await readProjects(base, {
    ...options,
    unchanged: new Map(later.filter((parsed) => !isAffected(parsed)).map((parsed) => [parsed.project.id, parsed])),
    laterMoves: new Map(later.map(({ project, moves }) => [project.id, moves])),
  });
  // A module that gains or loses its last caller starts or stops being a project, and nothing in it changes.
  const isReal = (others: readonly ParsedProject[]) => (parsed: ParsedProject) =>
    isAffected(parsed) || others.some(({ project }) => project.id === parsed.project.id);
  const sides = { base: earlier.filter(isReal(later)), head: later.filter(isReal(earlier)) };
  return { base: sides.base, head: await withLostFiles(sides, { base, head, changed, config: options.config }) };
}
