import { describe, expect, it } from "vitest";
import { block, probe, read, readAll, resource, shown, unreadInputsDiffer } from "./support.ts";

const variable = (name, ...lines) => block(`variable "${name}"`, ...lines);

describe("values", () => {
  it("rise from defaults through files and the config to the command line", async () => {
    const names = [..."abcdefg"];
    const set = (from, value) =>
      names
        .slice(from)
        .map((name) => `${name} = "${value}"\n`)
        .join("");
    const files = {
      "main.tf": names.map((name) => variable(name, 'default = "0"')).join(""),
      "terraform.tfvars": set(1, 1),
      "a.auto.tfvars": set(2, 2),
      "b.auto.tfvars.json": JSON.stringify({ d: "3", e: "3", f: "3", g: "3" }),
      "vars/prod.tfvars": set(4, 4),
    };
    const config = {
      variables: { f: "5", g: "5" },
      projects: [{ path: ".", environments: ["prod"], varFiles: ["vars/{env}*"] }],
    };
    const all = `join("", [${names.map((name) => `var.${name}`)}])`;
    expect(await probe(all, files, { config, overrides: { rawVariables: { g: "6" } } })).toBe("0123456");
  });

  it("are converted to their type, with optional attributes filled in", async () => {
    const code =
      variable("a", 'type = list(object({ b = optional(string, "c") }))') +
      variable("d", "nullable = false", 'default = "e"');
    const options = { config: { variables: { d: null } }, overrides: { rawVariables: { a: "[{}]" } } };
    expect(await probe('"${var.a[0].b}${var.d}"', code, options)).toBe("ce");
  });

  it("are different unknowns in different roots", async () => {
    const code = variable("name") + resource("aws_iam_role.r", "name = var.name");
    const [a, b] = (await readAll({ "a/main.tf": code, "b/main.tf": code })).map(
      ({ resources }) => resources[0].fields.name,
    );
    expect([shown(a), a === b]).toEqual(["${var.name}", false]);
  });

  it.each(['file("policies/${var.env}.json")', 'file("${path.cwd}/policies/prod.json")', "file(var.env)"])(
    "do not hide an edit to a file that %s could read",
    async (call) => {
      const policy = (prod, notes) =>
        probe(call, { "main.tf": variable("env"), "policies/prod.json": prod, "policies/notes.md": notes });
      expect(await policy("a", "a")).not.toBe(await policy("b", "a"));
      expect(await policy("a", "a")).toBe(await policy("a", "b"));
    },
  );

  it("are secrets when sensitive, and so is what is made of them", async () => {
    const code =
      variable("id", "sensitive = true", 'default = "hunter2"') +
      resource("aws_iam_role.r", "description = upper(var.id)");
    const [{ fields, redacted }] = (await read(code)).resources;
    expect([fields.description, shown(redacted.fields.description)]).toEqual(["HUNTER2", "${upper(sensitive)}"]);
  });

  it.each([
    ["", {}, "default"],
    ['terraform {\n backend "s3" {}\n}', {}, "${terraform.workspace}"],
    ['terraform {\n cloud {\n workspaces { name = "one" }\n}\n}', {}, "one"],
    ['terraform {\n backend "s3" {}\n}', { workspace: "prod" }, "prod"],
  ])("give the workspace of %j under %j", async (code, config, expected) => {
    expect(shown(await probe("terraform.workspace", code, { config }))).toBe(expected);
  });
});

