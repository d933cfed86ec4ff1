/** Where to look for access that nothing declares: on each object that the manifests create or put grants on. */
import { type Entry, objectKey, type Scope, type Slot, splitObject } from "../core/entry.ts";
import type { Kind } from "../core/kind.ts";
import { lakeAdminScopes } from "../export/implicit.ts";
import type { ResourceChange } from "../plan/index.ts";
import { targetOf } from "../services/aws/lakeformation/model.ts";
import { wantsOf } from "../tools/claims.ts";

const POLICIES: readonly Kind[] = ["attachment", "inline-policy"];
const BUCKET: readonly Kind[] = ["bucket-binding", "default-object-acl"];
const LAKE: readonly Kind[] = ["lake-grant", "lake-grant-option"];

/** By the kind that is declared. Putting a user in a group does not make that group this repository's. */
const WATCHED: Partial<Record<Kind, readonly Kind[]>> = {
  role: POLICIES,
  user: POLICIES,
  group: [...POLICIES, "membership"],
  attachment: POLICIES,
  "inline-policy": POLICIES,
  bucket: BUCKET,
  "bucket-binding": BUCKET,
  "default-object-acl": BUCKET,
};

function scopesAround({ kind, place, on }: Entry): Scope[] {
  // A grant on some of a table's columns is on another object than the table, so only a whole listing finds it.
  if (LAKE.includes(kind)) return [...LAKE.map((kind) => ({ kind, place, item: [] })), ...lakeAdminScopes(place)];
  const groups: Scope[] = kind === "user" ? [{ kind: "membership", place, item: [splitObject(on)[1]] }] : [];
  return [...(WATCHED[kind] ?? []).map((kind) => ({ kind, place, on, item: [] })), ...groups];
}

export function watchedScopes({ desired }: ResourceChange): Scope[] {
  return wantsOf(desired).flatMap(scopesAround);
}

/** The same for every entry on one role, bucket or table, grants on the table's columns included. */
export function subjectOf(slot: Slot): string {
  if (!LAKE.includes(slot.kind)) return objectKey(slot);
  const target = targetOf(slot);
  return "table" in target
    ? JSON.stringify([slot.place, target.catalog, target.database, target.table])
    : objectKey(slot);
}
