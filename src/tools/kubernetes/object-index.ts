import { uniqueBy } from "../../core/collections.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ChartValues, Project, UnreadInput } from "../project.ts";
import type { Rendering } from "./bundle.ts";
import { groupKindOf, labelsOf, nameOf } from "./metadata.ts";
import { addressOf, type KubeObject } from "./objects.ts";
import { hasAll, textAt } from "./tree.ts";

/** What one project sends to its cluster. */
export interface KubernetesProject {
  readonly project: Project;
  readonly objects: readonly KubeObject[];
  readonly unreadInputs: readonly UnreadInput[];
  readonly assumptions: readonly string[];
  readonly rendering?: Rendering;
  readonly chart?: ChartValues;
}

export interface ProjectObject {
  readonly object: KubeObject;
  readonly project: Project;
}

export interface Query {
  readonly groupKind: string;
  readonly name?: string;
  readonly labels?: JsonObject;
  /** The address of the object whose template made it. */
  readonly composite?: string;
  readonly where?: (object: KubeObject) => boolean;
}

/** Environments, sibling overlays and projects of different accounts are taken to be different clusters. */
export function canShareCluster(a: Project, b: Project): boolean {
  if (a.id === b.id) return true;
  const differ = (key: "environment" | "account" | "googleProject") => a[key] && b[key] && a[key] !== b[key];
  if (differ("environment") || differ("account") || differ("googleProject")) return false;
  return !a.includes.some((folder) => b.includes.includes(folder));
}

/** Finds objects as a controller in some project's cluster would. */
export class ObjectIndex {
  readonly #index = new Map<string, Map<Project, KubeObject[]>>();

  constructor(members: readonly KubernetesProject[]) {
    for (const { project, objects } of members) {
      for (const object of objects) for (const key of keysOf(object)) this.#add(key, project, object);
    }
  }

  /** The project's own matches, or if it has none, those of every project that can share its cluster. */
  nearest(project: Project, query: Query): ProjectObject[] {
    const own = this.#within(project, query);
    return own.length > 0 ? own : this.#around(project, query);
  }

  /** Every match in the cluster, once. */
  all(project: Project, query: Query): ProjectObject[] {
    return uniqueBy([...this.#within(project, query), ...this.#around(project, query)], ({ object }) =>
      addressOf(object),
    );
  }

  /** Whether any project has a match, even one for another cluster. */
  has(query: Query): boolean {
    return this.#holders(query).some((project) => this.#within(project, query).length > 0);
  }

  #holders(query: Query): Project[] {
    return [...(this.#index.get(queryKeys(query).at(-1) ?? "")?.keys() ?? [])];
  }

  #add(key: string, project: Project, object: KubeObject): void {
    const byProject = this.#index.get(key) ?? new Map<Project, KubeObject[]>();
    const objects = byProject.get(project) ?? [];
    objects.push(object);
    this.#index.set(key, byProject.set(project, objects));
  }

  #within(project: Project, query: Query): ProjectObject[] {
    const [shortest = []] = queryKeys(query)
      .map((key) => this.#index.get(key)?.get(project) ?? [])
      .sort((a, b) => a.length - b.length);
    return shortest.filter((object) => matches(object, query)).map((object) => ({ object, project }));
  }

  #around(project: Project, query: Query): ProjectObject[] {
    return this.#holders(query)
      .filter((other) => other !== project && canShareCluster(project, other))
      .flatMap((other) => this.#within(other, query));
  }
}

function keysOf({ value, composed }: KubeObject): string[] {
  const [groupKind, name, labels] = [groupKindOf(value), nameOf(value), labelsOf(value)];
  return queryKeys({ groupKind, name, labels, composite: composed?.composite });
}

function queryKeys({ groupKind, name, labels = {}, composite }: Query): string[] {
  return [
    "",
    ...Object.keys(labels).map((key) => `label ${key}=${textAt(labels, key)}`),
    ...(composite === undefined ? [] : [`composite ${composite}`]),
    ...(name === undefined ? [] : [`name ${name}`]),
  ].map((key) => `${groupKind} ${key}`);
}

function matches(object: KubeObject, { name, labels = {}, composite, where }: Query): boolean {
  return (
    (name === undefined || name === nameOf(object.value)) &&
    (composite === undefined || composite === object.composed?.composite) &&
    hasAll(labelsOf(object.value), labels) &&
    (where?.(object) ?? true)
  );
}
