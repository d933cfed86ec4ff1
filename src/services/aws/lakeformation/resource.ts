import type { LFTag, Resource, ResourceType } from "@aws-sdk/client-lakeformation";
import { CloudError, hasCode } from "../../failure.ts";
import { ALL_TABLES, type LakeTarget, type TagMatch } from "./model.ts";

/** The name under which the service lists a grant on every table of a database. */
const LISTED_WILDCARD = "ALL_TABLES";

const lfTag = ({ key, values }: TagMatch): LFTag => ({ TagKey: key, TagValues: [...values] });
const tagMatch = ({ TagKey = "", TagValues = [] }: LFTag): TagMatch => ({ key: TagKey, values: TagValues });

export function resourceOf(target: LakeTarget, account: string): Resource {
  const CatalogId = target.catalog;
  switch (target.type) {
    case "catalog":
      return { Catalog: { Id: CatalogId } };
    case "database":
      return { Database: { CatalogId, Name: target.database } };
    case "table": {
      const which = target.table === ALL_TABLES ? { TableWildcard: {} } : { Name: target.table };
      return { Table: { CatalogId, DatabaseName: target.database, ...which } };
    }
    case "columns": {
      const columns = [...target.columns];
      const which = target.excluded ? { ColumnWildcard: { ExcludedColumnNames: columns } } : { ColumnNames: columns };
      return { TableWithColumns: { CatalogId, DatabaseName: target.database, Name: target.table, ...which } };
    }
    case "location":
      return { DataLocation: { CatalogId, ResourceArn: target.arn } };
    case "tag":
      return { LFTag: { CatalogId, ...lfTag(target.tag) } };
    case "tag-policy": {
      const type = target.resourceType as ResourceType;
      return { LFTagPolicy: { CatalogId, ResourceType: type, Expression: target.expression.map(lfTag) } };
    }
    case "cells-filter": {
      const table = { TableCatalogId: CatalogId ?? account, DatabaseName: target.database, TableName: target.table };
      return { DataCellsFilter: { ...table, Name: target.name } };
    }
  }
}

/** Undefined for the kinds of resource that Latchkey does not model, which it then never touches. */
export function targetOfResource(resource: Resource): LakeTarget | undefined {
  const {
    Catalog,
    Database,
    Table,
    TableWithColumns,
    DataLocation,
    LFTag: tag,
    LFTagPolicy,
    DataCellsFilter,
  } = resource;
  const table = Table ?? TableWithColumns;
  if (table) {
    const name = Table?.TableWildcard || table.Name === LISTED_WILDCARD ? ALL_TABLES : (table.Name ?? "");
    const whole = { catalog: table.CatalogId, database: table.DatabaseName ?? "", table: name };
    if (!TableWithColumns) return { type: "table", ...whole };
    const { ColumnNames = [], ColumnWildcard } = TableWithColumns;
    const columns = ColumnWildcard ? (ColumnWildcard.ExcludedColumnNames ?? []) : ColumnNames;
    return { type: "columns", ...whole, columns, excluded: ColumnWildcard !== undefined };
  }
  if (Catalog) return { type: "catalog", catalog: Catalog.Id };
  if (Database) return { type: "database", catalog: Database.CatalogId, database: Database.Name ?? "" };
  if (DataLocation) return { type: "location", catalog: DataLocation.CatalogId, arn: DataLocation.ResourceArn ?? "" };
  if (tag) return { type: "tag", catalog: tag.CatalogId, tag: tagMatch(tag) };
  if (LFTagPolicy?.Expression?.length) {
    const { CatalogId: catalog, ResourceType: resourceType = "", Expression } = LFTagPolicy;
    return { type: "tag-policy", catalog, resourceType, expression: Expression.map(tagMatch) };
  }
  if (!DataCellsFilter) return undefined;
  const { TableCatalogId: catalog, DatabaseName = "", TableName = "", Name = "" } = DataCellsFilter;
  return { type: "cells-filter", catalog, database: DatabaseName, table: TableName, name: Name };
}

/** A missing resource can come as a denial. One that says "does not exist or … not authorized" proves nothing. */
export function isMissingResource(error: unknown): boolean {
  if (hasCode(error, "EntityNotFound")) return true;
  const denial = error instanceof CloudError && error.code === "AccessDenied" ? error.message : "";
  return /does not exist/i.test(denial) && !/not authorized/i.test(denial);
}
