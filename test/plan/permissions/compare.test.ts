import { describe, expect, it } from "vitest";
import { MutableState } from "../../../src/core/state.ts";
import { comparePermissions } from "../../../src/plan/permissions/compare.ts";
import { Sensitivity } from "../../../src/plan/sensitivity/sensitivity.ts";
import { attachment } from "../../../src/services/aws/iam/model.ts";
import {
  allow,
  arn,
  attach,
  bucketPolicy,
  deny,
  document,
  inline,
  key,
  OWN_KEY,
  policy,
  role,
  S3,
  trusts,
  trustsTokens,
  variables,
} from "../../rules/terraform.ts";
import { awsPolicy, tf } from "../../support/manifests.ts";
import { actions, assume, gained, lost, object } from "../../support/permissions.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { planOf } from "../../support/verdicts.ts";

const app = role("app");
const holding = (...statements) => variables("a", "b") + app + inline("app", "data", ...statements);
const OBJECTS = `${S3}/*`;

const APP = object("role", "app");
const other = (name) => ({ type: "other", name });
const reading = (resource, fields) => actions("s3", "read", ["GetObject"], [resource], { readsData: true, ...fields });

async function changesOf(base, head) {
  const { permissionChanges, unchecked } = await planOf(base, head);
  const inFull = JSON.parse(JSON.stringify(permissionChanges, (name, value) => (name === "short" ? undefined : value)));
  return [...inFull, ...unchecked.map(() => "unchecked")];
}

describe("no permission changes for a policy that is", () => {
  const mixed = holding(allow(["s3:GetObject", "s3:ListBucket"], [S3, OBJECTS]));
  const prefixed = (values) => allow("s3:ListBucket", S3, { Condition: { StringLike: { "s3:prefix": values } } });

  it.each([
    [
      "respelled and reordered",
      mixed,
      holding(allow(["S3:listbucket", "s3:GetObject"], [OBJECTS, S3], { Sid: "Read" })),
    ],
    ["split by type of resource", mixed, holding(allow("s3:GetObject", OBJECTS), allow("s3:ListBucket", S3))],
    [
      "split by the values of a condition",
      holding(prefixed(["a/*", "b/*"])),
      holding(prefixed("a/*"), prefixed("b/*")),
    ],
    [
      "written out in place of a wildcard",
      holding(allow("sqs:*Message")),
      holding(allow(["sqs:SendMessage", "sqs:ReceiveMessage", "sqs:DeleteMessage"])),
    ],
    [
      "moved to a managed policy",
      holding(allow("s3:*")),
      app + policy("data", allow("s3:*")) + attach("app", arn("policy/data")),
    ],
    [
      "given what another policy already allows",
      holding(allow("s3:*")),
      holding(allow("s3:*")) + inline("app", "more", allow("s3:GetObject")),
    ],
    [
      "given a demand for TLS",
      app,
      app + bucketPolicy(deny("s3:*", S3, { Principal: "*", Condition: { Bool: { "aws:SecureTransport": false } } })),
    ],
    ["given what it is denied", holding(deny("s3:*")), holding(deny("s3:*"), allow("s3:GetObject"))],
    [
      "reordered around a symbol",
      holding(allow("s3:GetObject", ["${var.a}", OBJECTS])),
      holding(allow("s3:GetObject", OBJECTS), allow("s3:GetObject", "${var.a}")),
    ],
  ])("%s", async (_, base, head) => {
    expect(await changesOf(base, head)).toEqual([]);
  });
});

