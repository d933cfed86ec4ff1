/**
 * Lets one evaluation of a root take over another's results for the blocks that no edit reaches. So the second side of
 * a change costs what the edit can affect, and the two sides share their other resources as objects.
 *
 * The unit is a declaration of the root: a resource, local, variable, provider, or a module call with all that is
 * under it. One is stale if its text or its position differs, or if it refers to a stale one. Locals, modules, JSON
 * and overridden blocks count as edited whenever one of their files is. What is impure (see `Run.impure`)
 * is always stale, so every effect on the run happens again.
 */
import { getOrCompute, memoize, unique } from "../../../core/collections.ts";
import { reachableFrom } from "../../../core/graph.ts";
import { hashOf } from "../../../core/json.ts";
import { type Path, references } from "../../../hcl/references.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { Argument, ConfigBlock } from "../config/block.ts";
import type { ModuleConfig } from "../config/module.ts";
import type { ModuleInstance } from "../evaluation/module.ts";
import { ANY_BLOCK } from "../evaluation/run.ts";
import { declarationOf } from "../moves.ts";

/** What an evaluation leaves for the next. */
export interface Reusable {
  /** What any result may depend on, besides the settings. */
  readonly common: string;
  /** By declaration, its text and position, or the files that it is written in and their hashes. */
  readonly stamps: ReadonlyMap<string, string>;
  readonly impure: ReadonlySet<string>;
  /** By aspect and address. */
  readonly results: ReadonlyMap<string, ReadonlyMap<string, unknown>>;
}

/** These stand for all the provider blocks together, and for what is always stale. */
const [PROVIDERS, UNKNOWN] = ["providers", "unknown"];
/** In these a bare name is a provider, an attribute or a loop's variable. */
const NAMES_NO_VALUE = ["provider", "providers", "ignore_changes", "iterator"];

export class Reuse implements Reusable {
  readonly common: string;
  readonly stamps = new Map<string, string>();
  readonly impure: Set<string>;
  readonly results = new Map<string, Map<string, unknown>>();
  readonly #earlier: Reusable["results"] | undefined;
  readonly #stale: ReadonlySet<string>;

  /** `modules` are the root and all the module instances under it. `earlier` must have had the same settings. */
  constructor(root: ModuleInstance, modules: readonly ModuleInstance[], common: string, earlier?: Reusable) {
    const { run } = root;
    const users = new Map<string, string[]>();
    const declarations = declarationsOf(root, modules);
    for (const { name, stamp, needs } of declarations) {
      this.stamps.set(name, (this.stamps.get(name) ?? "") + stamp);
      for (const needed of needs) getOrCompute(users, needed, () => []).push(name);
    }
    this.common = common;
    this.impure = run.impure;
    // The symbols of what moves are named after an address that the files of this side do not hold.
    for (const { from } of run.spec.laterMoves)
      if (this.stamps.has(declarationOf(from))) run.impure.add(declarationOf(from));

    this.#earlier = earlier?.common === common ? earlier.results : undefined;
    const edited = [...this.stamps.keys(), ...(earlier?.stamps.keys() ?? [])].filter(
      (name) => this.stamps.get(name) !== earlier?.stamps.get(name),
    );
    const causes = [UNKNOWN, ...edited, ...run.impure, ...(earlier?.impure ?? [])];
    this.#stale = new Set([...causes, ...reachableFrom(users, causes)]);
  }

  /** What `compute` gives for the block or instance at `address`. One `aspect` always has one type of result. */
  result<T>(aspect: string, address: string, compute: () => T): T {
    const result = this.earlierResult<T>(aspect, address, declarationOf(address)) ?? compute();
    getOrCompute(this.results, aspect, () => new Map()).set(address, result);
    return result;
  }

  /** The last evaluation's result, if it still holds. It is then this one's too. */
  earlierResult<T>(aspect: string, address: string, declaration: string): T | undefined {
    const result = this.#stale.has(declaration) ? undefined : this.#earlier?.get(aspect)?.get(address);
    if (result !== undefined) getOrCompute(this.results, aspect, () => new Map()).set(address, result);
    return result as T | undefined;
  }

  /** Without the earlier results, which would otherwise be kept for ever. */
  reusable(): Reusable {
    const { common, stamps, impure, results } = this;
    return { common, stamps, impure, results };
  }
}

/** One name can have several parts. */
interface Declaration {
  readonly name: string;
  readonly stamp: string;
  readonly needs: readonly string[];
}

