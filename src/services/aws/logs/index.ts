import { sizeLimit } from "../../checks.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import { REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { resourcePolicyPermissions } from "../resource-policy/permissions.ts";
import { LOGS_KINDS } from "./kinds.ts";
import { logsModel } from "./model.ts";
import { LOGS_TYPES } from "./resource-types.ts";

export const logs: Service = {
  id: "logs",
  kinds: LOGS_KINDS,
  types: LOGS_TYPES,
  model: logsModel,
  permissions: resourcePolicyPermissions("log-policy", { noun: "log resource policy" }),
  live: {
    names: BY_OBJECT_NAME,
    reader: { none: "Latchkey does not read log resource policies live" },
    writer: NO_WRITER,
  },
  operations: REVIEW_ONLY,
  checks: { limits: [sizeLimit("log-policy", 5120)] },
  rules: [],
  drift: RESOURCE_POLICY_DRIFT,
  export: async () => (await import("./export.ts")).exporter,
  sandbox: "not run",
};
