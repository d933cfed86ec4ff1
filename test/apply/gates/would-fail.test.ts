import { describe, expect, test } from "vitest";
import { iam, policy, role, useClouds } from "../../services/connection/support.ts";
import {
  awsPolicy,
  encoded,
  ownPolicy,
  roleArn,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
  trusting,
} from "../../support/manifests.ts";
import { raised } from "../../support/plan.ts";
import { EMPTY_ROOT, gated } from "./support.ts";

const clouds = await useClouds();
const READ = awsPolicy("AmazonS3ReadOnlyAccess");
const acceptAll = true;
const app = tfRole("app") + tfAttachment("a", "app", READ);
const liveApp = [...role("app"), iam("attachment", "role/app", [READ])];
const user = tf("aws_iam_user", "ana", { name: "ana" });
const CREDENTIALS = [
  "access key",
  "password",
  "MFA device",
  "SSH key",
  "signing certificate",
  "service-specific credential",
];

describe("a deletion that IAM would refuse is not started, even if accepted", () => {
  test.each([
    ["a role in an instance profile", app, liveApp, iam("instance-profile", "role/app", ["web"])],
    ["a role with another owner's policy", app, liveApp, iam("attachment", "role/app", [awsPolicy("SecurityAudit")])],
    [
      "a policy that is a boundary",
      tfPolicy("limit"),
      policy("limit"),
      iam("boundary", "role/x", [], ownPolicy("limit")),
    ],
    ...CREDENTIALS.map((type) => [
      `a user's ${type}`,
      user,
      [iam("user", "user/ana")],
      iam("credential", "user/ana", [type]),
    ]),
  ])("%s", async (_, base, live, blocker) => {
    clouds.seed(live);
    expect((await gated(base, EMPTY_ROOT)).codes).toEqual([]);
    clouds.seed([blocker]);
    const { plan, codes } = await gated(base, EMPTY_ROOT, { acceptAll });
    expect([raised(plan), codes]).toEqual([["error delete-conflict"], ["would-fail"]]);
    const config = { rules: [{ rule: "delete-conflict", severity: "off" }] };
    expect((await gated(base, EMPTY_ROOT, { config })).codes).toEqual(["would-fail"]);
  });
});

test("a boundary policy can go together with its role", async () => {
  clouds.seed([...policy("limit"), ...role("app"), iam("boundary", "role/app", [], ownPolicy("limit"))]);
  const base = tfPolicy("limit") + tfRole("app", { permissions_boundary: ownPolicy("limit") });
  expect((await gated(base, EMPTY_ROOT)).codes).toEqual([]);
});

test("a user whose credentials cannot be read is not deleted", async () => {
  clouds.seed([iam("user", "user/ana")]);
  clouds.fail("iam:ListAccessKeys", { status: 403 });
  expect((await gated(user, EMPTY_ROOT)).codes).toContain("unchecked");
});

test("Terraform may own a user's key, so in review it is no conflict", async () => {
  clouds.seed([iam("credential", "user/ana", ["access key"])]);
  expect(raised((await gated(user, EMPTY_ROOT, { mode: "review" })).plan)).toEqual([]);
});

test.each([
  ["missing-object", app + tfAttachment("b", "app", ownPolicy("absent"))],
  ["missing-principal", app + tfRole("new", { assume_role_policy: encoded(trusting({ AWS: roleArn("absent") })) })],
  [
    "malformed-policy",
    app + tfPolicy("new", { policy: encoded({ Version: "2012-10-17", Statement: [{ Effect: "Permit" }] }) }),
  ],
  ["immutable-field", app + tfPolicy("limit", { path: "/other/" })],
  ["bad-field", app + tfRole("new", { name: "no spaces" })],
  ["quota", app + tfRole("new", { tags: Object.fromEntries(Array.from({ length: 51 }, (_, n) => [`t${n}`, "x"])) })],
])("an accepted %s does not start the apply", async (rule, head) => {
  clouds.seed([...liveApp, ...policy("limit")]);
  const { refusals } = await gated(app + tfPolicy("limit"), head, { acceptAll });
  expect(refusals).toContainEqual({ code: "would-fail", message: expect.stringContaining(rule) });
});

test("an error about something that the apply does not write can be accepted", async () => {
  const trust = { Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "sts:AssumeRole" }] };
  clouds.seed(role("app", trust));
  const base = tfRole("app", { assume_role_policy: encoded(trust) });
  const head = base + tfAttachment("a", "app", READ);
  expect((await gated(base, head)).codes).toEqual(["unaccepted-error"]);
  expect((await gated(base, head, { acceptAll })).codes).toEqual([]);
});
