/** A hazard and a safe look-alike for the upjet kinds whose services' own tests are written in Terraform. */
import { allowing, awsPolicy, externalName, object, roleArn, TRUST } from "../support/manifests.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const aws = (group, kind, fields, name = "a") =>
  object(`${group}.aws.upbound.io`, kind, name, { region: "eu-west-1", ...fields });
const gcp = (group, kind, fields) => object(`${group}.gcp.upbound.io`, kind, "example", fields);
const iam = (kind, name, fields) => object("iam.aws.upbound.io", kind, name, fields);

const ROLES =
  iam("Role", "admin", {
    assumeRolePolicy: JSON.stringify(TRUST),
    managedPolicyArns: [awsPolicy("AdministratorAccess")],
  }) + iam("Role", "app", { assumeRolePolicy: JSON.stringify(TRUST) });
const permissionSetArnRef = { name: "a" };
const sso = (kind, fields) => aws("ssoadmin", kind, { permissionSetArnRef, ...fields });
const SET =
  aws("ssoadmin", "PermissionSet", { name: "Ops" }) +
  sso("AccountAssignment", { principalType: "GROUP", principalId: "g-1", targetId: "123456789012" });
const POLICIES =
  iam("Policy", "all", { policy: JSON.stringify(allowing("*")) }) +
  iam("Policy", "logs", { policy: JSON.stringify(allowing("logs:PutLogEvents")) });
const DATASET = { project: "acme-data", datasetId: "sales" };
const [ANYONE, TEAM] = ["allAuthenticatedUsers", "group:data@example.com"];
const VIEWER = "roles/bigquery.dataViewer";
const GROUPS = ["g-1", "g-2"]
  .map((id) => object("identitystore.aws.upbound.io", "Group", id, { region: "eu-west-1" }, externalName(id)))
  .join("");
const policyFor = (Principal, Action) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Principal, Action, Resource: "*" }] });
const account = (name) => `${name}@acme-data.iam.gserviceaccount.com`;
const ADMIN_ACCOUNT = gcp("cloudplatform", "ProjectIAMMember", {
  project: "acme-data",
  role: "roles/resourcemanager.projectIamAdmin",
  member: `serviceAccount:${account("admin")}`,
});
const kept = aws("s3", "BucketPublicAccessBlock", { bucket: "ledger", blockPublicPolicy: true, skipDestroy: true });

/** Each is added to `base`, once with the hazardous value and once with the safe one. */
const ADDED = [
  [
    "GroupMembership",
    SET + sso("ManagedPolicyAttachment", { managedPolicyArn: awsPolicy("AdministratorAccess") }) + GROUPS,
    (groupId) => aws("identitystore", "GroupMembership", { groupId, memberId: "u-1" }),
    ["g-1", "g-2"],
    "warning escalation",
  ],
  [
    "ResourcePolicy of CloudWatch Logs",
    "",
    (Principal) =>
      aws("cloudwatchlogs", "ResourcePolicy", {
        policyDocument: policyFor(Principal, "logs:PutLogEvents"),
      }),
    ["*", { Service: "es.amazonaws.com" }],
    "warning public-access",
  ],
  [
    "Workflow",
    ADMIN_ACCOUNT,
    (name) =>
      gcp("workflows", "Workflow", { project: "acme-data", region: "europe-west2", serviceAccount: account(name) }),
    ["admin", "etl"],
    "warning escalation",
  ],
  [
    "ServiceAccountIAMMember",
    ADMIN_ACCOUNT,
    (name) =>
      gcp("cloudplatform", "ServiceAccountIAMMember", {
        serviceAccountId: `projects/acme-data/serviceAccounts/${account(name)}`,
        role: "roles/iam.serviceAccountTokenCreator",
        member: TEAM,
      }),
    ["admin", "etl"],
    "warning escalation",
  ],
  [
    "AccessPolicyAssociation",
    aws("eks", "AccessEntry", { clusterName: "main", principalArn: roleArn("app") }),
    (name) =>
      aws("eks", "AccessPolicyAssociation", {
        clusterName: "main",
        principalArnRef: { name: "a" },
        policyArn: `arn:aws:eks::aws:cluster-access-policy/${name}`,
        accessScope: { type: "cluster" },
      }),
    ["AmazonEKSClusterAdminPolicy", "AmazonEKSViewPolicy"],
    "warning escalation",
  ],
  [
    "PodIdentityAssociation",
    ROLES,
    (name) =>
      aws("eks", "PodIdentityAssociation", {
        clusterName: "main",
        namespace: "jobs",
        serviceAccount: "etl",
        roleArnRef: { name },
      }),
    ["admin", "app"],
    "warning escalation",
  ],
  [
    "PermissionSetInlinePolicy",
    SET,
    (action) => sso("PermissionSetInlinePolicy", { inlinePolicy: JSON.stringify(allowing(action)) }),
    ["*", "logs:PutLogEvents"],
    "warning escalation",
  ],
  [
    "CustomerManagedPolicyAttachment",
    SET + POLICIES,
    (name) => sso("CustomerManagedPolicyAttachment", { customerManagedPolicyReference: { policyNameRef: { name } } }),
    ["all", "logs"],
    "warning escalation",
  ],
  [
    "DatasetIAMBinding",
    "",
    (member) => gcp("bigquery", "DatasetIAMBinding", { ...DATASET, role: VIEWER, members: [member] }),
    [ANYONE, TEAM],
    "warning public-access",
  ],
  [
    "DatasetIAMPolicy",
    "",
    (member) =>
      gcp("bigquery", "DatasetIAMPolicy", {
        ...DATASET,
        policyData: JSON.stringify({ bindings: [{ role: VIEWER, members: [member] }] }),
      }),
    [ANYONE, TEAM],
    "warning public-access",
  ],
];