function declarationsOf({ config, run }: ModuleInstance, modules: readonly ModuleInstance[]): Declaration[] {
  const { snapshot } = run.spec;
  const fileStamps = new Map<string, string>();
  const stampOfFile = (file: string) => getOrCompute(fileStamps, file, () => stampOf(snapshot, [file]));
  const declare = (
    name: string,
    files: readonly string[],
    needs: readonly string[] = [],
    stamp?: string,
  ): Declaration => ({
    name,
    stamp: stamp ?? files.map(stampOfFile).join(""),
    needs: files.every((file) => snapshot.files.has(file)) ? needs : [UNKNOWN],
  });
  const ofBlock = (name: string, block: ConfigBlock) => {
    const { files, needs, stamp } = inputsOf(block);
    return declare(name, files, needs, stamp);
  };
  const providers = Array.from(config.providers, ([key, block]) => ofBlock(`provider.${key}`, block));
  const imports = config.unnamed.filter(({ type }) => type === "import");
  return [
    ...providers,
    { name: PROVIDERS, stamp: [...config.providers.keys()].join(), needs: providers.map(({ name }) => name) },
    // Any provider's account may be compared with that of the usual one.
    declare(ANY_BLOCK, [], ["import", "provider.aws"]),
    ...imports.map((block) => declare("import", [block.file], [...block.arguments].flatMap(readByImport))),
    ...Array.from(config.locals, ([name, local]) => declare(`local.${name}`, [local.file], namedIn(local))),
    ...Array.from(config.variables, ([name, block]) =>
      declare(`var.${name}`, inputsOf(block).files, [], inputsOf(block).stamp),
    ),
    ...Array.from(run.fileVariables, ([name, { file }]) => declare(`var.${name}`, [file])),
    ...Array.from(config.resources, ([name, block]) => ofBlock(name, block)),
    ...Array.from(config.calls, ([name, block]) => ofBlock(`module.${name}`, block)),
    ...modules.flatMap(({ caller, config: called }) => {
      if (!caller) return [];
      const { stamp, needs } = summaryOf(called);
      return { name: declarationOf(caller.address), stamp: `${caller.address} ${stamp}`, needs };
    }),
  ];
}

/** A module reaches the root only through its providers, and the variables that its call sets. */
const summaryOf = memoize(({ snapshot, files, resources, calls }: ModuleConfig) => ({
  stamp: hashOf([stampOf(snapshot, files), files.map((path) => snapshot.realPath(path))]),
  needs: unique([...Array.from(resources.values(), providerOf), ...[...calls.values()].flatMap(passedBy)]),
}));

function stampOf(snapshot: Snapshot, files: readonly string[]): string {
  return files.map((file) => `${file}\0${snapshot.files.get(file)}\0`).join("");
}

const inputsOf = memoize((block: ConfigBlock) => {
  const { files, named } = partsOf(block);
  const implied = block.type === "module" ? passedBy(block) : [providerOf(block)];
  const { file, range, source } = block;
  return {
    stamp: source && `${file}\0${range.line}\0${range.column}\0${source}\0`,
    files: [...files],
    needs: block.type === "provider" ? [...named] : [...named, ANY_BLOCK, ...implied],
  };
});

/** The files that a block is written in, which are several with an override file, and the declarations that it names. */
function partsOf(block: ConfigBlock, parts = { files: new Set<string>(), named: new Set<string>() }) {
  parts.files.add(block.file);
  for (const [name, argument] of block.arguments) {
    parts.files.add(argument.file);
    for (const named of namedIn(argument))
      if (named !== UNKNOWN || !NAMES_NO_VALUE.includes(name)) parts.named.add(named);
  }
  for (const inner of block.blocks) partsOf(inner, parts);
  return parts;
}

/** The first reference in `to` is the address, of which nothing is read. */
function readByImport([name, argument]: [string, Argument]): string[] {
  return namedIn(argument).slice(name === "to" ? 1 : 0);
}

function passedBy(call: ConfigBlock): string[] {
  return call.arguments.has("providers") ? [PROVIDERS] : [];
}

function providerOf({ labels: [type = ""], arguments: given }: ConfigBlock): string {
  return given.has("provider") ? PROVIDERS : `provider.${type.split("_")[0]}`;
}

function namedIn({ expression }: Argument): string[] {
  return references(expression).map(({ path }) => declarationAt(path));
}

/** A name such as `each.key` is no declaration on either side, and so never stale. `local[var.name]` may be any. */
function declarationAt(path: Path): string {
  const steps = path[0] === "resource" ? path.slice(1) : path;
  const length = steps[0] === "data" || steps[0] === "ephemeral" ? 3 : 2;
  return steps.length < length ? UNKNOWN : steps.slice(0, length).join(".");
}
