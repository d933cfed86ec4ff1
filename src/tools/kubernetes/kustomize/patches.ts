import { attempt, UserError } from "../../../core/errors.ts";
import { isList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { code } from "../../../core/text.ts";
import { linesAt, type YamlDocument } from "../../../source/yaml.ts";
import { kindOf, nameOf } from "../metadata.ts";
import { edited, spanOf } from "../objects.ts";
import { isLiteral } from "../regexp.ts";
import { at, objectAt, type Path, textAt, without } from "../tree.ts";
import { applyOperation } from "./json-patch.ts";
import { type Built, currentName, isBuiltIn, namesOf, rememberingName, selects } from "./selection.ts";

/** One document of a patch, with the entry of the kustomization that names it. */
export interface Patch extends YamlDocument {
  readonly file: string;
  /** How many lines of `file` come before the patch's own first line. */
  readonly offset: number;
  readonly entry: Json;
}

/** Objects under a run of patches, indexed by every name they have had so that a patch costs what it touches. */
export class PatchedObjects {
  readonly #slots: Slot[];
  readonly #byName = new Map<string, Set<Slot>>();

  constructor(objects: readonly Built[]) {
    this.#slots = objects.map((object) => ({ object }));
    for (const slot of this.#slots) this.#index(slot);
  }

  get objects(): Built[] {
    return this.#slots.flatMap(({ object }) => object ?? []);
  }

  /** With `partial`, some objects were not read, so a patch may match nothing. */
  apply(patch: Patch, partial: boolean): void {
    const target = at(patch.entry, "target") ?? undefined;
    if (target === undefined && isList(patch.value)) throw new UserError("a JSON patch needs a target");
    const isTarget = (object: Built) =>
      target === undefined
        ? isNamedBy(patch.value, object)
        : selects(target, object, [object.formerNames[0], currentName(object.value)]);
    const name = target === undefined ? nameOf(patch.value) : textAt(target, "name");
    const isExact = name !== undefined && (target === undefined || isLiteral(name));
    const candidates = isExact ? [...(this.#byName.get(name) ?? [])] : this.#slots;
    const slots = candidates.filter(({ object }) => object && isTarget(object));
    const excused = target !== undefined || isBuiltIn(patch.value) || (partial && slots.length === 0);
    if (slots.length !== 1 && !excused) {
      const matched = slots.length === 0 ? "no object" : "several objects";
      throw new UserError(`the patch for ${code(`${kindOf(patch.value)}/${name}`)} matches ${matched}`);
    }
    for (const slot of slots) {
      slot.object &&= patched(slot.object, patch);
      this.#index(slot);
    }
  }

  #index(slot: Slot): void {
    for (const { name } of slot.object ? namesOf(slot.object) : []) {
      this.#byName.set(name, (this.#byName.get(name) ?? new Set<Slot>()).add(slot));
    }
  }
}

/** Empty once a patch has deleted its object. */
interface Slot {
  object?: Built;
}

function patched(object: Built, patch: Patch): Built | undefined {
  const result = attempt(() => (isList(patch.value) ? jsonPatched(object, patch) : merged(object, patch)));
  if (!(result instanceof UserError)) return result;
  if (isBuiltIn(object.value)) return object;
  throw result;
}

function isNamedBy(patch: Json, object: Built): boolean {
  if (kindOf(patch) !== kindOf(object.value) || at(patch, "apiVersion") !== object.value.apiVersion) return false;
  const wanted = currentName(patch);
  return namesOf(object).some(({ name, namespace }) => name === wanted.name && namespace === wanted.namespace);
}

function spanAt({ file, offset, lines }: Patch, path: Path) {
  const { line, endLine } = linesAt(lines, path);
  return spanOf(file, { line: line + offset, endLine: endLine + offset });
}

function jsonPatched(object: Built, patch: Patch): Built {
  return (isList(patch.value) ? patch.value : []).reduce<Built>(
    (current, operation, index) =>
      edited(current, applyOperation(current.value, operation), () => spanAt(patch, [index])),
    rememberingName(object),
  );
}

function merged(object: Built, patch: Patch): Built | undefined {
  const allows = (option: string) => at(patch.entry, "options", option) === true;
  const written = objectAt(patch.value);
  // Kustomize honours this directive on any map but the object itself, where it drops the patch.
  if (written.$patch === "replace") return object;
  const metadata = without(objectAt(written, "metadata"), "namespace", ...(allows("allowNameChange") ? [] : ["name"]));
  const change = { ...without(written, "apiVersion", ...(allows("allowKindChange") ? [] : ["kind"])), metadata };
  const value = merge(object.value, change);
  return isObject(value) ? edited(rememberingName(object), value, (path) => spanAt(patch, path)) : undefined;
}

/** A strategic merge with no schema, as for any custom resource: maps merge, lists are replaced and null deletes. */
function merge(old: Json | undefined, change: Json): Json | undefined {
  if (isList(change)) return change;
  if (!isObject(change)) return change ?? undefined;
  const directive = textAt(change, "$patch");
  if (directive === "delete") return undefined;
  const kept: JsonObject = directive === "replace" ? {} : objectAt(old);
  const changed = Object.entries(without(change, "$patch")).map(([key, item]) => [key, merge(at(kept, key), item)]);
  return Object.fromEntries(
    Object.entries({ ...kept, ...Object.fromEntries(changed) }).filter(([, item]) => item !== undefined),
  ) as JsonObject;
}
