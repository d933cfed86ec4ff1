import { uniqueBy } from "../access/collections.ts";
import { equals } from "./equality.ts";
import { fingerprint, isSymbolic, survey } from "./survey.ts";
import { compareText, entriesOf, isSequence, type Sequence, sequence, type Value } from "./value.ts";

const MOST_COMPARISONS = 10_000;

/** Different symbols stay different items. They come first, because no known item is certain to precede them. */
export function setOf(items: readonly Value[], partial = false, least = 0): Sequence {
  survey(sequence("tuple", items));
  const ordered = uniqueBy(items, fingerprint)
    .map((item) => ({ item, rank: isSymbolic(item) ? 0 : item === null ? 2 : 1, key: orderKey(item) }))
    .sort((a, b) => a.rank - b.rank || compareKeys(a.key, b.key))
    .map(({ item }) => item);
  return sequence("set", ordered, partial, Math.min(least, 1));
}

/** Whether two of these items might turn out equal. With too many pairs to try, they might. */
export function mayRepeat(items: readonly Value[]): boolean {
  const symbolic = items.filter(isSymbolic);
  if (symbolic.length * items.length > MOST_COMPARISONS) return true;
  return symbolic.some((a) => items.some((b) => equals(a, b) === undefined));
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
