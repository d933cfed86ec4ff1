/** The resource policy of the Glue Data Catalog, of which an account has one in each region. */
import type { Glue } from "@aws-sdk/client-glue";
import { formatArn } from "../../../policy/arn.ts";
import { upjetGroup } from "../../dialects/upjet.ts";
import { unless } from "../../failure.ts";
import { resourcePolicy } from "../resource-policy/index.ts";
import { EXEMPT_ACTOR } from "../resource-policy/lockout.ts";

declare module "../../../core/kind.ts" {
  interface Kinds {
    "catalog-policy": true;
  }
}

export const glue = resourcePolicy<Glue, "getResourcePolicy">({
  id: "glue",
  kind: "catalog-policy",
  objectType: "catalog",
  noun: "Glue catalog",
  policyName: "the resource policy",
  place: "region",
  form: { needsResource: true, needsArns: true },
  maxSize: 10_240,
  export: "not exported",

  lockout: {
    arn: (_, where) => formatArn({ ...where, service: "glue", resource: "catalog" }),
    write: "glue:PutResourcePolicy",
    read: ["glue:GetResourcePolicy"],
    remove: "glue:DeleteResourcePolicy",
    needsAllow: false,
    recovery: `Only a principal that the deny spares, or AWS Support, can undo that. ${EXEMPT_ACTOR}, or deny only actions on databases and tables.`,
  },

  reader: {
    prefix: "glue",
    calls: ["getResourcePolicy"],
    client: async (settings) => new (await import("@aws-sdk/client-glue")).Glue(settings),
    list: async () => ["default"],
    policy: async (api) => (await unless(["EntityNotFound"], api.getResourcePolicy({})))?.PolicyInJson,
  },

  types({ policyResource }) {
    const policy = policyResource({ field: "policy", namedBy: [], name: () => "default", isStoredAsWritten: true });
    return {
      terraform: { aws_glue_resource_policy: { ...policy, basis: "observed" } },
      upjet: upjetGroup("glue", "aws", { ResourcePolicy: { terraform: policy } }),
    };
  },
});
