import { UserError } from "../../../core/errors.ts";
import { isList, type Json } from "../../../core/json.ts";
import type { Span } from "../../../core/resource.ts";
import { code } from "../../../core/text.ts";
import { edited } from "../objects.ts";
import { at, listAt, objectAt, type Path, parsePath, textAt, textsAt, withValue } from "../tree.ts";
import { type Built, isBuiltIn, namesOf, selects } from "./selection.ts";

export function applyReplacement(objects: readonly Built[], replacement: Json, span: Span): readonly Built[] {
  const targets = listAt(replacement, "targets");
  const aimsAt = (target: Json, object: Built) =>
    at(target, "select") !== undefined &&
    selects(at(target, "select"), object, namesOf(object)) &&
    !listAt(target, "reject").some((rejected) => selects(rejected, object, namesOf(object)));
  const matters = (target: Json, object: Built) =>
    (!isBuiltIn(object.value) || object.value.kind === "ConfigMap") && aimsAt(target, object);
  if (!targets.some((target) => objects.some((object) => matters(target, object)))) return objects;

  const value = at(replacement, "sourceValue") ?? sourceValue(objects, objectAt(replacement, "source"));
  return objects.map((object) =>
    targets.reduce(
      (current: Built, target) => (matters(target, current) ? write(current, target, value, span) : current),
      object,
    ),
  );
}

function sourceValue(objects: readonly Built[], source: Json): Json {
  const [object, ...others] = objects.filter((candidate) => selects(source, candidate, namesOf(candidate)));
  if (!object || others.length > 0) throw new UserError("the source of a replacement must match exactly one object");
  const fieldPath = textAt(source, "fieldPath") ?? "metadata.name";
  const [path] = existingPaths(object.value, parsePath(fieldPath), false);
  const found = path && at(object.value, ...path);
  const delimiter = textAt(source, "options", "delimiter");
  const value = delimiter ? textAt(found)?.split(delimiter)[Number(textAt(source, "options", "index") ?? 0)] : found;
  if (value === undefined || value === null)
    throw new UserError(`the source of a replacement has no ${code(fieldPath)}`);
  return value;
}

function write(object: Built, target: Json, value: Json, span: Span): Built {
  const fieldPaths = textsAt(target, "fieldPaths");
  const options = objectAt(target, "options");
  let result = object.value;
  for (const fieldPath of fieldPaths.length > 0 ? fieldPaths : ["metadata.name"]) {
    const paths = existingPaths(result, parsePath(fieldPath), options.create === true);
    if (paths.length === 0) throw new UserError(`the target of a replacement has no ${code(fieldPath)}`);
    for (const path of paths) result = withValue(result, path, spliced(at(result, ...path), value, options));
  }
  return edited(object, result, () => span);
}

/** With a delimiter only one part of the text is replaced. An index outside the parts adds one at that end. */
function spliced(old: Json | undefined, value: Json, options: Json): Json {
  const delimiter = textAt(options, "delimiter");
  if (delimiter === undefined) return typeof old === "string" ? (textAt(value) ?? value) : value;
  const [parts, index] = [(textAt(old) ?? "").split(delimiter), Number(textAt(options, "index") ?? 0)];
  return parts.toSpliced(Math.max(index, 0), index < 0 ? 0 : 1, textAt(value) ?? "").join(delimiter);
}

/** Expands `*` and `[key=value]` over lists. With `create`, missing keys count as there. */
function existingPaths(value: Json | undefined, [step, ...rest]: Path, create: boolean): Path[] {
  if (value === undefined && !create) return [];
  if (step === undefined) return [[]];
  const [, key, wanted] = /^([^=]*)=(.*)$/.exec(String(step)) ?? [];
  const picks = (item: Json) => step === "*" || (key ? textAt(item, key) : textAt(item)) === wanted;
  const searches = step === "*" || key !== undefined;
  const plain = value === undefined && /^\d+$/.test(String(step)) ? Number(step) : step;
  const steps = searches ? (isList(value) ? value : []).flatMap((item, index) => (picks(item) ? index : [])) : [plain];
  if (typeof value === "string") return [];
  return steps.flatMap((next) => existingPaths(at(value, next), rest, create).map((path) => [next, ...path]));
}
