import { attachment, object, role, UPJET, yaml } from "../../tools/crossplane/support.ts";

const BASE = {
  "base/kustomization.yaml": { resources: ["roles.yaml", "attachment.yaml"] },
  "base/roles.yaml": [
    role(
      "reports",
      {
        path: "/a/b/",
        managedPolicyArns: ["one", "two"],
        inlinePolicy: [{ name: "x", policy: "{}" }],
        tags: { a: "1" },
      },
      { labels: { tier: "web" }, annotations: { owner: "data" } },
    ),
    role("reports-admin", { path: "/" }, { labels: { tier: "ops" } }),
  ],
  "base/attachment.yaml": attachment({ roleRef: { name: "reports" }, policyArn: "arn:aws:iam::1:policy/p" }),
};

const overlay = (kustomization, files = {}) => ({
  ...BASE,
  "top/kustomization.yaml": { resources: ["../base"], ...kustomization },
  ...files,
});
const merging = (patch, entry = {}) => overlay({ patches: [{ patch: yaml(patch), ...entry }] });
const operating = (operations, target = { name: "reports" }) =>
  overlay({ patches: [{ target, patch: yaml(operations) }] });
const marking = (target) => operating([{ op: "add", path: "/spec/forProvider/description", value: "hit" }], target);
const replacing = (target, source = { kind: "ConfigMap", name: "env", fieldPath: "data.ACCOUNT" }) =>
  overlay(
    {
      configMapGenerator: [{ name: "env", envs: ["a.env"], literals: ["TEAM='data'"] }],
      replacements: [{ source, targets: [target] }],
    },
    { "top/a.env": "# ids\nACCOUNT=012345678901\n" },
  );
const FIELDS = "/spec/forProvider";
const prefixed = (name, more = {}) => ({
  [`${name}/kustomization.yaml`]: { resources: ["../base"], namePrefix: `${name}-`, ...more },
});
const NAME_REFERENCE = {
  nameReference: [
    { kind: "Role", fieldSpecs: [{ kind: "RolePolicyAttachment", path: "spec/forProvider/roleRef/name" }] },
  ],
};

