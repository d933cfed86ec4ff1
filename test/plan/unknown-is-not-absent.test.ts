import { describe, expect, it } from "vitest";
import { symbol } from "../../src/core/symbol.ts";
import { named, showSymbols } from "../../src/core/symbol-names.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { unknownTarget } from "../../src/tools/cluster/references.ts";
import { plan } from "../support/plan.ts";

const READ = "arn:aws:iam::aws:policy/ReadOnlyAccess";
const ADMIN = "arn:aws:iam::aws:policy/AdministratorAccess";
const POLICIES = [READ, ADMIN];
const ACTIONS = ["s3:GetObject", "iam:*"];

/** Plans the edit in which `§` in the files goes from one text to the other. A text alone is the only file. */
function edit(files, [before, after], options = {}) {
  const side = (text) =>
    typeof files === "string"
      ? files.replaceAll("§", () => text)
      : Object.fromEntries(Object.entries(files).map(([path, each]) => [path, each.replaceAll("§", () => text)]));
  return plan(side(before), side(after), options);
}
const reasonsOf = ({ unchecked }) => unchecked.map(({ reason }) => reason).join("\n");

const UNSET = 'variable "u" {}\nvariable "v" {}\n';
const OFF = 'variable "on" { default = false }\n';
const block = (header, ...lines) => `${header} {\n${lines.join("\n")}\n}\n`;
const attachment = (arn, ...rest) =>
  block('resource "aws_iam_role_policy_attachment" "a"', 'role = "r"', `policy_arn = ${arn}`, ...rest);
const attachments = (arns) => attachment("each.key", `for_each = toset(${arns})`);
const inline = (policy) =>
  block('resource "aws_iam_role_policy" "p"', 'role = "r"', 'name = "p"', `policy = ${policy}`);
const allow = (action, resource = '"*"') =>
  `jsonencode({ Statement = [{ Effect = "Allow", Action = ${action}, Resource = ${resource} }] })`;
const withModule = (root, given, module) => ({
  "main.tf": root + block('module "m"', 'source = "./modules/m"', given),
  "modules/m/main.tf": module,
});

const object = (apiVersion, kind, spec, metadata = {}) =>
  JSON.stringify({ apiVersion, kind, metadata: { name: "r", ...metadata }, spec }, null, 2);
const TRUST = {
  Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }],
};
const role = (policies, metadata = {}) =>
  object(
    "iam.services.k8s.aws/v1alpha1",
    "Role",
    { name: "r", assumeRolePolicyDocument: JSON.stringify(TRUST), policies },
    metadata,
  );
const bucket = (spec) => object("s3.services.k8s.aws/v1alpha1", "Bucket", spec);
const google = (service, kind, spec) => object(`${service}.cnrm.cloud.google.com/v1beta1`, kind, spec);

