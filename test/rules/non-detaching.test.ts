import { describe } from "vitest";
import { attachment } from "../../src/services/aws/iam/model.ts";
import {
  allowing,
  awsPolicy,
  contrib,
  encoded,
  expression,
  externalName,
  object,
  pinned,
  roleArn,
  TRUST,
  tf,
  tfAttachment,
  tfRole,
  upjet,
} from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const [FULL, READ] = [awsPolicy("AmazonS3FullAccess"), awsPolicy("AmazonS3ReadOnlyAccess")];
const attach = (policyArn, spec = {}, roleName = "reports") =>
  contrib("RolePolicyAttachment", "s3", { roleName, policyArn }, spec);
const role = (fields = {}, spec = {}) =>
  contrib("Role", "reports", { assumeRolePolicyDocument: JSON.stringify(TRUST), ...fields }, spec);
const upjetRole = (fields = {}, spec = {}) =>
  upjet("Role", "reports", { assumeRolePolicy: JSON.stringify(TRUST), ...fields }, spec);
const policy = (name, fields = {}) =>
  contrib("Policy", name, { name, document: JSON.stringify(allowing("s3:GetObject")), ...fields });
const byRef = (name, policyOfRef = undefined) =>
  policy("reader") +
  policy("writer") +
  contrib("RolePolicyAttachment", "s3", { roleName: "reports", policyArnRef: { name, policy: policyOfRef } });
const lake = (permissions, grantable = undefined) =>
  tf(
    "aws_lakeformation_permissions",
    "a",
    { principal: roleArn("analyst"), permissions, permissions_with_grant_option: grantable },
    'table {\ndatabase_name = "sales"\nname = "orders"\n}',
  );
const upjetLake = (permissions, table = { databaseName: "sales", name: "orders" }) =>
  object("lakeformation.aws.upbound.io", "Permissions", "a", {
    region: "eu-west-1",
    principal: roleArn("analyst"),
    permissions,
    table,
  });
const acl = (attributes) =>
  pinned("google", "7.33.0") +
  tf("google_storage_bucket", "b", { name: "assets" }) +
  (attributes ? tf("google_storage_bucket_acl", "b", { bucket: "assets", ...attributes }) : "");
const DEFAULT_ACL = ["OWNER:project-owners-1", "OWNER:project-editors-1", "READER:project-viewers-1"];
const S3_POLICY = {
  Version: "2012-10-17",
  Statement: [
    { Effect: "Allow", Principal: { AWS: roleArn("reader") }, Action: "s3:GetObject", Resource: "arn:aws:s3:::logs/*" },
  ],
};
const live = (...arns) => ({
  live: [
    { kind: "role", place: ACCOUNT, on: "role/reports", item: [], value: { path: "/" } },
    ...["AmazonS3FullAccess", "AmazonS3ReadOnlyAccess"].map((name) => ({
      kind: "policy",
      place: ACCOUNT,
      on: `aws-policy/${name}`,
      item: [],
      value: {},
    })),
    ...arns.map((arn) => attachment(ACCOUNT, "role/reports", arn)),
  ],
});

