import type { Claim } from "../../../core/claim.ts";
import type { Scope } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import { isList } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { code } from "../../../core/text.ts";
import { contribGroup } from "../../dialects/contrib.ts";
import { externalNameOf, iamArnOf } from "../../dialects/crossplane.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { iamEntry, objectOfArn } from "./model.ts";
import { IAM_CREDENTIAL_TYPES as CREDENTIALS } from "./terraform/credentials.ts";
import { IAM_GRANT_TYPES as GRANTS } from "./terraform/grants.ts";
import { IAM_OBJECT_TYPES as OBJECTS } from "./terraform/objects.ts";

const [role, user, group] = [externalNameOf("Role"), externalNameOf("User"), externalNameOf("Group")];
const policyArn = iamArnOf("Policy");
const listed = (target: ReferenceTarget, list: string) => ({ ...target, list });

/** A role's two lists, and the release from which an unset one is no longer filled in from the cloud. */
const ROLE_LISTS: readonly { field: string; kind: Kind; lateInitialisedBefore: string }[] = [
  { field: "managed_policy_arns", kind: "attachment", lateInitialisedBefore: "0.43.0" },
  { field: "inline_policy", kind: "inline-policy", lateInitialisedBefore: "1.3.0" },
];
const HAS_ROLE_LISTS_SINCE = "0.40.0";

function upjetRoleClaims(fields: Fields): Claim[] {
  let claims = OBJECTS.aws_iam_role.claims(fields);
  const { place = "", on = "" } = claims[0]?.wants[0] ?? {};
  for (const { field, kind, lateInitialisedBefore } of ROLE_LISTS) {
    const value = fields.raw(field);
    if (isList(value) && value.length === 0) {
      const perpetualDiff = {
        reason: `The provider drops the empty ${code(fields.spell(field))} from the object, so the cluster never matches the manifest`,
        fix: "Remove the field.",
      };
      claims = [...claims.filter((claim) => claim.field !== field), { field, wants: [], unset: true, perpetualDiff }];
    } else if (
      value === undefined &&
      fields.packageOlderThan(lateInitialisedBefore) &&
      !fields.packageOlderThan(HAS_ROLE_LISTS_SINCE)
    ) {
      claims = [
        ...claims,
        { field, wants: [], owns: [{ kind, place, on, item: [] }], unset: true, lateInitialised: true },
      ];
    }
  }
  return claims;
}

export const IAM_UPJET_KINDS = upjetGroup("iam", "aws", {
  Role: {
    observed: { id: "externalName", arn: iamArnOf("Role").value },
    terraform: { ...OBJECTS.aws_iam_role, claims: upjetRoleClaims },
    externalName: "name",
    lateInitialised: ["permissions_boundary", "description", "max_session_duration"],
    references: { permissionsBoundary: policyArn, managedPolicyArns: listed(policyArn, "managedPolicyArns") },
  },
  User: {
    observed: { id: "externalName", arn: iamArnOf("User").value },
    terraform: OBJECTS.aws_iam_user,
    externalName: "name",
    lateInitialised: ["permissions_boundary"],
    references: { permissionsBoundary: policyArn },
  },
  Group: {
    observed: { id: "externalName", arn: iamArnOf("Group").value },
    terraform: OBJECTS.aws_iam_group,
    externalName: "name",
  },
  Policy: { observed: { arn: policyArn.value }, terraform: OBJECTS.aws_iam_policy, externalName: "name" },
  RolePolicy: { terraform: GRANTS.aws_iam_role_policy, externalName: "name", references: { role } },
  RolePolicyAttachment: { terraform: GRANTS.aws_iam_role_policy_attachment, references: { role, policyArn } },
  UserPolicyAttachment: { terraform: GRANTS.aws_iam_user_policy_attachment, references: { user, policyArn } },
  GroupPolicyAttachment: { terraform: GRANTS.aws_iam_group_policy_attachment, references: { group, policyArn } },
  GroupMembership: {
    terraform: GRANTS.aws_iam_group_membership,
    references: { group, user: listed(user, "users"), users: listed(user, "users") },
  },
  UserGroupMembership: {
    terraform: GRANTS.aws_iam_user_group_membership,
    references: { user, group: listed(group, "groups"), groups: listed(group, "groups") },
  },
  OpenIDConnectProvider: { terraform: OBJECTS.aws_iam_openid_connect_provider, cloudAssignsId: true },
  InstanceProfile: { terraform: CREDENTIALS.aws_iam_instance_profile, externalName: "name", references: { role } },
  AccessKey: {
    terraform: CREDENTIALS.aws_iam_access_key,
    externalName: "id",
    cloudAssignsId: true,
    references: { user },
  },
  UserLoginProfile: { terraform: CREDENTIALS.aws_iam_user_login_profile, references: { user } },
});

