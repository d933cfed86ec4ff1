import { posix } from "node:path";
import picomatch from "picomatch";
import { matchesAny, type ProjectSettings } from "../../../config/projects.ts";
import { groupBy } from "../../../core/collections.ts";
import { memoizeByPaths, pathsUnder } from "../../../source/file-lists.ts";
import type { Snapshot } from "../../../source/snapshot.ts";

export function isVariableFile(path: string): boolean {
  return /\.tfvars(\.json)?$/.test(path);
}

export function isAutomatic(path: string): boolean {
  return /((^|\/)terraform|\.auto)\.tfvars(\.json)?$/.test(path);
}

const isMain = (path: string) => Number(!path.includes(".auto.tfvars"));

/** By folder, the files that Terraform loads unasked, in rising precedence. */
export const automaticFilesIn = memoizeByPaths(
  (paths): ReadonlyMap<string, readonly string[]> =>
    groupBy(
      paths
        .filter(isAutomatic)
        .sort()
        .sort((a, b) => isMain(b) - isMain(a)),
      posix.dirname,
    ),
);

/** The files that a project's settings name, in rising precedence. */
export function namedVariableFiles(snapshot: Snapshot, { varFiles }: ProjectSettings): string[] {
  return varFiles.flatMap((glob) => {
    if (snapshot.files.has(glob)) return [glob];
    if (!picomatch.scan(glob).isGlob) return [];
    return pathsUnder(snapshot, fixedPrefix(glob)).filter((path) => matchesAny(path, [glob]));
  });
}

/** What every path that the glob matches starts with. */
export function fixedPrefix(glob: string): string {
  return picomatch.scan(glob).base;
}
