import type { Claim } from "../../../core/claim.ts";
import type { Slot } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import type { Json } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { isAwsAccount } from "../../../core/places.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code, lastPart } from "../../../core/text.ts";
import { isAwsManaged } from "../../../policy/managed.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { entryIn, exclusive, placeOf, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { ssoEntry } from "./model.ts";

/** The provider's id for a permission set is `ARN,INSTANCE_ARN`, and for a group `STORE/ID`. */
const setArn = (id: string) => id.split(",")[0] ?? id;

const setOf = (fields: Fields) => `permission-set/${fields.required("permission_set_arn")}`;

function onSet(fields: Fields, field: string, kind: Kind, item: string[], value?: Json): Claim[] {
  return [{ field, wants: [ssoEntry(kind, placeOf(fields), setOf(fields), item, value)] }];
}

const REFERENCE = "customer_managed_policy_reference";

function referencedPolicy(reference: Fields): string {
  return reference.isUnknown
    ? reference.required("name")
    : `policy${reference.text("path") ?? "/"}${reference.required("name")}`;
}

function customerPolicy(fields: Fields): string {
  const [reference] = fields.blocks(REFERENCE);
  return reference ? referencedPolicy(reference) : fields.required(REFERENCE);
}

function managedPolicy(fields: Fields, field: string, arn: string): string {
  if (!hasSymbol(arn) && !isAwsManaged(arn))
    fields.refuse(field, "is not one of AWS's policies", `Attach it with a ${code(REFERENCE)}.`);
  return arn;
}

const isCustomerPolicy = ({ item: [policy = ""] }: Slot) => policy.startsWith("policy/");

/** It owns one of a set's two lists of policies, and `sparesAlso` tells the other. Destroying it detaches nothing. */
function exclusivePolicies(
  field: string,
  listed: (fields: Fields) => string[],
  sparesAlso: Claim["sparesAlso"],
): TerraformType {
  return {
    blocks: [REFERENCE],
    edits: replacedBy("permission_set_arn"),
    grantsFirst: true,
    claims(fields) {
      const scope = { kind: "sso-policy", place: placeOf(fields), on: setOf(fields), item: [] } as const;
      const wants = listed(fields).map((policy) => entryIn(scope, [policy]));
      return [{ ...exclusive(field, scope, wants), sparesAlso, onDelete: "nothing" }];
    },
  };
}

