import { groupBy } from "../../core/collections.ts";
import { isObjectEntry, keyOf } from "../../core/entry.ts";
import type { State } from "../../core/state.ts";
import { requires } from "../../services/entries.ts";
import type { ChangeStep, MergeOrder } from "../diff/apply-order.ts";
import type { ResourceChange } from "../diff/resource-change.ts";
import { type Deletion, examineDeletions, type WaitsFor } from "./deletions.ts";
import type { PlannedWrite } from "./planned-write.ts";

export type StepOrder = Pick<MergeOrder, "waitsFor">;

export interface OrderedWrite extends PlannedWrite, Deletion {
  /** Set on a removal that is not ordered against this resource's grant of the same entry, so either may win. */
  readonly racesWith?: ResourceChange;
}

const stepOf = ({ change, destroys }: PlannedWrite): ChangeStep => ({ change, phase: destroys ? "destroy" : "write" });

/**
 * Puts one round's writes in the worst order that the tools allow: early removals, then grants, then late removals.
 * A removal is early where it can be, since that is when access is least. But if another resource grants the same
 * entry, the removal is late, since that loses the grant, unless the tool makes the grant wait for it. Objects are
 * made before the entries on them and deleted after those, and a deletion carries what the real order puts in its way.
 */
export function orderWrites(
  writes: readonly PlannedWrite[],
  order: StepOrder,
  state: State,
): { early: OrderedWrite[]; grants: OrderedWrite[]; late: OrderedWrite[] } {
  const waitsFor: WaitsFor = (write, other) => order.waitsFor(stepOf(write), stepOf(other));
  const grants = writes.filter(({ action }) => action === "put");
  const grantsByKey = groupBy(grants, ({ entry }) => keyOf(entry));
  const deletions = examineDeletions(writes, waitsFor, state);
  const recreated = new Set(
    [...deletions]
      .filter(([{ change, late }, { collision }]) => collision || (change.action === "replace" && !late))
      .map(([{ entry }]) => keyOf(entry)),
  );

  const place = (removal: OrderedWrite): OrderedWrite => {
    const grantsOfEntry = grantsByKey.get(keyOf(removal.entry)) ?? [];
    const otherGrants = grantsOfEntry.filter(({ change }) => change !== removal.change);
    if (otherGrants.length === 0) return removal;
    // The old grant has to go before its object is recreated, and the new one can only be made afterwards.
    const spansRecreation = requires(removal.entry).some((object) => recreated.has(keyOf(object)));
    if (spansRecreation || grantsOfEntry.some((grant) => waitsFor(grant, removal))) return { ...removal, late: false };
    if (!removal.late && otherGrants.length < grantsOfEntry.length) return removal;
    // The instances of a block start together, so a destroy that waits for one of them comes after all in practice.
    const { action, latest } = removal.change;
    const isLast = action === "replace" && latest.resource.lifecycle.createBeforeDestroy;
    const racing = isLast ? undefined : otherGrants.find((grant) => !waitsFor(removal, grant));
    return { ...removal, late: true, racesWith: racing?.change };
  };
  const placed = writes
    .filter(({ action }) => action === "remove")
    .map((removal) => place(deletions.has(removal) ? { ...removal, ...deletions.get(removal) } : removal));

  const objectsLast = (a: PlannedWrite, b: PlannedWrite) =>
    Number(isObjectEntry(a.entry) || !!a.withParent) - Number(isObjectEntry(b.entry) || !!b.withParent);
  return {
    early: placed.filter(({ late }) => !late).sort(objectsLast),
    // A deletion that restores a default can land after the write that was meant to follow it.
    grants: grants.sort((a, b) => objectsLast(b, a) || Number(!a.change.head) - Number(!b.change.head)),
    late: placed.filter(({ late }) => late).sort(objectsLast),
  };
}
