import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { iam, useClouds } from "../services/connection/support.ts";
import { temporaryFolder } from "../support/folders.ts";
import { roleArn, tf } from "../support/manifests.ts";
import { attachment, latchkey, S3_FULL, S3_READ } from "./shell.ts";

const clouds = await useClouds();
const attached = (policy) => iam("attachment", "role/reports", [`arn:aws:iam::aws:policy/${policy}`]);
const policies = () => [S3_FULL, S3_READ].filter((policy) => clouds.has(attached(policy)));

/** The old policy is attached, and head edits it to the new one. */
function edited(files = {}) {
  clouds.seed([attached(S3_FULL)]);
  const cwd = temporaryFolder({ "base/a.yaml": attachment(S3_FULL), "head/a.yaml": attachment(S3_READ), ...files });
  const env = { XDG_STATE_HOME: temporaryFolder(), USER: "ana" };
  const apply = (flags, answer = undefined) =>
    latchkey(`apply --base base --head head --account ${clouds.account} ${flags}`, { cwd, env, answer });
  return { cwd, env, apply };
}

test("manage grants, then revokes, and the history has both without a file in the repository", async () => {
  const { cwd, env, apply } = edited();
  expect(await apply("--mode manage", () => "yes")).toMatchObject({
    status: 0,
    out: expect.stringContaining("Made 2"),
    err: expect.stringContaining("Only this repository was searched"),
  });
  expect(clouds.writes()).toEqual(["iam:AttachRolePolicy", "iam:DetachRolePolicy"]);
  expect(readdirSync(join(cwd, "head"))).toEqual(["a.yaml"]);
  expect((await apply("--mode manage")).out).toContain("Nothing to apply.");

  const history = async (flags) => (await latchkey(`history ${flags}`, { cwd, env })).out;
  expect(await history("--by ana")).toMatch(/ana.*confirmed.*FullAccess.*ana.*confirmed.*ReadOnlyAccess/s);
  expect(JSON.parse(await history("--limit 1 --format json"))).toMatchObject([{ action: "remove", actor: "ana" }]);
  expect(await history("--since 2999-01-01")).toBe("No applied operation matches.");
});

test.each([
  ["there is no terminal", undefined, 2],
  ["the answer is not the whole word", () => "y", 1],
])("the plan is shown and nothing is written when %s", async (_, answer, status) => {
  expect(await edited().apply("--mode manage", answer)).toMatchObject({
    status,
    out: expect.stringContaining(S3_READ),
  });
  expect(clouds.writes()).toEqual([]);
});

test("an operation that comes up while the question waits is not made", async () => {
  const { apply } = edited();
  clouds.remove([attached(S3_FULL)]);
  const result = await apply("--mode manage", () => {
    clouds.seed([attached(S3_FULL)]);
    return "yes";
  });
  expect(result).toMatchObject({ status: 1, out: expect.stringContaining("The plan now also calls for") });
  expect(clouds.writes()).toEqual([]);
});

test("the config's gates hold with --yes", async () => {
  const { apply } = edited({ "head/.github/latchkey.yml": "apply: { maxRemovals: 0 }" });
  expect(await apply("--mode manage --yes")).toMatchObject({ status: 1, out: expect.stringContaining("maxRemovals") });
  expect(clouds.writes()).toEqual([]);
});

test("a project whose settings differ from the base's removes nothing until that is accepted", async () => {
  const { apply } = edited({ "head/.github/latchkey.yml": "variables: { stage: prod }" });
  const { status, out } = await apply("--mode manage --yes");
  expect([status, clouds.writes()]).toEqual([1, []]);
  const [, id] = /variable files.*accept `(\w+)`/.exec(out);
  expect((await apply(`--mode manage --yes --accept ${id}`)).status).toBe(0);
});

test("an apply that lacks a region says how to name one, also where the variable is empty", async () => {
  const grant = tf(
    "aws_lakeformation_permissions",
    "g",
    { principal: roleArn("r"), permissions: ["ALTER"] },
    'database { name = "d" }',
  );
  const { apply, env } = edited({ "head/main.tf": grant });
  Object.assign(env, { AWS_REGION: "" });
  expect(await apply("--mode manage --yes")).toMatchObject({ status: 1, out: expect.stringContaining("`--region`") });
});

test.each([
  [{}, "eu-west-2"],
  [{ AWS_PROFILE: "data" }, "eu-north-1"],
  [{ AWS_PROFILE: "data", AWS_DEFAULT_REGION: "us-west-2" }, "us-west-2"],
])("with %j, manifests that name no region are read in %s", async (chosen, region) => {
  const grant = { principal: roleArn("r"), permissions: ["ALTER"] };
  const { apply, env, cwd } = edited({
    "head/main.tf": tf("aws_lakeformation_permissions", "g", grant, 'database { name = "d" }'),
    "aws-config": "[default]\nregion = eu-west-2\n\n[profile data]\nregion = eu-north-1\n",
  });
  Object.assign(env, { AWS_REGION: "", AWS_CONFIG_FILE: join(cwd, "aws-config"), ...chosen });
  await apply("--mode manage --yes");
  const calls = clouds.calls.filter(({ name }) => name.startsWith("lakeformation:"));
  expect(new Set(calls.map((call) => call.region))).toEqual(new Set([region]));
});

test("cleanup removes the leftover only once the owner's grant shows", async () => {
  const { apply } = edited();
  expect(await apply("--mode cleanup --yes")).toMatchObject({ status: 1, out: expect.stringContaining("--wait") });
  expect(policies()).toEqual([S3_FULL]);
  clouds.seed([attached(S3_READ)]);
  expect((await apply("--mode cleanup --yes")).status).toBe(0);
  expect(policies()).toEqual([S3_READ]);
});

test("a refused grant leaves the old one in place, and a second run finishes", async () => {
  const { apply } = edited();
  clouds.fail("iam:AttachRolePolicy", { status: 403, code: "AccessDenied", times: 1 });
  expect(await apply("--mode manage --yes")).toMatchObject({
    status: 1,
    out: expect.stringMatching(/failed: .*not started: /s),
  });
  expect(policies()).toEqual([S3_FULL]);
  expect((await apply("--mode manage --yes")).status).toBe(0);
  expect(policies()).toEqual([S3_READ]);
});

test.each(["", " --account 999999999999"])(
  "an account that is not named, or not the credentials', stops it:%s",
  async (flag) => {
    const { cwd, env } = edited();
    expect((await latchkey(`apply --base base --head head --mode manage --yes${flag}`, { cwd, env })).status).toBe(2);
    expect(clouds.writes()).toEqual([]);
  },
);