describe("access that is written where no evaluated value shows it", () => {
  it.each([
    ["a fallback of `try`", UNSET + inline(allow('try([var.u.a], ["§"])')), ACTIONS],
    [
      "a fallback that becomes a wildcard",
      UNSET + inline(allow('"s3:GetObject"', 'try("arn:aws:s3:::${var.u.a}/*", "§")')),
      ["arn:aws:s3:::a/*", "*"],
    ],
    ["a provisioner", attachment(`"${READ}"`, block('provisioner "local-exec"', 'command = "attach §"')), POLICIES],
    ["a program's arguments", block('data "external" "e"', 'program = ["attach", "§"]'), POLICIES],
    [
      "an unknown value of an unlisted type",
      UNSET + block('resource "helm_release" "a"', 'values = [yamlencode(merge(var.u, { policy = "§" }))]'),
      POLICIES,
    ],
    ["an unknown output", UNSET + block('output "p"', 'value = var.u ? "§" : ""'), POLICIES],
    [
      "a module that a default turns off",
      withModule(OFF, 'count = var.on ? 1 : 0\narn = "§"', `variable "arn" {}\n${attachment("var.arn")}`),
      POLICIES,
    ],
    ["a module of another provider", block('module "m"', 'source = "example/policy/null"', 'action = "§"'), ACTIONS],
    ["a branch that fails", UNSET + inline(`var.u ? ${allow('"§"', 'file("built")')} : ""`), ACTIONS],
    [
      "an item that a loop passes over",
      OFF + attachments('concat(["x"], [for arn in ["§"] : arn if var.on])'),
      POLICIES,
    ],
    [
      "a template's branch",
      {
        "main.tf": OFF + inline('templatefile("p.tpl", { on = var.on })'),
        "p.tpl":
          '{"Statement": [{"Effect": "Allow", "Action": "%{if on}§%{else}s3:ListBucket%{endif}", "Resource": "*"}]}',
      },
      ACTIONS,
    ],
    ["a file that only Terraform reads", { "main.tf": attachment('"§"'), "main.tofu": attachment('"x"') }, POLICIES],
  ])("is listed in %s", async (_, files, texts) => {
    expect(reasonsOf(await edit(files, texts))).toContain(`now names \`${texts[1]}\` where nothing that is simulated`);
  });

  it.each([
    ["a comment", "# §\n/*\n§\n*/\n", POLICIES],
    ["a description", block('variable "a"', 'description = "As §"', 'default = ""'), POLICIES],
    ["a long description", block('variable "a"', "description = <<EOT", "As §", "EOT", 'default = ""'), POLICIES],
    ["an import's id", block("import", "to = aws_iam_role_policy_attachment.a", 'id = "r/§"'), POLICIES],
    ["an image's owner", block('data "aws_ami" "a"', 'owners = ["§"]'), ["111122223333", "444455556666"]],
    ["a local that is written out", `locals { a = "${READ}" }\n${attachment("§")}`, ["local.a", `"${READ}"`]],
    ["code that was never used, and goes", "locals { a = § }", [`"${READ}"`, "1"]],
    ["what is simulated", attachment('"arn:${"aws"}:iam::aws:policy/§"'), ["ReadOnlyAccess", "SecurityAudit"]],
  ])("is not looked for in %s", async (_, files, texts) => {
    expect(reasonsOf(await edit(files, texts))).toBe("");
  });

  describe("a policy document", () => {
    const DOCUMENT = block('data "aws_iam_policy_document" "d"', block("statement", 'actions = ["§"]'));
    const USE = OFF + block("locals", 'a = var.on ? data.aws_iam_policy_document.d.json : ""');

    it.each([
      ["of AWS", DOCUMENT, ACTIONS],
      [
        "of Google",
        block('data "google_iam_policy" "d"', block("binding", 'role = "§"')),
        ["roles/viewer", "roles/owner"],
      ],
      [
        "whose name another root uses",
        { "a/main.tf": DOCUMENT, "b/main.tf": DOCUMENT.replace("§", "") + USE },
        ACTIONS,
      ],
    ])("%s is passed over if nothing refers to it", async (_, files, texts) => {
      expect(reasonsOf(await edit(files, texts))).toBe("");
    });

    it.each([
      ["another file refers to it", { "main.tf": DOCUMENT, "use.tf": USE }],
      ["the same right follows it", `${DOCUMENT}locals { a = "§" }`],
      ["Terragrunt may add code", { "a/main.tf": DOCUMENT, "b/terragrunt.hcl": block("terraform", 'source = "../a"') }],
    ])("is listed if %s", async (_, files) => {
      expect(reasonsOf(await edit(files, ACTIONS))).toContain("now names `iam:*`");
    });
  });

  it("is listed beside what is unchecked in another root", async () => {
    const files = {
      "a/main.tf": 'locals { a = "§" }',
      "b/main.tf": 'resource "awscc_iam_role" "r" { role_name = md5("§") }',
    };
    expect((await edit(files, POLICIES)).unchecked.map(({ file }) => file).sort()).toEqual(Object.keys(files));
  });

  it("does not show a principal, which may be sensitive", async () => {
    const reasons = reasonsOf(await edit('locals { a = "arn:aws:iam::111122223333:role/§" }', ["a", "hush"]));
    expect(reasons).toContain("a policy or a principal");
    expect(reasons).not.toContain("hush");
  });
});

