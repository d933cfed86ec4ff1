import { groupBy, uniqueBy } from "../core/collections.ts";
import { literalParts } from "../core/symbol.ts";
import { equals } from "./equality.ts";
import { type Budget, COST } from "./limits.ts";
import { compareText, entriesOf, isSequence, type Sequence, sequence, type Value } from "./value.ts";
import { fingerprint, isSymbolic, measure } from "./value-stats.ts";

const MOST_COMPARISONS = 10_000;

/** Different symbols stay different items. They come first, because no known item is certain to precede them. */
export function setOf(items: readonly Value[], partial = false, least = 0): Sequence {
  measure(sequence("tuple", items));
  const ordered = uniqueBy(items, fingerprint)
    .map((item) => ({ item, rank: isSymbolic(item) ? 0 : item === null ? 2 : 1, key: orderKey(item) }))
    .sort((a, b) => a.rank - b.rank || compareKeys(a.key, b.key))
    .map(({ item }) => item);
  return sequence("set", ordered, partial, Math.min(least, 1));
}

/** Whether two items that are written differently might turn out equal. With too many pairs to try, they might. */
export function mayRepeat(items: readonly Value[], budget: Budget): boolean {
  const groups = [...groupBy(items, stemOf).values()];
  const pairs = (items.length ** 2 - groups.reduce((sum, { length }) => sum + length ** 2, 0)) / 2;
  if (pairs > MOST_COMPARISONS) return true;
  const mayMatch = (a: Value, b: Value) => {
    budget.spend(COST.comparison);
    return equals(a, b) === undefined;
  };
  return groups.some((group, index) =>
    groups.slice(0, index).some((other) => group.some((a) => other.some((b) => mayMatch(a, b)))),
  );
}

/** Items with one stem need no comparing: they have no symbols, or differ only after the last. */
function stemOf(item: Value): Value {
  if (!isSymbolic(item)) return "";
  return typeof item === "string" ? item.slice(0, item.length - (literalParts(item).at(-1)?.length ?? 0)) : item;
}

function compareKeys(a: string | number, b: string | number): number {
  return typeof a === "number" && typeof b === "number" ? a - b : compareText(String(a), String(b));
}

function orderKey(item: Value): string | number {
  return typeof item === "string" || typeof item === "number" ? item : hashText(item);
}

/** Terraform orders a set of collections by this text, from which it computes their hashes. */
function hashText(value: Value): string {
  if (value === null) return "~";
  if (typeof value === "boolean") return value ? "T" : "F";
  if (typeof value !== "object") return JSON.stringify(value);
  const listed = (items: readonly Value[]) => items.map((item) => `${hashText(item)};`).join("");
  if (isSequence(value)) return value.kind === "tuple" ? `<${listed(value.items)}>` : `[${listed(value.items)}]`;
  if (value.open) return value.open.whole;
  const entries = entriesOf(value);
  if (value.kind === "object") return `<${listed(entries.map(([, item]) => item))}>`;
  return `{${entries.map(([name, item]) => `${hashText(name)}:${hashText(item)};`).join("")}}`;
}
