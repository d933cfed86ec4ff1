import { describe, expect, it } from "vitest";
import { UserError } from "../../../src/core/errors.ts";
import { headlineOf } from "../../../src/report/verdict.ts";
import { memorySnapshot } from "../../../src/source/memory.ts";
import { moduleLoader } from "../../../src/tools/index.ts";
import { plan } from "../../support/plan.ts";
import { block, readAll, resource, shown, unreadInputsDiffer } from "./support.ts";

const MODULE = block('variable "name"') + resource("aws_iam_user.u", "name = var.name");
const source = (text) => block("terraform", `source = "${text}"`);
const unit = (name, ...rest) => [source("../../modules//user"), `inputs = { name = ${name} }\n`, ...rest].join("");
const repository = (text, others = {}) => ({
  "modules/user/main.tf": MODULE,
  "live/a/terragrunt.hcl": text,
  ...others,
});
const generate = (path, contents) => block('generate "g"', `path = "${path}"`, `contents = ${contents}`);

async function readUnit(files, options = {}) {
  return (await readAll(files, options)).find(({ project }) => project.id === "terraform:live/a");
}
const nameIn = async (files, options = {}) => shown((await readUnit(files, options)).resources[0].fields.name);

it("makes each unit a root, and neither its module nor the file that it includes", async () => {
  const files = {
    "stacks/user/main.tf": MODULE + block("terraform", block('backend "s3"')),
    "live/terragrunt.hcl": "inputs = { name = path_relative_to_include() }",
    "live/a/terragrunt.hcl": source("../../stacks/user") + block("include", "path = find_in_parent_folders()"),
  };
  expect(await readAll(files)).toMatchObject([
    { project: { id: "terraform:live/a" }, resources: [{ fields: { name: "a" } }], unreadInputs: [] },
  ]);
});

it("lists the units whose source depends on one variable as one change", async () => {
  const text = source('../../modules/${get_env("KIND")}') + block("include", "path = find_in_parent_folders()");
  const side = (name) =>
    repository(text, { "live/b/terragrunt.hcl": text, "live/terragrunt.hcl": `inputs = { name = "${name}" }` });
  const { unchecked, ...rest } = await plan(side("a"), side("b"));
  const units = unchecked.filter(({ reason }) => reason.includes("depends on `env.KIND`"));
  expect(units.map(({ file }) => file)).toEqual(["live/a/terragrunt.hcl", "live/b/terragrunt.hcl"]);
  expect(headlineOf({ ...rest, unchecked: units })).toBe("1 unchecked change");
});

