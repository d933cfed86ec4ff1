import { groupBy, uniqueBy } from "../../core/collections.ts";
import { isObjectEntry, keyOf, objectKey } from "../../core/entry.ts";
import { hashOf } from "../../core/json.ts";
import { entryKind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import { losesAccess } from "../../policy/document.ts";
import { requires } from "../../services/entries.ts";

const DIGEST_LENGTH = 12;

/** In the order that they are made. */
const STAGES = [
  "adoption",
  "forced",
  "new object",
  "grant",
  "narrowing",
  "grant of a narrowed policy",
  "revoke",
  "deleted object",
  "deleted policy",
] as const;

/** An edit of a document that takes access away is a revoke, although it is written as a grant is. */
export function narrows({ action, entry, before }: Operation): boolean {
  return (
    action === "put" &&
    before !== undefined &&
    entryKind(entry.kind).document === true &&
    losesAccess(before, entry.value)
  );
}

/** Sorted by stage, and otherwise left in their order. */
export function inStages(operations: readonly Operation[]): Operation[] {
  const narrowed = new Set(operations.filter(narrows));
  const policies = new Set(
    [...narrowed].filter(({ entry }) => entry.kind === "policy-document").map(({ entry }) => objectKey(entry)),
  );
  function stageOf(operation: Operation): (typeof STAGES)[number] {
    const { action, entry, goesFirst } = operation;
    if (action === "adopt") return "adoption";
    if (goesFirst) return "forced";
    if (action === "put") {
      if (isObjectEntry(entry)) return "new object";
      if (narrowed.has(operation)) return "narrowing";
      // A new holder must never have what the policy's old document allowed.
      const waits = entry.kind === "attachment" && requires(entry).some((needed) => policies.has(objectKey(needed)));
      return waits ? "grant of a narrowed policy" : "grant";
    }
    if (!isObjectEntry(entry)) return "revoke";
    // A policy may still be the boundary of a role that goes with it.
    return entry.kind === "policy" ? "deleted policy" : "deleted object";
  }
  const rank = (operation: Operation) => STAGES.indexOf(stageOf(operation));
  return operations.toSorted((a, b) => rank(a) - rank(b));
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
  const marked = distinct
    .map((operation) =>
      isContested(operation)
        ? { ...operation, withheld: operation.withheld ?? "Two projects disagree about it." }
        : operation,
    )
    .sort((a, b) => (keyOf(a.entry) < keyOf(b.entry) ? -1 : 1));
  return inStages(marked);
}

export function digestOf(operations: readonly Operation[]): string {
  return hashOf(
    operations.map(({ id, mode, leftover, withheld, goesFirst }) => [id, mode, leftover, !withheld, !goesFirst]),
    DIGEST_LENGTH,
  );
}
