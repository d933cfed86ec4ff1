import { describe, expect, it } from "vitest";
import { isLatchkeys } from "../../../src/report/verdict.ts";
import { awsPolicy, contrib, expression, tfAttachment } from "../../support/manifests.ts";
import { plan } from "../../support/plan.ts";
import { block, data, readAll, resource, shown } from "./support.ts";

const USER = block('variable "name"') + resource("aws_iam_user.u", "name = var.name");
const VALUES = { "iam/main.tf": USER, "values/one.tfvars": 'name = "1"', "values/x/two.tfvars": 'name = "2"' };
const SIBLINGS = { "iam/main.tf": USER, "iam/dev.tfvars": 'name = "d"', "iam/prod.tfvars": 'name = "p"' };

/** The user's name by project. */
async function namesIn(files, options = {}) {
  const parsedProjects = await readAll(files, { infers: true, ...options });
  return Object.fromEntries(
    parsedProjects.flatMap(({ project, resources }) =>
      resources.map(({ fields }) => [project.id.slice(10), shown(fields.name)]),
    ),
  );
}

describe("environments", () => {
  const steps = (file) =>
    `{ plan: { steps: [init, { plan: { extra_args: ["-var-file", "../values/${file}.tfvars"] } }] } }`;
  const projects = `projects: [{ dir: iam, workflow: a }, { dir: ./iam/, workflow: b }]\nworkflows: { a: ${steps("one")}, b: ${steps("x/two")} }`;
  it.each(
    Object.entries({
      "atlantis.yaml": projects,
      "digger.yml": projects,
      ".terrateam/config.yml": `dirs: { iam: { workspaces: { one: { tags: [a] }, two: {} } } }
workflows:
  - { tag_query: "dir:iam a", plan: [{ type: plan, extra_args: ["-var-file=../values/$TERRATEAM_WORKSPACE.tfvars"] }] }
  - { tag_query: "", plan: [{ type: plan, extra_args: ["-var-file=../values/x/two.tfvars"] }] }`,
      ".github/workflows/plan.yml": `jobs:
  plan:
    strategy: { matrix: { file: [one, x/two] } }
    steps:
      - env: { FILE: "\${{ matrix.file }}" }
        run: cd iam && terraform plan -var-file="../values/$FILE.tfvars"`,
    }),
  )("are taken from %s", async (path, text) => {
    const files = { ...VALUES, [path]: text };
    expect(await namesIn(files)).toEqual({ "iam@one": "1", "iam@two": "2" });
    expect((await readAll(files, { infers: true }))[0].assumptions).toEqual([
      expect.stringMatching(
        new RegExp(`^Environment \`one\` of \`iam\`, with \`values/one.tfvars\`.* inferred from \`${path}\``),
      ),
    ]);
  });

  it("are taken from where the variable files lie", async () => {
    expect(await namesIn({ ...SIBLINGS, "atlantis.yaml": "workspace: [" })).toEqual({
      "iam@dev": "d",
      "iam@prod": "p",
    });
  });

  it("leave a root that needs no variable file its own project and id", async () => {
    const files = { ...SIBLINGS, "iam/terraform.tfvars": 'name = "plain"' };
    expect(await namesIn(files)).toEqual({ iam: "plain", "iam@dev": "d", "iam@prod": "p" });
  });

  it.each(["template", "example", "prod.sample"])("are not made of %s.tfvars", async (name) => {
    const files = { ...SIBLINGS, [`iam/${name}.tfvars`]: "name = {{ name }}" };
    const { unchecked, projects } = await plan(files, { ...files, "iam/prod.tfvars": 'name = "q"' });
    expect([unchecked, projects.map(({ id }) => id)]).toEqual([[], ["terraform:iam@prod"]]);
  });

  it("are the same on both sides when a root starts or stops taking a shared variable", async () => {
    const without = {
      "iam/main.tf": tfAttachment("app", "app", awsPolicy("ReadOnlyAccess")),
      "env/dev.tfvars": "size = 1",
      "env/prod.tfvars": "size = 2",
    };
    const taking = { ...without, "iam/variables.tf": block('variable "size"') };
    for (const result of [await plan(without, taking), await plan(taking, without)])
      expect(result).toMatchObject({ changes: [], permissionChanges: [], findings: [] });
  });

  describe("of workspaces", () => {
    const root = (pick, size = 1) =>
      block("terraform", block('backend "s3"')) +
      block(
        "locals",
        `all = { dev = { name = "d", size = ${size} }, "prod" = { name = "p" } }`,
        "sizes = { prod = 1, qa = 2 }",
        `own = ${pick}`,
      ) +
      resource("aws_iam_user.u", "name = local.own.name");
    const INDEX = "local.all[terraform.workspace]";

    it.each([INDEX, "lookup(local.all, terraform.workspace)"])("are the keys of the map in %s", async (pick) => {
      expect(await namesIn({ "iam/main.tf": root(pick) })).toEqual({ "iam@dev": "d", "iam@prod": "p" });
    });

    it("are those that every such map has", async () => {
      const files = {
        "iam/main.tf": root(INDEX),
        "iam/size.tf": block("locals", "size = local.sizes[terraform.workspace]"),
      };
      expect(await namesIn(files)).toEqual({ "iam@prod": "p" });
    });

    it.each([`try(${INDEX}, local.all.dev)`, "lookup(local.all, terraform.workspace, local.all.dev)"])(
      "are not taken from %s, which serves any other too",
      async (pick) => expect(Object.keys(await namesIn({ "iam/main.tf": root(pick) }))).toEqual(["iam"]),
    );

    it.each([
      ["a setting that access does not use", root(INDEX, 2)],
      ["the look-up itself", root('{ name = terraform.workspace == "dev" ? "d" : "p" }')],
    ])("let an edit of %s change nothing", async (_, other) => {
      for (const result of [await plan(root(INDEX), other), await plan(other, root(INDEX))])
        expect(result).toMatchObject({ changes: [], unchecked: [], findings: [] });
    });
  });

  it("are not made of files that set none of the root's variables", async () => {
    const files = { "iam/main.tf": USER, "iam/backend/dev.tfvars": 'key = "a"', "other/prod.tfvars": "size = 1" };
    expect(await namesIn(files)).toEqual({ iam: "${var.name}" });
  });

  it.each([{ mode: "manage" }, { mode: "cleanup" }, { account: "111111111111" }, { workspace: "a" }])(
    "are not inferred with %o",
    async (config) => {
      expect(await namesIn(SIBLINGS, { config })).toEqual({ iam: "${var.name}" });
    },
  );

  it("take the account of the config's environment of that name, and never its mode", async () => {
    const config = { environments: { prod: { account: "222222222222", mode: "manage" } } };
    const [, prod] = await readAll(SIBLINGS, { infers: true, config });
    expect(prod.project).toMatchObject({ id: "terraform:iam@prod", account: "222222222222", mode: "review" });
  });

  it("show the change when a shared variable file is deleted", async () => {
    const code = block('variable "role"') + block('variable "arn"', `default = "${awsPolicy("AdministratorAccess")}"`);
    const head = {
      "iam/main.tf": code + tfAttachment("a", expression("var.role"), expression("var.arn")),
      "vars/prod/iam.tfvars": 'role = "r"',
    };
    const base = { ...head, "vars/prod/common.tfvars": `arn = "${awsPolicy("ReadOnlyAccess")}"` };
    expect((await plan(base, head)).findings).toMatchObject([{ rule: "administrator" }]);
  });
});

