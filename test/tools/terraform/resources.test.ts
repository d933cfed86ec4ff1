import { describe, expect, it } from "vitest";
import { UNKNOWN_ACCOUNT } from "../../../src/core/places.ts";
import { isSymbol, symbolsIn } from "../../../src/core/symbol.ts";
import { ACCOUNT, addresses, block, data, find, probe, read, readAll, resource, shown } from "./support.ts";

const first = async (files, options) => (await read(files, options)).resources[0];

describe("fields", () => {
  it("keeps absent, empty and unknown apart", async () => {
    const code = resource(
      "aws_iam_role.r",
      'name = "r"',
      "path = null",
      "managed_policy_arns = []",
      "description = var.d",
    );
    const { fields } = await first(code + block('variable "d"'));
    expect(shown(fields)).toEqual({ name: "r", managed_policy_arns: [], description: "${var.d}" });
  });

  it("gives scalars the type that the provider would", async () => {
    const lines = ["name = 7", 'max_session_duration = "7200"', 'force_detach_policies = "false"'];
    const { fields } = await first(resource("aws_iam_role.r", ...lines, "tags = { allow_x = 1, gone = null }"));
    expect(fields).toEqual({
      name: "7",
      max_session_duration: 7200,
      force_detach_policies: false,
      tags: { allow_x: "1" },
    });
  });

  it("evaluates nothing that access does not depend on", async () => {
    const parsed = await read(
      resource("aws_s3_bucket.b", 'bucket = "b"', "tags = local.broken") +
        resource("aws_instance.i", "count = local.broken") +
        block("locals", 'broken = file("missing")'),
    );
    expect([parsed.resources.map(({ fields }) => fields), parsed.unreadInputs]).toEqual([[{ bucket: "b" }], []]);
  });

  it("mixes static and dynamic blocks in order, and leaves out a field with none", async () => {
    const dynamic = (items) =>
      block('dynamic "inline_policy"', `for_each = ${items}`, "iterator = it", block("content", "name = it.value"));
    const some = await first(resource("aws_iam_role.r", block("inline_policy", 'name = "a"'), dynamic('["b", "c"]')));
    expect(some.fields.inline_policy).toEqual([{ name: "a" }, { name: "b" }, { name: "c" }]);
    expect((await first(resource("aws_iam_role.r", dynamic("[]")))).fields).not.toHaveProperty("inline_policy");
  });

  it("makes blocks of unknown number one symbol, which changes with their content", async () => {
    const field = async (name) => {
      const dynamic = block('dynamic "inline_policy"', "for_each = var.all", block("content", `name = "${name}"`));
      return (await first(resource("aws_iam_role.r", dynamic) + block('variable "all"'))).fields.inline_policy;
    };
    expect(isSymbol(await field("a"))).toBe(true);
    expect(await field("a")).not.toBe(await field("b"));
  });

  it("reads the JSON syntax as it reads the native one", async () => {
    const role = { name: "${local.name}", inline_policy: [{ name: "a" }], lifecycle: { ignore_changes: ["tags"] } };
    const json = JSON.stringify({ locals: { name: "r" }, resource: { aws_iam_role: { r: role } } });
    expect(await first({ "main.tf.json": json })).toMatchObject({
      fields: { name: "r", inline_policy: [{ name: "a" }] },
      lifecycle: { ignores: { fields: ["tags"] } },
    });
  });

  it("merges override files by argument, and takes a .tofu file in place of its .tf twin", async () => {
    const role = await first({
      "main.tf": resource("aws_iam_role.r", 'name = "tf"'),
      "main.tofu": resource("aws_iam_role.r", 'name = "r"', 'path = "/a/"', block("inline_policy", 'name = "a"')),
      "a_override.tf": resource("aws_iam_role.r", 'path = "/b/"', block("inline_policy", 'name = "b"')),
    });
    expect(role.fields).toEqual({ name: "r", path: "/b/", inline_policy: [{ name: "b" }] });
    expect([role.span, role.fieldSpans.path]).toEqual([
      { file: "main.tofu", line: 1, endLine: 8 },
      { file: "a_override.tf", line: 2, endLine: 2 },
    ]);
  });

  it("reads a file with a byte order mark and CRLF as it reads the clean one", async () => {
    const code = resource("aws_iam_policy.p", 'name = "p"', 'policy = <<-EOT\n  {"Statement": []}\n  EOT');
    const saved = await first(`\uFEFF${code.replaceAll("\n", "\r\n")}`);
    const clean = await first(code);
    expect([JSON.parse(saved.fields.policy), saved.span]).toEqual([JSON.parse(clean.fields.policy), clean.span]);
  });
});

it("reads variable files, templates and documents saved on Windows as it reads clean ones", async () => {
  const files = {
    "main.tf":
      block('variable "id"') +
      resource(
        "aws_iam_role.r",
        "name = var.id",
        'description = jsondecode(file("a.json")).a',
        'path = jsondecode(templatefile("a.json", {})).a',
      ),
    "terraform.tfvars": 'id = "r"\n',
    "a.json": '{\n"a": "/"\n}\n',
  };
  const saved = Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]),
  );
  expect((await first(saved)).fields).toEqual({ name: "r", description: "/", path: "/" });
});

