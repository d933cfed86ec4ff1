import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { symbol } from "../../../core/symbol.ts";
import { externalNameOf, iamArnOf } from "../../dialects/crossplane.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { LAKE_PREREQUISITES } from "./prerequisites.ts";
import { LAKE_TERRAFORM_TYPES as terraform } from "./terraform.ts";

const [database, table] = [externalNameOf("CatalogDatabase", "glue"), externalNameOf("CatalogTable", "glue")];
const location: ReferenceTarget = {
  kind: "Resource",
  attribute: "location",
  value: (target) => target.field("arn") ?? symbol("arn", target.address),
};

export const LAKE_TYPES: ServiceTypes = {
  terraform,
  prerequisites: LAKE_PREREQUISITES,
  related: {
    // Whoever creates a Glue database or table holds rights on it, so a grant has to know that it uses one.
    aws_glue_catalog_database: {
      attributes: { id: "{catalog_id}:{name}", catalog_id: "{account}", arn: regionalArn("glue", "database/{name}") },
      recordsUses: true,
    },
    aws_glue_catalog_table: {
      attributes: { catalog_id: "{account}", arn: regionalArn("glue", "table/{database_name}/{name}") },
      hasDataSource: true,
      recordsUses: true,
    },
    aws_lakeformation_lf_tag: { attributes: { catalog_id: "{account}" } },
  },
  upjet: upjetGroup("lakeformation", "aws", {
    Permissions: {
      terraform: terraform.aws_lakeformation_permissions,
      references: {
        "database.name": database,
        "table.name": table,
        "table.databaseName": database,
        "tableWithColumns.name": table,
        "tableWithColumns.databaseName": database,
        "dataLocation.arn": location,
      },
    },
    DataLakeSettings: {
      terraform: terraform.aws_lakeformation_data_lake_settings,
      references: { admins: { ...iamArnOf("User"), list: "admins" } },
    },
  }),
};
