import { groupBy, unique } from "../../../core/collections.ts";
import { type Entry, objectKey, type Scope, type Slot } from "../../../core/entry.ts";
import type { Kind } from "../../../core/kind.ts";
import type { State } from "../../../core/state.ts";
import { shortName } from "../../../policy/arn.ts";
import { type LakeTarget, SETTINGS, targetOf } from "./model.ts";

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

export const GRANT_KINDS: readonly Kind[] = ["lake-grant", "lake-grant-option"];

export function isLakeGrant({ kind }: Pick<Entry, "kind">): boolean {
  return GRANT_KINDS.includes(kind);
}

export function adminScopes(place: string): Slot[] {
  return (["lake-admin", "lake-read-only-admin"] as const).map((kind) => ({ kind, place, on: SETTINGS, item: [] }));
}

/** An administrator's implicit rights are listed like grants, and cannot be revoked. */
export function isAdminsRight(entry: Entry, cloud: State): boolean {
  const item = [principalOf(entry)];
  return isLakeGrant(entry) && adminScopes(entry.place).some((scope) => cloud.get({ ...scope, item }));
}

const principalOf = ({ item: [principal = ""] }: Entry) => principal;

export function grantKey(entry: Entry): string {
  return `${objectKey(entry)} ${principalOf(entry)}`;
}

export function lakeGrantOf(entries: readonly [Entry, ...Entry[]]): LakeGrant {
  const [entry] = entries;
  const named = (kind: string) => entries.filter((one) => one.kind === kind).map(({ item }) => item[1] ?? "");
  const [target, principal] = [targetOf(entry), principalOf(entry)];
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
  return [...groupBy(entries, grantKey).values()].map(lakeGrantOf);
}

/** The permissions that each principal gets on a new database or table, from entries of one of the two. */
export function defaultPermissions(entries: readonly Entry[]): { principal: string; permissions: string[] }[] {
  return [...groupBy(entries, ({ item }) => item[1] ?? "")].map(([principal, own]) => ({
    principal,
    permissions: own.map(({ item }) => item[2] ?? ""),
  }));
}

/** The places whose data lake settings these are part of. */
export function settingsPlaces(scopes: readonly Scope[]): string[] {
  return unique(scopes.filter(({ on }) => on === SETTINGS).map(({ place }) => place));
}
