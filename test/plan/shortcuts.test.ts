import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { repositorySchema } from "../../src/config/repository.ts";
import { UserError } from "../../src/core/errors.ts";
import { Packer } from "../../src/github/planning/packing.ts";
import { ReadAhead } from "../../src/github/planning/read-ahead.ts";
import { withRead } from "../../src/plan/deferred.ts";
import { readChange } from "../../src/plan/diff/read.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { declaredEntries, readProjects } from "../../src/tools/index.ts";
import { ProjectCache, ProjectStore } from "../../src/tools/project-cache.ts";
import { estate, GAINED, otherRoots, policyEdit } from "../support/estate.ts";
import { ACCOUNT, cloudOf, plan, raised } from "../support/plan.ts";

const ADMIN = "arn:aws:iam::aws:policy/AdministratorAccess";
const arn = (type, name) => `arn:aws:iam::${ACCOUNT}:${type}/${name}`;
const document = (statement) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", ...statement }] });
const allowing = (Action, Resource = "*") => document({ Action, Resource });
const trusting = (Principal) => `jsonencode(${document({ Action: "sts:AssumeRole", Principal })})`;
const EC2 = trusting({ Service: "ec2.amazonaws.com" });
const block = (type, label, fields) =>
  `resource "${type}" "${label}" {\n${Object.entries(fields)
    .map(([key, value]) => `  ${key} = ${value}\n`)
    .join("")}}\n`;
const attach = (label, role, policy) =>
  block("aws_iam_role_policy_attachment", label, { role, policy_arn: `"${policy}"` });
const inline = (label, role, policy) => block("aws_iam_role_policy", label, { name: '"own"', role, policy });

/** How each root writes a name, from one that is there to see to one that only evaluation gives. */
const SPELLINGS = {
  north: (name) => `"${name}"`,
  south: (name) => `"${name.slice(0, 2)}\${"${name.slice(2)}"}"`,
  east: (name) => `join("", ["${name.slice(0, 3)}", "${name.slice(3)}"])`,
  west: (name) => `strrev("${[...name].reverse().join("")}")`,
};

