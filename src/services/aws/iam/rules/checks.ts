import { factsOf, lowerCase } from "../../../../core/symbol.ts";
import { shortName } from "../../../../policy/arn.ts";
import { countLimit, type Limit, type ServiceChecks, sizeLimit } from "../../../checks.ts";
import { arnOfObject, objectSlot, pathOf } from "../model.ts";
import { quotaSlot } from "./account-quotas.ts";
import { wrongAssumeActions } from "./trust-actions.ts";

/** `key` is the quota's name in the account summary. */
function quota(key: string, readAbove: number): Limit["quota"] {
  return { slot: (place) => quotaSlot(place, key), readAbove };
}

/** No account has ever been limited to fewer than ten. */
function attachments(objectType: string, highest: number, key: string, initial?: number): Limit {
  return { ...countLimit("attachment", "managed policies", highest), objectType, initial, quota: quota(key, 10) };
}

function inlinePolicies(objectType: string, highest: number): Limit {
  return { kind: "inline-policy", objectType, measure: "total-size", unit: "characters of inline policies", highest };
}

export const iamChecks: ServiceChecks = {
  limits: [
    attachments("role", 25, "AttachedPoliciesPerRoleQuota", 20),
    attachments("user", 20, "AttachedPoliciesPerUserQuota", 10),
    attachments("group", 10, "AttachedPoliciesPerGroupQuota"),
    {
      ...countLimit("membership", "groups", 10),
      sharedBy: ({ kind, place, item }) => ({
        scope: { kind, place, item },
        holder: objectSlot(place, `user/${item[0]}`),
      }),
    },
    countLimit("tag", "tags", 50),
    countLimit("audience", "audiences", 100),
    countLimit("thumbprint", "thumbprints", 5),
    { ...sizeLimit("trust", 8192), initial: 2048, quota: quota("AssumeRolePolicySizeQuota", 2048) },
    sizeLimit("policy-document", 6144),
    inlinePolicies("role", 10_240),
    inlinePolicies("user", 2048),
    inlinePolicies("group", 5120),
  ],
  statementFaults: (policy) => (policy.kind === "trust" ? wrongAssumeActions(policy) : undefined),
  leftover({ kind, value }) {
    if (kind === "attachment") return { isNamedBesideObject: true, relation: "attached to" };
    if (kind === "inline-policy") return { isNamedBesideObject: true };
    return kind === "boundary" ? { value: shortName(String(value)) } : undefined;
  },
  emptyValues: {
    inline_policy: { value: [{}], text: "inline_policy {}" },
    inlinePolicy: { value: [{}], text: "inlinePolicy: [{}]" },
    managed_policy_arns: { value: [], text: "managed_policy_arns = []" },
  },
  listedAs: ({ kind, item: [arn] }) => (kind === "attachment" ? arn : undefined),
  // IAM compares the names of policies without their path or their case.
  uniqueName: ({ kind, on }) => (kind === "policy" ? lowerCase(on.slice(on.lastIndexOf("/"))) : undefined),
  variesWithCaller(symbol, actors) {
    const attribute = factsOf(symbol.token).caller;
    if (!attribute) return undefined;
    if (actors.filter((actor) => actor.startsWith("arn:")).length > 1) return "actor";
    return attribute === "session" ? "session" : undefined;
  },
  principalIdentity(object, partition) {
    if (object.kind !== "role" && object.kind !== "user") return undefined;
    return {
      name: arnOfObject(partition, object.place, object.on, pathOf(object)),
      advice: "Avoid the replacement, or trust the account with a condition on `aws:PrincipalArn`.",
    };
  },
};
