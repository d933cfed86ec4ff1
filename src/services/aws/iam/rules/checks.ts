import { countLimit, type Limit, type ServiceChecks, sizeLimit } from "../../../checks.ts";
import { objectSlot } from "../model.ts";
import { quotaSlot } from "./account-quotas.ts";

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
};