describe("an edit that changes access out of sight", () => {
  const COUNTS = ["count = var.v ? 1 : 0", "count = var.v ? 0 : 1"];
  const REMOTE = "resources: [https://example.com/platform/iam//roles?ref=v1]\n";
  const OWNERS = ["example", "other"];
  const url = "https://example.com/§/infra";

  it.each([
    [
      "an unknown count around another",
      withModule(UNSET, "n = var.u\n§", `variable "n" {}\n${attachment('"x"', "count = var.n")}`),
      COUNTS,
      "Which instances",
    ],
    [
      "an unknown count around an unread module",
      withModule(UNSET, "§", block('module "i"', 'source = "example/iam/aws"')),
      COUNTS,
      "`m.i`",
    ],
    [
      "an unknown count around an unsupported type",
      withModule(UNSET, "§", block('resource "awscc_iam_role" "r"', 'role_name = "r"')),
      COUNTS,
      "`awscc_iam_role`",
    ],
    [
      "another profile",
      block('provider "aws"', 'profile = "§"') + attachment('"x"'),
      ["dev", "prod"],
      "another account",
    ],
    [
      "another unknown Google project",
      UNSET +
        block('provider "google"', "project = var.§") +
        block('resource "google_service_account" "a"', 'account_id = "worker"'),
      ["u", "v"],
      "another account",
    ],
    [
      "another provider",
      block('provider "aws"', 'alias = "b"', 'profile = "b"') + attachment('"x"', "§"),
      ["", "provider = aws.b"],
      "another account",
    ],
    [
      "another root's output that rests on doubtful defaults",
      {
        "a/main.tf": `${UNSET}variable "name" { default = "§" }
output "name" { value = var.name }
${block("terraform", block('backend "s3"', 'bucket = "b"', 'key = "a"'))}`,
        "b/main.tf":
          block('data "terraform_remote_state" "a"', 'backend = "s3"', 'config = { bucket = "b", key = "a" }') +
          inline(allow('"s3:GetObject"', '"arn:aws:s3:::${data.terraform_remote_state.a.outputs.name}/*"')),
      },
      ["logs", "*"],
      "reads the output `name`",
    ],
    [
      "the source of a kustomize var",
      {
        "kustomization.yaml": `resources: [r.yaml]
configMapGenerator: [{ name: c, literals: [policy=§] }]
vars: [{ name: POLICY, objref: { kind: ConfigMap, name: c }, fieldref: { fieldPath: data.policy } }]`,
        "r.yaml": role(["arn:aws:iam::123456789012:policy/$(POLICY)"]),
      },
      ["read", "write"],
      "`$(POLICY)` gets another value",
    ],
    [
      "a patch of a remote base",
      {
        "kustomization.yaml": `${REMOTE}patches: [{ path: p.yaml, target: { kind: Role } }]`,
        "p.yaml": '[{ op: replace, path: /spec/bucket, value: "§" }]',
      },
      ["logs", "*"],
      "outside the repository",
    ],
    ["a canned ACL", bucket({ acl: "§" }), ["private", "public-read"], "`public-read`"],
    ["an ACL grant", bucket({ grantFullControl: "id=§" }), ["a", "b"], "`id=b`"],
    [
      "a public access block",
      bucket({ publicAccessBlock: { blockPublicPolicy: 0 } }).replace(": 0", ": §"),
      ["true", "false"],
      "`blockPublicPolicy: false`",
    ],
    [
      "public access prevention",
      google("storage", "StorageBucket", { publicAccessPrevention: "§" }),
      ["enforced", "inherited"],
      "`inherited`",
    ],
    [
      "a dataset's access list",
      google("bigquery", "BigQueryDataset", { access: [{ role: "§", userByEmail: "a@example.com" }] }),
      ["READER", "OWNER"],
      "`BigQueryDataset/r`",
    ],
    [
      "a group's member",
      google("cloudidentity", "CloudIdentityMembership", { preferredMemberKey: { id: "§@example.com" } }),
      ["a", "b"],
      "`CloudIdentityMembership/r`",
    ],
    [
      "an application's repository",
      {
        "apps/a.yaml": object("argoproj.io/v1alpha1", "Application", { source: { repoURL: url, path: "iam" } }),
        "iam/r.yaml": role([READ]),
      },
      OWNERS,
      "another revision or repository",
    ],
    [
      "a Flux source's repository",
      {
        "clusters/a/source.yaml": object("source.toolkit.fluxcd.io/v1", "GitRepository", { url }),
        "clusters/a/iam.yaml": object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", {
          path: "iam",
          sourceRef: { kind: "GitRepository", name: "r" },
        }),
        "iam/r.yaml": role([READ]),
      },
      OWNERS,
      "another revision or repository",
    ],
  ])("is listed for %s", async (_, files, texts, reason) => {
    expect(reasonsOf(await edit(files, texts))).toContain(reason);
  });

  it("is simulated in a file that a data source reads from another folder", async () => {
    const text = block('data "local_file" "f"', 'filename = "../shared/arn"') + attachment("data.local_file.f.content");
    const { operations } = await edit({ "iam/main.tf": text, "shared/arn": "§" }, POLICIES);
    expect(operations.map(({ action }) => action)).toEqual(["put", "remove"]);
  });

  it.each([
    ["file", inline('file("../shared/p.json")')],
    ["fileset", attachments('fileset("../shared", "*")')],
    ["fileexists", attachment(`"${ADMIN}"`, 'count = fileexists("../shared/on") ? 1 : 0')],
  ])("is listed for a submodule that `%s` looks into", async (_, text) => {
    const at = (commit) => ({ ...memorySnapshot({ "iam/main.tf": text }), brokenLinks: new Map([["shared", commit]]) });
    expect((await plan({}, {}, { base: at("1"), head: at("2") })).unchecked).toHaveLength(1);
  });
});

