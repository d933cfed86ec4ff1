/** The resource policies of DynamoDB tables. A stream has its own, and is named `TABLE/stream/LABEL`. */

import type { DynamoDB } from "@aws-sdk/client-dynamodb";
import type { Fields } from "../../../core/fields.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { formatArn } from "../../../policy/arn.ts";
import { allPages } from "../../connection/requests.ts";
import {
  comesOrGoes,
  defaultsTo,
  differs,
  inBlock,
  keptWhenOmitted,
  type SettingTest,
} from "../../dialects/fixed-settings.ts";
import { regionalArn } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "table-policy": true;
  }
}

const TABLE_OR_STREAM = /^[\w.-]{3,255}(\/stream\/[\w.:-]+)?$/;

const TABLE_ARN: ReferenceTarget = {
  kind: "Table",
  attribute: "arn",
  value: (table) =>
    formatArn({ ...table.destination(), service: "dynamodb", resource: `table/${table.externalName()}` }),
};

/** The provider compares them as a set, and by name alone. */
function localIndexes(fields: Fields, field: string): string[] {
  return fields
    .blocks(field)
    .map((index) => index.required("name"))
    .sort();
}

const decreases: SettingTest = (before, after, field) => Number(after.text(field)) < Number(before.text(field));

export const dynamoDb = resourcePolicy<DynamoDB, "getResourcePolicy" | "listTables">({
  id: "dynamodb",
  kind: "table-policy",
  objectType: "table",
  noun: "DynamoDB table",
  policyName: "the resource policy",
  place: "region",
  form: { needsResource: false, needsArns: true },
  maxSize: 20_480,
  actsOnObject: ({ templates }) => templates.some((template) => template.includes(":table/")),
  // A table's policy covers its indexes, and not its streams.
  nameInArn: (resource) => /^table\/([^/]*(?:\/stream\/.*)?)/s.exec(resource)?.[1] ?? resource,
  export: "not exported",

  lockout: {
    arn: ({ on }, where) => formatArn({ ...where, service: "dynamodb", resource: on }),
    write: "dynamodb:PutResourcePolicy",
    read: ["dynamodb:GetResourcePolicy"],
    remove: "dynamodb:DeleteResourcePolicy",
    needsAllow: false,
    recovery: `DynamoDB refuses such a policy unless the loss of access is confirmed. ${EXEMPT_ACTOR}, or deny only actions on items.`,
  },

  reader: {
    prefix: "dynamodb",
    calls: ["getResourcePolicy", "listTables"],
    client: async (settings) => new (await import("@aws-sdk/client-dynamodb")).DynamoDB(settings),
    async list(api) {
      const pages = await allPages(
        (ExclusiveStartTableName) => api.listTables({ ExclusiveStartTableName }),
        (page) => page.LastEvaluatedTableName,
      );
      return pages.flatMap(({ TableNames = [] }) => TableNames);
    },
    async policy(api, name, where) {
      if (!TABLE_OR_STREAM.test(name)) return undefined;
      const ResourceArn = formatArn({ ...where, service: "dynamodb", resource: `table/${name}` });
      return (await unless(["ResourceNotFound", "PolicyNotFound"], api.getResourcePolicy({ ResourceArn })))?.Policy;
    },
  },

  types({ policyResource, parentResource }) {
    const policy = policyResource({
      field: "policy",
      namedBy: ["resource_arn"],
      name: (fields) => fields.required("resource_arn").replace(/^arn:.*?:table\//, ""),
      isStoredAsWritten: true,
    });
    const table = parentResource({
      namedBy: ["name"],
      name: (fields) => fields.required("name"),
      contents: "its items",
      fixed: {
        hash_key: keptWhenOmitted(),
        range_key: defaultsTo(""),
        local_secondary_index: differs(localIndexes),
        restore_source_name: keptWhenOmitted(),
        restore_source_table_arn: keptWhenOmitted(),
        restore_backup_arn: keptWhenOmitted(),
        restore_date_time: defaultsTo(""),
        restore_to_latest_time: defaultsTo("false"),
        import_table: inBlock({ s3_bucket_source: comesOrGoes }),
        warm_throughput: inBlock({ read_units_per_second: decreases, write_units_per_second: decreases }),
      },
    });
    return {
      terraform: {
        aws_dynamodb_resource_policy: { basis: "observed", ...policy, attributes: { id: "{resource_arn}" } },
        aws_dynamodb_table: {
          ...table,
          blocks: ["local_secondary_index", "import_table", "s3_bucket_source", "warm_throughput"],
          attributes: { id: "{name}", arn: regionalArn("dynamodb", "table/{name}") },
          hasDataSource: true,
        },
      },
      upjet: upjetGroup("dynamodb", "aws", {
        Table: onlyParent(table, "name"),
        ResourcePolicy: { terraform: policy, references: { resourceArn: TABLE_ARN } },
      }),
    };
  },
});
