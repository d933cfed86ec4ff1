import type { Service } from "../../service.ts";
import { iamDrift } from "./drift.ts";
import { iamGraph } from "./graph/index.ts";
import { IAM_KINDS } from "./kinds.ts";
import { iamLive } from "./live.ts";
import { iamOperations } from "./operations.ts";
import { iamPermissions } from "./permissions.ts";
import { IAM_TYPES } from "./resource-types.ts";
import { accountQuotasRule } from "./rules/account-quotas.ts";
import { actorRightsRule } from "./rules/actor-rights.ts";
import { administratorRule } from "./rules/administrator.ts";
import { deletedBoundariesRule } from "./rules/boundaries.ts";
import { iamChecks } from "./rules/checks.ts";
import { crossAccountTrustRule } from "./rules/cross-account-trust.ts";
import { iamLockoutRule } from "./rules/lockout.ts";
import { managedNamesRule } from "./rules/managed-names.ts";
import { missingPrincipalsRule } from "./rules/missing-principals.ts";
import { openTrustRule } from "./rules/open-trust.ts";
import { trustLockoutRule } from "./rules/trust-lockout.ts";
import { iamSandbox } from "./sandbox.ts";
import { iamModel } from "./semantics.ts";

export const iam: Service = {
  id: "iam",
  kinds: IAM_KINDS,
  types: IAM_TYPES,
  model: iamModel,
  permissions: iamPermissions,
  live: iamLive,
  graph: iamGraph,
  operations: iamOperations,
  checks: iamChecks,
  rules: [
    iamLockoutRule,
    trustLockoutRule,
    missingPrincipalsRule,
    managedNamesRule,
    deletedBoundariesRule,
    actorRightsRule,
    administratorRule,
    accountQuotasRule,
    openTrustRule,
    crossAccountTrustRule,
  ],
  drift: iamDrift,
  export: async () => (await import("./export/index.ts")).exporter,
  sandbox: iamSandbox,
};
