/** Reads each project of one snapshot no further than the plan needs it. See `Deferred`. */
import pLimit from "p-limit";
import { groupBy, memoize, unique } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { hashOf } from "../../../core/json.ts";
import { lazy } from "../../../hcl/value.ts";
import { digestUnder, pathsUnder } from "../../../source/file-lists.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ParsedProject, ReadOptions } from "../../project.ts";
import { type Evaluable, ProjectCache, type Summarised } from "../../project-cache.ts";
import type { ModuleOutline } from "../config/outline.ts";
import { type ProjectSpec, prefixOf } from "../evaluation/run.ts";
import { conflictKeys } from "../projects/conflict-keys.ts";
import type { FoundProjects } from "../projects/find.ts";
import { emptyTerraformProject, readProject, settingsInputs } from "./project.ts";
import { reachOf, variableFilesOf } from "./reach.ts";
import type { Reusable } from "./reuse.ts";
import { summariseSpelling } from "./spelling.ts";

/** Evaluations overlap while they wait for files and modules, and each holds its syntax trees until it ends. */
const READS_AT_ONCE = 8;

/** What is known of a project's inputs before it is evaluated. */
interface Bounds {
  /** Its root, and the local modules that it calls. */
  readonly modules: readonly ModuleOutline[];
  readonly inputs: readonly string[];
  /** It reads nothing else. */
  readonly isComplete: boolean;
}

export class OnDemandReader {
  readonly #options: ReadOptions;
  readonly #cache: ProjectCache;
  readonly #modules: ReadonlyMap<string, ModuleOutline>;
  readonly #specsByRoot: ReadonlyMap<string, readonly ProjectSpec[]>;
  readonly #limit = pLimit(READS_AT_ONCE);
  /** All that decides which root a remote state or a `dependency` is, and how that root is evaluated. */
  readonly #layout: () => string;

  constructor({ modules, specs, stateOf }: FoundProjects, options: ReadOptions) {
    this.#options = options;
    this.#cache = options.cache ?? new ProjectCache();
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

    const evaluate = async () => deferredBy(await this.#cache.summarise(project));
    const deferredBy = ({ parsed, summary }: Summarised): ParsedProject =>
      summary ? { ...parsed, deferred: { summary, closer: summary.conflictKeys ? read : evaluate, read } } : parsed;
    if (!bounds.isComplete) {
      const evaluated = await evaluate();
      return mayBeAffected(evaluated.inputs, changed) ? read() : evaluated;
    }
    const known = await this.#cache.findSummary(project);
    if (known) return deferredBy(known);

    const blank = { ...emptyTerraformProject(spec), inputs: bounds.inputs };
    const search = async () => {
      const isAlone = this.#specsByRoot.get(spec.root)?.length === 1;
      const summary = isAlone && (await this.#limit(summariseSpelling, spec, bounds.modules, variableFilesOf(spec)));
      return summary ? deferredBy(await this.#cache.keepSummary(project, blank, summary)) : evaluate();
    };
    return { ...blank, deferred: { closer: search, read } };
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
      isComplete: !spec.unitFile && modules.length === folders.size && !modules.some(({ reachesOut }) => reachesOut),
    };
  }

  #evaluable(spec: ProjectSpec, { inputs, isComplete }: Bounds): Evaluable {
    const { snapshot, moduleCache, unitFile } = spec;
    // With the files in the key, base and head each have an entry. Terragrunt also asks whether paths exist.
    const files = [digestUnder(snapshot, inputs), unitFile && listingOf(snapshot)];
    const lineage = hashOf({ ...this.#givenTo(spec), laterMoves: null }, 32);
    return {
      key: JSON.stringify([lineage, spec.laterMoves, files, isComplete || this.#layout()]),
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

/** A link or submodule that takes the place of a folder changes all that is under it. */
function mayBeAffected(inputs: readonly string[], changed: readonly string[]): boolean {
  return changed.some((path) => inputs.some((input) => path.startsWith(input) || input.startsWith(`${path}/`)));
}
