import { expect, test } from "vitest";
import { plan, raised } from "../../support/plan.ts";
import { CONTRIB, object, UPJET, yaml } from "./support.ts";

const allow = (Action, Resource = "*") =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource }] });
const policy = (text, more = {}) => object(UPJET, "Policy", "p", { policy: text }, more);
const definition = {
  apiVersion: "apiextensions.crossplane.io/v1",
  kind: "CompositeResourceDefinition",
  metadata: { name: "xgrants.acme.example" },
  spec: { group: "acme.example", names: { kind: "XGrant" } },
};
const composite = (spec = {}) => ({ apiVersion: "acme.example/v1", kind: "XGrant", metadata: { name: "one" }, spec });
const composition = (patches, { base = { apiVersion: UPJET, kind: "Policy" }, steps = [] } = {}) => ({
  apiVersion: "apiextensions.crossplane.io/v1",
  kind: "Composition",
  metadata: { name: "grant" },
  spec: {
    compositeTypeRef: { apiVersion: "acme.example/v1", kind: "XGrant" },
    pipeline: [
      {
        step: "make",
        input: { apiVersion: "pt.fn.crossplane.io/v1beta1", resources: [{ name: "it", base, patches }] },
      },
      ...steps,
    ],
  },
});
const toPolicy = (fromFieldPath, ...transforms) => ({
  fromFieldPath,
  toFieldPath: "spec.forProvider.policy",
  transforms,
});
const READS = policy(allow("s3:GetObject"));

test.each([
  ["kind", READS, { kind: "Polcy" }],
  ["kind's case", READS, { kind: "policy" }],
  ["group", READS, { apiVersion: "iam.aws.upbond.io/v1beta1" }],
  ["namespaced kind", { ...READS, apiVersion: "iam.aws.m.upbound.io/v1beta1" }, { kind: "Polciy" }],
  ["kind of a composite", composite(), { kind: "XGrnt" }, definition, composition([], { base: READS })],
  ["kind of a Composition", composition([], { base: READS }), { kind: "Compositon" }, definition, composite()],
])("a misspelt %s is unchecked and deletes nothing", async (_, right, typo, ...others) => {
  const result = await plan(yaml(right, ...others), yaml({ ...right, ...typo }, ...others));
  expect([result.operations, raised(result)]).toEqual([[], []]);
  expect(result.unchecked).not.toEqual([]);
});

test.each([
  ["a function that is not read", [definition], { steps: [{ step: "fill", functionRef: { name: "function-kcl" } }] }],
  ["a default of an XRD that is elsewhere", [], {}],
])("a field that %s may set is not missing", async (_, others, options) => {
  const result = await plan("", yaml(composition([toPolicy("spec.policy")], options), composite(), ...others));
  expect(raised(result)).toEqual([]);
  expect(result.unchecked).not.toEqual([]);
});

test("a field that nothing can set is missing", async () => {
  const result = await plan("", yaml(composition([toPolicy("spec.policy")]), composite(), definition));
  expect(raised(result)).toEqual(["error bad-field"]);
});

test("a branch of a map that no composite takes is unchecked only when the map is edited", async () => {
  const files = (action, note = "") => {
    const map = { read: allow("s3:GetObject"), write: allow(action) };
    return yaml(
      composition([toPolicy("spec.level", { type: "map", map })]),
      composite({ level: "read", note }),
      definition,
    );
  };
  const { unchecked } = await plan(files("s3:PutObject"), files("iam:*"));
  expect(unchecked.map(({ reason }) => reason).join()).toContain("takes every branch");
  expect((await plan(files("s3:PutObject"), files("s3:PutObject", "edited"))).unchecked).toEqual([]);
});

test("a composite that sets the source of an unused patch clears it", async () => {
  const patches = [toPolicy("spec.action", { type: "string", string: { fmt: allow("%s") } })];
  const files = (spec) => yaml(composition(patches, { base: READS }), composite(spec), definition);
  expect((await plan("", files({}))).unchecked).toHaveLength(1);
  expect((await plan(files({}), files({ action: "s3:PutObject" }))).unchecked).toEqual([]);
});

test("an unknown list that is appended to a known one is kept", async () => {
  const base = object(UPJET, "GroupMembership", "m", { group: "ops", users: ["ann"] });
  const append = {
    fromFieldPath: "spec.users",
    toFieldPath: "spec.forProvider.users",
    policy: { fromFieldPath: "Required", toFieldPath: "ForceMergeObjectsAppendArrays" },
  };
  const result = await plan(yaml(composition([], { base })), yaml(composition([append], { base })));
  expect(result.operations).toHaveLength(1);
});

test("an unknown management policy does not make an object observe-only", async () => {
  const spec = { managementPolicies: ["${POLICY}"] };
  const result = await plan(yaml(policy(allow("s3:GetObject"), { spec })), yaml(policy(allow("*"), { spec })));
  expect(raised(result)).toEqual(["warning administrator"]);
});

test("a status does not hide a manifest that has a spec", async () => {
  const annotations = { "crossplane.io/composition-resource-name": "it" };
  const head = { ...policy(allow("*"), { annotations }), status: { atProvider: {} } };
  expect(raised(await plan(yaml(READS), yaml(head)))).toEqual(["warning administrator"]);
});

test.each([
  ["arn:aws:iam::aws:policy/AdministratorAccess", ["error edit-leaks"]],
  ["arn:aws:iam::123456789012:policy/narrow", []],
])("replacing %s by a Ref that does not resolve gives %j", async (policyArn, findings) => {
  const attached = (fields) => yaml(object(CONTRIB, "RolePolicyAttachment", "a", { roleName: "billing", ...fields }));
  const [base, head] = [attached({ policyArn }), attached({ policyArnRef: { name: "narrow" } })];
  for (const overrides of [{}, { account: undefined }]) {
    const result = await plan(base, head, { overrides });
    expect(raised(result)).toEqual(findings);
    expect(result.unchecked).not.toEqual([]);
  }
});
