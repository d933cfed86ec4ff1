import { type Entry, keyOf, objectKey, type Slot } from "../../../core/entry.ts";
import { splitPlace } from "../../../core/places.ts";
import { commandOptions, type LiveGrant, type ServiceDrift, type UnmanagedContext } from "../../drift.ts";
import { objectOfArn } from "../iam/model.ts";
import { adminScopes, GRANT_KINDS, grantKey, isAdminsRight, isLakeGrant, lakeGrantOf } from "./grants.ts";
import { IAM_ALLOWED_PRINCIPALS, SETTINGS, targetOf } from "./model.ts";
import { resourceOf } from "./resource.ts";

/** A grant on some of a table's columns has the table as its subject. */
function subjectKey(slot: Slot): string {
  const target = isLakeGrant(slot) ? targetOf(slot) : undefined;
  return target && "table" in target
    ? JSON.stringify([slot.place, target.catalog, target.database, target.table])
    : objectKey(slot);
}

/** Equal for two ARNs of one role, whatever their path and case. */
function principalKey(arn: string): string {
  const named = objectOfArn(arn);
  return named ? objectKey({ kind: "role", place: named.account, on: named.on, item: [] }) : arn;
}

function isUnmanaged(entry: Entry, { cloud, actors, isOwned, isDeclared }: UnmanagedContext): boolean {
  // The administrators are watched only in order to recognise their implicit rights.
  if (!isLakeGrant(entry)) return isOwned;
  const [principal = ""] = entry.item;
  // Whoever creates a database or table is given every right on it.
  const isCreatorsRight = !isOwned && actors.some((actor) => principalKey(actor) === principalKey(principal));
  return !isCreatorsRight && !isAdminsRight(entry, cloud) && !isDeclared({ ...entry, item: [principal, "ALL"] });
}

function objectNames({ on }: Slot): string[] {
  const target = on === SETTINGS ? undefined : targetOf({ on });
  if (!target || !("database" in target)) return [];
  return "table" in target ? [target.database, `${target.database}.${target.table}`] : [target.database];
}

function removalCommand({ entries }: LiveGrant): string[] | undefined {
  if (!isLakeGrant(entries[0])) return undefined;
  const { account, region = "" } = splitPlace(entries[0]);
  const { target, principal, permissions, grantable } = lakeGrantOf(entries);
  const resource = JSON.stringify(resourceOf(target, account));
  return [
    ...["aws", "lakeformation", "revoke-permissions"],
    ...commandOptions({ region, principal: JSON.stringify({ DataLakePrincipalIdentifier: principal }), resource }),
    ...["--permissions", ...(permissions.length > 0 ? permissions : ["[]"])],
    ...(grantable.length > 0 ? ["--permissions-with-grant-option", ...grantable] : []),
  ];
}

export const lakeDrift: ServiceDrift = {
  // A grant on some of a table's columns is on another object than the table, so only a whole listing finds it.
  watch: ({ kind, place }) =>
    isLakeGrant({ kind }) ? [...GRANT_KINDS.map((kind) => ({ kind, place, item: [] })), ...adminScopes(place)] : [],
  subjectKey,
  grantKey: (entry) => (isLakeGrant(entry) ? grantKey(entry) : keyOf(entry)),
  isAutomatic: (entry) => isLakeGrant(entry) && entry.item[0] === IAM_ALLOWED_PRINCIPALS,
  isUnmanaged,
  objectNames,
  removalCommand,
};
