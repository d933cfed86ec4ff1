import { type Entry, keyOf, objectKey, type Slot, splitObject } from "../../core/entry.ts";
import { isList, isObject, type Json } from "../../core/json.ts";
import type { Kind } from "../../core/kind.ts";
import type { Tree } from "../../hcl/write.ts";
import { parseArn } from "../../policy/arn.ts";
import { parsePolicy } from "../../policy/document.ts";
import { arnOfObject, objectOfArn, pathOf } from "../aws/iam/model.ts";

export const PRINCIPAL_TYPES = ["role", "user", "group"] as const;
export const OBJECT_KINDS: readonly Kind[] = [...PRINCIPAL_TYPES, "policy", "oidc-provider"];

/** The IAM objects of an export, which its other resources refer to rather than spell out. */
export class Objects {
  readonly all: readonly Entry[];
  readonly #byKey: ReadonlyMap<string, Entry>;
  readonly #trusted = new Map<string, Entry[]>();

  constructor(entries: readonly Entry[]) {
    this.all = entries.filter(({ kind }) => OBJECT_KINDS.includes(kind)).sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
    this.#byKey = new Map(this.all.map((object) => [objectKey(object), object]));
    for (const trust of entries.filter(({ kind }) => kind === "trust")) {
      const principals = parsePolicy(trust.value).statements.flatMap(({ principals }) => principals?.AWS ?? []);
      this.#trusted.set(
        objectKey(trust),
        principals.flatMap((arn) => this.withArn(arn) ?? []),
      );
    }
  }

  at({ place, on }: Pick<Slot, "place" | "on">): Entry | undefined {
    return this.#byKey.get(objectKey({ kind: "role", place, on, item: [] }));
  }

  withArn(arn: string): Entry | undefined {
    const named = objectOfArn(arn);
    const object = named && this.at({ place: named.account, on: named.on });
    const partition = parseArn(arn)?.partition ?? "";
    return object && arnOfObject(partition, object.place, object.on, pathOf(object)) === arn ? object : undefined;
  }

  /**
   * The object that a text in a document should refer to. AWS refuses a principal that does not exist yet, so those
   * are references, unless roles trust each other in a circle. A permissions policy may name anything at any time.
   */
  referredToBy(document: Entry, text: string): Entry | undefined {
    if (document.kind === "policy-document" || document.kind === "inline-policy") return undefined;
    const object = this.withArn(text);
    if (!object || document.kind !== "trust") return object;
    if (object.kind !== "role") return object;
    const isTrusted = this.#trusted.get(objectKey(document))?.includes(object);
    return isTrusted && !this.#reaches(object, objectKey(document)) ? object : undefined;
  }

  #reaches(from: Entry, goal: string): boolean {
    const reached = new Set([objectKey(from)]);
    for (const key of reached) for (const next of this.#trusted.get(key) ?? []) reached.add(objectKey(next));
    return reached.has(goal);
  }
}

/** The name that IAM knows an object by, and its path unless that is the default. */
export function nameAndPath(object: Entry): { name: string; path?: string } {
  const [type, rest] = splitObject(object.on);
  const cut = type === "policy" ? rest.lastIndexOf("/") + 1 : 0;
  const path = type === "policy" ? `/${rest.slice(0, cut)}` : pathOf(object);
  return { name: rest.slice(cut), path: path === "/" ? undefined : path };
}

export function descriptionOf({ value }: Entry): string | undefined {
  return (isObject(value) && typeof value.description === "string" && value.description) || undefined;
}

/** A document with each of its text values, and none of its keys, replaced. */
export function mapTexts<Leaf>(value: Json, change: (text: string) => Tree<Leaf>): Tree<Leaf> {
  if (typeof value === "string") return change(value);
  if (isList(value)) return value.map((item) => mapTexts(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, change)]));
}

export function unlessEmpty<T>(items: readonly T[]): readonly T[] | undefined {
  return items.length > 0 ? items : undefined;
}

/** Gives each name out once. `numbered` spells the second and later uses of a name. */
export function uniqueNamer(numbered: (name: string, number: number) => string): (name: string) => string {
  const taken = new Set<string>();
  return (wanted) => {
    let name = wanted;
    for (let number = 2; taken.has(name); number += 1) name = numbered(wanted, number);
    taken.add(name);
    return name;
  };
}
