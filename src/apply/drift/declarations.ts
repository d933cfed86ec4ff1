import { groupBy } from "../../access/collections.ts";
import { foldedItem, keyOf, type Slot } from "../../access/entry.ts";
import { fitsAround, hasSymbol, lowerCase } from "../../access/symbol.ts";

const isOpen = ({ place, on, item }: Slot) => hasSymbol([place, on, item]);

function mayStandFor(declared: Slot, live: Slot): boolean {
  const item = foldedItem(live);
  return (
    fitsAround(live.place, declared.place) &&
    fitsAround(lowerCase(live.on), lowerCase(declared.on)) &&
    foldedItem(declared).every((part, index) => fitsAround(item[index] ?? "", part))
  );
}

/** Gives a function that tells whether a live slot is one of these, or may be one whose name holds a symbol. */
export function declaredAmong(slots: readonly Slot[]): (live: Slot) => boolean {
  const keys = new Set(slots.map(keyOf));
  const open = groupBy(slots.filter(isOpen), ({ kind }) => kind);
  return (live) => keys.has(keyOf(live)) || (open.get(live.kind) ?? []).some((slot) => mayStandFor(slot, live));
}