describe("instances", () => {
  const user = (line, name = '"u"') => resource("aws_iam_user.u", line, `name = ${name}`) + block('variable "x"');

  it.each([
    ["count = 2", ["aws_iam_user.u[0]", "aws_iam_user.u[1]"]],
    ['count = "0"', []],
    ['for_each = toset(["b", "a"])', ['aws_iam_user.u["a"]', 'aws_iam_user.u["b"]']],
    ["for_each = { __proto__ = 1 }", ['aws_iam_user.u["__proto__"]']],
    ["lifecycle { enabled = false }", []],
    ["count = var.x ? 1 : 0", ["aws_iam_user.u[*]"]],
    ["for_each = merge(var.x, { a = 1 })", ['aws_iam_user.u["a"]', "aws_iam_user.u[*]"]],
  ])("%s gives %j", async (line, expected) => {
    expect(addresses(await read(user(line)))).toEqual(expected);
  });

  it("has one symbolic instance for an unknown for_each, which its dependants follow", async () => {
    const attachment = resource(
      "aws_iam_user_policy_attachment.a",
      "for_each = aws_iam_user.u",
      "user = each.value.name",
    );
    const twin = resource("aws_iam_user_policy.p", "for_each = var.x", "user = aws_iam_user.u[each.key].name");
    const { resources } = await read(user("for_each = var.x", '"u-${each.key}"') + attachment + twin);
    expect(resources.map(({ fields }) => fields.user ?? fields.name)).toEqual(Array(3).fill(resources[0].fields.name));
    expect(shown(resources.map(({ multiplicity }) => multiplicity))).toEqual(Array(3).fill("${var.x}"));
  });

  it("refuses more instances than the limit at once, and hides the project", async () => {
    const parsed = await read(user("count = 100000000"));
    expect(parsed.unreadInputs).toMatchObject([{ hides: "all", reason: expect.stringContaining("100,000 instances") }]);
  });
});

describe("generated names", () => {
  it("are the same symbol in the field and in every attribute", async () => {
    const code = resource("aws_iam_role.r", 'name_prefix = "app-"', 'path = "/ci/"');
    const { name } = (await first(code)).fields;
    expect([name.slice(0, 4), symbolsIn(name)[0].kind]).toEqual(["app-", "generated"]);
    expect(await probe('"${aws_iam_role.r.id} ${aws_iam_role.r.arn}"', code)).toBe(
      `${name} arn:aws:iam::${ACCOUNT}:role/ci/${name}`,
    );
  });

  it("agree across a move, and when an old moved block is deleted", async () => {
    const moved = block("moved", "from = aws_iam_role.a", 'to = aws_iam_role.b["x"]');
    const after = resource("aws_iam_role.b", 'for_each = toset(["x"])');
    const head = await read(after + moved);
    const base = await first(resource("aws_iam_role.a"), { laterMoves: new Map([[head.project.id, head.moves]]) });
    expect([base.fields.name, (await first(after)).fields.name]).toEqual(Array(2).fill(head.resources[0].fields.name));
  });

  it("survive adding count = 1, which Terraform moves by itself", async () => {
    expect((await first(resource("aws_kms_key.k", "count = 1"))).fields.id).toBe(
      (await first(resource("aws_kms_key.k"))).fields.id,
    );
  });

  it("give way to an import's id", async () => {
    const imports = block(
      "import",
      'for_each = { a = "arn:aws:kms:eu-west-2:1:key/k-1" }',
      "to = aws_kms_key.k[each.key]",
      "id = each.value",
    );
    const key = await first(resource("aws_kms_key.k", 'for_each = toset(["a"])') + imports);
    expect([key.fields.id, key.lifecycle.importId]).toEqual(["k-1", "arn:aws:kms:eu-west-2:1:key/k-1"]);
  });
});

describe("uses", () => {
  const uses = (parsed, address) =>
    find(parsed, address).uses.map((use) => `${use.field} ${use.address}.${use.attribute}`);

  it("follow an attribute through locals, variables, outputs and data sources", async () => {
    const document = data("aws_iam_policy_document.d", block("statement", "resources = [module.m.role.arn]"));
    const parsed = await read({
      "main.tf":
        block('module "m"', 'source = "./m"') +
        block("locals", "role = { id = module.m.role.id, name = module.m.role.name }") +
        document +
        resource("aws_iam_role_policy.a", "role = local.role.id", "policy = data.aws_iam_policy_document.d.json") +
        resource("aws_iam_role_policy.b", "role = local.role.id", "depends_on = [aws_iam_role_policy.a]") +
        resource("aws_iam_role_policy.c", "role = local.role.name"),
      "m/main.tf": resource("aws_iam_role.r", 'name = "r"') + block('output "role"', "value = aws_iam_role.r"),
    });
    expect(["a", "b", "c"].map((name) => uses(parsed, `aws_iam_role_policy.${name}`))).toEqual([
      ["role module.m.aws_iam_role.r.id", "policy module.m.aws_iam_role.r.arn"],
      ["role module.m.aws_iam_role.r.id", "depends_on aws_iam_role_policy.a."],
      ["role module.m.aws_iam_role.r.name"],
    ]);
  });

  it.each([3, 50])("name only the item picked from a list of %i", async (count) => {
    const parsed = await read(
      resource("aws_iam_role.r", `count = ${count}`, 'name = "r${count.index}"') +
        block("locals", "ids = aws_iam_role.r[*].id") +
        resource("aws_iam_role_policy.p", "role = local.ids[2]"),
    );
    expect(uses(parsed, "aws_iam_role_policy.p")).toEqual(["role aws_iam_role.r[2].id"]);
  });
});

