import { posix } from "node:path";
import { groupBy, unique } from "../../core/collections.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { ModuleLanguage, PassedVariables, Variant, Variants } from "../module-language.ts";
import type { ParsedProject, ReadOptions } from "../project.ts";
import { parseFile } from "./config/files.ts";
import { isCodeFile } from "./config/module.ts";
import { ModuleCache } from "./config/module-cache.ts";
import { type ModuleOutline, mayReachOut } from "./config/outline.ts";
import { unusedDocuments } from "./config/unused-documents.ts";
import { NO_OTHER_ROOTS, type ProjectSpec } from "./evaluation/run.ts";
import { findProjects } from "./projects/find.ts";
import { StaticAccess } from "./projects/static-access.ts";
import { rootsOf } from "./projects/unloaded-variables.ts";
import { isAutomatic, isVariableFile } from "./projects/variable-files.ts";
import { readProject } from "./reading/project.ts";
import { isUnitFile } from "./terragrunt/units.ts";

/** Terraform resources that hand manifests or commands to another tool. */
const DELEGATING_BLOCK =
  /^resource\s+"(?:helm_release|kube\w+_manifest|aws_cloud(?:formation|controlapi)_\w+|null_resource|terraform_data)".*?^\}/gms;
const VALUE_BLOCK = /^(?:locals|variable)\b[^\n]*(?:\}[ \t\r]*$|\{[ \t\r]*$.*?^\})/gms;

export const moduleLanguage: ModuleLanguage = {
  isCodeFile,
  isVariableFile,
  delegatingBlocks: DELEGATING_BLOCK,
  valueBlocks: VALUE_BLOCK,
  unusedParts: unusedDocuments,
  mayReadAnyFile,
  readVariants,
};

/** Ignored folders count too, since a root may call a module there. */
async function mayReadAnyFile(snapshot: Snapshot): Promise<boolean> {
  if ([...snapshot.files.keys()].some(isUnitFile)) return true;
  const moduleCache = new ModuleCache();
  const folders = new Set(moduleCache.folders(snapshot));
  const paths = [...snapshot.files.keys(), ...snapshot.brokenLinks.keys()].filter(isCodeFile);
  const reaching = await Promise.all(paths.map((path) => mayReachOut(snapshot, path)));
  const outlined = unique(paths.filter((_, index) => reaching[index]).map(posix.dirname));
  const modules = await Promise.all(outlined.map((folder) => moduleCache.outline(snapshot, folder)));
  return modules.some(
    ({ reachesOut, calledFolders }) => reachesOut || !calledFolders.every((called) => folders.has(called)),
  );
}

async function readVariants(
  snapshot: Snapshot,
  passed: readonly PassedVariables[],
  options: ReadOptions,
  read: readonly ParsedProject[],
): Promise<Variants> {
  const partlyRead = new Set(read.filter(({ isPartlyRead }) => isPartlyRead).map(({ project }) => project.root));
  const found = await findProjects(snapshot, { ...options, infers: false });
  const { roots, specs } = found;
  const access = new StaticAccess(found);
  const paths = [...snapshot.files.keys()].filter(isVariableFile).sort();
  const withCode = new Set(new ModuleCache().folders(snapshot));
  const projects = specs.flatMap((spec) => {
    const module = roots.find(({ folder }) => folder === spec.root);
    return module ? [{ spec, module }] : [];
  });
  const variableFiles = new Set(projects.flatMap(({ spec }) => [...spec.automaticFiles(spec.root), ...spec.varFiles]));
  const loaded = new Set([...variableFiles].map((path) => snapshot.realPath(path)));
  const unloaded = await Promise.all(
    paths
      .filter((path) => !loaded.has(snapshot.realPath(path)) && !liesInOtherCode(path, roots, withCode))
      .map(async (path) => {
        const { body } = await parseFile(snapshot, path, "values");
        return { path, names: body?.attributes.map(({ name }) => name) ?? [], roots: rootsOf(path, body, roots) };
      }),
  );

  const variants: Variant[] = [];
  for (const { spec, module } of projects) {
    const { settings, varFiles } = spec;
    const add = async (file: string, changes: Partial<ProjectSpec>) =>
      variants.push({ file, parsed: await readProject({ ...spec, ...changes }) });
    const accessCode = await access.codeOf(module);
    const matters = (name: string) => accessCode.variables.has(name);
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
  // What was inferred may be wrong, so it rules nothing out: the project may also be what it is with those values unknown.
  for (const spec of specs.filter(({ root }) => partlyRead.has(root))) {
    const parsed = await readProject({ ...spec, others: NO_OTHER_ROOTS.others });
    for (const [file, resources] of groupBy(parsed.resources, ({ span }) => span.file))
      variants.push({ file, parsed: { ...parsed, resources } });
  }
  return { variants, variableFiles };
}

/**
 * An `*.auto.tfvars` or `terraform.tfvars` file beside code that is not a root, such as ignored code, belongs to that
 * code.
 */
function liesInOtherCode(path: string, roots: readonly ModuleOutline[], withCode: ReadonlySet<string>): boolean {
  const folder = posix.dirname(path);
  return isAutomatic(path) && withCode.has(folder) && !roots.some((root) => root.folder === folder);
}