describe("permission changes", () => {
  const reads = (resources) => holding(allow("s3:GetObject", resources));
  const capped = (boundary) =>
    role("app", undefined, { permissions_boundary: boundary }) +
    policy("cap", allow("sqs:*")) +
    inline("app", "data", allow(["sqs:SendMessage", "s3:PutObject"]));
  const written = (policy) =>
    variables("a", "b") + app + tf("aws_iam_role_policy", "data", { name: "data", role: "app", policy });
  const many = (start, end) => Array.from({ length: 50 }, (_, index) => start + index + end);
  const ci = { AWS: arn("role/ci") };

  it.each([
    [
      "expand a wildcard by access level",
      holding(allow("sqs:SendMessage")),
      holding(allow("sqs:*Message")),
      [
        gained(APP, actions("sqs", "write", ["DeleteMessage"], ["*"])),
        gained(APP, actions("sqs", "read", ["ReceiveMessage"], ["*"], { readsData: true })),
      ],
    ],
    [
      "keep a whole service as one",
      app,
      holding(allow("s3:*", [S3, OBJECTS])),
      [gained(APP, actions("s3", "all", ["*"], [S3, OBJECTS]))],
    ],
    [
      "name what a narrower resource keeps",
      reads("*"),
      reads(OBJECTS),
      [lost(APP, reading({ pattern: "*", kept: [{ pattern: OBJECTS }] }))],
    ],
    [
      "show what a new deny takes",
      holding(allow("*")),
      holding(allow("*"), deny("s3:DeleteBucket", S3)),
      [lost(APP, actions("s3", "write", ["DeleteBucket"], [S3]))],
    ],
    [
      "show what a new boundary takes",
      capped(undefined),
      capped(arn("policy/cap")),
      [lost(APP, actions("s3", "write", ["PutObject"], ["*"]))],
    ],
    [
      "name an unread policy",
      app + attach("app", arn("policy/old")),
      app + attach("app", arn("policy/fresh")),
      [gained(APP, { type: "policies", names: ["fresh"] }), lost(APP, { type: "policies", names: ["old"] })],
    ],
    [
      "fall to a policy that nobody holds",
      app,
      app + policy("spare", allow("sqs:SendMessage")),
      [gained(object("policy", "spare"), actions("sqs", "write", ["SendMessage"], ["*"]))],
    ],
    ["count an added symbol as a gain", reads(OBJECTS), reads([OBJECTS, "${var.a}"]), [gained(APP, reading("‹a›"))]],
    [
      "give up on a policy that multiplies out too far",
      app,
      holding(allow(many("s3:A", "*"), many(`${S3}/`, ""))),
      ["unchecked"],
    ],
    [
      "mark an action that may be new",
      app,
      holding(allow("s3:TeleportHome")),
      [gained(APP, actions(undefined, "unknown", ["s3:TeleportHome"], ["*"]))],
    ],
    ["cannot compare two symbols", reads("${var.a}"), reads("${var.b}"), ["unchecked"]],
    [
      "cannot compare a symbol with a literal that it may be",
      reads(OBJECTS),
      reads("arn:aws:s3:::${var.a}/*"),
      ["unchecked"],
    ],
    [
      "can compare it with one that it cannot be",
      reads(`${S3}/a`),
      reads("arn:aws:s3:::${var.a}/b"),
      [gained(APP, reading("arn:aws:s3:::‹a›/b")), lost(APP, reading(`${S3}/a`))],
    ],
    ["cannot compare unknown documents", written("${var.a}"), written("${var.b}"), ["unchecked"]],
    [
      "say who can newly assume a role",
      app,
      role("app", [trusts(ci)]),
      [gained(other(ci.AWS), assume("app")), lost(other("ec2.amazonaws.com"), assume("app"))],
    ],
    [
      "give a token's subject",
      role("app", [trustsTokens({ sub: "repo:a/b:*" })]),
      role("app", [trustsTokens({ sub: ["repo:a/b:*", "repo:a/c:*"] })]),
      [
        gained(
          { type: "oidc-provider", name: "token.actions.githubusercontent.com" },
          assume("app", [{ key: "sub", operator: "StringLike", matches: true, values: ["repo:a/c:*"] }]),
        ),
      ],
    ],
    [
      "cover bucket policies",
      app,
      app + bucketPolicy(allow("s3:GetObject", OBJECTS, { Principal: ci })),
      [gained(other(ci.AWS), reading(OBJECTS))],
    ],
    [
      "cover a bucket's denies",
      app,
      app + bucketPolicy(deny("s3:DeleteBucket", S3, { Principal: "*" })),
      [lost({ type: "anyone" }, actions("s3", "write", ["DeleteBucket"], [S3], { byDeny: true }))],
    ],
    [
      "cover key policies",
      key(OWN_KEY),
      key(OWN_KEY, allow("kms:Decrypt", "*", { Principal: ci })),
      [
        gained(
          other(ci.AWS),
          actions("kms", "read", ["Decrypt"], [object("KMS key", expect.any(String))], { readsData: true }),
        ),
      ],
    ],
  ])("%s", async (_, base, head, expected) => {
    expect(await changesOf(base, head)).toEqual(expected);
  });
});