const terraform = {
  aws_ssoadmin_permission_set: {
    attributes: { arn: "{id}" },
    generatedField: "id",
    nameFromImportId: setArn,
    edits: replacedBy("name"),
    claims(fields) {
      const on = `permission-set/${setArn(fields.required("id"))}`;
      return [
        { field: "name", wants: [ssoEntry("sso-permission-set", placeOf(fields), on, [], fields.required("name"))] },
      ];
    },
  },

  aws_ssoadmin_managed_policy_attachment: {
    edits: replacedBy("permission_set_arn", "managed_policy_arn"),
    claims(fields) {
      const arn = managedPolicy(fields, "managed_policy_arn", fields.required("managed_policy_arn"));
      return onSet(fields, "managed_policy_arn", "sso-policy", [arn]);
    },
  },

  aws_ssoadmin_customer_managed_policy_attachment: {
    blocks: [REFERENCE],
    edits: replacedBy("permission_set_arn", REFERENCE),
    claims: (fields) => onSet(fields, REFERENCE, "sso-policy", [customerPolicy(fields)]),
  },

  aws_ssoadmin_managed_policy_attachments_exclusive: exclusivePolicies(
    "managed_policy_arns",
    (fields) =>
      fields.requiredTexts("managed_policy_arns").map((arn) => managedPolicy(fields, "managed_policy_arns", arn)),
    isCustomerPolicy,
  ),

  aws_ssoadmin_customer_managed_policy_attachments_exclusive: exclusivePolicies(
    REFERENCE,
    (fields) => fields.blocks(REFERENCE).map(referencedPolicy),
    (slot) => !isCustomerPolicy(slot),
  ),

  aws_ssoadmin_permission_set_inline_policy: {
    edits: replacedBy("permission_set_arn"),
    claims: (fields) => onSet(fields, "inline_policy", "sso-inline-policy", [], fields.document("inline_policy")),
  },

  aws_ssoadmin_permissions_boundary_attachment: {
    blocks: ["permissions_boundary", REFERENCE],
    edits: replacedBy("permission_set_arn", "permissions_boundary"),
    claims(fields) {
      const [boundary] = fields.blocks("permissions_boundary");
      const policy = boundary
        ? boundary.text("managed_policy_arn") || customerPolicy(boundary)
        : fields.required("permissions_boundary");
      return onSet(fields, "permissions_boundary", "sso-boundary", [], policy);
    },
  },

  aws_ssoadmin_account_assignment: {
    basis: "observed",
    edits: replacedBy("permission_set_arn", "principal_type", "principal_id", "target_id"),
    claims(fields) {
      const [type, account] = [fields.required("principal_type"), fields.required("target_id")];
      if (!hasSymbol(type) && type !== "USER" && type !== "GROUP")
        fields.refuse("principal_type", `is ${code(type)}`, "Write `USER` or `GROUP`.");
      if (!hasSymbol(account) && !isAwsAccount(account))
        fields.refuse("target_id", `is ${code(account)}, which is not an account id`, "Give all 12 digits, in quotes.");
      const principal = `sso-${type === "USER" ? "user" : "group"}/${lastPart(fields.required("principal_id"))}`;
      return onSet(fields, "principal_id", "sso-assignment", [principal, account]);
    },
  },

  aws_identitystore_group: {
    basis: "observed",
    attributes: { group_id: "{id}" },
    generatedField: "id",
    nameFromImportId: lastPart,
    edits: {},
    claims(fields) {
      const on = `sso-group/${lastPart(fields.required("id"))}`;
      return [
        { field: "id", wants: [ssoEntry("sso-group", placeOf(fields), on, [], fields.text("display_name") ?? "")] },
      ];
    },
  },

  aws_identitystore_group_membership: {
    edits: replacedBy("group_id", "member_id"),
    claims(fields) {
      const [group, user] = [lastPart(fields.required("group_id")), lastPart(fields.required("member_id"))];
      const membership = ssoEntry("sso-membership", placeOf(fields), `sso-group/${group}`, [`sso-user/${user}`]);
      return [{ field: "member_id", wants: [membership] }];
    },
  },
} satisfies Record<string, TerraformType>;

const NAMED_BY_ID = { externalName: "id", cloudAssignsId: true } as const;
const group = externalNameOf("Group", "identitystore");
const policyName = { ...externalNameOf("Policy", "iam"), field: "name" };
const references: Record<string, typeof group> = {
  permissionSetArn: { kind: "PermissionSet", attribute: "arn", value: (target) => setArn(target.externalName()) },
};

export const IDENTITY_CENTER_TYPES: ServiceTypes = {
  terraform,
  related: { aws_identitystore_user: { attributes: { user_id: "{#}" } } },
  dataSources: {
    aws_identitystore_group: { attributes: { id: "{group_id}" } },
    aws_identitystore_user: { attributes: { id: "{user_id}" } },
    aws_ssoadmin_permission_set: { attributes: { id: "{arn}" } },
  },
  upjet: {
    ...upjetGroup("ssoadmin", "aws", {
      PermissionSet: { terraform: terraform.aws_ssoadmin_permission_set, ...NAMED_BY_ID },
      ManagedPolicyAttachment: { terraform: terraform.aws_ssoadmin_managed_policy_attachment, references },
      CustomerManagedPolicyAttachment: {
        terraform: terraform.aws_ssoadmin_customer_managed_policy_attachment,
        references: { ...references, "customerManagedPolicyReference.policyName": policyName },
      },
      PermissionSetInlinePolicy: { terraform: terraform.aws_ssoadmin_permission_set_inline_policy, references },
      PermissionsBoundaryAttachment: {
        terraform: terraform.aws_ssoadmin_permissions_boundary_attachment,
        references: { ...references, "customerManagedPolicyReference.name": policyName },
      },
      AccountAssignment: {
        terraform: terraform.aws_ssoadmin_account_assignment,
        references: { ...references, principalIdFromGroup: { ...group, field: "principalId" } },
      },
    }),
    ...upjetGroup("identitystore", "aws", {
      Group: { terraform: terraform.aws_identitystore_group, ...NAMED_BY_ID },
      GroupMembership: {
        terraform: terraform.aws_identitystore_group_membership,
        references: { groupId: group, memberId: externalNameOf("User") },
      },
    }),
  },
};
