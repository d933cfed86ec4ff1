import { code } from "../core/text.ts";
import { HclError } from "./errors.ts";
import { numberFromText } from "./numbers.ts";
import { mismatch, toBool, toNumber, toText } from "./primitives.ts";
import { setOf } from "./sets.ts";
import type { Type } from "./types.ts";
import { commonType, computedMembers } from "./unify.ts";
import { derive, isUnknown } from "./unknown.ts";
import {
  attributeOf,
  force,
  isMapping,
  isSequence,
  lazy,
  type Mapping,
  type Member,
  object,
  type Sequence,
  sequence,
  tuple,
  type Value,
} from "./value.ts";
import { isSymbolic } from "./value-stats.ts";

/**
 * Converts as Terraform does for a variable, filling in optional attributes. A symbol passes for any type. The members
 * of a mapping convert on first use, so that one which is never used cannot fail.
 */
export function convert(value: Value, type: Type): Value {
  if (type.kind === "any" || value === null || (typeof value === "string" && isUnknown(value))) return value;
  switch (type.kind) {
    case "string":
      return toText(value);
    case "number":
      return (
        (typeof value === "string" ? numberFromText(value) : undefined) ??
        toNumber(value) ??
        derive("tonumber", [value])
      );
    case "bool":
      return toBool(value) ?? derive("tobool", [value]);
    case "list":
    case "set":
      if (!isSequence(value)) throw mismatch(`a ${type.kind}`, value);
      return toCollection(value, type.kind, type.element);
    case "tuple":
      return toTuple(value, type.elements);
    case "map":
      if (!isMapping(value)) throw mismatch("a map", value);
      return toMap(value, type.element);
    case "object":
      if (!isMapping(value)) throw mismatch("an object", value);
      return object(
        [...type.attributes].map(([name, wanted]) => [name, toAttribute(value, name, wanted.type, wanted.fallback)]),
      );
  }
}

/** Converts values to the one type that they can all have. */
export function unified(values: readonly Value[]): Value[] {
  const type = commonType(values);
  if (!type) throw new HclError("All the elements must have the same type");
  return values.map((value) => convert(value, type));
}

function toCollection(value: Sequence, kind: "list" | "set", element: Type): Value {
  const converted = value.items.map((item) => convert(item, element));
  const items = isLoose(element) ? unified(converted) : converted;
  if (kind === "set") return setOf(items, value.partial, value.least);
  const hasUnknownOrder = value.kind === "set" && items.length > 1 && items.some(isSymbolic);
  return hasUnknownOrder
    ? sequence(kind, items, true, Math.min(value.least, 1))
    : sequence(kind, items, value.partial, value.least);
}

function toTuple(value: Value, elements: readonly Type[]): Value {
  if (isSequence(value) && value.partial) return derive("tuple", [value]);
  if (!isSequence(value) || value.items.length !== elements.length) {
    throw mismatch(`a tuple of length ${elements.length}`, value);
  }
  return tuple(elements.map((type, index) => convert(value.items[index] ?? null, type)));
}

function toMap(value: Mapping, element: Type): Value {
  const members = [...value.members].map(([name, member]): [string, Member] => [
    name,
    lazy(() => convert(force(member), element)),
  ]);
  const map = object(members, "map");
  if (value.open) return { ...map, open: value.open };
  if (!isLoose(element)) return map;
  const shared = commonType(computedMembers(map));
  if (!shared) throw new HclError("All the elements of a map must have the same type");
  return object(
    [...map.members].map(([name, member]) => [name, lazy(() => convert(force(member), shared))]),
    "map",
  );
}

function toAttribute(value: Mapping, name: string, type: Type, fallback: Value | undefined): Member {
  const missing = () => new HclError(`The attribute ${code(name)} is required`);
  if (fallback === undefined && !value.open && !value.members.has(name)) throw missing();
  return lazy(() => {
    const found = attributeOf(value, name);
    if (found === undefined && fallback === undefined) throw missing();
    return convert(found ?? fallback ?? null, type);
  });
}

/** Whether `any` stands somewhere in the type, to be settled by the values. */
function isLoose(type: Type): boolean {
  if ("element" in type) return isLoose(type.element);
  if (type.kind === "tuple") return type.elements.some(isLoose);
  if (type.kind === "object") return [...type.attributes.values()].some((attribute) => isLoose(attribute.type));
  return type.kind === "any";
}
