import { posix } from "node:path";
import { type ProjectSettings, settingsFor } from "../../../config/projects.ts";
import { groupBy, sole } from "../../../core/collections.ts";
import { lazy } from "../../../hcl/value.ts";
import { memoizeByPaths } from "../../../source/file-lists.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import { backendOf } from "../config/module.ts";
import { ModuleCache } from "../config/module-cache.ts";
import type { OtherRoots, ProjectSpec } from "../evaluation/run.ts";
import { type FoundUnit, findUnits, isUnitFile } from "../terragrunt/units.ts";
import { stateKeyOf } from "./backends.ts";
import { inferEnvironments, otherSideFinder, withInferred } from "./environments.ts";
import { type Folders, findRoots, isSkipped } from "./roots.ts";
import { automaticFilesIn, namedVariableFiles } from "./variable-files.ts";

export interface FoundProjects extends Folders {
  readonly specs: readonly ProjectSpec[];
  readonly moduleCache: ModuleCache;
  /** Equal for projects that keep their state in one place. */
  stateOf(spec: ProjectSpec): string;
  readonly units: readonly FoundUnit[];
  /** The files that may hold settings or values, apart from those that the config ignores. */
  readonly paths: readonly string[];
}

const settingsFilesIn = memoizeByPaths((paths) =>
  paths.filter((path) => /\.(tfvars|hcl|json|ya?ml|tftpl|tpl)$/.test(path)),
);

/** Every root and Terragrunt unit of a snapshot, once for each of its environments. */
export async function findProjects(snapshot: Snapshot, options: ReadOptions): Promise<FoundProjects> {
  const { config, overrides } = options;
  const moduleCache = new ModuleCache(options.loadModule);
  const paths = settingsFilesIn(snapshot).filter((path) => !isSkipped(config, path));
  const units = await findUnits(snapshot, paths, moduleCache, options);
  const folders = await findRoots(snapshot, moduleCache, config, units, paths.filter(isUnitFile));
  const otherSide = otherSideFinder(moduleCache, options);
  const inferred = options.infers
    ? await inferEnvironments(snapshot, paths, folders.roots, moduleCache, otherSide)
    : undefined;
  const automaticFiles = (folder: string) => automaticFilesIn(snapshot).get(folder) ?? [];

  const stateOf = ({ root, settings: { environment, workspace } }: ProjectSpec) => {
    const module = folders.roots.find(({ folder }) => folder === root);
    const usualName = [posix.basename(root), ...(environment ? [environment] : [])].join("-");
    const key = module
      ? stateKeyOf(module, workspace ?? usualName)
      : units.find(({ folder }) => folder === root)?.stateKey;
    // In HCP Terraform the workspace is part of the key.
    return `${key} ${module && backendOf(module)?.type === "cloud" ? "default" : (workspace ?? "default")}`;
  };
  const byState = lazy(() => groupBy(specs, stateOf));
  const others: OtherRoots = {
    inFolder(folder, environment) {
      const all = byFolder.get(folder) ?? [];
      return sole(all) ?? sole(all.filter(({ settings }) => settings.environment === environment));
    },
    withState: (key, workspace) => sole(byState().get(`${key} ${workspace}`) ?? []),
  };
  const specOf = (root: string, settings: ProjectSettings, unitFile?: string): ProjectSpec => {
    const id = `terraform:${root}${settings.environment ? `@${settings.environment}` : ""}`;
    const planned = overrides?.plannedValues?.[id];
    return {
      id,
      root,
      snapshot,
      moduleCache,
      settings: { ...settings, account: settings.account ?? planned?.account },
      unitFile,
      varFiles: namedVariableFiles(snapshot, settings),
      automaticFiles,
      rawVariables: overrides?.rawVariables ?? {},
      laterMoves: options.laterMoves?.get(id) ?? [],
      others,
      infers: options.infers === true,
      planned,
    };
  };
  const ofRoots = await Promise.all(
    folders.roots.map(async (module) => {
      const environments = inferred?.get(module.folder) ?? [];
      const all = await withInferred(module, environments, otherSide, options);
      return all.map((settings) => specOf(module.folder, settings));
    }),
  );
  const ofUnits = units.flatMap(({ file }) => {
    const root = posix.dirname(file);
    return settingsFor(config, root, overrides).map((settings) => specOf(root, settings, file));
  });
  const specs: ProjectSpec[] = [...ofRoots.flat(), ...ofUnits];
  const byFolder = groupBy(specs, ({ root }) => root);
  return { ...folders, specs, moduleCache, stateOf, units, paths };
}
