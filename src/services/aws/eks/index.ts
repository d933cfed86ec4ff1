import { CASE_SENSITIVE, defineKinds } from "../../../core/kind.ts";
import { RESOURCE_POLICY_DRIFT } from "../../drift.ts";
import { NO_WRITER } from "../../live.ts";
import { REVIEW_ONLY } from "../../operations.ts";
import type { Service } from "../../service.ts";
import { eksGraph } from "./graph.ts";
import { eksModel, isLeftToRbac, memberOf, partsOf } from "./model.ts";
import { eksPermissions } from "./permissions.ts";
import { EKS_TYPES } from "./resource-types.ts";
import { clusterLockoutRule, nodesRule, recreatedClustersRule } from "./rules.ts";

const ACCESS = { nature: "access", document: false, readOnly: true, ignoresCase: CASE_SENSITIVE } as const;

const KINDS = defineKinds("eks", {
  "eks-access-entry": { ...ACCESS, nature: "object" },
  "eks-group": ACCESS,
  "eks-user-name": ACCESS,
  "eks-access-policy": ACCESS,
  "eks-pod-identity": { ...ACCESS, nature: "object" },
  "eks-pod-role": ACCESS,
  "eks-addon-role": ACCESS,
  "eks-node-role": ACCESS,
  "aws-auth-list": { ...ACCESS, nature: "detail" },
  "aws-auth-mapping": ACCESS,
});

declare module "../../../core/kind.ts" {
  interface Kinds extends Record<keyof typeof KINDS, true> {}
}

const RBAC_IS_NOT_READ =
  "What a Kubernetes group or user may do is up to the cluster's RBAC, which is not read. Only `system:masters` is taken to administer it.";

export const eks: Service = {
  id: "eks",
  kinds: KINDS,
  types: EKS_TYPES,
  model: eksModel,
  live: {
    names: { namesOf: (slot) => [partsOf(slot).cluster], isAlwaysRead: () => false },
    reader: async () => (await import("./reader.ts")).reader,
    writer: NO_WRITER,
  },
  permissions: eksPermissions,
  graph: eksGraph,
  operations: REVIEW_ONLY,
  rules: [clusterLockoutRule, nodesRule, recreatedClustersRule],
  checks: {
    limits: [],
    assumption: ({ after }) => (after && isLeftToRbac(after) ? RBAC_IS_NOT_READ : undefined),
    boundPrincipal: (entry) => (entry.kind === "eks-access-entry" ? memberOf(entry) : undefined),
  },
  drift: RESOURCE_POLICY_DRIFT,
  export: "not exported",
  sandbox: "not run",
};
