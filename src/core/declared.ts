import { groupBy } from "./collections.ts";
import { type Entry, keyOf } from "./entry.ts";
import type { Cause, RuleContext, Write } from "./rule.ts";

export interface Declared {
  readonly entry: Entry;
  readonly cause: Cause;
}

/** The entries in focus that pass the test, each with the resource that declares it. */
export function declared(context: RuleContext, test: (entry: Entry) => boolean): Declared[] {
  return context.focus.filter(test).flatMap((entry) => {
    const cause = context.declarer(entry);
    return cause ? [{ entry, cause }] : [];
  });
}

/** The last write to each slot. */
export function lastWrites(writes: readonly Write[]): Write[] {
  return [...groupBy(writes, ({ slot }) => keyOf(slot)).values()].map((group) => group.at(-1) ?? group[0]);
}
