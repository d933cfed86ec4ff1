import { posix } from "node:path";
import { type ProjectSettings, settingsFor } from "../../config/projects.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import type { ManifestReader, Reading, ReadOptions } from "../reading.ts";
import { parseFile } from "./config/files.ts";
import { Library } from "./config/library.ts";
import type { ModuleConfig } from "./config/module.ts";
import { mover } from "./moves.ts";
import { findRoots } from "./projects/roots.ts";
import { fixedPrefix, isAutomatic, readVariableFiles, variableFilesOf } from "./projects/variable-files.ts";
import { readProject } from "./reading/project.ts";

interface Found {
  readonly id: string;
  readonly module: ModuleConfig;
  readonly settings: ProjectSettings;
  readonly varFiles: readonly string[];
}

export const readTerraform: ManifestReader = async (snapshot, options) => {
  const library = new Library(options.loadModule);
  const { roots } = await findRoots(snapshot, library, options.config);
  const automatic = [...snapshot.files.keys()].filter(isAutomatic);
  const projects = roots.flatMap((module) =>
    settingsFor(options.config, module.folder, options.overrides).map((settings) => ({
      id: `terraform:${module.folder}${settings.environment ? `@${settings.environment}` : ""}`,
      module,
      settings,
      varFiles: variableFilesOf(snapshot, automatic, module.folder, settings),
    })),
  );
  return Promise.all(
    projects.map((project) => options.unchanged?.get(project.id) ?? read(project, snapshot, library, options)),
  );
};

async function read(
  { id, module, settings, varFiles }: Found,
  snapshot: Snapshot,
  library: Library,
  options: ReadOptions,
): Promise<Reading> {
  const { values, faults } = await readVariableFiles(snapshot, varFiles);
  const lockPath = posix.join(module.folder, ".terraform.lock.hcl");
  const lockFile = snapshot.files.has(lockPath) ? (await parseFile(snapshot, lockPath)).body : undefined;
  const setting = {
    id,
    root: module.folder,
    snapshot,
    library,
    settings,
    fileVariables: values,
    rawVariables: options.overrides?.rawVariables ?? {},
    finalAddress: mover(options.laterMoves?.get(id) ?? []),
  };
  return readProject(setting, module, { lockFile, varFiles, faults, inputs: settings.varFiles.map(fixedPrefix) });
}
