import { ENTRIES_ONLY } from "../../permissions.ts";
import type { Service } from "../../service.ts";
import { googleDrift } from "../drift.ts";
import { googleExposureRule } from "../iam/rules/exposure.ts";
import { googleIamLockoutRule } from "../iam/rules/lockout.ts";
import { googleSandbox } from "../sandbox.ts";
import { GOOGLE_KINDS } from "./kinds.ts";
import { storageLive } from "./live.ts";
import { storageOperations } from "./operations.ts";
import { STORAGE_TYPES } from "./resource-types.ts";
import { googleChecks } from "./rules/checks.ts";
import { bucketLockoutRule } from "./rules/lockout.ts";
import { refusedGrantsRule } from "./rules/refused-grants.ts";
import { googleModel } from "./semantics.ts";

export const googleStorage: Service = {
  id: "google",
  kinds: GOOGLE_KINDS,
  types: STORAGE_TYPES,
  model: googleModel,
  permissions: ENTRIES_ONLY,
  live: storageLive,
  operations: storageOperations,
  checks: googleChecks,
  rules: [bucketLockoutRule, googleIamLockoutRule, refusedGrantsRule, googleExposureRule],
  drift: googleDrift,
  export: async () => (await import("../export/index.ts")).exporter,
  sandbox: googleSandbox,
};
