import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { iamEntry } from "../../src/services/aws/iam/model.ts";
import { iam, useClouds } from "../services/connection/support.ts";
import { DEPLOYER, estate, GAINED, policyEdit } from "../support/estate.ts";
import { temporaryFolder, temporaryRepository, writeFiles } from "../support/folders.ts";
import { attachment, latchkey, S3_FULL, S3_READ } from "./shell.ts";

const clouds = await useClouds();
const CONFIG = ".github/latchkey.yml";
const RULE_OFF = "rules: [{ rule: edit-leaks, severity: off }]";
const SIDES = "plan --base base --head head";
const leak = (more = {}) =>
  temporaryFolder({ "base/a.yaml": attachment(S3_FULL), "head/a.yaml": attachment(S3_READ), ...more });

async function planJson(line, options) {
  const { status, out, err } = await latchkey(`${line} --format json`, options);
  expect(status, err).not.toBe(2);
  return { status, err, ...JSON.parse(out) };
}

test("by default the whole working tree is compared with where it left the default branch", async () => {
  const { folder, git, commit } = temporaryRepository({ "iam/a.yaml": attachment(S3_FULL), "docs/a.md": "" });
  git("switch", "--quiet", "--create", "topic");
  commit({ "iam/a.yaml": attachment(S3_READ) });
  const fromDocs = await planJson("plan --offline", { cwd: join(folder, "docs") });
  expect(fromDocs).toMatchObject({ status: 1, findings: [{ family: "non-detaching", file: "iam/a.yaml" }] });
  const onlyIam = await planJson("plan --offline --head iam --base main", { cwd: folder });
  expect(onlyIam.findings).toMatchObject([{ family: "non-detaching", file: "a.yaml" }]);
  expect(clouds.calls).toEqual([]);
});

test.each([
  ["nothing can read it", {}, "", false],
  ["`--account` is given", {}, " --account 123456789012", true],
  ["a root reads files", { "a/main.tf": 'locals { a = file("../README.md") }' }, "", true],
  ["a root calls a module that is not there", { "a/main.tf": 'module "a" { source = "../b" }' }, "", true],
  ["there is a Terragrunt unit", { "a/terragrunt.hcl": "" }, "", true],
  ["there is a kustomization", { "a/kustomization.yaml": "resources: []" }, "", true],
])("whether a README edit signs in, when %s", async (_, files, flags, signsIn) => {
  const { folder } = temporaryRepository({ ...estate(3).files, ...files });
  writeFiles(folder, { "README.md": "Hello" });
  const { status, out } = await latchkey(`plan${flags}`, { cwd: folder });
  expect([status, out]).toEqual([0, expect.stringContaining("needed no read of the cloud")]);
  expect(clouds.names()).toEqual(signsIn ? ["sts:GetCallerIdentity"] : []);
});

test.each([30, 300])("a one-line policy edit makes the same 8 cloud calls among %i resources", async (size) => {
  const { files, entries } = estate(size);
  const { folder } = temporaryRepository(files);
  writeFiles(folder, policyEdit());
  clouds.seed(entries);
  const { status, out } = await latchkey(`plan --actor ${DEPLOYER.arn}`, { cwd: folder });
  expect([status, out]).toEqual([0, expect.stringContaining(GAINED)]);
  expect(clouds.names().sort()).toEqual([
    "iam:GetPolicy",
    "iam:GetPolicyVersion",
    "iam:GetRole",
    "iam:GetRolePolicy",
    "iam:ListAttachedRolePolicies",
    "iam:ListEntitiesForPolicy",
    "iam:ListRolePolicies",
    "sts:GetCallerIdentity",
  ]);
});

test.each([
  [30, ["iam:GetAccountAuthorizationDetails", "iam:GetAccountSummary"]],
  [1200, ["iam:GetAccountSummary", ...Array(7).fill("iam:GetRolePolicy")]],
])("an actor's seven inline policies are read in the fewest calls among %i live resources", async (size, calls) => {
  const { folder } = temporaryRepository(estate(30).files);
  writeFiles(folder, policyEdit());
  const inline = (name) => iamEntry("inline-policy", clouds.account, `role/${DEPLOYER.name}`, [name], DEPLOYER.policy);
  clouds.seed([...estate(size).entries, ...[..."abcdef"].map(inline)]);
  const { status, out } = await latchkey(`plan --actor ${DEPLOYER.arn}`, { cwd: folder });
  expect([status, out]).toEqual([0, expect.stringContaining(GAINED)]);
  expect(
    clouds
      .names()
      .filter((name) => /GetAccount|GetRolePolicy/.test(name))
      .sort(),
  ).toEqual(calls);
  expect(clouds.calls).toHaveLength(7 + calls.length);
});

