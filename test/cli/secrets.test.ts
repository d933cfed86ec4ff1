import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { failureOf } from "../../src/apply/failure.ts";
import { UserError } from "../../src/core/errors.ts";
import { iam, read, role, useClouds } from "../services/connection/support.ts";
import { temporaryFolder } from "../support/folders.ts";
import { awsPolicy, TRUST } from "../support/manifests.ts";
import { plan as planOf } from "../support/plan.ts";
import { latchkey } from "./shell.ts";

const clouds = await useClouds();
const FORMATS = ["text", "markdown", "json", "sarif"];

/** Runs commands on these files, and gathers all that they print and export. */
function workspace(files) {
  const cwd = temporaryFolder({ "base/README.md": "", "empty/README.md": "", ...files });
  const env = { XDG_STATE_HOME: temporaryFolder(), USER: "ana" };
  const outputs = [];
  const run = async (line) => {
    const result = await latchkey(line, { cwd, env });
    expect(result.err).not.toContain("unexpected failure");
    outputs.push(`$ ${line.split(" --var ")[0]}\n${result.out}\n${result.err}`);
    return result;
  };
  const plan = (flags) => run(`plan --base base --head head ${flags}`);
  const exported = async (to, flags) => {
    const folder = `out${outputs.length}`;
    const result = await run(`export --to ${to} --out ${folder} ${flags}`);
    const names = existsSync(join(cwd, folder)) ? readdirSync(join(cwd, folder)) : [];
    const text = names.map((name) => readFileSync(join(cwd, folder, name), "utf8")).join("\n");
    outputs.push(text);
    return { ...result, text };
  };
  const linesWith = (pattern) => outputs.flatMap((output) => output.split("\n")).filter((line) => pattern.test(line));
  return { run, plan, exported, linesWith };
}

const variable = (name, value, sensitive = true) =>
  `variable "${name}" {\n  sensitive = ${sensitive}\n${value ? `  default = ${value}\n` : ""}}\n`;
const document = (...statements) => `jsonencode({ Version = "2012-10-17", Statement = [${statements.join(", ")}] })`;
const assume = (principal, condition = "") =>
  `{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = ${principal} }${condition && `, Condition = ${condition}`} }`;
const allow = (action, resource) => `{ Effect = "Allow", Action = ${action}, Resource = ${resource} }`;
const roleBlock = (more = "", { name = '"app"', trust = `jsonencode(${JSON.stringify(TRUST)})` } = {}) =>
  `resource "aws_iam_role" "r" {\n  name = ${name}\n  assume_role_policy = ${trust}\n  ${more}\n}\n`;
const inline = (policy, more = 'name = "p"') =>
  `${roleBlock()}resource "aws_iam_role_policy" "p" {\n  ${more}\n  role = aws_iam_role.r.name\n  policy = ${policy}\n}\n`;
const VENDOR = '"arn:aws:iam::999999999999:root"';

/** Each gives the files that hold a secret text, and an expression whose value is that text or is made of it. */
const CARRIERS = {
  variable: (text, on) => [{ "s.tf": variable("s", `"${text}"`, on) }, "var.s"],
  "variable file": (text, on) => [{ "s.tf": variable("s", "", on), "terraform.tfvars": `s = "${text}"\n` }, "var.s"],
  "map key": (text, on) => [{ "s.tf": variable("s", `{ ${text} = true }`, on) }, "keys(var.s)[0]"],
  "key of JSON text": (text, on) => [
    { "s.tf": variable("s", JSON.stringify(`{"${text}": 1}`), on) },
    "one([for key, _ in jsondecode(var.s) : key])",
  ],
  "object in a list": (text, on) => [{ "s.tf": variable("s", `[{ id = "${text}" }]`, on) }, "one(var.s[*].id)"],
  base64: (text, on) => [{ "s.tf": variable("s", `"${btoa(text)}"`, on) }, "base64decode(var.s)"],
  "cut and reversed": (text, on) => [
    { "s.tf": variable("s", `"x/${[...text].reverse().join("")}"`, on) },
    'upper(strrev(split("/", var.s)[1]))',
  ],
  "chosen by a secret": (text, on) => [{ "s.tf": variable("s", '"k"', on) }, `lookup({ k = "${text}" }, var.s, "")`],
  function: (text, on) => [{ "s.tf": `locals {\n  s = ${on ? "sensitive" : "tostring"}("${text}")\n}\n` }, "local.s"],
  "module output": (text, on) => [
    {
      "s.tf": 'module "m" {\n  source = "./m"\n}\n',
      "m/main.tf": `output "s" {\n  value = "${text}"\n  sensitive = ${on}\n}\n`,
    },
    "module.m.s",
  ],
};

