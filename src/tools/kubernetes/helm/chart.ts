/** Gathers a chart and the dependencies that the repository holds, as `helm dependency build` would lay them out. */
import { posix } from "node:path";
import { getOrCompute, groupBy, memoize, unique } from "../../../core/collections.ts";
import { fault, UserError } from "../../../core/errors.ts";
import { hashOf, type Json, type JsonObject } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { memoizeByPaths, pathsUnder } from "../../../source/file-lists.ts";
import { parseCache } from "../../../source/parse-cache.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { documentsOf, textOf } from "../files.ts";
import { deepMerge, listAt, objectAt, textAt, textsAt, without, withValue } from "../tree.ts";
import { outlineOf, type TemplateOutline } from "./outline.ts";
import { Packages } from "./packages.ts";
import type { ValuesLayer } from "./release.ts";

export interface ChartFile {
  /** In the copy that Helm gets. */
  readonly path: string;
  /** In the repository. For a file in a packaged dependency, that package. */
  readonly file: string;
  readonly hash: string;
  read(): Promise<Uint8Array | string>;
}

export interface Template extends ChartFile {
  /** As Helm's output names it. A dependency with two aliases has each template twice. */
  readonly source: string;
  readonly text: string;
  readonly outline: TemplateOutline;
  /** Helm parses it for its helpers, and prints nothing of it. */
  readonly isPartial: boolean;
  readonly isPackaged: boolean;
  /** Where its `.Values` lies in those of the release. */
  readonly scope: readonly string[];
  /** The values that turn its chart on and off. */
  readonly switches: readonly (readonly string[])[];
}

export interface Chart {
  readonly name: string;
  readonly isLibrary: boolean;
  /** Its `Chart.yaml`, less what Helm would refuse here. */
  readonly metadata: JsonObject;
  /** Those of a dependency come before its parent's, whose helpers win. */
  readonly templates: readonly Template[];
  /** What Helm needs besides templates. */
  readonly manifests: readonly ChartFile[];
  /** What only `.Files` reads. */
  readonly data: readonly ChartFile[];
  /** It or a dependency has a `values.schema.json`. */
  readonly hasSchema: boolean;
  /** Those of the chart and its dependencies, merged. */
  readonly defaults: JsonObject;
  /** Each `values.yaml` in the repository, with where it lies in the values of the release. */
  readonly valuesFiles: readonly (ValuesLayer & { readonly scope: readonly string[] })[];
  /** The dependencies that would have to be downloaded. */
  readonly missing: readonly { readonly scope: readonly string[]; readonly declared: Json }[];
  /** Its `Chart.yaml` copies values from a dependency to a place that only Helm works out. */
  readonly importsValues: boolean;
  /** Its own and those of its dependencies. */
  readonly folders: readonly string[];
}

/** A folder of the repository, or of a package in it. */
interface Origin {
  readonly snapshot: Snapshot;
  readonly folder: string;
  readonly archive?: string;
  readonly packages: Packages;
}

/** Where a chart stands in the release. */
interface Placement extends Pick<Template, "scope" | "switches"> {
  readonly path: string;
  readonly source?: string;
  readonly budget: { files: number };
}

const MAX_FILES = 5000;
const MAX_DEPTH = 8;
const HELM_FILES = ["Chart.yaml", "requirements.yaml", "values.yaml", ".helmignore"];

const outlines = parseCache<TemplateOutline>(16_000_000);

const chartFiles = memoizeByPaths((paths) => paths.filter((path) => posix.basename(path) === "Chart.yaml").sort());

/** By the folder of each chart, every path below it. */
export const chartFolders = memoize((snapshot: Snapshot): ReadonlyMap<string, readonly string[]> => {
  const charts = chartFiles(snapshot);
  return new Map(
    charts.map((path) => [posix.dirname(path), pathsUnder(snapshot, path.slice(0, -"Chart.yaml".length))]),
  );
});

const loaded = memoize((_: Snapshot) => ({
  charts: new Map<string, Promise<Chart | UserError>>(),
  packages: new Packages(),
}));

export function loadChart(snapshot: Snapshot, folder: string): Promise<Chart | UserError> {
  const { charts, packages } = loaded(snapshot);
  const top = { path: ".", scope: [], switches: [], budget: { files: MAX_FILES } };
  return getOrCompute(charts, folder, () => load({ snapshot, folder, packages }, top).catch(fault));
}

