import { splitObject } from "../../../../core/entry.ts";
import type { Cause } from "../../../../core/rule.ts";
import { EXEMPT_ACTOR, type PolicyManagement } from "../../resource-policy/lockout.ts";

/** What Terraform reads on every plan to refresh an `aws_s3_bucket`. */
const BUCKET_REFRESH = [
  "s3:ListBucket",
  ...["Acl", "CORS", "Logging", "ObjectLockConfiguration", "RequestPayment", "Tagging", "Versioning", "Website"].map(
    (part) => `s3:GetBucket${part}`,
  ),
  ...["Accelerate", "Encryption", "Lifecycle", "Replication"].map((part) => `s3:Get${part}Configuration`),
];

function managesBucket({ resource: { type, uses } }: Cause): boolean {
  const isBucket = (address: string) => /(^|\.)aws_s3_bucket\./.test(address);
  return type === "aws_s3_bucket" || uses.some(({ field, address }) => field === "bucket" && isBucket(address));
}

export const BUCKET_POLICY_MANAGEMENT: Omit<PolicyManagement, "kind"> = {
  arn: ({ on }, { partition }) => `arn:${partition}:s3:::${splitObject(on)[1]}`,
  write: "s3:PutBucketPolicy",
  read: ["s3:GetBucketPolicy"],
  remove: "s3:DeleteBucketPolicy",
  refresh: (cause) => (managesBucket(cause) ? BUCKET_REFRESH : []),
  needsAllow: false,
  recovery: `Only a principal that the deny spares, or the account's root user, can undo that. ${EXEMPT_ACTOR}, or deny only object actions.`,
};
