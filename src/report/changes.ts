import { groupBy } from "../core/collections.ts";
import type { Change, Presence } from "../plan/index.ts";

export const PRESENCE_WORDS: Readonly<Record<Presence, string>> = {
  yes: "yes",
  no: "no",
  old: "old value",
  new: "new value",
  varies: "varies",
};

/** The cloud will not hold what the code says. */
export function differsFromCode({ declared, after }: Change): boolean {
  return declared !== after;
}

/** Rows of one object stay together, and objects with a surprise come first. */
export function inReadingOrder(changes: readonly Change[]): Change[] {
  return [...groupBy(changes, ({ object }) => object).values()]
    .sort((a, b) => Number(b.some(differsFromCode)) - Number(a.some(differsFromCode)))
    .flat();
}
