import { bindingsOf, isIgnored } from "../../../config/projects.ts";
import { unique } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import type { JsonObject } from "../../../core/json.ts";
import type { Span } from "../../../core/resource.ts";
import { code } from "../../../core/text.ts";
import type { Lines } from "../../../source/yaml.ts";
import type { ChartValues, ReadOptions } from "../../project.ts";
import { accessPartOfText } from "../../unread/access-part.ts";
import type { Bundle } from "../bundle.ts";
import { documentsOf, foldersAround } from "../files.ts";
import type { ManifestIndex } from "../manifest-index.ts";
import { type KubeObject, namespaceOf, objectsIn } from "../objects.ts";
import { deepMerge, textAt, withValue } from "../tree.ts";
import { loadChart, type Template } from "./chart.ts";
import { type Install, scanTemplates } from "./install.ts";
import { placed, withValueSpans } from "./output.ts";
import { type Rendered, render } from "./render.ts";
import { switchValues } from "./unknowns.ts";
import { unloadedChart, unreadInRender, unrenderedRelease } from "./unread-inputs.ts";
import { spansIn, textsIn, type ValuePath } from "./values.ts";

/** One values file, or the values that an object holds. Placeholders such as `${cluster}` stay in it as text. */
export interface ValuesLayer {
  readonly values: JsonObject;
  readonly file: string;
  /** Where `values` is written in `file`. Those lines count as read once the chart is rendered. */
  readonly lines: Lines;
}

/** A chart of this repository, installed with one set of values. */
export interface Release {
  /** The id of its bundle. It pairs the release between base and head. */
  readonly id: string;
  /** The folder whose entry in the config applies. */
  readonly root: string;
  /** The folder that holds `Chart.yaml`. */
  readonly chart: string;
  /** Undefined where nothing says. What is made from it is then a symbol, and likewise for the namespace. */
  readonly name?: string;
  readonly namespace?: string;
  /** In rising precedence, above the chart's own `values.yaml`. */
  readonly values: readonly ValuesLayer[];
  /** The object that asks for the release. */
  readonly declaredAt?: Span;
  /** Values that it also takes and that cannot be read, as a phrase: "Secret `billing`". The render is then a guess. */
  readonly unreadValues?: string;
  readonly environment?: string;
  /** Nothing says that the chart is installed with these values. */
  readonly isInferred?: true;
  /** The values that a guess sets to true, above all layers. */
  readonly switchedOn?: readonly ValuePath[];
  /** By dotted path, what the config gives for values that a guess would leave unknown. */
  readonly variables?: JsonObject;
}

/** Never rejects on bad input: what cannot be rendered becomes an unread input. */
export async function renderRelease(release: Release, index: ManifestIndex, options: ReadOptions): Promise<Bundle> {
  return readRelease(release, index, options).catch((error) => refuseRelease(release, fault(error), index));
}

export async function refuseRelease(release: Release, error: UserError, index: ManifestIndex): Promise<Bundle> {
  return { ...emptyBundle(release), unreadInputs: await unloadedChart(release, error, index) };
}

function emptyBundle({ id, root, environment }: Release): Bundle {
  return { id, root, environment, includes: [], objects: [], unreadInputs: [] };
}

async function readRelease(release: Release, index: ManifestIndex, options: ReadOptions): Promise<Bundle> {
  const [{ declaredAt }, empty] = [release, emptyBundle(release)];
  const chart = await loadChart(index.snapshot, release.chart);
  if (chart instanceof UserError) throw chart;

  // A template with no action needs no Helm. Where nothing is known to install its chart, it is a loose manifest.
  const candidates = chart.templates.filter(({ isPartial, file }) => !isPartial && !isIgnored(options.config, file));
  const isPlain = ({ text, isPackaged, scope }: Template) =>
    !text.includes("{{") && !isPackaged && (!declaredAt || scope.length === 0);
  const plain = declaredAt ? await plainObjects(candidates.filter(isPlain), index) : new Map<Template, KubeObject[]>();
  const templates = candidates.filter((template) => (declaredAt ? !plain.has(template) : !isPlain(template)));
  const values = [...release.values.map((layer) => layer.values), switchValues(release.switchedOn)].reduce(
    deepMerge,
    chart.defaults,
  );
  const install = { release, chart, values, templates: await scanTemplates(templates, chart, values, index) };
  const written = [...plain.values()].flat().map((object) => inNamespace(object, release));
  const access = install.templates.filter(({ isAccess }) => isAccess);
  const files = [...plain.keys()].map(({ file }) => file);
  if (access.length === 0) return { ...empty, objects: written, files };

  files.push(
    ...[...templates, ...chart.templates.filter(({ isPartial }) => isPartial)].map(({ file }) => file),
    ...[
      ...access.flatMap(({ inputs }) => inputs.data),
      ...chart.valuesFiles,
      ...(declaredAt ? [] : release.values),
    ].map(({ file }) => file),
  );
  const common = { ...empty, files, chart: chartValuesOf(install) };
  const rendered = await render(install, index, mayGuess(options)).catch(fault);
  if (rendered instanceof UserError)
    return { ...common, objects: written, unreadInputs: unrenderedRelease(install, rendered) };

  const objects = placedObjects(install, rendered);
  const rendering = { consumed: consumedBy(install, rendered), assumptions: rendered.assumptions };
  const unreadInputs = unreadInRender(install, rendered, objects, index);
  return {
    ...common,
    objects: [...written, ...objects],
    unreadInputs,
    rendering,
    assumptions: schemaAssumptions(install),
  };
}

