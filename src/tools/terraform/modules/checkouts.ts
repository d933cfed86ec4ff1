import { existsSync } from "node:fs";
import { join } from "node:path";
import { getOrCompute } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { code } from "../../../core/text.ts";
import { directorySnapshot } from "../../../source/directory.ts";
import { gitSnapshot } from "../../../source/git.ts";
import { askGit } from "../../../source/git-process.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { RemoteModule } from "../../project.ts";
import { newestMatch, satisfies } from "../versions.ts";
import { parseSource, type RemoteSource } from "./source.ts";

interface Checkout {
  readonly source: RemoteSource;
  /** A registry version or a git ref. */
  readonly version?: string;
  readonly directory: string;
}

/** The folders that `--module-dir` names. */
export class Checkouts {
  readonly #checkouts: readonly Checkout[];
  readonly #snapshots = new Map<string, Promise<Snapshot>>();
  readonly #tags = new Map<string, Promise<string[]>>();

  constructor(mappings: readonly string[]) {
    this.#checkouts = mappings.map(parseMapping);
  }

  async load(source: RemoteSource, constraint: string | undefined): Promise<RemoteModule | undefined> {
    const candidates = this.#checkouts.filter(
      (checkout) => checkout.source.id === source.id && [".", source.folder].includes(checkout.source.folder),
    );
    const ref = source.kind === "git" ? source.ref : undefined;
    const versions = candidates.flatMap(({ version }) => version ?? []);
    const wanted = source.kind === "registry" ? newestMatch(versions, constraint) : ref;
    const checkout = candidates.find(({ version }) => version === wanted) ?? candidates.find(({ version }) => !version);
    if (!checkout) return undefined;

    const { directory } = checkout;
    const revision = checkout.version ? undefined : await this.#revision(directory, ref, constraint);
    const snapshot = await getOrCompute(this.#snapshots, JSON.stringify([directory, revision]), () =>
      revision ? gitSnapshot(directory, revision) : directorySnapshot(directory),
    );
    return { snapshot, folder: checkout.source.folder === "." ? source.folder : "." };
  }

  /** Undefined for the folder as it stands. */
  async #revision(directory: string, ref?: string, constraint?: string): Promise<string | undefined> {
    // A plain folder inside some other repository must not take that repository's tags for its own.
    if (!existsSync(join(directory, ".git"))) return undefined;
    if (ref || !constraint) return ref;
    const tags = await getOrCompute(this.#tags, directory, async () =>
      ((await askGit(directory, ["tag", "--list"])) ?? "").split("\n"),
    );
    const tag = newestMatch(tags, constraint);
    if (tag || !tags.some((name) => satisfies(name))) return tag;
    throw new UserError(`no tag of its ${code("--module-dir")} checkout fits ${code(constraint)}`);
  }
}

function parseMapping(mapping: string): Checkout {
  // A source may itself hold `?ref=`.
  const [, name, directory] = /^([^?=]+(?:\?ref=[^=]+)?)=(.+)$/.exec(mapping) ?? [];
  if (!name || !directory) throw new UserError(`Write ${code("--module-dir")} as SOURCE=DIR or SOURCE@VERSION=DIR`);
  if (!existsSync(directory)) throw new UserError(`The module directory ${code(directory)} does not exist`);
  const [suffix = "", version] = /@([^@/:]+)$/.exec(name) ?? [];
  const source = parseSource(name.slice(0, name.length - suffix.length));
  return { source, version: version ?? (source.kind === "git" ? source.ref : undefined), directory };
}
