import { posix } from "node:path";

/** The folders around a path, from its own up to `.`. */
export function foldersAround(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? ["."] : [folder, ...foldersAround(folder)];
}
