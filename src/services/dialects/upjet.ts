import type { Claim } from "../../core/claim.ts";
import { type Fields, isOlder } from "../../core/fields.ts";
import { isList } from "../../core/json.ts";
import type { Kind } from "../../core/kind.ts";
import type { ResourceType } from "../../core/resource-type.ts";
import { code } from "../../core/text.ts";
import { TERRAFORM_ROWS as TF } from "../../tools/terraform/behaviour/rows.ts";
import { googleIamRowOf } from "../google/iam/terraform.ts";
import { lateInitialised } from "./late-initialisation.ts";
import { BY_EXTERNAL_NAME, spelled } from "./spelling.ts";

/** Pairs of an upjet release and the Terraform provider that it first wrapped, newest first. */
type Wrapped = readonly (readonly [release: string, provider: string])[];

const WRAPS_AWS: Wrapped = [
  ["2.0.0", "6.3.0"],
  ["1.0.0", "5.31.0"],
  ["0.0.0", "4.15.0"],
];
const WRAPS_GOOGLE: Wrapped = [
  ["3.0.0", "7.39.0"],
  ["2.0.0", "6.43.0"],
  ["0.0.0", "4.22.0"],
];

/** A role's two lists, and the release from which an unset one is no longer filled in from the cloud. */
const ROLE_LISTS: readonly { field: string; kind: Kind; lateInitialisedBefore: string }[] = [
  { field: "managed_policy_arns", kind: "attachment", lateInitialisedBefore: "0.43.0" },
  { field: "inline_policy", kind: "inline-policy", lateInitialisedBefore: "1.3.0" },
];
const HAS_ROLE_LISTS_SINCE = "0.40.0";

/** Upjet runs the Terraform provider's code and never replaces: it refuses the whole update instead. */
function wrap(wrapped: Wrapped, resourceType: ResourceType, renamed?: Readonly<Record<string, string>>): ResourceType {
  const spelling = spelled(renamed);
  return {
    ...resourceType,
    ...spelling,
    edits: Object.fromEntries(Object.keys(resourceType.edits).map((field) => [spelling.spelling(field), "refused"])),
    providerVersion: (version) => wrapped.find(([release]) => !isOlder(version, release))?.[1] ?? version,
    onDifference: resourceType.onDifference && "fails",
    claims: (fields) =>
      lateInitialised(
        resourceType.claims(fields),
        fields,
        "permissions_boundary",
        "description",
        "max_session_duration",
      ),
  };
}

const aws = (resourceType: ResourceType, renamed?: Readonly<Record<string, string>>) =>
  wrap(WRAPS_AWS, resourceType, renamed);
const google = (resourceType: ResourceType, renamed?: Readonly<Record<string, string>>) =>
  wrap(WRAPS_GOOGLE, resourceType, renamed);

function roleClaims(fields: Fields): Claim[] {
  let claims = TF.aws_iam_role.claims(fields);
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

const inGroup = (group: string, kinds: Record<string, ResourceType>) =>
  Object.fromEntries(
    Object.entries(kinds).map(([kind, resourceType]) => [`${group}.upbound.io/${kind}`, resourceType]),
  );

export const UPJET_ROWS: Readonly<Record<string, ResourceType>> = {
  ...inGroup("iam.aws", {
    Role: aws({ ...TF.aws_iam_role, claims: roleClaims }, BY_EXTERNAL_NAME),
    User: aws(TF.aws_iam_user, BY_EXTERNAL_NAME),
    Group: aws(TF.aws_iam_group, BY_EXTERNAL_NAME),
    Policy: aws(TF.aws_iam_policy, BY_EXTERNAL_NAME),
    RolePolicy: aws(TF.aws_iam_role_policy, BY_EXTERNAL_NAME),
    RolePolicyAttachment: aws(TF.aws_iam_role_policy_attachment),
    UserPolicyAttachment: aws(TF.aws_iam_user_policy_attachment),
    GroupPolicyAttachment: aws(TF.aws_iam_group_policy_attachment),
    GroupMembership: aws(TF.aws_iam_group_membership),
    UserGroupMembership: aws(TF.aws_iam_user_group_membership),
    OpenIDConnectProvider: aws(TF.aws_iam_openid_connect_provider),
  }),
  ...inGroup("lakeformation.aws", {
    Permissions: aws(TF.aws_lakeformation_permissions),
    DataLakeSettings: aws(TF.aws_lakeformation_data_lake_settings),
  }),
  ...inGroup("s3.aws", { BucketPolicy: aws(TF.aws_s3_bucket_policy) }),
  ...inGroup("kms.aws", { Key: aws(TF.aws_kms_key, { id: "externalName" }) }),
  ...inGroup("storage.gcp", {
    Bucket: google(TF.google_storage_bucket, BY_EXTERNAL_NAME),
    BucketACL: google(TF.google_storage_bucket_acl),
    BucketAccessControl: google(TF.google_storage_bucket_access_control),
    BucketIAMMember: google(TF.google_storage_bucket_iam_member),
    BucketIAMPolicy: google(TF.google_storage_bucket_iam_policy),
    DefaultObjectACL: google(TF.google_storage_default_object_acl),
    DefaultObjectAccessControl: google(TF.google_storage_default_object_access_control),
  }),
  ...inGroup("cloudplatform.gcp", {
    ProjectIAMMember: google(googleIamRowOf("project", "member")),
    ServiceAccountIAMMember: google(googleIamRowOf("service_account", "member")),
  }),
};
