import { describe, expect, it } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../../src/config/defaults.ts";
import { FILE_MODE, LINK_MODE, resolveLinks } from "../../../src/source/links.ts";
import { memorySnapshot } from "../../../src/source/memory.ts";
import { blobHash } from "../../../src/source/snapshot.ts";
import { readTerraform } from "../../../src/tools/terraform/read.ts";
import { addresses, block, read, readAll, resource, unreadInputsDiffer } from "./support.ts";

const ROLE = resource("aws_iam_role.r", 'name = "r"');
const call = (source, ...lines) => block('module "m"', `source = "${source}"`, ...lines);
const ids = (parsedProjects) => parsedProjects.map(({ project }) => project.id);

/** A content of `-> TARGET` is a symbolic link. */
async function readLinked(files) {
  const blob = (path) => Buffer.from(files[path].replace(/^-> /, ""));
  const listing = Object.keys(files).map((path) => ({
    path,
    mode: files[path].startsWith("-> ") ? LINK_MODE : FILE_MODE,
    hash: blobHash(blob(path)),
  }));
  return readTerraform(await resolveLinks("test", listing, async ({ path }) => blob(path)), {
    config: DEFAULT_REPOSITORY_CONFIG,
  });
}

describe("finding projects", () => {
  it("takes each root once per environment, and no folder that is called or ignored", async () => {
    const files = {
      "app/main.tf": call("../shared"),
      "shared/main.tf": ROLE,
      "examples/a/main.tf": ROLE,
      "ops/main.tf": ROLE,
    };
    const config = { ignore: ["examples"], projects: [{ path: "app", environments: ["dev", "prod"] }] };
    expect(ids(await readAll(files, { config }))).toEqual(["terraform:app@dev", "terraform:app@prod", "terraform:ops"]);
  });

  it("keeps a called folder that has a backend of its own", async () => {
    const parsedProjects = await readAll({
      "app/main.tf": `${ROLE}terraform {\n backend "s3" {}\n}`,
      "test/main.tf": call("../app"),
    });
    expect(parsedProjects.map(({ project }) => project.backend)).toEqual([{ file: "app/main.tf", line: 5 }, undefined]);
  });

  it("makes no claims for a module that nothing calls, and does not pass over a change to its access", async () => {
    const files = (name, size) => ({
      "modules/a/main.tf":
        resource("aws_iam_role.r", `name = "${name}"`) + resource("aws_instance.i", `size = ${size}`),
    });
    expect((await readAll(files("a", 1))).flatMap(({ resources }) => resources)).toEqual([]);
    expect(await unreadInputsDiffer(files("a", 1), files("b", 1))).toBe(true);
    expect(await unreadInputsDiffer(files("a", 1), files("a", 2))).toBe(false);
    expect(addresses(await read(files("a", 1), { config: { projects: [{ path: "modules/a" }] } }))).toEqual([
      "aws_iam_role.r",
    ]);
  });

  it("does not lose a root that calls itself", async () => {
    expect((await readAll(ROLE + call("./"))).flatMap(({ unreadInputs }) => unreadInputs)).toHaveLength(1);
  });

  it("reads shared files through links, at their real path, and not as a project", async () => {
    const parsedProjects = await readLinked({
      "common/iam.tf": ROLE,
      "dev/iam.tf": "-> ../common/iam.tf",
      "prod/iam.tf": "-> ../common/iam.tf",
    });
    expect(parsedProjects.map(({ project, resources }) => [project.root, resources[0].span.file])).toEqual([
      ["dev", "common/iam.tf"],
      ["prod", "common/iam.tf"],
    ]);
  });

  it("follows a module's own calls from where its linked folder really is", async () => {
    const parsedProjects = await readLinked({
      "app/main.tf": call("./a"),
      "app/a": "-> ../lib/a",
      "lib/a/main.tf": call("../b"),
      "lib/b/main.tf": ROLE,
    });
    expect(parsedProjects.map(addresses)).toEqual([["module.m.module.m.aws_iam_role.r"]]);
  });

  it("never takes a link out of the repository for an empty file", async () => {
    const [parsed] = await readLinked({ "main.tf": ROLE, "iam.tf": "-> /etc/iam.tf" });
    expect(parsed.unreadInputs).toMatchObject([{ file: "iam.tf", hides: "all" }]);
  });
});

describe("modules", () => {
  it("lists as inputs the modules and files that were read, even one that names the next", async () => {
    const parsed = await read({
      "app/main.tf": call("../m"),
      "m/main.tf": resource(
        "aws_iam_policy.p",
        'policy = templatefile("../docs/${file("${path.module}/which")}", { a = 1 })',
      ),
      "m/which": "p.json",
      "docs/p.json": '{"Id": "${a}"}',
    });
    expect([parsed.resources[0].fields.policy, parsed.unreadInputs]).toEqual(['{"Id": "1"}', []]);
    expect(parsed.inputs).toEqual(["app/", "m/", "m/which", "docs/p.json"]);
  });

  it("reads a downloaded module with its own files and modules, and places it at the call", async () => {
    const snapshot = memorySnapshot({
      "a/main.tf": call("../b"),
      "b/main.tf": resource("aws_iam_policy.p", 'policy = file("${path.module}/p.json")'),
      "b/p.json": "{}",
    });
    const requests = [];
    const loadModule = async (request) => requests.push(request) && { snapshot, folder: "a" };
    const code = block("locals", 'version = "1.2.0"') + call("acme/iam/aws//a", "version = local.version");
    const { resources } = await read({ "app/main.tf": code }, { loadModule });
    expect(requests).toEqual([{ source: "acme/iam/aws//a", version: "1.2.0", root: "app", key: "m" }]);
    expect(resources).toMatchObject([
      { fields: { policy: "{}" }, span: { file: "app/main.tf", line: 4 }, fieldSpans: {} },
    ]);
  });

  it("lets two modules use each other's outputs, as Terraform does", async () => {
    const side = (name, other) =>
      block(`module "${name}"`, 'source = "./m"', `name = "${name}"`, `peer = module.${other}.name`);
    const inner =
      block('variable "name"') + block('variable "peer"') + block('output "name"', "value = aws_iam_role.r.name");
    const parsed = await read({
      "main.tf": side("a", "b") + side("b", "a"),
      "m/main.tf": inner + resource("aws_iam_role.r", "name = var.name", "description = var.peer"),
    });
    expect(parsed.resources.map(({ fields }) => fields.description)).toEqual(["b", "a"]);
  });

  it("gives the moves inside each instance their full addresses", async () => {
    const moved = block("moved", "from = aws_iam_role.old", "to = aws_iam_role.r");
    const { moves } = await read({ "main.tf": call("./m", 'for_each = toset(["a"])'), "m/main.tf": ROLE + moved });
    expect(moves).toEqual([{ from: 'module.m["a"].aws_iam_role.old', to: 'module.m["a"].aws_iam_role.r' }]);
  });

  it("stops at a module that calls itself", async () => {
    const { unreadInputs } = await read({ "main.tf": call("./m"), "m/main.tf": call("./") });
    expect(unreadInputs).toMatchObject([
      { hides: { addresses: ["module.m.module.m"] }, reason: expect.stringContaining("calls itself") },
    ]);
  });

  it("refuses modules nested past the limit", async () => {
    const chain = Array.from({ length: 34 }, (_, depth) => [`m${depth}/main.tf`, call(`../m${depth + 1}`)]);
    expect((await read(Object.fromEntries(chain))).unreadInputs).toMatchObject([
      { hides: "all", reason: expect.stringContaining("limit of 32 modules") },
    ]);
  });
});
