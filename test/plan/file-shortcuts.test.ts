import fc from "fast-check";
import { expect, test } from "vitest";
import { FILE_MODE, LINK_MODE, resolveLinks, SUBMODULE_MODE } from "../../src/source/links.ts";
import { blobHash } from "../../src/source/snapshot.ts";
import { ProjectCache } from "../../src/tools/project-cache.ts";
import { plan } from "../support/plan.ts";

const link = (text) => ({ mode: LINK_MODE, text });
const submodule = (text) => ({ mode: SUBMODULE_MODE, text });
const allowing = (Action) => JSON.stringify({ Statement: [{ Effect: "Allow", Action, Resource: "*" }] });
const inline = (policy, role = '"alpha"') =>
  `resource "aws_iam_role_policy" "p" {\n name = "p"\n role = ${role}\n policy = ${policy}\n}\n`;
const grant = (policy) => `variable "role" {}\n${inline(policy, "var.role")}`;
const calling = (source) => `module "m" {\n source = "${source}"\n role = "alpha"\n}\n`;
const [P, Q] = ["p", "q"].map((name) => `file("../shared/${name}.json")`);

/** What each path may hold. Root `a` reads the other folders in many ways, and `b` may fight with it. */
const CHOICES = {
  "a/main.tf": [
    inline(P),
    inline('file("p.json")'),
    inline('file("../link/p.json")'),
    inline('file("../README.md")'),
    inline(`fileexists("../shared/q.json") ? ${Q} : ${P}`),
    calling("../modules/m"),
    calling("../link"),
    link("../shared/code.txt"),
  ],
  "a/main.tofu": [undefined, undefined, inline(Q)],
  "a/x_override.tf": [undefined, undefined, `resource "aws_iam_role_policy" "p" {\n policy = ${Q}\n}`],
  "a/n.tf.json": [undefined, JSON.stringify({ module: { n: { source: "../modules/n", role: "bravo" } } })],
  "a/p.json": [undefined, link("../shared/p.json"), link("../shared/q.json")],
  "b/main.tf": [undefined, inline(P), inline(`jsonencode(${allowing("s3:*")})`)],
  link: [undefined, link("shared"), link("modules/m"), submodule("one"), submodule("two")],
  "modules/m/main.tf": [undefined, grant('file("${path.module}/p.json")'), grant(Q), "resource {"],
  "modules/m/p.json": [allowing("sns:Publish"), link("../../shared/p.json")],
  "modules/n/main.tf": [grant(P), grant(Q)],
  "shared/code.txt": [inline(P), inline(Q)],
  "shared/p.json": [undefined, allowing("s3:GetObject"), allowing("iam:*"), link("q.json")],
  "shared/q.json": [undefined, allowing("s3:PutObject"), allowing("sqs:*")],
  "README.md": [allowing("s3:ListBucket"), allowing("kms:Decrypt")],
};

function snapshotOf(files) {
  const listing = Object.keys(CHOICES)
    .filter((path) => files[path])
    .map((path) => {
      const { mode = FILE_MODE, text = files[path] } = files[path];
      return { path, mode, text, hash: blobHash(Buffer.from(text)) };
    });
  return resolveLinks("tree", listing, async ({ text }) => Buffer.from(text));
}

test("a cache that has seen the earlier commits gives the same plan, with links, overrides, JSON and .tofu", async () => {
  const choices = Object.entries(CHOICES).map(([path, contents]) => [path, fc.constantFrom(...contents)]);
  const edit = fc.oneof(...choices.map(([path, content]) => fc.record({ [path]: content })));
  const history = [fc.record(Object.fromEntries(choices)), fc.array(edit, { minLength: 6, maxLength: 6 })];
  let spoke = 0;
  const property = fc.asyncProperty(...history, fc.constantFrom(0, undefined), async (start, edits, room) => {
    const cache = new ProjectCache(undefined, "", room);
    let files = start;
    for (const edited of edits) {
      const base = await snapshotOf(files);
      files = { ...files, ...edited };
      const head = await snapshotOf(files);
      const whole = await plan({}, {}, { base, head, readsAll: true });
      expect(await plan({}, {}, { base, head, cache })).toEqual(whole);
      spoke += whole.changes.length + whole.unchecked.length;
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
  expect(spoke).toBeGreaterThan(10);
});
