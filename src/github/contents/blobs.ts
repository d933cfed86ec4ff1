/**
 * GitHub serves files one to a call, or a whole commit as an archive. On a cache miss this picks the cheaper way: a
 * first plan of 200 Terraform files takes one archive, and a later push that edits one of them takes one call.
 */

import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { Parser } from "tar";
import { getOrCompute } from "../../core/collections.ts";
import { changedPaths } from "../../source/file-lists.ts";
import { LINK_MODE, type TreeEntry } from "../../source/links.ts";
import { blobHash, MAX_FILE_BYTES, type Snapshot } from "../../source/snapshot.ts";
import { RAW_MEDIA_TYPE } from "../fetch.ts";
import { dataUnlessStatus } from "../http-status.ts";
import type { Remote } from "./remote.ts";

/** The files that a plan is likely to ask for. Any other is fetched when it is asked for. */
const LIKELY = /\.(tf|tofu|tfvars|hcl|ya?ml|json|tftpl|tpl|tmpl)$|(^|\/)Kustomization$/;
/** An archive pays when it saves more calls than this, and more than one for each mebibyte of the repository. */
const MOST_SINGLE_CALLS = 3;
const BYTES_PER_CALL = 2 ** 20;
/** After this many single calls, manifests are evidently reading other kinds of file, and every small one is taken. */
const MOST_CACHE_MISSES = 10;
const SMALL_FILE_BYTES = 2 ** 17;
/** The share of the cache that one repository may fill with files that nothing has asked for yet. */
const MOST_OF_CACHE = 1 / 4;
const CALLS_AT_ONCE = 8;
/** What a cache entry costs beyond its content. */
const ENTRY_BYTES = 256;

export type BlobCache = LRUCache<string, Uint8Array>;

/** One cache serves every repository: a blob is only asked for by a hash that the asker's own tree lists. */
export function blobCache(megabytes: number): BlobCache {
  return new LRUCache({ maxSize: megabytes * 2 ** 20, sizeCalculation: (blob) => blob.length + ENTRY_BYTES });
}

/** Reads the blobs of one repository for the length of one job. */
export class Blobs {
  readonly #remote: Remote;
  readonly #cache: BlobCache;
  readonly #commits = new Map<string, readonly TreeEntry[]>();
  /**
   * The archives that have been considered: each commit's once for the likely files, and once more for all small files.
   */
  readonly #weighed = new Set<string>();
  #singleCalls = 0;
  readonly #fetching = new Map<string, Promise<Uint8Array>>();
  readonly #limit = pLimit(CALLS_AT_ONCE);
  #warming: Promise<void> = Promise.resolve();

  constructor(remote: Remote, cache: BlobCache) {
    this.#remote = remote;
    this.#cache = cache;
  }

  /** Registers a commit whose archive can supply the blobs in `listing`. */
  add(commit: string, listing: readonly TreeEntry[]): void {
    this.#commits.set(commit, listing);
  }

  async read(hash: string): Promise<Uint8Array> {
    return this.#cache.get(hash) ?? this.#once(hash, () => this.#fetch(hash));
  }

  /** Starts to fetch the few manifests that a change edits, if the cache has what they were. `read` reports any failure. */
  prefetchEdits(base: Snapshot, head: Snapshot): void {
    const wanted = changedPaths(base, head)
      .filter((path) => LIKELY.test(path) && this.#cache.has(base.files.get(path) ?? ""))
      .flatMap((path) => head.files.get(path) ?? [])
      .filter((hash) => !this.#cache.has(hash));
    if (wanted.length > MOST_SINGLE_CALLS) return;
    for (const hash of wanted) {
      // What a merge here has made is in no listing.
      const entry = this.#commits.get(head.label)?.find((listed) => listed.hash === hash);
      if (entry && isLikely(entry)) this.#once(hash, () => this.#fetchOne(hash)).catch(() => {});
    }
  }

  /** A failure is kept, so that a file which was asked for early is not tried twice in one job. */
  async #once(hash: string, fetch: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const blob = await getOrCompute(this.#fetching, hash, fetch);
    this.#fetching.delete(hash);
    return blob;
  }

  async #fetch(hash: string): Promise<Uint8Array> {
    this.#warming = this.#warming.then(() => this.#warm(hash));
    await this.#warming;
    return this.#cache.get(hash) ?? this.#limit(() => this.#fetchOne(hash));
  }

