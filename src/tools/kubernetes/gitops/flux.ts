/** Reads Flux's `Kustomization` and `HelmRelease`, as kustomize-controller and helm-controller do. */

import { posix } from "node:path";
import { memoize } from "../../../core/collections.ts";
import type { Json } from "../../../core/json.ts";
import type { Pruning, Span } from "../../../core/resource.ts";
import { code } from "../../../core/text.ts";
import type { Snapshot } from "../../../source/snapshot.ts";
import { linesAt } from "../../../source/yaml.ts";
import { nameOf } from "../metadata.ts";
import { describe, type KubeObject, spanOf } from "../objects.ts";
import { FLUX_FORCE } from "../pruning.ts";
import { at, listAt, objectAt, type Path, textAt, textsAt } from "../tree.ts";
import {
  BOOTSTRAP_SOURCE,
  editsAt,
  pathFromTop,
  repositoryOf,
  type Sync,
  type SyncContext,
  type Variables,
  writtenAt,
} from "./sync.ts";
import { setValue, type Values, valuesFile, valuesIn, valuesOf } from "./values.ts";

const PATCHES = { patches: "patches", patchesStrategicMerge: "patchesStrategicMerge" };
const EDITS = {
  ...PATCHES,
  targetNamespace: "namespace",
  namePrefix: "namePrefix",
  nameSuffix: "nameSuffix",
  components: "components",
};
const PRUNED: Pruning = { isPruned: true };

const ignoreFilesOf = memoize(({ files }: Snapshot) =>
  [...files].filter(([path]) => posix.basename(path) === ".sourceignore").sort(),
);

export async function kustomizationSyncs(object: KubeObject, context: SyncContext): Promise<Sync[]> {
  const spec = objectAt(object.value, "spec");
  const because = (setting: string): Pruning => ({ keptBy: `${code(setting)} in ${describe(object)}` });
  const pruning = spec.prune === true ? PRUNED : spec.prune === false ? because("prune: false") : {};
  const policy = textAt(spec, "deletionPolicy") ?? "MirrorPrune";
  const byPolicy =
    policy === "MirrorPrune" ? pruning : policy === "Orphan" ? because("deletionPolicy: Orphan") : PRUNED;
  const edits = editsAt(object, ["spec"], EDITS);
  const { labels = {}, annotations = {} } = objectAt(spec, "commonMetadata");
  const common = spec.commonMetadata ? { labels: [{ pairs: labels }], commonAnnotations: annotations } : undefined;
  const source = sourceOf(object, spec.sourceRef, context);
  return [
    {
      ...source,
      ...(spec.patchesJson6902 ? { unsupported: `uses ${code("patchesJson6902")}` } : {}),
      path: pathIn(source, textAt(spec, "path") ?? ".", context),
      edits: { ...edits, value: { ...edits.value, ...common } },
      ...(spec.force === true && { defaults: { annotations: { [FLUX_FORCE]: "enabled" } } }),
      variables: variablesOf(object, context),
      pruning,
      forgetsUnpruned: true,
      buildsEmpty: true,
      onDeletion: spec.suspend === true ? because("suspend: true") : byPolicy,
    },
  ];
}

export async function helmReleaseSyncs(object: KubeObject, context: SyncContext): Promise<Sync[]> {
  const spec = objectAt(object.value, "spec");
  const chart = objectAt(spec, "chart", "spec");
  const source = sourceOf(object, chart.sourceRef, context);
  const path = pathIn(source, textAt(chart, "chart") ?? ".", context);
  const files = [...textsAt(chart, "valuesFiles"), ...textsAt(chart, "valuesFile")].map((file) =>
    pathIn(source, file, context),
  );
  const defaults = posix.join(path, "values.yaml");
  // These files take the place of the chart's own values, where Helm would lay them over those.
  const dropsDefaults = files.length > 0 && !files.includes(defaults) && context.snapshot.files.has(defaults);
  const isOptional = chart.ignoreMissingValuesFiles === true;
  const references = listAt(spec, "valuesFrom");
  const from = (hasTarget: boolean) =>
    references
      .filter((reference) => (textAt(reference, "targetPath") !== undefined) === hasTarget)
      .flatMap((reference) => valuesFrom(reference, object, context));
  const layers = [
    ...(dropsDefaults ? [`${code("valuesFiles")} without the chart's ${code("values.yaml")}`] : []),
    ...(await Promise.all(files.map((file) => valuesFile(context.snapshot, file, isOptional)))).flat(),
    ...from(false),
    ...valuesIn(object, "spec", "values"),
    ...from(true),
  ];
  const target = textAt(spec, "targetNamespace");
  const namespace = target ?? textAt(object.value, "metadata", "namespace");
  const waitsForVersion = spec.suspend !== true && chart.reconcileStrategy !== "Revision";
  const name = textAt(spec, "releaseName") ?? [target, nameOf(object.value)].filter(Boolean).join("-");
  return [
    {
      ...source,
      ...(waitsForVersion && { delay: "takes an edit of its chart only with a new chart version" }),
      ...(listAt(spec, "postRenderers").length > 1 && { unsupported: "has several post-renderers" }),
      path,
      release: { name, namespace, declaredAt: object.span, ...valuesOf(layers) },
      edits: editsAt(object, ["spec", "postRenderers", 0, "kustomize"], PATCHES),
      pruning: PRUNED,
      onDeletion: spec.suspend === true ? { keptBy: `${code("suspend: true")} in ${describe(object)}` } : PRUNED,
    },
  ];
}

