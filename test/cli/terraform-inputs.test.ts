import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { configuredModuleDirs } from "../../src/cli/module-dirs.ts";
import { parseRepositoryConfig } from "../../src/config/load.ts";
import { repositorySchema } from "../../src/config/repository.ts";
import { renderJson } from "../../src/report/json.ts";
import { readPlanFiles } from "../../src/tools/index.ts";
import { temporaryFolder, temporaryRepository, writeFiles } from "../support/folders.ts";
import { awsPolicy, expression, tfAttachment } from "../support/manifests.ts";
import { ACCOUNT, plan, snapshotOf } from "../support/plan.ts";
import { latchkey } from "./shell.ts";

const [READ, FULL] = [awsPolicy("AmazonS3ReadOnlyAccess"), awsPolicy("AmazonS3FullAccess")];

describe("--tf-plan", () => {
  const CODE = `variable "role" {}\nvariable "arn" {}\n${tfAttachment("a", expression("var.role"), expression("var.arn"))}`;
  const planFile = (variables, { sensitive = "", data = [] } = {}) =>
    JSON.stringify({
      format_version: "1.2",
      variables: Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, { value }])),
      prior_state: { values: { root_module: { resources: data } } },
      configuration: {
        root_module: {
          resources: [{ address: "aws_iam_role_policy_attachment.a" }],
          variables: { [sensitive]: { sensitive: true } },
        },
      },
    });
  const valuesFor = (head, text, { isConcealed = false, project = undefined } = {}) =>
    readPlanFiles(
      [{ name: "plan.json", text, project }],
      snapshotOf(head),
      { config: repositorySchema.parse({}), overrides: { account: ACCOUNT } },
      isConcealed,
    );
  const planned = async (base, head, text, options = {}) =>
    renderJson(await plan(base, head, { overrides: { plannedValues: await valuesFor(head, text, options) } }));
  const withArn = (arn) => ({ "main.tf": CODE, "terraform.tfvars": `arn = "${arn}"` });

  test("fills in a variable from outside, and does not hide the edit of one that the repository sets", async () => {
    const result = await planned(withArn(READ), withArn(FULL), planFile({ role: "reports", arn: FULL }));
    expect(JSON.parse(result).operations.map(({ summary }) => summary)).toEqual([
      expect.stringMatching(/FullAccess.*reports/),
      expect.stringMatching(/ReadOnlyAccess.*reports/),
    ]);
  });

  test.each([
    ["that is sensitive", { sensitive: "role" }, {}],
    ["where the result is public", {}, { isConcealed: true }],
  ])("does not show a value %s", async (_, marks, options) => {
    const result = await planned(
      withArn(READ),
      withArn(FULL),
      planFile({ role: "hush-role", arn: FULL }, marks),
      options,
    );
    expect(result).toContain("FullAccess");
    expect(result).not.toContain("hush");
  });

  test("does not give base the answer to head's look-up", async () => {
    const code = (key) =>
      `data "aws_x" "d" { key = "${key}" }\n${tfAttachment("a", expression("data.aws_x.d.role"), FULL)}`;
    const data = [{ address: "data.aws_x.d", mode: "data", type: "aws_x", values: { key: "new", role: "reports" } }];
    const { unchecked } = JSON.parse(await planned(code("old"), code("new"), planFile({}, { data })));
    expect(unchecked).toMatchObject([
      { cause: "unknown", reason: expect.stringMatching(/old›` in base .*`reports` in head/) },
    ]);
  });

  test("goes to the environment whose variables agree, and asks when that does not tell", async () => {
    const head = { "iam/main.tf": CODE, "iam/dev.tfvars": 'role = "d"', "iam/prod.tfvars": 'role = "p"' };
    expect(Object.keys(await valuesFor(head, planFile({ role: "p" })))).toEqual(["terraform:iam@prod"]);
    await expect(valuesFor(head, planFile({}))).rejects.toThrow("fits `iam@dev` and `iam@prod`");
    expect(Object.keys(await valuesFor(head, planFile({}), { project: "iam@dev" }))).toEqual(["terraform:iam@dev"]);
  });

  test.each([
    ['{"hush', "is not a Terraform plan"],
    ['{"format_version":"1.0","values":{"a":"hush"}}', "is not a Terraform plan"],
    [planFile({ a: "hush" }), "No root of head has"],
  ])("refuses %s without quoting it", async (text, message) => {
    const cwd = temporaryFolder({ "a/main.tf": "", "b/main.tf": "", "plan.json": text });
    const { status, err } = await latchkey("plan --offline --base ./a --head ./b --tf-plan plan.json", { cwd });
    expect({ status, err }).toEqual({ status: 2, err: expect.stringContaining(message) });
    expect(err).not.toContain("hush");
  });
});

describe("moduleDirs", () => {
  const call = (arn) => `module "m" {\n source = "acme/grant/aws"\n arn = "${arn}"\n}\n`;
  const MODULE = {
    "checkouts/grant/main.tf": `variable "arn" {}\n${tfAttachment("a", "reports", expression("var.arn"))}`,
  };
  const CONFIG = { ".github/latchkey.yml": "moduleDirs: { acme/grant/aws: checkouts/grant, acme/other/aws: absent }" };

  test.each([
    ["the config that was merged", CONFIG, 0],
    ["a config that the change adds", {}, 3],
  ])("are taken only from the config that was merged: %s", async (_, merged, expected) => {
    const { folder } = temporaryRepository({ "main.tf": call(READ), ".gitignore": "checkouts", ...merged });
    writeFiles(folder, { "main.tf": call(FULL), ...MODULE, ...CONFIG });
    expect((await latchkey("plan --offline --base HEAD", { cwd: folder })).status).toBe(expected);
  });

  test("passes over a folder that git tracks in a published run", async () => {
    const { folder } = temporaryRepository(MODULE);
    const config = parseRepositoryConfig(CONFIG[".github/latchkey.yml"], "config");
    expect(await configuredModuleDirs(config, folder, false)).toEqual([
      `acme/grant/aws=${join(folder, "checkouts/grant")}`,
    ]);
    expect(await configuredModuleDirs(config, folder, true)).toEqual([]);
  });
});

test("init writes the environments of atlantis.yaml, and says where they are from", async () => {
  const cwd = temporaryFolder({
    "iam/main.tf": 'variable "a" {}',
    "iam/v/blue.tfvars": "a = 1",
    "atlantis.yaml": `projects: [{ dir: iam, workspace: blue }]\nworkflows: { default: { plan: { steps: [{ run: "terraform plan -var-file=v/$WORKSPACE.tfvars" }] } } }`,
  });
  const { out, err } = await latchkey("init --print", { cwd });
  expect(parseRepositoryConfig(out, "printed").projects).toEqual([
    { path: "iam", environments: ["blue"], varFiles: ["{path}/v/{env}.tfvars"], workspace: "{env}" },
  ]);
  expect(err).toMatch(/blue.*iam.*atlantis\.yaml/);
});
