import { posix } from "node:path";
import { isIgnored, matchesAny, type ProjectSettings, settingsFor } from "../../../config/projects.ts";
import { fault, UserError } from "../../../core/errors.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import { mentionsAccess } from "../access.ts";
import type { Bundle } from "../bundle.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { deepMerge, textAt } from "../tree.ts";
import { chartFolders, loadChart, readValuesFile } from "./chart.ts";
import { mayGuess, type Release, refuseRelease, renderRelease, type ValuesLayer } from "./release.ts";
import { switchesOff } from "./switches.ts";
import { sharingBranches } from "./untaken-branches.ts";
import type { ValuePath } from "./values.ts";

export interface HelmBundles {
  /** Those of `found` come first, in its order. */
  readonly bundles: Bundle[];
  /** The templates and values files that these account for, which are no loose manifests. */
  readonly taken: ReadonlySet<string>;
}

/** From the chart's folder. */
const ENVIRONMENT_VALUES = [
  /^values[-._/]([\w-]+)\.ya?ml$/,
  /^([\w-]+)[-._]values\.ya?ml$/,
  /^(?:values|envs?|environments)\/([\w-]+)(?:\/values)?\.ya?ml$/,
];
const NO_ENVIRONMENT = /^(example|sample|template|schema|default)/;
/** Each costs a render of the whole chart. The templates of the rest stay unchecked. */
const MOST_SWITCHED_ON = 3;
const VALUES_FILE = /(?<!\.tfvars)\.(ya?ml|json)$/;

/** The bundles of the releases that were found in the repository, and of the charts that none of those installs. */
export async function helmBundles(
  found: readonly Release[],
  index: ManifestIndex,
  options: ReadOptions,
): Promise<HelmBundles> {
  const bundles: Bundle[] = [];
  for (const release of found) bundles.push(await renderRelease(release, index, options));
  for (const chart of await otherCharts(found, index.snapshot, options)) {
    const environments = environmentsOf(chart, index.snapshot, options);
    for (const settings of [...environments, ...(await switchedOn(chart, environments, index, options))]) {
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

interface Environment extends ProjectSettings {
  readonly files: readonly string[];
  readonly isInferred: boolean;
  readonly switchedOn?: readonly ValuePath[];
}

/**
 * One more environment for each set of switches that keeps an edited template of access off in all the guessed ones.
 * Both sides get the same, so that a template which a change turns on or off shows in the others.
 */
async function switchedOn(
  folder: string,
  [first]: readonly Environment[],
  index: ManifestIndex,
  options: ReadOptions,
): Promise<Environment[]> {
  const { config, overrides, counterpart } = options;
  if (!counterpart || !first?.isInferred || !mayGuess(options)) return [];
  const changed = new Set(counterpart.changed);
  const found = new Map<string, ValuePath[]>();
  for (const snapshot of [index.snapshot, counterpart.snapshot]) {
    const chart = await loadChart(snapshot, folder);
    if (chart instanceof UserError) continue;
    const edited = chart.templates.filter(
      ({ file, text, isPartial }) =>
        changed.has(file) && !isPartial && !isIgnored(config, file) && mentionsAccess(text),
    );
    if (edited.length === 0) continue;
    const given = await Promise.all(
      environmentsOf(folder, snapshot, options).map(({ files }) => layersOf(files, snapshot)),
    ).catch(fault);
    if (given instanceof UserError) continue;
    const all = given.map((layers) => layers.map(({ values }) => values).reduce(deepMerge, chart.defaults));
    for (const paths of edited.flatMap((template) => switchesOff(template, all))) {
      const names = paths.map((path) => path.join(".")).sort();
      found.set(names.join("+").replaceAll("@", "-"), paths);
    }
  }
  return [...found.keys()]
    .sort()
    .slice(0, MOST_SWITCHED_ON)
    .flatMap((name) =>
      // The config may list the chart's environments itself.
      settingsFor(config, folder, overrides, [name])
        .filter(({ environment }) => environment === name)
        .map((settings) => ({ ...settings, files: first.files, isInferred: true, switchedOn: found.get(name) })),
    );
}

async function layersOf(files: readonly string[], snapshot: Snapshot): Promise<ValuesLayer[]> {
  const layers = await Promise.all(files.map((path) => readValuesFile(snapshot, path)));
  return layers.filter((layer) => layer !== undefined);
}

/** The config's values files, or else each `values-ENV.yaml`, or else none. */
function environmentsOf(chart: string, snapshot: Snapshot, { config, overrides }: ReadOptions): Environment[] {
  const beside = new Map(
    (chartFolders(snapshot).get(chart) ?? []).flatMap((path): [string, string][] => {
      const name = ENVIRONMENT_VALUES.map((pattern) => pattern.exec(posix.relative(chart, path))?.[1]).find(Boolean);
      return name === undefined || NO_ENVIRONMENT.test(name) || isIgnored(config, path) ? [] : [[name, path]];
    }),
  );
  const named = ({ varFiles }: ProjectSettings) =>
    varFiles.flatMap((glob) =>
      [...snapshot.files.keys()]
        .filter((path) => VALUES_FILE.test(path) && (path === glob || matchesAny(path, [glob])))
        .sort(),
    );
  const configured = settingsFor(config, chart, overrides).map((settings) => ({
    ...settings,
    files: named(settings),
    isInferred: false,
  }));
  if (configured.some(({ files }) => files.length > 0))
    return configured.map((each) => ({ ...each, isInferred: each.files.length === 0 }));
  return settingsFor(config, chart, overrides, beside.size > 0 ? [...beside.keys()] : undefined).map((settings) => {
    const file = beside.get(settings.environment ?? "");
    return { ...settings, files: file ? [file] : [], isInferred: true };
  });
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
