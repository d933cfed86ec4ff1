import type { Service } from "../../service.ts";
import { IAM_KINDS } from "./kinds.ts";
import { actorRightsRule } from "./rules/actor-rights.ts";
import { administratorRule } from "./rules/administrator.ts";
import { deletedBoundariesRule } from "./rules/boundaries.ts";
import { iamLockoutRule } from "./rules/lockout.ts";
import { missingPrincipalsRule } from "./rules/missing-principals.ts";
import { trustLockoutRule } from "./rules/trust-lockout.ts";
import { iamModel } from "./semantics.ts";

export const iam: Service = {
  id: "iam",
  kinds: IAM_KINDS,
  model: iamModel,
  rules: [
    iamLockoutRule,
    trustLockoutRule,
    missingPrincipalsRule,
    deletedBoundariesRule,
    actorRightsRule,
    administratorRule,
  ],
};
