import { splitObject } from "../../../core/entry.ts";
import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { parseArn } from "../../../policy/arn.ts";
import { policyDocument } from "../../../policy/document.ts";
import { mayOverlap } from "../../../policy/wildcard.ts";
import type { Service } from "../../service.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { ACCOUNT_OBJECT, s3Model } from "./model.ts";
import { s3Permissions } from "./permissions.ts";
import { S3_TYPES } from "./resource-types.ts";
import { aclsRule, isAclInForce } from "./rules/acls.ts";
import { s3Checks } from "./rules/checks.ts";
import { bucketExposureRule } from "./rules/exposure.ts";
import { BUCKET_POLICY_MANAGEMENT } from "./rules/lockout.ts";
import { newBucketAclsRule } from "./rules/new-buckets.ts";
import { publicBlockRule } from "./rules/public-block.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "s3-policy": true;
    "s3-acl": true;
    "s3-public-block": true;
    "s3-account-block": true;
    "s3-ownership": true;
    "s3-replica": true;
  }
}

function mayInclude(bucket: string, resource: string): boolean {
  const arn = parseArn(resource);
  return arn === undefined || mayOverlap(splitObject(arn.resource)[0], splitObject(bucket)[1]);
}

const bucketPolicies = resourcePolicy({
  id: "s3",
  kind: "s3-policy",
  objectType: "s3",
  noun: "S3 bucket",
  policyName: "the bucket policy",
  place: "account",
  form: { needsResource: true, needsArns: true, confinedTo: { noun: "bucket", mayInclude } },
  maxSize: 20_480,
  lockout: BUCKET_POLICY_MANAGEMENT,
  further: { kind: "s3-acl", isInForce: isAclInForce },
  reader: async () => (await import("./reader.ts")).reader,
  export: async () => (await import("./export.ts")).exporter,
  types: () => S3_TYPES,
});

const SETTING = { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE } as const;

/** Beside its policy a bucket has an ACL, and settings that can refuse or override both. */
export const s3: Service = {
  ...bucketPolicies,
  kinds: {
    ...bucketPolicies.kinds,
    ...defineKinds("s3", {
      "s3-acl": { ...SETTING, document: policyDocument({ type: "resource", needsResource: true, needsArns: true }) },
      "s3-public-block": SETTING,
      "s3-account-block": SETTING,
      "s3-ownership": SETTING,
      "s3-replica": SETTING,
    }),
  },
  model: s3Model,
  live: {
    ...bucketPolicies.live,
    // The account's block bears on every bucket and belongs to no team.
    names: { ...bucketPolicies.live.names, isAlwaysRead: ({ on }) => on === ACCOUNT_OBJECT },
  },
  permissions: s3Permissions,
  checks: { ...bucketPolicies.checks, ...s3Checks },
  rules: [...bucketPolicies.rules, publicBlockRule, aclsRule, newBucketAclsRule, bucketExposureRule],
};