describe("an edit that is listed only where it bears on access", () => {
  const reading = (bucket) => inline(allow('"s3:GetObject"', `"arn:aws:s3:::\${${bucket}}/*"`));
  const twoRoots = (name, other) => ({
    "a/main.tf": `output "name" { value = "${name}" }\noutput "other" { value = "${other}" }
${block("terraform", block('backend "s3"', 'bucket = "b"', 'key = "a"'))}`,
    "b/main.tf":
      block('data "terraform_remote_state" "a"', 'backend = "s3"', 'config = { bucket = "b", key = "a" }') +
      reading("data.terraform_remote_state.a.outputs.name"),
  });
  const passing = (path, text) => ({ "iam/main.tf": UNSET + reading("var.u"), [path]: text });
  const workflow = (name) => passing(".github/workflows/apply.yml", `env:\n  TF_VAR_${name}: "§"\n`);
  const script = (rest) => passing("apply.sh", `terraform apply ${rest} -auto-approve\n`);
  const ignoring = (field) =>
    block(
      'resource "aws_iam_role" "r"',
      'name = "r"',
      `assume_role_policy = ${JSON.stringify(JSON.stringify(TRUST))}`,
      'tags = { a = "b" }',
      block("lifecycle", `§ignore_changes = [${field}]`),
    );
  const lambda = (spec) => object("lambda.services.k8s.aws/v1alpha1", "Function", spec);
  const upjet = (forProvider) => object("lambda.aws.upbound.io/v1beta1", "Function", { forProvider });
  const optional = `${OFF}${attachments(`var.on ? ["${ADMIN}"] : ["${READ}"]`)}`;
  const deployed = (ignore) => ({
    "clusters/a/iam.yaml": object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", {
      path: "iam",
      sourceRef: { kind: "GitRepository", name: "flux-system" },
    }),
    "iam/r.yaml": role([READ]),
    [ignore]: "§",
  });
  const ofUnknown = (arn) => UNSET + attachment(arn, "count = §");
  const installed = (values) => ({
    "chart/Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0",
    "chart/values.yaml": "team: a\nversion: b",
    "chart/templates/r.yaml":
      "apiVersion: iam.services.k8s.aws/v1alpha1\nkind: Group\nmetadata:\n  name: g\nspec:\n  name: {{ .Values.team }}",
    "deploy/prod.yaml": values,
  });
  const NAMES = ["logs", "ledger"];

  it.each([
    ["an output in `cleanup`", twoRoots("§", "x"), twoRoots("x", "§"), NAMES, "reads the output `name`", "cleanup"],
    ["an output in `manage`", twoRoots("§", "x"), twoRoots("x", "§"), NAMES, "reads the output `name`", "manage"],
    ["`.sourceignore`", deployed(".sourceignore"), deployed(".gitignore"), NAMES, "`.sourceignore`", "review"],
    ["`.sourceignore` in `cleanup`", deployed(".sourceignore"), deployed(".gitignore"), NAMES, "is applied", "cleanup"],
    ["a chart's values", installed("team: §"), installed("team: a\nversion: §"), NAMES, "chart `chart`", "review"],
    ["a file like values", installed("team: §"), installed("team: §\nowner: a"), NAMES, "chart `chart`", "review"],
    ["`TF_VAR_`", workflow("u"), workflow("v"), NAMES, "another value for `u`", "review"],
    ["`-var`", script("-var 'u=§'"), script("-var u=x -var=v=§"), NAMES, "another value for `u`", "review"],
    ["`ignore_changes`", ignoring("assume_role_policy"), ignoring("tags"), ["", "#"], "no longer covers", "review"],
    [
      "ACK's `roleRef`",
      lambda({ roleRef: { from: { name: "§" } } }),
      lambda({ roleRef: { from: { name: "a" } }, handler: "§" }),
      NAMES,
      "another `roleRef`",
      "review",
    ],
    [
      "Crossplane's `roleRef`",
      upjet({ roleRef: { name: "§" } }),
      upjet({ kmsKeyArnRef: { name: "§" } }),
      NAMES,
      "another `roleRef`",
      "review",
    ],
    [
      "an unknown policy",
      ofUnknown("var.u"),
      ofUnknown('"arn:aws:iam::123456789012:policy/team-${var.u}"'),
      ["0", "1"],
      "depends on `var.u`",
      "review",
    ],
  ])("holds for %s", async (_, files, alike, texts, reason, mode) => {
    expect(reasonsOf(await edit(files, texts, { mode }))).toContain(reason);
    expect(reasonsOf(await edit(alike, texts, { mode }))).toBe("");
  });

  it("holds for a right in an untaken branch beside a simulated change, unless a new module brings it", async () => {
    const base = { "main.tf": OFF };
    expect(reasonsOf(await plan(base, { "main.tf": optional }))).toContain(`now names \`${ADMIN}\``);
    expect(reasonsOf(await plan(base, withModule(OFF, "", optional)))).toBe("");
  });
});

