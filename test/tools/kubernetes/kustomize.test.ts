import { describe, expect, it } from "vitest";
import { attachment, read, role, yaml } from "../crossplane/support.ts";

const BASE = {
  "base/kustomization.yaml": { resources: ["a.yaml"] },
  "base/a.yaml": [role("r"), attachment({ role: "r", policyArn: "old" })],
};
const overlay = (more = {}) => ({ resources: ["../base"], ...more });

describe("kustomizations", () => {
  it("makes a project of each that nothing includes, and none of a component or of plain workloads", async () => {
    const { parsedProjects } = await read({
      ...BASE,
      "base/unlisted.yaml": role("unlisted"),
      "dev/kustomization.yaml": overlay({ namePrefix: "dev-", namespace: "dropped" }),
      "prod/kustomization.yml": overlay(),
      "spare/kustomization.yaml": { kind: "Component", resources: ["r.yaml"] },
      "spare/r.yaml": role("spare"),
      "app/kustomization.yaml": { resources: ["d.yaml"] },
      "app/d.yaml": "kind: Deployment\na: b: c",
    });
    expect(
      parsedProjects.map(({ project, resources }) => [
        project.id,
        project.includes,
        resources.length,
        resources[0].address,
      ]),
    ).toEqual([
      ["kustomize:dev", ["base"], 2, "iam.aws.upbound.io/Role/dev-r"],
      ["kustomize:prod", ["base"], 2, "iam.aws.upbound.io/Role/r"],
    ]);
  });

  it("leaves a Ref pointing at the old name after a prefix, as kustomize does", async () => {
    const files = { ...BASE, "base/a.yaml": [role("r"), attachment({ roleRef: { name: "r" } })] };
    const { unreadInputs } = await read({ ...files, "dev/kustomization.yaml": overlay({ namePrefix: "dev-" }) });
    expect(unreadInputs).toMatchObject([{ reason: expect.stringContaining("names the Role `r`, which is not") }]);
  });

  const TARGET = { kind: "RolePolicyAttachment" };
  const OPERATIONS = yaml([
    { op: "test", path: "/kind", value: TARGET.kind },
    { op: "replace", path: "/spec/forProvider/policyArn", value: "new" },
  ]);
  it.each([
    ["a merge in a file", { path: "p.yaml" }, { file: "prod/p.yaml", line: 7, endLine: 7 }],
    [
      "an inline merge",
      { patch: yaml(attachment({ policyArn: "new" })) },
      { file: "prod/kustomization.yaml", line: 11, endLine: 11 },
    ],
    [
      "an inline JSON patch",
      { patch: OPERATIONS, target: TARGET },
      { file: "prod/kustomization.yaml", line: 8, endLine: 10 },
    ],
  ])("places a field at %s that set it, and the others in the base", async (_, patch, span) => {
    const { find } = await read({
      ...BASE,
      "prod/kustomization.yaml": overlay({ patches: [patch] }),
      "prod/p.yaml": attachment({ policyArn: "new" }),
    });
    expect(find("/a").fields.policyArn).toBe("new");
    expect(find("/a").fieldSpans).toMatchObject({ policyArn: span, role: { file: "base/a.yaml", line: 14 } });
  });

  it.each([
    ["its own syntax", { "prod/kustomization.yaml": "resources:\n- ../base\na: b: c" }, "prod/kustomization.yaml", 3],
    ["a base's syntax", { "base/a.yaml": `${yaml(role("r"))}a: b: c` }, "base/a.yaml", 7],
    [
      "a missing file",
      { "prod/kustomization.yaml": { resources: ["../base", "gone.yaml"] } },
      "prod/kustomization.yaml",
      3,
    ],
    ["a cycle", { "base/kustomization.yaml": { resources: ["a.yaml", "../prod"] } }, "prod/kustomization.yaml", 2],
    [
      "a bad pattern",
      { "prod/kustomization.yaml": overlay({ patches: [{ patch: OPERATIONS, target: { name: "(" } }] }) },
      "prod/kustomization.yaml",
      4,
    ],
  ])("hides a whole overlay that fails on %s", async (_, files, file, line) => {
    const { parsedProjects } = await read({ ...BASE, "prod/kustomization.yaml": overlay(), ...files });
    expect(parsedProjects).toMatchObject([
      { resources: [], unreadInputs: [{ cause: "unreadable", hides: "all", file, line }] },
    ]);
  });

  it("does not read a deleted file that is still listed as a deletion", async () => {
    const { unreadInputs } = await read({ "kustomization.yaml": { resources: ["a.yaml"] } });
    expect(unreadInputs).toMatchObject([{ hides: "all" }]);
  });

  it.each([
    { resources: ["../base", "https://example.com/x?ref=v1"] },
    { helmCharts: [{ name: "x" }] },
    { transformers: ["t.yaml"] },
  ])("reads what it can beside %j, and reports that", async (more) => {
    const { resources, unreadInputs } = await read({ ...BASE, "prod/kustomization.yaml": overlay(more) });
    expect([resources.length, unreadInputs.map(({ cause }) => cause)]).toEqual([2, ["unsupported"]]);
  });

  it("is quiet about a remote workload in a repository with no cloud controller", async () => {
    expect(
      (await read({ "kustomization.yaml": { resources: ["https://example.com/dashboard?ref=v1"] } })).parsedProjects,
    ).toEqual([]);
  });

  it("asks about an unlisted folder below a kustomization, until the config names it", async () => {
    const files = { ...BASE, "base/more/r.yaml": role("more") };
    expect((await read(files)).unreadInputs).toMatchObject([{ file: "base/more/r.yaml" }]);
    expect((await read(files, { projects: [{ path: "base/more" }] })).ids).toEqual([
      "kustomize:base",
      "manifests:base/more",
    ]);
  });

  it("refuses patches that double an object again and again", async () => {
    const patch = yaml(
      Array.from({ length: 60 }, (_, index) => ({ op: "copy", from: "/spec", path: `/spec/k${index}` })),
    );
    const { unreadInputs } = await read({
      ...BASE,
      "prod/kustomization.yaml": overlay({ patches: [{ target: TARGET, patch }] }),
    });
    expect(unreadInputs).toMatchObject([{ reason: expect.stringContaining("too large") }]);
  });
});
