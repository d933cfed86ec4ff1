import { expect, test } from "vitest";
import { allowing, encoded, ownPolicy, tf, tfAttachment, tfPolicy, tfRole } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";

const inline = (name, document) => tf("aws_iam_role_policy", name, { name, role: "r", policy: encoded(document) });
const [BOTH, GET, PUT] = [allowing("s3:GetObject", "s3:PutObject"), allowing("s3:GetObject"), allowing("s3:PutObject")];

async function order(base, head) {
  const { operations } = await plan(tfRole("r") + base, tfRole("r") + head, { mode: "manage" });
  return operations.map(({ summary, goesFirst }) => `${goesFirst ? "Forced: " : ""}${summary}`);
}

test("an action that moves to another policy is granted there before the first is narrowed", async () => {
  expect(await order(inline("a", BOTH), inline("a", GET) + inline("b", PUT))).toEqual([
    "Add inline policy `b` to role `r`",
    "Update inline policy `a` of role `r`",
  ]);
});

test("a policy is narrowed before it gets a new holder", async () => {
  const policy = (document) => tfPolicy("p", { policy: encoded(document) });
  expect(await order(policy(BOTH), policy(GET) + tfAttachment("a", "r", ownPolicy("p")))).toEqual([
    "Update the document of policy `p`",
    "Attach `p` to role `r`",
  ]);
});

test("inline policies that do not fit side by side force the revoke to the front, and say so", async () => {
  const large = { ...GET, Statement: [{ ...GET.Statement[0], Resource: `arn:aws:s3:::b/${"x".repeat(6000)}` }] };
  expect(await order(inline("b", large), inline("a", large))).toEqual([
    "Forced: Remove inline policy `b` from role `r`",
    "Add inline policy `a` to role `r`",
  ]);
  expect((await order(inline("b", large), inline("a", large) + inline("b", PUT)))[0]).toMatch(/^Forced: Update/);
});
