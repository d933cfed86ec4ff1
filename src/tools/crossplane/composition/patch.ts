import { UserError } from "../../../core/errors.ts";
import { asList, isList, isObject, type Json, type JsonObject, stableJson } from "../../../core/json.ts";
import { isSymbol, symbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { at, expandWildcards, listAt, type Path, parsePath, textAt, withValue } from "../../kubernetes/tree.ts";
import { sprintf } from "./format.ts";
import { applyTransform } from "./transforms.ts";

/**
 * What a patch reads from. `beyond` gives the value of a field that the manifest does not set: a symbol if something
 * else sets it.
 */
export interface Source {
  readonly value: JsonObject;
  beyond(path: Path): Json | undefined;
}

export function readField(source: Source, fieldPath: string): Json | undefined {
  const path = parsePath(fieldPath);
  const found = at(source.value, ...path);
  if (found !== undefined && found !== null) return found;
  const unknown = path.map((_, length) => at(source.value, ...path.slice(0, length))).find(isSymbol);
  return unknown === undefined ? source.beyond(path) : symbol(fieldPath, unknown);
}

export function patchType(patch: Json): string {
  return textAt(patch, "type") ?? "FromCompositeFieldPath";
}

/**
 * The target after the patch. It is unchanged when an optional source field is absent. Otherwise `applied` is given the
 * input and the result of each transform.
 */
export function applyPatch(
  patch: Json,
  source: Source,
  target: JsonObject,
  applied?: (steps: readonly Json[]) => void,
): JsonObject {
  const combines = patchType(patch).startsWith("Combine");
  const fieldPaths = (combines ? listAt(patch, "combine", "variables") : [patch]).map(
    (variable) => textAt(variable, "fromFieldPath") ?? "",
  );
  const toFieldPath = textAt(patch, "toFieldPath") ?? textAt(patch, "fromFieldPath");
  if (toFieldPath === undefined || fieldPaths.includes("")) throw new UserError("a patch lacks a field path");
  const isRequired = textAt(patch, "policy", "fromFieldPath") === "Required";
  const inputs: Json[] = [];
  for (const fieldPath of fieldPaths) {
    const input = readField(source, fieldPath);
    if (input === undefined && isRequired) throw new UserError(`the required field ${code(fieldPath)} is not set`);
    if (input === undefined) return target;
    inputs.push(input);
  }
  const input = combines ? sprintf(textAt(patch, "combine", "string", "fmt") ?? "", inputs) : (inputs[0] ?? null);
  const steps = [input];
  for (const transform of listAt(patch, "transforms")) steps.push(applyTransform(steps.at(-1) ?? null, transform));
  applied?.(steps);
  const value = steps.at(-1) ?? null;
  const policy = mergePolicy(patch);
  return expandWildcards(target, parsePath(toFieldPath)).reduce((patched, path) => {
    const old = at(patched, ...path);
    // An unknown field may also be absent, which leaves the base's value, so an edit of that value must show.
    const mayFallBack =
      !isRequired && isSymbol(value) && fieldPaths[0]?.startsWith("spec.") && isAccessValue(path, old);
    if (mayFallBack) return withValue(patched, path, symbol(`${fieldPaths[0]} or its default`, [value, old]));
    return withValue(patched, path, policy ? merge(old, value, policy) : value);
  }, target);
}

function isAccessValue([, part, field]: Path, old: Json | undefined): boolean {
  return part === "forProvider" && field !== "region" && !["null", '""', "[]", "{}"].includes(stableJson(old));
}

interface MergePolicy {
  readonly keeps: boolean;
  readonly appends: boolean;
}

function mergePolicy(patch: Json): MergePolicy | undefined {
  const legacy = at(patch, "policy", "mergeOptions");
  if (isObject(legacy)) return { keeps: legacy.keepMapValues === true, appends: legacy.appendSlice === true };
  const name = textAt(patch, "policy", "toFieldPath") ?? "Replace";
  return name === "Replace" ? undefined : { keeps: name.startsWith("Merge"), appends: name.includes("Append") };
}

function merge(old: Json | undefined, value: Json, policy: MergePolicy): Json {
  if (old === undefined || old === null || old === "") return value;
  if (isSymbol(old) && policy.appends && isList(value)) return [old, ...value];
  if (isList(old) && policy.appends && (isList(value) || isSymbol(value))) {
    const had = new Set(old.map(stableJson));
    return [...old, ...asList(value).filter((item) => !had.has(stableJson(item)))];
  }
  if (!isObject(old) || !isObject(value)) return policy.keeps ? old : value;
  const merged = Object.entries(value).map(([key, item]) => [key, merge(at(old, key), item, policy)]);
  return { ...old, ...Object.fromEntries(merged) };
}
