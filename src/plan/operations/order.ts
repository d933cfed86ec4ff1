/**
 * Puts operations in an order in which nobody ever lacks access that both base and head declare, or holds access that
 * neither does. To swap a role's policy, the new one is attached first and the old one detached after. A service can
 * force a revoke to the front, as when the role is at its quota of attachments.
 */
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { type Entry, isObjectEntry, keyOf, objectKey } from "../../core/entry.ts";
import { hashOf } from "../../core/json.ts";
import { entryKind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import type { State } from "../../core/state.ts";
import { losesAccess } from "../../policy/document.ts";
import { serviceOf } from "../../services/index.ts";
import { limitFor } from "../../services/limits.ts";

const DIGEST_LENGTH = 12;

/** In the order that they are made. */
const STAGES = [
  "adoption",
  "forced",
  "new object",
  "grant",
  "narrowing",
  "grant of a narrowed document",
  "revoke",
  "deleted object",
  "object deleted last",
] as const;

/** An edit of a document that takes access away is a revoke, although it is written as a grant is. */
export function narrows({ action, entry, before }: Operation): boolean {
  return (
    action === "put" &&
    before !== undefined &&
    entryKind(entry.kind).document !== false &&
    losesAccess(before, entry.value)
  );
}

/** The revokes that the cloud will not let wait until after the grants: the reason for each, by its slot's key. */
export function forcedFirst(puts: readonly Entry[], removals: readonly Entry[], before: State): Map<string, string> {
  const forced = unique(puts.map(serviceOf)).flatMap((service) => {
    const isOwn = (entry: Entry) => serviceOf(entry) === service;
    return service.operations.order.forcedFirst({
      puts: puts.filter(isOwn),
      removals: removals.filter(isOwn),
      before,
      limitFor: (slot) => limitFor(before, slot),
    });
  });
  return new Map(forced.map(({ slot, reason }) => [keyOf(slot), reason]));
}

/** Sorted by stage, and otherwise left in their order. */
export function inStages(operations: readonly Operation[]): Operation[] {
  const narrowed = new Set(operations.filter(narrows));
  const narrowedObjects = new Set([...narrowed].map(({ entry }) => objectKey(entry)));
  function stageOf(operation: Operation): (typeof STAGES)[number] {
    const { action, entry, goesFirst } = operation;
    const { order } = serviceOf(entry).operations;
    if (action === "adopt") return "adoption";
    if (goesFirst) return "forced";
    if (action === "put") {
      if (isObjectEntry(entry)) return "new object";
      if (narrowed.has(operation)) return "narrowing";
      // A new holder must never have what the policy's old document allowed.
      const waits = order.attachedDocuments(entry).some((object) => narrowedObjects.has(objectKey(object)));
      return waits ? "grant of a narrowed document" : "grant";
    }
    if (!isObjectEntry(entry)) return "revoke";
    return order.isDeletedLast(entry) ? "object deleted last" : "deleted object";
  }
  const rank = (operation: Operation) => STAGES.indexOf(stageOf(operation));
  return operations.toSorted((a, b) => rank(a) - rank(b));
}

/**
 * Merges the operations of all project groups into one ordered list. Two groups can write one slot when their
 * environments are planned against the same account. If they disagree about it, neither operation is applied.
 */
export function inOrder(operations: readonly Operation[]): Operation[] {
  const notAppliedFirst = operations.toSorted((a, b) => Number(!a.withheld) - Number(!b.withheld));
  const distinct = uniqueBy(notAppliedFirst, ({ id }) => id);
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
