import fc from "fast-check";
import { expect, test } from "vitest";
import { toTerraform } from "../../src/export/terraform.ts";
import { declaredEntries } from "../../src/tools/claims.ts";
import { iam, role } from "../services/connection/support.ts";
import {
  allowing,
  awsPolicy,
  contrib,
  encoded,
  expression,
  ownPolicy,
  roleArn,
  TRUST,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
  trusting,
  upjet,
} from "../support/manifests.ts";
import { cloudOf } from "../support/plan.ts";
import {
  AWKWARD_TEXTS,
  claimed,
  exported,
  GOOGLE_MANIFESTS,
  IAM_MANIFESTS,
  OTHER_AWS_MANIFESTS,
  read,
} from "./support.ts";

const terraform = (files, options = undefined) => exported(toTerraform, files, options);
const REPORTS = contrib("Role", "reports", { assumeRolePolicyDocument: JSON.stringify(TRUST) });

test.each([
  ["IAM", IAM_MANIFESTS],
  ["Lake Formation and S3", OTHER_AWS_MANIFESTS],
  ["Google", GOOGLE_MANIFESTS],
  [
    "What only Terraform can declare",
    tf("aws_iam_policy_attachment", "a", { name: "a", policy_arn: awsPolicy("A"), roles: ["r"], users: ["u"] }) +
      tf("aws_iam_user_policies_exclusive", "b", { user_name: "u", policy_names: ["theirs"] }) +
      tfRole("bare", { managed_policy_arns: [] }) +
      tf("google_storage_bucket_iam_binding", "c", { bucket: "b", role: "roles/x", members: [] }) +
      tf("google_pubsub_topic_iam_member", "d", { project: "p", topic: "t", role: "roles/x", member: "allUsers" }) +
      tf("google_service_account_iam_member", "e", {
        service_account_id: "projects/p/serviceAccounts/a@p.iam",
        role: "roles/x",
        member: "allUsers",
      }) +
      tf("aws_s3_bucket_public_access_block", "g", { bucket: "b", block_public_policy: true }) +
      tf("aws_cloudwatch_log_resource_policy", "h", {
        policy_name: "p",
        policy_document: encoded(allowing("logs:*")),
      }) +
      tf("aws_kms_key_policy", "f", { key_id: "1234", policy: encoded(allowing("kms:*")) }),
  ],
])("%s, exported and read back, makes the same claims", async (_, manifests) => {
  const original = claimed(await read(manifests));
  expect(original.wants.length).toBeGreaterThan(4);
  expect(claimed(await read((await terraform(manifests)).files))).toEqual(original);
});

test("with no account known, the export looks it up and still reads back the same", async () => {
  const manifests =
    upjet("Policy", "p", { policy: JSON.stringify(allowing("s3:*")) }) +
    upjet("RolePolicyAttachment", "a", { role: "r", policyArn: ownPolicy("other") });
  const { files } = await terraform(manifests, { overrides: {} });
  expect(files["data.tf"]).toBe('data "aws_caller_identity" "current" {}\n');
  expect(claimed(await read(files, {}))).toEqual(claimed(await read(manifests, {})));
});

test("resources refer to one another, and a provider has outputs", async () => {
  const { files } = await terraform(IAM_MANIFESTS);
  const text = files["iam.tf"].replace(/ +/g, " ");
  expect(text).toContain("role = aws_iam_role.reports.name\n policy_arn = aws_iam_policy.limit.arn");
  expect(text).toContain("Federated = aws_iam_openid_connect_provider.token_example_com_tenant.arn");
  expect(text).toContain("AWS = aws_iam_role.deploy.arn");
  expect(files["outputs.tf"]).toContain(
    'trimprefix(aws_iam_openid_connect_provider.token_example_com_tenant.url, "https://")',
  );
});

test("roles that trust each other keep their ARNs, since references would be a cycle", async () => {
  const trusts = (name, other) => tfRole(name, { assume_role_policy: encoded(trusting({ AWS: roleArn(other) })) });
  const { files } = await terraform(trusts("a", "b") + trusts("b", "a") + trusts("self", "self") + trusts("c", "a"));
  expect(files["iam.tf"].match(/aws_iam_role\.\w+\.arn/g)).toEqual(["aws_iam_role.a.arn"]);
});

