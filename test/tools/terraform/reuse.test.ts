import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../../src/config/defaults.ts";
import { memorySnapshot } from "../../../src/source/memory.ts";
import { readProjects } from "../../../src/tools/index.ts";
import { ProjectCache } from "../../../src/tools/project-cache.ts";
import { estate, policyEdit } from "../../support/estate.ts";

const word = fc.constantFrom("alpha", "bravo", "charlie");
const text = word.map((each) => `"${each}"`);
const IMPURE = [
  'file("../shared/name.txt")',
  'fileexists("name.txt") ? "yes" : "no"',
  'sensitive("hush")',
  "terraform.workspace",
  "data.terraform_remote_state.other.outputs.name",
];
/** An expression that is a text or one of these references. */
const using = (...references) => fc.oneof(text, fc.constantFrom(...references), fc.constantFrom(...references));
const LOW = ["var.a", "var.b", "data.aws_caller_identity.me.account_id"];
const MIDDLE = [...LOW, "local.a", "local.b", 'local["a"]', 'local[var.a == "alpha" ? "a" : "b"]', "local.gone"];
const HIGH = [...MIDDLE, "aws_iam_role.a.name", "aws_iam_role.a.unique_id", "module.m.name", "module.m[0].name"];

const file = (path, parts, write, { optional = false } = {}) => {
  const written = fc.tuple(...parts).map((values) => write(...values));
  return [path, optional ? fc.option(written, { nil: undefined, freq: 3 }) : written];
};
const meta = (...lines) => fc.constantFrom("", "", ...lines);
const grant = (label, role, more = "") =>
  `resource "aws_iam_role_policy_attachment" "${label}" {\n role = ${role}\n policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"\n ${more}\n}\n`;
const variable = (name) =>
  file(
    `root/var-${name}.tf`,
    [meta('default = "alpha"', 'default = "bravo"', 'default = "bravo"\n sensitive = true')],
    (body) => `variable "${name}" {\n ${body}\n}`,
  );
const COUNTS = ["count = 1", "count = 0", 'count = var.a == "alpha" ? 1 : 0'];

/** Each declaration has a file of its own, so that an edit reaches the others only through references. */
const FILES = Object.fromEntries([
  variable("a"),
  variable("b"),
  file("root/terraform.tfvars", [fc.constantFrom("a", "b"), text], (name, value) => `${name} = ${value}`, {
    optional: true,
  }),
  file("root/local-a.tf", [using(...LOW, ...IMPURE)], (value) => `locals { a = ${value} }`),
  file("root/local-b.tf", [using(...LOW, "local.a")], (value) => `locals { b = ${value} }`, { optional: true }),
  file("root/data.tf", [meta("provider = aws.other")], (more) => `data "aws_caller_identity" "me" {\n ${more}\n}`),
  file(
    "root/state.tf",
    [],
    () =>
      'data "terraform_remote_state" "other" {\n backend = "local"\n config = { path = "../other/terraform.tfstate" }\n}',
  ),
  file(
    "root/provider.tf",
    [using("var.b"), meta('allowed_account_ids = ["111111111111"]', 'version = "4.0.0"')],
    (tag, more) => `provider "aws" {\n ${more}\n default_tags {\n tags = { team = ${tag} }\n }\n}`,
    { optional: true },
  ),
  file("root/alias.tf", [using("var.a")], (profile) => `provider "aws" {\n alias = "other"\n profile = ${profile}\n}`, {
    optional: true,
  }),
  file(
    "root/role.tf",
    [using(...MIDDLE), meta("provider = aws.other", "lifecycle { ignore_changes = [tags] }")],
    (name, more) => `resource "aws_iam_role" "a" {\n name = ${name}\n assume_role_policy = "{}"\n ${more}\n}`,
  ),
  file("root/role_override.tf", [text], (path) => `resource "aws_iam_role" "a" { path = ${path} }`, { optional: true }),
  file("root/grant-a.tf", [using(...HIGH), meta(...COUNTS)], (role, more) => grant("a", role, more)),
  file("root/grant-b.tf", [using(...HIGH, ...IMPURE)], (role) => grant("b", role), { optional: true }),
  file("root/lambda.tf", [using(...HIGH)], (role) => `resource "aws_codebuild_project" "a" { service_role = ${role} }`),
  file(
    "root/call.tf",
    [using(...MIDDLE), meta(...COUNTS, "providers = { aws = aws.other }")],
    (name, more) => `module "m" {\n source = "../module"\n name = ${name}\n ${more}\n}`,
  ),
  file("root/import.tf", [using("local.a")], (id) => `import {\n to = aws_iam_role.a\n id = ${id}\n}`, {
    optional: true,
  }),
  file("root/name.txt", [word], (name) => name, { optional: true }),
  file(
    "module/main.tf",
    [using("var.name", ...IMPURE.slice(0, 4))],
    (role) => `variable "name" {}\n${grant("this", role)}`,
  ),
  file(
    "module/output.tf",
    [using("var.name"), meta("sensitive = true")],
    (value, more) => `output "name" {\n value = ${value}\n ${more}\n}`,
    { optional: true },
  ),
  file("other/main.tf", [text], (value) => `terraform {\n backend "local" {}\n}\noutput "name" { value = ${value} }`),
  file("shared/name.txt", [word], (name) => name),
]);

