import { expect, test } from "vitest";
import { renderComment } from "../../src/report/comment.ts";
import { renderJson } from "../../src/report/json.ts";
import {
  allow,
  arn,
  attach,
  bucketPolicy,
  deny,
  document,
  inline,
  role,
  S3,
  trusts,
  variables,
} from "../rules/terraform.ts";
import { awsPolicy, expression, tf } from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { planOf } from "../support/verdicts.ts";

const bodyOf = async (base, head, options = {}) => renderComment(await planOf(base, head, options)).body;
const rowsOf = (body) => /\| who .*\n.*\n((?:\|.*\n)*)/.exec(body)?.[1].trim().split("\n") ?? [];

const app = role("app");
const holding = (...statements) => app + inline("app", "data", ...statements);
const table = (region) => `arn:aws:dynamodb:${region}:${ACCOUNT}:table/orders`;
const VENDOR = { AWS: "999999999999" };
const MFA = { Bool: { "aws:MultiFactorAuthPresent": "true" } };
const member = (name, role, who, blocks = "") =>
  tf("google_storage_bucket_iam_member", name, { bucket: "assets", role, member: who }, blocks);
const lake = (name, permissions, target) =>
  tf(
    "aws_lakeformation_permissions",
    name,
    { principal: arn("role/app"), permissions },
    `table {\ndatabase_name = "sales"\n${target}\n}`,
  );
const allBut = (...names) =>
  bucketPolicy(
    deny("s3:DeleteBucket", S3, {
      Principal: "*",
      Condition: { ArnNotLike: { "aws:PrincipalArn": names.map((name) => arn(`role/${name}`)) } },
    }),
  );
const sending = (Condition) => allow("sqs:SendMessage", "*", { Condition });
const viewer = "roles/storage.objectViewer";

