import type { Service } from "../../service.ts";
import { googleDrift } from "../drift.ts";
import { googlePermissions } from "../permissions.ts";
import { googleSandbox } from "../sandbox.ts";
import { storageGraph } from "./graph.ts";
import { STORAGE_KINDS } from "./kinds.ts";
import { storageLive } from "./live.ts";
import { storageModel } from "./model.ts";
import { storageOperations } from "./operations.ts";
import { STORAGE_TYPES } from "./resource-types.ts";
import { storageChecks } from "./rules/checks.ts";
import { bucketLockoutRule } from "./rules/lockout.ts";
import { refusedGrantsRule } from "./rules/refused-grants.ts";

export const googleStorage: Service = {
  id: "google-storage",
  kinds: STORAGE_KINDS,
  types: STORAGE_TYPES,
  model: storageModel,
  permissions: googlePermissions,
  live: storageLive,
  graph: storageGraph,
  operations: storageOperations,
  checks: storageChecks,
  rules: [bucketLockoutRule, refusedGrantsRule],
  drift: googleDrift,
  export: async () => (await import("../export/index.ts")).exporter,
  sandbox: googleSandbox,
};
