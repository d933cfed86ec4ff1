import fc from "fast-check";
import { attachment, iamEntry } from "../../src/services/aws/iam/model.ts";
import { lakeEntry, SETTINGS, targetObject } from "../../src/services/aws/lakeformation/model.ts";
import { binding, bucketEntry } from "../../src/services/google/model.ts";
import {
  allowing,
  awsPolicy,
  encoded,
  expression,
  externalName,
  ownPolicy,
  roleArn,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
  trusting,
  upjet,
} from "../support/manifests.ts";
import { ACCOUNT } from "./support.ts";

/**
 * Random designs, each written both as manifests and as the entries that it means. The second is worked out here and
 * not by the planner, so that it can check the planner.
 */
const POLICIES = ["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess", "AmazonSQSFullAccess"].map(awsPolicy);
const LAKE = `${ACCOUNT}/us-east-1`;
const TABLE = targetObject(LAKE, { type: "table", database: "sales", table: "orders" });
const BUCKET = "bucket/acme-assets";
const READERS = ["analyst", "auditor"];
const VIEWER = "roles/storage.objectViewer";

/** What the designs refer to and never declare. */
export const SURROUNDINGS = [
  ...READERS.map((name) => iamEntry("role", ACCOUNT, `role/${name}`, [], { path: "/" })),
  lakeEntry("lake-target", LAKE, TABLE, []),
  lakeEntry("lake-admin", LAKE, SETTINGS, [roleArn("latchkey")]),
  bucketEntry(BUCKET),
];

const someOf = (keys, value) =>
  fc.record(Object.fromEntries(keys.map((key) => [key, value])), { requiredKeys: [], noNullPrototype: true });
const action = fc.constantFrom("s3:GetObject", "sqs:SendMessage");

const role = fc.record({
  dialect: fc.constantFrom("terraform", "crossplane"),
  service: fc.constantFrom("ec2.amazonaws.com", "lambda.amazonaws.com"),
  policies: fc.subarray(POLICIES),
  ownsPolicies: fc.boolean(),
  inline: someOf(["read", "send"], action),
});

export const designs = fc.record({
  roles: someOf(["reports", "billing"], role),
  shared: fc.option(action, { freq: 2, nil: undefined }),
  grants: someOf(READERS, fc.subarray(["SELECT", "INSERT", "ALTER"], { minLength: 1 })),
  viewers: fc.subarray(["group:web@example.com", "group:audit@example.com"]),
  ownsViewers: fc.boolean(),
});

export function entriesOf({ roles, shared, grants, viewers }) {
  const ofRole = ([name, { service, policies, inline }]) => [
    iamEntry("role", ACCOUNT, `role/${name}`, [], { path: "/" }),
    iamEntry("trust", ACCOUNT, `role/${name}`, [], trusting({ Service: service })),
    ...policies.map((arn) => attachment(ACCOUNT, `role/${name}`, arn)),
    ...Object.entries(inline).map(([key, may]) =>
      iamEntry("inline-policy", ACCOUNT, `role/${name}`, [key], allowing(may)),
    ),
  ];
  const ofPolicy = (may) => [
    iamEntry("policy", ACCOUNT, "policy/shared", [], { description: "" }),
    iamEntry("policy-document", ACCOUNT, "policy/shared", [], allowing(may)),
    attachment(ACCOUNT, "role/analyst", ownPolicy("shared")),
  ];
  const ofGrant = ([name, permissions]) =>
    permissions.map((permission) => lakeEntry("lake-grant", LAKE, TABLE, [roleArn(name), permission]));
  return [
    ...Object.entries(roles).flatMap(ofRole),
    ...(shared ? ofPolicy(shared) : []),
    ...Object.entries(grants).flatMap(ofGrant),
    ...viewers.map((member) => binding(BUCKET, VIEWER, member)),
  ];
}

/** Whether one of the design's exclusive claims covers the entry. */
export function owns({ roles, grants, viewers, ownsViewers }, { kind, on, item }) {
  if (kind === "bucket-binding") return ownsViewers && viewers.length > 0 && item[0] === VIEWER;
  if (kind === "lake-grant") return Object.keys(grants).some((name) => roleArn(name) === item[0]);
  const owner = roles[on.slice("role/".length)];
  return kind === "attachment" && Boolean(owner?.ownsPolicies && owner.policies.length > 0);
}

function terraformRole([name, { service, policies, ownsPolicies, inline }]) {
  const owned = ownsPolicies && policies.length > 0;
  const role = expression(`aws_iam_role.${name}.name`);
  return [
    tfRole(name, {
      assume_role_policy: encoded(trusting({ Service: service })),
      managed_policy_arns: owned ? policies : undefined,
    }),
    ...(owned ? [] : policies).map((arn) => tfAttachment(`${name}_${POLICIES.indexOf(arn)}`, role, arn)),
    ...Object.entries(inline).map(([key, may]) =>
      tf("aws_iam_role_policy", `${name}_${key}`, { name: key, role, policy: encoded(allowing(may)) }),
    ),
  ];
}

/** Attachments are named by position, so a changed list edits `policyArn` in place. */
function crossplaneRole([name, { service, policies, ownsPolicies, inline }]) {
  const owned = ownsPolicies && policies.length > 0;
  const assumeRolePolicy = JSON.stringify(trusting({ Service: service }));
  return [
    upjet("Role", name, { assumeRolePolicy, managedPolicyArns: owned ? policies : undefined }),
    ...(owned ? [] : policies).map((policyArn, index) =>
      upjet("RolePolicyAttachment", `${name}-${index}`, { role: name, policyArn }),
    ),
    ...Object.entries(inline).map(([key, may]) =>
      upjet("RolePolicy", `${name}-${key}`, { role: name, policy: JSON.stringify(allowing(may)) }, externalName(key)),
    ),
  ];
}

export function filesOf({ roles, shared, grants, viewers, ownsViewers }) {
  const rolesIn = (dialect) => Object.entries(roles).filter(([, role]) => role.dialect === dialect);
  const table = '  table {\n    database_name = "sales"\n    name = "orders"\n  }';
  const onBucket = { bucket: "acme-assets", role: VIEWER };
  const sharedPolicy = [
    tfPolicy("shared", { policy: encoded(allowing(shared)) }),
    tfAttachment("shared", "analyst", expression("aws_iam_policy.shared.arn")),
  ];
  const terraform = [
    'provider "aws" {\n  region = "us-east-1"\n}\n',
    ...rolesIn("terraform").flatMap(terraformRole),
    ...(shared ? sharedPolicy : []),
    ...Object.entries(grants).map(([name, permissions]) =>
      tf("aws_lakeformation_permissions", name, { principal: roleArn(name), permissions }, table),
    ),
    ...(ownsViewers && viewers.length > 0
      ? [tf("google_storage_bucket_iam_binding", "viewers", { ...onBucket, members: viewers })]
      : viewers.map((member) =>
          tf("google_storage_bucket_iam_member", member.replace(/\W/g, "_"), { ...onBucket, member }),
        )),
  ];
  return {
    "terraform/main.tf": terraform.join("\n"),
    "crossplane/access.yaml": rolesIn("crossplane").flatMap(crossplaneRole).join(""),
  };
}
