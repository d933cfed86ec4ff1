import { describe, expect, it } from "vitest";
import { symbolsIn } from "../../../src/core/symbol.ts";
import { read, UPJET, yaml } from "./support.ts";

const API = "example.com/v1";
const crossplane = (kind, name, rest, labels = {}) => ({
  apiVersion: "apiextensions.crossplane.io/v1",
  kind,
  metadata: { name, labels },
  ...rest,
});
const composition = (spec, { kind = "XApp", name = kind, labels = {} } = {}) =>
  crossplane("Composition", name, { spec: { compositeTypeRef: { apiVersion: API, kind }, ...spec } }, labels);
const step = (name, input) => ({ step: name, functionRef: { name }, input });
const patching = (input) => step("patch", { apiVersion: "pt.fn.crossplane.io/v1beta1", kind: "Resources", ...input });
const entry = (name, kind, forProvider, ...patches) => ({
  name,
  base: { apiVersion: UPJET, kind, spec: { forProvider } },
  patches,
});
const copy = (fromFieldPath, field, more = {}) => ({
  fromFieldPath,
  toFieldPath: `spec.forProvider.${field}`,
  ...more,
});
const naming = (fromFieldPath) => ({ fromFieldPath, toFieldPath: "metadata.annotations[crossplane.io/external-name]" });
const composite = (spec, kind = "XApp", name = "web") => ({ apiVersion: API, kind, metadata: { name }, spec });
const ATTACH = entry("attach", "RolePolicyAttachment", { policyArn: "p" }, copy("spec.role", "role"));
const xrd = (more = {}) =>
  crossplane("CompositeResourceDefinition", "xapps", {
    spec: {
      group: "example.com",
      names: { kind: "XApp" },
      claimNames: { kind: "App" },
      versions: [
        {
          name: "v1",
          schema: { openAPIV3Schema: { properties: { spec: { properties: { role: { default: "viewer" } } } } } },
        },
      ],
      ...more,
    },
  });

