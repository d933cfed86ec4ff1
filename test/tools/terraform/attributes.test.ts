import { describe, expect, it } from "vitest";
import { isSymbol, mayEqual } from "../../../src/core/symbol.ts";
import { ACCOUNT, block, data, probe, resource, shown } from "./support.ts";

const HERE = `eu-west-2:${ACCOUNT}`;
const ACTOR = `arn:aws:iam::${ACCOUNT}:role/ci/deployer`;

describe("attributes that follow from a name", () => {
  it.each([
    ["aws_sqs_queue", 'name = "q"', "arn", `arn:aws:sqs:${HERE}:q`],
    ["aws_sqs_queue", 'name = "q"\nregion = "us-gov-west-1"', "arn", `arn:aws-us-gov:sqs:us-gov-west-1:${ACCOUNT}:q`],
    ["aws_s3_bucket", 'bucket = "b"', "arn", "arn:aws:s3:::b"],
    ["aws_kms_key", "", "arn", `arn:aws:kms:${HERE}:key/\${aws_kms_key.x.id}`],
    [
      "aws_secretsmanager_secret",
      'name = "s"',
      "arn",
      `arn:aws:secretsmanager:${HERE}:secret:s-\${aws_secretsmanager_secret.x.id}`,
    ],
    [
      "aws_iam_openid_connect_provider",
      'url = "https://a.example/b"',
      "arn",
      `arn:aws:iam::${ACCOUNT}:oidc-provider/a.example/b`,
    ],
    ["google_service_account", 'account_id = "s"', "member", "serviceAccount:s@acme.iam.gserviceaccount.com"],
    ["google_project_iam_custom_role", 'role_id = "r"\nproject = "p"', "id", "projects/p/roles/r"],
    ["aws_eks_cluster", 'vpc_config { a = "b" }', "vpc_config[0].id", "${aws_eks_cluster.x.vpc_config[0].id}"],
    ["terraform_data", 'input = "a"', "output", "a"],
  ])("%s { %s } has %s", async (type, lines, attribute, expected) => {
    expect(shown(await probe(`${type}.x.${attribute}`, resource(`${type}.x`, lines)))).toBe(expected);
  });

  it("gives an unknown ARN a new symbol when the resource is renamed, and not when it is resized", async () => {
    const arn = (name, size) =>
      probe("aws_db_instance.x.arn", resource("aws_db_instance.x", `identifier = "${name}"`, `size = ${size}`));
    expect(await arn("a", 1)).toBe(await arn("a", 2));
    expect(await arn("a", 1)).not.toBe(await arn("b", 1));
  });
});

