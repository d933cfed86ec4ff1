import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { latchkey } from "../../cli/shell.ts";
import { iam, useClouds } from "../../services/connection/support.ts";
import { MANAGED_POLICIES } from "../../stand-ins/aws/managed-policies.ts";
import { temporaryFolder } from "../../support/folders.ts";
import { awsPolicy, contrib, roleArn, tf, tfAttachment } from "../../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../../support/plan.ts";
import { EMPTY_ROOT, gated } from "./support.ts";

const clouds = await useClouds();
const own = { ownActors: [roleArn("latchkey")] };
const holds = (name, on = "role/latchkey") => iam("attachment", on, [awsPolicy(name)]);
const attaching = (name) => tfAttachment("a", "latchkey", awsPolicy(name));
beforeEach(() => clouds.seed([holds("AdministratorAccess")]));

test.each([
  ["AWSDenyAll", 1, []],
  ["AmazonS3ReadOnlyAccess", 0, ["iam:AttachRolePolicy"]],
])("attaching %s to the role that the command line runs as exits %i", async (name, status, writes) => {
  const cwd = temporaryFolder({ "base/main.tf": EMPTY_ROOT, "head/main.tf": attaching(name) });
  const line = `apply --base base --head head --account ${ACCOUNT} --mode manage --yes`;
  expect(await latchkey(line, { cwd, env: { XDG_STATE_HOME: temporaryFolder() } })).toMatchObject({ status });
  expect(clouds.writes()).toEqual(writes);
});

describe.each(["off", "note", "warning"])("with `iam-lockout` set to %s", (severity) => {
  const config = { rules: [{ rule: "iam-lockout", severity }] };

  test("manage still does not lock Latchkey out", async () => {
    expect((await gated("", attaching("AWSDenyAll"), { config, ...own })).codes).toEqual(["unaccepted-error"]);
  });

  test("nor does cleanup", async () => {
    clouds.seed([holds("AmazonS3ReadOnlyAccess")]);
    const [base, head] = ["AdministratorAccess", "AmazonS3ReadOnlyAccess"].map((name) =>
      contrib("RolePolicyAttachment", "a", { roleName: "latchkey", policyArn: awsPolicy(name) }),
    );
    expect((await gated(base, head, { mode: "cleanup", config, ...own })).codes).toEqual(["unaccepted-error"]);
  });

  test("another tool's lockout gets that severity", async () => {
    const { plan } = await gated("", attaching("AWSDenyAll"), { mode: "review", config, actors: own.ownActors });
    expect(raised(plan)).toEqual(severity === "warning" ? ["warning iam-lockout"] : []);
  });
});

test("a deny in an AWS-managed policy that Latchkey has never heard of is read from IAM", async () => {
  MANAGED_POLICIES.set("AWSNewFreeze", MANAGED_POLICIES.get("AWSDenyAll"));
  onTestFinished(() => void MANAGED_POLICIES.delete("AWSNewFreeze"));
  const { plan, codes } = await gated("", attaching("AWSNewFreeze"), own);
  expect([raised(plan), codes]).toEqual([["error iam-lockout"], ["unaccepted-error"]]);
});

test("a document that cannot be read is no proof of safety", async () => {
  clouds.fail("iam:GetPolicyVersion", { status: 403, times: Number.POSITIVE_INFINITY });
  expect((await gated("", attaching("AmazonS3ReadOnlyAccess"), own)).codes).toEqual(["unchecked"]);
});

test.each([
  ["AWSDenyAll", ["unaccepted-error"]],
  ["AmazonS3ReadOnlyAccess", []],
])("Latchkey's user joins a group that holds %s", async (name, expected) => {
  clouds.seed([holds("AdministratorAccess", "user/bot"), holds(name, "group/others")]);
  const joining = tf("aws_iam_user_group_membership", "a", { user: "bot", groups: ["others"] });
  const ownActors = [`arn:aws:iam::${ACCOUNT}:user/bot`];
  expect((await gated("", joining, { ownActors })).codes).toEqual(expected);
});

test.each([
  ["AmazonS3ReadOnlyAccess", ["unaccepted-error"]],
  ["IAMFullAccess", []],
])("cleanup would detach Latchkey's own AdministratorAccess and leave it %s", async (name, expected) => {
  clouds.seed([holds(name)]);
  const held = (policy) => contrib("RolePolicyAttachment", "a", { roleName: "latchkey", policyArn: awsPolicy(policy) });
  expect((await gated(held("AdministratorAccess"), held(name), { mode: "cleanup", ...own })).codes).toEqual(expected);
});

test.each([
  ["AWSDenyAll", ["iam-lockout"]],
  ["AWSCompromisedKeyQuarantineV3", ["iam-lockout"]],
  ["AmazonS3FullAccess", []],
])("offline, an administrator that gains %s", async (name, rules) => {
  const base = tfAttachment("admin", "latchkey", awsPolicy("AdministratorAccess"));
  const { findings, unchecked } = await plan(base, base + attaching(name), { actors: own.ownActors });
  expect([findings.filter(({ introduced }) => introduced).map(({ rule }) => rule), unchecked]).toEqual([rules, []]);
});