function pathIn({ repository }: Pick<Sync, "repository">, path: string, { sourceFolder }: SyncContext): string {
  return pathFromTop(repository === BOOTSTRAP_SOURCE ? sourceFolder : ".", path);
}

function sourceOf(
  { value }: KubeObject,
  reference: Json | undefined,
  { find, snapshot }: SyncContext,
): Pick<Sync, "repository" | "revision" | "cluster" | "delay" | "ignored" | "unsupported"> {
  const [kind = "", name = ""] = [textAt(reference, "kind"), textAt(reference, "name")];
  const namespace = textAt(reference, "namespace") ?? textAt(value, "metadata", "namespace");
  const [source, bootstrap] = [find(kind, name, namespace), find(kind, BOOTSTRAP_SOURCE, undefined)];
  const [url, ownUrl] = [source, bootstrap].map((found) => repositoryOf(textAt(found?.value, "spec", "url") ?? ""));
  const isBootstrap = name === BOOTSTRAP_SOURCE || (url !== "" && url === ownUrl);
  const ignore = textAt(source?.value, "spec", "ignore");
  const kubeConfig = objectAt(value, "spec", "kubeConfig");
  return {
    repository: isBootstrap ? BOOTSTRAP_SOURCE : url || `${kind}/${name}`,
    revision: source && { value: [url ?? "", objectAt(source.value, "spec", "ref")], namedBy: source },
    cluster: textAt(kubeConfig, "secretRef", "name") ?? textAt(kubeConfig, "configMapRef", "name"),
    ...(at(value, "spec", "suspend") === true && { delay: "is suspended" }),
    ignored: { ".sourceignore": ignoreFilesOf(snapshot), "spec.ignore": ignore ? [ignore] : [] },
    ...(kind !== "GitRepository" && { unsupported: `has no ${code("GitRepository")} for its source` }),
  };
}

function referenced(reference: Json, { value }: KubeObject, { find }: SyncContext) {
  const [kind = "", name = ""] = [textAt(reference, "kind"), textAt(reference, "name")];
  const found = find(kind, name, textAt(value, "metadata", "namespace"));
  // SOPS can encrypt a ConfigMap too.
  const isReadable = kind === "ConfigMap" && found?.value.sops === undefined;
  return { name: code(`${kind}/${name}`), found, configMap: isReadable ? found : undefined };
}

function valuesFrom(reference: Json, object: KubeObject, context: SyncContext): Values[] {
  const { name, configMap } = referenced(reference, object, context);
  const key = textAt(reference, "valuesKey") ?? "values.yaml";
  const text = textAt(configMap?.value, "data", key);
  if (!configMap || text === undefined) return [name];
  const target = textAt(reference, "targetPath");
  if (target === undefined) return valuesIn(configMap, "data", key);
  const unquoted = text.replace(/^(["'])(.*)\1$/s, "$2");
  return [setValue(target, unquoted, unquoted !== text, configMap.span.file, linesAt(configMap.lines, ["data", key]))];
}

/** Later sources win, and `substitute` wins over all. Undefined where Flux has no value, and so substitutes nothing. */
function variablesOf(object: KubeObject, context: SyncContext): Variables | undefined {
  const values = new Map<string, { text: string; span?: Span }>();
  const take = (holder: KubeObject, ...path: Path) => {
    for (const name of Object.keys(objectAt(holder.value, ...path))) {
      const lines = writtenAt(holder, ...path, name);
      const text = (textAt(holder.value, ...path, name) ?? "").replaceAll("\n", "");
      values.set(name, { text, span: lines && spanOf(holder.span.file, lines) });
    }
  };
  const unread: Variables["unread"][number][] = [];
  let overriddenBy: string | undefined;
  for (const reference of listAt(object.value, "spec", "postBuild", "substituteFrom")) {
    const { name, found, configMap } = referenced(reference, object, context);
    if (configMap) take(configMap, "data");
    else if (found) {
      const data = { ...objectAt(found.value, "data"), ...objectAt(found.value, "stringData") };
      for (const key of Object.keys(data)) values.delete(key);
      unread.push({ name, data });
    } else {
      if (values.size > 0) overriddenBy ??= name;
      unread.push({ name });
    }
  }
  take(object, "spec", "postBuild", "substitute");
  return values.size + unread.length > 0 ? { values, unread, overriddenBy } : undefined;
}
