/**
 * A hazard and a safe look-alike for the types that their services' tests only have as surroundings, or only one way.
 * In each row the change is to the type that the row names.
 */
import { describe } from "vitest";
import { awsPolicy, encoded, expression, externalName, object, roleArn, tf } from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const aws = (group, kind, fields, more = {}) =>
  object(`${group}.aws.upbound.io`, kind, "a", { region: "eu-west-1", ...fields }, more);
const gcp = (group, kind, fields, more = {}) =>
  object(`${group}.gcp.upbound.io`, kind, "example", { project: "acme-data", ...fields }, more);
const document = (Principal, Action, Resource = "*", Effect = "Allow") => ({
  Version: "2012-10-17",
  Statement: [{ Effect, Principal, Action, Resource }],
});
const text = (...statement) => JSON.stringify(document(...statement));
const APP = { AWS: roleArn("app") };
const TEAM = "group:data@example.com";
const [PUBLIC, REFUSED, ADMIN] = ["warning public-access", "error edit-refused", "warning escalation"];
const ORPHAN = { deletionPolicy: "Orphan" };

/** The type is added beside `rest`, with a hazardous value or a safe one. */
const added = (type, declare, [hazard, safe], verdict, rest = "") => [
  [`${type}: a hazard`, rest, rest + declare(hazard), verdict],
  [`${type}: a safe one`, rest, rest + declare(safe)],
];

/** The type goes from the first value to a hazardous one or a safe one. */
const edited = (type, declare, [was, hazard, safe], verdict, rest = "") => [
  [`${type}: a hazard`, rest + declare(was), rest + declare(hazard), verdict],
  [`${type}: a safe edit`, rest + declare(was), rest + declare(safe)],
];

/** The type is deleted under what depends on it, or along with that. */
const deleted = (type, own, dependent, verdict) => [
  [`${type}: deleted alone`, own + dependent, dependent, verdict],
  [`${type}: deleted with what is on it`, own + dependent, ""],
];

describe("Terraform", () => {
  const SET = expression("aws_ssoadmin_permission_set.s.arn");
  const set = (fields = {}) => tf("aws_ssoadmin_permission_set", "s", { name: "Ops", ...fields });
  const assigned = (principal_id = "g-1") =>
    tf("aws_ssoadmin_account_assignment", "a", {
      permission_set_arn: SET,
      principal_type: "GROUP",
      principal_id,
      target_id: ACCOUNT,
    });
  const managed = (name) =>
    tf("aws_ssoadmin_managed_policy_attachment", "m", { permission_set_arn: SET, managed_policy_arn: awsPolicy(name) });
  const boundary = (name) =>
    tf(
      "aws_ssoadmin_permissions_boundary_attachment",
      "b",
      { permission_set_arn: SET },
      `permissions_boundary { managed_policy_arn = "${awsPolicy(name)}" }`,
    );
  const auth = (type) => (role) =>
    tf(
      type,
      "auth",
      { data: expression(`{ mapRoles = yamlencode([{ rolearn = "${roleArn(role)}", groups = ["system:nodes"] }]) }`) },
      'metadata { name = "aws-auth" }',
    );
  const nodes = (role) =>
    tf("aws_eks_node_group", "n", { cluster_name: "main", node_group_name: "a", node_role_arn: roleArn(role) });
  const fargate = (role) =>
    tf("aws_eks_fargate_profile", "f", {
      cluster_name: "main",
      fargate_profile_name: "a",
      pod_execution_role_arn: roleArn(role),
    });
  const user = (name) => tf("aws_iam_user", name, { name });
  const block = (on) =>
    tf("aws_s3_bucket_public_access_block", "b", {
      bucket: "site",
      restrict_public_buckets: on,
      block_public_acls: true,
    });
  const site = tf("aws_s3_bucket_policy", "p", {
    bucket: "site",
    policy: encoded(document("*", "s3:GetObject", "arn:aws:s3:::site/*")),
  });
  const pool = (id, label = "second") =>
    tf("google_iam_workload_identity_pool", label, { project: "acme-data", workload_identity_pool_id: id });
  const imported = `import {\nto = aws_identitystore_group.g\nid = "d-1/g-1"\n}\n${tf("aws_identitystore_group", "g", { identity_store_id: "d-1", display_name: "Ops" })}`;
  const member = tf("aws_identitystore_group_membership", "m", { group_id: "g-1", member_id: "u-1" });
  const KEPT = "lifecycle { prevent_destroy = true }";

  verdicts({}, [
    ...deleted(
      "aws_cloudwatch_log_destination",
      tf("aws_cloudwatch_log_destination", "d", { name: "central" }),
      tf("aws_cloudwatch_log_destination_policy", "p", {
        destination_name: "central",
        access_policy: encoded(document(APP, "logs:PutSubscriptionFilter")),
      }),
      "error still-declared",
    ),
    ...added(
      "aws_eks_node_group",
      nodes,
      ["other", "nodes"],
      "warning undeclared-stripped",
      auth("kubernetes_config_map_v1_data")("nodes"),
    ),
    ...added(
      "aws_eks_fargate_profile",
      fargate,
      ["other", "nodes"],
      "warning undeclared-stripped",
      auth("kubernetes_config_map_v1_data")("nodes"),
    ),
    ...["kubernetes_config_map", "kubernetes_config_map_v1"].flatMap((type) =>
      added(type, auth(type), ["other", "nodes"], "warning undeclared-stripped", nodes("nodes")),
    ),
    ...["aws_iam_access_key", "aws_iam_user_login_profile"].flatMap((type) => [
      [`${type}: for a user that goes`, user("old"), tf(type, "c", { user: "old" }), "error missing-object"],
      [`${type}: for one that stays`, user("old"), user("old") + tf(type, "c", { user: "old" })],
    ]),
    ...edited(
      "aws_ssoadmin_permission_set",
      (fields) => tf("aws_ssoadmin_permission_set", "s", { name: "Ops", ...fields }, KEPT),
      [{}, { name: "Other" }, { description: "Operators" }],
      "error delete-conflict",
    ),
    ...added(
      "aws_ssoadmin_managed_policy_attachment",
      managed,
      ["AdministratorAccess", "SecurityAudit"],
      ADMIN,
      set() + assigned(),
    ),
    ...edited(
      "aws_ssoadmin_permissions_boundary_attachment",
      boundary,
      ["SecurityAudit", "AdministratorAccess", "ReadOnlyAccess"],
      ADMIN,
      set() + assigned() + managed("AdministratorAccess"),
    ),
    ...deleted("aws_identitystore_group", imported, member, "error still-declared"),
    ...edited(
      "aws_s3_bucket_public_access_block",
      block,
      [false, true, undefined],
      "warning public-access-prevention",
      site,
    ),
    ...added(
      "google_iam_workload_identity_pool",
      pool,
      ["ci-pool", "cd-pool"],
      "error already-exists",
      pool("ci-pool", "first"),
    ),
    ...added(
      "google_organization_iam_custom_role",
      (permission) =>
        tf("google_organization_iam_custom_role", "r", {
          org_id: "1",
          role_id: "reader",
          title: "Reader",
          permissions: [permission],
        }),
      ["storage.objects.*", "storage.objects.get"],
      "error bad-field",
    ),
  ]);
});

