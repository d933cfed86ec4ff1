import { externalNameOf } from "../../dialects/crossplane.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { attachment, contentEntry, policySlot, SCP } from "./model.ts";

const terraform = {
  aws_organizations_policy: {
    basis: "observed",
    generatedField: "id",
    edits: replacedBy("type"),
    claims(fields) {
      const [place, id] = [fields.destination.account, fields.required("id")];
      const content = contentEntry(place, id, fields.text("type") ?? SCP, fields.document("content"));
      return [
        { field: "name", wants: [{ ...policySlot("org-policy", place, id), value: fields.required("name") }] },
        { field: "content", wants: [content] },
      ];
    },
  },

  aws_organizations_policy_attachment: {
    basis: "observed",
    edits: replacedBy("policy_id", "target_id"),
    claims: (fields) => [
      {
        field: "target_id",
        wants: [attachment(fields.destination.account, fields.required("target_id"), fields.required("policy_id"))],
      },
    ],
  },
} satisfies Record<string, TerraformType>;

export const ORGANIZATIONS_TYPES: ServiceTypes = {
  terraform,
  related: { aws_organizations_organizational_unit: { attributes: { id: "ou-{#}" } } },
  upjet: upjetGroup("organizations", "aws", {
    Policy: { terraform: terraform.aws_organizations_policy, externalName: "id", cloudAssignsId: true },
    PolicyAttachment: {
      terraform: terraform.aws_organizations_policy_attachment,
      references: { policyId: externalNameOf("Policy") },
    },
  }),
};
