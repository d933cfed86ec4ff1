import { posix } from "node:path";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { getOrCompute, unique } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { code } from "../../../core/text.ts";
import { type Unpacked, unpack } from "../../../source/archive.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { RemoteModule } from "../../project.ts";
import {
  checkAllowed,
  type Download,
  type DownloadOptions,
  download,
  isUnauthorized,
  withOrWithoutToken,
} from "./http.ts";
import { type ArchiveSource, locateInRegistry } from "./registry.ts";
import { type GitSource, PUBLIC_REGISTRIES, type RegistrySource, type RemoteSource } from "./source.ts";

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
    const { snapshot, folder } = await this.#open(located);
    return { snapshot, folder: located === source ? folder : posix.join(folder, source.folder) };
  }

  async #open(source: RemoteSource | ArchiveSource): Promise<RemoteModule> {
    if (source.kind === "archive") {
      const { url, folder } = source;
      // Nothing says that the address will hold the same archive again, so it is kept for this plan alone.
      const snapshot = await this.#once(url.href, async () => unpack((await this.#get(url)).body, url.host));
      return { snapshot, folder: expandTopFolder(folder, snapshot) };
    }
    if (source.kind !== "git") throw new UserError("only registry and GitHub modules are downloaded");
    checkAllowed(new URL(`https://${source.host}`), this.#options.hosts);
    const commit = await this.#resolve(source);
    const key = JSON.stringify([this.#options.credentials?.scope ?? null, source.id, commit]);
    const snapshot = await this.#once(key, async () => {
      const unpacked =
        archives.get(key) ?? (await unpack((await this.#archive(source, commit)).body, commit, { isWrapped: true }));
      archives.set(key, unpacked);
      return unpacked;
    });
    return { snapshot, folder: source.folder };
  }

  #once(key: string, fetchArchive: () => Promise<Unpacked>): Promise<Snapshot> {
    return getOrCompute(this.#snapshots, key, async () => {
      if (this.#bytes > MAX_BYTES_IN_ALL)
        throw new UserError(`one plan's modules may take ${MAX_BYTES_IN_ALL >> 20} MiB`);
      const { snapshot, bytes } = await fetchArchive();
      this.#bytes += bytes;
      return snapshot;
    });
  }

  async #locate(source: RegistrySource, constraint: string | undefined): Promise<RemoteSource | ArchiveSource> {
    const host = source.host ?? PUBLIC_REGISTRIES.find((registry) => this.#options.hosts.includes(registry));
    if (!host) throw new UserError(`no public registry is in the operator's ${code("moduleHosts")}`);
    const token = this.#options.credentials?.registryTokens?.get(host);
    const ask = (url: URL) => this.#ask(url, token, (sent) => `Bearer ${sent}`);
    return locateInRegistry(source, constraint, host, ask).catch((error: unknown) => {
      throw isUnauthorized(error) ? new UserError(`${error.message}, and no ${code("TF_TOKEN_")} was sent`) : error;
    });
  }

  #get(url: URL, authorization?: string): Promise<Download> {
    return download(url, this.#options, authorization);
  }

  #ask(url: URL, token: string | undefined, authorization: (token: string) => string): Promise<Download> {
    return getOrCompute(this.#answers, url.href, () =>
      withOrWithoutToken(token, (sent) => this.#get(url, sent && authorization(sent))),
    );
  }

  /** Git's own listing of refs, which has none of the rate limits of GitHub's API. */
  async #resolve(source: GitSource): Promise<string> {
    const { host, repository, ref = "HEAD" } = source;
    if (/^[0-9a-f]{40}$/.test(ref)) return ref;
    const { body } = await this.#ask(
      new URL(`https://${host}/${repository}.git/info/refs?service=git-upload-pack`),
      this.#tokenFor(source),
      (token) => `Basic ${btoa(`x-access-token:${token}`)}`,
    );
    const listed = [...body.toString().matchAll(/([0-9a-f]{40}) ([^\s\0]+)/g)];
    const commits = new Map(listed.map(([, commit, name]) => [name, commit]));
    const names = [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`];
    const commit = names.map((name) => commits.get(name)).find(Boolean) ?? /^[0-9a-f]{7,39}$/.exec(ref)?.[0];
    if (!commit) throw new UserError(`${code(source.id)} has no ${code(ref)}`);
    return commit;
  }

  #archive(source: GitSource, commit: string): Promise<Download> {
    return withOrWithoutToken(this.#tokenFor(source), (token) =>
      token
        ? this.#get(new URL(`https://api.github.com/repos/${source.repository}/tarball/${commit}`), `Bearer ${token}`)
        : this.#get(new URL(`https://${source.host}/${source.repository}/archive/${commit}.tar.gz`)),
    );
  }

  /** The path is checked so that a source cannot steer the token to another part of GitHub's API. */
  #tokenFor({ host, repository }: GitSource): string | undefined {
    const isRepository = host === "github.com" && /^[\w-]+\/(?!\.+$)[\w.-]+$/.test(repository);
    return isRepository ? this.#options.credentials?.githubToken : undefined;
  }
}

/** A `*` at the start of a location's folder stands for the archive's only top folder. */
function expandTopFolder(folder: string, { files }: Snapshot): string {
  const [first, ...rest] = folder.split("/");
  if (first !== "*") return folder;
  const [top, ...others] = unique([...files.keys()].map((path) => path.replace(/\/.*/s, "")));
  if (!top || others.length > 0) throw new UserError(`${code("*")} does not name one folder of the archive`);
  return posix.join(top, ...rest);
}
