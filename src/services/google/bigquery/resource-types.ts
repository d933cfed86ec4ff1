import type { Claim } from "../../../core/claim.ts";
import type { Entry } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import { asList } from "../../../core/json.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { lowerCase, symbol } from "../../../core/symbol.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { defaultsTo, differs, inBlock, withFixedSettings } from "../../dialects/fixed-settings.ts";
import { exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { DatasetAccess } from "../api.ts";
import { datasetOf, googleIamType } from "../iam/terraform.ts";
import { binding } from "../model.ts";
import { accessEntry, accessScope, DATASET, defaultAccess } from "./model.ts";

const MEMBER_FIELDS = ["user_by_email", "group_by_email", "domain", "special_group", "iam_member"];
const BLOCKS = ["view", "routine", "dataset", "condition"];

/** In a Kubernetes kind a reference can stand for a part, which is then unknown. */
function partOf(block: Fields, name: string): string {
  return block.text(name) || symbol(name, [block.raw(`${name}_ref`), block.raw(`${name}_selector`)]);
}

const tableOf = (block: Fields) => ({ projectId: partOf(block, "project_id"), datasetId: partOf(block, "dataset_id") });

function itemOf(fields: Fields): DatasetAccess {
  const [userByEmail, groupByEmail, domain, specialGroup, iamMember] = MEMBER_FIELDS.map((name) => fields.text(name));
  const [[view], [routine], [outer]] = [fields.blocks("view"), fields.blocks("routine"), fields.blocks("dataset")];
  const [dataset] = outer?.blocks("dataset") ?? [];
  return {
    ...{ role: fields.text("role"), userByEmail, groupByEmail, domain, specialGroup, iamMember },
    view: view && { ...tableOf(view), tableId: partOf(view, "table_id") },
    routine: routine && { ...tableOf(routine), routineId: partOf(routine, "routine_id") },
    dataset: dataset && { dataset: tableOf(dataset) },
    condition: asList(fields.raw("condition"))[0],
  };
}

function entriesOf(on: string, fields: Fields): Entry[] {
  if (fields.isUnknown) return [binding(on, fields.required("role"), fields.required("iam_member"))];
  const item = itemOf(fields);
  const entry = accessEntry(on, item);
  if (entry) return [entry];
  if (item.role) fields.refuse("role", "is given to nobody", "Name a member, as with `group_by_email`.");
  else fields.required("role");
  return [];
}

function datasetClaims(fields: Fields): Claim[] {
  const blocks = fields.blocks("access");
  const on = datasetOf(fields);
  if (blocks.length === 0) return [{ field: "dataset_id", wants: [], expects: defaultAccess(on) }];
  const wants = blocks.flatMap((block) => entriesOf(on, block));
  return [{ ...exclusive("access", accessScope(on), wants), staysWhenOmitted: true }];
}

const FIXED_SETTINGS = {
  location: differs((fields, field) => lowerCase(fields.text(field) ?? "US")),
  external_dataset_reference: inBlock({ external_source: defaultsTo(""), connection: defaultsTo("") }),
};

export const DATASET_TERRAFORM_TYPES = {
  google_bigquery_dataset: withFixedSettings(
    {
      accessFields: ["dataset_id", "project", "location", "access"],
      blocks: ["access", "external_dataset_reference", ...BLOCKS],
      edits: replacedBy("dataset_id", "project"),
      grantsFirst: true,
      claims: datasetClaims,
      parent: (fields) => ({
        scopes: [accessScope(datasetOf(fields))],
        defaults: fields.blocks("access").length === 0 ? defaultAccess(datasetOf(fields)) : [],
        contents: "its tables",
      }),
    },
    FIXED_SETTINGS,
  ),
  google_bigquery_dataset_access: {
    blocks: BLOCKS,
    edits: replacedBy("dataset_id", "project", "role", ...MEMBER_FIELDS, ...BLOCKS),
    claims: (fields) => [{ field: "role", wants: entriesOf(datasetOf(fields), fields) }],
  },
} satisfies Record<string, TerraformType>;

const userByEmail: ReferenceTarget = {
  kind: "ServiceAccount",
  service: "cloudplatform",
  attribute: "email",
  value: (target) =>
    `${target.externalName()}@${target.field("project") ?? target.destination().googleProject}.iam.gserviceaccount.com`,
};
const references = { datasetId: externalNameOf("Dataset") };

export const DATASET_KINDS = upjetGroup("bigquery", "gcp", {
  Dataset: {
    terraform: DATASET_TERRAFORM_TYPES.google_bigquery_dataset,
    externalName: "dataset_id",
    references: { "access.userByEmail": userByEmail },
  },
  DatasetAccess: {
    terraform: DATASET_TERRAFORM_TYPES.google_bigquery_dataset_access,
    references: { ...references, userByEmail },
  },
  DatasetIAMBinding: { terraform: googleIamType(DATASET, "binding"), references },
  DatasetIAMMember: { terraform: googleIamType(DATASET, "member"), references },
  DatasetIAMPolicy: { terraform: googleIamType(DATASET, "policy"), references },
});
