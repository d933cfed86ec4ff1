/**
 * Whether a principal holds a Lake Formation permission, for guards and `who-can`. A request is a permission and the Glue
 * ARN of a database or table: `SELECT` on `arn:aws:glue:*:*:table/sales/*`.
 */
import { groupBy, memoize } from "../../../core/collections.ts";
import type { Entry, Slot } from "../../../core/entry.ts";
import { isAwsAccount, regionalPlace, splitPlace } from "../../../core/places.ts";
import type { Write } from "../../../core/rule.ts";
import { hasSymbol, lowerCase } from "../../../core/symbol.ts";
import { code, listOf } from "../../../core/text.ts";
import { all, type Tristate, toTristate } from "../../../policy/tristate.ts";
import { contains, hasWildcard, mayOverlap } from "../../../policy/wildcard.ts";
import {
  type AccessRequest,
  administratorOf,
  type Grant,
  type GraphChange,
  type GraphView,
  isAdministrator,
  type Opening,
  type Principal,
  principalKey,
} from "../../graph.ts";
import { accountAdministrator, principalNamed } from "../iam/graph/principals.ts";
import { IAM_ALLOWED_PRINCIPALS, targetOf } from "./model.ts";

type ResourceType = "database" | "table";

/**
 * Each permission, with the Glue actions that take it. Those on data go with `glue:*` alone. AWS's permissions reference
 * names the first action of each. The others read or write the same metadata, of which partitions and versions are part.
 */
const PERMISSIONS: Readonly<Record<ResourceType, Readonly<Record<string, readonly string[]>>>> = {
  database: {
    DESCRIBE: ["GetDatabase", "GetDatabases"],
    ALTER: ["UpdateDatabase"],
    DROP: ["DeleteDatabase"],
    CREATE_TABLE: ["CreateTable"],
  },
  table: {
    DESCRIBE: [
      "GetTable",
      "GetTables",
      "SearchTables",
      "GetTableVersion",
      "GetTableVersions",
      "GetPartition",
      "GetPartitions",
      "BatchGetPartition",
    ],
    SELECT: ["*"],
    INSERT: ["*"],
    DELETE: ["*"],
    ALTER: [
      "UpdateTable",
      "CreatePartition",
      "UpdatePartition",
      "DeletePartition",
      "BatchCreatePartition",
      "BatchUpdatePartition",
      "BatchDeletePartition",
    ],
    DROP: ["DeleteTable", "BatchDeleteTable"],
  },
};

/** By AWS's reference, each of these lets its holder read a table's data. */
const READS_DATA = ["SELECT", "INSERT", "DELETE"];

const GLUE_ARN = /^arn:[^:]+:glue:([^:]+):([^:]+):(database|table)\/([^/]+)(?:\/(.+))?$/;
const UNSEEN_LOCATIONS =
  "Where a table keeps its data is not read, so a Lake Formation grant is taken to reach no guarded bucket. Guard the table too.";

/** Each part may hold wildcards. */
interface GlueResource {
  readonly region: string;
  readonly account: string;
  readonly type: ResourceType;
  readonly database: string;
  readonly table: string;
}

function glueResource(arn: string): GlueResource | undefined {
  const [, region = "", account = "", type, database = "", table = "*"] = GLUE_ARN.exec(arn) ?? [];
  if (type !== "database" && type !== "table") return undefined;
  return { region, account, type, database: lowerCase(database), table: lowerCase(table) };
}

/** Undefined for an IAM action, and for any other resource. */
function soughtBy({ action, resource }: AccessRequest): GlueResource | undefined {
  return action.includes(":") ? undefined : glueResource(resource);
}

function permissionsMatching(action: string, { type }: GlueResource): string[] {
  return Object.keys(PERMISSIONS[type]).filter((permission) => contains(action, permission));
}

