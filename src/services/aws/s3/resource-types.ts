import type { Claim } from "../../../core/claim.ts";
import type { Fields } from "../../../core/fields.ts";
import type { JsonObject } from "../../../core/json.ts";
import { isSymbol } from "../../../core/symbol.ts";
import { externalNameOf } from "../../dialects/crossplane.ts";
import { replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { resourcePolicyClaim } from "../policy-rewrites.ts";
import { S3_CONTRIB_KINDS } from "./contrib.ts";
import { bucketPolicy, publicBlock } from "./model.ts";

const ON_BUCKET = { id: "{bucket}" };

function bucketPolicyClaim(fields: Fields): Claim {
  return resourcePolicyClaim(
    "policy",
    bucketPolicy(fields.destination.account, fields.required("bucket"), fields.document("policy")),
  );
}

/** The `private` ACL gives the owner what the owner has anyway. An ACL that it replaces is unchecked in base. */
function isPrivateAcl({ acl, grant, access_control_policy }: JsonObject): boolean {
  return acl === "private" && !grant && !access_control_policy;
}

const terraform = {
  aws_s3_bucket: {
    attributes: { ...ON_BUCKET, arn: "arn:{partition}:s3:::{bucket}", bucket_domain_name: "{bucket}.s3.{dns_suffix}" },
    hasDataSource: true,
    generatedField: "bucket",
    accessFields: ["bucket", "bucket_prefix", "policy"],
    // No entry stands for the bucket itself, so no operation shows that it is missing.
    plannedFields: ["policy"],
    unsupportedFields: ["acl", "grant"],
    grantsNothing: isPrivateAcl,
    edits: replacedBy("bucket"),
    claims: (fields) => (fields.raw("policy") ? [{ ...bucketPolicyClaim(fields), staysWhenOmitted: true }] : []),
  },

  aws_s3_bucket_policy: {
    attributes: ON_BUCKET,
    edits: replacedBy("bucket"),
    claims: (fields) => [bucketPolicyClaim(fields)],
  },

  aws_s3_bucket_public_access_block: {
    attributes: ON_BUCKET,
    edits: replacedBy("bucket"),
    claims(fields) {
      const setting = (name: string) => (isSymbol(fields.raw(name)) ? fields.required(name) : fields.flag(name));
      return [
        { field: "bucket", wants: [publicBlock(fields.destination.account, fields.required("bucket"), setting)] },
      ];
    },
  },
} satisfies Record<string, TerraformType>;

export const S3_TYPES: ServiceTypes = {
  terraform,
  related: {
    aws_s3_access_point: { unsupportedFields: ["policy"] },
    aws_s3_bucket_acl: { grantsNothing: isPrivateAcl },
    aws_s3_bucket_ownership_controls: { attributes: ON_BUCKET },
    aws_s3_bucket_versioning: { attributes: ON_BUCKET },
  },
  upjet: upjetGroup("s3", "aws", {
    BucketPolicy: { terraform: terraform.aws_s3_bucket_policy, references: { bucket: externalNameOf("Bucket") } },
  }),
  contrib: S3_CONTRIB_KINDS,
};
