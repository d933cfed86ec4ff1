import { describe, expect, it } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../../src/config/defaults.ts";
import { readChange } from "../../../src/plan/diff/read.ts";
import { memorySnapshot } from "../../../src/source/memory.ts";
import { ProjectCache, ProjectStore } from "../../../src/tools/project-cache.ts";
import { findProjects } from "../../../src/tools/terraform/projects/find.ts";
import { readProject } from "../../../src/tools/terraform/reading/project.ts";
import { reachOf } from "../../../src/tools/terraform/reading/reach.ts";
import { ACCOUNT, plan } from "../../support/plan.ts";

const ALLOWS = JSON.stringify({ Statement: [{ Effect: "Allow", Action: "s3:GetObject", Resource: "*" }] });
const policy = (value, name = "own") => `resource "aws_iam_policy" "a" {\n name = "${name}"\n policy = ${value}\n}\n`;
const call = (source, more = "") => `module "m" {\n source = "${source}"\n ${more}\n}\n`;
const state = (root) =>
  `data "terraform_remote_state" "s" {\n backend = "local"\n config = { path = "../${root}/terraform.tfstate" }\n}\n`;
const OUTPUT = "data.terraform_remote_state.s.outputs.text";
const output = (value) => `terraform {\n backend "local" {}\n}\noutput "text" {\n value = ${value}\n}\n`;
const SHARED = { "shared/p.json": ALLOWS };

const optionsWith = (remote = {}) => ({
  config: DEFAULT_REPOSITORY_CONFIG,
  infers: true,
  loadModule: async () => ({ snapshot: memorySnapshot(remote), folder: "." }),
});

async function specOf(files, remote = {}) {
  const { specs } = await findProjects(memorySnapshot({ ...SHARED, ...files }), optionsWith(remote));
  return specs.find(({ root }) => root === "a");
}

describe("the reach of a root", () => {
  it.each([
    ["a path", { "a/main.tf": policy('file("../shared/p.json")') }],
    ["path.root", { "a/main.tf": policy('core::file /* all */ ("${path.root}/../shared/p.json")') }],
    ["a template", { "a/main.tf": policy('templatefile("../shared/p.json", {})') }],
    ["a hash", { "a/main.tf": 'resource "aws_new_thing" "a" { hash = filemd5("../shared/p.json") }' }],
    ["JSON", { "a/main.tf.json": JSON.stringify({ output: { o: { value: '${file("../shared/p.json")}' } } }) }],
    [
      "a local module",
      { "a/main.tf": call("../modules/m"), "modules/m/main.tf": policy('file("${path.module}/../../shared/p.json")') },
    ],
    ["a remote module", { "a/main.tf": call("example/m/aws") }, { "main.tf": policy('file("../shared/p.json")') }],
    [
      "two other roots",
      {
        "a/main.tf": state("b") + policy(OUTPUT),
        "b/main.tf": state("c") + output(OUTPUT),
        "c/main.tf": output('file("../shared/p.json")'),
      },
    ],
  ])("holds what its evaluation reads through %s", async (_, files, remote = {}) => {
    const spec = await specOf(files, remote);
    const [reach, parsed] = [await reachOf(spec), await readProject(spec)];
    expect([reach.isComplete, parsed.inputs]).toEqual([true, expect.arrayContaining(["shared/p.json"])]);
    for (const part of ["inputs", "downloads", "searches"])
      expect(reach[part]).toEqual(expect.arrayContaining(parsed[part]));
  });

  it.each([
    ["a computed path", { "a/main.tf": policy('file("${path.module}/${var.name}.json")') }],
    ["a loop that hides `path`", { "a/main.tf": policy('[for path in var.all : file("${path.module}/p.json")][0]') }],
    ["a set of files", { "a/main.tf": policy('jsonencode(fileset(".", "*"))') }],
    ["a template that reads", { "a/main.tf": policy('templatefile("t", {})'), "a/t": '${file("../shared/p.json")}' }],
    ["a template from a value", { "a/main.tf": policy("templatestring(var.text, {})") }],
    ["a data source for a file", { "a/main.tf": 'data "local_file" "f" { filename = var.name }' }],
    ["a computed source", { "a/main.tf": call("../modules/${var.name}") }],
    ["a state read in a module", { "a/main.tf": call("../modules/m"), "modules/m/main.tf": state("b") }],
    ["modules in a circle", { "a/main.tf": call("../modules/m"), "modules/m/main.tf": call("./") }],
    [
      "a way out of a module",
      { "a/main.tf": call("example/m/aws") },
      { "m.tf": policy('file("${path.module}/../x")') },
    ],
    ["a Terragrunt unit", { "a/terragrunt.hcl": "", "a/main.tf": "" }],
  ])("is not complete with %s", async (_, files, remote = {}) => {
    expect((await reachOf(await specOf(files, remote))).isComplete).toBe(false);
  });

  it("is loaded before the root is evaluated", async () => {
    const spec = await specOf({
      "a/main.tf": state("b") + policy(OUTPUT),
      "b/main.tf": call("../modules/m") + output("module.m.text"),
      "b/terraform.tfvars": "",
      "modules/m/main.tf": 'output "text" { value = file("../shared/p.json") }',
    });
    const { moduleCache, snapshot } = spec;
    const loads = await (await reachOf(spec)).loaded(async () => [
      ...["a", "b", "modules/m"].map((folder) => moduleCache.module(snapshot, folder).value),
      moduleCache.parsed(snapshot, "b/terraform.tfvars", "values").value,
      moduleCache.file(snapshot, "shared/p.json").value,
    ]);
    expect(loads).not.toContain(undefined);
  });
});