describe("defaults", () => {
  const roles =
    variable("name", 'default = "a"') + resource("aws_iam_role.a", "name = var.name") + resource("aws_iam_role.b");

  it("are simply used, and said to be, when no required variable is missing", async () => {
    const { resources, assumptions } = await read(roles + variable("unused", "default = 1"));
    expect([resources.some(({ assumed }) => assumed), assumptions]).toEqual([
      false,
      ["Variable defaults were assumed for `name`."],
    ]);
  });

  it("mark what rests on them when a required variable is missing", async () => {
    expect((await read(roles + variable("env"))).resources.map(({ assumed }) => assumed)).toEqual([true, undefined]);
  });

  const switchedOff = ({ action = "a", arns = '["a"]', size = 1 }) => ({
    "main.tf":
      variable("env") +
      variable("on", "default = false") +
      block("locals", `action = "${action}"`, `all = ${arns}`, "arns = var.on ? local.all : []") +
      block('module "m"', 'source = "./m"', "count = var.on ? 1 : 0", `size = ${size}`) +
      resource("aws_iam_policy.p", "count = var.on ? 1 : 0", "policy = local.action") +
      resource("aws_iam_role_policy_attachment.a", "for_each = toset(local.arns)", "policy_arn = each.key"),
    "m/main.tf": variable("size") + resource("aws_instance.i", "size = var.size") + resource("aws_iam_role.r"),
  });

  it("do not hide a change to a block that they give no instances", async () => {
    const base = switchedOff({});
    expect((await read(base)).unreadInputs.map(({ cause }) => cause)).toEqual(Array(3).fill("unknown"));
    expect(await unreadInputsDiffer(base, switchedOff({ action: "b" }))).toBe(true);
    expect(await unreadInputsDiffer(base, switchedOff({ arns: '["a", "b"]' }))).toBe(true);
    expect(await unreadInputsDiffer(base, { ...base, "m/main.tf": resource("aws_iam_role.r", 'path = "/a/"') })).toBe(
      true,
    );
    expect(await unreadInputsDiffer(base, switchedOff({ size: 2 }))).toBe(false);
  });

  it("do not hide a change to a dynamic block that they leave empty", async () => {
    const code = (name) =>
      variable("env") +
      variable("on", "default = []") +
      resource(
        "aws_iam_role.r",
        block('dynamic "inline_policy"', "for_each = var.on", block("content", `name = "${name}"`)),
      );
    expect(await unreadInputsDiffer(code("a"), code("b"))).toBe(true);
  });

  it.each([
    'var.tier == "prod" ? local.by.prod.policy : local.by.dev.policy',
    "local.by[var.tier].policy",
    'lookup({ for k, v in local.by : k => v.policy }, var.tier, "")',
  ])("do not hide a change to what they pass over in %s", async (policy) => {
    const code = (dev, prod, size = 1) =>
      variable("env") +
      variable("tier", 'default = "dev"') +
      block("locals", `by = { dev = { policy = "${dev}" }, prod = { policy = "${prod}", size = ${size} } }`) +
      resource("aws_iam_policy.p", `policy = ${policy}`);
    expect(await unreadInputsDiffer(code("a", "a"), code("a", "b"))).toBe(true);
    expect(await unreadInputsDiffer(code("a", "a"), code("b", "a", 2))).toBe(false);
  });

  it("report only the edits of a block without instances once every required variable has a value", async () => {
    const { unreadInputs } = await read(switchedOff({}), { config: { variables: { env: "prod" } } });
    expect(unreadInputs.map(({ onlyEdits }) => onlyEdits !== undefined)).toEqual([true, true]);
  });
});

describe("a variable file that no project loads", () => {
  const files = (name, size) => ({
    "app/main.tf":
      variable("name") +
      variable("size") +
      resource("aws_iam_role.r", "name = var.name") +
      resource("aws_instance.i", "size = var.size"),
    "vars/prod.tfvars": `name = "${name}"\nsize = ${size}\n`,
  });

  it("is an unread input that changes only with what access depends on", async () => {
    expect((await read(files("a", 1))).unreadInputs).toMatchObject([
      { file: "vars/prod.tfvars", reason: expect.stringContaining("varFiles") },
    ]);
    expect(await unreadInputsDiffer(files("a", 1), files("b", 1))).toBe(true);
    expect(await unreadInputsDiffer(files("a", 1), files("a", 2))).toBe(false);
  });

  it("is noticed when it appears beside a project that is otherwise unchanged", async () => {
    const before = await read({ "app/main.tf": files("a", 1)["app/main.tf"] });
    const after = await read(files("a", 1), { unchanged: new Map([[before.project.id, before]]) });
    expect([after.resources === before.resources, after.unreadInputs.length, after.inputs]).toEqual([
      true,
      1,
      ["app/", "vars/prod.tfvars"],
    ]);
  });

  it("is no unread input once it is loaded", async () => {
    expect((await read(files("a", 1), { overrides: { varFiles: ["vars/prod.tfvars"] } })).unreadInputs).toEqual([]);
  });
});

it("reads more files in one loop than it makes passes", async () => {
  const files = Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`src/${n}.py`, "x"]));
  expect(await probe('join("", [for name in fileset("src", "*") : file("src/${name}")])', files)).toBe("x".repeat(150));
});
