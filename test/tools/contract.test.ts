/** What the planner relies on from every tool. A new tool needs an entry in `SAMPLES`. */
import { describe, expect, test } from "vitest";
import { repositorySchema } from "../../src/config/repository.ts";
import { changedPaths } from "../../src/source/file-lists.ts";
import { claimsOf } from "../../src/tools/claims.ts";
import { PLATFORMS, TOOLS, toolOf } from "../../src/tools/index.ts";
import { ackRole, policyMember } from "../support/controllers.ts";
import { awsPolicy, tfAttachment, upjet } from "../support/manifests.ts";
import { plan, snapshotOf } from "../support/plan.ts";

const YAML = { extension: "yaml", breakSyntax: (text) => `${text}\n: [unclosed` };

/** `grant` is the text of a file that grants some access, and `breakSyntax` makes that text unparsable. */
const SAMPLES = {
  terraform: {
    extension: "tf",
    grant: (name) => tfAttachment(name, "app", awsPolicy(name)),
    breakSyntax: (text) => `${text}\nresource "unclosed" {`,
  },
  crossplane: {
    ...YAML,
    grant: (name) => upjet("RolePolicyAttachment", name, { role: "app", policyArn: awsPolicy(name) }),
  },
  ack: { ...YAML, grant: (name) => ackRole(name, { policies: [awsPolicy(name)] }) },
  "config-connector": { ...YAML, grant: (name) => policyMember(name, { member: `group:${name}@example.com` }) },
};

