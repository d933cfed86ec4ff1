import { createHash } from "node:crypto";
import { merge as mergeLines } from "node-diff3";

/** Path to new content. `null` deletes the file, and `{ link }` makes a symbolic link. */
export type Edits = Record<string, string | Uint8Array | null | { link: string }>;
export type Files = Map<string, { mode: string; sha: string }>;

export interface Commit {
  sha: string;
  tree: string;
  parents: string[];
  message: string;
  author: string;
  date: string;
  files: Files;
  /** Rises with every commit, so that a parent always has a lower one than its child. */
  serial: number;
}

export interface TreeEntry {
  path: string;
  mode: string;
  type: "blob" | "tree";
  sha: string;
  size?: number;
}

/** GitHub's timestamps have no fraction of a second. */
export function now() {
  return new Date().toISOString().replace(/\.\d+/, "");
}

function hash(type: string, content: Buffer) {
  return createHash("sha1").update(`${type} ${content.length}\0`).update(content).digest("hex");
}

/** The objects of a repository and its forks. Blobs and trees have the hashes that git would give them. */
export class Git {
  readonly blobs = new Map<string, Buffer>();
  readonly trees = new Map<string, TreeEntry[]>();
  readonly commits = new Map<string, Commit>();

  get(sha: string): Commit {
    const commit = this.commits.get(sha);
    if (!commit) throw new Error(`No commit ${sha}`);
    return commit;
  }

  text(files: Files, path: string) {
    return this.blobs.get(files.get(path)?.sha ?? "")?.toString();
  }

  edit(files: Files, edits: Edits): Files {
    const edited = new Map(files);
    for (const [path, edit] of Object.entries(edits)) {
      if (edit === null) edited.delete(path);
      else if (typeof edit === "object" && "link" in edit) edited.set(path, this.#blob(edit.link, "120000"));
      else edited.set(path, this.#blob(edit));
    }
    return edited;
  }

  commit(files: Files, parents: string[], message: string, author: string): Commit {
    const serial = this.commits.size;
    const tree = this.#tree([...files]);
    const sha = hash("commit", Buffer.from(JSON.stringify([tree, parents, message, author, serial])));
    this.commits.set(sha, { sha, tree, parents, message, author, date: now(), files, serial });
    return this.get(sha);
  }

  /** The commit and its ancestors, newest first. */
  history(sha: string): Commit[] {
    const seen = new Set([sha]);
    for (const next of seen) for (const parent of this.get(next).parents) seen.add(parent);
    return [...seen].map((each) => this.get(each)).sort((a, b) => b.serial - a.serial);
  }

  /** The commits that `head` has and `base` lacks, oldest first. */
  between(base: string, head: string): Commit[] {
    const known = new Set(this.history(base));
    return this.history(head)
      .filter((commit) => !known.has(commit))
      .reverse();
  }

  mergeBase(a: string, b: string) {
    const ofA = new Set(this.history(a));
    return this.history(b).find((commit) => ofA.has(commit));
  }

  /** Undefined when the two sides conflict. */
  merge(ours: Files, ancestor: Files, theirs: Files): Files | undefined {
    const merged = new Map(ours);
    for (const path of changedFiles(ancestor, theirs)) {
      const [mine, old, other] = [ours, ancestor, theirs].map((files) => this.text(files, path));
      const entry = theirs.get(path);
      if (mine === old || mine === other) {
        if (entry) merged.set(path, entry);
        else merged.delete(path);
        continue;
      }
      if (mine === undefined || old === undefined || other === undefined) return undefined;
      const { conflict, result } = mergeLines(mine.split("\n"), old.split("\n"), other.split("\n"));
      if (conflict) return undefined;
      merged.set(path, this.#blob(result.join("\n")));
    }
    return merged;
  }

  list(tree: string, recursive: boolean, prefix = ""): TreeEntry[] {
    return (this.trees.get(tree) ?? []).flatMap((entry) => [
      { ...entry, path: prefix + entry.path },
      ...(recursive && entry.type === "tree" ? this.list(entry.sha, true, `${prefix}${entry.path}/`) : []),
    ]);
  }

  #blob(content: string | Uint8Array, mode = "100644") {
    const bytes = Buffer.from(content);
    const sha = hash("blob", bytes);
    this.blobs.set(sha, bytes);
    return { mode, sha };
  }

  #tree(files: [string, { mode: string; sha: string }][]): string {
    const entries: TreeEntry[] = [];
    const folders = new Map<string, typeof files>();
    for (const [path, file] of files) {
      const [name, ...rest] = path.split("/");
      if (rest.length === 0) entries.push({ path, type: "blob", size: this.blobs.get(file.sha)?.length, ...file });
      else if (folders.has(name)) folders.get(name)?.push([rest.join("/"), file]);
      else folders.set(name, [[rest.join("/"), file]]);
    }
    for (const [path, inside] of folders) entries.push({ path, type: "tree", mode: "040000", sha: this.#tree(inside) });
    const order = ({ path, type }: TreeEntry) => (type === "tree" ? `${path}/` : path);
    entries.sort((a, b) => (order(a) < order(b) ? -1 : 1));
    const rows = entries.flatMap(({ mode, path, sha }) => [
      Buffer.from(`${Number(mode)} ${path}\0`),
      Buffer.from(sha, "hex"),
    ]);
    const sha = hash("tree", Buffer.concat(rows));
    this.trees.set(sha, entries);
    return sha;
  }
}

export function changedFiles(before: Files, after: Files): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path)?.sha !== after.get(path)?.sha,
  );
}