/** Trees whose `top` folder is built both by Latchkey and by kustomize. */
export const OVERLAYS = {
  "legacy bases": overlay({ resources: [], bases: ["../base/"] }),
  "a List and a JSON file": overlay(
    { resources: ["list.yaml", "one.json"] },
    {
      "top/list.yaml": { apiVersion: "v1", kind: "List", items: [role("a"), role("b")] },
      "top/one.json": JSON.stringify(role("c")),
    },
  ),
  "a merge replaces lists and merges maps": merging(
    role("reports", { managedPolicyArns: ["three"], inlinePolicy: [{ name: "y" }], tags: { b: "2" } }),
  ),
  "a merge with an empty list": merging(role("reports", { managedPolicyArns: [], inlinePolicy: [{}] })),
  "a merge with null": merging(role("reports", { tags: null, path: null, absent: null })),
  "a merge that replaces a map": merging(role("reports", { tags: { $patch: "replace", b: "2" } })),
  "a merge that deletes a map": merging(role("reports", { tags: { $patch: "delete" } })),
  "a merge that deletes an object": merging({ ...role("reports"), $patch: "delete" }),
  "a merge that replaces an object": merging({ ...role("reports", { path: "/c/" }), $patch: "replace" }),
  "a merge with a target ignores its own name": merging(role("any", { path: "/c/" }), { target: { kind: "Role" } }),
  "a merge that may rename": merging(role("new"), { target: { name: "reports" }, options: { allowNameChange: true } }),
  "refused: a merge for nothing": merging(role("absent")),
  "refused: a merge for another version": merging(object("iam.aws.upbound.io/v1", "Role", "reports")),
  "refused: a merge for another namespace": merging(role("reports", {}, { namespace: "x" })),
  "a file of several merges": overlay(
    { patches: [{ path: "p.yaml" }] },
    { "top/p.yaml": [role("reports", { path: "/c/" }), attachment({ policyArn: "q" })] },
  ),
  "legacy merges": overlay(
    { patchesStrategicMerge: ["p.yaml", yaml(attachment({ policyArn: "q" }))] },
    { "top/p.yaml": role("reports", { path: "/c/" }) },
  ),
  "every JSON operation": operating([
    { op: "test", path: `${FIELDS}/path`, value: "/a/b/" },
    { op: "add", path: `${FIELDS}/managedPolicyArns/-`, value: "last" },
    { op: "add", path: `${FIELDS}/managedPolicyArns/0`, value: "first" },
    { op: "remove", path: `${FIELDS}/managedPolicyArns/1` },
    { op: "replace", path: `${FIELDS}/managedPolicyArns/1`, value: "second" },
    { op: "copy", from: `${FIELDS}/path`, path: `${FIELDS}/description` },
    { op: "move", from: `${FIELDS}/tags/a`, path: `${FIELDS}/tags/x~1y~0z` },
    { op: "replace", path: "/metadata/name", value: "renamed" },
  ]),
  "replace of a missing key": operating([{ op: "replace", path: `${FIELDS}/description`, value: "d" }]),
  "refused: replace of a missing item": operating([
    { op: "replace", path: `${FIELDS}/managedPolicyArns/2`, value: "d" },
  ]),
  "refused: remove of a missing key": operating([{ op: "remove", path: `${FIELDS}/description` }]),
  "refused: add under a missing key": operating([{ op: "add", path: `${FIELDS}/x/y`, value: 1 }]),
  "refused: a test that is false": operating([{ op: "test", path: `${FIELDS}/path`, value: "/" }]),
  "legacy JSON patches run after the prefix": overlay(
    {
      namePrefix: "p-",
      patchesJson6902: [
        { target: { group: "iam.aws.upbound.io", version: "v1beta1", kind: "Role", name: "reports" }, path: "p.json" },
      ],
    },
    { "top/p.json": JSON.stringify([{ op: "replace", path: "/metadata/name", value: "exact" }]) },
  ),
  "a target's name is anchored": marking({ name: "report" }),
  "a target's name is a pattern": marking({ name: "reports-.*|a" }),
  "a target's kind is a pattern": marking({ kind: "Role.*", group: "iam.*" }),
  "a target in the default namespace": marking({ namespace: "default" }),
  "a label selector": marking({ labelSelector: "tier in (web, db),tier!=db" }),
  "a negative label selector": marking({ labelSelector: "tier notin (web)" }),
  "a label that is absent": marking({ labelSelector: "!tier" }),
  "an annotation selector": marking({ annotationSelector: "owner=data" }),
  "names, namespace, labels and annotations": overlay({
    namePrefix: "p-",
    nameSuffix: "-s",
    namespace: "team",
    commonLabels: { a: "b" },
    labels: [{ pairs: { c: "d" }, fields: [{ kind: "Role", path: "spec/forProvider/tags", create: true }] }],
    commonAnnotations: { e: "f" },
  }),
  "patches by old and new names": overlay(
    {
      resources: ["../mid"],
      patches: [
        { patch: yaml(role("reports", { path: "/old/" })) },
        { patch: yaml(role("mid-reports-admin", { path: "/new/" }, { namespace: "n" })) },
      ],
    },
    prefixed("mid", { namespace: "n" }),
  ),
  "components see their parent's objects": overlay(
    { components: ["../extra"], nameSuffix: "-s" },
    {
      "extra/kustomization.yaml": {
        apiVersion: "kustomize.config.k8s.io/v1alpha1",
        kind: "Component",
        resources: ["role.yaml"],
        namePrefix: "c-",
        patches: [{ patch: yaml(attachment({ policyArn: "q" })) }],
      },
      "extra/role.yaml": role("extra"),
    },
  ),
  "name references": overlay({ namePrefix: "p-", configurations: ["c.yaml"] }, { "top/c.yaml": NAME_REFERENCE }),
  "name references in one base used twice": overlay(
    { resources: ["../x", "../y"], configurations: ["c.yaml"] },
    { ...prefixed("x"), ...prefixed("y"), "top/c.yaml": NAME_REFERENCE },
  ),
  "configured prefixes and labels": overlay(
    { namePrefix: "p-", commonLabels: { a: "b" }, configurations: ["c.yaml"] },
    {
      "top/c.yaml": {
        namePrefix: [{ path: "spec/forProvider/inlinePolicy/name" }],
        commonLabels: [{ path: "spec/forProvider/tags" }],
      },
    },
  ),
  "a local object": overlay(
    { resources: ["r.yaml"] },
    { "top/r.yaml": [role("a"), role("b", {}, { annotations: { "config.kubernetes.io/local-config": "true" } })] },
  ),
  "a replacement of one part": replacing({
    select: { name: "a" },
    fieldPaths: ["spec.forProvider.policyArn"],
    options: { delimiter: ":", index: 4 },
  }),
  "a replacement that creates": replacing(
    {
      select: { kind: "Role" },
      reject: [{ name: "reports-admin" }],
      fieldPaths: ["metadata.annotations.[crossplane.io/external-name]"],
      options: { create: true },
    },
    { kind: "ConfigMap", fieldPath: "data.TEAM" },
  ),
  "a replacement in lists": replacing(
    {
      select: { name: "reports" },
      fieldPaths: ["spec.forProvider.inlinePolicy.[name=x].policy", "spec.forProvider.managedPolicyArns.*"],
    },
    { kind: "RolePolicyAttachment" },
  ),
  "refused: a replacement of a missing field": replacing({
    select: { name: "a" },
    fieldPaths: ["spec.forProvider.role"],
  }),
  "refused: a replacement from several sources": replacing(
    { select: { name: "a" } },
    { apiVersion: UPJET, kind: "Role" },
  ),
  "refused: an object included twice": overlay({ resources: ["../base", "r.yaml"] }, { "top/r.yaml": role("reports") }),
  "refused: a missing file": overlay({ resources: ["../base", "absent.yaml"] }),
  "refused: a cycle": overlay(
    { resources: ["../base", "../loop"] },
    { "loop/kustomization.yaml": { resources: ["../top"] } },
  ),
};