const backend = (key) => block("terraform", block('backend "s3"', 'bucket = "state"', `key = "${key}"`));
const state = (key) =>
  data("terraform_remote_state.s", 'backend = "s3"', `config = { bucket = "state", key = "${key}" }`);
const OUTPUT = "data.terraform_remote_state.s.outputs.name";
const producer = (value) => backend("net") + block('output "name"', `value = ${value}`);

describe("a remote state", () => {
  const files = (key, more = {}) => ({
    "net/main.tf": producer('"n"'),
    "app/main.tf": state(key) + resource("aws_iam_user.u", `name = ${OUTPUT}`),
    ...more,
  });

  it("gives the outputs of the root with that backend, and says so", async () => {
    expect(await namesIn(files("net"))).toEqual({ app: "n" });
    const [app] = await readAll(files("net"), { infers: true });
    expect(app).toMatchObject({
      inputs: expect.arrayContaining(["net/"]),
      assumptions: [expect.stringContaining("`net`")],
    });
  });

  it.each(
    Object.entries({
      "no root has the backend": [files("other")],
      "two roots have it": [files("net", { "copy/main.tf": producer('"m"') })],
      "the output rests on doubtful defaults": [
        files("net", {
          "net/main.tf": producer("var.a") + block('variable "a"', 'default = "n"') + block('variable "b"'),
        }),
      ],
      "Latchkey may write": [files("net"), { config: { mode: "cleanup" } }],
    }),
  )("stays unknown when %s", async (_, [given, options]) => {
    expect(await namesIn(given, options)).toEqual({ app: "${data.terraform_remote_state.outputs.name}" });
  });

  it("is also found through tfe_outputs, by a workspace named after the root and its environment", async () => {
    const cloud = block("terraform", block("cloud", 'organization = "acme"', block("workspaces", 'tags = ["a"]')));
    const reader = data("tfe_outputs.s", 'organization = "acme"', 'workspace = "iam-prod"');
    const names = await namesIn({
      ...SIBLINGS,
      "iam/outputs.tf": cloud + block('output "name"', "value = var.name"),
      "app/main.tf": reader + resource("aws_iam_user.u", "name = data.tfe_outputs.s.nonsensitive_values.name"),
    });
    expect(names.app).toBe("p");
  });

  it("gives way to the config's values", async () => {
    expect(await namesIn(files("net"), { config: { values: { [OUTPUT]: "given" } } })).toEqual({ app: "given" });
  });
});

