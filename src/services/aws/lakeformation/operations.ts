import { groupBy } from "../../../core/collections.ts";
import type { Slot } from "../../../core/entry.ts";
import {
  ADD_AND_REMOVE,
  AWS_ACCOUNT,
  type DeclaredName,
  declaredName,
  type ForcedRevoke,
  GRANTS_FIRST,
  NO_LOOKUPS,
  type PendingWrites,
  type ServiceOperations,
} from "../../operations.ts";
import { ALL_TABLES, SETTINGS, targetOf } from "./model.ts";

const SAME_COLUMNS = "Lake Formation refuses the new grant while this one is on the same table's columns.";

export const lakeOperations: ServiceOperations = {
  order: { ...GRANTS_FIRST, forcedFirst: columnConflicts },
  target: AWS_ACCOUNT,
  lookups: NO_LOOKUPS,
  vocabulary: { patterns: [/lake[-_]?formation/i], namesOf, isUnmistakable: () => false },
  verbs: () => ADD_AND_REMOVE,
  isIgnored: () => false,
};

/** One principal cannot hold two different sets of a table's columns, or some columns and the whole table. */
function columnConflicts({ puts, removals }: PendingWrites): ForcedRevoke[] {
  const arriving = groupBy(puts.flatMap(tableGrant), ({ holder }) => holder);
  return removals
    .flatMap(tableGrant)
    .filter((old) =>
      arriving.get(old.holder)?.some(({ slot, isColumns }) => slot.on !== old.slot.on && (isColumns || old.isColumns)),
    )
    .map(({ slot }) => ({ slot, reason: SAME_COLUMNS }));
}

/** For a grant on a table or its columns, `holder` names the principal and the table. */
function tableGrant(slot: Slot) {
  const target = slot.kind === "lake-grant" || slot.kind === "lake-grant-option" ? targetOf(slot) : undefined;
  if (target?.type !== "table" && target?.type !== "columns") return [];
  const holder = [slot.place, target.catalog, target.database, target.table, slot.item[0]].join();
  return [{ slot, isColumns: target.type === "columns", holder }];
}

function namesOf(slot: Slot): DeclaredName[] {
  const principal = declaredName(slot.item[slot.kind === "lake-default" ? 1 : 0] ?? "", /principal|admins|owners/);
  const target = slot.on === SETTINGS ? {} : targetOf(slot);
  const parts = Object.entries(target).filter(
    ([key, value]) => /^(database|table|arn)$/.test(key) && value !== ALL_TABLES,
  );
  return [principal, ...parts.map(([, value]) => declaredName(String(value), /database|table|name|arn/))];
}
