/**
 * Replaces each value of a sound change, in turn, with an unknown one: in head alone, and on both sides where they agree.
 * A hazard or a gain must not turn green and silent, and no error may appear that the known value did not give.
 */
import { expect, test } from "vitest";
import { isObject, sameJson } from "../../src/core/json.ts";
import { plan, raised } from "../support/plan.ts";

const UNKNOWN = "${UNKNOWN}";
const BLOCKS = ["inline_policy", "table", "database", "statement", "principals", "condition"];
const DOCUMENTS = ["policy", "assume_role_policy", "assumeRolePolicy", "assumeRolePolicyDocument", "document"];

const expression = (value) => JSON.stringify(value).replaceAll(`"${UNKNOWN}"`, "var.unknown");

function hclBody(fields) {
  const lines = Object.entries(fields).map(([name, value]) => {
    if (BLOCKS.includes(name))
      return isObject(value)
        ? `${name} {\n${hclBody(value)}\n}`
        : `dynamic "${name}" {\nfor_each = var.unknown\ncontent {}\n}`;
    return `${name} = ${DOCUMENTS.includes(name) && isObject(value) ? `jsonencode(${expression(value)})` : expression(value)}`;
  });
  return lines.join("\n");
}

function manifest(type, fields) {
  if (!type.includes("/")) return `resource "${type}" "it" {\n${hclBody(fields)}\n}`;
  const [group, kind] = type.split("/");
  const texts = Object.entries(fields).map(([name, value]) => [
    name,
    DOCUMENTS.includes(name) && value.Statement ? JSON.stringify(value) : value,
  ]);
  const spec = { forProvider: Object.fromEntries(texts) };
  return `--- ${JSON.stringify({ apiVersion: `${group}/v1beta1`, kind, metadata: { name: "app" }, spec })}`;
}

function textOf(resources) {
  const text = Object.entries(resources)
    .map(([type, fields]) => manifest(type, fields))
    .join("\n");
  return text.startsWith("resource") ? `variable "unknown" {}\n${text}` : text;
}

const pathsIn = (value) =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])])
    : [];
const at = (value, path) => path.reduce((inner, key) => inner?.[key], value);

function withUnknown(resources, path) {
  const copy = structuredClone(resources);
  at(copy, path.slice(0, -1))[path.at(-1)] = UNKNOWN;
  return copy;
}

const document = (...Statement) => ({ Version: "2012-10-17", Statement });
const allow = (Action, more = {}) => ({ Effect: "Allow", Action, Resource: "*", ...more });
const trust = (Principal, more = {}) => document({ Effect: "Allow", Action: "sts:AssumeRole", Principal, ...more });
const [EC2, OUTSIDER] = [{ Service: "ec2.amazonaws.com" }, { AWS: "arn:aws:iam::999999999999:root" }];
const MFA = { Condition: { Bool: { "aws:MultiFactorAuthPresent": "true" } } };
const OWNER = allow("kms:*", { Principal: { AWS: "arn:aws:iam::123456789012:root" } });
const managed = (isWide) => `arn:aws:iam::aws:policy/${isWide ? "AdministratorAccess" : "AmazonS3ReadOnlyAccess"}`;
const role = (more = {}) => ({ aws_iam_role: { name: "app", assume_role_policy: trust(EC2), ...more } });
const when = (isWide, ...items) => (isWide ? items : []);
const onBucket = (more) => allow("s3:GetObject", { Resource: "arn:aws:s3:::data/*", ...more });