/** A YAML file of values, or undefined for an empty one. Rejects with a `UserError` that names the file. */
export async function readValuesFile(snapshot: Snapshot, path: string): Promise<ValuesLayer | undefined> {
  const [first, ...others] = await documentsOf(snapshot, path).catch((error) => {
    throw new UserError(`${code(path)} cannot be read: ${fault(error).message}`);
  });
  // Helm 3 reads the first and Helm 4 merges them.
  if (others.length > 0) throw new UserError(`${code(path)} holds more than one YAML document`);
  return first && { values: objectAt(first.value), file: snapshot.realPath(path), lines: first.lines };
}

async function load(origin: Origin, placement: Placement): Promise<Chart> {
  const { snapshot, folder, archive } = origin;
  const { scope, switches, budget } = placement;
  const inside = (name: string) => posix.join(folder, name);
  const names = chartFolders(snapshot)
    .get(folder)
    ?.map((path) => (folder === "." ? path : path.slice(folder.length + 1)));
  if (!names) throw new UserError(`${code(inside("Chart.yaml"))} does not exist`);
  const parts = groupBy(
    names,
    (name) => /^(templates|charts)\//.exec(name)?.[1] ?? (HELM_FILES.includes(name) ? "helm" : "data"),
  );
  budget.files -= 1 + (parts.get("templates")?.length ?? 0);
  if (budget.files < 0 || scope.length > MAX_DEPTH)
    throw new UserError(`it has more than ${MAX_FILES} templates, or dependencies more than ${MAX_DEPTH} deep`);
  const [link] = [...snapshot.brokenLinks.keys()].filter((path) =>
    ["templates", "charts", ...HELM_FILES].some((name) => `${path}/`.startsWith(`${inside(name)}/`)),
  );
  if (link) throw new UserError(`${code(link)} is a link that leads out of the repository or nowhere`);

  const fileOf = (name: string): ChartFile => ({
    path: posix.join(placement.path, name),
    file: archive ?? snapshot.realPath(inside(name)),
    hash: snapshot.files.get(inside(name)) ?? "",
    read: () => snapshot.read(inside(name)),
  });
  const optional = (name: string) => (names.includes(name) ? readValuesFile(snapshot, inside(name)) : undefined);
  const metadata = { ...(await optional("Chart.yaml"))?.values, ...(await optional("requirements.yaml"))?.values };
  const [name, isLibrary] = [textAt(metadata, "name") ?? "", metadata.type === "library"];
  const source = placement.source ?? name;
  const values = await optional("values.yaml");

  const templates: Template[] = [];
  for (const path of parts.get("templates") ?? []) {
    const [file, text] = [fileOf(path), await textOf(snapshot, inside(path))];
    const outline = outlines.get(file.hash) ?? outlineOf(text);
    outlines.set(file.hash, outline, { size: text.length + 1 });
    const isPartial = isLibrary || /\/_[^/]*$|NOTES\.txt$/.test(path);
    templates.push({
      ...file,
      source: `${source}/${path}`,
      text,
      outline,
      isPartial,
      isPackaged: !!archive,
      scope,
      switches,
    });
  }

  const declared = listAt(metadata, "dependencies");
  const dependencies = await dependenciesOf(origin, declared, parts.get("charts") ?? []);
  const inner: (Chart & { key: string })[] = [];
  const origins = unique(dependencies.map(({ origin }) => origin));
  for (const { origin: from, key, declaration } of dependencies) {
    if (!from) continue;
    const conditions = (textAt(declaration, "condition")?.split(",") ?? []).map((path) => [
      ...scope,
      ...path.trim().split("."),
    ]);
    const tags = textsAt(declaration, "tags").map((tag) => ["tags", tag]);
    const chart = await load(from, {
      // Helm goes by the name in `Chart.yaml`, and not by the folder's.
      path: posix.join(placement.path, "charts", String(origins.indexOf(from))),
      source: `${source}/charts/${key}`,
      scope: [...scope, key],
      switches: [...switches, ...conditions, ...tags],
      budget,
    });
    inner.push({ ...chart, key });
  }
  const missing = dependencies.filter(({ origin }) => !origin);

  // Helm refuses a chart with a missing dependency, and holds `kubeVersion` against a version of its own choice.
  const present = declared.filter((each) => !missing.some(({ declaration }) => declaration === each));
  const accepted = { ...without(metadata, "kubeVersion"), dependencies: present };
  const rewritten = JSON.stringify(accepted);
  const manifests = (parts.get("helm") ?? []).flatMap((path) => {
    if (!/^(Chart|requirements)\./.test(path) || (missing.length === 0 && !metadata.kubeVersion)) return fileOf(path);
    return path === "Chart.yaml" ? { ...fileOf(path), hash: hashOf(rewritten, 40), read: async () => rewritten } : [];
  });
  const ofInner = inner.reduce((all, { key, defaults }) => withValue(all, [key], defaults), {} as JsonObject);
  return {
    name,
    isLibrary,
    metadata: accepted,
    templates: [...inner.flatMap((chart) => chart.templates), ...templates],
    manifests: [...manifests, ...inner.flatMap((chart) => chart.manifests)],
    hasSchema: names.includes("values.schema.json") || inner.some(({ hasSchema }) => hasSchema),
    data: [
      ...(parts.get("data") ?? [])
        .filter((path) => !/^(values\.schema\.json|(Chart|requirements)\.lock)$/.test(path))
        .map(fileOf),
      ...inner.flatMap((chart) => chart.data),
    ],
    defaults: deepMerge(ofInner, values?.values ?? {}),
    valuesFiles: [
      ...inner.flatMap((chart) => chart.valuesFiles),
      ...(values && !archive ? [{ ...values, scope }] : []),
    ],
    missing: [
      ...missing.map(({ key, declaration }) => ({ scope: [...scope, key], declared: declaration })),
      ...inner.flatMap((chart) => chart.missing),
    ],
    importsValues:
      declared.some((each) => listAt(each, "import-values").length > 0) || inner.some((chart) => chart.importsValues),
    folders: archive ? [] : [folder, ...inner.flatMap((chart) => chart.folders)],
  };
}

