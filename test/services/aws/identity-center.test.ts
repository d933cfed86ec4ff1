import { expect, test } from "vitest";
import { renderComment } from "../../../src/report/comment.ts";
import { summariseByPrincipal } from "../../../src/report/permissions.ts";
import { allowing, awsPolicy, encoded, expression, object, tf } from "../../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../../support/plan.ts";

const TARGET = "222222222222";
const onSet = { permission_set_arn: expression("aws_ssoadmin_permission_set.ops.arn") };
const groupId = expression("aws_identitystore_group.testers.group_id");
const BASE =
  tf("aws_ssoadmin_permission_set", "ops", { name: "Ops" }) +
  tf("aws_identitystore_group", "testers", { display_name: "testers" });
const managed = (name, label = "a") =>
  tf("aws_ssoadmin_managed_policy_attachment", label, { ...onSet, managed_policy_arn: awsPolicy(name) });
const inline = (action, label = "a") =>
  tf("aws_ssoadmin_permission_set_inline_policy", label, { ...onSet, inline_policy: encoded(allowing(action)) });
const assigned = (target_id = TARGET) =>
  tf("aws_ssoadmin_account_assignment", "a", { ...onSet, principal_type: "GROUP", principal_id: groupId, target_id });
const member = (group_id = groupId) => tf("aws_identitystore_group_membership", "a", { group_id, member_id: "u-1" });
const BOUNDARY = tf(
  "aws_ssoadmin_permissions_boundary_attachment",
  "a",
  onSet,
  `permissions_boundary {\nmanaged_policy_arn = "${awsPolicy("AmazonSQSReadOnlyAccess")}"\n}`,
);
const CUSTOMER = tf(
  "aws_ssoadmin_customer_managed_policy_attachment",
  "a",
  onSet,
  'customer_managed_policy_reference {\nname = "own"\n}',
);
const onlyManaged = (...names) =>
  tf("aws_ssoadmin_managed_policy_attachments_exclusive", "a", { ...onSet, managed_policy_arns: names.map(awsPolicy) });
const onlyOwn = (...names) =>
  tf(
    "aws_ssoadmin_customer_managed_policy_attachments_exclusive",
    "a",
    onSet,
    names.map((name) => `customer_managed_policy_reference {\nname = "${name}"\n}`).join("\n"),
  );
const own = (action) => tf("aws_iam_policy", "own", { name: "own", policy: encoded(allowing(action)) });
const [ADMIN, READER] = [managed("AdministratorAccess"), managed("AmazonSQSReadOnlyAccess")];
const ESCALATION = ["warning escalation"];

test.each([
  ["an administrator's set assigned", ADMIN, ADMIN + assigned(), ESCALATION],
  ["a reader's set assigned", READER, READER + assigned(), []],
  ["an assigned set widened", READER + assigned(), ADMIN + assigned(), ESCALATION],
  ["a set widened whose holders are not known", READER, ADMIN, ESCALATION],
  ["an inline policy for everything", assigned(), assigned() + inline("*"), ESCALATION],
  ["a narrow inline policy", assigned(), assigned() + inline("s3:GetObject"), []],
  ["a misspelt action", assigned(), assigned() + inline("s3:GetObjekt"), ["error unknown-action"]],
  ["a boundary dropped", ADMIN + assigned() + BOUNDARY, ADMIN + assigned(), ESCALATION],
  ["a bounded set assigned", ADMIN + BOUNDARY, ADMIN + BOUNDARY + assigned(), []],
  [
    "a customer policy for everything",
    own("*") + assigned(ACCOUNT),
    own("*") + assigned(ACCOUNT) + CUSTOMER,
    ESCALATION,
  ],
  ["a narrow customer policy", own("s3:Get*") + assigned(ACCOUNT), own("s3:Get*") + assigned(ACCOUNT) + CUSTOMER, []],
  ["a member of administrators", ADMIN + assigned(), ADMIN + assigned() + member(), ESCALATION],
  ["a member of readers", READER + assigned(), READER + assigned() + member(), []],
  [
    "one of two attachments deleted",
    READER + managed("AmazonSQSReadOnlyAccess", "b"),
    READER,
    ["error still-declared"],
  ],
  ["an exclusive list widened", onlyManaged(), onlyManaged("AdministratorAccess"), ESCALATION],
  ["one that lacks an attachment", READER, READER + onlyManaged(), ["error writers-fight"]],
  [
    "one that has it, beside a customer policy",
    READER + CUSTOMER,
    READER + CUSTOMER + onlyManaged("AmazonSQSReadOnlyAccess"),
    [],
  ],
  ["one that is deleted", onlyManaged("SecurityAudit"), "", ["error deletion-keeps"]],
  ["a list of customer policies that lacks one", CUSTOMER, CUSTOMER + onlyOwn(), ["error writers-fight"]],
  ["one that has it, beside one of AWS's", READER + CUSTOMER, READER + CUSTOMER + onlyOwn("own"), []],
  ["a short account id", READER, READER + assigned("2222"), ["error bad-field"]],
])("%s", async (_, base, head, expected) => {
  const result = await plan(BASE + base, BASE + head);
  expect([raised(result), result.unchecked]).toEqual([expected, []]);
});

