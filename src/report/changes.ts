import { groupBy } from "../core/collections.ts";
import type { Change } from "../plan/index.ts";

/** What becomes of the entry, and what the code says where that is something else. */
export function outcomeOf({ now, declared, after }: Change): string {
  if (after === "varies") return "varies from run to run";
  if (declared === after) return after === "no" ? "removed" : now === "no" ? "added" : "edited";
  if (after === "no") return `${now === "no" ? "not added" : "removed"}, though the code declares it`;
  if (declared === "no") return `${now === "no" ? "added" : "stays"}, though the code drops it`;
  return "unchanged, though the code edits it";
}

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