describe("data sources", () => {
  it.each([
    ["aws_caller_identity", "", "account_id", ACCOUNT],
    ["aws_region", "", "name", "eu-west-2"],
    ["aws_partition", "", "dns_suffix", "amazonaws.com"],
    ["aws_iam_policy", 'name = "ViewOnlyAccess"', "arn", "arn:aws:iam::aws:policy/job-function/ViewOnlyAccess"],
    ["aws_iam_policy", 'arn = "arn:aws:iam::aws:policy/a/B"', "name", "B"],
    ["aws_iam_role", 'name = "r"', "arn", `arn:aws:iam::${ACCOUNT}:role/\${IAM path}r`],
    [
      "aws_iam_openid_connect_provider",
      'url = "https://a.example"',
      "arn",
      `arn:aws:iam::${ACCOUNT}:oidc-provider/a.example`,
    ],
    ["google_service_account", 'account_id = "s"', "email", "s@acme.iam.gserviceaccount.com"],
    ["template_file", 'template = "a-$${b}"\nvars = { b = "c" }', "rendered", "a-c"],
    ["local_file", 'filename = "${path.module}/name.txt"', "content", "text"],
  ])("%s { %s } has %s", async (type, lines, attribute, expected) => {
    const files = { "main.tf": data(`${type}.x`, lines), "name.txt": "text" };
    expect(shown(await probe(`data.${type}.x.${attribute}`, files))).toBe(expected);
  });

  it("does not guess who owns a policy that is looked up by name", async () => {
    const arn = await probe("data.aws_iam_policy.x.arn", data("aws_iam_policy.x", 'name = "P"'));
    const candidates = ["aws:policy/service-role/P", `${ACCOUNT}:policy/P`, "aws:policy/Q"];
    expect(candidates.map((end) => mayEqual(arn, `arn:aws:iam::${end}`))).toEqual([true, true, false]);
  });

  it("takes the caller to be the actor only when there is just one", async () => {
    const code =
      data("aws_caller_identity.me") + data("aws_iam_session_context.me", "arn = data.aws_caller_identity.me.arn");
    const issuer = (...actors) => probe("data.aws_iam_session_context.me.issuer_arn", code, { overrides: { actors } });
    expect(await issuer(ACTOR, "ci@acme.iam.gserviceaccount.com")).toBe(ACTOR);
    expect(shown(await issuer(ACTOR, `${ACTOR}2`))).toBe("${data.aws_caller_identity.issuer_arn}");
  });

  it("gives a role's own identity as one of its sessions", async () => {
    const arn = await probe("data.aws_caller_identity.me.arn", data("aws_caller_identity.me"), {
      overrides: { actors: [ACTOR] },
    });
    expect(shown(arn)).toBe(`arn:aws:sts::${ACCOUNT}:assumed-role/deployer/\${data.aws_caller_identity.session}`);
  });

  const state = (name, key) => data(`terraform_remote_state.${name}`, `config = { key = "${key}" }`);

  it("knows one by what it asks for, and not by its name", async () => {
    const output = (name, key) => probe(`data.terraform_remote_state.${name}.outputs.role`, state(name, key));
    expect(await output("a", "one")).toBe(await output("b", "one"));
    expect(await output("a", "one")).not.toBe(await output("a", "two"));
  });

  it("takes the config's values, and leaves the other outputs the symbols that they were", async () => {
    const config = { values: { "data.terraform_remote_state.a.outputs.role": "ops" } };
    const output = (name, options) =>
      probe(`data.terraform_remote_state.a.outputs.${name}`, state("a", "one"), options);
    expect([await output("role", { config }), await output("other", { config })]).toEqual([
      "ops",
      await output("other"),
    ]);
  });

  it("writes a Google policy with its conditions", async () => {
    const binding = block("binding", 'role = "r"', 'members = ["b", "a", "b"]', 'condition { title = "t" }');
    expect(
      JSON.parse(await probe("data.google_iam_policy.x.policy_data", data("google_iam_policy.x", binding))),
    ).toEqual({
      bindings: [{ role: "r", members: ["a", "b"], condition: { title: "t" } }],
    });
  });
});

describe("aws_iam_policy_document", () => {
  const statement = (sid, action) => block("statement", `sid = "${sid}"`, `actions = ["${action}"]`);
  const statements = async (...lines) => {
    const code = data("aws_iam_policy_document.x", ...lines) + block('variable "more"');
    return JSON.parse(await probe("data.aws_iam_policy_document.x.json", code)).Statement;
  };
  const source = (Sid, Action) => `jsonencode({ Statement = { Sid = "${Sid}", Action = "${Action}" } })`;

  it("lets a statement replace a source's, and an override replace both, by Sid", async () => {
    const merged = await statements(
      `source_policy_documents = [${source("A", "source")}, ${source("", "kept")}]`,
      statement("A", "own") + statement("B", "own"),
      `override_policy_documents = [${source("B", "override")}]`,
    );
    expect(merged.map(({ Action }) => Action)).toEqual(["own", "kept", "override"]);
  });

  it("keeps its known statements beside those it cannot know", async () => {
    const dynamic = block('dynamic "statement"', "for_each = var.more", block("content", "actions = statement.value"));
    const merged = await statements("source_policy_documents = [var.more]", statement("A", "own"), dynamic);
    expect(merged.map((item) => isSymbol(item) || item.Action)).toEqual([true, "own", true]);
  });

  it("fails on a repeated Sid, as the provider does", async () => {
    await expect(statements(statement("A", "a"), statement("A", "b"))).rejects.toThrow("same Sid");
  });
});
