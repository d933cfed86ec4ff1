import { posix } from "node:path";
import { settingsFor } from "../../../config/projects.ts";
import { isObject } from "../../../core/json.ts";
import { unlessFailing } from "../../../hcl/errors.ts";
import { toJson } from "../../../hcl/json.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import type { ModuleCache } from "../config/module-cache.ts";
import { NO_OTHER_ROOTS, type Run, settled } from "../evaluation/run.ts";
import { stateKey } from "../projects/backends.ts";
import { TerragruntConfig } from "./config.ts";
import { sourceOf, type UnitSource } from "./unit.ts";

/** What has to be known of a unit before any project is evaluated. */
export interface FoundUnit {
  readonly file: string;
  readonly folder: string;
  /** Absent when it cannot be evaluated. */
  readonly source?: UnitSource;
  readonly stateKey?: string;
}

export const isUnitFile = (path: string) => /(^|\/)terragrunt\.hcl(\.json)?$/.test(path);

/** A `terragrunt.hcl` that others include is only their shared settings, unless its own folder has something to apply. */
export async function findUnits(
  snapshot: Snapshot,
  paths: readonly string[],
  moduleCache: ModuleCache,
  { config, counterpart }: ReadOptions,
): Promise<FoundUnit[]> {
  // Terragrunt takes the JSON form where a folder has both.
  const files = paths.filter((path) => isUnitFile(path) && !snapshot.files.has(`${path}.json`)).sort();
  const found = await Promise.all(
    files.flatMap((file) => {
      const root = posix.dirname(file);
      return settingsFor(config, root)
        .slice(0, 1)
        .map(async (settings) => {
          const spec = { id: file, root, snapshot, moduleCache, settings, unitFile: file, ...NO_OTHER_ROOTS };
          return (await settled(spec, false, (run) => outline(run, file))).result;
        });
    }),
  );
  const included = new Set(found.flatMap(({ includes }) => includes));
  const withCode = new Set(moduleCache.folders(snapshot));
  const hasBlocksToApply = async (side: Snapshot, folder: string) => {
    const { resources, calls, outputs, faults } = await moduleCache.module(side, folder).promise;
    return resources.size + calls.size + outputs.size + faults.length > 0;
  };
  // A unit whose last resource goes is applied once more, and is not a root that was deleted.
  const isApplied = async ({ folder, source }: FoundUnit) =>
    withCode.has(folder) &&
    (source?.folder !== folder ||
      (await hasBlocksToApply(snapshot, folder)) ||
      (counterpart !== undefined && (await hasBlocksToApply(counterpart.snapshot, folder))));
  const isUnit = await Promise.all(found.map((unit) => !included.has(unit.file) || isApplied(unit)));
  return found.filter((_, index) => isUnit[index]);
}

/** The unit's own evaluation meets any error again, and reports it. */
function outline(run: Run, file: string): FoundUnit & { readonly includes: readonly string[] } {
  const config = unlessFailing(() => new TerragruntConfig(run, file));
  const state = () => {
    const setting = config?.settings("remote_state").get("")?.at(-1);
    const settings = toJson(setting?.get("config") ?? null);
    return isObject(settings) ? stateKey(String(setting?.get("backend")), settings, run.spec.root) : undefined;
  };
  return {
    file,
    folder: run.spec.root,
    source: config && unlessFailing(() => sourceOf(config)),
    stateKey: unlessFailing(state),
    includes: (config?.includes ?? []).flatMap((include) => unlessFailing(include.path) ?? []),
  };
}
