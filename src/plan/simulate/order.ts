import { groupBy } from "../../core/collections.ts";
import { isObjectEntry, keyOf } from "../../core/entry.ts";
import { requires } from "../../services/entries.ts";
import { toolOf } from "../../tools/index.ts";
import type { ResourceChange } from "../diff/resource-change.ts";
import type { PlannedWrite } from "./planned-write.ts";

export interface OrderedWrite extends PlannedWrite {
  /** Set on a removal that is not ordered against this resource's grant of the same entry, so either may win. */
  readonly racesWith?: ResourceChange;
}

/**
 * Puts one round's writes in the worst order that the tools allow: early removals, then grants, then late removals.
 * A removal is early where it can be, since that is when access is least. But if another resource grants the same
 * entry, the removal is late, since that loses the grant, unless the tool makes the grant wait for it. Objects are
 * made before the entries on them and deleted after those.
 */
export function orderWrites(writes: readonly PlannedWrite[]): {
  early: OrderedWrite[];
  grants: OrderedWrite[];
  late: OrderedWrite[];
} {
  const grants = writes.filter(({ action }) => action === "put");
  const grantsByKey = groupBy(grants, ({ entry }) => keyOf(entry));
  const removals = writes.filter(({ action }) => action === "remove");
  const removalsByKey = groupBy(removals, ({ entry }) => keyOf(entry));

  const placed = removals.map((removal): OrderedWrite => {
    const grantsOfEntry = grantsByKey.get(keyOf(removal.entry)) ?? [];
    const [otherGrant] = grantsOfEntry.filter(({ change }) => change !== removal.change);
    if (!otherGrant) return removal;
    // The old grant has to go before its object is recreated, and the new one can only be made afterwards.
    const spansRecreation = requires(removal.entry).some((object) =>
      removalsByKey.get(keyOf(object))?.some(({ change, late }) => change.action === "replace" && !late),
    );
    if (spansRecreation || grantsOfEntry.some(({ change }) => waitsFor(change, removal.change)))
      return { ...removal, late: false };
    if (!removal.late && grantsOfEntry.some(({ change }) => change === removal.change)) return removal;
    const { action, latest } = removal.change;
    const isCertain =
      waitsFor(removal.change, otherGrant.change) ||
      (action === "replace" && latest.resource.lifecycle.createBeforeDestroy);
    return { ...removal, late: true, racesWith: isCertain ? undefined : otherGrant.change };
  });

  const objectsLast = (a: PlannedWrite, b: PlannedWrite) =>
    Number(isObjectEntry(a.entry)) - Number(isObjectEntry(b.entry));
  return {
    early: placed.filter(({ late }) => !late).sort(objectsLast),
    // A deletion that restores a default can land after the write that was meant to follow it.
    grants: grants.sort((a, b) => objectsLast(b, a) || Number(!a.change.head) - Number(!b.change.head)),
    late: placed.filter(({ late }) => late).sort(objectsLast),
  };
}

/** Nothing orders the writes of two different tools. */
function waitsFor(change: ResourceChange, other: ResourceChange): boolean {
  const tool = toolOf(change.latest.project);
  return tool === toolOf(other.latest.project) && tool.applying.waitsFor(change, other);
}
