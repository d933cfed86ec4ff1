import { describe, expect, it } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../../src/config/defaults.ts";
import { UserError } from "../../../src/core/errors.ts";
import { isSymbol } from "../../../src/core/symbol.ts";
import { memorySnapshot } from "../../../src/source/memory.ts";
import { readTerraform } from "../../../src/tools/terraform/read.ts";
import { UNSUPPORTED } from "../../support/manifests.ts";
import { addresses, block, probe, read, readAll, resource, unreadInputsDiffer } from "./support.ts";

const ROLE = resource("aws_iam_role.r", 'name = "r"');

describe("a file that cannot be read", () => {
  it.each([
    ["a syntax error", "locals {\n  a = = 1\n}", 2, "line 2, column 7"],
    ["a misspelt block", 'resorce "aws_iam_role" "x" {}', 1, "`resorce` is not a type of block"],
    ["a missing label", 'resource "aws_iam_role" {}', 1, "2 labels"],
    ["a block declared twice", `\n${ROLE}`, 2, "declared twice"],
    ["UTF-16", Buffer.from("\uFEFFlocals {}", "utf16le"), 1, "UTF-8"],
  ])("hides its whole root when it has %s", async (_, content, line, cause) => {
    const { unreadInputs } = await read({ "main.tf": ROLE, "z.tf": content });
    expect(unreadInputs).toMatchObject([
      { file: "z.tf", line, hides: "all", cause: "unreadable", reason: expect.stringContaining(cause) },
    ]);
  });

  it("hides only the module that it is in", async () => {
    const parsed = await read({ "main.tf": ROLE + block('module "m"', 'source = "./m"'), "m/main.tf": "oops {" });
    expect(addresses(parsed)).toEqual(["aws_iam_role.r"]);
    expect(parsed.unreadInputs).toMatchObject([{ file: "m/main.tf", hides: { addresses: ["module.m"] } }]);
  });

  it("does not turn the modules that it calls into projects, nor hide a change to them", async () => {
    const files = (name) => ({
      "app/main.tf": 'module "m" {\n source = "../m"\n oops',
      "m/main.tf": resource(`aws_iam_role.${name}`),
    });
    expect((await readAll(files("a"))).map(({ project }) => project.id)).toEqual(["terraform:app"]);
    expect(await unreadInputsDiffer(files("a"), files("b"))).toBe(true);
  });

  it("hides the root when it is a variable file", async () => {
    expect((await read({ "main.tf": ROLE, "terraform.tfvars": "a = " })).unreadInputs).toMatchObject([
      { file: "terraform.tfvars", hides: "all" },
    ]);
  });

  it("is not blamed for a failure to fetch it", async () => {
    const snapshot = {
      ...memorySnapshot({ "main.tf": "# never parsed" }),
      read: () => Promise.reject(new Error("offline")),
    };
    await expect(readTerraform(snapshot, { config: DEFAULT_REPOSITORY_CONFIG })).rejects.toThrow("offline");
  });
});

describe("a field that cannot be evaluated", () => {
  const code = (local) =>
    block("locals", `a = ${local}`, "b = local.a") + resource("aws_iam_role.r", 'name = "r"', "path = local.b");

  it("becomes a symbol and an unread input that says where it failed", async () => {
    const { resources, unreadInputs } = await read(code("local.typo"));
    expect([resources[0].fields.name, isSymbol(resources[0].fields.path)]).toEqual(["r", true]);
    expect(unreadInputs).toMatchObject([
      { line: 7, reason: expect.stringMatching(/line 2, column 5.*`local.typo` is not declared/) },
    ]);
  });

  it("changes with the code behind it, and not with its layout", async () => {
    expect(await unreadInputsDiffer(code('[local.typo, "a"]'), code('[local.typo, "b"]'))).toBe(true);
    expect(await unreadInputsDiffer(code('[local.typo, "a"]'), code('[ local.typo,\n"a" ]'))).toBe(false);
  });

  it.each([
    ["a cycle", "local.b", "depends on itself"],
    ["a path out of the repository", 'file("../secret")', "outside the repository"],
    ["an absolute path", 'file("/etc/hostname")', "outside the repository"],
  ])("names %s", async (_, local, cause) => {
    expect((await read(code(local))).unreadInputs).toMatchObject([{ reason: expect.stringContaining(cause) }]);
  });

  it("leaves a symbolic instance when it is the count", async () => {
    const parsed = await read(resource("aws_iam_role.r", "count = -1"));
    expect([addresses(parsed), parsed.unreadInputs.length]).toEqual([["aws_iam_role.r[*]"], 1]);
  });
});

