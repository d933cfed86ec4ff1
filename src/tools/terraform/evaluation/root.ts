import { posix } from "node:path";
import { argumentsOf } from "../config/block.ts";
import type { Fault } from "../config/files.ts";
import type { ModuleConfig } from "../config/module.ts";
import { openUnit } from "../terragrunt/unit.ts";
import { prefixOf, type Run } from "./run.ts";

export interface Root {
  readonly config: ModuleConfig;
  readonly varFiles: readonly string[];
  /** With any of these it cannot be evaluated. */
  readonly faults: readonly Fault[];
}

/** Loads the code of a run's project, and gives the run its unit and the values of its variable files. */
export function openRoot(run: Run): Root {
  const { snapshot, moduleCache, root, unitFile, automaticFiles } = run.spec;
  run.inputs.add(prefixOf(root));
  const unit = unitFile === undefined ? undefined : openUnit(run, unitFile);
  run.unit = unit;
  const config = unit?.module ?? run.require(moduleCache.module(snapshot, root));
  const own = automaticFiles(root);
  const isReplaced = (path: string) => own.includes(posix.join(root, posix.basename(path)));
  const ofModule = unit && !unit.mount ? automaticFiles(config.folder).filter((path) => !isReplaced(path)) : [];
  const varFiles = [...ofModule, ...own, ...(unit?.varFiles ?? []), ...run.spec.varFiles];

  const faults = [...(unit?.fault ? [unit.fault] : []), ...config.faults];
  const loads = varFiles.map((path) => [path, moduleCache.parsed(snapshot, path, "values")] as const);
  for (const [, load] of loads) run.need(load);
  for (const [path, load] of loads) {
    run.inputs.add(path);
    const { body, fault } = run.require(load);
    if (fault) faults.push(fault);
    for (const [name, argument] of argumentsOf(body?.attributes ?? [], snapshot.realPath(path)))
      run.fileVariables.set(name, argument);
  }
  return { config, varFiles, faults };
}