/** Those that `Chart.yaml` declares, and whatever else lies in `charts/`, which Helm installs too. */
async function dependenciesOf(
  parent: Origin,
  declared: readonly Json[],
  paths: readonly string[],
): Promise<{ key: string; declaration: Json; origin?: Origin }[]> {
  const { snapshot, folder } = parent;
  const byName = new Map<string, Origin>();
  for (const entry of unique(paths.map((path) => path.split("/")[1] ?? "")).filter((name) => !/^[_.]/.test(name))) {
    const path = posix.join(folder, "charts", entry);
    const origin = entry.endsWith(".tgz") ? await unpacked(parent, path) : { ...parent, folder: path };
    const manifest = posix.join(origin.folder, "Chart.yaml");
    if (!origin.snapshot.files.has(manifest)) continue;
    const name = textAt((await readValuesFile(origin.snapshot, manifest))?.values, "name") ?? entry;
    // Helm may install both, and its output does not tell them apart.
    if (byName.has(name)) throw new UserError(`${code(posix.dirname(path))} holds two charts named ${code(name)}`);
    byName.set(name, origin);
  }
  const nameOf = (declaration: Json) => textAt(declaration, "name") ?? "";
  for (const declaration of declared) {
    const [, relative] = /^file:\/\/(?!\/)(.*)/.exec(textAt(declaration, "repository") ?? "") ?? [];
    const local = relative === undefined ? "" : posix.join(folder, relative, ".").replace(/\/$/, "");
    if (!byName.has(nameOf(declaration)) && chartFolders(snapshot).has(local))
      byName.set(nameOf(declaration), { ...parent, folder: local });
  }
  const undeclared = [...byName.keys()].filter((name) => !declared.some((each) => nameOf(each) === name));
  return [...declared, ...undeclared.map((name) => ({ name }))].map((declaration) => ({
    key: textAt(declaration, "alias") ?? nameOf(declaration),
    declaration,
    origin: byName.get(nameOf(declaration)),
  }));
}

async function unpacked(parent: Origin, path: string): Promise<Origin> {
  const { snapshot, archive, packages } = parent;
  return {
    packages,
    snapshot: await packages.open(snapshot, path),
    folder: ".",
    archive: archive ?? snapshot.realPath(path),
  };
}
