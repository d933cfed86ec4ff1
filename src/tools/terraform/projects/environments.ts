/**
 * Finds the environments of roots that the config says nothing about. What Atlantis, Digger, Terrateam or a workflow
 * says comes first, then where the variable files lie, and last the workspaces that the code has settings for.
 */
import { posix } from "node:path";
import { automatedEnvironments } from "../../../config/automation.ts";
import { discoverLayouts, type InferredEnvironment } from "../../../config/discover.ts";
import { fillPattern, type ProjectSettings, settingsFor } from "../../../config/projects.ts";
import { getOrCompute, groupBy } from "../../../core/collections.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import { parseFile } from "../config/files.ts";
import type { ModuleCache } from "../config/module-cache.ts";
import type { ModuleOutline } from "../config/outline.ts";
import { automaticFilesIn, isAutomatic, isVariableFile } from "./variable-files.ts";
import { listedWorkspaces } from "./workspaces.ts";

/** Gives a root as the change's other side has it, where that may differ in what is inferred from it. */
type OtherSide = (root: string) => Promise<ModuleOutline | undefined>;

export function otherSideFinder(moduleCache: ModuleCache, { counterpart }: ReadOptions): OtherSide {
  const editedFolders = new Set(counterpart?.changed.map(posix.dirname));
  const hasEditedValues = counterpart?.changed.some(isVariableFile);
  const outlines = new Map<string, Promise<ModuleOutline>>();
  return async (root) => {
    if (!counterpart || !(hasEditedValues || editedFolders.has(root))) return undefined;
    const outline = await getOrCompute(outlines, root, () => moduleCache.outline(counterpart.snapshot, root));
    return outline.files.length > 0 ? outline : undefined;
  };
}

export async function inferEnvironments(
  snapshot: Snapshot,
  paths: readonly string[],
  roots: readonly ModuleOutline[],
  moduleCache: ModuleCache,
  otherSide: OtherSide,
): Promise<Map<string, InferredEnvironment[]>> {
  const folders = roots.map(({ folder }) => folder);
  const automated = groupBy(await automatedEnvironments(snapshot, folders), ({ root }) => root);
  const layouts = discoverLayouts(folders, paths.filter(isVariableFile));
  const inferred = new Map<string, InferredEnvironment[]>();
  for (const [index, module] of roots.entries()) {
    const root = module.folder;
    const { environments = [], varFiles: patterns = [] } = layouts[index] ?? {};
    const found: InferredEnvironment[] = [...(automated.get(root) ?? [])];
    const taken = new Set(found.flatMap(({ varFiles }) => varFiles));
    for (const name of environments) {
      const varFiles: string[] = [];
      for (const path of patterns.map((pattern) => posix.normalize(fillPattern(pattern, root, name)))) {
        if (!snapshot.files.has(path)) continue;
        if ((await belongsTo(module, path)) || (await belongsTo(await otherSide(root), path))) varFiles.push(path);
      }
      const isNew = varFiles.some((path) => !taken.has(path)) && !found.some((other) => other.name === name);
      if (isNew) found.push({ root, name, varFiles });
    }
    if (found.length === 0) found.push(...(await listedWorkspaces(module, moduleCache)));
    if (found.length === 0) found.push(...(await listedWorkspaces(await otherSide(root), moduleCache)));
    inferred.set(root, found);
  }
  return inferred;
}

/** Undefined for a file that cannot be parsed. */
async function namesIn(snapshot: Snapshot, path: string): Promise<string[] | undefined> {
  return (await parseFile(snapshot, path, "values")).body?.attributes.map(({ name }) => name);
}

/**
 * A file in the root's folder or named after it always does, so that emptying or breaking it does not end the
 * environment. Another must set one of the root's variables. Backend settings are often kept in `.tfvars` files too.
 */
async function belongsTo(module: ModuleOutline | undefined, path: string): Promise<boolean> {
  if (!module?.snapshot.files.has(path)) return false;
  const { snapshot, folder, variables } = module;
  const names = await namesIn(snapshot, path);
  if (!names || names.some((name) => variables.has(name))) return true;
  const isNamed = path.startsWith(`${folder}/`) || path.split(/[/.]/).includes(posix.basename(folder));
  return isNamed && !/backend/.test(path);
}

/**
 * A root's settings for each environment. Only a project in `review` mode gets inferred ones, and they are in `review`
 * mode, so no write rests on one. Nor does a root whose variable files, workspace or account someone has named.
 */
export async function withInferred(
  module: ModuleOutline,
  environments: readonly InferredEnvironment[],
  otherSide: OtherSide,
  { config, overrides }: ReadOptions,
): Promise<ProjectSettings[]> {
  const configured = settingsFor(config, module.folder, overrides);
  const [plain] = configured;
  const isOpen =
    plain?.mode === "review" && !plain.environment && !plain.bound && !plain.workspace && plain.varFiles.length === 0;
  if (!isOpen || environments.length === 0) return configured;

  const automatic = automaticFilesIn(module.snapshot).get(module.folder) ?? [];
  const inferred = environments.map(({ name, varFiles, workspace, source }): ProjectSettings => {
    const [settings = plain] = name === undefined ? [] : settingsFor(config, module.folder, overrides, [name]);
    const named = varFiles.filter((path) => !(isAutomatic(path) && automatic.includes(path)));
    return {
      ...settings,
      mode: "review",
      varFiles: named,
      workspace: settings.workspace ?? workspace,
      inferred: { source },
    };
  });
  if (environments.some(({ source }) => source)) return inferred;
  const given = Object.keys({ ...plain.variables, ...overrides?.rawVariables });
  const keepsPlain = (await standsAlone(module, given)) || (await standsAlone(await otherSide(module.folder), given));
  return keepsPlain ? [plain, ...inferred] : inferred;
}

/** A root that needs no variable file may also be applied without one. */
async function standsAlone(module: ModuleOutline | undefined, given: readonly string[]): Promise<boolean> {
  if (!module) return false;
  const { snapshot, folder, variables } = module;
  const inFiles = await Promise.all(
    (automaticFilesIn(snapshot).get(folder) ?? []).map((path) => namesIn(snapshot, path)),
  );
  const names = new Set([...inFiles.flat(), ...given]);
  return [...variables].every(([name, block]) => block.arguments.has("default") || names.has(name));
}