it("permission changes leave out drift that is repaired with or without the change", async () => {
  const entries = ["Repaired", "Added"].map((name) => attachment(ACCOUNT, "role/app", awsPolicy(name)));
  const writes = entries.map((entry) => ({ slot: entry, after: entry }));
  const context = {
    before: new MutableState(),
    after: new MutableState(entries),
    writes,
    declarer: () => undefined,
    mayName: () => true,
    sensitivity: new Sensitivity([]),
  };
  const { permissionChanges } = await comparePermissions(context, writes.slice(0, 1));
  expect(permissionChanges).toEqual([gained(APP, { type: "policies", names: ["Added"] })]);
});

it("mending a bucket policy that named another bucket loses nothing", async () => {
  const policyOn = (resource) => bucketPolicy(allow("s3:GetObject", resource, { Principal: { AWS: ACCOUNT } }));
  expect(await changesOf(policyOn("arn:aws:s3:::other/*"), policyOn(OBJECTS))).toEqual([
    gained({ type: "account", name: ACCOUNT }, reading(OBJECTS)),
  ]);
});

it("a log resource policy shows which service may write where", async () => {
  const group = (name) => `arn:aws:logs:eu-west-1:${ACCOUNT}:log-group:${name}:*`;
  const writing = (name) =>
    tf("aws_cloudwatch_log_resource_policy", "search", {
      policy_name: "search",
      policy_document: document(
        allow("logs:PutLogEvents", group(name), { Principal: { Service: "es.amazonaws.com" } }),
      ),
    });
  expect(await changesOf(writing("slow"), writing("audit"))).toEqual([
    gained(other("es.amazonaws.com"), actions("logs", "write", ["PutLogEvents"], [group("audit")])),
    lost(other("es.amazonaws.com"), actions("logs", "write", ["PutLogEvents"], [group("slow")])),
  ]);
});

it("a policy that is looked up by name is shown by that name, whatever its path", async () => {
  const found = 'data "aws_iam_policy" "shared" {\n  name = "shared"\n}\n';
  expect(await changesOf(app, app + found + attach("app", "${data.aws_iam_policy.shared.arn}", "shared"))).toEqual([
    gained(APP, { type: "policies", names: ["shared"] }),
  ]);
});

it("correcting a misspelt action loses nothing", async () => {
  expect(await changesOf(holding(allow("s3:GetOject", OBJECTS)), holding(allow("s3:GetObject", OBJECTS)))).toEqual([
    gained(APP, reading(OBJECTS)),
  ]);
});

it("a wildcard on a bucket's objects gives no action of the whole account", async () => {
  expect(await changesOf(app, holding(allow(["s3:GetAccount*", "s3:GetObject"], OBJECTS)))).toEqual([
    gained(APP, reading(OBJECTS)),
  ]);
});

it("a wildcard in a key policy gives only what acts on that key", async () => {
  const creating = allow("kms:Create*", "*", { Principal: { Service: "logs.amazonaws.com" } });
  const given = (await changesOf(key(OWN_KEY), key(OWN_KEY, creating))).flatMap((change) => change.actions);
  expect(given).toContainEqual({ pattern: "CreateGrant" });
  expect(given).not.toContainEqual({ pattern: "CreateKey" });
});
