import type { Slot } from "./entry.ts";
import { entryKind } from "./kind.ts";

/** A grant, or an object that grants hang on. */
export function isAccess({ kind }: Slot): boolean {
  return entryKind(kind).nature === "access" || entryKind(kind).nature === "object";
}

/** Whether a plan shows it among the changes, and reports it when it stays behind. */
export function isWorthListing(slot: Slot): boolean {
  return isAccess(slot) || entryKind(slot.kind).listed === true;
}

export function isMandatoryDocument({ kind }: Slot): boolean {
  return entryKind(kind).mandatory === true;
}
