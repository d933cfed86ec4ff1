import { posix } from "node:path";
import picomatch from "picomatch";
import { matchesAny, type ProjectSettings } from "../../../config/projects.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { type Argument, argumentsOf } from "../config/block.ts";
import { type Fault, parseFile } from "../config/files.ts";

export function isVariableFile(path: string): boolean {
  return /\.tfvars(\.json)?$/.test(path);
}

export function isAutomatic(path: string): boolean {
  return /((^|\/)terraform|\.auto)\.tfvars(\.json)?$/.test(path);
}

/** The files that a project loads, in rising precedence. `automatic` lists those of the whole snapshot. */
export function variableFilesOf(
  snapshot: Snapshot,
  automatic: readonly string[],
  root: string,
  { varFiles }: ProjectSettings,
): string[] {
  const isMain = (path: string) => Number(!path.includes(".auto.tfvars"));
  const own = automatic
    .filter((path) => posix.dirname(path) === root)
    .sort()
    .sort((a, b) => isMain(b) - isMain(a));
  const named = varFiles.flatMap((glob) => {
    if (snapshot.files.has(glob)) return [glob];
    if (!picomatch.scan(glob).isGlob) return [];
    const prefix = fixedPrefix(glob);
    return [...snapshot.files.keys()].filter((path) => path.startsWith(prefix) && matchesAny(path, [glob])).sort();
  });
  return [...own, ...named];
}

/** What every path that the glob matches starts with. */
export function fixedPrefix(glob: string): string {
  return picomatch.scan(glob).base;
}

export async function readVariableFiles(snapshot: Snapshot, paths: readonly string[]) {
  const [values, faults] = [new Map<string, Argument>(), [] as Fault[]];
  for (const path of paths) {
    const { body, fault } = await parseFile(snapshot, path, "values");
    if (fault) faults.push(fault);
    for (const [name, argument] of argumentsOf(body?.attributes ?? [], snapshot.realPath(path)))
      values.set(name, argument);
  }
  return { values, faults };
}
