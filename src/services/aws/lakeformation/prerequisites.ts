/** The targets that other resources create. A grant on one works although the cloud does not have it yet. */
import { lowerCase, mayEqual, symbol } from "../../../core/symbol.ts";
import type { Prerequisite } from "../../service-types.ts";
import { ALL_TABLES, type LakeTarget, targetOf } from "./model.ts";

const same = (a: string, b: string) => mayEqual(lowerCase(a), lowerCase(b));

function creating(fields: string[], creates: (target: LakeTarget, ...values: string[]) => boolean): Prerequisite {
  return { fields, creates: (slot, values) => slot.kind === "lake-target" && creates(targetOf(slot), ...values) };
}

const database = (field: string) =>
  creating(
    [field],
    (target, name) =>
      (target.type === "database" || (target.type === "table" && target.table === ALL_TABLES)) &&
      same(target.database, name),
  );

const table = (...fields: [database: string, name: string]) =>
  creating(
    fields,
    (target, database, name) =>
      (target.type === "table" || target.type === "columns") &&
      same(target.database, database) &&
      same(target.table, name),
  );

/** A grant can be on any folder of a registered location. */
const location = creating(["arn"], (target, arn) => {
  const root = arn.replace(/\/+$/, "");
  return (
    target.type === "location" && (mayEqual(target.arn, root) || mayEqual(target.arn, `${root}/${symbol("folder")}`))
  );
});

const tag = creating(["key"], (target, key) => {
  const tags = target.type === "tag" ? [target.tag] : target.type === "tag-policy" ? target.expression : [];
  return tags.some((each) => same(each.key, key));
});

export const LAKE_PREREQUISITES: Readonly<Record<string, Prerequisite>> = {
  aws_glue_catalog_database: database("name"),
  aws_glue_catalog_table: table("database_name", "name"),
  aws_athena_database: database("name"),
  aws_lakeformation_resource: location,
  aws_lakeformation_lf_tag: tag,
  aws_lakeformation_data_cells_filter: creating([], ({ type }) => type === "cells-filter"),
  "glue.aws.upbound.io/CatalogDatabase": database("externalName"),
  "glue.aws.upbound.io/CatalogTable": table("databaseName", "externalName"),
  "glue.aws.crossplane.io/Database": database("externalName"),
  "lakeformation.aws.upbound.io/Resource": location,
};
