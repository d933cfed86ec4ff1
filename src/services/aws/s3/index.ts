import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import { REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { S3_KINDS } from "./kinds.ts";
import { s3Model } from "./model.ts";
import { s3Permissions } from "./permissions.ts";
import { S3_TYPES } from "./resource-types.ts";
import { s3Checks } from "./rules/checks.ts";
import { bucketPolicyLockoutRule } from "./rules/lockout.ts";
import { publicBlockRule } from "./rules/public-block.ts";

export const s3: Service = {
  id: "s3",
  kinds: S3_KINDS,
  types: S3_TYPES,
  model: s3Model,
  permissions: s3Permissions,
  live: { names: BY_OBJECT_NAME, reader: async () => (await import("./reader.ts")).reader, writer: NO_WRITER },
  operations: REVIEW_ONLY,
  checks: s3Checks,
  rules: [bucketPolicyLockoutRule, publicBlockRule],
  drift: RESOURCE_POLICY_DRIFT,
  export: async () => (await import("./export.ts")).exporter,
  sandbox: "not run",
};
