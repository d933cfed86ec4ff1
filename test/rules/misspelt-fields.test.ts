import { expect, test } from "vitest";
import { awsPolicy, TRUST, tfRole, upjet } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";

const ARNS = [awsPolicy("AmazonS3FullAccess")];
const terraform = (field) => tfRole("r", { [field]: ARNS });
const crossplane = (field) => upjet("Role", "r", { assumeRolePolicy: JSON.stringify(TRUST), [field]: ARNS });

test.each([
  ["managed_policy_arn", terraform, "managed_policy_arns"],
  ["managedPolicyARNs", crossplane, "managedPolicyArns"],
  ["managed_policy_arns", crossplane, "managedPolicyArns"],
])("%s in place of the field is unchecked, so that no apply revokes on it", async (typo, role, field) => {
  const { unchecked } = await plan(role(field), role(typo), { mode: "manage" });
  expect(unchecked).toMatchObject([{ reason: expect.stringContaining(`\`${typo}\` in place of`) }]);
});

test("dropping one field and adding an unrelated one is not a typo", async () => {
  const head = tfRole("r", { force_detach_policies: true });
  expect((await plan(terraform("managed_policy_arns"), head, { mode: "manage" })).unchecked).toEqual([]);
});
