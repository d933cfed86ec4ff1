import { LRUCache } from "lru-cache";
import { type Layout, layOut, snapshotOf, type TreeEntry } from "../../source/links.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { dataUnlessStatus, isOutage, statusOf } from "../http-status.ts";
import { type BlobCache, Blobs, blobCache } from "./blobs.ts";
import { type Folder, filesIn, listFolders } from "./folders.ts";
import type { Remote } from "./remote.ts";

export interface Commit {
  readonly parents: readonly string[];
  /** The first line of its message. */
  readonly subject: string;
}

export interface ContentCaches {
  readonly blobs: BlobCache;
  readonly listings: LRUCache<string, readonly TreeEntry[]>;
  /** By repository, the top folder of the commit that was listed last. */
  readonly folders: LRUCache<string, Folder>;
  readonly layouts: LRUCache<string, Layout>;
  readonly commits: LRUCache<string, Commit>;
}

const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const CACHED_TREE_ENTRIES = 300_000;
/** Enough for the tips of the branches that are being merged into. */
const CACHED_LAYOUTS = 16;
const CACHED_COMMITS = 10_000;

export function contentCaches(megabytes: number): ContentCaches {
  return {
    blobs: blobCache(megabytes),
    listings: new LRUCache({ maxSize: CACHED_TREE_ENTRIES, sizeCalculation: (listing) => listing.length + 1 }),
    folders: new LRUCache({ maxSize: CACHED_TREE_ENTRIES }),
    layouts: new LRUCache({ max: CACHED_LAYOUTS, maxSize: CACHED_TREE_ENTRIES / 4 }),
    commits: new LRUCache({ max: CACHED_COMMITS }),
  };
}

function subjectOf(message: string): string {
  return message.trim().split("\n", 1).join().trim();
}

/** A repository's commits and files, by SHA through the API. */
export class Contents {
  readonly #remote: Remote;
  readonly #caches: ContentCaches;
  readonly blobs: Blobs;

  constructor(remote: Remote, caches: ContentCaches) {
    this.#remote = remote;
    this.#caches = caches;
    this.blobs = new Blobs(remote, caches.blobs);
  }

  /** Undefined when the branch does not exist. An empty repository answers 409. */
  async tip(branch: string): Promise<string | undefined> {
    const { github, at } = this.#remote;
    return (await dataUnlessStatus([404, 409], github.rest.git.getRef({ ...at, ref: `heads/${branch}` })))?.object.sha;
  }

  /**
   * Undefined when the two have no history in common, or one no longer exists. GitHub also makes the diff from there to
   * `head`, which is slow and not needed, so pass the one that is likely to be nearer as `head`.
   */
  async mergeBase(base: string, head: string): Promise<string | undefined> {
    const isParent = (parent: string, child: string) =>
      this.#caches.commits.get(this.#keyOf(child))?.parents.includes(parent);
    if (base === head || isParent(base, head)) return base;
    if (isParent(head, base)) return head;
    const { github, at } = this.#remote;
    const range = { ...at, basehead: `${base}...${head}`, per_page: 1 };
    const data = await dataUnlessStatus([404], github.rest.repos.compareCommitsWithBasehead(range));
    return data?.merge_base_commit.sha;
  }

  /** A commit is its own ancestor. */
  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return (await this.mergeBase(commit, ancestor)) === ancestor;
  }

  /** None for a commit that does not exist. */
  async parents(commit: string): Promise<readonly string[]> {
    return (await this.commit(commit))?.parents ?? [];
  }

  async commit(sha: string): Promise<Commit | undefined> {
    const known = this.#caches.commits.get(this.#keyOf(sha));
    if (known) return known;
    const { github, at } = this.#remote;
    const data = await dataUnlessStatus([404], github.rest.git.getCommit({ ...at, commit_sha: sha }));
    const commit = data && { parents: data.parents.map((parent) => parent.sha), subject: subjectOf(data.message) };
    this.#caches.commits.set(this.#keyOf(sha), commit);
    return commit;
  }

  /** Of the commits that `head` has and `base` lacks, oldest first. GitHub lists 250, and rebases no more than 100. */
  async subjectsBetween(base: string, head: string): Promise<string[]> {
    const { github, at } = this.#remote;
    const { data } = await github.rest.repos.compareCommitsWithBasehead({ ...at, basehead: `${base}...${head}` });
    return data.commits.map(({ commit }) => subjectOf(commit.message));
  }

  /**
   * Fetches a commit that is likely to be needed, beside other calls. A repository's first listing is left to the
   * commit that is certain, since the second is made from it.
   */
  async prefetch(commit: string): Promise<void> {
    const isListed = this.#caches.folders.has(this.#keyOf(""));
    await Promise.all([this.commit(commit), isListed && this.snapshot(commit)]).catch((error: unknown) => {
      // Whoever does need the commit meets any other failure again.
      if (isOutage(error)) throw error;
    });
  }

  async snapshot(commit: string): Promise<Snapshot> {
    const listing = await this.listing(commit);
    const read = ({ hash }: TreeEntry) => this.blobs.read(hash);
    const layout = this.#caches.layouts.get(this.#keyOf(commit)) ?? (await layOut(listing, read));
    this.#caches.layouts.set(this.#keyOf(commit), layout, { size: layout.files.size + 1 });
    return snapshotOf(commit, layout, read);
  }

  /** Every file of a commit. */
  async listing(commit: string): Promise<readonly TreeEntry[]> {
    const key = this.#keyOf(commit);
    const listing = this.#caches.listings.get(key) ?? (await this.#listCommit(commit));
    this.#caches.listings.set(key, listing);
    this.blobs.add(commit, listing);
    return listing;
  }

  #keyOf(commit: string): string {
    return `${this.#remote.at.owner}/${this.#remote.at.repo}@${commit}`;
  }

  /** GitHub answers 404 for a tree with no files, as for one that does not exist. */
  async #listCommit(commit: string): Promise<TreeEntry[]> {
    try {
      const repository = this.#keyOf("");
      const top = await listFolders(this.#remote, commit, this.#caches.folders.get(repository));
      const files = filesIn(top);
      this.#caches.folders.set(repository, top, { size: files.length + 1 });
      return files;
    } catch (error) {
      if (statusOf(error) !== 404) throw error;
      const { github, at } = this.#remote;
      const data = await dataUnlessStatus([404], github.rest.git.getCommit({ ...at, commit_sha: commit }));
      if (data?.tree.sha !== EMPTY_TREE) throw error;
      return [];
    }
  }
}