/** Each makes the code of one file from a label, a role as HCL, and another name. */
const PLAIN = [
  (label, role) => block("aws_iam_role", label, { name: role, assume_role_policy: EC2 }),
  (label, role, other) =>
    block("aws_iam_role", label, { name: role, assume_role_policy: trusting({ AWS: arn("role", other) }) }),
  (label, role, other) =>
    block("aws_iam_role", label, {
      name: role,
      assume_role_policy: EC2,
      managed_policy_arns: `["${arn("policy", other)}"]`,
    }),
  (label, name, other) =>
    block("aws_iam_policy", label, {
      name,
      policy: `jsonencode(${allowing("s3:GetObject", `arn:aws:s3:::${other}/*`)})`,
    }),
  (label, role, other) => attach(label, role, arn("policy", other)),
  (label, role) => attach(label, role, ADMIN),
  (label, role, other) =>
    block("aws_iam_policy_attachment", label, {
      name: '"all"',
      roles: `[${role}]`,
      policy_arn: `"${arn("policy", other)}"`,
    }),
  (label, role, other) => inline(label, role, `jsonencode(${allowing("sts:AssumeRole", arn("role", other))})`),
];
/** These have inputs outside their root. */
const READERS = [
  (label, role) => inline(label, role, 'file("../shared/policy.json")'),
  (label, role) => inline(label, role, 'templatefile("../shared/policy.tftpl", {})'),
  (label, role) => inline(label, role, 'file("${path.module}/../shared/policy.json")'),
  (label, role) => inline(label, role, 'file(lower("../SHARED/policy.json"))'),
  (label) => block("aws_new_thing", label, { rules: 'file("../shared/policy.json")' }),
  (label) => `locals {\n  ${label} = file("../shared/policy.json")\n}\n`,
  (label, role) => `module "${label}" {\n  source = "../modules/grant"\n  role = ${role}\n}\n`,
  (label, role) => `module "${label}" {\n  source = "example/grant/aws"\n  role = ${role}\n}\n`,
  (label, _, other) =>
    `data "terraform_remote_state" "${label}" {\n  backend = "local"\n  config = { path = "../north/terraform.tfstate" }\n}\n${attach(label, `data.terraform_remote_state.${label}.outputs.role`, arn("policy", other))}`,
  (_, role) => `output "role" {\n  value = ${role}\n}\n`,
];
const OTHERS = [
  (label, _, other) => `variable "${label}" {}\n${attach(label, `var.${label}`, arn("policy", other))}`,
  (label, role) =>
    `variable "${label}" {\n  default = ${role.startsWith('"') ? role : '"spare"'}\n  sensitive = true\n}\n${attach(label, `var.${label}`, ADMIN)}`,
  (label, name, other) =>
    block("aws_s3_bucket_policy", label, {
      bucket: name,
      policy: `jsonencode(${document({ Action: "s3:GetObject", Resource: "*", Principal: { AWS: arn("role", other) } })})`,
    }),
  (label, _, other) =>
    `provider "aws" {\n  assume_role {\n    role_arn = "${arn("role", other)}"\n  }\n}\n${attach(label, `"${other}"`, ADMIN)}`,
  (label, role) => inline(label, role, `jsonencode(sensitive(${allowing("s3:GetObject")}))`),
  () => "resource {",
];

const name = fc.constantFrom("alpha", "bravo", "charlie", "delta", "foxtrot");
const action = fc.constantFrom("s3:GetObject", "s3:PutObject", "iam:*");
const grant = (other) => ({ "main.tf": `variable "role" {}\n${attach("this", "var.role", arn("policy", other))}` });
const root = fc.constantFrom(...Object.keys(SPELLINGS));
const label = fc.constantFrom("a", "b", "c");

/** One file written, or with no text deleted. A path that ends in `/` deletes the folder. */
const codeOf = (blocks) =>
  fc
    .tuple(root, label, fc.constantFrom(...blocks), name, name)
    .map(([root, label, make, name, other]) => [`${root}/${label}.tf`, make(label, SPELLINGS[root](name), other)]);
const deletion = fc.tuple(root, label).map(([root, label]) => [`${root}/${label}.tf`]);
const sharedInput = fc.oneof(
  action.map((action) => ["shared/policy.json", allowing(action)]),
  fc.constant(["shared/policy.json"]),
  name.map((name) => ["modules/grant/main.tf", grant(name)["main.tf"]]),
  name.map((name) => ["README.md", name]),
);
const otherWrite = fc.oneof(
  root.map((root) => [`${root}/`]),
  fc.tuple(root, label, name).map(([root, label, name]) => [`${root}/terraform.tfvars`, `${label} = "${name}"`]),
  fc.tuple(root, label, name).map(([root, label, name]) => [`${root}/prod.tfvars`, `${label} = "${name}"`]),
  fc.tuple(label, name).map(([label, name]) => ["values/loose.tfvars", `${label} = "${name}"`]),
);

function edited(files, writes) {
  const result = { ...files };
  for (const [path, text] of writes) {
    for (const old of Object.keys(result)) if (old.startsWith(path)) delete result[old];
    if (text !== undefined) result[path] = text;
  }
  return result;
}

const SHARED = {
  "shared/policy.json": allowing("s3:ListBucket"),
  "shared/policy.tftpl": '${file("../shared/policy.json")}',
  "modules/grant/main.tf": grant("alpha")["main.tf"],
};

/** A repository and some commits. With each, the module from the registry has another version, or cannot be had. */
const historyOf = (blocks, ...writes) =>
  fc.record({
    start: fc.array(codeOf(blocks), { minLength: 6, maxLength: 9 }),
    commits: fc.array(
      fc.tuple(
        fc.array(fc.oneof(codeOf(blocks), deletion, ...writes), { minLength: 1, maxLength: 2 }),
        fc.constantFrom("alpha", "bravo", undefined),
      ),
      { minLength: 3, maxLength: 3 },
    ),
    mode: fc.constantFrom("review", "cleanup", "manage"),
    config: fc.constantFrom({}, { account: ACCOUNT }),
    isLive: fc.boolean(),
    redact: fc.boolean(),
  });
const MIXED = historyOf([...PLAIN, ...READERS, ...OTHERS], sharedInput, otherWrite);

/** With no room for their resources, even small roots are summarised. */
const summarisingAll = () => new ProjectCache(undefined, "", 0);

const registryWith = (version) => async () => {
  if (!version) throw new UserError("it is private");
  return { snapshot: memorySnapshot(grant(version)), folder: "." };
};

/** Plans as a server's worker does, with its evaluated projects and its lists of files, and reading the cloud ahead. */
function warmWorker() {
  const [cache, main, worker, readAhead] = [new ProjectCache(), new Packer(), new Packer(), new ReadAhead()];
  const handOver = (files, isBase) => {
    const snapshot = memorySnapshot(Object.fromEntries(Object.entries(files).sort()));
    return worker.unpack(structuredClone(main.pack(snapshot, 1, { isBase })), snapshot.read);
  };
  return (base, head, request) =>
    plan(
      {},
      {},
      {
        ...request,
        cache,
        cloud: request.live && readAhead.start("", cloudOf(request.live)),
        base: handOver(base, true),
        head: handOver(head, false),
      },
    );
}

describe("shortcuts and caches", () => {
  it.each([
    ["plain roots", historyOf(PLAIN)],
    ["roots of every kind", MIXED],
  ])("give the plan that reading every project gives, among %s", async (_, history) => {
    let spoke = 0;
    const property = fc.asyncProperty(history, async ({ start, commits, isLive, ...settings }) => {
      const planInWorker = warmWorker();
      let base = edited(SHARED, start);
      for (const [writes, version] of commits) {
        const head = edited(base, writes);
        const loadModule = registryWith(version);
        const reading = { config: repositorySchema.parse({}), overrides: { account: ACCOUNT }, loadModule };
        const applied = declaredEntries(await readProjects(memorySnapshot(base), reading));
        const live = isLive ? applied.filter((entry) => !JSON.stringify(entry).includes("\uFDD0")) : undefined;
        const request = { ...settings, live, loadModule };
        const whole = await plan(base, head, { ...request, readsAll: true });
        expect(await plan(base, head, request)).toEqual(whole);
        expect(await plan(base, head, { ...request, cache: summarisingAll() })).toEqual(whole);
        // A push to the same pull request meets all that the last plan kept of base.
        await planInWorker(base, edited(base, writes.slice(1)), request);
        expect(await planInWorker(base, head, request)).toEqual(whole);
        spoke += raised(whole).length;
        base = head;
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 12 });
    expect(spoke).toBeGreaterThan(5);
  });

  it("evaluate a root on both sides when the root whose state it reads is deleted", async () => {
    const reader = { "west/main.tf": READERS.at(-2)("a", "", "bravo") };
    const base = memorySnapshot({ ...reader, "north/main.tf": READERS.at(-1)("a", '"alpha"') });
    const options = { config: repositorySchema.parse({}) };
    const sides = await readChange(base, memorySnapshot(reader), options, { defers: true });
    expect(sides.base.flatMap(({ resources }) => resources).map(({ fields }) => fields.role)).toEqual(["alpha"]);
  });

  it("give each side the projects that reading it afresh gives", async () => {
    const history = fc.oneof(historyOf(READERS, sharedInput, sharedInput), MIXED);
    const property = fc.asyncProperty(history, async ({ start, commits, config }) => {
      const cache = new ProjectCache();
      let files = edited(SHARED, start);
      for (const [writes, version] of commits) {
        const [base, head] = [files, edited(files, writes)].map((each) => memorySnapshot(each));
        files = edited(files, writes);
        const options = { config: repositorySchema.parse(config), loadModule: registryWith(version), infers: true };
        const deferred = await readChange(base, head, { ...options, cache }, { defers: true });
        const sides = await withRead(deferred, new Map(deferred.head.map(({ project }) => [project.id, "read"])));
        for (const [side, snapshot] of Object.entries({ base, head })) {
          const fresh = new Map((await readProjects(snapshot, options)).map((each) => [each.project.id, each]));
          for (const { project, resources, unreadInputs } of sides[side]) {
            // Head's list also has what only a comparison with base shows.
            const own = unreadInputs.filter(({ id }) => !id.startsWith("lost "));
            const expected = fresh.get(project.id) ?? { resources: [], unreadInputs: [] };
            expect([resources, own]).toEqual([expected.resources, expected.unreadInputs]);
          }
        }
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe.each(Object.entries(SPELLINGS))("an untouched root that writes its names as %s does", (_, spell) => {
  const role = (name, trust) => block("aws_iam_role", "a", { name, assume_role_policy: trust });
  const other = (text) => ({ "other/main.tf": text });

  it("is on the path to administrator", async () => {
    const base = {
      ...other(
        role(spell("bravo"), trusting({ AWS: `arn:aws:iam::${ACCOUNT}:root` })) + attach("a", spell("bravo"), ADMIN),
      ),
      "own/main.tf": role('"alpha"', EC2),
    };
    const assumes = inline("a", '"alpha"', `jsonencode(${allowing("sts:AssumeRole", arn("role", "*"))})`);
    expect(raised(await plan(base, { ...base, "own/assume.tf": assumes }, { cache: summarisingAll() }))).toEqual([
      "warning escalation",
    ]);
  });

  it("loses a grant that it shares", async () => {
    const kept = { ...other(attach("a", spell("bravo"), `\${${spell(arn("policy", "delta"))}}`)), "own/main.tf": "" };
    const base = { ...kept, "own/main.tf": attach("a", '"bravo"', arn("policy", "delta")) };
    expect(raised(await plan(base, kept, { cache: summarisingAll() }))).toEqual(["error still-declared"]);
  });

  it("stops a revoke that it may declare in an account that is not known", async () => {
    const provider = 'provider "aws" {\n  alias = "b"\n  profile = "b"\n}\n';
    const twin = block("aws_iam_role_policy_attachment", "a", {
      provider: "aws.b",
      role: spell("bravo"),
      policy_arn: `"${ADMIN}"`,
    });
    const kept = { ...other(provider + twin), "own/main.tf": "" };
    const made = await plan({ ...kept, "own/main.tf": attach("a", '"bravo"', ADMIN) }, kept, {
      mode: "manage",
      cache: summarisingAll(),
    });
    expect(made.kept.map(({ reason }) => reason).join()).toContain("other/main.tf");
  });
});

describe("a root that is summarised by its text", () => {
  const role = (name) => block("aws_iam_role", "a", { name, assume_role_policy: EC2 });
  async function summaryOf(files) {
    const [base, head] = ["Old", "New"].map((text) => memorySnapshot({ ...files, "notes.txt": text }));
    const options = { config: repositorySchema.parse({}), overrides: { account: ACCOUNT }, infers: true };
    const [{ deferred }] = (await readChange(base, head, { ...options, cache: summarisingAll() }, { defers: true }))
      .head;
    const { summary } = (await deferred.closer()).deferred;
    const has = (name) => summary.mayAnswer({ kind: "role", place: ACCOUNT, on: `role/${name}`, item: [] });
    return { has, isEvaluated: summary.conflictKeys !== undefined };
  }
  const ENV = 'variable "env" {\n  default = "dev"\n}\n';

  it.each([
    ["a literal in another case", { "a/main.tf": role('"Prod-API-2"') }],
    ["a variable file", { "a/main.tf": ENV + role('"${var.env}-api-2"'), "a/terraform.tfvars": 'env="prod"' }],
    ["arithmetic", { "a/main.tf": role('"prod-api${1 - 3}"') }],
    ["an object's key", { "a/main.tf": role('join("-", [keys({prod=1})[0], "api", 1 + 1])') }],
    ["a directive", { "a/main.tf": role('"pr%{ if true ~} od%{ endif }-api-2"') }],
    [
      "a module",
      {
        "a/main.tf": 'module "m" {\n  source = "../modules/m"\n  env = "prod"\n}',
        "modules/m/main.tf": ENV + role('"${var.env}-api-2"'),
      },
    ],
  ])("may declare a name from %s, and no other", async (_, files) => {
    const { has, isEvaluated } = await summaryOf(files);
    expect([has("prod-api-2"), has("billing"), isEvaluated]).toEqual([true, false, false]);
  });

  it.each([
    ["a function", role('substr /* cut */ ("xprod-api-2", 1, 10)')],
    ["a format", role('format("%s-api-%d", "prod", 2)')],
    ["an escape", role('"\\u0070rod-api-2"')],
    ["a missing variable", `variable "env" {}\n${role('"${var.env}-2"')}`],
    ["a data source", `data "aws_ssm_parameter" "a" {}\n${role("data.aws_ssm_parameter.a.value")}`],
    ["another resource", `resource "aws_vpc" "a" {}\n${role("aws_vpc.a.id")}`],
    ["another provider", `resource "okta_group" "a" {}\n${role("okta_group.a.id")}`],
  ])("is evaluated instead where a name comes from %s", async (_, text) => {
    const { has, isEvaluated } = await summaryOf({ "a/main.tf": text });
    expect([has("prod-api-2"), isEvaluated]).toEqual([true, true]);
  });
});

describe("the work of a plan", () => {
  const files = { ...estate(30).files, ...otherRoots(3, 30), "README.md": "Old" };
  const computed = { "extra/main.tf": attach("a", 'trimspace("batch")', ADMIN) };
  const evaluatedIn = (store) => [...store.whole.values()].map(({ parsed }) => parsed.project.root).sort();
  async function planWith(store, base, edits, { tenant = "", ...request } = {}) {
    return plan(base, { ...base, ...edits }, { cache: new ProjectCache(store, tenant), ...request });
  }

  it("evaluates nothing for a file that no root can read", async () => {
    const store = new ProjectStore();
    await planWith(store, { ...files, ...computed }, { "notes.txt": "New" });
    expect(evaluatedIn(store)).toEqual([]);
  });

  it("looks for no project when only such prose changes, and gives the same plan", async () => {
    const head = { ...files, "README.md": allowing("s3:*") };
    const options = { config: repositorySchema.parse({}) };
    const sides = await readChange(memorySnapshot(files), memorySnapshot(head), options, { defers: true });
    expect(sides).toEqual({ base: [], head: [] });
    expect(await plan(files, head)).toEqual(await plan(files, head, { readsAll: true }));
  });

  it("evaluates a root that may read any file", async () => {
    const reader = {
      "docs/main.tf": inline("a", '"writer"', 'file("../README.md")'),
      "README.md": allowing("s3:Get*"),
    };
    const { projects } = await planWith(new ProjectStore(), { ...files, ...reader }, { "README.md": allowing("s3:*") });
    expect(projects.map(({ root }) => root)).toEqual(["docs"]);
  });

  it.each([
    ["offline", undefined],
    ["live", estate(30).entries],
  ])("evaluates no root whose text rules it out, %s", async (_, live) => {
    const store = new ProjectStore();
    const made = await planWith(store, files, policyEdit(), { live, actors: [arn("role", "deployer")] });
    expect(JSON.stringify(made.permissionChanges)).toContain(GAINED);
    expect(evaluatedIn(store)).toEqual(["iam", "iam"]);
  });

  it("evaluates an untouched root once for a tenant, and again for another", async () => {
    const store = new ProjectStore();
    const kept = () => [...store.summarised.values()].filter(({ parsed }) => parsed.project.root === "extra");
    await planWith(store, { ...files, ...computed }, policyEdit(1));
    const [first] = kept();
    await planWith(store, { ...files, ...computed }, policyEdit(2));
    expect(kept().map((each) => each === first)).toEqual([true]);
    await planWith(store, { ...files, ...computed }, policyEdit(2), { tenant: "other" });
    expect(kept()).toHaveLength(2);
  });
});
