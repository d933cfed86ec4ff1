import { uniqueBy } from "../../../core/collections.ts";
import { UserError } from "../../../core/errors.ts";
import type { Json, JsonObject } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { groupOf, kindOf, labelsOf, nameOf } from "../metadata.ts";
import type { KubeObject } from "../objects.ts";
import { matchesWhole } from "../regexp.ts";
import { objectAt, textAt } from "../tree.ts";

export interface Name {
  readonly name: string;
  readonly namespace: string;
}

/** An object part-way through a build. Patches may still call it by a name that it had before. */
export interface Built extends KubeObject {
  readonly formerNames: readonly Name[];
  /** The prefixes and suffixes that it has been given. */
  readonly affixes: string;
}

export function currentName(value: Json): Name {
  return { name: nameOf(value), namespace: textAt(value, "metadata", "namespace") ?? "default" };
}

export function namesOf({ value, formerNames }: Built): Name[] {
  return [...formerNames, currentName(value)];
}

export function rememberingName(object: Built): Built {
  return { ...object, formerNames: uniqueBy(namesOf(object), ({ name, namespace }) => `${namespace}/${name}`) };
}

/** Kustomize merges these by their schemas, which are not followed here since such objects hold no cloud access. */
export function isBuiltIn(value: Json): boolean {
  return /^\w*$|\.k8s\.io$/.test(groupOf(value));
}

/** Whether a `target` picks the object by one of `names`. Its fields are anchored regular expressions. */
export function selects(target: Json | undefined, { value }: Built, names: readonly (Name | undefined)[]): boolean {
  const fits = (key: string, ...texts: (string | undefined)[]) => {
    const pattern = textAt(target, key);
    return pattern === undefined || texts.some((text) => text !== undefined && matchesWhole(pattern, text));
  };
  return (
    fits("kind", kindOf(value)) &&
    fits("name", ...names.map((known) => known?.name)) &&
    fits("group", groupOf(value)) &&
    fits("version", textAt(value, "apiVersion")?.split("/").at(-1)) &&
    fits("namespace", ...names.map((known) => known?.namespace)) &&
    satisfies(labelsOf(value), textAt(target, "labelSelector")) &&
    satisfies(objectAt(value, "metadata", "annotations"), textAt(target, "annotationSelector"))
  );
}

const REQUIREMENT = /^(!?)([\w./-]+) ?(?:(==?|!=) ?([\w.-]*)| (in|notin) ?\(([^()]*)\))?$/;

function satisfies(labels: JsonObject, selector = ""): boolean {
  const requirements = selector.replace(/\s+/g, " ").match(/(?:[^,()]|\([^()]*\))+/g) ?? [];
  return requirements.every((requirement) => {
    const [, not, key, comparison, single = "", membership, several = ""] = REQUIREMENT.exec(requirement.trim()) ?? [];
    if (key === undefined) throw new UserError(`${code(selector)} is not a selector`);
    const has = Object.hasOwn(labels, key);
    if (!comparison && !membership) return has !== (not === "!");
    const values = comparison ? [single] : several.split(",").map((item) => item.trim());
    return (has && values.includes(textAt(labels, key) ?? "")) !== (comparison === "!=" || membership === "notin");
  });
}
