import { posix } from "node:path";
import { type ProjectSettings, settingsFor } from "../../config/projects.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { ModuleLanguage, PassedVariables, Variant, Variants } from "../module-language.ts";
import type { ReadOptions } from "../project.ts";
import { parseFile } from "./config/files.ts";
import { isCodeFile, type ModuleConfig } from "./config/module.ts";
import { ModuleCache } from "./config/module-cache.ts";
import { findRoots } from "./projects/roots.ts";
import { StaticAccess } from "./projects/static-access.ts";
import { rootsOf } from "./projects/unloaded-variables.ts";
import { isAutomatic, isVariableFile, variableFilesOf } from "./projects/variable-files.ts";
import { readRoot } from "./read.ts";

/** Terraform resources that hand manifests or commands to another tool. */
const DELEGATING_BLOCK =
  /^resource\s+"(?:helm_release|kube\w+_manifest|aws_cloud(?:formation|controlapi)_\w+|null_resource|terraform_data)".*?^\}/gms;
const VALUE_BLOCK = /^(?:locals|variable)\b[^\n]*(?:\}[ \t\r]*$|\{[ \t\r]*$.*?^\})/gms;

export const moduleLanguage: ModuleLanguage = {
  isCodeFile,
  isVariableFile,
  delegatingBlocks: DELEGATING_BLOCK,
  valueBlocks: VALUE_BLOCK,
  readVariants,
};

async function readVariants(
  snapshot: Snapshot,
  passed: readonly PassedVariables[],
  options: ReadOptions,
): Promise<Variants> {
  const moduleCache = new ModuleCache(options.loadModule);
  const { modules, roots } = await findRoots(snapshot, moduleCache, options.config);
  const access = new StaticAccess(modules);
  const paths = [...snapshot.files.keys()].filter(isVariableFile).sort();
  const automatic = paths.filter(isAutomatic);
  const projects = roots.flatMap((module) =>
    settingsFor(options.config, module.folder, options.overrides).map((settings) => ({
      id: `terraform:${module.folder}`,
      module,
      settings,
      varFiles: variableFilesOf(snapshot, automatic, module.folder, settings),
    })),
  );
  const variableFiles = new Set(projects.flatMap(({ varFiles }) => varFiles));
  const loaded = new Set([...variableFiles].map((path) => snapshot.realPath(path)));
  const unloaded = await Promise.all(
    paths
      .filter((path) => !loaded.has(snapshot.realPath(path)) && !liesInOtherCode(path, roots, moduleCache, snapshot))
      .map(async (path) => {
        const { body } = await parseFile(snapshot, path, "values");
        return { path, names: body?.attributes.map(({ name }) => name) ?? [], roots: rootsOf(path, body, roots) };
      }),
  );

  const variants: Variant[] = [];
  for (const project of projects) {
    const { module, settings, varFiles } = project;
    const add = async (file: string, changes: { varFiles?: string[]; settings?: ProjectSettings }) =>
      variants.push({ file, parsed: await readRoot({ ...project, ...changes }, moduleCache, options) });
    const matters = (name: string) => access.reachIn(module).variables.has(name);
    const files = unloaded
      .filter((file) => file.roots.includes(module) && file.names.some(matters))
      .map(({ path }) => path);
    for (const file of files) {
      variableFiles.add(file);
      await add(file, { varFiles: [...varFiles, file] });
      // One run often takes a shared file and then its environment's.
      if (files.length > 1) await add(file, { varFiles: [...varFiles, ...files, file] });
    }
    for (const { file, variables } of passed.filter((each) => Object.keys(each.variables).some(matters)))
      await add(file, { settings: { ...settings, variables: { ...variables, ...settings.variables } } });
  }
  return { variants, variableFiles };
}

/**
 * An `*.auto.tfvars` or `terraform.tfvars` file beside code that is not a root, such as ignored code, belongs to that
 * code.
 */
function liesInOtherCode(
  path: string,
  roots: readonly ModuleConfig[],
  moduleCache: ModuleCache,
  snapshot: Snapshot,
): boolean {
  const folder = posix.dirname(path);
  return (
    isAutomatic(path) && moduleCache.folders(snapshot).includes(folder) && !roots.some((root) => root.folder === folder)
  );
}
