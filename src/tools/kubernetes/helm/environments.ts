/** The sets of values that a chart is rendered with when no release in the repository installs it. */
import { posix } from "node:path";
import { isIgnored, matchesAny, type ProjectSettings, settingsFor } from "../../../config/projects.ts";
import { fault, UserError } from "../../../core/errors.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import type { ReadOptions } from "../../project.ts";
import { mentionsAccess } from "../access.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { deepMerge } from "../tree.ts";
import { chartFolders, loadChart, readValuesFile } from "./chart.ts";
import { mayGuess, type ValuesLayer } from "./release.ts";
import { switchesOff } from "./switches.ts";
import type { ValuePath } from "./values.ts";

export interface Environment extends ProjectSettings {
  readonly files: readonly string[];
  readonly isInferred: boolean;
  readonly switchedOn?: readonly ValuePath[];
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

export async function environmentsOf(
  chart: string,
  index: ManifestIndex,
  options: ReadOptions,
): Promise<Environment[]> {
  const given = givenEnvironments(chart, index.snapshot, options);
  return [...given, ...(await switchedEnvironments(chart, given, index, options))];
}

export async function layersOf(files: readonly string[], snapshot: Snapshot): Promise<ValuesLayer[]> {
  const layers = await Promise.all(files.map((path) => readValuesFile(snapshot, path)));
  return layers.filter((layer) => layer !== undefined);
}

/** The config's values files, or else each `values-ENV.yaml`, or else none. */
function givenEnvironments(chart: string, snapshot: Snapshot, { config, overrides }: ReadOptions): Environment[] {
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

/**
 * One more environment for each set of switches that keeps an edited template of access off in all the guessed ones.
 * Both sides get the same, so that a template which a change turns on or off shows in the others.
 */
async function switchedEnvironments(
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
      givenEnvironments(folder, snapshot, options).map(({ files }) => layersOf(files, snapshot)),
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
