import { describe, expect, it } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { planChange } from "../../src/plan/index.ts";
import { servicePrefixes } from "../../src/policy/catalogue.ts";
import { SERVICE_PREFIXES } from "../../src/policy/service-prefixes.ts";
import { RULES } from "../../src/rules/index.ts";
import { tooLarge } from "../../src/source/links.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { parseYaml } from "../../src/source/yaml.ts";
import { granting } from "../support/charts.ts";
import { tf, UNSUPPORTED } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";

const ROLE = "arn:aws:iam::111122223333:role/";
const policy = (Action, rest = {}) => ({ Statement: [{ Effect: "Allow", Action, Resource: "*", ...rest }] });
const object = (kind, name, rest) =>
  JSON.stringify({ apiVersion: "platform.example.org/v1", kind, metadata: { name }, ...rest }, null, 2);
const claim = (spec) => object("Identity", "billing", { spec: { policy: policy("s3:GetObject"), ...spec } });

/** The reasons listed when `§` in the files goes from one text to the other. */
async function reasons(files, before, after, options = {}) {
  const side = (text) => Object.fromEntries(Object.entries(files).map(([path, v]) => [path, v.replaceAll("§", text)]));
  return (await plan(side(before), side(after), options)).unchecked.map(({ reason }) => reason);
}

