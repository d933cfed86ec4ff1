import { UserError } from "../../core/errors.ts";
import { asList, isList, isObject, type Json, type JsonObject } from "../../core/json.ts";

/** Keys and list indexes, from the top of a value. */
export type Path = readonly (string | number)[];

const MAX_PATH_LENGTH = 100;
const MAX_LIST_INDEX = 1024;
const MAX_DEPTH = 200;
/** In values and characters. A cluster refuses objects of half this size. */
export const MAX_OBJECT_SIZE = 6_000_000;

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
  const result = objectAt(put(root, path));
  const { size, depth } = measure(result);
  if (size > MAX_OBJECT_SIZE || depth > MAX_DEPTH)
    throw new UserError("patches make an object too large for a cluster");
  return result;
}

const measures = new WeakMap<object, { size: number; depth: number }>();

/** Patches share what they copy, so a few of them can describe a value that is too large to walk. */
function measure(value: Json): { size: number; depth: number } {
  if (typeof value !== "object" || value === null) return { size: String(value).length, depth: 0 };
  const total =
    measures.get(value) ??
    Object.values(value)
      .map(measure)
      .reduce((sum, part) => ({ size: sum.size + part.size, depth: Math.max(sum.depth, part.depth + 1) }), {
        size: 1,
        depth: 1,
      });
  measures.set(value, total);
  return total;
}

/** The paths that `*` steps stand for in a value. Other steps are kept, whether or not they exist. */
export function expandWildcards(value: Json | undefined, [step, ...rest]: Path): Path[] {
  if (step === undefined) return [[]];
  const steps = step === "*" ? (isList(value) ? [...value.keys()] : Object.keys(objectAt(value))) : [step];
  return steps.flatMap((key) => expandWildcards(child(value, key), rest).map((path) => [key, ...path]));
}

/** Splits `a.b[0].c[d.e/f]`, as both kustomize and controllers write paths. Bracketed digits are list indexes. */
export function parsePath(text: string): Path {
  const steps = [...text.matchAll(/\[([^[\]]*)\]|((?:\\\.|[^.[])+)/g)].map(([, bracketed, plain = ""]) => {
    if (bracketed === undefined) return plain.replaceAll("\\.", ".");
    return /^\d+$/.test(bracketed) ? Number(bracketed) : bracketed.replace(/^(['"])(.*)\1$/, "$2");
  });
  return withinLength(steps);
}

export function withinLength<T extends Path>(path: T): T {
  if (path.length > MAX_PATH_LENGTH) throw new UserError(`a field path has more than ${MAX_PATH_LENGTH} parts`);
  return path;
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