export async function checkLakeRequest(request: AccessRequest): Promise<true | string | undefined> {
  const sought = soughtBy(request);
  if (!sought) return undefined;
  const known = listOf(Object.keys(PERMISSIONS[sought.type]).map(code));
  return (
    permissionsMatching(request.action, sought).length > 0 || `For a ${sought.type}, the permissions are ${known}.`
  );
}

/** A pattern for the whole catalog stands for its databases and its tables. */
function partsOfCatalog(resource: string): string[] {
  const whole = /^(?:arn:[^:]+:glue:([^:]+:[^:]+:)?)?\*$/.exec(resource);
  return whole ? ["database/*", "table/*/*"].map((part) => `arn:aws:glue:${whole[1] ?? "*:*:"}${part}`) : [resource];
}

export function lakeCounterparts({ action, resource: pattern }: AccessRequest): AccessRequest[] {
  return partsOfCatalog(pattern).flatMap((resource) => {
    const type = action.includes(":") ? glueResource(resource)?.type : undefined;
    return Object.entries(type ? PERMISSIONS[type] : {})
      .filter(([, actions]) => actions.some((name) => contains(lowerCase(action), lowerCase(`glue:${name}`))))
      .map(([permission]) => ({ action: permission, resource }));
  });
}

export function lakeAdministrator(place: string): Principal {
  return administratorOf(
    place,
    "data lake",
    () => "the data lake",
    accountAdministrator(splitPlace({ place }).account),
  );
}

/** Whom a grant is to, or an administrator. */
export function listed(slot: Slot, view: GraphView): Principal {
  const [name = ""] = slot.item;
  if (name !== IAM_ALLOWED_PRINCIPALS) return principalNamed(name, splitPlace(slot).account, view);
  return { type: "lake-group", place: slot.place, name, spellings: [name], describe: () => code(name), isBroad: true };
}

/** An account or region that the manifests leave open is taken to be the one that is asked about. */
function isIn(place: string, sought: GlueResource, catalog?: string): boolean {
  const { account, region } = splitPlace({ place });
  return mayOverlap(sought.account, catalog ?? account) && (region === undefined || mayOverlap(sought.region, region));
}

function overlaps(pattern: string, name: string): Tristate {
  if (!mayOverlap(pattern, name)) return "no";
  return hasSymbol(name) && pattern !== "*" ? "maybe" : "yes";
}

function isOn(grant: Slot, sought: GlueResource, dropsTables: boolean): Tristate {
  const target = targetOf(grant);
  if (!isIn(grant.place, sought, target.catalog)) return "no";
  switch (target.type) {
    case "database":
      // A database's tables are dropped with it.
      return all([toTristate(sought.type === "database" || dropsTables), overlaps(sought.database, target.database)]);
    case "table":
    case "columns":
    case "cells-filter":
      return all([
        toTristate(sought.type === "table"),
        overlaps(sought.database, target.database),
        overlaps(sought.table, target.table),
      ]);
    // Which tags a database or table has is not read.
    case "tag-policy":
      return mayOverlap(sought.type, lowerCase(target.resourceType)) ? "maybe" : "no";
    default:
      return "no";
  }
}

/** Whoever holds any permission on something may describe it. */
function allows(grant: Slot, action: string, sought: GlueResource): Tristate {
  const [[, held = ""], wanted] = [grant.item, permissionsMatching(action, sought)];
  const given = [held, "DESCRIBE", ...(READS_DATA.includes(held) ? ["SELECT"] : [])];
  const isHeld = held === "ALL" || wanted.some((permission) => given.includes(permission));
  const dropsTables = wanted.includes("DROP") && ["ALL", "DROP"].includes(held);
  return all([isHeld ? "yes" : hasSymbol(held) ? "maybe" : "no", isOn(grant, sought, dropsTables)]);
}

