import { posix } from "node:path";
import picomatch from "picomatch";
import { matchesAny, type ProjectSettings } from "../../../config/projects.ts";
import { groupBy } from "../../../core/collections.ts";
import type { Snapshot } from "../../../source/snapshot.ts";

export function isVariableFile(path: string): boolean {
  return /\.tfvars(\.json)?$/.test(path);
}

export function isAutomatic(path: string): boolean {
  return /((^|\/)terraform|\.auto)\.tfvars(\.json)?$/.test(path);
}

/** Gives the files of a folder that Terraform loads unasked, in rising precedence. */
export function automaticFilesIn(snapshot: Snapshot): (folder: string) => readonly string[] {
  const isMain = (path: string) => Number(!path.includes(".auto.tfvars"));
  const paths = [...snapshot.files.keys()]
    .filter(isAutomatic)
    .sort()
    .sort((a, b) => isMain(b) - isMain(a));
  const byFolder = groupBy(paths, posix.dirname);
  return (folder) => byFolder.get(folder) ?? [];
}

/** The files that a project's settings name, in rising precedence. */
export function namedVariableFiles(snapshot: Snapshot, { varFiles }: ProjectSettings): string[] {
  return varFiles.flatMap((glob) => {
    if (snapshot.files.has(glob)) return [glob];
    if (!picomatch.scan(glob).isGlob) return [];
    const prefix = fixedPrefix(glob);
    return [...snapshot.files.keys()].filter((path) => path.startsWith(prefix) && matchesAny(path, [glob])).sort();
  });
}

/** What every path that the glob matches starts with. */
export function fixedPrefix(glob: string): string {
  return picomatch.scan(glob).base;
}
