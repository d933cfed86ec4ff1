import { posix } from "node:path";
import { type ProjectSettings, settingsFor } from "../../config/projects.ts";
import type { Gap, ManifestReader, Reading, ReadOptions } from "../reading.ts";
import { parseFile } from "./config/files.ts";
import { Library } from "./config/library.ts";
import type { ModuleConfig } from "./config/module.ts";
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
  const library = new Library(options.loadModule);
  const { modules, roots, uncalled } = await findRoots(snapshot, library, config);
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
  const readings = await Promise.all(
    projects.map(async (project) => {
      const reading = unchanged?.get(project.id) ?? (await readRoot(project, library, options));
      return withUnloadedVariables(reading, variableGaps.get(project.module.folder) ?? []);
    }),
  );

  const loose = [
    ...uncalled.flatMap((module) => uncalledGap(module, access) ?? []),
    ...(await terragruntGaps(snapshot, paths, access)),
  ];
  return [...readings, ...unreadFolders(loose, options)].map(inSentences);
};

/** Many reasons end in an error's message, which has no full stop. A reading that needs none stays the same object. */
function inSentences(reading: Reading): Reading {
  const isEnded = ({ reason }: Gap) => /[.?]$/.test(reason);
  if (reading.gaps.every(isEnded)) return reading;
  return { ...reading, gaps: reading.gaps.map((gap) => (isEnded(gap) ? gap : { ...gap, reason: `${gap.reason}.` })) };
}

export async function readRoot(
  { id, module, settings, varFiles }: Found,
  library: Library,
  options: ReadOptions,
): Promise<Reading> {
  const { snapshot, folder } = module;
  const { values, faults } = await readVariableFiles(snapshot, varFiles);
  const lockPath = posix.join(folder, ".terraform.lock.hcl");
  const lockFile = snapshot.files.has(lockPath) ? (await parseFile(snapshot, lockPath)).body : undefined;
  const setting = {
    id,
    root: folder,
    snapshot,
    library,
    settings,
    fileVariables: values,
    rawVariables: options.overrides?.rawVariables ?? {},
    finalAddress: mover(options.laterMoves?.get(id) ?? []),
  };
  return readProject(setting, module, { lockFile, varFiles, faults, inputs: settings.varFiles.map(fixedPrefix) });
}