describe("a type that is not supported", () => {
  it.each([
    [UNSUPPORTED.terraform, "", 1],
    ["azurerm_role_assignment", "", 1],
    ["google_iam_deny_policy", "", 1],
    ["aws_transfer_user", 'policy = "{}"', 1],
    ["aws_s3_bucket", 'acl = "public-read"', 1],
    ["aws_vpc_endpoint", "policy = null", 0],
    [UNSUPPORTED.terraform, "count = 0", 0],
    ["aws_autoscaling_policy", "", 0],
    ["aws_ecr_lifecycle_policy", "", 0],
    ["aws_iam_account_alias", "", 0],
  ])("%s { %s } gives %i unread inputs", async (type, line, count) => {
    expect((await read(resource(`${type}.x`, line))).unreadInputs.map(({ cause }) => cause)).toEqual(
      Array(count).fill("unsupported"),
    );
  });

  it("changes with its values, and not with their spelling", async () => {
    const policy = (action) =>
      block("locals", `action = ${action}`) +
      resource(`${UNSUPPORTED.terraform}.x`, "policy = jsonencode({ Statement = [{ Action = local.action }] })");
    expect(await unreadInputsDiffer(policy('"a"'), policy('"b"'))).toBe(true);
    expect(await unreadInputsDiffer(policy('"a"'), `\n${policy('["a"]')}`)).toBe(false);
  });
});

describe("a module that cannot be had", () => {
  const loadModule = () => Promise.reject(new UserError("it is private"));
  const call = ({ source = "acme/roles/aws", version = "1.0.0", input = "a" }) =>
    block('module "m"', `source = "${source}"`, `version = "${version}"`, `input = "${input}"`);

  it("is an unread input that hides its address, and changes with its version and inputs", async () => {
    expect((await read(call({}), { loadModule })).unreadInputs).toMatchObject([
      {
        line: 1,
        hides: { addresses: ["module.m"] },
        reason: "Module `m` from `acme/roles/aws` cannot be read: it is private.",
      },
    ]);
    expect(await unreadInputsDiffer(call({}), call({ version: "1.0.1" }))).toBe(true);
    expect(await unreadInputsDiffer(call({}), call({ input: "b" }))).toBe(true);
    expect(await unreadInputsDiffer(call({}), `# comment\n${call({})}`)).toBe(false);
  });

  it("has outputs that outlast a version bump", async () => {
    expect(await probe("module.m.name", call({}))).toBe(await probe("module.m.name", call({ version: "2.0.0" })));
  });

  it("is passed over when it is for another provider, but its outputs follow its inputs", async () => {
    const source = "acme/workspace/tfe";
    expect((await read(call({ source }))).unreadInputs).toEqual([]);
    expect(await probe("module.m.name", call({ source }))).not.toBe(
      await probe("module.m.name", call({ source, input: "b" })),
    );
  });

  it("is named without the credentials in its source", async () => {
    const { unreadInputs } = await read(
      block('module "m"', 'source = "git::https://me:hunter2@git.example/a/b.git?ref=v1"'),
    );
    expect(unreadInputs[0].reason).toContain("from `git.example/a/b` cannot");
  });
});

it("refuses a removed block for one instance, and forgets nothing", async () => {
  const parsed = await read({ "main.tf": ROLE + block("removed", "from = aws_iam_role.old[1]") });
  expect(parsed).toMatchObject({
    forgets: [],
    unreadInputs: [{ cause: "unreadable", reason: expect.stringContaining("`aws_iam_role.old[1]`") }],
  });
});

it("names, in whole sentences, the variable that makes the defaults doubtful", async () => {
  const variables = block('variable "token"') + block('variable "copies"', "default = 0");
  const { unreadInputs } = await read({ "main.tf": variables + resource("aws_iam_role.r", "count = var.copies") });
  expect(unreadInputs).toMatchObject([{ reason: expect.stringMatching(/since `token` must be set.*\.$/) }]);
});
