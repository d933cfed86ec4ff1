import { UserError } from "../../../core/errors.ts";
import { isList, isObject, type Json, type JsonObject, stableJson } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { at, textAt, withinLength, without, withValue } from "../tree.ts";

/** Applies one operation of RFC 6902. */
export function applyOperation(root: JsonObject, operation: Json): JsonObject {
  const pointer = textAt(operation, "path") ?? "";
  const from = textAt(operation, "from") ?? "";
  const value = at(operation, "value") ?? null;
  const op = textAt(operation, "op") ?? "";
  switch (op) {
    case "add":
      return add(root, pointer, value);
    case "remove":
      return remove(root, pointer);
    case "replace":
      // Kustomize lets `replace` add a missing key, though not a missing list item.
      return add(isList(at(root, ...steps(pointer).slice(0, -1))) ? remove(root, pointer) : root, pointer, value);
    case "move":
      return add(remove(root, from), pointer, get(root, from));
    case "copy":
      return add(root, pointer, get(root, from));
    case "test":
      if (stableJson(at(root, ...steps(pointer))) === stableJson(value)) return root;
      throw new UserError(`the test of ${code(pointer)} fails`);
    default:
      throw new UserError(`${code(op)} is not a patch operation`);
  }
}

function steps(pointer: string): string[] {
  const [, ...parts] = pointer.split("/");
  return withinLength(parts.map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~")));
}

function missing(pointer: string): never {
  throw new UserError(`the object has no ${code(pointer)} to patch`);
}

function get(root: JsonObject, pointer: string): Json {
  const found = at(root, ...steps(pointer));
  return found === undefined ? missing(pointer) : found;
}

function locate(root: JsonObject, pointer: string) {
  const path = steps(pointer);
  const key = path.pop() ?? missing(pointer);
  return { path, key, parent: at(root, ...path) };
}

function add(root: JsonObject, pointer: string, value: Json): JsonObject {
  const { path, key, parent } = locate(root, pointer);
  if (isObject(parent)) return withValue(root, [...path, key], value);
  if (!isList(parent)) return missing(pointer);
  const index = key === "-" ? parent.length : Number(key);
  if (!Number.isInteger(index) || index < 0 || index > parent.length) return missing(pointer);
  return withValue(root, path, parent.toSpliced(index, 0, value));
}

function remove(root: JsonObject, pointer: string): JsonObject {
  const { path, key, parent } = locate(root, pointer);
  get(root, pointer);
  if (isList(parent)) return withValue(root, path, parent.toSpliced(Number(key), 1));
  return isObject(parent) ? withValue(root, path, without(parent, key)) : missing(pointer);
}