test.each([
  [
    "the riskiest gain comes first, and a loss last",
    holding(allow("sqs:SendMessage")),
    holding(allow("ec2:DescribeVpcs"), allow("s3:GetObject", `${S3}/*`)),
    [
      "| role `app` | can now **read data** (`s3:GetObject`) | bucket `logs` |",
      "| role `app` | can now list (`ec2:DescribeVpcs`) | every resource |",
      "| role `app` | can no longer write (`sqs:SendMessage`) | every resource |",
    ],
  ],
  [
    "a narrowing names what is kept",
    holding(allow("dynamodb:*")),
    holding(allow("dynamodb:*", table("eu-west-1"))),
    ["| role `app` | `dynamodb:*` narrowed from every resource | to table `orders` |"],
  ],
  [
    "two tables of one name are told apart",
    holding(allow("dynamodb:PutItem", table("eu-west-1"))),
    holding(allow("dynamodb:PutItem", table("us-east-1"))),
    [expect.stringContaining(table("us-east-1")), expect.stringContaining(table("eu-west-1"))],
  ],
  [
    "a vendor's role names the vendor",
    role("app", [trusts(VENDOR)]),
    role("app", [trusts(VENDOR)]) + inline("app", "data", allow("s3:GetObject", `${S3}/*`)),
    [
      "| role `app`, which account `999999999999` can assume | can now **read data** (`s3:GetObject`) | bucket `logs` |",
    ],
  ],
  [
    "passing a role is no mere write",
    app,
    holding(allow("iam:PassRole", arn("role/web"))),
    ["| role `app` | can now **hand to a service** (`iam:PassRole`) | role `web` |"],
  ],
  [
    "several principals take a plural verb",
    member("a", "roles/storage.objectCreator", "user:a@example.com") +
      member("b", "roles/storage.objectCreator", "user:b@example.com"),
    "",
    [expect.stringContaining("| lose `roles/storage.objectCreator` |")],
  ],
  [
    "roles of one name in two accounts are told apart",
    "",
    `provider "aws" {\nalias = "other"\nallowed_account_ids = ["444455556666"]\n}\n${inline("app", "data", allow("s3:PutObject"))}` +
      tf("aws_iam_role_policy", "b", {
        provider: expression("aws.other"),
        role: "app",
        name: "b",
        policy: document(allow("sqs:SendMessage")),
      }),
    [
      expect.stringContaining(`role \`app\` of account \`${ACCOUNT}\``),
      expect.stringContaining("of account `444455556666`"),
    ],
  ],
  [
    "a dropped condition is named",
    role("audit", [trusts(VENDOR, MFA)]),
    role("audit", [trusts(VENDOR)]),
    ["| account `999999999999` | no longer needs MFA to **assume** | role `audit` |"],
  ],
  [
    "a newly trusted principal comes with its account, and with what the role can do",
    holding(allow("s3:GetObject", `${S3}/*`)),
    role("app", [trusts({ Service: "ec2.amazonaws.com" }), trusts({ AWS: "arn:aws:iam::999999999999:user/vendor" })]) +
      inline("app", "data", allow("s3:GetObject", `${S3}/*`)),
    [
      "| user `vendor` of account `999999999999` | can now **assume** | role `app`, which can read data (`s3:GetObject`) on bucket `logs` |",
    ],
  ],
  [
    "one more exemption from a deny names who is exempt",
    allBut("admin"),
    allBut("admin", "rescuer"),
    ["| role `rescuer` | now exempt from the deny of `s3:DeleteBucket` | bucket `logs` |"],
  ],
  [
    "a deny that goes is shown beside a policy that is not known",
    holding(allow("sqs:SendMessage"), deny("s3:DeleteBucket", S3)) + attach("app", arn("policy/elsewhere")),
    holding(allow("sqs:SendMessage")) + attach("app", arn("policy/elsewhere")),
    ["| role `app` | now exempt from the deny of `s3:DeleteBucket` | bucket `logs` |"],
  ],
  [
    "an AWS-managed policy is one row",
    app,
    app + attach("app", awsPolicy("AmazonSQSFullAccess")),
    ["| role `app` | gets `AmazonSQSFullAccess`, so can now **do anything** (`sqs:*`) | every resource |"],
  ],
  [
    "a policy that is narrowed is not said to leave nothing",
    app + attach("app", awsPolicy("AmazonSQSFullAccess")),
    app + attach("app", awsPolicy("AmazonSQSReadOnlyAccess")),
    ["| role `app` | loses `AmazonSQSFullAccess`, so can no longer do everything (`sqs:*`) | every resource |"],
  ],
  [
    "a role with one AWS-managed policy has no more",
    app + attach("app", awsPolicy("AmazonS3ReadOnlyAccess")),
    role("app", [trusts({ Service: "ec2.amazonaws.com" }), trusts(VENDOR)]) +
      attach("app", awsPolicy("AmazonS3ReadOnlyAccess")),
    ["| account `999999999999` | can now **assume** | role `app`, which has `AmazonS3ReadOnlyAccess` |"],
  ],
  [
    "a setting of a public access block is turned off",
    tf("aws_s3_bucket_public_access_block", "logs", { bucket: "logs", block_public_policy: true }),
    tf("aws_s3_bucket_public_access_block", "logs", { bucket: "logs", block_public_policy: false }),
    ["| S3 bucket `logs` | turns off `block_public_policy` | its public access block |"],
  ],
  [
    "members with the same grant share a row",
    "",
    member("a", viewer, "user:a@example.com") + member("b", viewer, "user:b@example.com"),
    [
      "| users `a@example.com` and `b@example.com` | can now **read data** (`roles/storage.objectViewer`) | bucket `assets` |",
    ],
  ],
  [
    "a conditional binding adds nothing to the same one without a condition",
    member("a", viewer, "user:a@example.com"),
    member("a", viewer, "user:a@example.com") +
      member("b", viewer, "user:a@example.com", 'condition {\ntitle = "t"\nexpression = "true"\n}'),
    [],
  ],
  [
    "a grant on every table is a gain, and the one that it replaces is no loss",
    lake("one", ["SELECT"], 'name = "orders"'),
    lake("all", ["SELECT"], "wildcard = true"),
    ["| role `app` | can now **read data** (`SELECT`) | table `sales.*` |"],
  ],
  [
    "other actions do not follow a list of exceptions",
    app,
    holding(allow("s3:*", `${S3}/*`), deny("s3:DeleteObject", `${S3}/*`), allow("s3:ListBucket", S3)),
    [
      "| role `app` | can now **do anything** (`s3:*` but `s3:DeleteObject`) | bucket `logs` |",
      "| role `app` | can now list (`s3:ListBucket`) | bucket `logs` |",
    ],
  ],
  [
    "the values that one condition may have share a row",
    app,
    holding(
      ...["eu-west-1", "eu-west-2"].map((region) => sending({ StringEquals: { "aws:RequestedRegion": region } })),
    ),
    [expect.stringContaining("when `aws:RequestedRegion` is `eu-west-1` or `eu-west-2` |")],
  ],
  [
    "operators on presence and on lists are put in words",
    app,
    holding(
      sending({
        Null: { "aws:SourceIdentity": "false" },
        "ForAnyValue:StringEquals": { "aws:CalledVia": "athena.amazonaws.com" },
      }),
    ),
    [expect.stringContaining("`aws:CalledVia` includes `athena.amazonaws.com` and `aws:SourceIdentity` is present")],
  ],
])("%s", async (_, base, head, rows) => {
  expect(rowsOf(await bodyOf(base, head))).toEqual(rows);
});

test("a row names its environment only where the others change the same access in another way", async () => {
  const both = allow("s3:GetObject", `${S3}/*`);
  const files = (dev, prod) => ({ "live/dev/iam/main.tf": dev, "live/prod/iam/main.tf": prod });
  const head = files(holding(both, allow("sqs:PurgeQueue")), holding(both, allow("sqs:SendMessage")));
  const body = await bodyOf(files(app, app), head, { asWritten: true });
  expect(rowsOf(body)).toEqual([
    "| role `app` | can now **read data** (`s3:GetObject`) | bucket `logs` |",
    "| role `app`, in `dev` | can now write (`sqs:PurgeQueue`) | every resource |",
    "| role `app`, in `prod` | can now write (`sqs:SendMessage`) | every resource |",
  ]);
  expect(body).toContain("`SendMessage` on `*`, in `prod`");
});

