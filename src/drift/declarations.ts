import { groupBy } from "../core/collections.ts";
import { isOpen, keyOf, mayStandFor, type Slot } from "../core/entry.ts";

/** Gives a function that tells whether a live slot is one of these, or may be one whose name holds a symbol. */
export function declaredAmong(slots: readonly Slot[]): (live: Slot) => boolean {
  const keys = new Set(slots.map(keyOf));
  const open = groupBy(slots.filter(isOpen), ({ kind }) => kind);
  return (live) => keys.has(keyOf(live)) || (open.get(live.kind) ?? []).some((slot) => mayStandFor(slot, live));
}
