import { objectKey, type Scope, type Slot } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { code } from "../../core/text.ts";
import { objectOfArn, objectSlot } from "../../services/aws/iam/model.ts";
import { SETTINGS, targetOf } from "../../services/aws/lakeformation/model.ts";
import { describe } from "../../services/entries.ts";
import { bucketEntry, bucketObject } from "../../services/google/model.ts";
import type { Inventory } from "../../store/examples.ts";

export type Owned = Pick<Inventory, "objects" | "scaffolds">;

export function bucketSlots({ scaffolds }: Pick<Owned, "scaffolds">): Slot[] {
  return scaffolds.flatMap(({ type, name }) => (type === "bucket" ? [bucketEntry(bucketObject(name))] : []));
}

/** Gives a function that names what a write to a scope would change beyond these objects, if anything. */
export function trespassOf(owned: Owned): (scope: Scope) => string | undefined {
  const keys = new Set([...owned.objects, ...bucketSlots(owned)].map(objectKey));
  const foreign = (slot: Slot) => (keys.has(objectKey(slot)) ? undefined : describe(slot).object);

  return ({ kind, place, on, item }) => {
    const [first = ""] = item;
    if (on === undefined) {
      const policy = kind === "attachment" ? objectOfArn(first) : undefined;
      const isOwn = policy !== undefined && !foreign(objectSlot(policy.account, policy.on));
      return isOwn ? undefined : `every holder of ${code(first)}`;
    }
    const slot = { kind, place, on, item };
    if (entryKind(kind).service === "lakeformation")
      return isOnOwnDatabase(slot, owned) ? undefined : lakeTargetOf(slot);
    const member = kind === "membership" && first ? foreign(objectSlot(place, `user/${first}`)) : undefined;
    return foreign(slot) ?? member;
  };
}

function isOnOwnDatabase(slot: Slot, { scaffolds }: Owned): boolean {
  const target = slot.on === SETTINGS ? undefined : targetOf(slot);
  if (!target || !("database" in target) || target.catalog !== undefined) return false;
  return scaffolds.some((own) => own.type === "database" && own.place === slot.place && own.name === target.database);
}

function lakeTargetOf(slot: Slot): string {
  const catalog = slot.on === SETTINGS ? undefined : targetOf(slot).catalog;
  return describe(slot).object + (catalog === undefined ? "" : ` in the catalog of account ${code(catalog)}`);
}