/** Each gives manifests that use the expression. */
const USES = {
  "role name": (s) =>
    roleBlock(`managed_policy_arns = ["${awsPolicy("AdministratorAccess")}"]`, { name: `"a-\${${s}}"` }),
  tag: (s) => roleBlock(`tags = { owner = ${s} }`),
  "tag key": (s) => roleBlock(`tags = { (${s}) = "yes" }`),
  description: (s) => roleBlock(`description = "For \${${s}}"`),
  "attached policy": (s) => roleBlock(`managed_policy_arns = ["arn:aws:iam::aws:policy/\${${s}}"]`),
  "trusted role": (s) => roleBlock("", { trust: document(assume(`"arn:aws:iam::999999999999:role/\${${s}}"`)) }),
  "condition value": (s) =>
    roleBlock("", { trust: document(assume('"*"', `{ StringLike = { "aws:userid" = "\${${s}}:*" } }`)) }),
  "condition key": (s) =>
    roleBlock("", { trust: document(assume(VENDOR, `{ StringEquals = { "aws:PrincipalTag/\${${s}}" = "1" } }`)) }),
  "bad principal": (s) => roleBlock("", { trust: document(assume(s)) }),
  resource: (s) => inline(document(allow('"s3:GetObject"', `"arn:aws:s3:::\${${s}}/*"`))),
  "resource that takes no such action": (s) => inline(document(allow('"s3:GetObject"', `"arn:aws:s3:::\${${s}}"`))),
  service: (s) => inline(document(allow(`"\${${s}}:*"`, '"*"'))),
  action: (s) => inline(document(allow(`"s3:Get\${${s}}"`, '"*"'))),
  "text that is no policy": (s) => inline(`"{ \${${s}}"`),
  "policy document": (s) =>
    `${inline("data.aws_iam_policy_document.d.json")}data "aws_iam_policy_document" "d" {\n  dynamic "statement" {\n    for_each = [${s}]\n    content {\n      actions = ["sqs:SendMessage"]\n      resources = ["arn:aws:sqs:*:*:\${statement.value}"]\n    }\n  }\n}\n`,
  "instance key": (s) =>
    inline(document(allow('"s3:GetObjcet"', '"*"')), `name = "p"\n  for_each = nonsensitive(toset([${s}]))`) +
    `resource "aws_iam_role_policies_exclusive" "x" {\n  role_name = "app"\n  policy_names = []\n}\n`,
  "instance key in an unknown": (s) =>
    inline(document(allow('"kms:Decrypt"', "values(aws_kms_key.k)[*].arn"))) +
    `resource "aws_kms_key" "k" {\n  for_each = nonsensitive(toset([${s}]))\n}\n`,
  "instance of an unsupported type": (s) =>
    `${roleBlock()}resource "aws_media_store_container_policy" "q" {\n  for_each = nonsensitive(toset([${s}]))\n  container_name = each.key\n  policy = "{}"\n}\n`,
  template: (s) => roleBlock(`description = templatestring("$\${\${${s}}}", {})`),
  "bucket policy": (s) =>
    `resource "aws_s3_bucket_policy" "b" {\n  bucket = ${s}\n  policy = ${document(`{ Effect = "Allow", Principal = "*", Action = "s3:GetObject", Resource = "arn:aws:s3:::\${${s}}/*" }`)}\n}\n`,
  "Lake Formation table": (s) =>
    `resource "aws_lakeformation_permissions" "g" {\n  principal = "arn:aws:iam::999999999999:role/x"\n  permissions = ["SELECT"]\n  table {\n    database_name = "sales"\n    name = ${s}\n  }\n}\n`,
  "Google member": (s) =>
    `resource "google_storage_bucket_iam_member" "m" {\n  bucket = "b"\n  role = "roles/storage.admin"\n  member = "user:\${${s}}@example.com"\n}\n`,
};

/** The secret now, and the one before it. Neither is a word of any message. */
const [NEW, OLD] = ["qzvxnew", "qzvxold"];
const MARKER = /qzvx|xvzq|cXp2eG/i;

function tree(side, carrier, use, text, sensitive) {
  const [files, expression] = CARRIERS[carrier](text, sensitive);
  const all = { ...files, "main.tf": USES[use](expression) };
  return Object.fromEntries(Object.entries(all).map(([path, content]) => [`${side}/${path}`, content]));
}