/** For a grant that allows some of what is sought. `within` is a column, or the target of a grant by filter or tag. */
function coversWhole(grant: Slot, sought: GlueResource, within: string | undefined): boolean {
  const target = targetOf(grant);
  if (!("database" in target) || target.type === "cells-filter") return within === grant.on;
  const covers = (name: string, part: string) =>
    contains(name, part) || (hasSymbol([name, part]) && !hasWildcard(part));
  if (!covers(target.database, sought.database)) return false;
  if (target.type === "database") return true;
  const hasColumn =
    target.type === "table" || (within !== undefined && target.columns.includes(within) !== target.excluded);
  return hasColumn && covers(target.table, sought.table);
}

const grantsByPrincipal = memoize((view: GraphView) =>
  groupBy(view.entriesOf("lake-grant"), (entry: Entry) => principalKey(listed(entry, view))),
);

const everyGrant = (place: string) => ({ kind: "lake-grant", place, item: [] }) as const;

export function lakeGrants(principal: Principal, request: AccessRequest, view: GraphView): Grant[] {
  const sought = soughtBy(request);
  if (!sought) return [];
  if (isAwsAccount(sought.account) && !hasWildcard(sought.region))
    view.need([everyGrant(regionalPlace(sought.account, sought.region))]);
  if (isAdministrator(principal)) {
    const own = [lakeAdministrator(principal.place), accountAdministrator(principal.place)].map(principalKey);
    const administers = own.includes(principalKey(principal)) && isIn(principal.place, sought);
    return administers ? [{ describe: () => "can grant itself any permission there", isCertain: true, slots: [] }] : [];
  }
  return (grantsByPrincipal(view).get(principalKey(principal)) ?? []).flatMap((entry): Grant[] => {
    const answer = allows(entry, request.action, sought);
    const describe = () => `is granted ${code(entry.item[1] ?? "")} by Lake Formation`;
    const isPartial = !coversWhole(entry, sought, request.within);
    return answer === "no" ? [] : [{ describe, isCertain: answer === "yes", slots: [entry], isPartial }];
  });
}

export function lakeParts(principal: Principal, request: AccessRequest, view: GraphView): AccessRequest[] {
  const sought = soughtBy(request);
  if (!sought) return [];
  const narrower = (pattern: string, name = "*") => (contains(pattern, name) ? name : pattern);
  const held = lakeGrants(principal, request, view).flatMap(({ slots }) => slots);
  const parts = held.flatMap((grant) => {
    const target = targetOf(grant);
    const { account, region = sought.region } = splitPlace(grant);
    const place = `${narrower(sought.region, region)}:${narrower(sought.account, target.catalog ?? account)}`;
    const database = narrower(sought.database, "database" in target ? target.database : undefined);
    const table = narrower(sought.table, "table" in target ? target.table : undefined);
    const resource = `arn:aws:glue:${place}:${sought.type}/${database}${sought.type === "table" ? `/${table}` : ""}`;
    if (target.type === "table" || target.type === "database") return [{ resource }];
    // `*` stands for the columns that no list names.
    return (target.type === "columns" ? [...target.columns, "*"] : [grant.on]).map((within) => ({ resource, within }));
  });
  return permissionsMatching(request.action, sought).flatMap((action) =>
    [request, ...parts].map((part) => ({ ...part, action })),
  );
}

export function grantOpenings({ slot, after }: Write, { guarded, after: view }: GraphChange): Opening[] {
  if (slot.kind !== "lake-grant" || !after) return [];
  const isGuarded = guarded.some((request) => {
    const sought = soughtBy(request);
    return sought && allows(slot, request.action, sought) !== "no";
  });
  // It may have held the permission through another grant.
  if (isGuarded) view.need([everyGrant(slot.place)]);
  const reachesData = ["ALL", "SELECT", "INSERT", "DELETE", "DATA_LOCATION_ACCESS"].includes(slot.item[1] ?? "");
  const mayReachBucket = reachesData && guarded.some(({ resource }) => /^arn:[^:]+:s3:/.test(resource));
  if (!isGuarded && !mayReachBucket) return [];
  return [{ from: listed(slot, view), assumptions: mayReachBucket ? [UNSEEN_LOCATIONS] : [] }];
}