  async #warm(hash: string): Promise<void> {
    const guessedWrong = this.#singleCalls >= MOST_CACHE_MISSES;
    for (const [commit, listing] of this.#commits) {
      const key = `${commit} ${guessedWrong}`;
      if (this.#cache.has(hash)) return;
      if (this.#weighed.has(key) || !listing.some((entry) => entry.hash === hash)) continue;
      this.#weighed.add(key);
      const isWanted = (entry: TreeEntry) => isLikely(entry) || (guessedWrong && (entry.size ?? 0) <= SMALL_FILE_BYTES);
      const missing = listing.filter((entry) => isWanted(entry) && !this.#cache.has(entry.hash));
      const bytes = listing.reduce((sum, { size = 0 }) => sum + size, 0);
      if (missing.length <= Math.max(MOST_SINGLE_CALLS, bytes / BYTES_PER_CALL)) continue;
      // Checking whether a revoked entry is still declared reads most files, so the whole archive is cached if it fits.
      const hasRoom = bytes + listing.length * ENTRY_BYTES <= this.#cache.maxSize * MOST_OF_CACHE;
      await this.#unpack(commit, hasRoom ? listing.filter(({ size = 0 }) => size <= MAX_FILE_BYTES) : missing);
    }
    if (!this.#cache.has(hash)) this.#singleCalls++;
  }

  /** Asks for the bytes themselves. As base64 in JSON, a blob of about 6 MiB overflows the stack of Octokit's parser. */
  async #fetchOne(hash: string): Promise<Uint8Array> {
    const { github, at } = this.#remote;
    const raw = { headers: { accept: RAW_MEDIA_TYPE }, request: { parseSuccessResponseBody: false } };
    const { data } = await github.rest.git.getBlob({ ...at, file_sha: hash, ...raw });
    const blob = new Uint8Array(data as unknown as Buffer);
    if (blobHash(blob) !== hash) throw new Error(`GitHub's answer for blob ${hash} does not have that hash`);
    this.#keep(blob);
    return blob;
  }

  /** `export-ignore` and `export-subst` make an archive differ from its tree, so files are kept by their own hash. */
  async #unpack(commit: string, wanted: readonly TreeEntry[]): Promise<void> {
    const { github, at } = this.#remote;
    const paths = new Set(wanted.map(({ path }) => path));
    const parser = new Parser({
      strict: true,
      filter: (path) => paths.has(path.slice(path.indexOf("/") + 1)),
      onReadEntry: (entry) => {
        const chunks = [Buffer.from(entry.linkpath ?? "")];
        entry.on("data", (chunk) => chunks.push(chunk as Buffer<ArrayBuffer>));
        entry.on("end", () => this.#keep(Buffer.concat(chunks)));
      },
    });
    const request = { parseSuccessResponseBody: false };
    const data = await dataUnlessStatus(
      [404],
      github.rest.repos.downloadTarballArchive({ ...at, ref: commit, request }),
    );
    if (data) await pipeline(data as Readable, parser as unknown as NodeJS.WritableStream);
  }

  /** A small Buffer is a view of a shared slab, which it would keep alive and carry whole to a worker. */
  #keep(blob: Uint8Array): void {
    this.#cache.set(blobHash(blob), new Uint8Array(blob));
  }
}

function isLikely({ path, mode, size = 0 }: TreeEntry): boolean {
  return size <= MAX_FILE_BYTES && (mode === LINK_MODE || LIKELY.test(path));
}
