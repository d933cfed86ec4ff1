import { IAM } from "@aws-sdk/client-iam";
import { STS } from "@aws-sdk/client-sts";
import { afterAll, beforeEach, expect, test } from "vitest";
import { latchkey } from "../cli/shell.ts";
import { pointAt } from "../services/connection/support.ts";
import { temporaryFolder } from "../support/folders.ts";
import { allowing, awsPolicy, encoded, roleArn, TRUST, tf, tfAttachment, tfRole } from "../support/manifests.ts";
import { MOTO_ACCOUNT, startMoto } from "./support/tools.ts";

const moto = await startMoto({ managedPolicies: true });
const iam = new IAM({
  endpoint: moto.url,
  region: "us-east-1",
  credentials: { accessKeyId: "t", secretAccessKey: "t" },
});
beforeEach(() => pointAt(moto.env));
afterAll(moto.stop);

const EMPTY = 'provider "aws" {}\n';
const policy = allowing("s3:GetObject");
const inline = { PolicyName: "p", PolicyDocument: JSON.stringify(policy) };

function change(base, head) {
  const cwd = temporaryFolder({ "base/main.tf": EMPTY + base, "head/main.tf": EMPTY + head });
  const flags = `--base base --head head --mode manage --account ${MOTO_ACCOUNT}`;
  return (line) => latchkey(`${line} ${flags}`, { cwd, env: { XDG_STATE_HOME: temporaryFolder() } });
}

/** Deletes what `base` declares, with every finding accepted. */
async function deleteAccepting(base) {
  const run = change(base, "");
  const { findings } = JSON.parse((await run("plan --format json")).out);
  return run(["apply --yes", ...findings.map(({ id }) => `--accept ${id}`)].join(" "));
}

test("a role in an instance profile keeps its policies", async () => {
  const [RoleName, InstanceProfileName] = ["web", "web"];
  await iam.createRole({ RoleName, AssumeRolePolicyDocument: JSON.stringify(TRUST) });
  await iam.putRolePolicy({ RoleName, ...inline });
  await iam.createInstanceProfile({ InstanceProfileName });
  await iam.addRoleToInstanceProfile({ RoleName, InstanceProfileName });
  const base = tfRole("web") + tf("aws_iam_role_policy", "p", { role: "web", name: "p", policy: encoded(policy) });
  expect(await deleteAccepting(base)).toMatchObject({ status: 1, out: expect.stringContaining("Nothing was changed") });
  expect((await iam.listRolePolicies({ RoleName })).PolicyNames).toEqual(["p"]);
});

test.each([
  ["key", "access key", (user) => iam.createAccessKey(user)],
  ["password", "password", (user) => iam.createLoginProfile({ ...user, Password: "a long enough one" })],
  [
    "mfa",
    "MFA device",
    (user) =>
      iam.enableMFADevice({
        ...user,
        SerialNumber: "123456789",
        AuthenticationCode1: "123456",
        AuthenticationCode2: "654321",
      }),
  ],
  ["ssh", "SSH key", (user) => iam.uploadSSHPublicKey({ ...user, SSHPublicKeyBody: "ssh-rsa AAAA" })],
  ["plain", undefined, () => {}],
])("user %s is deleted only if it has no credentials", async (UserName, type, give) => {
  await iam.createUser({ UserName });
  await iam.putUserPolicy({ UserName, ...inline });
  await give({ UserName });
  const base =
    tf("aws_iam_user", "u", { name: UserName }) +
    tf("aws_iam_user_policy", "p", { user: UserName, name: "p", policy: encoded(policy) });
  const out = expect.stringContaining(type ? `while the ${type}` : "Made 2");
  expect(await deleteAccepting(base)).toMatchObject({ status: type ? 1 : 0, out });
  const left = await iam.listUserPolicies({ UserName }).catch(({ name }) => ({ PolicyNames: name }));
  expect(left.PolicyNames).toEqual(type ? ["p"] : "NoSuchEntityException");
});

test("the role that applies does not attach AWSDenyAll to itself", async () => {
  const RoleName = "deployer";
  await iam.createRole({ RoleName, AssumeRolePolicyDocument: JSON.stringify(TRUST) });
  await iam.attachRolePolicy({ RoleName, PolicyArn: awsPolicy("AdministratorAccess") });
  const sts = new STS({ endpoint: moto.url, region: "us-east-1" });
  const { Credentials } = await sts.assumeRole({ RoleArn: roleArn(RoleName), RoleSessionName: "ci" });
  pointAt({ AWS_ACCESS_KEY_ID: Credentials.AccessKeyId, AWS_SECRET_ACCESS_KEY: Credentials.SecretAccessKey });
  const attach = (name) => change("", tfAttachment("a", RoleName, awsPolicy(name)))("apply --yes");
  expect(await attach("AWSDenyAll")).toMatchObject({
    status: 1,
    out: expect.stringContaining("can no longer manage IAM"),
  });
  expect(await attach("AmazonS3ReadOnlyAccess")).toMatchObject({ status: 0 });
  const { AttachedPolicies } = await iam.listAttachedRolePolicies({ RoleName });
  expect(AttachedPolicies.map(({ PolicyName }) => PolicyName).sort()).toEqual([
    "AdministratorAccess",
    "AmazonS3ReadOnlyAccess",
  ]);
});
