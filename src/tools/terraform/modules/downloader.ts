import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { UserError } from "../../../core/errors.ts";
import { code } from "../../../core/text.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { RemoteModule } from "../../project.ts";
import { memoized } from "../memoize.ts";
import { type Unpacked, unpack } from "./archive.ts";
import { checkAllowed, type Download, type DownloadOptions, download } from "./http.ts";
import { locateInRegistry } from "./registry.ts";
import { type GitSource, PUBLIC_REGISTRIES, parseSource, type RemoteSource } from "./source.ts";

const archives = new LRUCache<string, Unpacked>({ maxSize: 128 * 1024 * 1024, sizeCalculation: ({ bytes }) => bytes });

const MAX_MODULES = 300;
const MAX_BYTES_IN_ALL = 256 * 1024 * 1024;

/** Makes each request once, so that both sides of a change see a branch at the same commit. */
export class Downloader {
  readonly #options: DownloadOptions;
  readonly #answers = new Map<string, Promise<Download>>();
  readonly #snapshots = new Map<string, Promise<Snapshot>>();

  readonly #asked = new Set<string>();
  readonly #limit = pLimit(4);
  #bytes = 0;

  constructor(options: DownloadOptions) {
    this.#options = options;
  }

  async load(source: RemoteSource, constraint: string | undefined): Promise<RemoteModule> {
    this.#asked.add(JSON.stringify([{ ...source, folder: "" }, constraint]));
    if (this.#asked.size > MAX_MODULES) throw new UserError(`one plan downloads at most ${MAX_MODULES} modules`);
    return this.#limit(() => this.#fetch(source, constraint));
  }

  async #fetch(source: RemoteSource, constraint: string | undefined): Promise<RemoteModule> {
    const located = source.kind === "registry" ? await this.#locate(source, constraint) : source;
    if (located.kind !== "git") throw new UserError("only registry and GitHub modules are downloaded");
    checkAllowed(new URL(`https://${located.host}`), this.#options.hosts);
    const commit = await this.#resolve(located);
    const key = JSON.stringify([this.#options.credentials?.scope ?? null, located.id, commit]);
    const snapshot = await memoized(this.#snapshots, key, async () => {
      if (this.#bytes > MAX_BYTES_IN_ALL)
        throw new UserError(`one plan's modules may take ${MAX_BYTES_IN_ALL >> 20} MiB`);
      const unpacked = archives.get(key) ?? (await unpack((await this.#archive(located, commit)).body, commit));
      archives.set(key, unpacked);
      this.#bytes += unpacked.bytes;
      return unpacked.snapshot;
    });
    return { snapshot, folder: located === source ? source.folder : posix.join(located.folder, source.folder) };
  }

  async #locate(source: RemoteSource & { kind: "registry" }, constraint: string | undefined): Promise<RemoteSource> {
    const allowed = PUBLIC_REGISTRIES.find((registry) => this.#options.hosts.includes(registry));
    const host = source.host ?? allowed ?? PUBLIC_REGISTRIES.join(" or ");
    if (!source.host && !allowed) throw new UserError(`no public registry is in the operator's ${code("moduleHosts")}`);
    return parseSource(await locateInRegistry(source, constraint, host, (url) => this.#ask(url)));
  }

  #ask(url: URL, headers?: Record<string, string>): Promise<Download> {
    return memoized(this.#answers, url.href, () => download(url, this.#options, headers));
  }

  /** Git's own listing of refs, which has none of the rate limits of GitHub's API. */
  async #resolve(source: GitSource): Promise<string> {
    const { host, repository, ref = "HEAD" } = source;
    if (/^[0-9a-f]{40}$/.test(ref)) return ref;
    const token = this.#tokenFor(source);
    const headers = token ? { authorization: `Basic ${btoa(`x-access-token:${token}`)}` } : undefined;
    const { body } = await this.#ask(
      new URL(`https://${host}/${repository}.git/info/refs?service=git-upload-pack`),
      headers,
    );
    const listed = [...body.toString().matchAll(/([0-9a-f]{40}) ([^\s\0]+)/g)];
    const commits = new Map(listed.map(([, commit, name]) => [name, commit]));
    const names = [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`];
    const commit = names.map((name) => commits.get(name)).find(Boolean) ?? /^[0-9a-f]{7,39}$/.exec(ref)?.[0];
    if (!commit) throw new UserError(`${code(source.id)} has no ${code(ref)}`);
    return commit;
  }

  #archive(source: GitSource, commit: string): Promise<Download> {
    const token = this.#tokenFor(source);
    if (!token)
      return download(new URL(`https://${source.host}/${source.repository}/archive/${commit}.tar.gz`), this.#options);
    const url = new URL(`https://api.github.com/repos/${source.repository}/tarball/${commit}`);
    return download(url, this.#options, { authorization: `Bearer ${token}` });
  }

  /** The path is checked so that a source cannot steer the token to another part of GitHub's API. */
  #tokenFor({ host, repository }: GitSource): string | undefined {
    const isRepository = host === "github.com" && /^[\w-]+\/(?!\.+$)[\w.-]+$/.test(repository);
    return isRepository ? this.#options.credentials?.githubToken : undefined;
  }
}
