/**
 * Lake Formation's entries. The place is `ACCOUNT/REGION`. A grant is on its target, encoded by `targetObject`; the
 * data lake settings are on `settings`. Every value is true.
 *
 * | kind                             | item                                         |
 * | -------------------------------- | -------------------------------------------- |
 * | lake-grant, lake-grant-option    | principal, permission                        |
 * | lake-admin, lake-read-only-admin | principal                                    |
 * | lake-default                     | `database` or `table`, principal, permission |
 * | lake-trusted-owner               | account                                      |
 * | lake-target                      | (the database or table exists)               |
 *
 * The service lists `SELECT` on a table as a row on all its columns. Here it is a grant on the table.
 */
import { unique } from "../../../core/collections.ts";
import type { Entry, Slot } from "../../../core/entry.ts";
import { stableJson } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { splitPlace } from "../../../core/places.ts";
import { lowerCase } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { shortName } from "../../../policy/arn.ts";
import type { ServiceModel } from "../../service.ts";
import { principalSpellings } from "../iam/affected.ts";

export const SETTINGS = "settings";
/** The principal that leaves control to IAM. New databases and tables grant it `ALL` until the settings say otherwise. */
export const IAM_ALLOWED_PRINCIPALS = "IAM_ALLOWED_PRINCIPALS";
/** The table name that stands for every table of a database. */
export const ALL_TABLES = "*";

export interface TagMatch {
  readonly key: string;
  readonly values: readonly string[];
}

/** `catalog` is given only when it is not the place's own account. */
export type LakeTarget = { readonly catalog?: string } & (
  | { readonly type: "catalog" }
  | { readonly type: "database"; readonly database: string }
  | { readonly type: "table"; readonly database: string; readonly table: string }
  | {
      readonly type: "columns";
      readonly database: string;
      readonly table: string;
      readonly columns: readonly string[];
      /** `columns` are the ones left out. */
      readonly excluded: boolean;
    }
  | { readonly type: "location"; readonly arn: string }
  | { readonly type: "tag"; readonly tag: TagMatch }
  | { readonly type: "tag-policy"; readonly resourceType: string; readonly expression: readonly TagMatch[] }
  | { readonly type: "cells-filter"; readonly database: string; readonly table: string; readonly name: string }
);

const names = (list: readonly string[]) => unique(list.map(lowerCase)).sort();
const tagMatch = ({ key, values }: TagMatch): TagMatch => ({ key: lowerCase(key), values: names(values) });

/** The service lower-cases names and returns lists in any order. */
function canonicalTarget(target: LakeTarget): LakeTarget {
  switch (target.type) {
    case "catalog":
    case "location":
      return target;
    case "database":
      return { ...target, database: lowerCase(target.database) };
    case "tag":
      return { ...target, tag: tagMatch(target.tag) };
    case "tag-policy":
      return { ...target, expression: target.expression.map(tagMatch).sort((a, b) => (a.key < b.key ? -1 : 1)) };
  }
  const table = { database: lowerCase(target.database), table: lowerCase(target.table) };
  if (target.type !== "columns") return { ...target, ...table };
  if (target.excluded && target.columns.length === 0) return { type: "table", catalog: target.catalog, ...table };
  return { ...target, ...table, columns: names(target.columns) };
}

export function targetObject(place: string, target: LakeTarget): string {
  const catalog = target.catalog === splitPlace({ place }).account ? undefined : target.catalog;
  return stableJson({ ...canonicalTarget(target), catalog });
}

export function targetOf(slot: Pick<Slot, "on">): LakeTarget {
  return JSON.parse(slot.on) as LakeTarget;
}

export function lakeEntry(kind: Kind, place: string, on: string, item: readonly string[]): Entry {
  return { kind, place, on, item, value: true };
}

function describeTarget(target: LakeTarget): string {
  const tag = ({ key, values }: TagMatch) => `${key}=${values.join(",")}`;
  switch (target.type) {
    case "catalog":
      return "the data catalog";
    case "database":
      return `database ${code(target.database)}`;
    case "table":
      return `table ${code(`${target.database}.${target.table}`)}`;
    case "columns": {
      const which = target.excluded ? "all columns but" : "columns";
      return `${which} ${code(target.columns.join(", "))} of table ${code(`${target.database}.${target.table}`)}`;
    }
    case "location":
      return `data location ${code(target.arn)}`;
    case "tag":
      return `LF-tag ${code(tag(target.tag))}`;
    case "tag-policy":
      return `each ${target.resourceType === "DATABASE" ? "database" : "table"} tagged ${code(target.expression.map(tag).join(" "))}`;
    case "cells-filter":
      return `cell filter ${code(target.name)} of table ${code(`${target.database}.${target.table}`)}`;
  }
}

const who = (principal = "") => code(shortName(principal));

const WHAT: Partial<Record<Kind, (item: readonly string[]) => string>> = {
  "lake-grant": ([principal, permission = ""]) => `${code(permission)} for ${who(principal)}`,
  "lake-grant-option": ([principal, permission = ""]) => `the right of ${who(principal)} to grant ${code(permission)}`,
  "lake-admin": ([principal]) => `administrator ${who(principal)}`,
  "lake-read-only-admin": ([principal]) => `read-only administrator ${who(principal)}`,
  "lake-default": ([type, principal, permission = ""]) =>
    `${code(permission)} for ${who(principal)} on each new ${type}`,
  "lake-trusted-owner": ([account]) => `trusted resource owner ${who(account)}`,
};

export const lakeModel: ServiceModel = {
  describe: (slot) => ({
    object: slot.on === SETTINGS ? "the data lake settings" : describeTarget(targetOf(slot)),
    what: WHAT[slot.kind]?.(slot.item) ?? "exists",
  }),

  requires({ kind, place, on }) {
    return kind === "lake-grant" || kind === "lake-grant-option" ? [{ kind: "lake-target", place, on, item: [] }] : [];
  },

  affected({ kind, item }) {
    const principal = item[kind === "lake-default" ? 1 : 0];
    return { names: principal === undefined ? [] : principalSpellings(principal) };
  },

  initial: ({ kind, place, item: [type = ""] }) =>
    kind === "lake-default" ? [lakeEntry(kind, place, SETTINGS, [type, IAM_ALLOWED_PRINCIPALS, "ALL"])] : [],
  isDefault: ({ kind, item }) => kind === "lake-default" && item[1] === IAM_ALLOWED_PRINCIPALS,
};
