import { posix } from "node:path";
import { isIgnored } from "../../../config/projects.ts";
import { fault, UserError } from "../../../core/errors.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import type { Bundle } from "../bundle.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { textAt } from "../tree.ts";
import { chartFolders, loadChart } from "./chart.ts";
import { type Environment, environmentsOf, layersOf } from "./environments.ts";
import { type Release, refuseRelease, renderRelease } from "./release.ts";
import { sharingBranches } from "./untaken-branches.ts";

export interface HelmBundles {
  /** Those of `found` come first, in its order. */
  readonly bundles: Bundle[];
  /** The templates and values files that these account for, which are no loose manifests. */
  readonly taken: ReadonlySet<string>;
}

/** The bundles of the releases that were found in the repository, and of the charts that none of those installs. */
export async function helmBundles(
  found: readonly Release[],
  index: ManifestIndex,
  options: ReadOptions,
): Promise<HelmBundles> {
  const bundles: Bundle[] = [];
  for (const release of found) bundles.push(await renderRelease(release, index, options));
  for (const chart of await otherCharts(found, index.snapshot, options)) {
    for (const settings of await environmentsOf(chart, index, options)) {
      const bundle = await renderOwn(chart, settings, index, options);
      if (bundle.unreadInputs.length > 0) bundles.push(bundle);
    }
  }
  const taken = new Set(bundles.flatMap((bundle) => bundle.files ?? []));
  const links = index.paths.filter((path) => taken.has(index.snapshot.realPath(path)));
  return { bundles: sharingBranches(bundles), taken: new Set([...taken, ...links]) };
}

/** Those that no release installs and no other chart depends on. */
async function otherCharts(found: readonly Release[], snapshot: Snapshot, { config }: ReadOptions): Promise<string[]> {
  const passed = new Set(found.map(({ chart }) => chart));
  const isOwn = (manifest: string) => snapshot.realPath(manifest) === manifest && !isIgnored(config, manifest);
  const folders = [...chartFolders(snapshot).keys()].filter((folder) => isOwn(posix.join(folder, "Chart.yaml")));
  for (const folder of folders) {
    const chart = await loadChart(snapshot, folder);
    if (chart instanceof UserError) continue;
    for (const inner of chart.folders.slice(chart.isLibrary ? 0 : 1))
      passed.add(posix.dirname(snapshot.realPath(posix.join(inner, "Chart.yaml"))));
  }
  return folders.filter((folder) => !passed.has(folder));
}

async function renderOwn(
  chart: string,
  settings: Environment,
  index: ManifestIndex,
  options: ReadOptions,
): Promise<Bundle> {
  const { environment, files, isInferred, switchedOn } = settings;
  const variables = { ...settings.variables, ...options.overrides?.rawVariables };
  const release: Release = {
    id: `helm:${chart}`,
    root: chart,
    chart,
    name: textAt(variables, "Release.Name"),
    namespace: textAt(variables, "Release.Namespace"),
    values: [],
    environment,
    variables,
    switchedOn,
    ...(isInferred && { isInferred }),
  };
  const layers = await layersOf(files, index.snapshot).catch(fault);
  if (layers instanceof UserError) return refuseRelease(release, layers, index);
  return renderRelease({ ...release, values: layers }, index, options);
}
