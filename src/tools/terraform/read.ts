import { posix } from "node:path";
import { type ProjectSettings, settingsFor } from "../../config/projects.ts";
import type { ManifestReader, ParsedProject, ReadOptions, UnreadInput } from "../project.ts";
import { parseFile } from "./config/files.ts";
import type { ModuleConfig } from "./config/module.ts";
import { ModuleCache } from "./config/module-cache.ts";
import { mover } from "./moves.ts";
import { findRoots, isSkipped } from "./projects/roots.ts";
import { StaticAccess } from "./projects/static-access.ts";
import { unreadTerragruntFiles } from "./projects/terragrunt.ts";
import { uncalledModuleInput } from "./projects/uncalled-modules.ts";
import { unloadedVariableFiles, withUnloadedVariables } from "./projects/unloaded-variables.ts";
import { unreadFolders } from "./projects/unread-folders.ts";
import {
  fixedPrefix,
  isAutomatic,
  isVariableFile,
  readVariableFiles,
  variableFilesOf,
} from "./projects/variable-files.ts";
import { readProject } from "./reading/project.ts";

interface Found {
  readonly id: string;
  readonly module: ModuleConfig;
  readonly settings: ProjectSettings;
  readonly varFiles: readonly string[];
}

/**
 * A folder with unread inputs and nothing to evaluate, such as a Terragrunt unit, gives a project with no resources.
 */
export const readTerraform: ManifestReader = async (snapshot, options) => {
  const { config, overrides, unchanged } = options;
  const moduleCache = new ModuleCache(options.loadModule);
  const { modules, roots, uncalled } = await findRoots(snapshot, moduleCache, config);
  const access = new StaticAccess(modules);
  const automatic = [...snapshot.files.keys()].filter(isAutomatic);
  const projects = roots.flatMap((module) =>
    settingsFor(config, module.folder, overrides).map((settings) => ({
      id: `terraform:${module.folder}${settings.environment ? `@${settings.environment}` : ""}`,
      module,
      settings,
      varFiles: variableFilesOf(snapshot, automatic, module.folder, settings),
    })),
  );

  const paths = [...snapshot.files.keys()].filter(
    (path) => /\.(tfvars|hcl|json|ya?ml|tftpl|tpl)$/.test(path) && !isSkipped(config, path),
  );
  const loaded = new Set(projects.flatMap(({ varFiles }) => varFiles.map((path) => snapshot.realPath(path))));
  const unloaded = paths.filter((path) => isVariableFile(path) && !loaded.has(snapshot.realPath(path)));
  const unreadVariableFiles = await unloadedVariableFiles(snapshot, unloaded, roots, access);
  const parsedProjects = await Promise.all(
    projects.map(async (project) => {
      const parsed = unchanged?.get(project.id) ?? (await readRoot(project, moduleCache, options));
      return withUnloadedVariables(parsed, unreadVariableFiles.get(project.module.folder) ?? []);
    }),
  );

  const loose = [
    ...uncalled.flatMap((module) => uncalledModuleInput(module, access) ?? []),
    ...(await unreadTerragruntFiles(snapshot, paths, access)),
  ];
  return [...parsedProjects, ...unreadFolders(loose, options)].map(inSentences);
};

/**
 * Adds the full stop that reasons ending in an error's message lack. A project that needs none is returned as the same
 * object.
 */
function inSentences(parsed: ParsedProject): ParsedProject {
  const isEnded = ({ reason }: UnreadInput) => /[.?]$/.test(reason);
  if (parsed.unreadInputs.every(isEnded)) return parsed;
  return {
    ...parsed,
    unreadInputs: parsed.unreadInputs.map((unreadInput) =>
      isEnded(unreadInput) ? unreadInput : { ...unreadInput, reason: `${unreadInput.reason}.` },
    ),
  };
}

export async function readRoot(
  { id, module, settings, varFiles }: Found,
  moduleCache: ModuleCache,
  options: ReadOptions,
): Promise<ParsedProject> {
  const { snapshot, folder } = module;
  const { values, faults } = await readVariableFiles(snapshot, varFiles);
  const lockPath = posix.join(folder, ".terraform.lock.hcl");
  const lockFile = snapshot.files.has(lockPath) ? (await parseFile(snapshot, lockPath)).body : undefined;
  const spec = {
    id,
    root: folder,
    snapshot,
    moduleCache,
    settings,
    fileVariables: values,
    rawVariables: options.overrides?.rawVariables ?? {},
    finalAddress: mover(options.laterMoves?.get(id) ?? []),
  };
  return readProject(spec, module, { lockFile, varFiles, faults, inputs: settings.varFiles.map(fixedPrefix) });
}
