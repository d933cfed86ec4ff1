import { groupBy, uniqueBy } from "../../access/collections.ts";
import { keyOf } from "../../access/entry.ts";
import { hashOf } from "../../access/json.ts";
import type { Operation } from "../../access/operation.ts";
import { isObjectEntry } from "../rehearsal/intent.ts";

const DIGEST_LENGTH = 12;

/** Adoptions, forced removals, new objects, grants, revokes, deleted objects. */
function stageOf({ action, entry, goesFirst }: Operation): number {
  if (action === "adopt") return 0;
  if (action === "put") return isObjectEntry(entry) ? 2 : 3;
  if (goesFirst) return 1;
  if (!isObjectEntry(entry)) return 4;
  // A policy may still be the boundary of a role that goes with it.
  return entry.kind === "policy" ? 6 : 5;
}

/** The operations of all worlds as one list. Environments that share no account can still be planned against one. */
export function inOrder(operations: readonly Operation[]): Operation[] {
  const cautiousFirst = operations.toSorted((a, b) => Number(!a.withheld) - Number(!b.withheld));
  const distinct = uniqueBy(cautiousFirst, ({ id }) => id);
  const bySlot = groupBy(
    distinct.filter(({ action }) => action !== "adopt"),
    ({ entry }) => keyOf(entry),
  );
  const isContested = ({ entry }: Operation) => (bySlot.get(keyOf(entry))?.length ?? 0) > 1;
  return distinct
    .map((operation) =>
      isContested(operation)
        ? { ...operation, withheld: operation.withheld ?? "Two projects disagree about it." }
        : operation,
    )
    .sort((a, b) => stageOf(a) - stageOf(b) || (keyOf(a.entry) < keyOf(b.entry) ? -1 : 1));
}

export function digestOf(operations: readonly Operation[]): string {
  return hashOf(
    operations.map(({ id, mode, leftover, withheld, goesFirst }) => [id, mode, leftover, !withheld, !goesFirst]),
    DIGEST_LENGTH,
  );
}
