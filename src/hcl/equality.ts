import { hasSymbol, mayEqual } from "../core/symbol.ts";
import { isGenerated, isUnknown, lowerBoundOf, unknownOf } from "./unknown.ts";
import { attributeOf, isMapping, isSequence, type Mapping, type Sequence, type Value } from "./value.ts";
import { measure } from "./value-stats.ts";

/** Undefined when it depends on a symbol. As in Terraform the types must agree, so a list never equals a tuple. */
export function equals(a: Value, b: Value): boolean | undefined {
  if (a === b) return true;
  // An object that cannot be listed is still an object.
  if ((isMapping(a) && isPlain(b)) || (isMapping(b) && isPlain(a))) return false;
  if (isUnknown(a) || isUnknown(b)) return unknownsEqual(a, b);
  if (typeof a === "string" && typeof b === "string") return mayEqual(a, b) ? undefined : false;
  if (isSequence(a) && isSequence(b)) return a.kind === b.kind && sequencesEqual(a, b);
  return isMapping(a) && isMapping(b) && a.kind === b.kind && mappingsEqual(a, b);
}

/** Three-valued "and". */
export function all(answers: readonly (boolean | undefined)[]): boolean | undefined {
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}

/** Three-valued "or". */
export function any(answers: readonly (boolean | undefined)[]): boolean | undefined {
  return answers.includes(true) ? true : answers.includes(undefined) ? undefined : false;
}

function isPlain(value: Value): boolean {
  return !isMapping(value) && !isUnknown(value);
}

function unknownsEqual(a: Value, b: Value): boolean | undefined {
  if (unknownOf(a) === unknownOf(b)) return true;
  const [unknown, other] = isUnknown(a) ? [a, b] : [b, a];
  if (typeof other === "number" && other < (lowerBoundOf(unknown) ?? -Infinity)) return false;
  if (typeof unknown === "string" && typeof other === "string") return mayEqual(unknown, other) ? undefined : false;
  return isGenerated(unknown) && other === null ? false : undefined;
}

function sequencesEqual(a: Sequence, b: Sequence): boolean | undefined {
  const isLoose = (side: Sequence) => side.partial || (side.kind === "set" && measure(side).symbolic);
  const alike =
    a.items.length === b.items.length && all(a.items.map((item, index) => equals(item, b.items[index] ?? null)));
  if (!isLoose(a) && !isLoose(b)) return alike;
  return alike && a.partial === b.partial ? true : undefined;
}

function mappingsEqual(a: Mapping, b: Mapping): boolean | undefined {
  const names = [...a.members.keys()];
  if (a.members.size !== b.members.size) return false;
  if (names.some((name) => !b.members.has(name))) return hasSymbol([...names, ...b.members.keys()]) ? undefined : false;
  return all(names.map((name) => equals(attributeOf(a, name) ?? null, attributeOf(b, name) ?? null)));
}