/** Helm would fetch what a schema refers to, so it is told to skip them. */
function schemaAssumptions({ release, chart }: Install): string[] {
  return chart.hasSchema
    ? [
        `The values of chart ${code(release.chart)} are taken to pass ${code("values.schema.json")}, which is not checked.`,
      ]
    : [];
}

function chartValuesOf({ release, chart, templates }: Install): ChartValues {
  const pathsOf = (some: typeof templates) => some.flatMap(({ inputs }) => inputs.valuePaths);
  return {
    folder: release.chart,
    isGuessed: release.isInferred === true,
    keys: unique([...Object.keys(chart.defaults), ...pathsOf(templates).flatMap((path) => path.slice(0, 1))]),
    accessPaths: pathsOf(templates.filter(({ isAccess }) => isAccess)).filter((path) => path.length > 0),
  };
}

/** A guessed object could be what a project that Latchkey writes for refers to, or the Composition of its claims. */
export function mayGuess({ config, overrides, infers = false }: ReadOptions): boolean {
  const modes = overrides?.mode ? [overrides.mode] : bindingsOf(config).map(({ mode = "review" }) => mode);
  return infers && modes.every((mode) => mode === "review");
}

/** One that cannot be parsed is left to Helm, which says why. */
async function plainObjects(
  templates: readonly Template[],
  index: ManifestIndex,
): Promise<Map<Template, KubeObject[]>> {
  const objects = new Map<Template, KubeObject[]>();
  for (const template of templates) {
    if (!index.matters(await index.scan(template.file))) continue;
    const documents = await documentsOf(index.snapshot, template.file).catch(fault);
    if (!(documents instanceof UserError)) objects.set(template, objectsIn(documents, template.file));
  }
  return objects;
}

function placedObjects({ release, chart }: Install, { outputs }: Rendered): KubeObject[] {
  return outputs.flatMap(({ template, inputs, objects, matters }) => {
    const layers = matters
      ? [...chart.valuesFiles, ...release.values].map((layer) => textsIn(layer, inputs.valuePaths))
      : [];
    return (objects instanceof UserError ? [] : objects).map(({ value, text }) =>
      inNamespace(withValueSpans(placed(value, text, template), template, layers), release),
    );
  });
}

/** Helm prints no namespace that a template leaves out, and installs the object in the release's. */
function inNamespace(object: KubeObject, { namespace }: Release): KubeObject {
  const { value } = object;
  if (namespace === undefined || textAt(value, "metadata", "namespace") || namespaceOf(value) === undefined)
    return object;
  return { ...object, value: withValue(value, ["metadata", "namespace"], namespace) };
}

/**
 * With all values known, the render shows the whole effect of each. In a guess, that holds only for those that access
 * templates name, whose untaken branches are watched. A dependency that was left out takes its own values and `global`.
 */
function consumedBy({ release, chart }: Install, { outputs, assumptions }: Rendered): Span[] {
  const access = outputs.filter(({ isAccess }) => isAccess);
  const named = (assumptions.length === 0 ? outputs : access).flatMap(({ inputs }) => inputs.valuePaths);
  const isOwn = ({ file }: ValuesLayer) =>
    !release.declaredAt ||
    file === release.declaredAt.file ||
    chart.folders.some((folder) => foldersAround(file).includes(folder));
  // A file that a deployer names elsewhere may give other charts their values too.
  const pathsOf = (layer: ValuesLayer) => (assumptions.length === 0 && isOwn(layer) ? [[]] : named);
  const passedOn = chart.missing.flatMap(({ scope }) => [scope, ["global"]]);
  const helpers = access.flatMap(({ inputs }) => inputs.helpers);
  const called = new Set(helpers.map(({ body }) => body));
  const partials = unique(helpers.map(({ template }) => template)).filter(
    ({ isPartial, outline }) =>
      isPartial && [...outline.helpers.values()].every((body) => called.has(body) || !accessPartOfText(body.text)),
  );
  const data = assumptions.length === 0 ? access.flatMap(({ inputs }) => inputs.data) : [];
  return [
    ...[...access.map(({ template }) => template), ...partials, ...data].map(({ file }) => ({
      file,
      line: 1,
      endLine: Number.MAX_SAFE_INTEGER,
    })),
    ...[...chart.valuesFiles, ...release.values].flatMap((layer) => spansIn(layer, pathsOf(layer), passedOn)),
  ];
}