it("lists the units that fail in one shared file as one change, and those that fail by themselves apart", async () => {
  const failing = generate("more.tf", 'file("missing")');
  const listed = async (own, shared) => {
    const text = unit('"a"', own, block("include", "path = find_in_parent_folders()"));
    const head = repository(text, { "live/b/terragrunt.hcl": text, "live/terragrunt.hcl": shared });
    return plan({ "modules/user/main.tf": MODULE }, head);
  };
  const idsOfUnits = ({ unchecked }) =>
    new Set(unchecked.filter(({ file }) => /^live\/[ab]\//.test(file)).map(({ id }) => id));
  const shared = await listed("", failing);
  expect(shared.unchecked[0].reason).toContain("at `live/terragrunt.hcl` line 3");
  expect([shared, await listed(failing, "")].map((each) => idsOfUnits(each).size)).toEqual([1, 2]);
});

describe("a source that clones a path", () => {
  const SHA = "a".repeat(40);
  const earlier = memorySnapshot({ "modules/user/main.tf": resource("aws_iam_user.u", 'name = "earlier"') });
  const loadModule = moduleLoader({ openCommit: async (sha) => ({ [SHA]: earlier })[sha] });
  const cloning = (path, ref) => repository(source(`git::${path}//modules/user?ref=${ref}`));

  it("is read at its commit when the path is the repository's top", async () => {
    expect(await nameIn(cloning("../..", SHA), { loadModule })).toBe("earlier");
  });

  it.each([
    ["a branch, which can move", "../..", "main"],
    ["a folder, which can be a submodule", "..", SHA],
    ["a repository beside this one", "../../..", SHA],
  ])("is unread when it names %s", async (_, path, ref) => {
    expect(await readUnit(cloning(path, ref), { loadModule })).toMatchObject({ resources: [], unreadInputs: [{}] });
  });
});

it("keeps the id of a root that has a terragrunt.hcl beside its code", async () => {
  expect(await nameIn({ "live/a/main.tf": MODULE, "live/a/terragrunt.hcl": 'inputs = { name = "x" }' })).toBe("x");
});

it.each([
  ['get_env("NAME", "fallback")', "${env.NAME}"],
  ['run_cmd("echo", "x")', "${run_cmd}"],
  ["basename(get_repo_root())", "${repository}"],
])("takes %s for unknown", async (expression, name) => {
  expect(await nameIn(repository(unit(expression)))).toBe(name);
});

it("does not fall back on defaults when the inputs are merged with something unknown", async () => {
  const files = repository(`${source("../../modules/user")}inputs = jsondecode(run_cmd("x"))`, {
    "modules/user/main.tf": MODULE.replace("{", '{\ndefault = "usual"'),
  });
  expect(await nameIn(files)).toMatch(/^\$\{/);
});

it.each([
  'file("/etc/hostname")',
  'file("../../../x")',
  'file("${get_repo_root()}/../x")',
  'read_terragrunt_config("/etc/x.hcl").locals.a',
  'find_in_parent_folders("../../x")',
])("does not read %s", async (expression) => {
  const { unreadInputs } = await readUnit(repository(unit(expression)));
  expect(unreadInputs).toMatchObject([{ reason: expect.stringContaining("outside the repository") }]);
});

describe("a dependency", () => {
  const dependency = (path) => block('dependency "b"', `config_path = "${path}"`, 'mock_outputs = { name = "mock" }');
  const other = (name, ...rest) => ({
    "live/b/terragrunt.hcl": unit(name, ...rest),
    "modules/user/outputs.tf": block('output "name"', 'value = "${aws_iam_user.u.name}!"'),
  });

  it("gives the other unit's outputs, and makes its files inputs", async () => {
    const files = repository(unit("dependency.b.outputs.name", dependency("../b")), other('"b"'));
    expect(await nameIn(files)).toBe("b!");
    expect((await readUnit(files)).inputs).toContain("live/b/");
  });

  it("gives symbols, and not the mocks, when the unit is elsewhere", async () => {
    const files = repository(unit("dependency.b.outputs.name", dependency("../gone")));
    expect(await nameIn(files)).toBe("${dependency.gone.outputs.name}");
  });

  it("ends when it goes round in a circle", async () => {
    const name = "dependency.b.outputs.name";
    expect(await nameIn(repository(unit(name, dependency("../b")), other(name, dependency("../a"))))).toContain(
      "${dependency.",
    );
  });

  it("keeps a sensitive output sensitive", async () => {
    const files = repository(unit("dependency.b.outputs.name", dependency("../b")), {
      ...other('"hush"'),
      "modules/user/outputs.tf": block('output "name"', "value = var.name", "sensitive = true"),
    });
    expect(shown((await readUnit(files)).resources[0].redacted.fields.name)).toBe("${sensitive}");
  });
});

describe("the account", () => {
  const role = "arn:aws:iam::222222222222:role/deployer";

  it("comes from a generated provider, even one with unknown parts", async () => {
    const text = `<<EOF\nprovider "aws" {\n region = "\${get_env("R")}"\n assume_role {\n role_arn = "${role}"\n }\n}\nEOF`;
    const { project, resources } = await readUnit(repository(unit('"a"', generate("provider.tf", text))));
    expect(project).toMatchObject({ account: "222222222222", actors: [role] });
    expect(shown(resources[0].destination.region)).toBe("${env.R}");
  });

  it("comes from iam_role", async () => {
    expect((await readUnit(repository(unit('"a"', `iam_role = "${role}"`)))).project.actors).toEqual([role]);
  });

  it("is not known well enough to write to when the provider's text is unknown", async () => {
    const files = repository(unit('"a"', generate("provider.tf", 'run_cmd("x")')));
    const { resources, assumptions } = await readUnit(files, { overrides: { account: "111111111111" } });
    expect(resources[0].credentials.isAccountKnown).toBe(false);
    expect(assumptions).toEqual([expect.stringContaining("`provider.tf` is not known")]);
  });
});

it("has a backend, and so cannot be managed, when it has remote_state", async () => {
  const { project } = await readUnit(repository(unit('"a"', block("remote_state", 'backend = "s3"'))));
  expect(project.backend).toMatchObject({ file: "live/a/terragrunt.hcl" });
});

it("loads a registry module, and shows what is in it at the unit", async () => {
  const snapshot = memorySnapshot({
    "sub/main.tf": resource("aws_iam_user.u", 'name = file("name.txt")'),
    "sub/name.txt": "n",
  });
  const loadModule = async ({ source, version }) => {
    if (`${source} ${version}` !== "acme/user/aws//sub 1.2.0") throw new UserError("no");
    return { snapshot, folder: "sub" };
  };
  const { resources } = await readUnit(
    { "live/a/terragrunt.hcl": source("tfr:///acme/user/aws//sub?version=1.2.0") },
    { loadModule },
  );
  expect(resources).toMatchObject([{ fields: { name: "n" }, span: { file: "live/a/terragrunt.hcl", line: 1 } }]);
});

describe("what is not read shows as changed", () => {
  const remote = (ref, name) => `${source(`git::https://git.example/a.git?ref=${ref}`)}inputs = { name = ${name} }\n`;
  it.each(
    Object.entries({
      "the ref of a module that cannot be had": (x) => ({ "live/a/terragrunt.hcl": remote(x, '"a"') }),
      "a file that feeds such a module": (x) => ({
        "live/a/terragrunt.hcl": remote("v1", 'file("../n.txt")'),
        "live/n.txt": x,
      }),
      "a variable file for such a module": (x) => ({
        "live/a/terragrunt.hcl": remote("v1", '"a"'),
        "live/a/terraform.tfvars": `a = "${x}"`,
      }),
      "an input that fails": (x) => repository(unit(`local.${x}`)),
      "a broken included file": (x) =>
        repository(unit('"a"', block("include", 'path = "../root.hcl"')), { "live/root.hcl": `${x} {` }),
      "a file that an unknown include may name": (x) =>
        repository(unit('"a"', block("include", 'path = get_env("A")')), { "env/a.hcl": `inputs = { a = "${x}" }` }),
      "a script": (x) => repository(unit('run_cmd("../name.sh")'), { "live/name.sh": x }),
      "a file that a script mentions": (x) =>
        repository(unit('run_cmd("../name.sh")'), { "live/name.sh": "cat n.json", "live/n.json": x }),
      "generated code that is unknown": (x) => repository(unit('"a"', generate("more.tf", `run_cmd("${x}")`))),
      "a variable in extra_arguments": (x) => ({
        "live/a/main.tf": MODULE,
        "live/a/terragrunt.hcl": block(
          "terraform",
          block('extra_arguments "a"', 'commands = ["apply"]', `arguments = ["-var", "name=${x}"]`),
        ),
      }),
      "a hook that runs aws": (x) => ({
        "live/a/main.tf": MODULE,
        "live/a/terragrunt.hcl": block("terraform", block('after_hook "a"', `execute = ["aws", "iam", "${x}"]`)),
      }),
      "an exclusion that is lifted": (x) => repository(unit('"a"', block("exclude", `if = ${x === "one"}`))),
      "providers that are unknown": (x) => repository(unit('"a"', generate("provider.tf", `run_cmd("${x}")`))),
      "a stack": (x) => ({ "live/terragrunt.stack.hcl": block('unit "a"', `source = "${x}"`) }),
    }),
  )("%s", async (_, files) => {
    expect(await unreadInputsDiffer(files("one"), files("two"))).toBe(true);
    expect(await unreadInputsDiffer(files("one"), { ...files("one"), "README.md": "" })).toBe(false);
  });

  it("and a broken unit hides all that it declared", async () => {
    expect((await readUnit(repository("inputs = {"))).unreadInputs).toMatchObject([
      { hides: "all", cause: "unreadable" },
    ]);
  });
});

describe("a unit that cannot be opened", () => {
  const UNKNOWN = source('${get_env("SOURCE")}');
  const reading = (path) => `${UNKNOWN}inputs = jsondecode(read_tfvars_file("${path}"))`;
  const listed = async (text, path, [before, after] = ["admin = false", "admin = true"]) => {
    const side = (content) => ({ "live/a/terragrunt.hcl": text, [path]: content });
    return (await plan(side(before), side(after))).unchecked.map(({ file }) => file);
  };
  const passing = (from, line) =>
    block("terraform", `source = ${from}`, block('extra_arguments "a"', 'commands = ["apply"]', line));
  const byStage = passing('"../../modules/user"', 'arguments = ["-var-file=../${get_env("STAGE")}.tfvars"]');

  it.each([
    ["its inputs come from", reading("../a.tfvars"), "live/a.tfvars"],
    ["its inputs may come from", reading('../${get_env("STAGE")}.tfvars'), "live/a.tfvars"],
    ["it passes to Terraform", passing('get_env("SOURCE")', 'required_var_files = ["../a.tfvars"]'), "live/a.tfvars"],
    ["it may pass to Terraform", byStage, "live/a.tfvars"],
    ["it generates code from", UNKNOWN + generate("more.tf", 'file("../more.in")'), "live/more.in"],
    ["its module has", byStage, "modules/user/main.tf"],
  ])("is listed with an edit of a file that %s", async (_, text, path) => {
    expect(await listed(text, path)).toEqual(["live/a/terragrunt.hcl"]);
  });

  it("is not listed with an edit that leaves its inputs as they are", async () => {
    expect(await listed(reading("../a.tfvars"), "live/a.tfvars", ["a = 1", "# One\na = 1"])).toEqual([]);
    expect(await listed(reading('../${get_env("STAGE")}.tfvars'), "other/a.tfvars")).toEqual([]);
    expect(await listed(byStage, "other/a.tfvars")).toEqual([]);
    expect(await listed(byStage, "modules/other/main.tf", ["locals { a = 1 }", "locals { a = 2 }"])).toEqual([]);
  });
});

describe("an included file with Terraform files beside it", () => {
  const idsOf = async (code, shared = "") => {
    const including = unit('"a"', block("include", "path = find_in_parent_folders()"));
    const files = repository(including, { "live/terragrunt.hcl": shared, "live/shared.tf": code });
    return (await readAll(files)).map(({ project }) => project.id).sort();
  };

  it("is no project if those only set up others", async () => {
    expect(await idsOf(block('variable "name"') + block('provider "aws"'))).toEqual(["terraform:live/a"]);
  });

  it("stays a unit in the change that takes out its last resource, which the next apply destroys", async () => {
    const including = unit('"a"', block("include", "path = find_in_parent_folders()"));
    const attachment = block(
      'resource "aws_iam_role_policy_attachment" "a"',
      'role = "ops"',
      'policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"',
    );
    const side = (code) =>
      repository(including, { "live/terragrunt.hcl": "", "live/shared.tf": block('variable "name"') + code });
    expect(await plan(side(attachment), side(""))).toMatchObject({ findings: [], operations: [{ action: "remove" }] });
  });

  it.each([
    ["a resource", MODULE, ""],
    ["a module call", block('module "m"', 'source = "a/b/aws"'), ""],
    ["an output", block('output "o"', "value = 1"), ""],
    ["a syntax error", "resource {{", ""],
    ["a source of its own", block('variable "name"'), source("../modules/user")],
  ])("is a unit with %s", async (_, code, shared) => {
    expect(await idsOf(code, shared)).toEqual(["terraform:live", "terraform:live/a"]);
  });
});
