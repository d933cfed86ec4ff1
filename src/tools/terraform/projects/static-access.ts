import { getOrCompute } from "../../../core/collections.ts";
import { type Path, references } from "../../../hcl/references.ts";
import { resourceSchema } from "../../../services/resource-types.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import { type Argument, allArguments, type ConfigBlock, literalText } from "../config/block.ts";
import { folderOfSource, type ModuleConfig } from "../config/module.ts";
import type { ModuleCache } from "../config/module-cache.ts";
import type { ModuleOutline } from "../config/outline.ts";
import { isLocalSource, mayHoldAccess } from "../modules/source.ts";
import { holdsAccess } from "../schema/access-types.ts";
import { type FoundProjects, findProjects } from "./find.ts";

/** The code of one module that access could depend on, whatever values its variables have. */
export interface AccessCode {
  readonly arguments: ReadonlySet<Argument>;
  readonly variables: ReadonlySet<string>;
}

/** The arguments from which the ARNs and ids of other resources follow. */
const IDENTIFYING = /^(count|for_each|region|project|\w*name|\w+_id|(name|bucket)_prefix|bucket)$/;

/** Tells from a module's code, without evaluating it, whether it may hold access and which arguments bear on that. */
export class StaticAccess {
  readonly #outlines: ReadonlyMap<string, ModuleOutline>;
  readonly #moduleCache: ModuleCache;
  readonly #modules = new Map<string, ModuleConfig>();
  readonly #holds = new Map<string, boolean>();
  readonly #codes = new Map<ModuleConfig, AccessCode>();

  constructor({ modules, moduleCache }: Pick<FoundProjects, "modules" | "moduleCache">) {
    this.#outlines = new Map(modules.map((module) => [module.folder, module]));
    this.#moduleCache = moduleCache;
  }

  /** Parses the module and all that it calls. Only such a module can be asked about. */
  async load({ snapshot, folder }: ModuleOutline): Promise<ModuleConfig> {
    const folders = new Set([folder]);
    for (const each of folders) {
      const outline = this.#outlines.get(each);
      for (const called of outline?.calledFolders ?? []) folders.add(called);
      if (outline && !this.#modules.has(each))
        this.#modules.set(each, await this.#moduleCache.module(snapshot, each).promise);
    }
    return this.#modules.get(folder) ?? this.#moduleCache.module(snapshot, folder).promise;
  }

  async codeOf(outline: ModuleOutline): Promise<AccessCode> {
    return this.codeIn(await this.load(outline));
  }

  /** True too for a folder that cannot be read. */
  mayBeIn(folder: string): boolean {
    if (!this.#holds.has(folder)) {
      // Modules may call one another in a circle.
      this.#holds.set(folder, false);
      const module = this.#modules.get(folder);
      this.#holds.set(folder, !module || module.faults.length > 0 || this.#configBlocks(module).length > 0);
    }
    return this.#holds.get(folder) === true;
  }

  codeIn(module: ModuleConfig): AccessCode {
    return getOrCompute(this.#codes, module, () => {
      const configBlocks = this.#configBlocks(module);
      const providers = configBlocks.length > 0 ? [...module.providers.values()] : [];
      const reached = new Set([...configBlocks.flatMap(accessArguments), ...providers.flatMap(allArguments)]);
      const variables = new Set<string>();
      for (const { expression } of reached) {
        for (const { path } of references(expression)) {
          if (path[0] === "var") variables.add(String(path[1]));
          for (const argument of argumentsBehind(module, path)) reached.add(argument);
        }
      }
      return { arguments: reached, variables };
    });
  }

  #configBlocks(module: ModuleConfig): ConfigBlock[] {
    const calls = [...module.calls.values()].filter((call) => {
      const source = literalText(call.arguments.get("source")?.expression) ?? "";
      return isLocalSource(source) ? this.mayBeIn(folderOfSource(module, source)) : mayHoldAccess(source);
    });
    return [...[...module.resources.values()].filter(holdsAccess), ...calls];
  }
}

/** Those of the names that some root has as a variable on which its access could depend. */
export async function variablesOfAccess(
  snapshot: Snapshot,
  names: readonly string[],
  options: ReadOptions,
): Promise<string[]> {
  const found = await findProjects(snapshot, options);
  const access = new StaticAccess(found);
  const reached = new Set<string>();
  for (const root of found.roots.filter(({ variables }) => names.some((name) => variables.has(name))))
    for (const name of (await access.codeOf(root)).variables) reached.add(name);
  return names.filter((name) => reached.has(name));
}

function accessArguments(configBlock: ConfigBlock): Argument[] {
  const fields = resourceSchema(configBlock.labels[0] ?? "").accessFields;
  return fields ? argumentsNamed(configBlock, [...fields, "acl"]) : allArguments(configBlock);
}

function argumentsNamed(configBlock: ConfigBlock | undefined, names: Path): Argument[] {
  const given = [...(configBlock?.arguments ?? [])];
  return given.filter(([name]) => names.includes(name) || IDENTIFYING.test(name)).map(([, argument]) => argument);
}

function argumentsBehind({ variables, locals, calls, resources }: ModuleConfig, path: Path): Argument[] {
  const [kind, name = ""] = path.map(String);
  if (kind === "var") return [variables.get(name)?.arguments.get("default") ?? []].flat();
  if (kind === "local") return [locals.get(name) ?? []].flat();
  if (kind !== "module" && kind !== "data") return argumentsNamed(resources.get(`${kind}.${name}`), path.slice(2));
  const configBlock = kind === "module" ? calls.get(name) : resources.get(path.slice(0, 3).join("."));
  return configBlock ? allArguments(configBlock) : [];
}