const boundary = (name) =>
  SET + sso("PermissionsBoundaryAttachment", { permissionsBoundary: { managedPolicyArn: awsPolicy(name) } });
const profile = (role, path) => ROLES + iam("InstanceProfile", "web", { role, path });
const pool = (project, displayName) => gcp("iam", "WorkloadIdentityPool", { project, displayName });
const role = (roleId, title) =>
  gcp("cloudplatform", "OrganizationIAMCustomRole", {
    orgId: "1234",
    roleId,
    title,
    permissions: ["storage.objects.get"],
  });
const secret = (name, description) =>
  aws("secretsmanager", "Secret", { name, description }) +
  aws("secretsmanager", "SecretPolicy", {
    secretArnRef: { name: "a" },
    policy: policyFor({ AWS: roleArn("app") }, "secretsmanager:GetSecretValue"),
  });
const entry = (entity, role) => gcp("storage", "DefaultObjectAccessControl", { bucket: "site", entity, role });

/** A base, a hazardous head and a safe one. */
const EDITED = [
  ["Secret", secret("db", "a"), secret("orders", "a"), secret("db", "b"), "error edit-refused"],
  [
    "PermissionsBoundaryAttachment",
    boundary("SecurityAudit"),
    boundary("ReadOnlyAccess"),
    boundary("SecurityAudit") + iam("Role", "app", { assumeRolePolicy: JSON.stringify(TRUST) }),
    "error edit-refused",
  ],
  ["InstanceProfile", profile("app", "/"), profile("app", "/web/"), profile("admin", "/"), "error immutable-field"],
  ["WorkloadIdentityPool", pool("acme-data", "a"), pool("acme-web", "a"), pool("acme-data", "b"), "error edit-refused"],
  ["OrganizationIAMCustomRole", role("reader", "a"), role("viewer", "a"), role("reader", "b"), "error edit-refused"],
  [
    "DefaultObjectAccessControl",
    entry("domain-a.com", "OWNER"),
    entry("domain-b.com", "OWNER"),
    entry("domain-a.com", "READER"),
    "error edit-leaks",
  ],
];

verdicts(AS_WRITTEN, [
  ...ADDED.flatMap(([kind, base, declare, [hazard, safe], verdict]) => [
    [`${kind}: a hazard`, base, base + declare(hazard), verdict],
    [`${kind}: a safe one`, base, base + declare(safe)],
  ]),
  ...EDITED.flatMap(([kind, base, hazard, safe, verdict]) => [
    [`${kind}: a hazard`, base, hazard, verdict],
    [`${kind}: a safe edit`, base, safe],
  ]),
  ["`skipDestroy` keeps what is deleted", SET + kept, SET, "warning retained", ["`skipDestroy: true`"]],
]);
