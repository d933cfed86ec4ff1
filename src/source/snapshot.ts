import { createHash } from "node:crypto";

/**
 * A tree of files at one moment. Paths are relative, with `/`. Symbolic links inside the tree are already followed:
 * a link to a file or folder lists what it points at, under the link's own path.
 */
export interface Snapshot {
  /** A commit SHA or a directory, for people to read. */
  readonly label: string;
  /** Path to git blob hash. Equal hashes mean equal content, so they key every cache. */
  readonly files: ReadonlyMap<string, string>;
  /** Links that dangle, loop or leave the tree, with their targets. They are never followed. */
  readonly brokenLinks: ReadonlyMap<string, string>;
  /** Each path that leads through a link, with its `realPath`. */
  readonly linkedPaths: ReadonlyMap<string, string>;
  /** The path that git knows a file by, which differs when it is reached through a link. */
  realPath(path: string): string;
  /** Rejects with a `UserError` for a path that is not listed or a file past `MAX_FILE_BYTES`. */
  read(path: string): Promise<Uint8Array>;
}

export const MAX_FILE_BYTES = 16 * 1024 * 1024;

export function blobHash(content: Uint8Array): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}

/** UTF-8 without a byte order mark. Rejects other encodings rather than misread them. */
export async function readText(snapshot: Snapshot, path: string): Promise<string> {
  return new TextDecoder("utf-8", { fatal: true }).decode(await snapshot.read(path));
}