test("the group, the set and the account are named", async () => {
  const result = await plan(BASE + ADMIN, BASE + ADMIN + assigned());
  expect(result.findings[0].title).toBe(`Group \`testers\` can become administrator of account \`${TARGET}\``);
  expect(summariseByPrincipal(result.permissionChanges)).toEqual([
    { principal: "group `testers`", gains: [`\`Ops\` on account \`${TARGET}\``], losses: [] },
  ]);
  expect(renderComment(result).body).toContain("can now **sign in** (`Ops`)");
});

test("an edit of a set's policy shows what the set gains", async () => {
  const { permissionChanges } = await plan(BASE, BASE + inline("s3:GetObject"));
  expect(summariseByPrincipal(permissionChanges)).toEqual([
    { principal: "permission set `Ops`", gains: [expect.stringContaining("GetObject")], losses: [] },
  ]);
});

test.each([
  ["a policy that is not known", CUSTOMER, CUSTOMER + assigned()],
  ["a group that is not declared", "", member("g-1")],
])("%s is unchecked", async (_, base, head) => {
  expect((await plan(BASE + base, BASE + head)).unchecked).toHaveLength(1);
});

test("a set and a group are found live by their names", async () => {
  const [place, on] = [`${ACCOUNT}/eu-west-1`, "permission-set/arn:aws:sso:::permissionSet/ssoins-1/ps-1"];
  const live = [
    { kind: "sso-permission-set", place, on, item: [], value: "Ops" },
    { kind: "sso-policy", place, on, item: [awsPolicy("AdministratorAccess")], value: true },
    { kind: "sso-group", place, on: "sso-group/g-1", item: [], value: "testers" },
  ];
  const result = await plan(BASE, BASE + assigned(), { live, overrides: { region: "eu-west-1" } });
  expect(raised(result)).toEqual(ESCALATION);
});

test("upjet's references lead to the set and the group", async () => {
  const sso = (kind, fields) => object("ssoadmin.aws.upbound.io", kind, "ops", fields);
  const permissionSetArnRef = { name: "ops" };
  const base =
    sso("PermissionSet", { name: "Ops" }) +
    sso("ManagedPolicyAttachment", { permissionSetArnRef, managedPolicyArn: awsPolicy("AdministratorAccess") }) +
    object("identitystore.aws.upbound.io", "Group", "testers", { displayName: "testers" });
  const assignment = sso("AccountAssignment", {
    permissionSetArnRef,
    principalType: "GROUP",
    principalIdFromGroupRef: { name: "testers" },
    targetId: TARGET,
  });
  const result = await plan(base, base + assignment);
  expect([raised(result), result.unchecked]).toEqual([ESCALATION, []]);
});