describe("a marker in a sensitive value", () => {
  const histories = ["added", "edited", "made sensitive", "removed"];
  const filesFor = (carrier, use, history, sensitive) => ({
    ...(history !== "added" && tree("base", carrier, use, OLD, sensitive && history !== "made sensitive")),
    ...(history === "removed" ? { "head/main.tf": roleBlock() } : tree("head", carrier, use, NEW, sensitive)),
  });
  const verdictsOf = ({ status, out }) => {
    const { digest, findings, unchecked } = JSON.parse(out);
    return [status, digest, findings.map(({ id, rule, severity }) => [id, rule, severity]), unchecked.length];
  };

  test.each(Object.keys(USES).map((use, seed) => [use, seed]))(
    "is in no output, and changes no verdict: %s",
    async (use, seed) => {
      const property = fc.asyncProperty(
        fc.constantFrom(...Object.keys(CARRIERS)),
        fc.constantFrom(...histories),
        async (carrier, history) => {
          clouds.reset();
          const { run, plan, exported, linesWith } = workspace(filesFor(carrier, use, history, true));
          const twin = workspace(filesFor(carrier, use, history, false));
          const live = `--account ${clouds.account} --region us-east-1`;
          expect(verdictsOf(await plan("--offline --format json"))).toEqual(
            verdictsOf(await twin.plan("--offline --format json")),
          );
          await (history === "made sensitive" ? twin : { run }).run(
            `apply --base empty --head base --mode manage --yes ${live}`,
          );
          for (const format of FORMATS) await plan(`--offline --format ${format}`);
          await plan(`--format json ${live}`);
          for (const to of ["terraform", "cloudformation"]) await exported(to, "--head head --offline");
          // Drift reads one side only, and that side has to say what is sensitive.
          await run(`drift --head ${history === "removed" ? "base" : "head"} --format json ${live}`);
          await run(`apply --base base --head head --mode manage --yes ${live}`);
          await run("history --format json");
          // An instance with another key is another resource, which no sensitive value replaces.
          const isOldKeyPublic = history === "made sensitive" && use.startsWith("instance");
          expect(linesWith(isOldKeyPublic ? /qzvxnew/i : MARKER)).toEqual([]);
        },
      );
      await fc.assert(property, { seed, numRuns: 3, endOnFailure: true });
    },
    60_000,
  );
});

describe("a whole policy in a sensitive variable", () => {
  const files = (statement, main = roleBlock("", { trust: "var.policy" })) => ({
    "head/main.tf": variable("policy", "") + main,
    "secret.tfvars": `policy = ${JSON.stringify(JSON.stringify({ Version: "2012-10-17", Statement: [statement] }))}\n`,
  });
  const FLAGS = "--offline --var-file secret.tfvars";
  const VENDORS = {
    Effect: "Allow",
    Action: "sts:AssumeRole",
    Principal: { AWS: "arn:aws:iam::999999999999:root" },
    Condition: { StringEquals: { "sts:ExternalId": "TopSecretValue42" } },
  };

  test("is neither printed nor exported", async () => {
    const { plan, exported, linesWith } = workspace(files(VENDORS));
    for (const format of FORMATS) expect((await plan(`${FLAGS} --format ${format}`)).status).toBe(0);
    for (const to of ["terraform", "cloudformation"]) {
      expect(await exported(to, `--head head ${FLAGS}`)).toMatchObject({
        status: 2,
        err: expect.stringContaining("holds a sensitive value"),
        text: "",
      });
    }
    expect(linesWith(/TopSecret|999999999999|ExternalId/)).toEqual([]);
  });

  test.each([
    [{ Action: "s3:PutObjcet", Resource: "arn:aws:s3:::payroll/*" }, "ineffective"],
    [{ Action: ["dynamodb:Put*", "*"], Resource: "*" }, "exposure"],
  ])("still raises its hazard, without its actions: %j", async (statement, family) => {
    const { plan, linesWith } = workspace(files({ Effect: "Allow", ...statement }, inline("var.policy")));
    expect(JSON.parse((await plan(`${FLAGS} --format json`)).out).findings).toMatchObject([{ family }]);
    expect(linesWith(/s3|payroll|dynamodb|Put/)).toEqual([]);
  });

  test("is applied as it is, and neither it nor the live policy that it replaces is shown", async () => {
    const old = { ...VENDORS, Principal: { AWS: "777777777777" }, Condition: { StringLike: { "aws:userid": OLD } } };
    clouds.seed(role("app", { Version: "2012-10-17", Statement: [old] }));
    const { run, linesWith } = workspace({ ...files(VENDORS), "base/main.tf": roleBlock() });
    const flags = `--head head --var-file secret.tfvars --account ${clouds.account}`;
    expect((await run(`drift ${flags}`)).out).toContain("trust policy");
    expect((await run(`apply --base base ${flags} --mode manage --yes`)).out).toContain("Made 1");
    expect(await read([iam("trust", "role/app")])).toMatchObject([{ value: { Statement: [VENDORS] } }]);
    expect(JSON.parse((await run("history --format json")).out)).toMatchObject([
      { before: "(sensitive)", after: "(sensitive)" },
    ]);
    expect(linesWith(/TopSecret|999999999999|777777777777|qzvx/)).toEqual([]);
  });
});

