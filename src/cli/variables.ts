import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, normalize, relative, resolve, sep } from "node:path";
import { readNamedFile } from "./files.ts";
import type { Tree } from "./trees.ts";

/** Where the variable files that belong to neither side are put, in both. */
const OUTSIDE = ".var-files";

export interface PlacedFiles {
  /** Paths in the snapshots, in the order given. */
  readonly paths: readonly string[];
  /** What has to be added to every snapshot. */
  readonly added: Readonly<Record<string, Uint8Array>>;
}

/** A file inside a tree is part of the change, so each side reads its own. Any other is the same for both. */
export function placeVarFiles(typed: readonly string[], trees: readonly Tree[], cwd: string): PlacedFiles {
  const added: Record<string, Uint8Array> = {};
  const paths = typed.map((name, index) => {
    const full = resolve(cwd, name);
    const onDisk = existsSync(full);
    const real = onDisk ? join(realpathSync(dirname(full)), basename(full)) : full;
    const inside = [...trees.map(({ folder }) => relative(folder, real)), ...(onDisk ? [] : [normalize(name)])]
      .map((path) => path.replaceAll(sep, "/"))
      .find((path) => trees.some(({ snapshot }) => snapshot.files.has(path)));
    if (inside) return inside;
    const path = `${OUTSIDE}/${index + 1}/${basename(name)}`;
    added[path] = readNamedFile(cwd, name);
    return path;
  });
  return { paths, added };
}

export function rawVariables(assignments: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    assignments.map((text) => [text.slice(0, text.indexOf("=")), text.slice(text.indexOf("=") + 1)]),
  );
}
