import { isList, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Span } from "../../core/resource.ts";
import { code } from "../../core/text.ts";
import { type Lines, linesAt, type YamlDocument } from "../../source/yaml.ts";
import { at, objectAt, type Path, textAt } from "./tree.ts";

/** A Kubernetes object as it would be sent to the cluster, and where it came from. */
export interface KubeObject {
  readonly value: JsonObject;
  readonly span: Span;
  /** As written in `span.file`, before any patch. */
  readonly lines: Lines;
  /** By the names of `trackedFields`. */
  readonly fieldSpans: Readonly<Record<string, Span>>;
  /** Set when a Composition made it. `composite` is the address of its controller. */
  readonly composed?: { readonly address: string; readonly block: string; readonly composite: string };
}

export const EXTERNAL_NAME = "crossplane.io/external-name";

export function groupOf(value: Json | undefined): string {
  const [group = "", version] = (textAt(value, "apiVersion") ?? "").split("/");
  return version === undefined ? "" : group;
}

const PROVIDED_GROUP =
  /(^|\.)((aws|gcp|azure)(\.m|\.jet)?\.(upbound|crossplane)|(apiextensions|pkg|fn|kubernetes|helm)(\.m)?\.crossplane)\.io$/;

/** A group that an XRD could define: not one of Kubernetes, Crossplane or a cloud provider. */
export function isCustomGroup(group: string): boolean {
  return group.includes(".") && !group.endsWith(".k8s.io") && !PROVIDED_GROUP.test(group);
}

export function kindOf(value: Json | undefined): string {
  return textAt(value, "kind") ?? "";
}

export function groupKindOf(value: Json | undefined): string {
  return `${groupOf(value)}/${kindOf(value)}`;
}

export function nameOf(value: Json | undefined): string {
  return textAt(value, "metadata", "name") ?? "";
}

export function labelsOf(value: Json | undefined): JsonObject {
  return objectAt(value, "metadata", "labels");
}

export function annotationOf(value: Json | undefined, name: string): string | undefined {
  return textAt(value, "metadata", "annotations", name);
}

/** The cluster drops the namespace that kustomize or an author gives a cluster-scoped Crossplane object. */
export function namespaceOf(value: JsonObject): string | undefined {
  const [group, written] = [groupOf(value), textAt(value, "metadata", "namespace")];
  if (!PROVIDED_GROUP.test(group)) return written;
  return group.includes(".m.") && !kindOf(value).startsWith("Cluster") ? (written ?? "default") : undefined;
}

export function addressOf({ value, composed }: KubeObject): string {
  if (composed) return composed.address;
  const name = nameOf(value) || textAt(value, "metadata", "generateName");
  return [groupKindOf(value), namespaceOf(value), name].filter((part) => part !== undefined).join("/");
}

/** An object's own name, or its name in its Composition. */
export function lastName(address: string): string {
  return address.slice(address.lastIndexOf(address.includes("#") ? "#" : "/") + 1);
}

/** How messages name an object. */
export function describe({ value, composed }: KubeObject): string {
  const name = composed ? lastName(composed.address) : nameOf(value);
  return code(`${kindOf(value)}/${name}`);
}

export function spanOf(file: string, { line, endLine }: Lines): Span {
  return { file, line, endLine };
}

/** The fields whose place findings point at, with their paths. A later path for a name wins. */
function trackedFields(value: JsonObject): [name: string, path: Path][] {
  const within = (section: string) =>
    Object.keys(objectAt(value, "spec", section)).map((name): [string, Path] => [name, ["spec", section, name]]);
  const fields: [string, Path][] = [
    ["metadata.name", ["metadata", "name"]],
    ["externalName", ["metadata", "name"]],
    ["externalName", ["metadata", "annotations", EXTERNAL_NAME]],
    ...within("initProvider"),
    ...within("forProvider"),
  ];
  return [...new Map(fields.filter(([, path]) => at(value, ...path) !== undefined))];
}

export function writtenObject(value: JsonObject, file: string, lines: Lines): KubeObject {
  const fieldSpans = trackedFields(value).map(([name, path]) => [name, spanOf(file, linesAt(lines, path))]);
  return { value, span: spanOf(file, lines), lines, fieldSpans: Object.fromEntries(fieldSpans) };
}

/** The object with a new value. Fields that changed are placed where `place` says the change is written. */
export function edited<T extends KubeObject>(object: T, value: JsonObject, place: (path: Path) => Span): T {
  const changed = trackedFields(value)
    .filter(([, path]) => at(value, ...path) !== at(object.value, ...path))
    .map(([name, path]) => [name, place(path)]);
  return { ...object, value, fieldSpans: { ...object.fieldSpans, ...Object.fromEntries(changed) } };
}

/** The objects of a file's documents, with the items of each `List` in its place. */
export function objectsIn(documents: readonly YamlDocument[], file: string): KubeObject[] {
  return documents.flatMap(({ value, lines }) => {
    const path = kindOf(value).endsWith("List") && isList(at(value, "items")) ? ["items"] : [];
    const items = at(value, ...path);
    if (!isList(items))
      return isObject(value) && (kindOf(value) || at(value, "spec")) ? [writtenObject(value, file, lines)] : [];
    const listed = items.map((item, index) => ({ value: item, lines: linesAt(lines, [...path, index]) }));
    return objectsIn(listed, file);
  });
}
