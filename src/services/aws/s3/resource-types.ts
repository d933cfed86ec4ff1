import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import type { JsonObject } from "../../../core/json.ts";
import { isAwsAccount } from "../../../core/places.ts";
import { isSymbol } from "../../../core/symbol.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { type SettingTest, withFixedSettings } from "../../dialects/fixed-settings.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { resourcePolicyClaim } from "../policy-rewrites.ts";
import { BUCKET_ACL } from "./acl.ts";
import { S3_CONTRIB_KINDS } from "./contrib.ts";
import { accountBlock, BUCKET_KINDS, bucketPolicy, publicBlock } from "./model.ts";
import { OWNERSHIP_CONTROLS, REPLICATION } from "./settings.ts";

const ON_BUCKET = { id: "{bucket}" };

function bucketPolicyClaim(fields: Fields): Claim {
  return resourcePolicyClaim(
    "policy",
    bucketPolicy(fields.destination.account, fields.required("bucket"), fields.document("policy")),
  );
}

/** The `private` ACL gives the owner what the owner has anyway. An ACL that it replaces is unchecked in base. */
function isPrivateAcl({ acl, ...others }: JsonObject): boolean {
  return acl === "private" && Object.keys(others).length === 0;
}

const settingIn = (fields: Fields) => (name: string) =>
  isSymbol(fields.raw(name)) ? fields.required(name) : fields.flag(name);

/** Object Lock has a flag, and an older block that means the same. Neither is turned off by being left out. */
const locksObjects: SettingTest = (before, after, field) => {
  const lockOf = (fields: Fields) =>
    fields.text("object_lock_enabled") ??
    fields.block("object_lock_configuration").text("object_lock_enabled")?.replace("Enabled", "true");
  return after.has(field) && lockOf(after) !== undefined && lockOf(after) !== (lockOf(before) ?? "false");
};

const terraform = {
  aws_s3_bucket: withFixedSettings(
    {
      basis: "observed",
      attributes: {
        ...ON_BUCKET,
        arn: "arn:{partition}:s3:::{bucket}",
        bucket_domain_name: "{bucket}.s3.{dns_suffix}",
      },
      hasDataSource: true,
      generatedField: "bucket",
      accessFields: ["bucket", "bucket_prefix", "policy"],
      // No entry stands for the bucket itself, so no operation shows that it is missing.
      plannedFields: ["policy"],
      unsupportedFields: ["acl", "grant"],
      blocks: ["object_lock_configuration"],
      grantsNothing: isPrivateAcl,
      edits: replacedBy("bucket"),
      claims: (fields) => (fields.raw("policy") ? [{ ...bucketPolicyClaim(fields), staysWhenOmitted: true }] : []),
      parent(fields) {
        const bucket = { place: fields.destination.account, on: `s3/${fields.required("bucket")}`, item: [] };
        return { scopes: BUCKET_KINDS.map((kind) => ({ ...bucket, kind })), contents: "its objects" };
      },
    },
    { object_lock_enabled: locksObjects, object_lock_configuration: locksObjects },
  ),

  aws_s3_bucket_policy: {
    attributes: ON_BUCKET,
    edits: replacedBy("bucket"),
    claims: (fields) => [bucketPolicyClaim(fields)],
  },

  aws_s3_bucket_public_access_block: {
    attributes: ON_BUCKET,
    edits: replacedBy("bucket"),
    claims(fields) {
      const block = publicBlock(fields.destination.account, fields.required("bucket"), settingIn(fields));
      return [{ field: "bucket", wants: [block] }];
    },
  },

  aws_s3_account_public_access_block: {
    basis: "observed",
    edits: replacedBy("account_id"),
    claims(fields) {
      const { account } = fields.destination;
      const named = fields.text("account_id");
      const place = named && isAwsAccount(named) && isAwsAccount(account) ? named : account;
      return [{ field: "block_public_policy", wants: [accountBlock(place, settingIn(fields))] }];
    },
  },

  aws_s3_bucket_acl: BUCKET_ACL,
  aws_s3_bucket_ownership_controls: OWNERSHIP_CONTROLS,
  aws_s3_bucket_replication_configuration: REPLICATION,
} satisfies Record<string, TerraformType>;

const references = { bucket: externalNameOf("Bucket") };

export const S3_TYPES: ServiceTypes = {
  terraform,
  related: {
    aws_s3_access_point: { unsupportedFields: ["policy"] },
    aws_s3_bucket_versioning: { attributes: ON_BUCKET },
  },
  upjet: {
    ...upjetGroup("s3", "aws", {
      Bucket: onlyParent({ ...terraform.aws_s3_bucket, claims: () => [] }, "bucket"),
      BucketPolicy: { terraform: terraform.aws_s3_bucket_policy, references },
      BucketACL: { terraform: terraform.aws_s3_bucket_acl, references },
      BucketOwnershipControls: { terraform: terraform.aws_s3_bucket_ownership_controls, references },
      BucketPublicAccessBlock: { terraform: terraform.aws_s3_bucket_public_access_block, references },
      BucketReplicationConfiguration: {
        terraform: terraform.aws_s3_bucket_replication_configuration,
        references: { ...references, "destination.bucket": references.bucket },
      },
    }),
    ...upjetGroup("s3control", "aws", {
      AccountPublicAccessBlock: { terraform: terraform.aws_s3_account_public_access_block },
    }),
  },
  contrib: S3_CONTRIB_KINDS,
};
