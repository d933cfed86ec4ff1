import { uniqueBy } from "../../core/collections.ts";
import { factsOf, hasSymbol, mayEqual } from "../../core/symbol.ts";
import { chargeForWalk } from "../context.ts";
import { convert, unified } from "../convert.ts";
import { all, any, equals } from "../equality.ts";
import { type Budget, COST, checkLimit } from "../limits.ts";
import { itemOf, representativeOf, UNDECIDED } from "../lookup.ts";
import { mismatch, toBool, toText } from "../primitives.ts";
import { mayRepeat } from "../sets.ts";
import { charactersOf } from "../text.ts";
import { commonType } from "../unify.ts";
import { derive, isGenerated, isUnknown, unknownLength } from "../unknown.ts";
import { compareText, isMapping, isSequence, list, type Sequence, sequence, tuple, type Value } from "../value.ts";
import { fingerprint, isSymbolic, isUncertain } from "../value-stats.ts";
import {
  anything,
  type Builtins,
  fail,
  fixed,
  integer,
  items,
  openSequence,
  ordered,
  type Site,
  undecided,
  variadic,
} from "./builtin.ts";

export const LIST: Builtins = {
  alltrue: fixed([openSequence], ([source]) => all(truthsOf(source)) ?? undecided()),
  anytrue: fixed([openSequence], ([source]) => any(truthsOf(source)) ?? undecided()),
  chunklist: fixed([items, integer], ([source, size]) => chunk(unified(source), size)),
  coalesce: variadic([], anything, (_, values, { scope }) => {
    if (values.filter((value) => typeof value === "object" && value !== null).length > 1)
      chargeForWalk(tuple(values), scope);
    return coalesce(values);
  }),
  coalescelist: variadic([], anything, (_, values) => firstFilled(values)),
  compact: fixed([openSequence], ([source]) => compact(source)),
  concat: variadic([anything], anything, ([first], rest, site) => concat([first, ...rest], site)),
  contains: fixed([openSequence, anything], ([source, wanted], site) => {
    if (wanted === null) throw mismatch("a value to look for", wanted);
    return any(source.items.map((item) => matches(item, wanted, source.partial, site))) ?? undecided();
  }),
  distinct: fixed([openSequence], ([source], { scope }) => {
    chargeForWalk(source, scope);
    const kept = uniqueBy(unified(source.items), fingerprint);
    return sequence("list", kept, source.partial || mayRepeat(kept, scope.budget), Math.min(source.least, 1));
  }),
  element: fixed([anything, integer], ([source, index], { scope }) => {
    if (isSequence(source) && source.partial && index >= 0) {
      const item = itemOf(source, index, scope);
      return item === UNDECIDED ? undecided() : item;
    }
    const { items: known } = ordered(source);
    return known.length === 0 ? fail("The list is empty") : (known.at(index % known.length) ?? null);
  }),
  flatten: fixed([openSequence], ([source], { scope }) => {
    scope.budget.spend(source.size);
    return flatten(source);
  }),
  index: fixed([ordered, anything], ([source, wanted], site) => {
    const position = source.items.findIndex((item) => matches(item, wanted, false, site) ?? undecided());
    return position < 0 ? fail("The item is not in the list") : position;
  }),
  length: fixed([anything], ([value], { scope }) => lengthOf(value, scope.budget)),
  matchkeys: fixed([items, items, items], ([values, keys, wanted], { scope }) => {
    if (values.length !== keys.length) fail("The keys and the values must be equally many");
    chargeForWalk(tuple([...keys, ...wanted, ...values]), scope);
    const prints = unified([...keys, ...wanted]).map((key) => (isSymbolic(key) ? undecided() : fingerprint(key)));
    const sought = new Set(prints.slice(keys.length));
    return list(unified(values).filter((_, index) => sought.has(prints[index] ?? "")));
  }),
  one: fixed([anything], ([source], { scope }) => {
    const representative = isSequence(source) ? representativeOf(source) : undefined;
    const known = representative === undefined ? items(source) : [representative];
    if (known.length < 2) return known[0] ?? null;
    return isSequence(source) && source.kind === "set" && mayRepeat(known, scope.budget)
      ? undecided()
      : fail("There is more than one item");
  }),
  reverse: fixed([openSequence], ([{ kind, items: source, partial, least }]) => {
    // Reversing also reorders whatever an uncertain item stands for.
    const flip = (item: Value) => (partial && isSymbolic(item) ? derive("reverse", [item]) : item);
    return sequence(kind === "tuple" ? kind : "list", source.map(flip).reverse(), partial, least);
  }),
  slice: fixed([ordered, integer, integer], ([{ kind, items: source }, start, end]) => {
    if (start < 0 || end > source.length || start > end) fail("The range is outside the list");
    return sequence(kind, source.slice(start, end));
  }),
  sort: fixed([openSequence], ([source], { scope }) => {
    chargeForWalk(source, scope);
    const sorted = source.items
      .map(toText)
      .sort((a, b) => Number(hasSymbol(b)) - Number(hasSymbol(a)) || compareText(a, b));
    return sequence("list", sorted, source.partial || (sorted.length > 1 && hasSymbol(sorted)), source.least);
  }),
};