describe("an identity edit", () => {
  verdicts(AS_WRITTEN, [
    [
      "leaks the attachment of the old role",
      attach(FULL),
      attach(FULL, {}, "audit"),
      ["error edit-leaks"],
      ["`reports`", "AmazonS3FullAccess"],
    ],
    [
      "leaks a user's attachment",
      contrib("UserPolicyAttachment", "a", { userName: "ci", policyArn: FULL }),
      contrib("UserPolicyAttachment", "a", { userName: "ci", policyArn: READ }),
      ["error edit-leaks"],
      ["user `ci`"],
    ],
    [
      "leaks an inline policy",
      contrib("RolePolicy", "q", { roleName: "a", document: allowing("sqs:*") }),
      contrib("RolePolicy", "q", { roleName: "b", document: allowing("sqs:*") }),
      ["error edit-leaks"],
      ["`q`", "role `a`"],
    ],
    [
      "leaks a whole role once, although a Ref still points at it",
      role() + contrib("RolePolicyAttachment", "s3", { roleNameRef: { name: "reports" }, policyArn: FULL }),
      role({}, externalName("fresh")) +
        contrib("RolePolicyAttachment", "s3", { roleNameRef: { name: "reports" }, policyArn: FULL }),
      ["error edit-leaks"],
      ["`reports`", "AmazonS3FullAccess"],
    ],
    [
      "leaks through a Ref that always resolves",
      byRef("writer", { resolve: "Always" }),
      byRef("reader", { resolve: "Always" }),
      ["error edit-leaks"],
      ["writer"],
    ],
    [
      "leaks a bucket policy",
      object("s3.aws.crossplane.io", "BucketPolicy", "p", { bucketName: "logs", rawPolicy: JSON.stringify(S3_POLICY) }),
      object("s3.aws.crossplane.io", "BucketPolicy", "p", {
        bucketName: "other",
        rawPolicy: JSON.stringify(S3_POLICY).replace("logs", "other"),
      }),
      ["error edit-leaks"],
      ["`logs`"],
    ],
    [
      "is silent when another object declares the old pair",
      attach(FULL) + contrib("RolePolicyAttachment", "t", { roleName: "reports", policyArn: FULL }),
      attach(READ) + contrib("RolePolicyAttachment", "t", { roleName: "reports", policyArn: FULL }),
      [],
    ],
    [
      "is silent when a literal becomes a Ref to the same value",
      role() + attach(FULL),
      role() + contrib("RolePolicyAttachment", "s3", { roleNameRef: { name: "reports" }, policyArn: FULL }),
      [],
    ],
    ["is silent when the external name only spells out the name", role(), role({}, externalName("reports")), []],
    ["is reported while the cloud has the old pair", attach(FULL), attach(READ), ["error edit-leaks"], [], live(FULL)],
    ["is silent when the old pair is already gone", attach(FULL), attach(READ), [], [], live()],
    ["is silent in manage, where Latchkey detaches it", attach(FULL), attach(READ), [], [], { mode: "manage" }],
  ]);
});

describe("an edit that is ignored or refused", () => {
  verdicts(AS_WRITTEN, [
    [
      "leaves a group's old policy and says that the new one is not attached",
      contrib("GroupPolicyAttachment", "a", { groupName: "g", policyArn: FULL }),
      contrib("GroupPolicyAttachment", "a", { groupName: "g", policyArn: READ }),
      ["error edit-ignored"],
      ["AmazonS3FullAccess", "`AmazonS3ReadOnlyAccess` on group `g` never reaches"],
    ],
    [
      "leaves the old member",
      contrib("GroupUserMembership", "a", { groupName: "g", userName: "leaver" }),
      contrib("GroupUserMembership", "a", { groupName: "g", userName: "joiner" }),
      ["error edit-ignored"],
      ["leaver"],
    ],
    [
      "leaves the old policy name, once",
      byRef("reader"),
      byRef("reader").replace('name: "reader"\n', 'name: "viewer"\n'),
      ["error edit-ignored"],
      ["`reader`"],
    ],
    [
      "leaves a bucket member",
      object("storage.gcp.upbound.io", "BucketIAMMember", "m", {
        bucket: "assets",
        role: "roles/storage.objectAdmin",
        member: "group:web@example.com",
      }),
      object("storage.gcp.upbound.io", "BucketIAMMember", "m", {
        bucket: "assets",
        role: "roles/storage.objectViewer",
        member: "group:web@example.com",
      }),
      ["error edit-refused"],
      ["objectAdmin"],
    ],
    [
      "takes a harmless edit down with it",
      upjetRole({ managedPolicyArns: [FULL, READ] }),
      upjetRole({ managedPolicyArns: [READ], path: "/team/" }),
      ["error edit-refused"],
      ["AmazonS3FullAccess", "`path`"],
    ],
    [
      "is invalid when it only widens",
      upjetLake(["SELECT"]),
      upjetLake(["SELECT", "INSERT"]),
      ["error immutable-field"],
      ["INSERT"],
    ],
    [
      "is silent when permissions are only reordered",
      upjetLake(["SELECT", "INSERT"]),
      upjetLake(["INSERT", "SELECT"]),
      [],
    ],
    [
      "is silent when a list of one becomes an object",
      upjetLake(["SELECT"], [{ databaseName: "sales", name: "orders" }]),
      upjetLake(["SELECT"]),
      [],
    ],
    ["is silent when the default path is spelled out", upjetRole(), upjetRole({ path: "/" }), []],
    [
      "warns under initProvider",
      upjetRole({}, { initProvider: { managedPolicyArns: [FULL, READ] } }),
      upjetRole({}, { initProvider: { managedPolicyArns: [READ] } }),
      ["warning retained"],
      ["initProvider", "AmazonS3FullAccess"],
    ],
    [
      "warns without the Update policy",
      upjetRole({ managedPolicyArns: [FULL, READ] }, { managementPolicies: ["Observe", "Create", "Delete"] }),
      upjetRole({ managedPolicyArns: [READ] }, { managementPolicies: ["Observe", "Create", "Delete"] }),
      ["warning retained"],
      ["AmazonS3FullAccess"],
    ],
    [
      "warns when ignore_changes hides a narrowed document",
      ...["s3:*", "s3:GetObject"].map((action) =>
        tf(
          "aws_iam_policy",
          "p",
          { name: "p", policy: encoded(allowing(action)) },
          "lifecycle { ignore_changes = all }",
        ),
      ),
      ["warning retained"],
      ["policy `p`", "still allows `s3:*`"],
    ],
    [
      "warns when ignore_changes hides a new grant",
      ...[[READ], [READ, FULL]].map((managed_policy_arns) =>
        tfRole("r", { managed_policy_arns }, "lifecycle { ignore_changes = [managed_policy_arns] }"),
      ),
      ["warning edit-without-effect"],
      ["AmazonS3FullAccess"],
    ],
    [
      "is silent when ignore_changes hides only a tag",
      ...["a", "b"].map((team) => tfRole("r", { tags: { team } }, "lifecycle { ignore_changes = [tags] }")),
      [],
    ],
    [
      "is silent when the implicit owners leave an ACL",
      acl({ role_entity: DEFAULT_ACL }),
      acl({ role_entity: DEFAULT_ACL.slice(1) }),
      [],
    ],
  ]);
});

