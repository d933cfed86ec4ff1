import { unique } from "../../../../core/collections.ts";
import { splitPlace } from "../../../../core/places.ts";
import type { Attributes, Block } from "../../../../hcl/write.ts";
import { firstItem } from "../../../export/inventory.ts";
import { type Module, regionOf } from "../../../export/module.ts";
import { unlessEmpty } from "../../../export/objects.ts";
import { defaultPermissions, lakeGrantsOf, settingsPlaces } from "../grants.ts";
import { ALL_TABLES, type LakeTarget, SETTINGS, type TagMatch } from "../model.ts";

export function addLakeFormation(module: Module): void {
  const { inventory } = module;
  for (const place of settingsPlaces([...inventory.access.entries, ...inventory.owned()])) addSettings(module, place);
  const grants = lakeGrantsOf([...inventory.takeAll("lake-grant"), ...inventory.takeAll("lake-grant-option")]);
  for (const { entry, target, principal, permissions, grantable, title } of grants) {
    const ownsOptions = inventory.owns({ ...entry, kind: "lake-grant-option", item: [principal] });
    module.add({
      type: "aws_lakeformation_permissions",
      name: title,
      attributes: {
        region: regionOf(entry),
        principal: module.arn(principal),
        permissions: unique([...permissions, ...(permissions.includes("ALL") ? [] : grantable)]),
        permissions_with_grant_option: ownsOptions ? grantable : unlessEmpty(grantable),
        ...(target.type === "catalog" && { catalog_id: target.catalog, catalog_resource: true }),
      },
      blocks: targetBlocks(target, splitPlace(entry).account),
      holds: [entry],
    });
  }
}

function targetBlocks(target: LakeTarget, account: string): Block[] {
  const block = (type: string, attributes: Attributes, blocks?: Block[]) => [
    { type, attributes: { catalog_id: target.catalog, ...attributes }, blocks },
  ];
  const match = ({ key, values }: TagMatch) => ({ key, values });
  switch (target.type) {
    case "catalog":
      return [];
    case "database":
      return block("database", { name: target.database });
    case "table": {
      const which = target.table === ALL_TABLES ? { wildcard: true } : { name: target.table };
      return block("table", { database_name: target.database, ...which });
    }
    case "columns": {
      const { database, table, columns, excluded } = target;
      const which = excluded ? { wildcard: true, excluded_column_names: columns } : { column_names: columns };
      return block("table_with_columns", { database_name: database, name: table, ...which });
    }
    case "location":
      return block("data_location", { arn: target.arn });
    case "tag":
      return block("lf_tag", match(target.tag));
    case "tag-policy": {
      const expressions = target.expression.map((tag) => ({ type: "expression", attributes: match(tag) }));
      return block("lf_tag_policy", { resource_type: target.resourceType }, expressions);
    }
    case "cells-filter": {
      const { catalog = account, database, table, name } = target;
      const attributes = { table_catalog_id: catalog, database_name: database, table_name: table, name };
      return [{ type: "data_cells_filter", attributes }];
    }
  }
}

function addSettings(module: Module, place: string): void {
  const { inventory } = module;
  const settings = { place, on: SETTINGS };
  const list = (kind: "lake-admin" | "lake-read-only-admin" | "lake-trusted-owner") => {
    const ids = inventory.take(kind, settings).map((entry) => module.arn(firstItem(entry)));
    return inventory.owns({ kind, ...settings, item: [] }) ? ids : unlessEmpty(ids);
  };
  const defaults = ["database", "table"].flatMap((type): Block[] => {
    const grants: Attributes[] = defaultPermissions(inventory.take("lake-default", settings, type));
    // An empty block says that there are none. Without a block, the defaults are left alone.
    if (grants.length === 0 && inventory.owns({ kind: "lake-default", ...settings, item: [type] })) grants.push({});
    return grants.map((attributes) => ({ type: `create_${type}_default_permissions`, attributes }));
  });
  module.add({
    type: "aws_lakeformation_data_lake_settings",
    name: regionOf(settings) ?? "",
    attributes: {
      region: regionOf(settings),
      admins: list("lake-admin"),
      read_only_admins: list("lake-read-only-admin"),
      trusted_resource_owners: list("lake-trusted-owner"),
    },
    blocks: defaults,
    holds: inventory.access.entries.filter((entry) => entry.place === place && entry.on === SETTINGS),
  });
}
