import { sizeLimit } from "../../checks.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import type { Service } from "../../service.ts";
import { resourcePolicyPermissions } from "../resource-policy/permissions.ts";
import { KMS_KINDS } from "./kinds.ts";
import { kmsModel } from "./model.ts";
import { kmsOperations } from "./operations.ts";
import { KMS_TYPES } from "./resource-types.ts";
import { keyPolicyLockoutRule } from "./rules/lockout.ts";

export const kms: Service = {
  id: "kms",
  kinds: KMS_KINDS,
  types: KMS_TYPES,
  model: kmsModel,
  permissions: resourcePolicyPermissions("key-policy", {
    noun: "KMS key",
    // In a key policy `*` is that key, so `kms:Create*` does not give `CreateKey`.
    actsOnObject: ({ templates }) => templates.some((template) => template.includes(":key/")),
  }),
  live: {
    // A key is known by its aliases, which only the reader can look up.
    names: { ...BY_OBJECT_NAME, isAlwaysRead: ({ on }) => on.startsWith("key/") },
    reader: async () => (await import("./reader.ts")).reader,
    writer: NO_WRITER,
  },
  operations: kmsOperations,
  checks: {
    limits: [sizeLimit("key-policy", 32_768)],
    // In a key policy the resource always means the key itself.
    statementFaults: () => [],
  },
  rules: [keyPolicyLockoutRule],
  drift: RESOURCE_POLICY_DRIFT,
  export: async () => (await import("./export.ts")).exporter,
  sandbox: "not run",
};