describe("omitting a field", () => {
  const inline =
    'inline_policy {\nname = "purge"\npolicy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:DeleteObject", Resource = "*" }] })\n}';
  const settings = (more) => tf("aws_lakeformation_data_lake_settings", "s", { admins: [roleArn("admin")] }, more);
  verdicts(AS_WRITTEN, [
    [
      "leaves ACL entries",
      acl({ role_entity: [...DEFAULT_ACL, "READER:group-web@example.com"] }),
      acl({}),
      ["error field-unmanaged"],
      ["web@example.com"],
    ],
    [
      "leaves a grant option",
      lake(["SELECT"], ["SELECT"]),
      lake(["SELECT"]),
      ["error field-unmanaged"],
      ["to grant `SELECT`"],
    ],
    [
      "leaves Lake Formation defaults",
      settings(`create_table_default_permissions {\nprincipal = "${roleArn("all")}"\npermissions = ["ALL"]\n}`),
      settings(""),
      ["error field-unmanaged"],
      ["each new table"],
    ],
    [
      "leaves a key policy",
      tf("aws_kms_key", "k", {
        policy: encoded({
          ...S3_POLICY,
          Statement: [{ Effect: "Allow", Principal: { AWS: roleArn("ops") }, Action: "kms:*", Resource: "*" }],
        }),
      }),
      tf("aws_kms_key", "k"),
      ["error field-unmanaged"],
      ["key policy", "`kms:*` for `ops`"],
    ],
    [
      "leaves a late-initialised boundary",
      role({ permissionsBoundary: READ }),
      role(),
      ["error field-unmanaged"],
      ["boundary", "AmazonS3ReadOnlyAccess"],
    ],
    [
      "leaves upjet's inline policies",
      upjetRole({ inlinePolicy: [{ name: "purge", policy: JSON.stringify(allowing("s3:*")) }] }),
      upjetRole({ inlinePolicy: [] }),
      ["error field-unmanaged"],
      ["purge", "inlinePolicy: [{}]"],
    ],
    [
      "is silent for Terraform's boundary, which is removed",
      tfRole("r", { permissions_boundary: READ }),
      tfRole("r"),
      [],
    ],
    [
      "is silent when the grant moves to its own resource",
      tfRole("r", { managed_policy_arns: [FULL] }),
      tfRole("r") + tfAttachment("a", expression("aws_iam_role.r.name"), FULL),
      [],
    ],
    [
      "is silent when an exclusive resource removes it",
      tfRole("r", {}, inline),
      tfRole("r") + tf("aws_iam_role_policies_exclusive", "x", { role_name: "r", policy_names: [] }),
      [],
    ],
    [
      "is silent when the whole role goes",
      tfRole("r", { managed_policy_arns: [FULL] }, inline) + tfRole("other"),
      tfRole("other"),
      [],
    ],
    [
      "leaves the IAM default that base spelled out",
      settings('create_table_default_permissions {\nprincipal = "IAM_ALLOWED_PRINCIPALS"\npermissions = ["ALL"]\n}'),
      settings(""),
      ["error field-unmanaged"],
      ["IAM_ALLOWED_PRINCIPALS"],
    ],
    [
      "is only a note when it leaves the actor an administrator",
      settings(""),
      tf("aws_lakeformation_data_lake_settings", "s"),
      ["note field-unmanaged"],
      ["`admin`"],
      { actors: [roleArn("admin")] },
    ],
    [
      "is not blamed on an unrelated ignore_changes",
      tfRole("r", { managed_policy_arns: [FULL], tags: { a: "1" } }, "lifecycle { ignore_changes = [tags] }"),
      tfRole("r", { tags: { a: "2" } }, "lifecycle { ignore_changes = [tags] }"),
      ["error field-unmanaged"],
    ],
    ["is silent when the grant option is emptied", lake(["SELECT"], ["SELECT"]), lake(["SELECT"], []), []],
  ]);
});

