import { LRUCache } from "lru-cache";
import { compareLists } from "./file-lists.ts";
import type { Snapshot } from "./snapshot.ts";

const caches: { keys(): Iterable<string>; delete(key: string): unknown }[] = [];

/** For what is made from a file's content. A key is the blob's hash, with anything else after a space. */
export function parseCache<V extends object | string>(maxSize: number): LRUCache<string, V> {
  const cache = new LRUCache<string, V>({ maxSize });
  caches.push(cache);
  return cache;
}

/** For many small values. The library's own `max` would allocate room for all of them when the program starts. */
export function countedCache<V extends object>(most: number): LRUCache<string, V> {
  return new LRUCache<string, V>({ maxSize: most, sizeCalculation: () => 1 });
}

/**
 * Drops what was made from the files that a change edits or adds. Few are ever read again, and without this a server's
 * memory would follow the number of pull requests rather than the size of the repositories.
 */
export function forgetEdits(base: Snapshot, head: Snapshot): void {
  const edited = new Set(compareLists(base.files, head.files).changed.map((path) => head.files.get(path)));
  for (const cache of caches) {
    for (const key of [...cache.keys()]) if (edited.has(key.split(" ", 1)[0])) cache.delete(key);
  }
}
