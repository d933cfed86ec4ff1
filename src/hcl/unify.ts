import { attempt } from "./errors.ts";
import type { AttributeType, Type } from "./types.ts";
import { isUnknown } from "./unknown.ts";
import { attributeOf, isMapping, isSequence, type Mapping, type Sequence, tuple, type Value } from "./value.ts";
import { measure } from "./value-stats.ts";

const ANY: Type = { kind: "any" };

/** The type to which all the values convert, if there is one. Null and unknown values fit any. */
export function commonType(values: readonly Value[]): Type | undefined {
  const typed = values.filter((value) => value !== null && !isUnknown(value));
  // One value keeps the type it has, and needs no member computed.
  if (typed.length < 2) return ANY;
  if (typed.every((value) => typeof value !== "object")) return commonPrimitive(typed);
  measure(tuple(typed));
  if (typed.every(isSequence)) return commonSequence(typed);
  return typed.every(isMapping) ? commonMapping(typed) : undefined;
}

/** A member that cannot be computed has no say in a type. */
export function computedMembers(mapping: Mapping): Value[] {
  return [...mapping.members.keys()].map((name) => computed(mapping, name));
}

function computed(mapping: Mapping, name: string): Value {
  return attempt(() => attributeOf(mapping, name)) ?? null;
}

function commonPrimitive(values: readonly Value[]): Type | undefined {
  const kinds = new Set(values.map((value) => typeof value));
  if (kinds.size === 1) return ANY;
  return kinds.has("string") ? { kind: "string" } : undefined;
}

function commonSequence(sequences: readonly Sequence[]): Type | undefined {
  const [first = tuple([])] = sequences;
  if (
    sequences.every(({ kind, items, partial }) => kind === "tuple" && !partial && items.length === first.items.length)
  ) {
    const elements = first.items.map((_, index) => commonType(sequences.map(({ items }) => items[index] ?? null)));
    return elements.every((type) => type !== undefined) ? { kind: "tuple", elements } : undefined;
  }
  const element = commonType(sequences.flatMap(({ items }) => items));
  const kinds = new Set(sequences.map(({ kind }) => kind));
  return element && { kind: kinds.has("set") && !kinds.has("list") ? "set" : "list", element };
}

function commonMapping(mappings: readonly Mapping[]): Type | undefined {
  const names = [...(mappings[0]?.members.keys() ?? [])];
  const isAlike = ({ kind, members }: Mapping) =>
    kind === "object" && members.size === names.length && names.every((name) => members.has(name));
  if (!mappings.every(isAlike)) {
    const element = commonType(mappings.flatMap(computedMembers));
    return element && { kind: "map", element };
  }
  const attributes = new Map<string, AttributeType>();
  for (const name of names) {
    const type = commonType(mappings.map((mapping) => computed(mapping, name)));
    if (!type) return undefined;
    attributes.set(name, { type });
  }
  return { kind: "object", attributes };
}
