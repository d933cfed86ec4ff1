import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { IAM } from "@aws-sdk/client-iam";
import { afterAll, beforeAll, expect, test } from "vitest";
import { LOOPBACK_ONLY } from "../support/environment.ts";
import { temporaryFolder } from "../support/folders.ts";
import { awsPolicy, TRUST } from "../support/manifests.ts";
import { MOTO_ACCOUNT, startMoto } from "./support/tools.ts";

const [FULL, READ] = ["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess"];
const RoleName = "app";
let moto: Awaited<ReturnType<typeof startMoto>>;
let iam: IAM;

beforeAll(async () => {
  moto = await startMoto({ managedPolicies: true });
  iam = new IAM({ endpoint: moto.url, region: "us-east-1", credentials: { accessKeyId: "t", secretAccessKey: "t" } });
  await iam.createRole({ RoleName, AssumeRolePolicyDocument: JSON.stringify(TRUST) });
});
afterAll(() => moto.stop());

const attached = async () =>
  (await iam.listAttachedRolePolicies({ RoleName })).AttachedPolicies.map(({ PolicyName }) => PolicyName).sort();

async function hold(policies) {
  for (const name of await attached()) await iam.detachRolePolicy({ RoleName, PolicyArn: awsPolicy(name) });
  for (const name of policies) await iam.attachRolePolicy({ RoleName, PolicyArn: awsPolicy(name) });
}

function apply(name, mode, ...more) {
  const env = { PATH: process.env.PATH, HOME: temporaryFolder(), ...LOOPBACK_ONLY, ...moto.env };
  const args = [
    "apply",
    "--base",
    "base",
    "--head",
    "head",
    "--mode",
    mode,
    "--account",
    MOTO_ACCOUNT,
    "--yes",
    ...more,
  ];
  const cwd = resolve("test/conformance/revokes", name);
  return new Promise((done) =>
    execFile(process.execPath, [resolve("dist/cli/main.js"), ...args], { cwd, env }, (error, stdout, stderr) =>
      done({ status: error?.code ?? 0, output: stdout + stderr }),
    ),
  );
}

test.each([
  ["cleanup-on-assumed-defaults", [FULL], "prod.tfvars"],
  ["twin-in-helm-values", [FULL, READ], "chart/templates/a.yaml"],
  ["twin-in-unloaded-tfvars", [FULL, READ], "b/env/prod.tfvars"],
])("%s keeps the grant, until that is accepted", async (name, policies, file) => {
  await hold(policies);
  const { status, output } = await apply(name, "cleanup");
  expect([status, await attached()], output).toEqual([1, policies]);
  expect(output).toMatch(new RegExp(`stays\\. .*${file}`));

  const accepted = await apply(name, "cleanup", "--accept", /--accept (\w+)/.exec(output)[1]);
  expect([accepted.status, await attached()], accepted.output).toEqual([0, policies.slice(1)]);
});

test("move-to-ignored-deletes-role keeps the role, and is unchecked", async () => {
  await hold([FULL]);
  const { status, output } = await apply("move-to-ignored-deletes-role", "manage");
  expect([status, await attached()], output).toEqual([3, [FULL]]);
  expect(output).toContain("moved to `legacy/main.tf`");
});
