/**
 * Finds all that a root can read, from its syntax: the modules under it, the files that they name, and the roots whose
 * state it reads, with all that those can read. That is more than an evaluation reads, and costs a small part of one.
 *
 * It tells which roots a change cannot affect, and what to load before an evaluation, which starts again whenever it
 * meets something that is not loaded.
 */
import { posix } from "node:path";
import { getOrCompute, memoize, unique, uniqueBy } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import { stableJson } from "../../../core/json.ts";
import { unlessFailing } from "../../../hcl/errors.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ModuleRequest, ProjectSearch } from "../../project.ts";
import { type ConfigBlock, literalText } from "../config/block.ts";
import { folderOfSource } from "../config/module.ts";
import { MAY_BE_SENSITIVE, type ModuleOutline, searchableText } from "../config/outline.ts";
import { MAY_READ_OUTSIDE, type NamedFile, STATE_OUTPUTS } from "../config/outside-reads.ts";
import { ModuleInstance } from "../evaluation/module.ts";
import { remoteRoot } from "../evaluation/other-roots.ts";
import { openRoot } from "../evaluation/root.ts";
import { type ProjectSpec, prefixOf, type Run, settled } from "../evaluation/run.ts";
import { isLocalSource } from "../modules/source.ts";
import { settingsInputs } from "./project.ts";

export interface Reach {
  readonly inputs: readonly string[];
  readonly downloads: readonly ModuleRequest[];
  readonly searches: readonly ProjectSearch[];
  /** It reads nothing else. */
  readonly isComplete: boolean;
  /** Whether anything that it reads can mark a value sensitive. */
  mayBeSensitive(): Promise<boolean>;
  /** Does `work` once the code and the texts are loaded. */
  loaded<T>(work: () => Promise<T>): Promise<T>;
}

/** Modules that call one another in a circle have no end, and those that call each other twice double at each level. */
const MOST_CALLS = 1000;

export const reachOf = memoize(async (spec: ProjectSpec): Promise<Reach> => {
  const specs = new Set([spec]);
  const codes: CodeReach[] = [];
  const states: StateReach[] = [];
  for (const each of specs) {
    const code = await getOrCompute(codesIn(each.moduleCache), each.root, () => new CodeReach(each).walked());
    const state = code.readsState ? await stateReachOf(each) : undefined;
    codes.push(code);
    if (state) states.push(state);
    for (const other of state?.others ?? []) specs.add(other);
  }
  const parts = [...codes, ...states];
  const { snapshot, moduleCache } = spec;
  const roots = [...specs].map(({ root }) => root);
  const variableFiles = [...specs].flatMap(variableFilesOf);
  return {
    inputs: unique([...parts.flatMap(({ inputs }) => inputs), ...[...specs].flatMap(settingsInputs), ...variableFiles]),
    downloads: uniqueBy(
      codes.flatMap(({ downloads }) => downloads),
      stableJson,
    ),
    searches: uniqueBy(
      states.flatMap(({ searches }) => searches),
      stableJson,
    ),
    isComplete: parts.every(({ isComplete }) => isComplete),
    async mayBeSensitive() {
      if (codes.some((code) => code.mayBeSensitive) || [...specs].some(({ planned }) => planned)) return true;
      const texts = await Promise.all(variableFiles.map((path) => searchableText(snapshot, path)));
      return [...texts, ...Object.values(spec.rawVariables)].some((text = "") => MAY_BE_SENSITIVE.test(text));
    },
    loaded: (work) =>
      moduleCache.holding(snapshot, roots, async () => {
        await Promise.all([
          ...variableFiles.map((path) => moduleCache.parsed(snapshot, path, "values").promise),
          ...codes.flatMap(({ modules }) => modules.map((one) => moduleCache.module(one.snapshot, one.folder).promise)),
          ...codes.flatMap(({ texts }) => texts.map((one) => moduleCache.file(one.snapshot, one.path).promise)),
        ]);
        return work();
      }),
  };
});

export function variableFilesOf({ root, varFiles, automaticFiles }: ProjectSpec): string[] {
  return [...automaticFiles(root), ...varFiles];
}

/** By root, for the projects of one snapshot. */
const codesIn = memoize((_: ProjectSpec["moduleCache"]) => new Map<string, Promise<CodeReach>>());

