import { repositorySchema } from "../../src/config/repository.ts";
import { canonicalValue, keyOf } from "../../src/core/entry.ts";
import { declaredAccess } from "../../src/export/declared.ts";
import { claimsOf, declaredEntries } from "../../src/tools/claims.ts";
import { readProjects } from "../../src/tools/index.ts";
import {
  allowing,
  awsPolicy,
  contrib,
  object,
  ownPolicy,
  roleArn,
  TRUST,
  trusting,
  upjet,
} from "../support/manifests.ts";
import { ACCOUNT, snapshotOf } from "../support/plan.ts";

export function read(files, overrides = { account: ACCOUNT }) {
  return readProjects(snapshotOf(files), { config: repositorySchema.parse({}), overrides });
}

export async function exported(target, files, { cloud = undefined, overrides = undefined } = {}) {
  return target(await declaredAccess(await read(files, overrides), cloud));
}

/** What is wanted and what is owned, whichever resources say so. */
export function claimed(projects) {
  const claims = projects.flatMap(({ resources }) => resources.flatMap((resource) => claimsOf(resource).claims));
  // Terraform always owns a boundary, where Crossplane leaves an unset one to the cloud.
  const owned = claims.flatMap(({ owns = [], unset }) => (unset ? [] : owns)).filter(({ kind }) => kind !== "boundary");
  return {
    unreadInputs: projects.flatMap(({ unreadInputs }) => unreadInputs),
    wants: declaredEntries(projects)
      .map((entry) => `${keyOf(entry)} = ${canonicalValue(entry)}`)
      .sort(),
    owns: [...new Set(owned.map(keyOf))].sort(),
  };
}

export const AWKWARD_TEXTS = [
  "${aws:username}",
  "$${a} $$${b} %{c} %%{d} $%{e} %${f} ${~g~} $ {h} ${!i} 100% $",
  'a "quoted" \\ back\\slash \\n \\u0041',
  "line\nbreak\r\ttab \u0007 \u202E \u2028 é 日本 😀",
  '${file("/etc/hostname")}',
];

const json = JSON.stringify;
const ISSUER = "token.example.com/tenant";
const HOME = {
  Version: "2012-10-17",
  Statement: [
    {
      Effect: "Allow",
      Action: ["s3:GetObject", "s3:PutObject"],
      Resource: "arn:aws:s3:::homes/${aws:username}/*",
      Condition: {
        StringEquals: { "aws:PrincipalTag/team": "${aws:ResourceTag/team}", "s3:ResourceAccount": "012345678901" },
      },
    },
  ],
};
const FEDERATED = {
  Version: "2012-10-17",
  Statement: [
    {
      Effect: "Allow",
      Action: "sts:AssumeRoleWithWebIdentity",
      Principal: { Federated: `arn:aws:iam::${ACCOUNT}:oidc-provider/${ISSUER}` },
      Condition: { StringEquals: { [`${ISSUER}:sub`]: "repo:acme/app:ref:refs/heads/main" } },
    },
  ],
};

/** IAM objects and grants of every kind, in both Crossplane providers. */
export const IAM_MANIFESTS = [
  upjet("Policy", "home", { path: "/team/", description: "Each user's own folder", policy: json(HOME) }),
  contrib("Policy", "limit", { name: "limit", document: json(allowing("s3:*")) }),
  contrib("OpenIDConnectProvider", "ci", {
    url: `https://${ISSUER}`,
    clientIDList: ["sts.amazonaws.com"],
    thumbprintList: ["a".repeat(40)],
    tags: [{ key: "team", value: "platform" }],
  }),
  upjet("Role", "deploy", {
    path: "/ci/",
    description: "Deploys",
    maxSessionDuration: 7200,
    permissionsBoundary: ownPolicy("limit"),
    assumeRolePolicy: json(FEDERATED),
    managedPolicyArns: [ownPolicy("team/home")],
    inlinePolicy: [{ name: "queue", policy: json(allowing("sqs:SendMessage")) }],
    tags: { team: "platform", "cost centre": "7" },
  }),
  contrib("Role", "reports", { assumeRolePolicyDocument: json(trusting({ AWS: roleArn("ci/deploy") })) }),
  contrib("RolePolicyAttachment", "reports-home", { roleName: "reports", policyArnRef: { name: "limit" } }),
  contrib("RolePolicy", "logs", { roleName: "reports", document: json(allowing("logs:PutLogEvents")) }),
  upjet("User", "ana", { path: "/people/" }),
  upjet("Group", "staff", { path: "/" }),
  contrib("GroupUserMembership", "ana-staff", { groupName: "staff", userName: "ana" }),
  upjet("UserPolicyAttachment", "ana", { user: "ana", policyArn: ownPolicy("limit") }),
  upjet("GroupPolicyAttachment", "staff", { group: "staff", policyArn: ownPolicy("team/home") }),
].join("");

