import type { Fields } from "../../../../core/fields.ts";
import { symbol } from "../../../../core/symbol.ts";
import { code } from "../../../../core/text.ts";
import { entryIn, exclusive, replacedBy, scopeOn } from "../../../dialects/terraform.ts";
import type { TerraformType } from "../../../dialects/terraform-schema.ts";
import { attachment, iamEntry, localPolicyArn, type PrincipalType } from "../model.ts";
import { checkedName, checkedPolicyArn } from "./names.ts";

const PRINCIPAL_TYPES = ["role", "user", "group"] as const;

const holder = (fields: Fields, type: PrincipalType, field: string = type) => `${type}/${checkedName(fields, field)}`;
const policyArn = (fields: Fields) => checkedPolicyArn(fields, "policy_arn", fields.required("policy_arn"));

const attachmentType = (type: PrincipalType): TerraformType => ({
  basis: "observed",
  edits: replacedBy(type, "policy_arn"),
  claims: (fields) => [
    { field: "policy_arn", wants: [attachment(fields.destination.account, holder(fields, type), policyArn(fields))] },
  ],
});

const inlinePolicyType = (type: PrincipalType): TerraformType => ({
  basis: "observed",
  attributes: { id: `{${type}}:{name}` },
  generatedField: "name",
  // It is imported as `HOLDER:NAME`.
  nameFromImportId: (id) => id.slice(id.lastIndexOf(":") + 1),
  documents: ["policy"],
  edits: replacedBy(type, "name"),
  claims(fields) {
    const { account } = fields.destination;
    const name = checkedName(fields, "name");
    return [
      {
        field: "policy",
        wants: [iamEntry("inline-policy", account, holder(fields, type), [name], fields.document("policy"))],
      },
    ];
  },
});

const exclusiveAttachmentsType = (type: PrincipalType): TerraformType => ({
  basis: "observed",
  edits: replacedBy(`${type}_name`),
  grantsFirst: true,
  claims(fields) {
    const { account } = fields.destination;
    const on = holder(fields, type, `${type}_name`);
    const wants = fields
      .requiredTexts("policy_arns")
      .map((arn) => attachment(account, on, checkedPolicyArn(fields, "policy_arns", arn)));
    return [{ ...exclusive("policy_arns", scopeOn(fields, on, "attachment"), wants), onDelete: "nothing" }];
  },
});

/** It lists names and no documents, so it can delete inline policies and cannot create them. */
const exclusiveInlinePoliciesType = (type: PrincipalType): TerraformType => ({
  edits: replacedBy(`${type}_name`),
  claims(fields) {
    const on = holder(fields, type, `${type}_name`);
    const scope = scopeOn(fields, on, "inline-policy");
    const expects = fields
      .requiredTexts("policy_names")
      .map((name) => entryIn(scope, [name], symbol(`policy ${name}`, on)));
    return [{ ...exclusive("policy_names", scope, []), spares: expects, expects, onDelete: "nothing" }];
  },
  readBack: {
    needs: () => [],
    mismatch(claim, { isAbsent }) {
      const [name] = claim.expects?.find(isAbsent)?.item ?? [];
      if (name === undefined) return undefined;
      return {
        reason: `The list names inline policy ${code(name)}, which does not exist and which a list cannot create`,
        fix: "Remove the name, or declare the policy.",
      };
    },
  },
});

export const IAM_GRANT_TYPES = {
  aws_iam_role_policy_attachment: attachmentType("role"),
  aws_iam_user_policy_attachment: attachmentType("user"),
  aws_iam_group_policy_attachment: attachmentType("group"),
  aws_iam_role_policy: inlinePolicyType("role"),
  aws_iam_user_policy: inlinePolicyType("user"),
  aws_iam_group_policy: inlinePolicyType("group"),
  aws_iam_role_policy_attachments_exclusive: exclusiveAttachmentsType("role"),
  aws_iam_user_policy_attachments_exclusive: exclusiveAttachmentsType("user"),
  aws_iam_group_policy_attachments_exclusive: exclusiveAttachmentsType("group"),
  aws_iam_role_policies_exclusive: exclusiveInlinePoliciesType("role"),
  aws_iam_user_policies_exclusive: exclusiveInlinePoliciesType("user"),
  aws_iam_group_policies_exclusive: exclusiveInlinePoliciesType("group"),

  aws_iam_policy_attachment: {
    basis: "observed",
    edits: replacedBy("name", "policy_arn"),
    claims(fields) {
      const { account } = fields.destination;
      const arn = localPolicyArn(account, policyArn(fields));
      const list = `${PRINCIPAL_TYPES.find((type) => fields.has(`${type}s`)) ?? "role"}s`;
      const wants = PRINCIPAL_TYPES.flatMap((type) =>
        (fields.texts(`${type}s`) ?? []).map((name) => attachment(account, `${type}/${name}`, arn)),
      );
      return [{ ...exclusive(list, { kind: "attachment", place: account, item: [arn] }, wants), addsFirst: true }];
    },
  },

  aws_iam_group_membership: {
    basis: "observed",
    edits: replacedBy("name", "group"),
    claims(fields) {
      const scope = scopeOn(fields, holder(fields, "group"), "membership");
      const wants = fields.requiredTexts("users").map((user) => entryIn(scope, [user]));
      return [{ ...exclusive("users", scope, wants), addsFirst: true }];
    },
  },

  aws_iam_user_group_membership: {
    basis: "observed",
    edits: replacedBy("user"),
    claims(fields) {
      const user = checkedName(fields, "user");
      const wants = fields
        .requiredTexts("groups")
        .map((group) => iamEntry("membership", fields.destination.account, `group/${group}`, [user]));
      return [{ field: "groups", wants }];
    },
  },
} satisfies Record<string, TerraformType>;
