import type { Service } from "../../service.ts";
import { lakeDrift } from "./drift.ts";
import { lakeGraph } from "./graph.ts";
import { LAKE_KINDS } from "./kinds.ts";
import { lakeLive } from "./live.ts";
import { lakeModel } from "./model.ts";
import { lakeOperations } from "./operations.ts";
import { lakePermissions } from "./permissions.ts";
import { LAKE_TYPES } from "./resource-types.ts";
import { lakeActorRightsRule } from "./rules/actor-rights.ts";
import { lakeChecks } from "./rules/checks.ts";
import { lakeCrossAccountRule } from "./rules/cross-account.ts";
import { lakeLockoutRule } from "./rules/lockout.ts";
import { openToIamRule } from "./rules/open-to-iam.ts";
import { wrongPermissionRule } from "./rules/wrong-permission.ts";
import { lakeSandbox } from "./sandbox.ts";

export const lakeFormation: Service = {
  id: "lakeformation",
  kinds: LAKE_KINDS,
  types: LAKE_TYPES,
  model: lakeModel,
  permissions: lakePermissions,
  live: lakeLive,
  graph: lakeGraph,
  operations: lakeOperations,
  checks: lakeChecks,
  rules: [lakeLockoutRule, lakeActorRightsRule, wrongPermissionRule, openToIamRule, lakeCrossAccountRule],
  drift: lakeDrift,
  export: async () => (await import("./export/index.ts")).exporter,
  sandbox: lakeSandbox,
};
