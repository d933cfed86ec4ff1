import { type Slot, splitObject } from "../core/entry.ts";
import type { State } from "../core/state.ts";
import type { Limit } from "./checks.ts";
import { serviceOf } from "./index.ts";

export function appliesTo({ kind, objectType }: Limit, slot: Slot): boolean {
  return slot.kind === kind && (objectType === undefined || splitObject(slot.on)[0] === objectType);
}

export function limitsOn(slot: Slot): Limit[] {
  return serviceOf(slot).checks.limits.filter((limit) => appliesTo(limit, slot));
}

/** The account's own value of the limit, if it was read. */
export function liveQuota(state: State, { quota }: Limit, { place }: Slot): number | undefined {
  const value = quota && state.get(quota.slot(place))?.value;
  return typeof value === "number" ? value : undefined;
}

/** The most that the object of this slot may hold of its kind: policies attached, or characters of inline ones. */
export function limitFor(state: State, slot: Slot): number {
  const [limit] = limitsOn(slot);
  return limit ? (liveQuota(state, limit, slot) ?? limit.initial ?? limit.highest) : Number.POSITIVE_INFINITY;
}