describe("a deletion", () => {
  const exclusive = tf("aws_iam_role_policy_attachments_exclusive", "x", { role_name: "r", policy_arns: [FULL] });
  verdicts(AS_WRITTEN, [
    [
      "of an exclusive list revokes nothing",
      tfRole("r") + exclusive,
      tfRole("r"),
      ["error deletion-keeps"],
      ["AmazonS3FullAccess"],
    ],
    [
      "of an exclusive list is silent when attachments declare the same",
      tfAttachment("a", "r", FULL) + exclusive,
      tfAttachment("a", "r", FULL),
      [],
    ],
    [
      "of a predefined ACL leaves the bucket public",
      acl({ predefined_acl: "publicRead" }),
      acl(),
      ["error deletion-keeps"],
      ["allUsers"],
    ],
    ["of the default ACL is silent", acl({ predefined_acl: "projectPrivate" }), acl(), []],
    ["of an ACL list is silent", acl({ role_entity: [...DEFAULT_ACL, "READER:group-web@example.com"] }), acl(), []],
    [
      "with ABANDON warns",
      acl({ role_entity: ["READER:group-web@example.com"], deletion_policy: "ABANDON" }),
      acl(),
      ["warning retained"],
      ["ABANDON"],
    ],
    [
      "without the Delete policy warns",
      role() + attach(FULL, { managementPolicies: ["Observe", "Create", "Update"] }),
      role(),
      ["warning retained"],
    ],
    [
      "with Orphan and an explicit Delete is silent",
      role() + attach(FULL, { deletionPolicy: "Orphan", managementPolicies: ["Observe", "Create", "Delete"] }),
      role(),
      [],
    ],
    ["of an observer is silent", role() + attach(FULL, { managementPolicies: ["Observe"] }), role(), []],
    [
      "that hands over to Terraform is silent",
      { "a.yaml": attach(FULL, { deletionPolicy: "Orphan" }) },
      { "main.tf": tfAttachment("a", "reports", FULL) },
      [],
    ],
    [
      "of a whole root destroys nothing",
      { "a/main.tf": tfAttachment("a", "r", FULL) },
      {},
      ["warning retained"],
      ["root"],
    ],
    ["of a root that only moves is silent", { "a/main.tf": tfRole("r") }, { "b/main.tf": tfRole("r") }, []],
    [
      "with Orphan is not overridden in manage",
      role() + attach(FULL, { deletionPolicy: "Orphan" }),
      role(),
      ["warning retained"],
      [],
      { mode: "manage" },
    ],
  ]);
});