const edit = fc.oneof(...Object.entries(FILES).map(([path, content]) => content.map((each) => ({ [path]: each }))));
const moves = fc.constantFrom([], [], [], [{ from: "aws_iam_role.a", to: "aws_iam_role.z" }]);

async function read(files, { cache = undefined, laterMoves = [] } = {}) {
  const snapshot = memorySnapshot(Object.fromEntries(Object.entries(files).filter(([, content]) => content)));
  const projects = await readProjects(snapshot, {
    config: DEFAULT_REPOSITORY_CONFIG,
    infers: true,
    cache,
    laterMoves: new Map([["terraform:root", laterMoves]]),
  });
  return projects.map(({ reusable: _, ...parsed }) => ({ ...parsed, inputs: parsed.inputs.toSorted() }));
}

/** An edit then also moves the blocks below it. */
function inOneFile(files) {
  const isMerged = ([path]) => /^root\/(?!local|role_override).*\.tf$/.test(path);
  const entries = Object.entries(files);
  const texts = entries.filter(isMerged).map(([, content]) => content ?? "");
  return { ...Object.fromEntries(entries.filter((entry) => !isMerged(entry))), "root/main.tf": texts.join("\n") };
}

test.each([
  ["a file each", (files) => files],
  ["one file", inOneFile],
])(
  "an evaluation that takes over an earlier one's results equals one made afresh, with blocks in %s",
  async (_, layOut) => {
    let shared = 0;
    const history = fc.array(fc.tuple(edit, moves), { minLength: 6, maxLength: 6 });
    const property = fc.asyncProperty(fc.record(FILES), history, async (start, steps) => {
      const cache = new ProjectCache();
      let files = start;
      let last = await read(layOut(files), { cache });
      for (const [edited, laterMoves] of steps) {
        files = { ...files, ...edited };
        const next = await read(layOut(files), { cache, laterMoves });
        expect(next).toEqual(await read(layOut(files), { laterMoves }));
        const known = new Set(last.flatMap(({ resources }) => resources));
        const resources = next.flatMap(({ resources }) => resources);
        if (resources.some((each) => known.has(each)) && !resources.every((each) => known.has(each))) shared += 1;
        last = next;
      }
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 25) });
    expect(shared).toBeGreaterThan(10);
  },
);

test("only an edited block and those that refer to it are evaluated again", async () => {
  const [cache, { files }] = [new ProjectCache(), estate(90)];
  const [base] = await read(files, { cache });
  const [head] = await read({ ...files, ...policyEdit() }, { cache });
  const fresh = head.resources.filter((resource) => !base.resources.includes(resource));
  expect(fresh.map(({ address }) => address)).toEqual([
    "aws_iam_policy.service_0",
    "aws_iam_role_policy_attachment.service_0",
  ]);
});