/** What the code of one root names, whatever its variables. Which modules a Terragrunt unit has is not known. */
class CodeReach {
  readonly modules: ModuleOutline[] = [];
  readonly texts: { readonly snapshot: Snapshot; readonly path: string }[] = [];
  readonly inputs: string[] = [];
  readonly downloads: ModuleRequest[] = [];
  readsState = false;
  mayBeSensitive = false;
  isComplete: boolean;
  readonly #spec: ProjectSpec;
  #calls = 0;

  constructor(spec: ProjectSpec) {
    this.#spec = spec;
    this.isComplete = !spec.unitFile;
  }

  async walked(): Promise<this> {
    if (this.isComplete) await this.#enter(this.#spec.snapshot, this.#spec.root, []);
    return this;
  }

  /** `keys` are the names of the calls from the root. */
  async #enter(snapshot: Snapshot, folder: string, keys: readonly string[]): Promise<void> {
    if (snapshot === this.#spec.snapshot) this.inputs.push(prefixOf(folder));
    const module = await this.#spec.moduleCache.outline(snapshot, folder);
    this.modules.push(module);
    this.mayBeSensitive ||= module.mayBeSensitive;
    if (module.faults.length > 0) this.isComplete = false;
    await Promise.all([
      ...module.outsideReads.map((read) => {
        if (typeof read !== "string") return this.#name(module, read);
        if (read === "state" && keys.length === 0) this.readsState = true;
        else this.isComplete = false;
        return undefined;
      }),
      ...Array.from(module.calls, ([name, call]) => this.#call(module, call, [...keys, name])),
    ]);
  }

  async #call(caller: ModuleOutline, call: ConfigBlock, keys: readonly string[]): Promise<void> {
    const [source, version] = ["source", "version"].map((name) => literalText(call.arguments.get(name)?.expression));
    if (!source || (version === undefined && call.arguments.has("version")) || ++this.#calls > MOST_CALLS) {
      this.isComplete = false;
    } else if (isLocalSource(source)) {
      await this.#enter(caller.snapshot, folderOfSource(caller, source), keys);
    } else {
      const request = { source, version, root: this.#spec.root, key: keys.join(".") };
      this.downloads.push(request);
      const found = await this.#spec.moduleCache.package(request).promise;
      if (!(found instanceof UserError)) await this.#enter(found.snapshot, found.folder, keys);
    }
  }

  async #name(module: ModuleOutline, { path: written, inModule, by }: NamedFile): Promise<void> {
    const { snapshot, folder } = inModule ? module : { snapshot: this.#spec.snapshot, folder: this.#spec.root };
    const path = posix.join(folder, written).replace(/\/$/, "");
    // A path can lead out of a downloaded module, or into one.
    if (path.startsWith("..") || path.includes(".terraform/")) this.isComplete = false;
    if (snapshot === this.#spec.snapshot) this.inputs.push(path);
    if (!snapshot.files.has(path) || (by !== "file" && by !== "templatefile")) return;
    this.texts.push({ snapshot, path });
    const template = (by === "templatefile" && (await searchableText(snapshot, path))) || "";
    if (MAY_READ_OUTSIDE.test(template)) this.isComplete = false;
    this.mayBeSensitive ||= MAY_BE_SENSITIVE.test(template);
  }
}

interface StateReach extends Pick<Reach, "inputs" | "searches" | "isComplete"> {
  readonly others: readonly ProjectSpec[];
}

/** Which root has a state depends on variables, so the blocks that name states are evaluated, and nothing else. */
const stateReachOf = memoize(async (spec: ProjectSpec): Promise<StateReach> => {
  const { run, result } = await spec.moduleCache.holding(spec.snapshot, [spec.root], () =>
    settled(spec, false, (run) => unlessFailing(() => rootsReadIn(run))),
  );
  return { others: result ?? [], inputs: [...run.inputs], searches: run.searches, isComplete: result !== undefined };
});

function rootsReadIn(run: Run): ProjectSpec[] {
  const root = new ModuleInstance(run, openRoot(run).config);
  return [...root.config.resources]
    .filter(([, { type, labels }]) => type === "data" && STATE_OUTPUTS.has(labels[0] ?? ""))
    .flatMap(([name, configBlock]) => root.block(name, configBlock).instances())
    .flatMap((instance) => remoteRoot(instance) ?? []);
}
