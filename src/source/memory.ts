import { UserError } from "../core/errors.ts";
import { code } from "../core/text.ts";
import { blobHash, type Snapshot } from "./snapshot.ts";

export const EMPTY_SNAPSHOT: Snapshot = {
  label: "nothing",
  files: new Map(),
  brokenLinks: new Map(),
  linkedPaths: new Map(),
  realPath: (path) => path,
  read: (path) => Promise.reject(new UserError(`${code(path)} does not exist`)),
};

export function memorySnapshot(files: Readonly<Record<string, string | Uint8Array>>, label = "memory"): Snapshot {
  return { ...withFiles(EMPTY_SNAPSHOT, files), label };
}

/** The snapshot with some files added or replaced, also where links lead to them. */
export function withFiles(snapshot: Snapshot, files: Readonly<Record<string, string | Uint8Array>>): Snapshot {
  const contents = new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]));
  const hashes = new Map(snapshot.files);
  for (const path of [...snapshot.files.keys(), ...contents.keys()]) {
    const content = contents.get(snapshot.realPath(path));
    if (content) hashes.set(path, blobHash(content));
  }
  return {
    label: snapshot.label,
    files: hashes,
    brokenLinks: snapshot.brokenLinks,
    linkedPaths: snapshot.linkedPaths,
    realPath: (path) => snapshot.realPath(path),
    read: async (path) => contents.get(snapshot.realPath(path)) ?? snapshot.read(path),
  };
}

export function withoutFiles(snapshot: Snapshot, isLeftOut: (path: string) => boolean): Snapshot {
  return { ...withFiles(snapshot, {}), files: new Map([...snapshot.files].filter(([path]) => !isLeftOut(path))) };
}