test("a file that cannot be read exits 3, unless that is allowed", async () => {
  const cwd = temporaryFolder({ "base/main.tf": "", "head/main.tf": 'resource "aws_iam_role" "a" {' });
  expect((await latchkey(`${SIDES} --offline`, { cwd })).status).toBe(3);
  expect((await latchkey(`${SIDES} --offline --allow-unchecked`, { cwd })).status).toBe(0);
});

test.each([
  ["pla", "Did you mean plan?"],
  ["plan --ofline", "Did you mean --offline?"],
  [`${SIDES} --format xml`, "Allowed choices are"],
  [`${SIDES} --account 1234`, "12 digits"],
  [`${SIDES} --var name`, "NAME=VALUE"],
  [`${SIDES} --offline --var-file none.tfvars`, "`none.tfvars` cannot be read"],
  [`${SIDES} --offline --config none.yml`, "`none.yml` cannot be read"],
  [`${SIDES} --account 999999999999`, "`--offline` plans without credentials"],
  ["plan --offline --base= --head head", "cannot be empty"],
  ["plan --offline --base none", "`none` is neither a directory nor a git revision"],
  ["plan --offline", "Name the base with `--base`"],
])("`%s` exits 2 and says why, on standard error alone", async (line, message) => {
  expect(await latchkey(line, { cwd: leak() })).toEqual({ status: 2, out: "", err: expect.stringContaining(message) });
});

