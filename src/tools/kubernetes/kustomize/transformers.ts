import { groupBy } from "../../../core/collections.ts";
import { isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import type { Span } from "../../../core/resource.ts";
import { linesAt } from "../../../source/yaml.ts";
import { groupOf, kindOf, nameOf } from "../metadata.ts";
import { edited, spanOf } from "../objects.ts";
import { at, listAt, objectAt, type Path, textAt, withinLength, withValue } from "../tree.ts";
import { itemsOf, type Kustomization } from "./kustomization.ts";
import { type Built, namesOf, rememberingName } from "./selection.ts";

/** The files of `configurations`, which tell kustomize about more fields of custom resources. */
export type Configurations = readonly Json[];

const KEEP_THEIR_NAMES = ["CustomResourceDefinition", "APIService", "Namespace"];

/** Applies the namespace, name prefix and suffix, labels and annotations, in kustomize's order. */
export function transform(
  objects: readonly Built[],
  kustomization: Kustomization,
  configurations: Configurations,
): Built[] {
  const { value, file, lines } = kustomization;
  const spanAt = (key: string) => spanOf(file, linesAt(lines, [key]));
  const fieldsOf = (key: string, path: string) => [
    { path, create: true },
    ...configurations.flatMap((configuration) => listAt(configuration, key)),
  ];
  const steps: ((object: Built) => Built)[] = [];

  const namespace = textAt(value, "namespace");
  if (namespace !== undefined) {
    const fields = fieldsOf("namespace", "metadata/namespace");
    steps.push((object) => change(rememberingName(object), fields, () => namespace, spanAt("namespace")));
  }
  for (const key of ["namePrefix", "nameSuffix"]) {
    const affix = textAt(value, key);
    if (affix === undefined) continue;
    const fields = fieldsOf(key, "metadata/name");
    const extend = (old: Json | undefined) =>
      key === "namePrefix" ? affix + (textAt(old) ?? "") : (textAt(old) ?? "") + affix;
    steps.push((object) => {
      if (KEEP_THEIR_NAMES.includes(kindOf(object.value))) return object;
      // The name is still best shown, and renamed, where the object is written.
      const { fieldSpans } = object;
      const renamed = change(rememberingName(object), fields, extend, spanAt(key));
      return { ...renamed, fieldSpans, affixes: `${object.affixes} ${affix}` };
    });
  }
  const addPairs = (pairs: JsonObject, fields: readonly Json[], span: Span) => {
    if (Object.keys(pairs).length === 0) return;
    steps.push((object) => change(object, fields, (old) => ({ ...objectAt(old), ...pairs }), span));
  };
  const commonFields = fieldsOf("commonLabels", "metadata/labels");
  for (const { value: entry, span } of itemsOf(kustomization, "labels")) {
    const fields = at(entry, "includeSelectors") === true ? commonFields : fieldsOf("labels", "metadata/labels");
    addPairs(objectAt(entry, "pairs"), [...fields, ...listAt(entry, "fields")], span);
  }
  addPairs(objectAt(value, "commonLabels"), commonFields, spanAt("commonLabels"));
  const annotationFields = fieldsOf("commonAnnotations", "metadata/annotations");
  addPairs(objectAt(value, "commonAnnotations"), annotationFields, spanAt("commonAnnotations"));

  return objects.map((object) => steps.reduce((current, step) => step(current), object));
}

/** Kustomize rewrites a Ref to a renamed custom resource only where a `nameReference` tells it to. */
export function followRenames(objects: readonly Built[], configurations: Configurations): readonly Built[] {
  const rules = configurations.flatMap((configuration) => listAt(configuration, "nameReference"));
  return rules.reduce((current: readonly Built[], rule) => {
    const named = objects
      .filter(({ value }) => isOfKind(rule, value))
      .flatMap((object) => [...new Set(namesOf(object).map(({ name }) => name))].map((name) => ({ name, object })));
    const byName = groupBy(named, ({ name }) => name);
    return current.map((referrer) => {
      const rename = (old: Json | undefined): Json => {
        if (isList(old)) return old.map(rename);
        if (isObject(old)) return { ...old, name: rename(old.name) };
        const candidates = (byName.get(textAt(old) ?? "") ?? []).map(({ object }) => object);
        const found =
          candidates.length > 1 ? candidates.find(({ affixes }) => affixes === referrer.affixes) : candidates[0];
        return found ? nameOf(found.value) : (old ?? null);
      };
      return {
        ...change(referrer, listAt(rule, "fieldSpecs"), rename, referrer.span),
        fieldSpans: referrer.fieldSpans,
      };
    });
  }, objects);
}

function isOfKind(spec: Json, value: JsonObject): boolean {
  const actual = {
    kind: kindOf(value),
    group: groupOf(value),
    version: textAt(value, "apiVersion")?.split("/").at(-1),
  };
  return Object.entries(actual).every(([key, text]) => (textAt(spec, key) ?? text) === text);
}

function change(object: Built, fields: readonly Json[], update: (old: Json | undefined) => Json, span: Span): Built {
  const paths = fields
    .filter((field) => isOfKind(field, object.value))
    .flatMap((field) => {
      const steps = (textAt(field, "path") ?? "").split(/(?<!\\)\//).map((step) => step.replaceAll("\\/", "/"));
      return pathsThrough(object.value, withinLength(steps), at(field, "create") === true);
    });
  const value = paths.reduce((next, path) => withValue(next, path, update(at(object.value, ...path))), object.value);
  return edited(object, value, () => span);
}

/** A field spec's path runs through every item of a list that it meets. */
function pathsThrough(value: Json | undefined, steps: readonly string[], create: boolean): Path[] {
  const [step, ...rest] = steps;
  if (value === undefined && !create) return [];
  if (step === undefined) return [[]];
  if (isList(value))
    return value.flatMap((item, index) => pathsThrough(item, steps, create).map((path) => [index, ...path]));
  const key = step.replace(/\[\]$/, "");
  return pathsThrough(at(value, key), rest, create && key === step).map((path) => [key, ...path]);
}
