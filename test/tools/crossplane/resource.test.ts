import { describe, expect, it } from "vitest";
import { UNKNOWN_ACCOUNT } from "../../../src/core/places.ts";
import { symbolsIn, withLabels } from "../../../src/core/symbol.ts";
import { attachment, CONTRIB, object, read, role } from "./support.ts";

describe("fields", () => {
  it("lays forProvider over initProvider, drops nulls and keeps empty lists", async () => {
    const spec = { initProvider: { path: "/old/", description: "d" } };
    const [resource] = (await read({ "a.yaml": role("r", { path: "/", tags: null, managedPolicyArns: [] }, { spec }) }))
      .resources;
    expect(resource.fields).toEqual({ path: "/", description: "d", managedPolicyArns: [], externalName: "r" });
    expect(resource.setOnce).toEqual({ description: "initProvider" });
  });

  it("reads the community provider's old kinds as today's", async () => {
    const old = (kind, name, forProvider = {}) => object("identity.aws.crossplane.io/v1beta1", kind, name, forProvider);
    const { find } = await read({
      "a.yaml": [old("IAMRole", "r"), old("IAMRolePolicyAttachment", "a", { roleNameRef: { name: "r" } })],
    });
    expect(find("/a")).toMatchObject({
      type: "iam.aws.crossplane.io/RolePolicyAttachment",
      dialect: "contrib",
      fields: { roleName: "r" },
    });
  });

  it("does not take a key's object name for its id", async () => {
    const { find } = await read({ "a.yaml": object("kms.aws.upbound.io/v1beta1", "Key", "k") });
    expect(symbolsIn(find("/k").fields.externalName)).toMatchObject([{ kind: "generated" }]);
  });

  it.each([
    "${aws_iam_role.x.arn}",
    "${data.x}",
    "${ENV}",
    "${ENV:=dev}",
    "$(ENV)",
    "$ACCOUNT_ID",
    "{{ env }}",
    "<account-id>",
  ])("makes %s a symbol and says that it is a placeholder", async (text) => {
    const { find, unreadInputs } = await read({ "a.yaml": attachment({ role: `x-${text}` }) });
    expect(symbolsIn(find("/a").fields.role)).toHaveLength(1);
    expect(unreadInputs).toMatchObject([{ line: 7, reason: expect.stringContaining(`placeholder \`${text}\``) }]);
  });

  it("leaves IAM policy variables as text, also when escaped for Flux", async () => {
    const policy = (dollar) => `{"a":{"b":"home/${dollar}{aws:username}/\${*}/\${oidc.example.com:sub}"}}`;
    const { find, unreadInputs } = await read({
      "a.yaml": role("r", { assumeRolePolicy: policy("$$"), description: "<optional>" }),
    });
    expect([find("/r").fields.assumeRolePolicy, unreadInputs]).toEqual([policy("$"), []]);
  });
});

describe("lifecycle", () => {
  const ignores = (by) => ({ ignores: { fields: "all", by } });
  const OBSERVE = "managementPolicies: [Observe]";
  const NO_UPDATE = "managementPolicies: [Observe, Create, Delete]";
  it.each([
    [{}, {}],
    [{ deletionPolicy: "Orphan" }, { retainedBy: "deletionPolicy: Orphan" }],
    [{ deletionPolicy: "Orphan", managementPolicies: ["*"] }, { retainedBy: "deletionPolicy: Orphan" }],
    [
      { deletionPolicy: "Orphan", managementPolicies: ["Observe", "Create", "Delete"] },
      { ...ignores(NO_UPDATE), ignoresDeletionPolicy: true },
    ],
    [{ managementPolicies: ["Create", "Update"] }, { retainedBy: "managementPolicies: [Create, Update]" }],
    [{ managementPolicies: ["Observe"] }, { retainedBy: OBSERVE, inertBy: OBSERVE, ...ignores(OBSERVE) }],
  ])("follows %j", async (spec, lifecycle) => {
    expect((await read({ "a.yaml": role("r", {}, { spec }) })).find("/r").lifecycle).toEqual(lifecycle);
  });

  it("does nothing to a paused object, even on deletion", async () => {
    const { find } = await read({ "a.yaml": role("r", {}, { annotations: { "crossplane.io/paused": "true" } }) });
    const by = 'crossplane.io/paused: "true"';
    expect(find("/r").lifecycle).toEqual({ paused: true, inertBy: by, retainedBy: by });
  });
});

describe("providers", () => {
  const using = (name) => role(name, {}, { spec: { providerConfigRef: { name } } });
  const ACTOR = "arn:aws:iam::222222222222:role/crossplane";
  const files = {
    "a.yaml": ["default", "mapped", "declared", "other"].map(using),
    "b.yaml": {
      apiVersion: "aws.upbound.io/v1beta1",
      kind: "ProviderConfig",
      metadata: { name: "declared" },
      spec: { assumeRoleChain: [{ roleARN: ACTOR }] },
    },
  };
  const config = { providerConfigs: { mapped: "111111111111" } };
  const accounts = ({ resources }) => resources.map(({ destination }) => withLabels(destination.account));

  it("keeps provider configs that nothing maps apart, and takes a declared role for an actor", async () => {
    const result = await read(files, config);
    expect(accounts(result)).toEqual([
      withLabels(UNKNOWN_ACCOUNT),
      "111111111111",
      "222222222222",
      "${account of other}",
    ]);
    expect(result.parsedProjects[0].project.actors).toEqual([ACTOR]);
  });

  it("gives them the project's account when there is one", async () => {
    const account = "333333333333";
    expect(accounts(await read(files, config, { account }))).toEqual([
      account,
      "111111111111",
      "222222222222",
      account,
    ]);
  });

  it("takes each resource's version from the package that serves it", async () => {
    const provider = (name, image) => ({
      apiVersion: "pkg.crossplane.io/v1",
      kind: "Provider",
      metadata: { name },
      spec: { package: `example.com/${image}` },
    });
    const { resources } = await read({
      "a.yaml": [role("r"), object(CONTRIB, "Role", "r"), object("storage.gcp.upbound.io/v1beta2", "Bucket", "b")],
      "b.yaml": [
        provider("a", "upbound/provider-aws-iam:v1.2.3"),
        provider("b", "upbound/provider-aws-s3:v2.0.0"),
        provider("c", "crossplane-contrib/provider-aws:v0.47.0"),
      ],
    });
    expect(resources.map(({ version }) => version)).toEqual(["1.2.3", "0.47.0", undefined]);
  });
});