test("an offline plan with no config loads no SDK, template or store", () => {
  const args = [resolve("dist/cli/main.js"), ...`${SIDES} --offline`.split(" ")];
  const env = { PATH: process.env.PATH, NODE_DEBUG: "module" };
  const { status, stderr } = spawnSync(process.execPath, args, {
    cwd: leak(),
    env,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const packages = new Set(stderr.match(/(?<=node_modules\/)[\w@-]+/g));
  // The AWS SDK's own script is no package, and shows by what it loads.
  expect([status, stderr.includes("node:crypto"), stderr.includes("node:https")]).toEqual([1, true, false]);
  expect(["@aws-sdk", "@google-cloud", "@octokit", "liquidjs", "kysely"].filter((name) => packages.has(name))).toEqual(
    [],
  );
});

test("a Node that cannot require an ES module plans the same", () => {
  const cwd = leak();
  const args = [resolve("dist/cli/main.js"), ...`${SIDES} --offline --format markdown`.split(" ")];
  const run = (...flags) => spawnSync(process.execPath, [...flags, ...args], { cwd, env: {}, encoding: "utf8" });
  const { stdout } = run();
  expect(stdout).toContain("AmazonS3FullAccess");
  expect(run("--no-experimental-require-module")).toMatchObject({ status: 1, stdout, stderr: "" });
});

test("the built program exits 0 for help that is asked for", () => {
  const { status, stdout } = spawnSync(process.execPath, [resolve("dist/cli/main.js"), "help", "init"], { env: {} });
  expect([status, String(stdout)]).toEqual([0, expect.stringContaining("--role")]);
});

test("a name that is both a folder and a branch is not guessed at", async () => {
  const { folder } = temporaryRepository({ "main/a.yaml": attachment(S3_FULL) });
  expect((await latchkey("plan --offline --base main", { cwd: folder })).err).toContain(
    "both a directory and a branch",
  );
});

describe("variables", () => {
  const root = `variable "policy" { default = "Default" }
resource "aws_iam_role_policy_attachment" "a" {
  role       = "reports"
  policy_arn = "arn:aws:iam::aws:policy/\${var.policy}"
}`;
  const summaries = async (line, files) =>
    (await planJson(`${SIDES} --offline ${line}`, { cwd: temporaryFolder(files) })).operations
      .map((o) => o.summary)
      .join();

  test.each(["head/v/[prod].tfvars", "base/v/[prod].tfvars", "v/[prod].tfvars"])(
    "each side reads its own %s",
    async (path) => {
      const files = { "base/main.tf": root, "base/v/[prod].tfvars": 'policy = "Old"' };
      const head = { "head/main.tf": root, "head/v/[prod].tfvars": 'policy = "New"' };
      expect(await summaries(`--var-file ${path}`, { ...files, ...head })).toMatch(/New.*Old/);
    },
  );

  test("a file outside the trees serves both sides, and --var beats it", async () => {
    const files = {
      "base/main.tf": root,
      "head/main.tf": root.replace("reports", "sales"),
      "x.tfvars": 'policy = "Out"',
    };
    expect(await summaries("--var-file x.tfvars", files)).toMatch(/Out.*sales.*Out.*reports/);
    expect(await summaries("--var-file x.tfvars --var policy=A=B", files)).toMatch(/A=B.*sales/);
  });
});

describe("the repository config", () => {
  const statusWith = async (files, flags = "") =>
    (await planJson(`${SIDES} --offline${flags}`, { cwd: leak(files) })).status;

  test("of the base judges a change that edits it, unless --config says otherwise", async () => {
    const files = { [`base/${CONFIG}`]: "", [`head/${CONFIG}`]: RULE_OFF };
    expect(await statusWith(files)).toBe(1);
    expect(await statusWith(files, ` --config head/${CONFIG}`)).toBe(0);
  });

  test("of head is used when it is the first one, or mends a broken one", async () => {
    expect(await statusWith({ [`head/${CONFIG}`]: RULE_OFF })).toBe(0);
    expect(await statusWith({ [`base/${CONFIG}`]: "rulez: []", [`head/${CONFIG}`]: RULE_OFF })).toBe(0);
  });

  test("is validated when edited", async () => {
    const cwd = leak({ [`base/${CONFIG}`]: "", [`head/${CONFIG}`]: "\nrulez: []" });
    expect(await latchkey(`${SIDES} --offline`, { cwd })).toMatchObject({
      status: 2,
      err: expect.stringContaining(`${CONFIG}:2:`),
    });
  });
});

describe("in GitHub Actions", () => {
  function actions({ isPrivate = true, from = "acme/infra" } = {}) {
    const repository = { full_name: "acme/infra", private: isPrivate, visibility: isPrivate ? "private" : "public" };
    const event = {
      repository,
      pull_request: { number: 1, head: { repo: { full_name: from } }, base: { repo: repository } },
    };
    const path = join(temporaryFolder({ "event.json": JSON.stringify(event) }), "event.json");
    return { GITHUB_ACTIONS: "true", GITHUB_REPOSITORY: "acme/infra", GITHUB_EVENT_PATH: path };
  }

  test("the config comes from the default branch, not from the pull request or its target", async () => {
    const { folder, git, commit } = temporaryRepository({ "a.yaml": attachment(S3_FULL) });
    git("switch", "--quiet", "--create", "lax");
    commit({ [CONFIG]: RULE_OFF });
    writeFiles(folder, { "a.yaml": attachment(S3_READ), [CONFIG]: `${RULE_OFF}\nignore: [a.yaml]` });
    expect((await planJson("plan --offline --base lax", { cwd: folder, env: actions() })).status).toBe(1);
  });

  test("a checkout of the pull request's target is not taken for a change without effect", async () => {
    const { folder, git } = temporaryRepository({ "a.yaml": attachment(S3_FULL) });
    git("update-ref", "refs/remotes/origin/main", "HEAD");
    const result = await latchkey("plan --offline", { cwd: folder, env: { ...actions(), GITHUB_BASE_REF: "main" } });
    expect(result).toMatchObject({ status: 2, err: expect.stringContaining("no commit of the pull request") });
  });

  test("a fork gets no credentials", async () => {
    const { checkedAgainst, err } = await planJson(SIDES, { cwd: leak(), env: actions({ from: "other/infra" }) });
    expect([checkedAgainst, clouds.calls, err]).toEqual([[], [], expect.stringContaining("fork")]);
  });

  test.each([true, false])(
    "what only the cloud knows is named only if the repository is private: %s",
    async (isPrivate) => {
      clouds.seed([iam("attachment", "role/reports", [`arn:aws:iam::${clouds.account}:policy/by-hand`])]);
      const exclusive =
        'resource "aws_iam_role_policy_attachments_exclusive" "a" {\n role_name = "reports"\n policy_arns = []\n}';
      const cwd = temporaryFolder({ "base/main.tf": "", "head/main.tf": exclusive });
      const plan = await planJson(SIDES, { cwd, env: actions({ isPrivate }) });
      expect(plan).toMatchObject({
        checkedAgainst: [isPrivate ? clouds.account : "XXXXXXXXXXXX"],
        findings: [{ family: "collateral" }],
      });
      expect(JSON.stringify(plan).includes("by-hand")).toBe(isPrivate);
    },
  );

  test("the built program flushes long output to a pipe, and no name becomes a workflow command", () => {
    const broken = Array.from({ length: 300 }, (_, n) => [
      `head/::error ##[error]${"x".repeat(200)}${n}/main.tf`,
      "resource {",
    ]);
    const cwd = temporaryFolder({ "base/README.md": "", ...Object.fromEntries(broken) });
    const args = [resolve("dist/cli/main.js"), ...`${SIDES} --offline`.split(" ")];
    const { status, stdout } = spawnSync(process.execPath, args, {
      cwd,
      env: { ...process.env, ...actions() },
      encoding: "utf8",
    });
    expect([status, stdout.length > 65_536]).toEqual([3, true]);
    expect(stdout).toContain("300 unchecked changes");
    expect(stdout).not.toMatch(/^\s*::|##\[/m);
    expect(stdout).not.toContain("\u001B");
  });
});
