import { IAM } from "@aws-sdk/client-iam";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { latchkey, S3_FULL, S3_READ } from "../cli/shell.ts";
import { pointAt } from "../services/connection/support.ts";
import { temporaryFolder } from "../support/folders.ts";
import {
  allowing,
  awsPolicy,
  encoded,
  expression,
  TRUST,
  tf,
  tfAttachment,
  tfRole,
  upjet,
} from "../support/manifests.ts";
import { MOTO_ACCOUNT, startMoto } from "./support/tools.ts";

let moto: Awaited<ReturnType<typeof startMoto>>;
let iam: IAM;

beforeAll(async () => {
  moto = await startMoto({ managedPolicies: true });
  pointAt(moto.env);
  iam = new IAM({ endpoint: moto.url, region: "us-east-1", credentials: { accessKeyId: "t", secretAccessKey: "t" } });
});
beforeEach(() => moto.reset());
afterAll(() => {
  vi.unstubAllEnvs();
  moto.stop();
});

const createApp = (Tags = []) =>
  iam.createRole({ RoleName: "app", AssumeRolePolicyDocument: JSON.stringify(TRUST), Tags });
const attached = async () =>
  (await iam.listAttachedRolePolicies({ RoleName: "app" })).AttachedPolicies.map(({ PolicyName }) => PolicyName);

function run(command, files) {
  const cwd = temporaryFolder({ "base/README.md": "", "head/README.md": "", ...files });
  return latchkey(`${command} --base base --head head`, { cwd, env: { XDG_STATE_HOME: temporaryFolder() } });
}
const apply = (mode, files) => run(`apply --mode ${mode} --account ${MOTO_ACCOUNT} --yes`, files);

test("a root with a profile is applied only once the config says that it is this account's", async () => {
  await createApp();
  const roots = ["base", "head"].flatMap((side) =>
    ["dev", "prod"].map((name) => [
      `${side}/envs/${name}/p.tf`,
      `provider "aws" {\nprofile = "${name}"\n}\n${tfRole("k")}`,
    ]),
  );
  const files = {
    ...Object.fromEntries(roots),
    "head/envs/dev/a.tf": tfAttachment("a", "app", awsPolicy("AdministratorAccess")),
  };
  expect(await apply("manage", files)).toMatchObject({ status: 1, out: expect.stringContaining("`profile`") });
  expect(await attached()).toEqual([]);

  const config = `projects: [{ path: envs/dev, account: "${MOTO_ACCOUNT}" }]`;
  expect((await apply("manage", { ...files, "head/.github/latchkey.yml": config })).status).toBe(0);
  expect(await attached()).toEqual(["AdministratorAccess"]);
});

test("manage makes a role and its instance profile", async () => {
  const profile = tf("aws_iam_instance_profile", "w", { name: "web", role: expression("aws_iam_role.app.name") });
  const { status, out } = await apply("manage", { "base/main.tf": "", "head/main.tf": tfRole("app") + profile });
  expect(status, out).toBe(0);
  const { InstanceProfile } = await iam.getInstanceProfile({ InstanceProfileName: "web" });
  expect(InstanceProfile.Roles).toMatchObject([{ RoleName: "app" }]);
});

test("manage fails over a kind of access that it only reviews", async () => {
  const Statement = [
    {
      ...allowing("s3:GetObject").Statement[0],
      Principal: { AWS: `arn:aws:iam::${MOTO_ACCOUNT}:root` },
      Resource: "arn:aws:s3:::logs/*",
    },
  ];
  await fetch(`${moto.url}/logs`, { method: "PUT" });
  const policy = tf("aws_s3_bucket_policy", "p", {
    bucket: "logs",
    policy: encoded({ Version: "2012-10-17", Statement }),
  });
  const { status, out } = await apply("manage", { "head/main.tf": policy });
  expect([status, out]).toEqual([1, expect.stringMatching(/not done: .*logs/)]);
});

test("cleanup fails over an edit that upjet refuses", async () => {
  await createApp();
  await iam.attachRolePolicy({ RoleName: "app", PolicyArn: awsPolicy(S3_FULL) });
  const manifest = (policy) => upjet("RolePolicyAttachment", "a", { role: "app", policyArn: awsPolicy(policy) });
  const { status, out } = await apply("cleanup", {
    "base/a.yaml": manifest(S3_FULL),
    "head/a.yaml": manifest(S3_READ),
  });
  expect([status, out]).toEqual([1, expect.stringMatching(/not done: Detach .*AmazonS3FullAccess/)]);
  expect(out).not.toContain("Nothing to apply");
  expect(await attached()).toEqual([S3_FULL]);
});

test("manage leaves the tags that ignore_tags protects", async () => {
  await createApp(["Owner", "cost:unit", "stray"].map((Key) => ({ Key, Value: "v" })));
  const provider = 'provider "aws" {\nignore_tags {\nkeys = ["Owner"]\nkey_prefixes = ["cost:"]\n}\n}\n';
  const files = {
    "base/main.tf": provider + tfRole("app"),
    "head/main.tf": provider + tfRole("app", { tags: { team: "a" } }),
  };
  expect((await apply("manage", files)).status).toBe(0);
  expect((await iam.listRoleTags({ RoleName: "app" })).Tags.map(({ Key }) => Key).sort()).toEqual([
    "Owner",
    "cost:unit",
    "team",
  ]);
});

test("a live plan leaves a project unchecked when it has no credentials for its account", async () => {
  const provider = 'provider "aws" {\nassume_role {\nrole_arn = "arn:aws:iam::999999999999:role/deploy"\n}\n}\n';
  const holding = (...policies) => provider + tfRole("app", { managed_policy_arns: policies.map(awsPolicy) });
  const files = { "base/main.tf": holding(S3_FULL), "head/main.tf": holding(S3_FULL, S3_READ) };
  const { status, out } = await run("plan --format json", files);
  expect([status, JSON.parse(out)]).toMatchObject([
    3,
    { conclusion: "action_required", unchecked: [{ reason: expect.stringContaining("999999999999") }] },
  ]);
  expect((await run("plan --offline", files)).status).toBe(0);
});
