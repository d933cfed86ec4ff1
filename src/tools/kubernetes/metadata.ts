import type { Json, JsonObject } from "../../core/json.ts";
import { objectAt, textAt } from "./tree.ts";

export function groupOf(value: Json | undefined): string {
  const [group = "", version] = (textAt(value, "apiVersion") ?? "").split("/");
  return version === undefined ? "" : group;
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

const API_VERSION = /apiVersion\\?["']?\s{0,9}[:=]\s{0,9}\\?["']?([\w.-]{1,253})\//g;

/** The API groups that a text gives an `apiVersion` of. It need not be valid YAML. */
export function groupsIn(text: string): Set<string> {
  return new Set([...text.matchAll(API_VERSION)].map(([, group = ""]) => group));
}
