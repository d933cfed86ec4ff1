import { expect, test } from "vitest";
import { summariseByPrincipal } from "../../../src/report/permissions.ts";
import { encoded, expression, object, roleArn, tf } from "../../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../../support/plan.ts";

const actors = [roleArn("deployer")];
const [OTHER, UNIT] = ["222222222222", "ou-ab12-workload"];
const document = (statement) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Deny", Resource: "*", ...statement }],
});
const policy = (statement, type = undefined) =>
  tf("aws_organizations_policy", "a", { name: "guard", type, content: encoded(document(statement)) });
const attached = (target_id, fields = {}) =>
  tf("aws_organizations_policy_attachment", "a", {
    policy_id: expression("aws_organizations_policy.a.id"),
    target_id,
    ...fields,
  });
const regions = (...NotAction) =>
  policy({ NotAction, Condition: { StringNotEquals: { "aws:RequestedRegion": "eu-west-1" } } });
const NO_IAM = policy({ Action: "iam:*" });
const NO_DELETES = policy({ Sid: "no deletes", Action: "s3:DeleteBucket" });
const EXEMPT = policy({ Action: "iam:*", Condition: { ArnNotLike: { "aws:PrincipalArn": actors } } });
const rcp = (Action) => policy({ Principal: "*", Action }, "RESOURCE_CONTROL_POLICY") + attached(ACCOUNT);
const LOCKOUT = ["warning iam-lockout"];

test.each([
  ["regions without the global services", "", regions("support:*") + attached(ACCOUNT), LOCKOUT, 0],
  ["regions with them", "", regions("iam:*", "organizations:*") + attached(ACCOUNT), [], 0],
  ["an attached policy edited", NO_DELETES + attached(ACCOUNT), NO_IAM + attached(ACCOUNT), LOCKOUT, 0],
  ["the actor exempted", "", EXEMPT + attached(ACCOUNT), [], 0],
  ["another account", "", NO_IAM + attached(OTHER), [], 0],
  ["a resource control policy on sessions", "", rcp("sts:*"), LOCKOUT, 0],
  ["a resource control policy on buckets", "", rcp("s3:DeleteBucket"), [], 0],
  ["a retained attachment", NO_IAM + attached(OTHER, { skip_destroy: true }), NO_IAM, ["warning retained"], 0],
  ["a unit, with a deny that spares the actor", NO_DELETES, NO_DELETES + attached(UNIT), [], 0],
  ["a unit that may hold the actor", NO_IAM, NO_IAM + attached(UNIT), [], 1],
  ["an edit with no known target", NO_DELETES, NO_IAM, [], 1],
  ["an allow", "", policy({ Effect: "Allow", Action: "s3:*" }) + attached(OTHER), [], 1],
  ["a policy that is not declared", "", attached(OTHER, { policy_id: "p-FullAWSAccess" }), [], 1],
  ["a tag policy", "", policy({}, "TAG_POLICY") + attached(UNIT), [], 0],
])("%s", async (_, base, head, expected, unchecked) => {
  const result = await plan(base, head, { actors });
  expect([raised(result), result.unchecked.length]).toEqual([expected, unchecked]);
});

test.each([
  [[UNIT, "r-ab12"], ["error iam-lockout"]],
  [["ou-ab12-other", "r-ab12"], []],
  ["management account", []],
])("live, with the actor's account under %j", async (value, expected) => {
  const live = [{ kind: "org-ancestors", place: ACCOUNT, on: `org-target/${ACCOUNT}`, item: [], value }];
  const result = await plan("", NO_IAM + attached(UNIT), { actors, live });
  expect([raised(result), result.unchecked]).toEqual([expected, []]);
});

test("a deny on a declared unit is a loss there, and detaching it a gain", async () => {
  const tree =
    NO_DELETES + tf("aws_organizations_organizational_unit", "workloads", { name: "Workloads", parent_id: "r-ab12" });
  const guarded = tree + attached(expression("aws_organizations_organizational_unit.workloads.id"));
  const principal = expect.stringMatching(/^every principal in organizational unit .*workloads/);
  const deletes = [expect.stringContaining("DeleteBucket")];
  for (const [base, head, gains, losses] of [
    [tree, guarded, [], deletes],
    [guarded, tree, deletes, []],
  ]) {
    const { permissionChanges, unchecked } = await plan(base, head);
    expect([summariseByPrincipal(permissionChanges), unchecked]).toEqual([[{ principal, gains, losses }], []]);
  }
});

test("detaching a deny is a gain", async () => {
  const { permissionChanges } = await plan(NO_DELETES + attached(OTHER), NO_DELETES);
  expect(summariseByPrincipal(permissionChanges)).toEqual([
    {
      principal: `every principal in account \`${OTHER}\``,
      gains: [expect.stringContaining("DeleteBucket")],
      losses: [],
    },
  ]);
});

test.each([
  ["iam:*", LOCKOUT],
  ["s3:DeleteBucket", []],
])("an upjet policy that denies %s", async (Action, expected) => {
  const kind = (name, fields) => object("organizations.aws.upbound.io", name, "a", fields);
  const head =
    kind("Policy", { name: "guard", content: JSON.stringify(document({ Action })) }) +
    kind("PolicyAttachment", { policyIdRef: { name: "a" }, targetId: ACCOUNT });
  expect(raised(await plan("", head, { actors }))).toEqual(expected);
});

test.each([
  ["SERVICE_CONTROL_POLICY", 9_000, [], 0],
  ["SERVICE_CONTROL_POLICY", 11_000, ["error document-size"], 0],
  ["RESOURCE_CONTROL_POLICY", 4_000, [], 0],
  ["RESOURCE_CONTROL_POLICY", 9_000, [], 1],
  ["RESOURCE_CONTROL_POLICY", 11_000, ["error document-size"], 0],
])("a %s of about %i characters", async (type, size, expected, unchecked) => {
  const Resource = Array.from({ length: size / 50 }, (_, index) => `arn:aws:s3:::${String(index).padStart(34, "b")}`);
  const Principal = type === "RESOURCE_CONTROL_POLICY" ? "*" : undefined;
  const result = await plan("", policy({ Action: "s3:DeleteBucket", Resource, Principal }, type));
  expect([raised(result), result.unchecked.length]).toEqual([expected, unchecked]);
  expect(JSON.stringify(result.findings)).not.toContain("managed policy");
});
