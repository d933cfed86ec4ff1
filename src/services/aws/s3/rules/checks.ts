import type { ServiceChecks } from "../../../checks.ts";
import { aclNeeds, isAclBlocked } from "./acls.ts";
import { isRestricted, isTurnedAway, publicBlockNeeds } from "./public-block.ts";

export const s3Checks: Omit<ServiceChecks, "limits"> = {
  isExposureBlocked: (context, policy) =>
    policy.kind === "s3-acl"
      ? isAclBlocked(context, policy)
      : isTurnedAway(context, policy) || isRestricted(context.after, policy),
  exposureNeeds: (context) => [...publicBlockNeeds(context), ...aclNeeds(context)],
  whyPublic: ({ kind }) =>
    kind === "s3-acl"
      ? "Its ACL grants to all users, or to anyone with an AWS account. Unless that is meant, make it `private`."
      : undefined,
  // Load balancers deliver logs from accounts of AWS's own.
  isForCloudAccount: ({ resource }) => resource.pattern.includes("/AWSLogs/"),
  onMismatch: "and S3 refuses such a statement",
  exactActionPrefixes: ["s3"],
};