describe("lifecycle", () => {
  it("is read, and create_before_destroy spreads to what the block depends on", async () => {
    const lifecycle = block(
      "lifecycle",
      'ignore_changes = [policy, tags["a"], "name"]',
      "create_before_destroy = true",
      "prevent_destroy = true",
      "replace_triggered_by = [aws_iam_role.r[count.index].id]",
    );
    const { resources } = await read(
      resource("aws_iam_role.r", "count = 1", block("lifecycle", "ignore_changes = all")) +
        resource("aws_iam_role_policy.p", "count = 1", "role = aws_iam_role.r[0].name", lifecycle),
    );
    expect(resources.map((each) => each.lifecycle)).toEqual([
      { ignores: { fields: "all", by: "ignore_changes" }, createBeforeDestroy: true },
      {
        ignores: { fields: ["policy", "tags.a", "name"], by: "ignore_changes" },
        createBeforeDestroy: true,
        preventDestroy: true,
        replaceTriggers: [{ address: "aws_iam_role.r[0]", attribute: "id" }],
      },
    ]);
  });

  it("takes a removed block as forgetting unless it says destroy", async () => {
    const removed = (name, ...lines) => block("removed", `from = aws_iam_role.${name}`, ...lines);
    const { forgets } = await read(
      removed("a") + removed("b", "lifecycle { destroy = false }") + removed("c", "lifecycle { destroy = true }"),
    );
    expect(forgets.map(({ address }) => address)).toEqual(["aws_iam_role.a", "aws_iam_role.b"]);
  });
});

describe("providers", () => {
  const deployer = "arn:aws:iam::444455556666:role/deployer";
  const providers =
    block('provider "aws"', 'region = "us-east-1"', 'default_tags {\n tags = { team = "a", tier = "b" }\n}') +
    block('provider "aws"', 'alias = "other"', 'region = "cn-north-1"', `assume_role { role_arn = "${deployer}" }`);

  it("are told apart by alias, also through a module's providers map", async () => {
    const parsed = await read({
      "main.tf":
        providers +
        resource("aws_iam_role.r", 'tags = { tier = "c" }') +
        block('module "m"', 'source = "./m"', "providers = { aws = aws.other }"),
      "m/main.tf": resource("aws_iam_role.r") + resource("aws_kms_key.k", 'region = "cn-northwest-1"'),
    });
    expect(
      parsed.resources.map(({ destination: d, fields }) => [d.account, d.region, d.partition, fields.tags]),
    ).toEqual([
      [ACCOUNT, "us-east-1", "aws", { team: "a", tier: "c" }],
      ["444455556666", "cn-north-1", "aws-cn", undefined],
      ["444455556666", "cn-northwest-1", "aws-cn", undefined],
    ]);
    expect(parsed.project.actors).toEqual([deployer]);
  });

  it("keep an alias with another profile out of the default account", async () => {
    const code =
      block('provider "aws"', 'alias = "b"', 'profile = "b"') +
      resource("aws_iam_role.a") +
      resource("aws_iam_role.b", "provider = aws.b");
    const [{ resources }] = await readAll(code);
    expect(resources.map(({ destination }) => destination.account === UNKNOWN_ACCOUNT)).toEqual([true, false]);
  });

  it("can be repeated, as OpenTofu allows", async () => {
    const code = block('provider "aws"', 'alias = "by"', 'for_each = toset(["us-east-2"])', "region = each.key");
    const key = await first(
      code + resource("aws_kms_key.k", 'for_each = toset(["us-east-2"])', "provider = aws.by[each.key]"),
    );
    expect(key.destination.region).toBe("us-east-2");
  });

  it("take their version from the lock file, else from all modules' constraints", async () => {
    const requires = (version) => block("terraform", block("required_providers", `aws = { version = "${version}" }`));
    const files = {
      "main.tf": requires(">= 5.0") + block('module "m"', 'source = "./m"') + resource("aws_iam_role.r"),
      "m/main.tf": requires("~> 5.82.0"),
    };
    const lock = block('provider "registry.terraform.io/hashicorp/aws"', 'version = "5.82.2"');
    expect((await first(files)).version).toBe("5.82.999");
    expect((await first({ ...files, ".terraform.lock.hcl": lock })).version).toBe("5.82.2");
    expect(await first(requires(">= 5.0") + resource("aws_iam_role.r"))).not.toHaveProperty("version");
  });
});
