import type { ServiceChecks } from "../../../checks.ts";
import { isRestricted, isTurnedAway, publicBlockNeeds } from "./public-block.ts";

export const s3Checks: Omit<ServiceChecks, "limits"> = {
  isExposureBlocked: (context, policy) => isTurnedAway(context, policy) || isRestricted(context.after, policy),
  exposureNeeds: publicBlockNeeds,
  // Load balancers deliver logs from accounts of AWS's own.
  isForCloudAccount: ({ resource }) => resource.pattern.includes("/AWSLogs/"),
  onMismatch: "and S3 refuses such a statement",
  exactActionPrefixes: ["s3"],
};
