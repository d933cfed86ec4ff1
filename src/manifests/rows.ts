import { CONTRIB_ROWS } from "./crossplane/behaviour/contrib.ts";
import { UPJET_ROWS } from "./crossplane/behaviour/upjet.ts";
import type { Dialect } from "./resource.ts";
import type { Row } from "./row.ts";
import { googleIamRow } from "./terraform/behaviour/google-iam.ts";
import { TERRAFORM_ROWS } from "./terraform/behaviour/rows.ts";

/** The named types. Terraform also has a row for every `google_*_iam_policy`, `_binding` and `_member`. */
export const ROWS: Readonly<Record<Dialect, Readonly<Record<string, Row>>>> = {
  terraform: TERRAFORM_ROWS,
  upjet: UPJET_ROWS,
  contrib: CONTRIB_ROWS,
};

export function rowFor(dialect: Dialect, type: string): Row | undefined {
  if (Object.hasOwn(ROWS[dialect], type)) return ROWS[dialect][type];
  return dialect === "terraform" ? googleIamRow(type) : undefined;
}