test("a large change gets one sentence and its riskiest rows", async () => {
  const roles = Array.from({ length: 9 }, (_, n) => `r${n}`);
  const base = roles.map((name) => role(name)).join("");
  const body = await bodyOf(
    base,
    base + roles.map((name) => inline(name, "p", allow("s3:PutObject", `${S3}/${name}/x`))).join(""),
  );
  expect(body).toContain("9 principals gain access and nobody loses any.");
  expect(rowsOf(body)).toHaveLength(4);
  expect(body).toContain("r8/x");
});

const lookup = (name, regex) => `data "aws_iam_roles" "${name}" {\n  name_regex = ${regex}\n}\n`;
const trusting = (...ids) => role("app", [trusts({ Service: "ec2.amazonaws.com" }), trusts({ AWS: ids })]);
const prefixed = (name) =>
  tf("aws_iam_role", name, {
    name_prefix: "job-",
    assume_role_policy: expression("aws_iam_role.app.assume_role_policy"),
  });

test.each([
  [
    app +
      tf("aws_kms_key", "s3_kms_key", {}) +
      inline("app", "p", allow("kms:Decrypt", "${aws_kms_key.s3_kms_key.arn}")),
    ["the key `s3_kms_key`"],
  ],
  [
    lookup("sso", '"AWSReservedSSO_engineers_.*"') + trusting("${one(data.aws_iam_roles.sso.arns)}"),
    ["roles matching `AWSReservedSSO_engineers_*`"],
  ],
  [
    `data "terraform_remote_state" "iam" {}\n${trusting("${data.terraform_remote_state.iam.outputs.ci}")}`,
    ["remote output `ci`"],
  ],
  [
    `${lookup("sso", '"sso-.*"')}data "aws_iam_role" "first" {\nname = one(data.aws_iam_roles.sso.names)\n}\n${trusting("${data.aws_iam_role.first.unique_id}")}`,
    ["unique id of role `first`"],
  ],
  [app + prefixed("a"), ["role `job-*`"]],
  [app + prefixed("a") + prefixed("b"), ["`job-‹a›`", "`job-‹b›`"]],
  [
    variables("env") + trusting(arn("role/${var.env}"), arn("role/${lower(var.env)}")),
    ["`‹env›`", "`‹env, through lower›`"],
  ],
])("an unknown value is named as a person would (%#)", async (head, words) => {
  const body = await bodyOf(app, head);
  for (const word of words) expect(body).toContain(word);
  expect(body).not.toContain("${");
});

const SECRET = 'variable "s" {\n  sensitive = true\n  default = "hush-hush"\n}\n';
const reading = allow("s3:GetObject", "arn:aws:s3:::${var.s}/*");

test.each([
  ["a look-up's argument", app, lookup("sso", "var.s") + trusting("${one(data.aws_iam_roles.sso.arns)}")],
  ["the overlap of two patterns", holding(reading, deny("s3:*", "arn:aws:s3:::*/keys/*")), holding(reading)],
  ["what a narrowing keeps", holding(allow("s3:GetObject")), holding(reading)],
  ["what a newly trusted role can do", holding(reading), trusting("999999999999") + inline("app", "data", reading)],
  ["a Google member", "", member("a", viewer, "user:${var.s}@example.com")],
  ["a Lake Formation table", "", lake("one", ["SELECT"], "name = var.s")],
])("a sensitive value does not show in %s", async (_, base, head) => {
  const plan = await planOf(SECRET + base, SECRET + head);
  expect(plan.permissionChanges).not.toEqual([]);
  expect(renderComment(plan).body + renderJson(plan)).not.toContain("hush");
});

test.each([
  [
    "within a policy",
    (id) =>
      `resource "aws_s3_bucket_policy" "p" {\nbucket = "logs"\npolicy = jsonencode({ Version = "2012-10-17", Statement = [{\nEffect = "Allow"\nAction = "s3:GetObject"\nResource = "${S3}/*"\nPrincipal = { AWS = "${id}" }\n}] })\n}\n`,
    10,
  ],
  [
    "that a policy refers to",
    (id) =>
      `locals {\nreader = "${id}"\n}\n${bucketPolicy(allow("s3:GetObject", `${S3}/*`, { Principal: { AWS: "${local.reader}" } }))}`,
    5,
  ],
])("a finding points at the edited line %s", async (_, manifest, line) => {
  const { findings } = await planOf(manifest(ACCOUNT), manifest("*"));
  expect(findings).toMatchObject([{ rule: "public-access", line }]);
});
