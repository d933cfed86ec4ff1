import type { Claim } from "../../core/claim.ts";
import type { Scope } from "../../core/entry.ts";
import type { Fields } from "../../core/fields.ts";
import { asList, isList, isObject, type Json } from "../../core/json.ts";
import { entryKind } from "../../core/kind.ts";
import { isAwsAccount } from "../../core/places.ts";
import type { EditOutcome, ResourceType } from "../../core/resource-type.ts";
import { code } from "../../core/text.ts";
import { documentValue } from "../../policy/document.ts";
import { TERRAFORM_ROWS as TF } from "../../tools/terraform/behaviour/rows.ts";
import { iamEntry, objectOfArn } from "../aws/iam/model.ts";
import { principalsOfType, resourcePolicyClaim } from "../aws/policy-rewrites.ts";
import { structuredPolicy } from "../aws/s3/contrib-policy.ts";
import { bucketPolicy } from "../aws/s3/model.ts";
import { lateInitialised } from "./late-initialisation.ts";
import { BY_EXTERNAL_NAME, spelled } from "./spelling.ts";

const NAMES = {
  role: "roleName",
  user: "userName",
  group: "groupName",
  assume_role_policy: "assumeRolePolicyDocument",
  client_id_list: "clientIDList",
};

/** What this provider's policy comparison does not forgive, beyond what none does. */
function strictComparison(document: Json, partition: string): Claim["perpetualDiff"] {
  const account = principalsOfType(document, "AWS").find(isAwsAccount);
  if (account) {
    const arn = `arn:${partition}:iam::${account}:root`;
    return {
      reason: `AWS returns the principal ${code(account)} as an ARN, which the provider takes for a difference`,
      fix: `Write ${code(arn)}.`,
      respell: { from: `"${account}"`, to: `"${arn}"` },
    };
  }
  const statements = isObject(document) ? asList(document.Statement).filter(isObject) : [];
  if (!statements.some(({ Principal }) => isObject(Principal) && isList(Principal.Federated))) return undefined;
  return {
    reason: "The provider cannot parse a list of `Federated` principals",
    fix: "Give each one a statement of its own, as a string.",
  };
}

function withStrictComparison(claim: Claim, partition: string): Claim {
  const [entry] = claim.wants;
  return entry && entryKind(entry.kind).document
    ? { ...claim, perpetualDiff: claim.perpetualDiff ?? strictComparison(entry.value, partition) }
    : claim;
}

/** Its controllers are written by hand, so only the claims are shared with Terraform. None detaches in order to delete. */
function contrib(
  claims: ResourceType["claims"],
  edits: Record<string, EditOutcome>,
  renamed: Record<string, string> = {},
): ResourceType {
  return {
    ...spelled({ ...NAMES, ...renamed }),
    edits,
    claims: (fields) =>
      lateInitialised(claims(fields), fields, "permissions_boundary", "description").map((claim) =>
        withStrictComparison(claim, fields.destination.partition),
      ),
  };
}

function roleClaims(fields: Fields): Claim[] {
  const perpetualDiff = {
    reason: "An empty boundary never equals the absent one that IAM returns",
    fix: "Remove the field once the boundary is gone.",
  };
  const emptied = (claim: Claim) => claim.field === "permissions_boundary" && fields.text(claim.field) === "";
  return TF.aws_iam_role.claims(fields).map((claim) => (emptied(claim) ? { ...claim, perpetualDiff } : claim));
}

/** An ARN as the external name pins the policy, whatever its name and path say. */
function policyClaims(fields: Fields): Claim[] {
  const pinned = objectOfArn(fields.text("external_name") ?? "")?.on;
  const claims = TF.aws_iam_policy.claims(fields);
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

/** S3 returns a policy without white space, and with each list of one as its item. */
function asS3Returns(document: Json): string {
  return JSON.stringify(document, (key, value: Json) =>
    key !== "Statement" && isList(value) && value.length === 1 ? value[0] : value,
  );
}

function bucketPolicyClaims(fields: Fields): Claim[] {
  const raw = fields.text("raw_policy");
  const document = raw ? documentValue(raw) : structuredPolicy(fields.document("policy"));
  const claim = resourcePolicyClaim(
    raw ? "raw_policy" : "policy",
    bucketPolicy(fields.destination.account, fields.required("bucket_name"), document),
  );
  if (!raw || !isObject(document) || raw.trim() === asS3Returns(document)) return [claim];
  const perpetualDiff = {
    reason: "The provider compares `rawPolicy` byte for byte with the compact text that S3 returns",
    fix: "Write it on one line with no spaces and no lists of one, or use the structured `policy`.",
  };
  return [{ ...claim, perpetualDiff }];
}

function bucketClaims(fields: Fields): Claim[] {
  const policy = fields.raw("policy");
  const entry = bucketPolicy(
    fields.destination.account,
    fields.required("external_name"),
    structuredPolicy(policy ?? null),
  );
  const deletesIfNull = fields
    .blocks("policy_update_policy")
    .some((block) => block.text("deletion_policy") === "IfNull");
  if (policy === undefined) return deletesIfNull ? [{ field: "policy", wants: [], owns: [entry] }] : [];
  return [{ field: "policy", wants: [entry], staysWhenOmitted: true }];
}

const IAM: Record<string, ResourceType> = {
  Role: contrib(roleClaims, { externalName: "leaked", path: "loops" }, BY_EXTERNAL_NAME),
  User: contrib(TF.aws_iam_user.claims, { externalName: "leaked" }, BY_EXTERNAL_NAME),
  Group: contrib(TF.aws_iam_group.claims, { externalName: "leaked" }, BY_EXTERNAL_NAME),
  Policy: contrib(
    policyClaims,
    { externalName: "leaked", name: "ignored", path: "ignored", description: "ignored" },
    { policy: "document" },
  ),
  RolePolicy: contrib(
    TF.aws_iam_role_policy.claims,
    { roleName: "leaked", externalName: "leaked" },
    { ...BY_EXTERNAL_NAME, policy: "document" },
  ),
  RolePolicyAttachment: contrib(TF.aws_iam_role_policy_attachment.claims, { roleName: "leaked", policyArn: "leaked" }),
  UserPolicyAttachment: contrib(TF.aws_iam_user_policy_attachment.claims, { userName: "leaked", policyArn: "leaked" }),
  // These two look the grant up by the pair that they wrote into the external name at creation.
  GroupPolicyAttachment: contrib(TF.aws_iam_group_policy_attachment.claims, {
    groupName: "ignored",
    policyArn: "ignored",
  }),
  GroupUserMembership: contrib(membershipClaims, { groupName: "ignored", userName: "ignored" }),
  OpenIDConnectProvider: contrib(TF.aws_iam_openid_connect_provider.claims, { url: "ignored" }),
};

export const CONTRIB_ROWS: Readonly<Record<string, ResourceType>> = {
  ...Object.fromEntries(
    Object.entries(IAM).map(([kind, resourceType]) => [`iam.aws.crossplane.io/${kind}`, resourceType]),
  ),
  "s3.aws.crossplane.io/BucketPolicy": contrib(bucketPolicyClaims, { bucketName: "leaked" }),
  "s3.aws.crossplane.io/Bucket": contrib(bucketClaims, { externalName: "leaked" }),
  "kms.aws.crossplane.io/Key": contrib(TF.aws_kms_key.claims, { externalName: "leaked" }, { id: "externalName" }),
};