describe("Compositions", () => {
  it.each([
    ["Resources", { resources: [ATTACH] }],
    ["Pipeline", { pipeline: [patching({ resources: [ATTACH] }), step("function-auto-ready")] }],
  ])("render once for each composite in %s mode, as one block", async (_, spec) => {
    const { resources, unreadInputs } = await read({
      "c.yaml": composition(spec),
      "x.yaml": [composite({ role: "a" }), composite({ role: "b" }, "XApp", "api")],
    });
    const block = "apiextensions.crossplane.io/Composition/XApp#attach";
    expect(resources).toMatchObject([
      {
        address: "example.com/XApp/web#attach",
        block,
        fields: { role: "a" },
        fieldSpans: { role: { file: "x.yaml", line: 6 }, policyArn: { file: "c.yaml" } },
      },
      { address: "example.com/XApp/api#attach", block, fields: { role: "b" } },
    ]);
    expect(unreadInputs).toEqual([]);
  });

  it("render once with unknown values when there is no composite, and show an edit of a value that may stand", async () => {
    const fallingBackTo = (policyArn) =>
      read({
        "c.yaml": composition({
          resources: [
            entry(
              "attach",
              "RolePolicyAttachment",
              { policyArn },
              copy("spec.role", "role"),
              copy("spec.policy", "policyArn"),
            ),
          ],
        }),
      });
    const [before, after] = [await fallingBackTo("p"), await fallingBackTo("q")];
    expect(before.fields("/*XApp#attach").role).toBe("${spec.role}");
    expect(before.parsedProjects[0].assumptions).toEqual([expect.stringContaining("has no claim or composite")]);
    expect(after.resources[0].fields.role).toBe(before.resources[0].fields.role);
    expect(after.resources[0].fields.policyArn).not.toBe(before.resources[0].fields.policyArn);
  });

  it("give a claim its XRD's defaults and its labels, through patch sets and combines", async () => {
    const variables = ["metadata.labels[crossplane.io/claim-namespace]", "spec.claimRef.name", "spec.role"].map(
      (fromFieldPath) => ({ fromFieldPath }),
    );
    const combine = {
      type: "CombineFromComposite",
      toFieldPath: "spec.forProvider.role",
      combine: { variables, string: { fmt: "%s-%s-%s" } },
    };
    const { fields } = await read({
      "c.yaml": [
        xrd(),
        composition({
          patchSets: [{ name: "s", patches: [combine] }],
          resources: [entry("attach", "RolePolicyAttachment", {}, { type: "PatchSet", patchSetName: "s" })],
        }),
      ],
      "x.yaml": { ...composite({}, "App"), metadata: { name: "web", namespace: "team" } },
    });
    expect(fields("example.com/App/team/web#attach").role).toBe("team-web-viewer");
  });

  it.each(["example.crossplane.io", "aws.platform.upbound.io"])(
    "keep claims of %s apart by namespace",
    async (group) => {
      const claims = ["a", "b"].map((namespace) => ({ ...composite({}, "App"), metadata: { name: "web", namespace } }));
      const text = yaml(xrd(), composition({ resources: [ATTACH] }), ...claims).replaceAll("example.com", group);
      const { resources } = await read({ "c.yaml": text });
      expect(resources.map(({ address }) => address)).toEqual([
        `${group}/App/a/web#attach`,
        `${group}/App/b/web#attach`,
      ]);
    },
  );

  it("match a controller within each composite, whose unnamed roles differ", async () => {
    const resources = [
      entry("role", "Role", {}),
      entry("attach", "RolePolicyAttachment", { roleSelector: { matchControllerRef: true } }),
    ];
    const { find } = await read({
      "c.yaml": [composition({ resources }), composite({}), composite({}, "XApp", "api")],
    });
    const [web, api] = ["web", "api"].map((name) => find(`${name}#role`).fields.externalName);
    expect([find("web#attach").fields.role, find("api#attach").fields.role]).toEqual([web, api]);
    expect([web === api, symbolsIn(web)[0].kind]).toEqual([false, "generated"]);
  });

  it("pass an ARN that follows from a name through the status, and the rest as symbols", async () => {
    const up = (field) => ({
      type: "ToCompositeFieldPath",
      fromFieldPath: `status.atProvider.${field}`,
      toFieldPath: `status.${field}`,
    });
    const resources = [
      entry("attach", "RolePolicyAttachment", {}, copy("status.arn", "policyArn"), copy("status.policyId", "role")),
      entry("policy", "Policy", {}, naming("metadata.name"), up("arn"), up("policyId")),
    ];
    const { fields } = await read({ "c.yaml": [composition({ resources }), composite({})] });
    expect(fields("#attach")).toMatchObject({
      policyArn: "arn:aws:iam::${account}:policy/web",
      role: "${policy.status.atProvider.policyId}",
    });
  });

  it.each([
    [[crossplane("EnvironmentConfig", "cluster", { data: { name: "prod" } })], { role: "prod", policyArn: "p" }],
    [[], { role: "${environment.name}", policyArn: "${environment.policy}" }],
  ])("read the EnvironmentConfigs that are in the repository (%#)", async (configs, expected) => {
    const type = "FromEnvironmentFieldPath";
    const choosing = step("env", {
      apiVersion: "environmentconfigs.fn.crossplane.io/v1beta1",
      spec: { environmentConfigs: [{ ref: { name: "cluster" } }] },
    });
    const resources = [
      entry(
        "attach",
        "RolePolicyAttachment",
        { policyArn: "p" },
        copy("name", "role", { type }),
        copy("policy", "policyArn", { type }),
      ),
    ];
    const { fields } = await read({
      "c.yaml": [composition({ pipeline: [choosing, patching({ resources })] }), composite({}), ...configs],
    });
    expect(fields("#attach")).toMatchObject(expected);
  });

  it("merge by the patch's policy, and write through wildcards", async () => {
    const base = { managedPolicyArns: ["a"], tags: { k: "base" }, inlinePolicy: [{ name: "x" }, { name: "y" }] };
    const patches = [
      copy("spec.arns", "managedPolicyArns", { policy: { mergeOptions: { appendSlice: true } } }),
      copy("spec.tags", "tags", { policy: { toFieldPath: "MergeObjects" } }),
      copy("spec.policy", "inlinePolicy[*].policy"),
    ];
    const { fields } = await read({
      "c.yaml": [
        composition({ resources: [entry("role", "Role", base, ...patches)] }),
        composite({ arns: ["a", "b"], tags: { k: "new", l: "new" }, policy: "{}" }),
      ],
    });
    expect(fields("#role")).toMatchObject({
      managedPolicyArns: ["a", "b"],
      tags: { k: "base", l: "new" },
      inlinePolicy: [{ policy: "{}" }, { policy: "{}" }],
    });
  });

  const nesting = (kind, inner) =>
    composition(
      {
        resources: [
          { name: "inner", base: { apiVersion: API, kind: inner }, patches: [{ fromFieldPath: "spec.role" }] },
          ATTACH,
        ],
      },
      { kind },
    );

  it("render nested composites, which then need no instance of their own", async () => {
    const { resources } = await read({ "c.yaml": [composition({ resources: [ATTACH] }), nesting("XOuter", "XApp")] });
    expect(resources.map(({ address }) => address)).toEqual([
      "example.com/XOuter/*XOuter#inner#attach",
      "example.com/XOuter/*XOuter#attach",
    ]);
  });

  it("take a nested composite's status from its own Composition", async () => {
    const transforms = [
      { type: "string", string: { type: "Regexp", regexp: { match: "iam::(\\d+):role/(.*)", group: 2 } } },
    ];
    const up = (fromFieldPath, more = {}) => ({
      type: "ToCompositeFieldPath",
      fromFieldPath,
      toFieldPath: "status.role",
      ...more,
    });
    const inner = composition({ resources: [entry("role", "Role", {}, up("status.atProvider.arn", { transforms }))] });
    const resources = [
      { name: "inner", base: { apiVersion: API, kind: "XApp" }, patches: [up("status.role")] },
      entry("attach", "RolePolicyAttachment", {}, copy("status.role", "role")),
    ];
    const { find } = await read({ "c.yaml": [inner, composition({ resources }, { kind: "XOuter" })] });
    expect(find("#attach").fields.role).toBe(find("#inner#role").fields.externalName);
  });

  it("stop at a Composition that nests itself", async () => {
    const { unreadInputs } = await read({ "c.yaml": nesting("XApp", "XApp") });
    expect(unreadInputs).toMatchObject([{ reason: expect.stringContaining("past the limit") }]);
  });

  const choices = ["a", "b"].map((name) =>
    composition({ resources: [{ ...ATTACH, name }] }, { name, labels: { name } }),
  );
  it.each([
    [{ compositionRef: { name: "b" } }, {}, ["b"]],
    [
      { crossplane: { compositionSelector: { matchLabels: { name: "b" } } } },
      { defaultCompositionRef: { name: "a" } },
      ["b"],
    ],
    [{}, { defaultCompositionRef: { name: "a" } }, ["a"]],
    [{ compositionRef: { name: "b" } }, { enforcedCompositionRef: { name: "a" } }, ["a"]],
    [{}, {}, []],
  ])("are chosen by %j under %j", async (spec, definition, chosen) => {
    const { resources, unreadInputs } = await read({ "c.yaml": [...choices, xrd(definition), composite(spec)] });
    expect(resources.flatMap(({ address }) => address.split("/web#").slice(1))).toEqual(chosen);
    expect(unreadInputs).toHaveLength(1 - chosen.length);
  });

  it("hide a resource whose required field is not set, since one that exists stays", async () => {
    const required = copy("spec.role", "role", { policy: { fromFieldPath: "Required" } });
    const { resources, unreadInputs } = await read({
      "c.yaml": [composition({ resources: [{ ...ATTACH, patches: [required] }] }), composite({})],
    });
    expect([resources, unreadInputs]).toMatchObject([[], [{ hides: { addresses: ["example.com/XApp/web#attach"] } }]]);
  });

  it.each([
    [`apiVersion: ${UPJET}\nkind: Role`, 2],
    ["apiVersion: ec2.aws.upbound.io/v1beta1\nkind: VPC", 0],
    [undefined, 2],
  ])("report another function, and its composites, if it could make access (%#)", async (template, count) => {
    const pipeline = [step("function-go-templating", template && { inline: { template } })];
    expect((await read({ "c.yaml": [composition({ pipeline }), composite({})] })).unreadInputs).toHaveLength(count);
  });

  it("hide the claims of other projects while their Composition has a syntax error", async () => {
    const { parsedProjects } = await read({
      "c.yaml": `${yaml(composition({ resources: [ATTACH] }))}a: b: c`,
      "apps/kustomization.yaml": { resources: ["x.yaml"] },
      "apps/x.yaml": composite({}),
    });
    expect(parsedProjects.map(({ project, unreadInputs }) => [project.id, unreadInputs[0].hides])).toEqual([
      ["kustomize:apps", "all"],
      ["manifests:.", "all"],
    ]);
  });
});