test("any text stays text", async () => {
  const pieces = fc.constantFrom("$", "%", "{", "}", "~", '"', "\\", "\n", "a", "__proto__", "for");
  const texts = [...AWKWARD_TEXTS, ...fc.sample(fc.string({ unit: pieces, minLength: 1 }), { seed: 7, numRuns: 200 })];
  const document = { Statement: Object.fromEntries(texts.map((text) => [text, text])) };
  const entry = iam("inline-policy", "role/r", ["p"], document);
  const { files } = await toTerraform({ entries: [entry], exclusive: [], partition: "aws", notes: [] });
  expect(declaredEntries(await read(files))[0].value).toEqual(document);
});

test("names that spell the same label get different ones", async () => {
  const { files } = await terraform(["a-b", "a_b", "a.b.2", "1"].map((name, n) => tfRole(`r${n}`, { name })).join(""));
  expect(new Set(files["iam.tf"].match(/^resource .*/gm)).size).toBe(4);
  expect(files["iam.tf"]).toContain('"_1"');
});

test("only what the cloud has is imported", async () => {
  const manifests = tfRole("reports") + tfRole("fresh") + tfAttachment("a", "reports", awsPolicy("A"));
  const { files } = await terraform(manifests, { cloud: cloudOf(role("reports")) });
  expect(files["imports.tf"]).toBe('import {\n  to = aws_iam_role.reports\n  id = "reports"\n}\n');
  expect((await terraform(manifests)).files["imports.tf"]).toBeUndefined();
});

test("a boundary that Crossplane left to the cloud is kept, since Terraform would remove it", async () => {
  const cloud = cloudOf([...role("reports"), iam("boundary", "role/reports", [], ownPolicy("limit"))]);
  expect((await terraform(REPORTS, { cloud })).files["iam.tf"]).toContain(
    `permissions_boundary = "${ownPolicy("limit")}"`,
  );
  expect((await terraform(tfRole("reports"), { cloud })).files["iam.tf"]).not.toContain("permissions_boundary");
});

test("a generated name is exported once the cloud has it", async () => {
  const name = `app-${"1".repeat(18)}0000000a`;
  const manifests = tfRole("app", { name: undefined, name_prefix: "app-" });
  expect((await terraform(manifests, { cloud: cloudOf(role(name)) })).files["imports.tf"]).toContain(name);
  await expect(terraform(manifests)).rejects.toThrow(/main.tf:\d+: `name` of `aws_iam_role.app` depends on/);
});

test.each([
  [
    "an unknown value",
    `variable "arn" {}\n${tfAttachment("a", "r", expression("var.arn"))}`,
    /main.tf:4: `policy_arn` .*`var.arn`/,
  ],
  ["an unknown count", `variable "n" {}\n${tfRole("r", { count: expression("var.n") })}`, /main.tf:2: How many/],
  ["an unreadable file", { "main.tf": tfRole("r"), "broken.tf": 'resource "aws_iam_role" {' }, /broken.tf:1/],
  [
    "an unsupported type",
    tfRole("r") + tf("aws_media_store_container_policy", "q", { policy: "{}" }),
    /aws_media_store_container_policy/,
  ],
  [
    "two values for one entry",
    tfPolicy("a") + tfPolicy("b", { name: "a", policy: encoded(allowing("*")) }),
    /another value at main.tf:3/,
  ],
  [
    "a Google type with no mapping",
    tf("google_kms_key_ring_iam_member", "k", { key_ring_id: "p/l/k", project: "p", role: "r", member: "allUsers" }),
    /main.tf:\d+: .*kms key ring/,
  ],
  [
    "lake settings that would drop every administrator",
    tf("aws_lakeformation_data_lake_settings", "s", { read_only_admins: [] }),
    /leave `admins` to the cloud/,
  ],
  ["two environments", { "dev/main.tf": tfRole("r"), "prod/main.tf": tfRole("r") }, /--project/],
  ["a denied read", tfRole("r"), /could not be read/, { cloud: cloudOf([], { deny: () => true }) }],
])("%s stops the export, and is named", async (_, files, message, options = undefined) => {
  await expect(terraform(files, options)).rejects.toThrow(message);
});

test("a sensitive value is neither exported nor shown", async () => {
  const variable = 'variable "id" {\n  default = "hunter2-secret"\n  sensitive = true\n}\n';
  const error = await terraform(variable + tfRole("r", { description: expression('"for ${var.id}"') })).catch(
    (thrown) => thrown,
  );
  expect(error.message).toMatch(/main.tf:8: `description` of `aws_iam_role.r` holds a sensitive value/);
  expect(error.message).not.toContain("hunter2");
});