const CHANGES = {
  "an inline policy is widened": (wide) =>
    role({
      path: "/",
      max_session_duration: 3600,
      inline_policy: { name: "work", policy: document(allow([wide ? "iam:*" : "s3:GetObject"])) },
    }),
  "a trust policy loses its condition": (wide) => role({ assume_role_policy: trust(OUTSIDER, wide ? {} : MFA) }),
  "an attachment is swapped": (wide) => ({
    ...role(),
    aws_iam_role_policy_attachment: { role: "app", policy_arn: managed(wide) },
  }),
  "a list of policies grows": (wide) => role({ managed_policy_arns: [managed(false), ...when(wide, managed(true))] }),
  "a boundary is removed": (wide) =>
    role({ managed_policy_arns: [managed(true)], ...(!wide && { permissions_boundary: managed(false) }) }),
  "a deny is lifted": (wide) => ({
    aws_iam_user_policy: {
      user: "ann",
      name: "work",
      policy: document(allow("s3:*"), ...when(!wide, { ...allow("s3:DeleteBucket"), Effect: "Deny" })),
    },
  }),
  "a user joins a group": (wide) => ({
    aws_iam_group_membership: { name: "ops", group: "ops", users: ["ann", ...when(wide, "bob")] },
    aws_iam_group_policy_attachment: { group: "ops", policy_arn: managed(true) },
  }),
  "a key is opened": (wide) => ({
    aws_kms_key: { policy: document(OWNER, ...when(wide, allow("kms:Sign", { Principal: "*" }))) },
  }),
  "a bucket is opened": (wide) => ({
    aws_s3_bucket_policy: { bucket: "data", policy: document(onBucket({ Principal: wide ? "*" : OUTSIDER })) },
    aws_s3_bucket_public_access_block: { bucket: "data", block_public_policy: false, restrict_public_buckets: false },
  }),
  "an issuer takes another audience": (wide) => ({
    aws_iam_openid_connect_provider: {
      url: "https://builds.example.com",
      client_id_list: ["a", ...when(wide, "b")],
      thumbprint_list: ["ab".repeat(20)],
    },
  }),
  "a lake grant grows": (wide) => ({
    aws_lakeformation_permissions: {
      principal: "arn:aws:iam::123456789012:role/app",
      permissions: ["DESCRIBE", ...when(wide, "SELECT")],
      catalog_resource: false,
      table: { database_name: "sales", wildcard: true },
    },
  }),
  "a Google binding grows": (wide) => ({
    google_storage_bucket_iam_binding: {
      bucket: "data",
      role: "roles/storage.objectViewer",
      members: ["user:ann@example.com", ...when(wide, "allUsers")],
    },
  }),
  "a Google member's role changes": (wide) => ({
    google_project_iam_member: {
      project: "shop",
      role: wide ? "roles/owner" : "roles/viewer",
      member: "user:ann@example.com",
    },
  }),
  "an upjet policy is widened": (wide) => ({
    "iam.aws.upbound.io/Policy": { path: "/", policy: document(allow(wide ? "*" : "s3:GetObject")) },
    "iam.aws.upbound.io/RolePolicyAttachment": { role: "app", policyArnRef: { name: "app" } },
  }),
  "a structured bucket policy gains a statement": (wide) => {
    const statement = (account) => ({
      effect: "Allow",
      action: ["s3:GetObject"],
      resource: ["arn:aws:s3:::data/*"],
      principal: { allowAnon: false, awsPrincipals: [{ iamRoleArn: `arn:aws:iam::${account}:role/app` }] },
      condition: [{ operatorKey: "Bool", conditions: [{ key: "aws:SecureTransport", stringValue: "true" }] }],
    });
    const statements = ["123456789012", ...when(wide, "999999999999")].map(statement);
    return { "s3.aws.crossplane.io/BucketPolicy": { bucketName: "data", region: "eu-west-1", policy: { statements } } };
  },
  "a bucket's ACL is opened": (wide) => ({
    google_storage_bucket_acl: {
      bucket: "data",
      predefined_acl: null,
      role_entity: ["OWNER:group-ops@example.com", ...when(wide, "READER:allUsers")],
    },
  }),
  "a predefined ACL is opened": (wide) => ({
    google_storage_bucket_acl: {
      bucket: "data",
      predefined_acl: wide ? "publicRead" : "projectPrivate",
      role_entity: null,
    },
  }),
  "a community attachment is edited": (wide) => ({
    "iam.aws.crossplane.io/Role": { assumeRolePolicyDocument: trust(EC2) },
    "iam.aws.crossplane.io/RolePolicyAttachment": { roleNameRef: { name: "app" }, policyArn: managed(!wide) },
  }),
};

async function outcome(base, head) {
  const result = await plan(textOf(base), textOf(head));
  const findings = raised(result);
  return {
    isFlagged: findings.length + result.unchecked.length + result.permissionChanges.length > 0,
    isListed: result.changes.length > 0,
    errors: findings.filter((finding) => finding.startsWith("error")),
  };
}

/** What these give is not worked out for an unknown group or member. The new entry is still listed among the changes. */
const ONLY_LISTED = /audience|lake grant|joins a group|Google binding|ACL/;

test.each(Object.entries(CHANGES))("%s", async (name, resources) => {
  const [base, head] = [resources(false), resources(true)];
  const known = await outcome(base, head);
  const isNoticed = ({ isFlagged, isListed }) => isFlagged || (isListed && ONLY_LISTED.test(name));
  expect(isNoticed(known)).toBe(true);
  const faults = [];
  for (const path of pathsIn(head).filter(({ length }) => length > 1)) {
    const bases = { head: base, ...(sameJson(at(base, path), at(head, path)) && { both: withUnknown(base, path) }) };
    for (const [sides, before] of Object.entries(bases)) {
      const { errors, ...shown } = await outcome(before, withUnknown(head, path));
      const found = [
        ...(isNoticed(shown) ? [] : ["silent"]),
        ...errors.filter((error) => !known.errors.includes(error)),
      ];
      faults.push(...found.map((fault) => `${path.join(".")} in ${sides}: ${fault}`));
    }
  }
  expect(faults).toEqual([]);
});

test.each([
  ["var.c", "var.b"],
  ["var.a", "var.c"],
])("an ACL whose two forms are unknown is unchecked when they become %s and %s", async (...edited) => {
  const acl = (predefined, list) =>
    `variable "a" {}\nvariable "b" {}\nvariable "c" {}\nresource "google_storage_bucket_acl" "it" {\nbucket = "data"\npredefined_acl = ${predefined}\nrole_entity = ${list}\n}`;
  const result = await plan(acl("var.a", "var.b"), acl(...edited));
  expect([raised(result), result.unchecked.length]).toEqual([[], 1]);
});
