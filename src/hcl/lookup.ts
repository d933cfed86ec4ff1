import { hasSymbol, isSymbol, mayEqual } from "../core/symbol.ts";
import { named, nameOfSymbol } from "../core/symbol-names.ts";
import { HclError } from "./errors.ts";
import { COST } from "./limits.ts";
import { mismatch, toNumber, toText } from "./primitives.ts";
import type { Scope } from "./scope.ts";
import { holdsSecret } from "./secrets.ts";
import { derive } from "./unknown.ts";
import { attributeOf, type Mapping, type Sequence, type Value } from "./value.ts";
import { isSymbolic } from "./value-stats.ts";

/** Stands for "it depends on a symbol" where undefined already means "absent". */
export const UNDECIDED = Symbol("undecided");

const PLAIN_KEY = /^(?:[A-Za-z_][\w-]*|\d+)$/;
const symbolicNames = new WeakMap<Mapping, readonly string[]>();

export function memberOf(mapping: Mapping, name: string, { budget }: Scope): Value | undefined | typeof UNDECIDED {
  if (mapping.members.has(name)) return attributeOf(mapping, name);
  if (hasSymbol(name) && mapping.members.size > 0) return UNDECIDED;
  if (mapping.open) return mapping.open.guesses ? UNDECIDED : mapping.open.attribute(name);
  const candidates = symbolicNames.get(mapping) ?? [...mapping.members.keys()].filter(hasSymbol);
  symbolicNames.set(mapping, candidates);
  budget.spend(candidates.length * COST.comparison);
  return candidates.some((candidate) => mayEqual(candidate, name)) ? UNDECIDED : undefined;
}

/** The one item of a partial sequence, such as a resource of unknown count: its first item, if it has any. */
export function representativeOf({ items, partial }: Sequence): Value | undefined {
  const [item] = items;
  return partial && items.length === 1 && !(typeof item === "string" && isSymbol(item)) ? item : undefined;
}

export function itemOf(source: Sequence, key: Value, { budget }: Scope): Value | typeof UNDECIDED {
  const { kind, items, partial } = source;
  if (kind === "set") throw new HclError("A set has no index; convert it with `tolist`");
  const index = toNumber(key);
  if (index === undefined) return UNDECIDED;
  if (!Number.isInteger(index) || index < 0) throw mismatch("a whole number from 0 as the index", key);
  const representative = representativeOf(source);
  if (representative !== undefined) return index === 0 ? representative : UNDECIDED;
  if (partial) budget.spend(Math.min(index, items.length));
  if (partial && items.slice(0, index + 1).some(isSymbolic)) return UNDECIDED;
  const item = items[index];
  if (item === undefined) throw new HclError(`The index is past the end of the ${kind}`);
  return item;
}

/** `x.a`, `x["a"]` and `x[local.key]` are one symbol. The label shows the key unless it is a secret. */
export function unknownMember(source: Value, key: Value, scope: Scope): string {
  const name = toText(key);
  const isShown = PLAIN_KEY.test(name) && !holdsSecret(name, scope);
  const step = !isShown ? "[...]" : /^\d/.test(name) ? `[${name}]` : `.${name}`;
  const token = derive("index", [source, name], (inner) => inner + step);
  const whole = nameOfSymbol(token);
  if (!isShown) return token;
  return named(
    token,
    whole.memberNoun
      ? { noun: whole.memberNoun, name, detail: `of ${whole.name}` }
      : { ...whole, name: whole.name + step, inline: whole.inline && whole.inline + step },
  );
}
