import type { Service } from "../../service.ts";
import { resourcePolicyLockoutRule } from "../resource-policy/lockout.ts";
import { S3_KINDS } from "./kinds.ts";
import { s3Model } from "./model.ts";
import { publicBlockRule } from "./rules/public-block.ts";

export const s3: Service = {
  id: "s3",
  kinds: S3_KINDS,
  model: s3Model,
  rules: [resourcePolicyLockoutRule, publicBlockRule],
};
