import { posix } from "node:path";
import { type ProjectSettings, settingsFor } from "../../config/projects.ts";
import type { ManifestReader, ParsedProject, ReadOptions, UnreadInput } from "../project.ts";
import { parseFile } from "./config/files.ts";
import type { ModuleConfig } from "./config/module.ts";
import { ModuleCache } from "./config/module-cache.ts";
import { mover } from "./moves.ts";
import { StaticAccess } from "./projects/reach.ts";
import { findRoots, isSkipped } from "./projects/roots.ts";
import { terragruntGaps } from "./projects/terragrunt.ts";
import { uncalledGap } from "./projects/uncalled.ts";
import { unloadedVariableGaps, withUnloadedVariables } from "./projects/unloaded-variables.ts";
import { unreadFolders } from "./projects/unread.ts";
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

/** A folder with gaps and nothing to evaluate, such as a Terragrunt unit, gives a reading with no resources. */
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
  const variableGaps = await unloadedVariableGaps(snapshot, unloaded, roots, access);
  const parsedProjects = await Promise.all(
    projects.map(async (project) => {
      const parsed = unchanged?.get(project.id) ?? (await readRoot(project, moduleCache, options));
      return withUnloadedVariables(parsed, variableGaps.get(project.module.folder) ?? []);
    }),
  );

  const loose = [
    ...uncalled.flatMap((module) => uncalledGap(module, access) ?? []),
    ...(await terragruntGaps(snapshot, paths, access)),
  ];
  return [...parsedProjects, ...unreadFolders(loose, options)].map(inSentences);
};

/** Many reasons end in an error's message, which has no full stop. A reading that needs none stays the same object. */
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
  const setting = {
    id,
    root: folder,
    snapshot,
    moduleCache,
    settings,
    fileVariables: values,
    rawVariables: options.overrides?.rawVariables ?? {},
    finalAddress: mover(options.laterMoves?.get(id) ?? []),
  };
  return readProject(setting, module, { lockFile, varFiles, faults, inputs: settings.varFiles.map(fixedPrefix) });
}