describe("a fault that would read as a deletion", () => {
  const LIST = `["${READ}"]`;

  it.each([
    [
      "a broken file behind `try`",
      {
        "main.tf": `locals { a = yamldecode(file("a.yaml")) }\n${attachments("try(local.a.arns, [])")}`,
        "a.yaml": "§",
      },
      [`arns: ${LIST}`, "arns: ["],
      "cannot be evaluated",
    ],
    [
      "a misspelt name in `try`",
      `locals { a = ${LIST} }\n${attachments("try(local.§, [])")}`,
      ["a", "b"],
      "not declared",
    ],
    [
      "a misspelt name in `can`",
      `locals { a = ${LIST} }\n${attachments("can(local.§) ? local.a : []")}`,
      ["a", "b"],
      "not declared",
    ],
    [
      "a file outside the repository in `try`",
      { "main.tf": attachments('try(jsondecode(file("§a.json")), [])'), "a.json": LIST },
      ["", "../"],
      "outside the repository",
    ],
    [
      "a misspelt argument of a module",
      withModule("", `§ = ${LIST}`, `variable "arns" { default = [] }\n${attachments("var.arns")}`),
      ["arns", "anrs"],
      "no variable `anrs`",
    ],
    [
      "a misspelt block of a policy document",
      block('data "aws_iam_policy_document" "d"', block("§", 'actions = ["s3:GetObject"]', 'resources = ["*"]')) +
        inline("data.aws_iam_policy_document.d.json"),
      ["statement", "statment"],
      "`statment` is not expected",
    ],
    [
      "a misspelt field of a kustomization",
      { "kustomization.yaml": "§: [r.yaml]", "r.yaml": role([READ]) },
      ["resources", "resource"],
      "`resource` is not a field",
    ],
    [
      "a missing file that is merged into a ConfigMap",
      {
        "base/kustomization.yaml": "resources: [r.yaml]\nconfigMapGenerator: [{ name: c, literals: [arn=none] }]",
        "base/r.yaml": role(["none"]),
        "prod/a.env": `arn=${READ}`,
        "prod/kustomization.yaml": `resources: [../base]
configMapGenerator: [{ name: c, behavior: merge, envs: [§.env] }]
replacements:
  - source: { kind: ConfigMap, fieldPath: data.arn }
    targets: [{ select: { kind: Role }, fieldPaths: [spec.policies.0] }]`,
      },
      ["a", "b"],
      "does not build",
    ],
    [
      "an ACK object that may be read-only",
      role([0], { annotations: { "services.k8s.aws/read-only": "${observes}" } }).replace(/ 0\n/, " §\n"),
      [`"${READ}"`, ""],
      "is not known",
    ],
  ])("removes nothing with %s", async (_, files, texts, reason) => {
    const result = await edit(files, texts, { mode: "manage" });
    expect(reasonsOf(result)).toContain(reason);
    expect(result.operations.filter(({ action }) => action === "remove")).toEqual([]);
  });

  const member = google("iam", "IAMPolicyMember", {
    resourceRef: { kind: "Project", external: "projects/example" },
    role: "roles/viewer",
    member: "user:a@example.com",
  });
  const context = (actuationMode, name) =>
    object("core.cnrm.cloud.google.com/v1beta1", "ConfigConnector", { actuationMode }, { name });
  const removalsOf = ({ operations }) => operations.filter(({ action }) => action === "remove");

  it.each([
    [["${mode}"], 0],
    [["Paused", "Reconciling"], 0],
    [["Reconciling"], 1],
  ])("under the `actuationMode` %j makes %i removals", async (modes, removals) => {
    const contexts = Object.fromEntries(modes.map((mode, index) => [`${index}.yaml`, context(mode, `c${index}`)]));
    const result = await edit({ ...contexts, "m.yaml": "§" }, [member, ""], { mode: "manage" });
    expect(removalsOf(result)).toHaveLength(removals);
    expect(reasonsOf(result).includes("`actuationMode`")).toBe(removals === 0);
  });

  const listing = { "iam/kustomization.yaml": "§", "iam/m.yaml": member };
  const overlay = { "prod/kustomization.yaml": "resources: [../iam]" };
  const flux = (path) => ({
    "clusters/a/iam.yaml": object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", {
      path,
      prune: true,
      sourceRef: { kind: "GitRepository", name: "flux-system" },
    }),
  });

  it.each([
    ["is blank", {}, "", 0],
    ["has its list commented out", {}, "kind: Kustomization\nresources:\n# - m.yaml", 0],
    ["is the empty base of an overlay", overlay, "", 0],
    ["is the empty base of what Flux applies", { ...overlay, ...flux("prod") }, "", 0],
    ["has an empty list", {}, "resources: []", 1],
    ["is empty and applied by Flux", flux("iam"), "resources:", 1],
  ])("is told from one where a kustomization %s", async (_, others, text, removals) => {
    const result = await edit({ ...listing, ...others }, ["resources: [m.yaml]", text]);
    expect(removalsOf(result)).toHaveLength(removals);
    expect(reasonsOf(result).includes("is empty")).toBe(removals === 0);
  });

  it("is listed for a misspelt field of a block", async () => {
    const bindings = [{ role: "roles/viewer", "§": [{ member: "user:a@example.com" }] }];
    const policy = google("iam", "IAMPartialPolicy", { resourceRef: { kind: "Project", external: "p" }, bindings });
    expect(reasonsOf(await edit(policy, ["members", "member"]))).toContain("`member` in place of `members`");
  });

  it("is not seen in a kustomization's field in another case", async () => {
    const result = await edit({ "kustomization.yaml": "§: [r.yaml]", "r.yaml": role([READ]) }, [
      "resources",
      "Resources",
    ]);
    expect([...result.unchecked, ...result.changes]).toEqual([]);
  });
});

