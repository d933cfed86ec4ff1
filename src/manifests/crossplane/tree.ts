import { UserError } from "../../access/errors.ts";
import { asList, isList, isObject, type Json, type JsonObject } from "../../access/json.ts";

/** Keys and list indexes, from the top of a value. */
export type Path = readonly (string | number)[];

const MAX_PATH_LENGTH = 100;
const MAX_LIST_INDEX = 1024;

function child(value: Json | undefined, key: string | number): Json | undefined {
  if (isList(value)) return /^\d+$/.test(String(key)) ? value[Number(key)] : undefined;
  return isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

export function at(value: Json | undefined, ...path: Path): Json | undefined {
  return path.reduce(child, value);
}

/** A scalar as text. Empty text is as good as none to Kubernetes. */
export function textAt(value: Json | undefined, ...path: Path): string | undefined {
  const found = at(value, ...path);
  return found === undefined || found === "" || typeof found === "object" ? undefined : String(found);
}

export function objectAt(value: Json | undefined, ...path: Path): JsonObject {
  const found = at(value, ...path);
  return isObject(found) ? found : {};
}

export function listAt(value: Json | undefined, ...path: Path): readonly Json[] {
  return asList(at(value, ...path));
}

export function textsAt(value: Json | undefined, ...path: Path): string[] {
  return listAt(value, ...path).flatMap((item) => textAt(item) ?? []);
}

/** A copy with `value` at `path`. What is missing on the way is made: a list for a number, else an object. */
export function withValue(root: JsonObject, path: Path, value: Json): JsonObject {
  if (path.length > MAX_PATH_LENGTH) throw new UserError(`a field path has more than ${MAX_PATH_LENGTH} parts`);
  const put = (parent: Json | undefined, [key, ...rest]: Path): Json => {
    if (key === undefined) return value;
    const inner = put(child(parent, key), rest);
    const intoList = isList(parent) ? /^\d+$/.test(String(key)) : typeof key === "number";
    if (!intoList) return { ...objectAt(parent), [key]: inner };
    const [items, index] = [isList(parent) ? parent : [], Number(key)];
    if (index > Math.max(items.length, MAX_LIST_INDEX)) throw new UserError(`a list index is over ${MAX_LIST_INDEX}`);
    const length = Math.max(items.length, index + 1);
    return Array.from({ length }, (_, position) => (position === index ? inner : (items[position] ?? null)));
  };
  return objectAt(put(root, path));
}

export function without(object: JsonObject, ...keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

export function withoutNulls(value: Json): Json {
  if (isList(value)) return value.filter((item) => item !== null).map(withoutNulls);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

/** Objects are merged key by key; anything else in `over` wins. */
export function deepMerge(under: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([key, item]) => {
    const old = child(under, key);
    return [key, isObject(old) && isObject(item) ? deepMerge(old, item) : item];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

export function hasAll(labels: JsonObject, wanted: JsonObject): boolean {
  return Object.keys(wanted).every((key) => Object.hasOwn(labels, key) && textAt(labels, key) === textAt(wanted, key));
}
