import { expect, test } from "vitest";
import { awsPolicy, contrib, expression, roleArn, tf, tfAttachment, tfRole } from "../support/manifests.ts";
import { plan, raised } from "../support/plan.ts";

const [FULL, READ] = [awsPolicy("AmazonS3FullAccess"), awsPolicy("AmazonS3ReadOnlyAccess")];
const ORPHAN = { deletionPolicy: "Orphan" };
const PROTECTED = "lifecycle { prevent_destroy = true }";
const attach = (name, policyArn, spec = {}) =>
  contrib("RolePolicyAttachment", name, { roleName: "r", policyArn }, spec);
const forgotten = "removed {\n  from = aws_iam_role_policy_attachment.a\n  lifecycle { destroy = false }\n}\n";

test.each([
  ["comes with the edit", attach("a", FULL), attach("a", READ, ORPHAN)],
  ["is on one of two deleted twins", attach("a", FULL, ORPHAN) + attach("b", FULL), ""],
  ["is a removed block for one of two twins", tfAttachment("a", "r", FULL) + tfAttachment("b", "r", FULL), forgotten],
])("nothing is revoked when retention %s", async (_, base, head) => {
  for (const mode of ["manage", "cleanup"]) {
    const { operations } = await plan(base, head, { mode });
    expect(operations.filter(({ action }) => action === "remove")).toEqual([]);
  }
});

const each = (...arns) =>
  tf(
    "aws_iam_role_policy_attachment",
    "a",
    { for_each: expression(`toset(${JSON.stringify(arns)})`), role: "r", policy_arn: expression("each.value") },
    PROTECTED,
  );

test.each([
  ["a rename", tfRole("r", {}, PROTECTED), tfRole("r", { name: "s" }, PROTECTED)],
  ["another policy", tfAttachment("a", "r", FULL, PROTECTED), tfAttachment("a", "r", READ, PROTECTED)],
  ["a lost instance", each(FULL, READ), each(READ)],
])("prevent_destroy stops %s in manage too", async (_, base, head) => {
  expect(raised(await plan(base, head, { mode: "manage" }))).toContain("error delete-conflict");
});

test("prevent_destroy lets manage widen a grant that Terraform would replace", async () => {
  const grant = (...permissions) =>
    tf(
      "aws_lakeformation_permissions",
      "g",
      { principal: roleArn("r"), permissions },
      `database { name = "d" }\n${PROTECTED}`,
    );
  expect(raised(await plan(grant("DESCRIBE"), grant("DESCRIBE", "ALTER"), { mode: "manage" }))).toEqual([]);
});