describe("an untouched root whose reach is complete", () => {
  const reader = { ...SHARED, "a/main.tf": policy('file("../shared/p.json")') };
  async function expectSamePlan(base, head, request = {}) {
    const whole = await plan(base, head, { ...request, readsAll: true });
    for (const room of [0, undefined])
      expect(await plan(base, head, { ...request, cache: new ProjectCache(undefined, "", room) })).toEqual(whole);
    return whole;
  }

  it.each([0, undefined])("is never evaluated whole for an edit beside it, with room for %s", async (room) => {
    const store = new ProjectStore();
    const cache = new ProjectCache(store, "", room);
    await plan({ ...reader, "b/main.tf": "" }, { ...reader, "b/main.tf": policy('"{}"', "other") }, { cache });
    expect([...store.whole.values()].map(({ parsed }) => parsed.project.root)).toEqual(["b", "b"]);
  });

  it("is summarised without its documents", async () => {
    const huge = policy("jsonencode([for a in range(1000) : [for b in range(1000) : range(9)]])");
    const named = { "a/main.tf": huge.replace('"own"', 'trimspace("own")') };
    const [base, head] = ["Old", "New"].map((text) => memorySnapshot({ ...named, "notes.txt": text }));
    const options = { ...optionsWith(), overrides: { account: ACCOUNT }, cache: new ProjectCache(undefined, "", 0) };
    const [{ deferred }] = (await readChange(base, head, options, { defers: true })).head;
    const { summary } = (await deferred.closer()).deferred;
    // Evaluating that document would pass the limit on steps, and leave the root with no resources.
    const has = (name) => summary.mayAnswer({ kind: "policy", place: ACCOUNT, on: `policy/${name}`, item: [] });
    expect([has("own"), has("other")]).toEqual([true, false]);
  });

  it.each([
    ["its code", { "a/main.tf": policy('sensitive("hush-hush")') }],
    ["a template", { "a/main.tf": policy('templatefile("t", {})'), "a/t": '${sensitive("hush-hush")}' }],
  ])("stays whole where %s makes a document sensitive", async (_, files) => {
    const [base, head] = ["Old", "New"].map((text) => memorySnapshot({ ...files, "notes.txt": text }));
    const options = { ...optionsWith(), cache: new ProjectCache(undefined, "", 0) };
    const [{ deferred }] = (await readChange(base, head, options, { defers: true })).head;
    expect((await deferred.closer()).resources.map(({ redacted }) => redacted !== undefined)).toEqual([true]);
  });

  it("is planned when a file changes that only a block without access reads", async () => {
    const base = { ...SHARED, "a/main.tf": 'resource "aws_new_thing" "a" { rules = file("../shared/p.json") }' };
    const { unchecked } = await expectSamePlan(base, { ...base, "shared/p.json": ALLOWS.replace("Get", "Put") });
    expect(unchecked.map(({ file }) => file)).toEqual(["a/main.tf"]);
  });

  it("does not answer for a file that it names and never reads", async () => {
    const base = { ...SHARED, "a/main.tf": 'locals { unused = file("../shared/p.json") }', "job.yaml": "use: none" };
    const { unchecked } = await expectSamePlan(base, { ...base, "job.yaml": "use: shared/p.json" });
    expect(unchecked.map(({ file }) => file)).toEqual(["job.yaml"]);
  });

  it("is not planned when a root is deleted whose state it names and never reads", async () => {
    const kept = { "a/main.tf": state("b") + policy(JSON.stringify(ALLOWS)) };
    const { resources } = await expectSamePlan({ ...kept, "b/main.tf": output('""') }, kept);
    expect(resources).toBe(0);
  });
});