describe("a changed value that nothing reads", () => {
  it("shows a placeholder as an unknown value, and a policy variable as it is", async () => {
    const document = policy("s3:GetObject", { Resource: "arn:aws:s3:::${region}-§/${aws:username}" });
    expect(await reasons({ "p.json": JSON.stringify(document) }, "a", "b")).toEqual([
      expect.stringContaining("now names `arn:aws:s3:::‹region›-b/${aws:username}`"),
    ]);
  });

  it.each([
    ["a policy file", "p.json", JSON.stringify(policy("§")), "s3:GetObject", "*"],
    ["a script", "grant.sh", "gcloud projects add-iam-policy-binding p --role §", "roles/viewer", "roles/owner"],
    ["a key in another language", "grant.sh", "grant --on §", "arn:aws:s3:::books/売上/x", "arn:aws:s3:::books/人事/x"],
    ["CloudFormation", "stack.yaml", "Resources:\n  R:\n    Name: !Ref N\n    Action: §\n", "s3:GetObject", "iam:*"],
    ["a program", "app.py", 'role.attach("§")', "ReadOnlyAccess", "AdministratorAccess"],
    ["an account", "values.yaml", 'trustedAccounts: ["§"]', "111122223333", "999999999999"],
    ["another provider", "main.tf", 'resource "helm_release" "a" { values = ["arn: §"] }', `${ROLE}a`, `${ROLE}b`],
    ["an inert type", "main.tf", 'resource "aws_ssm_parameter" "a" { value = "§" }', `${ROLE}a`, `${ROLE}b`],
    ["an output", "main.tf", 'output "actions" { value = ["§"] }', "s3:GetObject", "s3:*"],
    [
      "a block that a default turns off",
      "main.tf",
      'variable "n" { default = 0 }\nresource "google_project_iam_member" "a" {\ncount = var.n\nrole = "§"\n}',
      "roles/viewer",
      "roles/owner",
    ],
  ])("is listed with both versions in %s", async (_, path, text, before, after) => {
    const [reason, ...others] = await reasons({ [path]: text }, before, after);
    expect(others).toEqual([]);
    expect(reason).toContain(`\`${before}\``);
    if (after !== "*") expect(reason).toContain(`now names \`${after}\``);
  });

  const step = (version, name) => `steps:\n- uses: a/sign-in@${version}\n  with:\n    role-to-assume: ${ROLE}${name}\n`;
  const subscription = {
    "main.tf": 'resource "aws_sns_topic_subscription" "s" { endpoint = "arn:aws:sqs:eu-west-1:§" }',
  };
  const observed = (role) => object("Identity", "billing", { status: { arn: ROLE + role } });
  const encrypted = "ENC[AES256_GCM,data:§,iv:bm9uY2U=,tag:Tag§==,type:str]";
  const sops = { kms: [{ arn: "arn:aws:kms:eu-west-1:111122223333:key/§" }], mac: encrypted, lastmodified: "§" };
  const awsAuth = `- rolearn: ${ROLE}ci\n  groups: [§]\n`;
  const lambda = 'resource "aws_lambda_function" "f" {\nfunction_name = "f"\n§\n}\n';
  const container = `resource "aws_media_store_container" "c" {\nname = "c"\n§\n}\nresource "${UNSUPPORTED.terraform}" "p" { container_name = "c" }`;

  it.each([
    ["a subscriber in another account", subscription, "123456789012:in", "999999999999:in", 1],
    ["a subscriber in the same account", subscription, "123456789012:in", "123456789012:out", 0],
    [
      "a layer's version",
      { "main.tf": lambda },
      ...[1, 2].map((n) => `layers = ["arn:aws:lambda:eu-west-1:999999999999:layer:agent:${n}"]`),
      0,
    ],
    ["who gets a policy", { "a.yaml": claim({ serviceAccount: "§" }) }, "a", "b", 1],
    ["aws-auth's groups", { "a.yaml": object("ConfigMap", "aws-auth", { data: { mapRoles: awsAuth } }) }, "a", "b", 1],
    ["a listed claim", { "a.yaml": claim({}), "kustomization.yaml": "resources: [§]" }, "", "a.yaml", 1],
    ["a function's role", { "main.tf": lambda }, 'role = "a"', 'role = "b"', 1],
    ["a replaced container", { "main.tf": container }, 'region = "eu-west-1"', 'region = "eu-west-2"', 1],
    ["a container that stays", { "main.tf": container }, "tags = { a = 1 }", "tags = { a = 2 }", 0],
    ["replicas beside a policy", { "a.yaml": claim({ replicas: "§" }) }, "1", "2", 0],
    ["a disk size beside a policy", { "a.yaml": claim({ diskSizeGb: "§" }) }, "200", "100", 0],
    ["a comment", { "a.yaml": `# §\n${claim({})}` }, "s3:GetObject", "s3:*", 0],
    [
      "layout and order",
      { "a.yaml": "actions:§" },
      " [s3:GetObject, s3:PutObject]",
      '\n- "s3:PutObject"\n- s3:GetObject',
      0,
    ],
    ["an image", { "a.yaml": "image: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/a:§" }, "1", "2", 0],
    ["the version of a workflow's step", { "a.yml": step("§", "ci") }, "v3", "v4", 0],
    ["the role of a workflow's step", { "a.yml": step("v3", "§") }, "ci", "ops", 1],
    ["a description", { "a.yaml": "description: Needs §" }, "s3:GetObject", "s3:*", 0],
    ["a service called `comments`", { "a.yaml": "comments: {actions: ['§']}" }, "s3:GetObject", "s3:*", 1],
    ["a service called `status`", { "a.yaml": "status: {actions: ['§']}" }, "s3:GetObject", "s3:*", 1],
    ["an edited status", { "a.yaml": observed("§") }, "a", "b", 1],
    ["a new object with only a status", { "a.yaml": "§" }, "", observed("a"), 0],
    ["an encrypted token", { "a.yaml": object("Secret", "s", { data: { token: encrypted }, sops }) }, "a", "b", 0],
    ["an encrypted variable", { "a.env": `TOKEN=${encrypted}` }, "a", "b", 0],
    ["an encrypted role", { "a.yaml": JSON.stringify({ roleArn: encrypted, sops }) }, "a", "b", 1],
    ["an encrypted value beside a policy", { "a.yaml": claim({ team: encrypted }) }, "a", "b", 1],
    ["prose", { "README.md": "Needs §" }, "s3:GetObject", "s3:*", 0],
  ])("%s", async (_, files, before, after, count) => {
    expect(await reasons(files, before, after)).toHaveLength(count);
  });

  it.each([
    [
      "a submodule",
      "vendor/iam",
      (commit) => ({ ...memorySnapshot({}), brokenLinks: new Map([["vendor/iam", commit]]) }),
    ],
    [
      "a file past the size limit",
      "a.sh",
      (text) => ({ ...memorySnapshot({ "a.sh": text }), read: (path) => Promise.reject(tooLarge(path)) }),
    ],
  ])("is listed in %s, which cannot be searched", async (_, file, snapshot) => {
    const request = { base: snapshot("a"), head: snapshot("b"), config: DEFAULT_REPOSITORY_CONFIG };
    expect((await planChange(request, RULES)).unchecked).toMatchObject([{ file }]);
  });

  it("is not listed in a submodule of build tools", async () => {
    const [base, head] = ["a", "b"].map((commit) => ({
      ...memorySnapshot({}),
      brokenLinks: new Map([["build", commit]]),
    }));
    expect((await planChange({ base, head, config: DEFAULT_REPOSITORY_CONFIG }, RULES)).unchecked).toEqual([]);
  });

  it("is silent once the advice is followed", async () => {
    const files = { "p.json": JSON.stringify(policy("§")) };
    expect(await reasons(files, "s3:GetObject", "*")).toEqual([expect.stringContaining("add `p.json` to `ignore`")]);
    expect(await reasons(files, "s3:GetObject", "*", { config: { ignore: ["p.json"] } })).toEqual([]);
  });

  it.each([
    [
      "an external id",
      "p.json",
      JSON.stringify(policy("s3:*", { Condition: { StringEquals: { "sts:ExternalId": "§" } } })),
    ],
    ["an external id in a script", "a.sh", "aws sts assume-role --external-id §"],
    ["a Secret", "a.yaml", object("Secret", "a", { data: { role: "§" } })],
    ["a private variable", "a.yaml", "env: [{name: API_TOKEN, value: '§'}]"],
    [
      "a sensitive variable",
      "main.tf",
      `variable "a" {\nsensitive = true\ndefault = "§"\n}\nresource "${UNSUPPORTED.terraform}" "p" { principal = var.a }`,
    ],
  ])("does not show %s", async (_, path, text) => {
    const found = await reasons({ [path]: text }, `${ROLE}hush-a`, `${ROLE}hush-b`);
    expect(found).toHaveLength(1);
    expect(found[0]).not.toContain("hush");
  });

  it("does not show a sensitive receiver in another account", async () => {
    const files = { "main.tf": subscription["main.tf"].replace(/"arn.*"/, "sensitive($&)") };
    const found = await reasons(files, "999999999999:hush-a", "999999999999:hush-b");
    expect(found).toEqual([expect.stringContaining("names a receiver")]);
    expect(found[0]).not.toContain("hush");
  });
});