function truthsOf({ items: source }: Sequence): (boolean | undefined)[] {
  return source.map((item) => item !== null && toBool(item));
}

function matches(item: Value, wanted: Value, partial: boolean, { scope }: Site): boolean | undefined {
  if (typeof item === "object" && typeof wanted === "object") chargeForWalk(item, scope);
  else if ([item, wanted].some((side) => typeof side === "string" && hasSymbol(side)))
    scope.budget.spend(COST.comparison);
  const answer = equals(item, wanted);
  return partial && answer && isSymbolic(item) ? undefined : answer;
}

function chunk(source: readonly Value[], size: number): Value {
  if (size < 0) fail("The size must not be negative");
  const step = size || source.length;
  const chunks = [];
  for (let start = 0; start < source.length; start += step) chunks.push(list(source.slice(start, start + step)));
  return list(chunks);
}

function mayBeBlank(value: Value): boolean {
  return typeof value === "string" && hasSymbol(value) && mayEqual(value, "");
}

function coalesce(values: readonly Value[]): Value {
  const type = commonType(values) ?? fail("All the arguments must have the same type");
  const [first, ...rest] = values.filter((value) => value !== null && value !== "");
  if (first === undefined) fail("Every argument is null or empty");
  // With nothing to fall back on, the call gives the first value or fails.
  if (!mayBeBlank(first) || rest.length === 0) return convert(first, type);
  return derive("coalesce", [first, ...rest]);
}

function firstFilled(values: readonly Value[]): Value {
  // A null list, such as an `optional` attribute, is passed over.
  for (const value of values.filter((given) => given !== null)) {
    const source = openSequence(value);
    if (source.kind === "set") throw mismatch("a list", value);
    if (leastOf(source) > 0) return source;
    if (source.partial) undecided();
  }
  return fail("Every argument is null or empty");
}

function compact({ items: source, partial }: Sequence): Value {
  const kept = source.filter((item) => item !== null && item !== "").map(toText);
  const certain = kept.filter((item) => !mayBeBlank(item)).length;
  return sequence("list", kept, partial || certain < kept.length, partial ? 0 : certain);
}

function concat(values: readonly Value[], { scope }: Site): Value {
  const parts = values.map((value) => (isUnknown(value) ? list([toText(value)], true) : openSequence(value)));
  if (parts.some(({ kind }) => kind === "set")) fail("Expected a list, but found a set");
  checkLimit(
    "valueSize",
    parts.reduce((sum, part) => sum + part.items.length, 0),
  );
  const joined = parts.flatMap((part) =>
    // Among other items, only a symbol can show that an item is uncertain.
    part.partial && parts.length > 1 && !isSymbolic(part) ? [derive("concat", [part])] : part.items,
  );
  const partial = parts.some((part) => part.partial);
  const lone = joined.length === 1 ? values.find(isUnknown) : undefined;
  if (lone !== undefined) return lone;
  const least = parts.reduce((sum, part) => sum + part.least, 0);
  if (parts.some(({ kind }) => kind === "tuple")) return sequence("tuple", joined, partial, least);
  chargeForWalk(tuple(joined), scope);
  const type = commonType(joined);
  return sequence(type ? "list" : "tuple", type ? joined.map((item) => convert(item, type)) : joined, partial, least);
}

function flatten(source: Sequence): Value {
  const flat: Value[] = [];
  const certain: boolean[] = [];
  const add = (value: Value, isCertain: boolean): void => {
    if (isSequence(value)) {
      for (const [index, item] of value.items.entries()) add(item, isCertain && !isUncertain(value, index));
      return;
    }
    // An unknown may itself be a list.
    const mayBeList = typeof value === "string" && isUnknown(value) && !isGenerated(value) && !factsOf(value).isText;
    const isOne = isCertain && !mayBeList;
    flat.push(isCertain || isSymbolic(value) ? value : derive("flatten", [source, value]));
    certain.push(isOne);
  };
  add(source, true);
  const least = certain.filter(Boolean).length;
  return least < flat.length ? { ...sequence("tuple", flat, true, least), certain } : tuple(flat);
}

function leastOf(source: Sequence): number {
  return source.partial && source.items.length > 1
    ? Math.max(source.least, source.items.filter((item) => !isSymbolic(item)).length)
    : source.least;
}

function lengthOf(value: Value, budget: Budget): Value {
  if (isUnknown(value) && !isMapping(value)) return isGenerated(value) ? unknownLength(value, 1) : undecided();
  if (isMapping(value)) {
    const names = [...value.members.keys()];
    const mayCollide = hasSymbol(names) && mayRepeat(names, budget);
    return value.open || mayCollide ? unknownLength(value, mayCollide ? 1 : names.length) : names.length;
  }
  if (typeof value === "string") {
    return hasSymbol(value) ? unknownLength(value, mayBeBlank(value) ? 0 : 1) : charactersOf(value, budget).length;
  }
  if (!isSequence(value)) throw mismatch("a string or a collection", value);
  if (value.partial) return unknownLength(value, leastOf(value));
  return value.kind === "set" && mayRepeat(value.items, budget) ? unknownLength(value, 1) : value.items.length;
}
