import { posix } from "node:path";
import { isIgnored, matchesAny } from "../../../config/projects.ts";
import type { RepositoryConfig } from "../../../config/repository.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { backendOf } from "../config/module.ts";
import type { ModuleCache } from "../config/module-cache.ts";
import type { ModuleOutline } from "../config/outline.ts";
import type { FoundUnit } from "../terragrunt/units.ts";
import { automaticFilesIn } from "./variable-files.ts";

export interface Folders {
  readonly modules: readonly ModuleOutline[];
  /** Apart from Terragrunt units. */
  readonly roots: readonly ModuleOutline[];
  /** Modules that no root calls. They are applied from somewhere else, or not at all. */
  readonly uncalled: readonly ModuleOutline[];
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
  units: readonly FoundUnit[],
  terragruntFiles: readonly string[],
): Promise<Folders> {
  const folders = moduleCache.folders(snapshot).filter((folder) => !isSkipped(config, folder));
  const modules = await Promise.all(folders.map((folder) => moduleCache.outline(snapshot, folder)));
  const byFolder = new Map(modules.map((module) => [module.folder, module]));
  const named = new Set(config.projects.map(({ path }) => posix.normalize(path).replace(/\/$/, "")));
  const applied = new Set(
    [...automaticFilesIn(snapshot).values()]
      .flat()
      .filter((path) => snapshot.realPath(path) === path)
      .map((path) => posix.dirname(path)),
  );
  const linkedTo = new Set(
    [...snapshot.linkedPaths].flatMap(([path, real]) => {
      const folder = posix.dirname(path);
      return posix.dirname(real) !== folder && byFolder.get(folder)?.files.includes(path) ? real : [];
    }),
  );
  const called = new Set(modules.flatMap(({ calledFolders }) => calledFolders));
  const terragruntFolders = new Set(terragruntFiles.map(posix.dirname));
  const deployed = new Set(units.flatMap(({ folder, source }) => [folder, source?.folder ?? folder]));
  // `**` gives settings to whatever lies below, modules included.
  const globs = [...named].filter((glob) => !glob.includes("**"));

  const isDeclaredRoot = (module: ModuleOutline) => {
    const backend = backendOf(module);
    // A module for Terragrunt often has an empty `backend` block, which `remote_state` fills.
    const isFilledIn = deployed.has(module.folder) && backend?.arguments.size === 0;
    return named.has(module.folder) || (backend !== undefined && !isFilledIn);
  };
  const isOnlyShared = ({ files, folder }: ModuleOutline) =>
    files.every((path) => linkedTo.has(path)) && !named.has(folder) && !applied.has(folder);
  const looksLikeModule = ({ folder, providers }: ModuleOutline) =>
    MODULE_FOLDER.test(folder) && providers.size === 0 && !applied.has(folder) && !matchesAny(folder, globs);
  const candidates = modules.filter((module) => !isOnlyShared(module));
  const roots = candidates
    .filter(({ folder }) => !terragruntFolders.has(folder))
    .filter(
      (module) =>
        isDeclaredRoot(module) ||
        !(called.has(module.folder) || deployed.has(module.folder) || looksLikeModule(module)),
    );

  const reached = new Set([...roots, ...modules.filter(({ folder }) => deployed.has(folder))]);
  for (const { calledFolders } of reached)
    for (const module of calledFolders.flatMap((folder) => byFolder.get(folder) ?? [])) reached.add(module);
  return { modules, roots, uncalled: candidates.filter((module) => !reached.has(module)) };
}