it.each([
  ["```yaml\na: 1\nb: 2\n```\n", "line 1, column 1: a Markdown code fence"],
  ["a:\n  b: 1\n\u00a0\u00a0c:\n    d: 1\n  e: 2\n", "line 3, column 1: a non-breaking"],
  ["a:\n  b: 1\n\u00a0\u00a0c: 1\n", "line 3, column 1: a non-breaking"],
  ["a:\n\tb: 1\n", "line 2, column 1: a tab"],
  ["a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x\n", "line 2, column 1: a merge conflict marker"],
])("a YAML error in %j names its cause", (text, message) => {
  expect(() => parseYaml(text)).toThrow(message);
});

it("the list of service prefixes is the catalogue's", async () => {
  expect(SERVICE_PREFIXES).toEqual(await servicePrefixes());
});

describe("a plain value", () => {
  const root = { "main.tf": `variable "name" { default = "a" }\nresource "aws_iam_user" "u" { name = var.name }` };
  const around = { ...root, ...granting("ReadOnlyAccess"), "ci/old.sh": "terraform apply -var name=old" };
  const listed = async (before, after) =>
    (await plan({ ...around, ...before }, { ...around, ...after })).unchecked.map(({ file }) => file);

  it.each([
    ["in a new script", undefined, "terraform apply -var name=b", true],
    ["that a new script copies from the one beside it", undefined, "terraform apply -var name=old", false],
    ["in a new script that only plans", undefined, "terraform plan -var name=b", false],
    ["in a deleted script", "terraform apply -var name=b", undefined, false],
    ["behind a variable", "N=a\nterraform apply -var name=$N", "N=b\nterraform apply -var name=$N", true],
    ["behind a workflow's variable", "N: a\nTF_VAR_name: ${{ env.N }}", "N: b\nTF_VAR_name: ${{ env.N }}", true],
    ["beside such a variable", "M=a\nterraform apply -var name=$N", "M=b\nterraform apply -var name=$N", false],
    [
      "set for a chart's access",
      "helm upgrade x ./c --set policy=a",
      "helm upgrade x ./c --set replicas=1,policy=b",
      true,
    ],
    [
      "set for the rest of a chart",
      "helm upgrade x ./c --set replicas=1",
      "helm upgrade x ./c --set replicas=2",
      false,
    ],
    ["set for another chart", "helm upgrade x o/web --set policy=a", "helm upgrade x o/web --set policy=b", false],
  ])("%s", async (_, before, after, isListed) => {
    const [base, head] = [before, after].map((text) => (text === undefined ? {} : { "ci/run.sh": text }));
    expect(await listed(base, head)).toEqual(isListed ? ["ci/run.sh"] : []);
  });

  it("is listed in a new file of a guessed chart's values", async () => {
    expect(await listed({}, { "deploy/prod.yaml": "policy: mine\n" })).toEqual(["deploy/prod.yaml"]);
    expect(await listed({}, { "deploy/prod.yaml": "replicas: 3\n" })).toEqual([]);
  });
});

