/** Reads each project of one snapshot no further than the plan needs it. See `Deferred`. */
import pLimit from "p-limit";
import { groupBy, memoize, unique } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/json.ts";
import { lazy } from "../../../hcl/value.ts";
import { digestUnder, pathsUnder } from "../../../source/file-lists.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ParsedProject, ReadOptions, Summary } from "../../project.ts";
import { type Evaluable, ProjectCache, type Summarised } from "../../project-cache.ts";
import type { ModuleOutline } from "../config/outline.ts";
import { type ProjectSpec, prefixOf } from "../evaluation/run.ts";
import { conflictKeys } from "../projects/conflict-keys.ts";
import type { FoundProjects } from "../projects/find.ts";
import { emptyTerraformProject, readIdentities, readProject, readResources, settingsInputs } from "./project.ts";
import { type Reach, reachOf, variableFilesOf } from "./reach.ts";
import type { Reusable } from "./reuse.ts";
import { summariseSpelling } from "./spelling.ts";

/** Evaluations overlap while they wait for files and modules, and each holds its syntax trees until it ends. */
const READS_AT_ONCE = 8;

const NO_RESOURCE_LEFT_OUT: Summary = { size: 0, mayAnswer: () => false };

/** The part of a project's `Reach` that is known without loading anything. */
interface Bounds {
  /** Its root, and the local modules that it calls. */
  readonly modules: readonly ModuleOutline[];
  readonly inputs: readonly string[];
  /** It reads nothing else. */
  readonly isLocal: boolean;
}

export class OnDemandReader {
  readonly #options: ReadOptions;
  readonly #cache: ProjectCache;
  readonly #modules: ReadonlyMap<string, ModuleOutline>;
  readonly #specsByRoot: ReadonlyMap<string, readonly ProjectSpec[]>;
  /** How many more resources of untouched projects the plan takes without a summary. */
  #room: number;
  readonly #limit = pLimit(READS_AT_ONCE);
  /** All that decides which root a remote state or a `dependency` is, and how that root is evaluated. */
  readonly #layout: () => string;

  constructor({ modules, specs, stateOf }: FoundProjects, options: ReadOptions) {
    this.#options = options;
    this.#cache = options.cache ?? new ProjectCache();
    this.#room = this.#cache.mostUnsummarised;
    this.#modules = new Map(modules.map((module) => [module.folder, module]));
    this.#specsByRoot = groupBy(specs, ({ root }) => root);
    this.#layout = lazy(() => hashOf(specs.map((spec) => [this.#givenTo(spec), stateOf(spec)])));
  }

  async read(spec: ProjectSpec): Promise<ParsedProject> {
    const { changed } = this.#options;
    const bounds = this.#boundsOf(spec);
    const project = this.#evaluable(spec, bounds);
    const read = () => this.#cache.read(project);
    if (!changed || mayBeAffected(bounds.inputs, changed)) return read();

    const deferredBy = ({ parsed, summary }: Summarised): ParsedProject =>
      summary ? { ...parsed, deferred: { summary, closer: summary.conflictKeys ? read : identify, read } } : parsed;
    const identify = async () => deferredBy(await this.#identify(spec, project));

    const known = await this.#cache.findSummary(project);
    if (known) {
      this.#room -= known.parsed.resources.length;
      return mayBeAffected(known.parsed.inputs, changed) ? read() : deferredBy(known);
    }
    const reach = await reachOf(spec);
    if (!reach.isComplete || mayBeAffected(reach.inputs, changed)) {
      // Only a whole evaluation tells what it really reads.
      const parsed = await read();
      const staysWhole = mayBeAffected(parsed.inputs, changed) || this.#takeRoomFor(parsed);
      return staysWhole ? parsed : deferredBy(await this.#cache.summarise(project, parsed));
    }

    const blank = withReach(emptyTerraformProject(spec), reach);
    const search = async () => {
      const isPlain = bounds.isLocal && this.#specsByRoot.get(spec.root)?.length === 1;
      const summary = isPlain && (await this.#limit(summariseSpelling, spec, bounds.modules, variableFilesOf(spec)));
      return summary ? deferredBy(await this.#cache.keepSummary(project, blank, summary)) : identify();
    };
    return { ...blank, deferred: { closer: search, read } };
  }

  /** Evaluates the identities in a project whose reach is complete, and then its resources if there is room for them. */
  async #identify(spec: ProjectSpec, project: Evaluable): Promise<Summarised> {
    const reach = await reachOf(spec);
    const evaluate = async () => {
      const identities = await readIdentities(spec, await reach.mayBeSensitive());
      if (!identities) return undefined;
      if (!this.#takeRoomFor(identities)) return this.#cache.summarise(project, withReach(identities, reach));
      const parsed = identities.resources.length > 0 ? await readResources(spec) : identities;
      return parsed && this.#cache.keepSummary(project, withReach(parsed, reach), NO_RESOURCE_LEFT_OUT);
    };
    const summarised = await this.#limit(() => reach.loaded(evaluate));
    return summarised ?? this.#cache.summarise(project, await this.#cache.read(project));
  }

  #takeRoomFor({ resources: { length } }: ParsedProject): boolean {
    if (length > this.#room) return false;
    this.#room -= length;
    return true;
  }

  #boundsOf(spec: ProjectSpec): Bounds {
    const folders = new Set([spec.root]);
    for (const folder of folders) {
      for (const called of this.#modules.get(folder)?.calledFolders ?? []) folders.add(called);
    }
    const modules = [...folders].flatMap((folder) => this.#modules.get(folder) ?? []);
    return {
      modules,
      inputs: unique([...[...folders].map(prefixOf), ...settingsInputs(spec), ...variableFilesOf(spec)]),
      isLocal: !spec.unitFile && modules.length === folders.size && !modules.some(({ reachesOut }) => reachesOut),
    };
  }

  #evaluable(spec: ProjectSpec, { inputs, isLocal }: Bounds): Evaluable {
    const { snapshot, moduleCache, unitFile } = spec;
    // With the files in the key, base and head each have an entry. Terragrunt also asks whether paths exist.
    const files = [digestUnder(snapshot, inputs), unitFile && listingOf(snapshot)];
    // Sorting the keys would be much of what an untouched root costs, and another order only misses the cache.
    const lineage = hashOf(JSON.stringify({ ...this.#givenTo(spec), laterMoves: null }), 32);
    return {
      key: JSON.stringify([lineage, spec.laterMoves, files, isLocal || this.#layout()]),
      lineage,
      snapshot,
      async loadModule(request) {
        const module = await moduleCache.package(request).promise;
        if (module instanceof UserError) throw module;
        return module;
      },
      evaluate: (earlier) =>
        this.#limit(async () => (await reachOf(spec)).loaded(() => readProject(spec, earlier as Reusable | undefined))),
      conflictKeys,
    };
  }

  /** The parts of a spec that are plain data, so that one added later is in the key too. */
  #givenTo(spec: ProjectSpec): object {
    const { snapshot, moduleCache, others, automaticFiles, ...plain } = spec;
    return plain;
  }
}

const listingOf = memoize((snapshot: Snapshot) => hashOf(pathsUnder(snapshot, "")));

function withReach(parsed: ParsedProject, { inputs, downloads, searches }: Reach): ParsedProject {
  return { ...parsed, inputs, downloads, searches };
}

/** A link or submodule that takes the place of a folder changes all that is under it. */
function mayBeAffected(inputs: readonly string[], changed: readonly string[]): boolean {
  return changed.some((path) => inputs.some((input) => path.startsWith(input) || input.startsWith(`${path}/`)));
}