describe("upjet", () => {
  const sso = (kind, fields, more = {}) =>
    aws("ssoadmin", kind, { permissionSetArnRef: { name: "a" }, ...fields }, more);
  const set = (fields = {}) => aws("ssoadmin", "PermissionSet", { name: "Ops", ...fields });
  const assigned = sso("AccountAssignment", { principalType: "GROUP", principalId: "g-1", targetId: ACCOUNT });
  const managed = (name) => sso("ManagedPolicyAttachment", { managedPolicyArn: awsPolicy(name) });
  const boundary = (name) =>
    sso("PermissionsBoundaryAttachment", { permissionsBoundary: { managedPolicyArn: awsPolicy(name) } });
  const user = object("iam.aws.upbound.io", "User", "old", {});
  const objectAcl = (kind, fields) =>
    object("storage.gcp.upbound.io", kind, "x", { bucket: "site", object: "a", ...fields });
  const control = aws("organizations", "Policy", { name: "guard", content: text(undefined, "iam:*", "*", "Deny") });
  const bucketPolicy = (Principal) =>
    aws("s3", "BucketPolicy", { bucket: "site", policy: text(Principal, "s3:GetObject", "arn:aws:s3:::site/*") });
  const account = gcp("cloudplatform", "ServiceAccount", {});
  const EMAIL = "example@acme-data.iam.gserviceaccount.com";
  const GONE = "warning still-declared";

  verdicts({ ...AS_WRITTEN, actors: [roleArn("deployer")] }, [
    ...added(
      "Dataset",
      (specialGroup) =>
        gcp("bigquery", "Dataset", {
          access: [
            { role: "OWNER", specialGroup: "projectOwners" },
            { role: "READER", specialGroup },
          ],
        }),
      ["allAuthenticatedUsers", "projectReaders"],
      PUBLIC,
    ),
    ...added(
      "DatasetIAMMember",
      (member) =>
        gcp("bigquery", "DatasetIAMMember", { datasetId: "sales", role: "roles/bigquery.dataViewer", member }),
      ["allAuthenticatedUsers", TEAM],
      PUBLIC,
    ),
    ...added(
      "ProjectIAMCustomRole",
      (permission) => gcp("cloudplatform", "ProjectIAMCustomRole", { title: "Reader", permissions: [permission] }),
      ["storage.objects.*", "storage.objects.get"],
      "error bad-field",
    ),
    ...added(
      "ProjectIAMMember",
      (role) => gcp("cloudplatform", "ProjectIAMMember", { role, member: TEAM }),
      ["roles/owner", "roles/viewer"],
      "warning administrator",
    ),
    ...edited(
      "ServiceAccount",
      (fields) => gcp("cloudplatform", "ServiceAccount", fields),
      [{}, { project: "acme-web" }, { displayName: "Web" }],
      REFUSED,
    ),
    ...edited(
      "ServiceAccountKey",
      (fields) =>
        fields
          ? object("cloudplatform.gcp.upbound.io", "ServiceAccountKey", "k", { serviceAccountId: EMAIL, ...fields })
          : "",
      [{}, { serviceAccountId: `other-${EMAIL}` }, undefined],
      REFUSED,
      account,
    ),
    ...added(
      "ObjectACL",
      (entity) => objectAcl("ObjectACL", { roleEntity: [`READER:${entity}`] }),
      ["allUsers", "group-web@example.com"],
      PUBLIC,
    ),
    ...added(
      "ObjectAccessControl",
      (entity) => objectAcl("ObjectAccessControl", { role: "READER", entity }),
      ["allUsers", "group-web@example.com"],
      PUBLIC,
    ),
    ...["AccessKey", "UserLoginProfile"].flatMap((kind) => [
      [
        `${kind}: orphaned`,
        user + object("iam.aws.upbound.io", kind, "c", { user: "old" }, ORPHAN),
        user,
        "warning retained",
      ],
      [`${kind}: deleted`, user + object("iam.aws.upbound.io", kind, "c", { user: "old" }), user],
    ]),
    ...deleted(
      "Destination",
      aws("cloudwatchlogs", "Destination", {}),
      aws("cloudwatchlogs", "DestinationPolicy", { accessPolicy: text(APP, "logs:PutSubscriptionFilter") }),
      GONE,
    ),
    ...deleted(
      "Domain",
      aws("opensearch", "Domain", { domainName: "search" }),
      aws("opensearch", "DomainPolicy", { domainName: "search", accessPolicies: text(APP, "es:ESHttpGet") }),
      GONE,
    ),
    ...deleted(
      "Group",
      aws("identitystore", "Group", { displayName: "Ops" }, externalName("g-1")),
      aws("identitystore", "GroupMembership", { groupId: "g-1", memberId: "u-1" }),
      GONE,
    ),
    ...added(
      "Key",
      (Principal) => aws("kms", "Key", { policy: text(Principal, "kms:*") }),
      ["*", { AWS: `arn:aws:iam::${ACCOUNT}:root` }],
      PUBLIC,
    ),
    ...edited(
      "Resource",
      (fields) =>
        fields ? aws("lakeformation", "Resource", { arn: "arn:aws:s3:::lake", roleArn: roleArn("a"), ...fields }) : "",
      [{}, { roleArn: roleArn("b") }, undefined],
      REFUSED,
    ),
    ...added(
      "FunctionURL",
      (authorizationType) => aws("lambda", "FunctionURL", { functionName: "api", authorizationType }),
      ["NONE", "AWS_IAM"],
      PUBLIC,
    ),
    ...added(
      "PolicyAttachment",
      (targetId) => aws("organizations", "PolicyAttachment", { policyIdRef: { name: "a" }, targetId }),
      [ACCOUNT, "222222222222"],
      "warning iam-lockout",
      control,
    ),
    ...added(
      "BucketACL",
      (acl) => aws("s3", "BucketACL", { bucket: "site", acl }),
      ["public-read", "log-delivery-write"],
      PUBLIC,
    ),
    ...added("BucketPolicy", bucketPolicy, ["*", APP], PUBLIC),
    ...added(
      "BucketPublicAccessBlock",
      (on) =>
        aws("s3", "BucketPublicAccessBlock", { bucket: "site", restrictPublicBuckets: on, blockPublicAcls: true }),
      [true, false],
      "warning public-access-prevention",
      bucketPolicy("*"),
    ),
    ...added(
      "QueuePolicy",
      (Principal) =>
        aws("sqs", "QueuePolicy", {
          queueUrl: `https://sqs.eu-west-1.amazonaws.com/${ACCOUNT}/jobs`,
          policy: text(Principal, "sqs:SendMessage"),
        }),
      ["*", APP],
      PUBLIC,
    ),
    ...edited("PermissionSet", set, [{}, { name: "Other" }, { description: "Operators" }], "error immutable-field"),
    ...added("ManagedPolicyAttachment", managed, ["AdministratorAccess", "SecurityAudit"], ADMIN, set() + assigned),
    ...added(
      "AccountAssignment",
      (name) => managed(name) + assigned,
      ["AdministratorAccess", "SecurityAudit"],
      ADMIN,
      set(),
    ),
    [
      "PermissionsBoundaryAttachment: deleted",
      set() + assigned + managed("AdministratorAccess") + boundary("SecurityAudit"),
      set() + assigned + managed("AdministratorAccess"),
      ADMIN,
    ],
    [
      "PermissionsBoundaryAttachment: added",
      set() + assigned + managed("AdministratorAccess"),
      set() + assigned + managed("AdministratorAccess") + boundary("SecurityAudit"),
    ],
  ]);
});