it("lists a right that an unknown value hides in a new module", async () => {
  const document =
    '{ Statement = [{ Effect = "Allow", Action = data.x.y.on ? "kms:Decrypt" : "s3:GetObject", Resource = "arn:aws:s3:::a/*" }] }';
  const module = `data "x" "y" {}\nresource "aws_iam_role_policy" "p" {\nname = "p"\nrole = "r"\npolicy = jsonencode(${document})\n}`;
  const { unchecked } = await plan(
    { "main.tf": "" },
    { "main.tf": 'module "m" { source = "./m" }', "m/main.tf": module },
  );
  expect(unchecked).toMatchObject([{ file: "m/main.tf", reason: expect.stringContaining("`kms:Decrypt`") }]);
});

it.each(["infra/a.html", "site/a.html"])("lists an upload from %s when only that file is edited", async (file) => {
  const upload = (name, source) => tf("google_storage_bucket_object", name, { bucket: "b", name, source });
  const acl = tf("google_storage_object_acl", "a", { bucket: "b", object: "a", predefined_acl: "private" });
  const code = { "infra/main.tf": upload("a", `\${path.module}/../${file}`) + upload("b", "b.html") + acl };
  expect(await reasons({ ...code, [file]: "§" }, "x", "y")).toEqual([expect.stringContaining("is uploaded again")]);
  expect(await reasons({ ...code, [file]: "a", "infra/b.html": "§" }, "x", "y")).toEqual([]);
});

it("lists an upload only of an object that has an ACL", async () => {
  const upload = (name, content) => tf("google_storage_bucket_object", name, { bucket: "b", name, content });
  const acl = tf("google_storage_object_acl", "a", { bucket: "b", object: "a", predefined_acl: "private" });
  expect(await reasons({ "main.tf": upload("a", "§") + upload("b", "§") + acl }, "x", "y")).toEqual([
    expect.stringContaining("`google_storage_bucket_object.a` is uploaded again"),
  ]);
});
