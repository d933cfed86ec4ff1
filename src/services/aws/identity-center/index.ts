import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { policyDocument } from "../../../policy/document.ts";
import { sizeLimit } from "../../checks.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import { idByName, NO_LOOKUPS, REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { identityCenterGraph } from "./graph.ts";
import { identityCenterModel } from "./model.ts";
import { identityCenterPermissions } from "./permissions.ts";
import { IDENTITY_CENTER_TYPES } from "./resource-types.ts";
import { unknownAssignmentsRule } from "./rules.ts";

const ACCESS = { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE } as const;

const KINDS = defineKinds("identity-center", {
  "sso-permission-set": { ...ACCESS, nature: "object" },
  "sso-group": { ...ACCESS, nature: "object" },
  "sso-policy": ACCESS,
  "sso-inline-policy": { ...ACCESS, document: policyDocument({ type: "identity" }) },
  "sso-boundary": ACCESS,
  "sso-assignment": ACCESS,
  "sso-membership": ACCESS,
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof KINDS, true> {}
}

export const identityCenter: Service = {
  id: "identity-center",
  kinds: KINDS,
  types: IDENTITY_CENTER_TYPES,
  model: identityCenterModel,
  live: { names: BY_OBJECT_NAME, reader: async () => (await import("./reader.ts")).reader, writer: NO_WRITER },
  permissions: identityCenterPermissions,
  graph: identityCenterGraph,
  operations: { ...REVIEW_ONLY, lookups: { ...NO_LOOKUPS, generatedName: idByName } },
  rules: [unknownAssignmentsRule],
  checks: { limits: [sizeLimit("sso-inline-policy", 10_240)] },
  drift: RESOURCE_POLICY_DRIFT,
  export: "not exported",
  sandbox: "not run",
};
