import type { Row } from "../../row.ts";
import { STORAGE_ROWS } from "./google-storage.ts";
import { IAM_GRANT_ROWS } from "./iam-grants.ts";
import { IAM_OBJECT_ROWS } from "./iam-objects.ts";
import { LAKE_ROWS } from "./lakeformation.ts";
import { RESOURCE_POLICY_ROWS } from "./resource-policies.ts";

export const TERRAFORM_ROWS = {
  ...IAM_OBJECT_ROWS,
  ...IAM_GRANT_ROWS,
  ...LAKE_ROWS,
  ...STORAGE_ROWS,
  ...RESOURCE_POLICY_ROWS,
} satisfies Record<string, Row>;
