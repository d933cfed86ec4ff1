import type { ResourceType } from "../../../core/resource-type.ts";
import { IAM_GRANT_ROWS } from "../../../services/aws/iam/terraform/grants.ts";
import { IAM_OBJECT_ROWS } from "../../../services/aws/iam/terraform/objects.ts";
import { LAKE_ROWS } from "../../../services/aws/lakeformation/terraform.ts";
import { STORAGE_ROWS } from "../../../services/google/storage/terraform.ts";
import { RESOURCE_POLICY_ROWS } from "./resource-policies.ts";

export const TERRAFORM_ROWS = {
  ...IAM_OBJECT_ROWS,
  ...IAM_GRANT_ROWS,
  ...LAKE_ROWS,
  ...STORAGE_ROWS,
  ...RESOURCE_POLICY_ROWS,
} satisfies Record<string, ResourceType>;
