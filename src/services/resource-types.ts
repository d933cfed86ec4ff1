import type { Dialect } from "../core/resource.ts";
import type { ResourceType } from "../core/resource-type.ts";
import { TERRAFORM_ROWS } from "../tools/terraform/behaviour/rows.ts";
import { CONTRIB_ROWS } from "./dialects/contrib.ts";
import { UPJET_ROWS } from "./dialects/upjet.ts";
import { googleIamRow } from "./google/iam/terraform.ts";

/** The named types. Terraform also has a row for every `google_*_iam_policy`, `_binding` and `_member`. */
export const RESOURCE_TYPES: Readonly<Record<Dialect, Readonly<Record<string, ResourceType>>>> = {
  terraform: TERRAFORM_ROWS,
  upjet: UPJET_ROWS,
  contrib: CONTRIB_ROWS,
};

export function resourceTypeFor(dialect: Dialect, type: string): ResourceType | undefined {
  if (Object.hasOwn(RESOURCE_TYPES[dialect], type)) return RESOURCE_TYPES[dialect][type];
  return dialect === "terraform" ? googleIamRow(type) : undefined;
}

/** Whether a behaviour row exists for the type, spelled as in `Resource.type`. */
export function isSupported(dialect: Dialect, type: string): boolean {
  return resourceTypeFor(dialect, type) !== undefined;
}
