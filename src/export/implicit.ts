import type { Entry, Scope } from "../core/entry.ts";
import type { State } from "../core/state.ts";
import { isLakeGrant } from "../services/aws/lakeformation/grants.ts";
import { IAM_ALLOWED_PRINCIPALS, SETTINGS } from "../services/aws/lakeformation/model.ts";
import { isDefault } from "../services/entries.ts";
import { firstItem } from "../services/export/inventory.ts";
import { EDITORS, OWNERS, VIEWERS } from "../services/google/model.ts";

const DEFAULT_OBJECT_ACL = new Map([
  [OWNERS, "OWNER"],
  [EDITORS, "OWNER"],
  [VIEWERS, "READER"],
]);

/** What the cloud puts on a new bucket, database or table without being asked. */
export function isGivenUnasked(entry: Entry): boolean {
  if (entry.kind === "default-object-acl") return DEFAULT_OBJECT_ACL.get(firstItem(entry)) === entry.value;
  return isLakeGrant(entry) ? firstItem(entry) === IAM_ALLOWED_PRINCIPALS : isDefault(entry);
}

export function lakeAdminScopes(place: string): (Scope & { on: string })[] {
  return (["lake-admin", "lake-read-only-admin"] as const).map((kind) => ({ kind, place, on: SETTINGS, item: [] }));
}

/** A Lake Formation administrator's implicit rights are listed like grants, and cannot be revoked. */
export function isAdminsRight(entry: Entry, cloud: State): boolean {
  const item = [firstItem(entry)];
  return isLakeGrant(entry) && lakeAdminScopes(entry.place).some((scope) => cloud.get({ ...scope, item }));
}
