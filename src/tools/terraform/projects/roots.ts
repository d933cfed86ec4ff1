import { posix } from "node:path";
import { isIgnored } from "../../../config/projects.ts";
import type { RepositoryConfig } from "../../../config/repository.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { backendOf, type ModuleConfig } from "../config/module.ts";
import type { ModuleCache } from "../config/module-cache.ts";
import { isAutomatic } from "./variable-files.ts";

export interface Folders {
  readonly modules: readonly ModuleConfig[];
  readonly roots: readonly ModuleConfig[];
  /** Modules that no root calls. They are applied from somewhere else, or not at all. */
  readonly uncalled: readonly ModuleConfig[];
}

const MODULE_FOLDER = /(^|[/_-])modules?(\/|$)/;
const CACHE_FOLDER = /(^|\/)\.(terraform|terragrunt-cache|external_modules)(\/|$)/;

export function isSkipped(config: RepositoryConfig, path: string): boolean {
  return CACHE_FOLDER.test(path) || isIgnored(config, path);
}

export async function findRoots(
  snapshot: Snapshot,
  moduleCache: ModuleCache,
  config: RepositoryConfig,
): Promise<Folders> {
  const folders = moduleCache.folders(snapshot).filter((folder) => !isSkipped(config, folder));
  const modules = await Promise.all(folders.map((folder) => moduleCache.module(snapshot, folder).promise));
  const byFolder = new Map(modules.map((module) => [module.folder, module]));
  const named = new Set(config.projects.map(({ path }) => posix.normalize(path).replace(/\/$/, "")));
  const applied = new Set(
    [...snapshot.files.keys()]
      .filter((path) => isAutomatic(path) && snapshot.realPath(path) === path)
      .map((path) => posix.dirname(path)),
  );
  const linkedTo = new Set(
    modules.flatMap(({ files, folder }) =>
      files.map((path) => snapshot.realPath(path)).filter((real) => posix.dirname(real) !== folder),
    ),
  );
  const called = new Set(modules.flatMap(({ calledFolders }) => calledFolders));

  const isDeclaredRoot = (module: ModuleConfig) => named.has(module.folder) || backendOf(module) !== undefined;
  const isOnlyShared = ({ files, folder }: ModuleConfig) =>
    files.every((path) => linkedTo.has(path)) && !named.has(folder) && !applied.has(folder);
  const looksLikeModule = ({ folder, providers }: ModuleConfig) =>
    MODULE_FOLDER.test(folder) && providers.size === 0 && !applied.has(folder);
  const candidates = modules.filter((module) => !isOnlyShared(module));
  const roots = candidates.filter(
    (module) => isDeclaredRoot(module) || !(called.has(module.folder) || looksLikeModule(module)),
  );

  const reached = new Set(roots);
  for (const { calledFolders } of reached)
    for (const module of calledFolders.flatMap((folder) => byFolder.get(folder) ?? [])) reached.add(module);
  return { modules, roots, uncalled: candidates.filter((module) => !reached.has(module)) };
}