describe("a bool that is written as text", () => {
  const account = block('resource "google_service_account" "a"', 'account_id = "worker"', "disabled = §");

  it.each([
    ["true", '"1"', 0],
    ["false", '"0"', 0],
    ["false", '"1"', 1],
  ])("changes from %s to %s in %i resources", async (before, after, changes) => {
    expect((await edit(account, [before, after])).changes).toHaveLength(changes);
  });

  it("is not taken for false where Terraform refuses it", async () => {
    const result = await edit(account, ["true", '"yes"']);
    expect(reasonsOf(result)).toContain("Expected a bool");
    expect(result.changes).toEqual([]);
  });

  it("keeps a resource from being destroyed", async () => {
    const kept = (value) => plan(attachment(`"${READ}"`, `lifecycle { destroy = ${value} }`), UNSET);
    expect((await kept('"0"')).operations).toEqual((await kept("false")).operations);
  });
});

it("shows a dangling reference by its name, with the unknown part of it", () => {
  const name = `${named(symbol("release"), { name: "Release.Name" })}-worker`;
  expect(showSymbols(unknownTarget({ kind: "Policy", query: { name }, identity: "" }))).toBe(
    "‹Policy Release.Name-worker›",
  );
});

describe("the unknowns that decide a comparison", () => {
  it("are named once each, however much is computed from them", async () => {
    const files = UNSET + inline(allow('"s3:GetObject"', "§"));
    expect(reasonsOf(await edit(files, ["lower(var.u)", "upper(var.u)"]))).toContain("depends on `var.u`. Give");
    expect(reasonsOf(await edit(files, ["lower(var.u)", "lower(var.v)"]))).toMatch(/on `var.[uv]` and `var.[uv]`\. /);
  });

  it("leave out a generated name, which equals nothing but itself", async () => {
    const role = block('resource "aws_iam_role" "r"', `assume_role_policy = ${JSON.stringify(JSON.stringify(TRUST))}`);
    const files = UNSET + role + attachment("§").replace('role = "r"', "role = aws_iam_role.r.name");
    expect(reasonsOf(await edit(files, ["var.u", "var.v"]))).toContain("depends on `var.u` and `var.v`. Give");
  });
});

describe("the identity that a workload runs as", () => {
  const PROFILE = 'iam_instance_profile = "admin"';
  const instance = block('resource "aws_instance" "i"', "§");

  it.each([
    ["is first set", instance, ["", PROFILE]],
    ["is first set in a module", withModule("", "", instance), ["", PROFILE]],
    [
      "is unset, which leaves Google's default account",
      block('resource "google_cloudfunctions_function" "f"', "§"),
      ["service_account_email = google_service_account.a.email", ""],
    ],
  ])("is listed when it %s", async (_, files, texts) => {
    const planned = await edit(files, texts);
    expect(reasonsOf(planned)).toMatch(/^\S+ gets another `\w+`, and with it other access[^\n]*$/);
    expect(planned.assumptions.join()).not.toContain("is new");
  });

  it("is not listed when the workload comes or goes, or something else is set", async () => {
    const whole = instance.replace("§", PROFILE);
    for (const texts of [
      ["", whole],
      [whole, ""],
    ])
      expect(reasonsOf(await edit("§", texts))).toBe("");
    expect(reasonsOf(await edit(instance, ["", 'ami = "a"']))).toBe("");
  });
});