test("an example is made with the real value, and a cloud that repeats the value is not quoted", async () => {
  const { run, linesWith } = workspace({
    "demo/main.tf": variable("s", `{ ${NEW} = 1 }`) + roleBlock('description = "For ${keys(var.s)[0]}"'),
  });
  clouds.fail("iam:CreateRole", { status: 400, code: "InvalidInput", message: `Bad word ${NEW}` });
  expect((await run(`test demo --sandbox ${clouds.account} --yes`)).out).toContain("InvalidInput");
  expect(clouds.calls.find(({ name }) => name === "iam:CreateRole").input.Description).toBe(`For ${NEW}`);
  expect(linesWith(MARKER)).toEqual([]);
});

test("a writer's own refusal does not name a sensitive object", async () => {
  const { operations } = await planOf("", variable("s", `"${NEW}"`) + roleBlock("", { name: "var.s" }));
  expect(failureOf(operations, new UserError(`Role \`${NEW}\` already exists.`)).cause).toBe(
    "Role `(sensitive)` already exists.",
  );
});

test("an account or Google project that a sensitive value names is in no report", async () => {
  const main = `${variable("arn", '"arn:aws:iam::444455556666:role/deploy"')}${variable("s", `"${NEW}"`)}
provider "aws" {
  assume_role {
    role_arn = var.arn
  }
}
resource "google_project_iam_member" "m" {
  project = var.s
  role = "roles/viewer"
  member = "user:ana@example.com"
}
${roleBlock("description = var.arn")}`;
  const { run, plan, linesWith } = workspace({ "head/main.tf": main });
  for (const format of FORMATS) await plan(`--offline --format ${format}`);
  await plan(`--account ${clouds.account}`);
  await run(`drift --head head --account ${clouds.account} --format json`);
  expect(linesWith(/444455556666|qzvx/)).toEqual([]);
  expect(linesWith(/defaults were assumed for `arn` and `s`/)).not.toEqual([]);
});

test("a short sensitive value hides nothing but itself", async () => {
  const other = `resource "aws_iam_role" "app" {\n  name = "app-\${var.s}"\n  assume_role_policy = ${document(assume(VENDOR))}\n}\n`;
  const main = inline(document(allow('"s3:GetObject"', '"arn:aws:s3:::app/*"'))).replace(
    "\n  \n",
    "\n  tags = { a = var.s }\n",
  );
  const { out } = await workspace({ "head/main.tf": variable("s", '"app"') + main + other }).plan(
    "--offline --format json",
  );
  const { effects, operations } = JSON.parse(out);
  expect(effects).toContainEqual({
    principal: "role `app`",
    gains: ["s3 read: `GetObject` on `arn:aws:s3:::app/*`"],
    losses: [],
  });
  expect(operations.map(({ summary }) => summary)).toContain("Create role `app-(sensitive)`");
});

