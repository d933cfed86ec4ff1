import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { GOOGLE } from "../../../core/places.ts";
import { policyDocument } from "../../../policy/document.ts";
import { sizeLimit } from "../../checks.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { NO_EDGES } from "../../graph.ts";
import { BY_OBJECT_NAME, NO_WRITER } from "../../live.ts";
import { idByName, NO_LOOKUPS, REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { MAX_SIZE, organizationsModel } from "./model.ts";
import { ORGANIZATIONS_TYPES } from "./resource-types.ts";
import { controlPoliciesRule } from "./rules.ts";
import { organizationsPermissions } from "./targets.ts";

const ACCESS = { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE } as const;
const CONTROL_POLICY = { ...ACCESS, document: policyDocument({ type: "identity" }), mandatory: true } as const;

const SPLIT = "Shorten it, or move denies to a second policy with the same targets.";

const KINDS = defineKinds("organizations", {
  "org-policy": { ...ACCESS, nature: "object" },
  scp: CONTROL_POLICY,
  rcp: CONTROL_POLICY,
  "org-policy-content": { ...ACCESS, mandatory: true },
  "org-attachment": ACCESS,
  "org-ancestors": { ...ACCESS, nature: "fact" },
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof KINDS, true> {}
}

export const organizations: Service = {
  id: "organizations",
  kinds: KINDS,
  types: ORGANIZATIONS_TYPES,
  model: organizationsModel,
  live: { names: BY_OBJECT_NAME, reader: async () => (await import("./reader.ts")).reader, writer: NO_WRITER },
  permissions: organizationsPermissions,
  graph: {
    ...NO_EDGES,
    denyingKinds: ["scp", "rcp"],
    unseenDenies: (place) =>
      place === GOOGLE
        ? undefined
        : "An AWS organization's control policies are taken to deny nothing more than is reported.",
  },
  operations: { ...REVIEW_ONLY, lookups: { ...NO_LOOKUPS, generatedName: idByName } },
  rules: [controlPoliciesRule],
  checks: {
    limits: [sizeLimit("scp", MAX_SIZE), sizeLimit("rcp", MAX_SIZE)].map((limit) => ({ ...limit, advice: SPLIT })),
  },
  drift: RESOURCE_POLICY_DRIFT,
  export: "not exported",
  sandbox: "not run",
};