function contribRoleClaims(fields: Fields): Claim[] {
  const perpetualDiff = {
    reason: "An empty boundary never equals the absent one that IAM returns",
    fix: "Remove the field once the boundary is gone.",
  };
  const emptied = (claim: Claim) => claim.field === "permissions_boundary" && fields.text(claim.field) === "";
  return OBJECTS.aws_iam_role.claims(fields).map((claim) => (emptied(claim) ? { ...claim, perpetualDiff } : claim));
}

/** An ARN as the external name pins the policy, whatever its name and path say. */
function policyClaims(fields: Fields): Claim[] {
  const pinned = objectOfArn(fields.text("external_name") ?? "")?.on;
  const claims = OBJECTS.aws_iam_policy.claims(fields);
  if (!pinned) return claims;
  const move = <T extends Scope>(slots: readonly T[] = []) => slots.map((slot) => ({ ...slot, on: pinned }));
  return claims.map((claim) => ({
    ...claim,
    wants: move(claim.wants),
    owns: move(claim.owns),
    spares: move(claim.spares),
  }));
}

function membershipClaims(fields: Fields): Claim[] {
  const entry = iamEntry("membership", fields.destination.account, `group/${fields.required("group")}`, [
    fields.required("user"),
  ]);
  return [{ field: "user", wants: [entry] }];
}

const renamed = { role: "roleName", user: "userName", group: "groupName" };

export const IAM_CONTRIB_KINDS = contribGroup("iam", {
  Role: {
    observed: { id: "externalName", arn: iamArnOf("Role").value },
    claims: contribRoleClaims,
    edits: { externalName: "leaked", path: "loops" },
    externalName: "name",
    renamed: { assume_role_policy: "assumeRolePolicyDocument" },
    lateInitialised: ["permissions_boundary", "description", "max_session_duration"],
    references: { permissionsBoundary: policyArn },
  },
  User: {
    observed: { id: "externalName", arn: iamArnOf("User").value },
    claims: OBJECTS.aws_iam_user.claims,
    edits: { externalName: "leaked" },
    externalName: "name",
    lateInitialised: ["permissions_boundary"],
    references: { permissionsBoundary: policyArn },
  },
  Group: {
    observed: { id: "externalName", arn: iamArnOf("Group").value },
    claims: OBJECTS.aws_iam_group.claims,
    edits: { externalName: "leaked" },
    externalName: "name",
  },
  Policy: {
    observed: { arn: policyArn.value },
    claims: policyClaims,
    edits: { externalName: "leaked", name: "ignored", path: "ignored", description: "ignored" },
    renamed: { policy: "document" },
  },
  RolePolicy: {
    claims: GRANTS.aws_iam_role_policy.claims,
    edits: { roleName: "leaked", externalName: "leaked" },
    externalName: "name",
    renamed: { ...renamed, policy: "document" },
    references: { roleName: role },
  },
  RolePolicyAttachment: {
    claims: GRANTS.aws_iam_role_policy_attachment.claims,
    edits: { roleName: "leaked", policyArn: "leaked" },
    renamed,
    references: { roleName: role, policyArn },
  },
  UserPolicyAttachment: {
    claims: GRANTS.aws_iam_user_policy_attachment.claims,
    edits: { userName: "leaked", policyArn: "leaked" },
    renamed,
    references: { userName: user, policyArn },
  },
  // These two look the grant up by the pair that they wrote into the external name at creation.
  GroupPolicyAttachment: {
    claims: GRANTS.aws_iam_group_policy_attachment.claims,
    edits: { groupName: "ignored", policyArn: "ignored" },
    renamed,
    references: { groupName: group, policyArn },
  },
  GroupUserMembership: {
    claims: membershipClaims,
    edits: { groupName: "ignored", userName: "ignored" },
    renamed,
    references: { groupName: group, userName: user },
  },
  OpenIDConnectProvider: {
    claims: OBJECTS.aws_iam_openid_connect_provider.claims,
    edits: { url: "ignored" },
    renamed: { client_id_list: "clientIDList" },
    cloudAssignsId: true,
  },
});
