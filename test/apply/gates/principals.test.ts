import { describe, expect, test } from "vitest";
import { renderComment } from "../../../src/report/comment.ts";
import { renderJson } from "../../../src/report/json.ts";
import { iam, policy, role, useClouds } from "../../services/connection/support.ts";
import {
  allowing,
  awsPolicy,
  contrib,
  encoded,
  ownPolicy,
  roleArn,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
  trusting,
} from "../../support/manifests.ts";
import { EMPTY_ROOT, gated } from "./support.ts";

const clouds = await useClouds();
const READ = awsPolicy("AmazonS3ReadOnlyAccess");
const protecting = (...protectedPrincipals) => ({ config: { apply: { protectedPrincipals } }, redact: true });

const toRole = tfAttachment("a", "Break-Glass", READ);
const toMember = tf("google_storage_bucket_iam_member", "a", {
  bucket: "assets",
  role: "roles/storage.admin",
  member: "group:root@example.com",
});

test.each([
  ["break-*", toRole],
  ["role/break-glass", toRole],
  [roleArn("ops/break-glass"), toRole],
  ["arn:aws:iam::*:role/break-*", toRole],
  ["*break-glass", toRole],
  ["break-glass", tf("aws_lakeformation_data_lake_settings", "a", { admins: [roleArn("break-glass")] })],
  ["user/root", tf("aws_iam_user_group_membership", "a", { user: "root", groups: ["admins"] })],
  ["root@example.com", toMember],
  ["group:*@example.com", toMember],
])("%s protects its principal and no other", async (glob, grant) => {
  clouds.seed([
    ...role("Break-Glass"),
    ...role("reports"),
    ...policy("break-glass"),
    iam("user", "user/root"),
    iam("group", "group/admins"),
  ]);
  clouds.addBucket("assets");
  expect((await gated("", grant, protecting(glob))).codes).toContain("protected-principal");
  expect((await gated("", tfAttachment("a", "reports", ownPolicy("break-glass")), protecting(glob))).codes).toEqual([]);
});

describe("in a public repository, an edit of a policy", () => {
  const [base, head] = ["s3:GetObject", "s3:PutObject"].map((action) =>
    tfPolicy("shared", { policy: encoded(allowing(action)) }),
  );
  const arn = ownPolicy("shared");
  const shared = policy("shared", allowing("s3:GetObject"));

  test.each([
    ["is attached to", (name) => [iam("attachment", `role/${name}`, [arn])]],
    ["is the boundary of", (name) => [iam("boundary", `role/${name}`, [], arn)]],
    [
      "reaches through a group",
      (name) => [iam("attachment", "group/staff", [arn]), iam("membership", "group/staff", [name])],
    ],
  ])("that %s a protected principal is refused without naming it", async (_, holding) => {
    clouds.seed([...shared, ...holding("reports")]);
    expect((await gated(base, head, protecting("break-glass"))).codes).toEqual([]);

    clouds.seed(holding("break-glass"));
    const { plan, codes, refusals } = await gated(base, head, protecting("break-glass"));
    expect(codes).toEqual(["protected-principal"]);
    expect(JSON.stringify([refusals, renderJson(plan), renderComment(plan).body])).not.toContain("break-glass");
  });

  test("is refused when the holder is outside the names that the operator allows", async () => {
    clouds.seed([...shared, iam("attachment", "role/break-glass", [arn])]);
    const { codes } = await gated(base, head, { ...protecting("break-glass"), aws: { names: ["shared"] } });
    expect(codes).toEqual(["protected-principal"]);
  });

  test("whose holders cannot be read is refused, if anyone is protected", async () => {
    clouds.seed(shared);
    clouds.fail("iam:ListEntitiesForPolicy", { status: 403, times: Number.POSITIVE_INFINITY });
    expect((await gated(base, head, protecting("break-glass"))).codes).toEqual(["protected-principal"]);
    expect((await gated(base, head)).codes).toEqual([]);
  });

  test("that only tags it changes nobody's access", async () => {
    clouds.seed([...shared, iam("attachment", "role/break-glass", [arn])]);
    const tagged = tfPolicy("shared", { tags: { team: "data" } });
    expect((await gated(base, tagged, protecting("break-glass"))).codes).toEqual([]);
  });
});

test.each([
  ["ana", []],
  ["break-glass", ["protected-principal"]],
])("removing a group's policy is a change to its member %s", async (member, expected) => {
  const other = awsPolicy("AmazonSQSReadOnlyAccess");
  clouds.seed([
    iam("membership", "group/staff", [member]),
    ...[READ, other].map((arn) => iam("attachment", "group/staff", [arn])),
  ]);
  const attaching = (policyArn) => contrib("GroupPolicyAttachment", "a", { groupName: "staff", policyArn });
  expect((await gated(attaching(READ), attaching(other), protecting("break-glass"))).codes).toEqual(expected);
});

test("a trust policy may admit others beside a protected principal, and may not drop it", async () => {
  const trust = (...names) => trusting({ AWS: names.map(roleArn) });
  const admitting = (...names) => EMPTY_ROOT + tfRole("admin", { assume_role_policy: encoded(trust(...names)) });
  clouds.seed([...role("break-glass"), ...role("ci"), ...role("admin", trust("break-glass"))]);
  const codesFor = async (...names) =>
    (await gated(admitting("break-glass"), admitting(...names), protecting("break-glass"))).codes;
  expect(await codesFor("break-glass", "ci")).toEqual([]);
  expect(await codesFor("ci")).toEqual(["protected-principal"]);
});