describe("an inference licenses no revoke", () => {
  const arn = awsPolicy("AmazonS3FullAccess");
  const grant = (policyArn) => ({
    "x/a.yaml": contrib("RolePolicyAttachment", "a", { roleName: "reports", policyArn }),
  });
  const revokes = async (others) => {
    const config = {
      projects: [
        { path: "x", mode: "manage" },
        { path: ".", mode: "manage" },
      ],
    };
    const { operations } = await plan(
      { ...others, ...grant(arn) },
      { ...others, ...grant(awsPolicy("ReadOnlyAccess")) },
      { config },
    );
    return operations.filter((each) => each.action === "remove" && isLatchkeys(each)).length;
  };

  it("where it would be made with nothing else in the repository", async () => {
    expect(await revokes({})).toBe(1);
  });

  it.each(
    Object.entries({
      "inferred environments": {
        "iam/main.tf": block('variable "name"') + tfAttachment("a", expression("var.name"), arn),
        "iam/prod.tfvars": 'name = "another"',
      },
      "a resolved remote state": {
        "net/main.tf": producer('"another"'),
        "app/main.tf": state("net") + tfAttachment("a", expression(OUTPUT), arn),
      },
      "a Terragrunt dependency": {
        "net/main.tf": producer('"another"'),
        "app/main.tf": block('variable "name"') + tfAttachment("a", expression("var.name"), arn),
        "app/terragrunt.hcl": `dependency "n" { config_path = "../net" }\ninputs = { name = dependency.n.outputs.name }`,
      },
    }),
  )("that only %s would rule out", async (_, others) => {
    expect(await revokes(others)).toBe(0);
  });
});

it("makes roots of the uncalled modules that a glob under projects matches, unless it has **", async () => {
  const files = {
    "modules/a/main.tf": USER,
    "modules/b/main.tf": USER,
    "main.tf": block('module "b"', 'source = "./modules/b"', 'name = "b"'),
  };
  const withPath = (path) => namesIn(files, { config: { projects: [{ path }] } });
  expect(await withPath("modules/*")).toEqual({ ".": "b", "modules/a": "${var.name}" });
  expect(await withPath("**")).toEqual({ ".": "b" });
});

describe("a variable that a root does not declare", () => {
  const attaching = (...policies) =>
    policies.map((name) => tfAttachment(name, "app-${var.env}", awsPolicy(name))).join("");
  const READ = attaching("ReadOnlyAccess");
  const reasonsOf = async (...args) => (await plan(...args)).unchecked.map(({ reason }) => reason);

  it("is listed once, where it is first used", async () => {
    const { unchecked } = await plan("", attaching("ReadOnlyAccess", "SecurityAudit"));
    expect(unchecked).toMatchObject([{ line: 2, reason: "`var.env` is not declared." }]);
  });

  it("is an unknown value once base has it too", async () => {
    const { unchecked, changes } = await plan(READ, attaching("ReadOnlyAccess", "SecurityAudit"));
    expect([unchecked, changes]).toMatchObject([[], [{ object: "role `app-‹env›`" }]]);
  });

  it("is listed when a variable file gives it another value", async () => {
    const files = (env) => ({ "main.tf": READ, "terraform.tfvars": `env = "${env}"` });
    expect(await reasonsOf(files("dev"), files("prod"))).toEqual(["`var.env` is not declared."]);
  });

  it("is not listed when its last use goes, or it is declared", async () => {
    const other = tfAttachment("other", "other", awsPolicy("ReadOnlyAccess"));
    expect(await reasonsOf(READ + other, other)).toEqual([]);
    expect(await reasonsOf(READ, READ + block('variable "env"'))).toEqual([]);
  });

  it("is listed when it is declared with a value that base may not have had, or loses its value", async () => {
    const withValue = { "main.tf": READ, "terraform.tfvars": 'env = "dev"' };
    expect(await reasonsOf(READ, READ + block('variable "env"', 'default = "dev"'))).toEqual([
      expect.stringContaining("depends on `var.env`"),
    ]);
    expect(await reasonsOf(withValue, READ + block('variable "env"'))).toEqual(["`var.env` is not declared."]);
  });

  it("is listed when its declaration is deleted", async () => {
    expect(await reasonsOf(READ + block('variable "env"'), READ)).toEqual(["`var.env` is not declared."]);
  });

  it("is a fault in each use where Latchkey may write", async () => {
    const reasons = await reasonsOf(READ, attaching("ReadOnlyAccess", "SecurityAudit"), { mode: "cleanup" });
    expect(reasons).toContainEqual(expect.stringContaining("cannot be evaluated"));
  });
});
