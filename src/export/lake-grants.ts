import { groupBy, unique } from "../core/collections.ts";
import { type Entry, objectKey } from "../core/entry.ts";
import { shortName } from "../policy/arn.ts";
import { type LakeTarget, SETTINGS, targetOf } from "../services/aws/lakeformation/model.ts";
import { firstItem, type Inventory } from "./inventory.ts";

/** All that one principal holds on one target. Every tool needs that in one resource, or two would fight. */
export interface LakeGrant {
  readonly entry: Entry;
  readonly target: LakeTarget;
  readonly principal: string;
  readonly permissions: readonly string[];
  readonly grantable: readonly string[];
  /** Words to name its resource by. */
  readonly title: string;
}

export function isLakeGrant({ kind }: Entry): boolean {
  return kind === "lake-grant" || kind === "lake-grant-option";
}

export function holdingKey(entry: Entry): string {
  return `${objectKey(entry)} ${firstItem(entry)}`;
}

export function lakeGrantOf(entries: readonly [Entry, ...Entry[]]): LakeGrant {
  const [entry] = entries;
  const named = (kind: string) => entries.filter((one) => one.kind === kind).map(({ item }) => item[1] ?? "");
  const [target, principal] = [targetOf(entry), firstItem(entry)];
  const where = "database" in target ? [target.database, "table" in target ? target.table : ""] : [target.type];
  return {
    entry,
    target,
    principal,
    permissions: named("lake-grant"),
    grantable: named("lake-grant-option"),
    title: [shortName(principal), ...where].join(" "),
  };
}

export function lakeGrantsOf(entries: readonly Entry[]): LakeGrant[] {
  return [...groupBy(entries, holdingKey).values()].map(lakeGrantOf);
}

/** The permissions that each principal gets on a new database or table, from entries of one of the two. */
export function defaultPermissions(entries: readonly Entry[]): { principal: string; permissions: string[] }[] {
  return [...groupBy(entries, ({ item }) => item[1] ?? "")].map(([principal, own]) => ({
    principal,
    permissions: own.map(({ item }) => item[2] ?? ""),
  }));
}

/** Where the export has data lake settings, be it only to say that a list is empty. */
export function settingsPlaces(inventory: Inventory): string[] {
  const scopes = [...inventory.access.entries, ...inventory.owned()];
  return unique(scopes.filter(({ on }) => on === SETTINGS).map(({ place }) => place));
}
