import { type Entry, isObjectEntry, isSymbolic, keyOf, mayCoincide, type Slot, sameValue } from "../../core/entry.ts";
import type { State } from "../../core/state.ts";
import type { EnforcedClaim, ResourceChange } from "../diff/resource-change.ts";

/** A write that a resource plans from the state at the start of a round. */
export interface PlannedWrite {
  readonly action: "put" | "remove";
  readonly entry: Entry;
  readonly change: ResourceChange;
  readonly field: string;
  /** A removal that follows the resource's own grants. */
  readonly late?: boolean;
  /** It is part of destroying the resource, which a tool may order apart from its other writes. */
  readonly destroys?: true;
  /** A removal that is no call of its own: the entry goes with the queue, bucket or function that it is on. */
  readonly withParent?: "recreated" | "gone";
}

/** The wanted entries that the cloud lacks or holds with another value. For an object only existence is compared. */
export function missingOf(claim: EnforcedClaim, state: State): Entry[] {
  return claim.wants.filter((entry) => {
    const held = state.get(entry);
    return claim.anyValue || isObjectEntry(entry) ? held === undefined : !sameValue(held, entry);
  });
}

/** What the claim owns and does not want. `unsure` ones may be wanted after all, under a name that is a symbol. */
export function unmanagedEntries(claim: EnforcedClaim, state: State): { unmanaged: Entry[]; unsure: Entry[] } {
  const held = (claim.owns ?? []).flatMap((scope) => state.within(scope));
  if (held.length === 0) return { unmanaged: [], unsure: [] };
  const kept = [...claim.wants, ...(claim.spares ?? [])];
  const keys = new Set(kept.map(keyOf));
  const symbolic = kept.filter(isSymbolic);
  const isUnsure = (entry: Entry) => (isSymbolic(entry) ? kept : symbolic).some((slot) => mayCoincide(slot, entry));
  const others = held.filter((entry) => !keys.has(keyOf(entry)) && !claim.sparesAlso?.(entry));
  return { unmanaged: others.filter((entry) => !isUnsure(entry)), unsure: others.filter(isUnsure) };
}

export function present(slots: readonly Slot[], state: State): Entry[] {
  return slots.flatMap((slot) => state.get(slot) ?? []);
}

export function without<T extends Slot>(slots: readonly T[], others: readonly Slot[] = []): T[] {
  const keys = new Set(others.map(keyOf));
  return slots.filter((slot) => !keys.has(keyOf(slot)));
}

export function puts(change: ResourceChange, { field }: EnforcedClaim, entries: readonly Entry[]): PlannedWrite[] {
  return entries.map((entry) => ({ action: "put", entry, change, field }));
}

export function removals(
  change: ResourceChange,
  { field }: EnforcedClaim,
  entries: readonly Entry[],
  late = false,
): PlannedWrite[] {
  return entries.map((entry) => ({ action: "remove", entry, change, field, late }));
}