const lake = (kind, name, fields) =>
  object("lakeformation.aws.upbound.io", kind, name, { region: "us-east-1", ...fields });
const grant = (name, permissions, target) =>
  lake("Permissions", name, { principal: roleArn("reports"), permissions, ...target });
const orders = { databaseName: "sales", name: "orders" };

/** The rest of what AWS targets take. */
export const OTHER_AWS_MANIFESTS = [
  upjet("Role", "worker", { assumeRolePolicy: json(TRUST) }),
  upjet("RolePolicyAttachment", "worker", { role: "worker", policyArn: awsPolicy("ReadOnlyAccess") }),
  upjet("GroupMembership", "auditors", { name: "auditors", group: "auditors", users: ["bo"] }),
  upjet("RolePolicy", "extra", { role: "elsewhere", policy: json(allowing("sns:Publish")) }),
  lake("DataLakeSettings", "lake", { admins: [roleArn("worker")], createTableDefaultPermissions: [{}] }),
  grant("catalog", ["CREATE_DATABASE"], { catalogResource: true }),
  grant("database", ["DESCRIBE"], { database: [{ name: "sales" }] }),
  grant("table", ["SELECT", "INSERT"], { table: [orders], permissionsWithGrantOption: ["SELECT"] }),
  grant("tables", ["DESCRIBE"], { table: [{ databaseName: "hr", wildcard: true }] }),
  grant("columns", ["SELECT"], { tableWithColumns: [{ ...orders, name: "people", columnNames: ["id"] }] }),
  grant("but", ["SELECT"], {
    tableWithColumns: [{ ...orders, name: "pay", wildcard: true, excludedColumnNames: ["sum"] }],
  }),
  grant("location", ["DATA_LOCATION_ACCESS"], { dataLocation: [{ arn: "arn:aws:s3:::lake" }] }),
  grant("tag", ["ASSOCIATE"], { lfTag: [{ key: "tier", values: ["gold"] }] }),
  grant("tagged", ["SELECT"], {
    lfTagPolicy: [{ resourceType: "TABLE", expression: [{ key: "tier", values: ["gold"] }] }],
  }),
  grant("cells", ["SELECT"], {
    dataCellsFilter: [{ databaseName: "sales", tableName: "orders", name: "eu", tableCatalogId: ACCOUNT }],
  }),
  object("s3.aws.upbound.io", "BucketPolicy", "homes", {
    region: "us-east-1",
    bucket: "homes",
    policy: json({ ...HOME, Statement: [{ ...HOME.Statement[0], Principal: { AWS: roleArn("worker") } }] }),
  }),
].join("");

const storage = (...rest) => object("storage.gcp.upbound.io", ...rest);
const VIEWER = "roles/storage.objectViewer";
const condition = { title: "until", expression: 'request.time < timestamp("2030-01-01T00:00:00Z")' };

export const GOOGLE_MANIFESTS = [
  storage("BucketIAMMember", "a", { bucket: "assets", role: VIEWER, member: "group:web@example.com" }),
  storage("BucketIAMMember", "b", {
    bucket: "assets",
    role: VIEWER,
    member: "user:bo@example.com",
    condition: [condition],
  }),
  storage("BucketIAMPolicy", "c", {
    bucket: "vault",
    policyData: json({
      bindings: [
        { role: "roles/storage.admin", members: ["projectOwner:acme-data"] },
        { role: VIEWER, members: ["user:bo@example.com"], condition },
      ],
    }),
  }),
  storage("BucketACL", "d", {
    bucket: "logs",
    roleEntity: ["WRITER:group-logs@example.com", "READER:project-viewers-424242"],
  }),
  storage("BucketACL", "e", { bucket: "site", predefinedAcl: "publicRead" }),
  storage("BucketAccessControl", "f", { bucket: "inbox", role: "WRITER", entity: "user-bo@example.com" }),
  storage("DefaultObjectACL", "g", { bucket: "logs", roleEntity: ["READER:allUsers"] }),
  storage("DefaultObjectAccessControl", "h", { bucket: "inbox", role: "READER", entity: "domain-example.com" }),
  object("cloudplatform.gcp.upbound.io", "ProjectIAMMember", "i", {
    project: "acme-data",
    role: "roles/viewer",
    member: "user:bo@example.com",
  }),
].join("");
