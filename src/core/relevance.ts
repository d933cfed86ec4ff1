import type { Slot } from "./entry.ts";
import { entryKind } from "./kind.ts";

/** A grant, or an object that grants hang on. */
export function isAccess({ kind }: Slot): boolean {
  return entryKind(kind).nature === "access" || entryKind(kind).nature === "object";
}

/** A thumbprint grants nothing, but one that stays behind has a rule of its own. */
export function isWorthListing(slot: Slot): boolean {
  return isAccess(slot) || slot.kind === "thumbprint";
}

/** A role always has a trust policy, and a policy a document. They come and go with their object. */
export function isMandatoryDocument({ kind }: Slot): boolean {
  return kind === "trust" || kind === "policy-document";
}