describe("an external id that is not marked sensitive", () => {
  const trustWith = (Condition) => ({
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS: JSON.parse(VENDOR) }, Condition }],
  });
  const declaring = (Condition) => roleBlock("", { trust: `jsonencode(${JSON.stringify(trustWith(Condition))})` });

  test.each([
    ["StringEquals", "sts:ExternalId"],
    ["ForAnyValue:StringLikeIfExists", "STS:EXTERNALID"],
    ["StringNotEquals", "sts:externalid"],
  ])("is never shown under %s and %s, declared or live", async (operator, key) => {
    const condition = (id) => ({ [operator]: { [key]: [id, `${id}2`] } });
    const stray = {
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Resource: "*", Condition: condition(OLD) }],
    };
    clouds.seed([...role("app", trustWith(condition("qzvxlive"))), iam("inline-policy", "role/app", ["stray"], stray)]);
    const { run, plan, exported, linesWith } = workspace({
      "base/main.tf": declaring(condition(OLD)),
      "head/main.tf": declaring(condition(NEW)),
    });
    const account = `--account ${clouds.account}`;
    for (const format of FORMATS) await plan(`${account} --format ${format}`);
    expect((await run(`drift --head head ${account}`)).out).toContain("stray");
    expect((await exported("terraform", `--live role/app ${account}`)).text).toContain("var.app_external_id_2");
    expect((await exported("cloudformation", "--head head --offline")).text).toMatch(
      /AppExternalId:\n.*\n +NoEcho: true/,
    );
    expect((await run(`apply --base base --head head --mode manage --yes ${account}`)).out).toContain("Made 1");
    expect((await run("history")).out).toContain("999999999999");
    expect(linesWith(MARKER)).toEqual([]);
    expect(await read([iam("trust", "role/app")])).toMatchObject([{ value: trustWith(condition(NEW)) }]);
  });

  test("is shown where it is a wildcard, which lets any id in", async () => {
    const { plan } = workspace({ "head/main.tf": declaring({ StringLike: { "sts:ExternalId": "*" } }) });
    expect((await plan("--offline --format markdown")).out).toContain("`sts:ExternalId` is `*`");
  });
});

test.each([
  ["nothing secret", '{ StringEquals = { "aws:userid" = "a" } }', true],
  ["an external id", `{ StringEquals = { "sts:ExternalId" = "${NEW}" } }`, false],
  ["a call of `sensitive`", `{ StringEquals = { "aws:userid" = base64decode(sensitive("${btoa(NEW)}")) } }`, false],
])("a line with %s is suggested only if it is safe", async (_, condition, isSuggested) => {
  const statement = `{ Effect = "Allow", Action = "sts:AssumeRoel", Resource = "*", Condition = ${condition} }`;
  const { findings } = await planOf("", inline(document(statement)), { suggest: true });
  expect(findings.map(({ suggestion }) => suggestion !== undefined)).toEqual([isSuggested]);
});

test.each([
  ["text without quotes", "--var-file s.tfvars", `s = ${NEW}`],
  ["an interpolation", "--var-file s.tfvars", `s = { a = "pa\${${NEW}}" }`],
  ["an unclosed string", "--var-file s.tfvars", `s = "${NEW}`],
  ["a `--var` that is no map", `--var s={a=${NEW}}`, ""],
  ["a `--var` without a name", `--var ${NEW}`, ""],
  ["a misspelt `--var`", `--vra=s=${NEW}`, ""],
])("the error for %s does not repeat the value", async (_, flags, text) => {
  const main = `variable "s" {\n  type = map(string)\n}\n${roleBlock("tags = var.s")}`;
  const { status, out, err } = await workspace({ "head/main.tf": main, "s.tfvars": text }).plan(`--offline ${flags}`);
  expect(status).toBeGreaterThan(1);
  expect(out + err).not.toMatch(MARKER);
});

describe("the token of the environment", () => {
  afterEach(() => vi.unstubAllGlobals());

  test.each([
    [{}, true],
    [{ GITHUB_SERVER_URL: "https://github.com", GITHUB_API_URL: "https://api.github.com" }, true],
    [{ GITHUB_SERVER_URL: "https://git.example.com" }, false],
    [{ GITHUB_SERVER_URL: "https://example.ghe.com", GITHUB_API_URL: "https://api.example.ghe.com" }, false],
    [{ GH_HOST: "example.ghe.com" }, false],
  ])("with %j goes to github.com: %s", async (hosts, isSent) => {
    const fetch = vi.fn(async (_url, _init) => new Response("", { status: 404 }));
    vi.stubGlobal("fetch", fetch);
    const cwd = temporaryFolder({
      "base/README.md": "",
      "head/main.tf": 'module "m" {\n  source = "github.com/example/roles"\n}\n',
    });
    const env = { ...hosts, GITHUB_TOKEN: "token" };
    await latchkey("plan --base base --head head --offline --download-modules", { cwd, env });
    expect(fetch.mock.calls.map(([url, { headers }]) => [url.host, "authorization" in headers])).toEqual([
      ["github.com", isSent],
    ]);
  });
});
