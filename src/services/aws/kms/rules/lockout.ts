import { resourcePolicyLockoutRule } from "../../resource-policy/lockout.ts";

export const keyPolicyLockoutRule = resourcePolicyLockoutRule({
  kind: "key-policy",
  arn: ({ on }, { partition, region, account }) => `arn:${partition}:kms:${region}:${account}:${on}`,
  write: "kms:PutKeyPolicy",
  read: ["kms:GetKeyPolicy", "kms:DescribeKey"],
  needsAllow: true,
  recovery:
    "KMS refuses such a policy unless its lockout check is bypassed, and then only a principal that the policy allows, or AWS Support, can undo it. Allow `kms:*` to the account, or `kms:PutKeyPolicy` to the actor, and exempt the actor from any deny.",
});
