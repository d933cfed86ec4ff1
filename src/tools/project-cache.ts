/**
 * Evaluated projects, by the hash of all that they were evaluated from. A project's inputs are known only once it has
 * been evaluated, so an entry is found by its `key` and then checked against the files and modules that it read.
 */
import { LRUCache } from "lru-cache";
import { fault, UserError } from "../core/errors.ts";
import { namesForgotten } from "../core/symbol-names.ts";
import { digestUnder } from "../source/file-lists.ts";
import type { Snapshot } from "../source/snapshot.ts";
import { Footprint } from "./footprint.ts";
import type { ModuleLoader, ParsedProject, Summary } from "./project.ts";

/** A project that has been found, and may not have to be evaluated. */
export interface Evaluable {
  /** Equal only if all that decides the result is, apart from the files under its `inputs` and its `downloads`. */
  readonly key: string;
  /** Equal for the evaluations that can take over parts of one another, whatever their files. */
  readonly lineage: string;
  readonly snapshot: Snapshot;
  readonly loadModule: ModuleLoader;
  evaluate(earlier: ParsedProject["reusable"]): Promise<ParsedProject>;
  conflictKeys(parsed: ParsedProject): string[];
}

export interface Summarised {
  /** Beside a summary, it has no resources. */
  readonly parsed: ParsedProject;
  readonly summary?: Summary;
}

interface Cached extends Summarised {
  /** Of the inputs and downloads that `parsed` names. */
  readonly digest: string;
}

/** With its claims a resource takes about 5 KiB, and a name in a summary 100 bytes, so each cache holds some 60 MiB. */
const MOST_RESOURCES = 12_000;
const NAMES_PER_RESOURCE = 50;

const sizeOf = ({ resources, unreadInputs, inputs }: ParsedProject) =>
  1 + resources.length + unreadInputs.length + Math.ceil(inputs.length / 20);

/** The memory that the caches of several tenants share. */
export class ProjectStore {
  readonly whole = new LRUCache<string, Cached>({ maxSize: MOST_RESOURCES });
  readonly summarised = new LRUCache<string, Cached>({ maxSize: MOST_RESOURCES * NAMES_PER_RESOURCE });
  /** By lineage, what the last evaluation left. It lasts only while a plan or `whole` holds that project. */
  readonly reusable = new LRUCache<string, WeakRef<object>>({ max: 10_000 });
}

export class ProjectCache {
  readonly #store: ProjectStore;
  readonly #tenant: string;
  /**
   * A plan is made again whenever a summary may answer it. So it takes this many resources of untouched projects as they
   * are, which costs less than to summarise them.
   */
  readonly mostUnsummarised: number;

  /** No tenant is given what was evaluated for another. */
  constructor(store = new ProjectStore(), tenant = "", mostUnsummarised = 2_000) {
    this.mostUnsummarised = mostUnsummarised;
    this.#store = store;
    this.#tenant = tenant;
  }

  async read(project: Evaluable): Promise<ParsedProject> {
    const { parsed } = (await this.#find(this.#store.whole, project)) ?? (await this.#evaluate(project));
    return this.#asLatest(project, parsed);
  }

  /** Evaluates the project without keeping it, and takes over what it can from the last one of its lineage. */
  async evaluate(project: Evaluable): Promise<ParsedProject> {
    const earlier = this.#store.reusable.get(this.#keyOf(project.lineage))?.deref();
    return this.#asLatest(project, await project.evaluate(earlier));
  }

  findSummary(project: Evaluable): Promise<Summarised | undefined> {
    return this.#find(this.#store.summarised, project);
  }

  /**
   * Of its resources, `parsed` needs only what decides the slots that they claim. A project with sensitive values stays
   * whole and has no summary, as any message may have to hide them.
   */
  async summarise(project: Evaluable, parsed: ParsedProject): Promise<Summarised> {
    if (parsed.secrets.length > 0 || parsed.resources.some(({ redacted }) => redacted)) return { parsed };
    const summary = new Footprint(parsed.resources, project.conflictKeys(parsed));
    return this.keepSummary(
      project,
      { ...parsed, resources: [], dependencies: undefined, reusable: undefined },
      summary,
    );
  }

  async keepSummary(project: Evaluable, parsed: ParsedProject, summary: Summary): Promise<Summarised> {
    const cached = { parsed, summary, digest: await digestOf(parsed, project) };
    const size = summary.size + NAMES_PER_RESOURCE * sizeOf(parsed);
    this.#store.summarised.set(this.#keyOf(project.key), cached, { size });
    return cached;
  }

  async #evaluate(project: Evaluable): Promise<Cached> {
    const key = this.#keyOf(project.key);
    const parsed = await this.evaluate(project);
    const cached = { parsed, digest: await digestOf(parsed, project) };
    this.#store.whole.set(key, cached, { size: sizeOf(parsed) });
    return cached;
  }

  #asLatest({ lineage }: Evaluable, parsed: ParsedProject): ParsedProject {
    if (parsed.reusable) this.#store.reusable.set(this.#keyOf(lineage), new WeakRef(parsed.reusable));
    return parsed;
  }

  async #find(cache: LRUCache<string, Cached>, project: Evaluable): Promise<Cached | undefined> {
    const cached = cache.get(this.#keyOf(project.key));
    return cached && cached.digest === (await digestOf(cached.parsed, project)) ? cached : undefined;
  }

  /** Only an evaluation gives symbols their names, so a project does not outlast those. */
  #keyOf(key: string): string {
    return `${this.#tenant}\0${namesForgotten()}\0${key}`;
  }
}

/** Each module is asked for again, because a branch can move and the next asker may not be allowed to have it. */
async function digestOf({ inputs, downloads = [] }: ParsedProject, { snapshot, loadModule }: Evaluable) {
  const modules = await Promise.all(downloads.map((request) => loadModule(request).catch(fault)));
  const digests = modules.map((module) =>
    module instanceof UserError ? module.message : [module.folder, digestUnder(module.snapshot, [""])],
  );
  return JSON.stringify([digestUnder(snapshot, inputs), ...digests]);
}