const config = repositorySchema.parse({});
const CODE_SPAN = /^`[^`]+`$/;
const SENTENCE = /^[A-Z].*\.$/;

test("no two tools share an id, a name or a dialect", () => {
  for (const all of [
    TOOLS.map(({ id }) => id),
    TOOLS.map(({ name }) => name),
    TOOLS.flatMap(({ dialects }) => dialects),
  ])
    expect(all).toEqual([...new Set(all)]);
});

test("every tool has a sample", () => {
  expect(Object.keys(SAMPLES).sort()).toEqual(TOOLS.map(({ id }) => id).sort());
});

describe.each(TOOLS)("$name", (tool) => {
  const { extension, grant, breakSyntax } = SAMPLES[tool.id];
  const [first, second] = [`iam/first.${extension}`, `iam/second.${extension}`];
  const files = { [first]: grant("one"), [second]: grant("two"), [`other/third.${extension}`]: grant("three") };
  const read = (tree, reader = tool) => reader.read(snapshotOf(tree), { config });
  const versionsIn = (projects) =>
    projects.flatMap(({ project, resources }) => resources.map((resource) => ({ project, resource })));

  test.each([
    ["an empty tree", {}],
    ["a tree of other files", { "README.md": "# Notes", "ci.yaml": "jobs: {}", "data.json": "[]" }],
  ])("finds no project in %s", async (_, tree) => {
    expect(await read(tree)).toEqual([]);
  });

  test("reads resources that lead back to it, to their files and to a resource type", async () => {
    const versions = versionsIn(await read(files));
    expect(versions.map(({ resource }) => resource.span.file).sort()).toEqual(Object.keys(files).sort());
    for (const { project, resource } of versions) {
      expect([toolOf(project).platform, toolOf(resource)]).toEqual([tool.platform, tool]);
      expect(claimsOf(resource).problems).toEqual([]);
      expect(tool.addressing.isStandIn(resource)).toBe(false);
    }
  });

  test("shares one reader with the tools of its platform, and no other reads its files", async () => {
    for (const other of TOOLS) {
      if (other.platform === tool.platform) expect(other.read).toBe(tool.read);
      else expect(await read(files, other)).toEqual([]);
    }
  });

  test("gives plain data, with unique ids and addresses, whatever the order of the files", async () => {
    const projects = await read(files);
    expect(structuredClone(projects)).toStrictEqual(projects);
    expect(await read(Object.fromEntries(Object.entries(files).reverse()))).toEqual(projects);
    const ids = projects.map(({ project }) => project.id);
    const addresses = versionsIn(projects).map(
      ({ project, resource }) => `${tool.addressing.scope(project)} ${resource.address}`,
    );
    for (const all of [ids, addresses]) expect(all).toEqual([...new Set(all)]);
  });

  test("lists the files of its resources among a project's inputs", async () => {
    for (const { resources, inputs } of await read(files)) {
      expect(resources.filter(({ span }) => !inputs.some((prefix) => span.file.startsWith(prefix)))).toEqual([]);
    }
  });

  test("reports a syntax error as an unread input", async () => {
    const projects = await read({ ...files, [first]: breakSyntax(files[first]) });
    expect(projects.flatMap(({ unreadInputs }) => unreadInputs)).toMatchObject([{ file: first, cause: "unreadable" }]);
  });

  test.each([
    ["has a syntax error", breakSyntax(grant("one"))],
    ["is binary", Buffer.from([0, 159, 146, 150, 255, 0])],
    ["is a Git LFS pointer", `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 120\n`],
    ["has conflict markers", `<<<<<<< HEAD\n${grant("one")}\n=======\n${grant("four")}\n>>>>>>> topic\n`],
  ])("a file that %s is unchecked, and nothing is removed", async (_, content) => {
    const { unchecked, operations } = await plan(files, { ...files, [first]: content }, { mode: "manage" });
    expect(unchecked.map(({ file }) => file)).toContain(first);
    expect(operations.filter(({ action }) => action === "remove")).toEqual([]);
  });

  test("a deleted file is a deletion, and one that moves where the config ignores it is not", async () => {
    const { [first]: text, ...without } = files;
    const ignoring = repositorySchema.parse({ ignore: ["old/**"] });
    const resources = versionsIn(await read({ [first]: text })).map(({ resource }) => resource);
    const explain = (tree) => {
      const [base, head] = [snapshotOf(files), snapshotOf(tree)];
      const changedFiles = { base, head, changed: changedPaths(base, head), config: ignoring };
      return tool.deletion.explainMissing({ file: first, resources, isReported: false }, changedFiles);
    };
    const moved = `old/first.${extension}`;
    expect(await explain(without)).toBeUndefined();
    expect(await explain({ ...without, [moved]: text })).toMatchObject({
      file: moved,
      hides: { addresses: resources.map(({ address }) => address) },
    });
  });

  test("moving a resource to another file of its project changes nothing", async () => {
    const { [first]: text, ...without } = files;
    const result = await plan(files, { ...without, [`iam/renamed.${extension}`]: text });
    expect(result).toMatchObject({ findings: [], operations: [], unchecked: [] });
  });

  test("leaves unchanged projects, of any tool, as the same objects when it aligns base", async () => {
    const everyTool = Object.fromEntries(
      Object.entries(SAMPLES).map(([id, sample]) => [`${id}/main.${sample.extension}`, sample.grant(id)]),
    );
    const projects = (await Promise.all(PLATFORMS.map((each) => read(everyTool, each)))).flat();
    const aligned = tool.addressing.alignBase(projects, projects);
    expect(aligned.map((parsed) => projects.indexOf(parsed))).toEqual([...projects.keys()]);
  });

  test("does not retain, replace or order resources that ask for none of that", async () => {
    const projects = await read(files);
    const [a, b] = versionsIn(projects).map((head) => ({ action: "create" as const, head, latest: head }));
    const { resource } = a.latest;
    expect(tool.deletion.retainedBy(resource)).toBeUndefined();
    expect(tool.deletion.forgottenBy(resource, projects)).toBeUndefined();
    expect(tool.applying.forcesReplacement(resource, () => [{ ...b, createsObject: true }])).toBe(false);
    const steps = [a, b].map((change) => ({ change, phase: "write" as const }));
    const order = tool.applying.order(steps, undefined, projects[0]);
    expect([order.waitsFor(steps[0], steps[1]), order.waitsFor(steps[1], steps[0])]).toEqual([false, false]);
    expect(order.cycles()).toEqual([]);
  });

  test("words its names and advice so that they fit into a message", async () => {
    const versions = versionsIn(await read(files));
    const { wording, deletion } = tool;
    expect(new Set(versions.map(wording.qualifiedName)).size).toBe(versions.length);
    for (const { resource } of versions) {
      expect(wording.howToRetain(resource)).toMatch(/^[a-z].*[^.]$/);
      expect(wording.resourceName(resource)).toMatch(CODE_SPAN);
      const sentences = [wording.howToNameAccount(resource), deletion.assumption(resource) ?? []].flat();
      for (const sentence of sentences) expect(sentence).toMatch(SENTENCE);
    }
  });
});
