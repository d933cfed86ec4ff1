import { groupBy } from "../../core/collections.ts";
import { type Entry, keyOf, objectKey, type Slot } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import type { State } from "../../core/state.ts";
import { documentSize } from "../../policy/form.ts";
import { targetOf } from "../../services/aws/lakeformation/model.ts";
import { limitFor } from "../../services/limits.ts";
import type { PlannedWrite } from "../simulate/planned-write.ts";

const NO_ATTACHMENT_ROOM = "The quota of attached policies leaves no room for the new one until then.";
const NO_INLINE_ROOM = "The size limit of inline policies leaves no room for the rest until then.";
const SAME_COLUMNS = "Lake Formation refuses the new grant while this one is on the same table's columns.";

/** By key, the revokes that the cloud will not let wait until after the grants, and why. */
export function forcedFirst(
  puts: readonly PlannedWrite[],
  removals: readonly PlannedWrite[],
  before: State,
): Map<string, string> {
  const [added, removed] = [puts.map(({ entry }) => entry), removals.map(({ entry }) => entry)];
  const because = (reason: string, slots: readonly Slot[]) => slots.map((slot) => [keyOf(slot), reason] as const);
  return new Map([
    ...because(NO_ATTACHMENT_ROOM, makingAttachmentRoom(added, removed, before)),
    ...because(NO_INLINE_ROOM, makingInlineRoom(added, removed, before)),
    ...because(SAME_COLUMNS, columnConflicts(added, removed)),
  ]);
}

function byHolder(kind: Kind, entries: readonly Entry[]) {
  return groupBy(
    entries.filter((entry) => entry.kind === kind),
    objectKey,
  );
}

function makingAttachmentRoom(added: readonly Entry[], removed: readonly Entry[], before: State): Slot[] {
  const leaving = byHolder("attachment", removed);
  return [...byHolder("attachment", added)].flatMap(([holder, arriving]) => {
    const [{ place, on }] = arriving;
    const held = before.within({ kind: "attachment", place, on, item: [] }).length;
    const excess = held + arriving.length - limitFor(before, arriving[0]);
    return (leaving.get(holder) ?? []).slice(0, Math.max(excess, 0));
  });
}

/** An edit that shrinks an inline policy makes room as a removal does. */
function makingInlineRoom(added: readonly Entry[], removed: readonly Entry[], before: State): Slot[] {
  const size = (entry: Entry | undefined) => (entry ? documentSize(entry.value) : 0);
  const growth = (entry: Entry) => size(entry) - size(before.get(entry));
  const leaving = byHolder("inline-policy", removed);
  return [...byHolder("inline-policy", added)].flatMap(([holder, arriving]) => {
    const [{ place, on }] = arriving;
    const held = before.within({ kind: "inline-policy", place, on, item: [] });
    const peak = [...held.map(size), ...arriving.map((entry) => Math.max(growth(entry), 0))].reduce((a, b) => a + b);
    if (peak <= limitFor(before, arriving[0])) return [];
    return [...(leaving.get(holder) ?? []), ...arriving.filter((entry) => growth(entry) < 0)];
  });
}

/** One principal cannot hold two different sets of a table's columns, or some columns and the whole table. */
function columnConflicts(added: readonly Slot[], removed: readonly Slot[]): Slot[] {
  const onTables = (slots: readonly Slot[]) =>
    slots.flatMap((slot) => {
      const target = slot.kind === "lake-grant" || slot.kind === "lake-grant-option" ? targetOf(slot) : undefined;
      if (target?.type !== "table" && target?.type !== "columns") return [];
      return [
        {
          slot,
          isColumns: target.type === "columns",
          holder: [slot.place, target.catalog, target.database, target.table, slot.item[0]].join(),
        },
      ];
    });
  const arriving = groupBy(onTables(added), ({ holder }) => holder);
  return onTables(removed)
    .filter((old) =>
      arriving.get(old.holder)?.some(({ slot, isColumns }) => slot.on !== old.slot.on && (isColumns || old.isColumns)),
    )
    .map(({ slot }) => slot);
}
