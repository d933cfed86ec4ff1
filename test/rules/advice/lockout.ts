import { awsPolicy, expression, roleArn, tf } from "../../support/manifests.ts";
import {
  acl,
  allow,
  arn,
  attach,
  bucketPolicy,
  DEPLOYER,
  deny,
  inline,
  key,
  OWN_KEY,
  policy,
  projectMember,
  ROBOT,
  role,
  S3,
  trustsTokens,
  wholePolicy,
} from "../terraform.ts";
import { GOOGLE_BUCKET, lakeAdmins, removed, step, TEAMS } from "./manifests.ts";

const AS_DEPLOYER = { actors: [DEPLOYER] };
const AS_ROBOT = { actors: [ROBOT], config: { projectRoles: { [ROBOT]: ["roles/editor"] } } };
const robot = `serviceAccount:${ROBOT}`;
const byAnother = (files, actor) => step(files, { options: { actors: [actor] } });

const deployer = (...statements) => role("deployer") + inline("deployer", "own", ...statements);
const ADMIN = allow("iam:*");
const WRITES = ["iam:PutRolePolicy", "iam:AttachRolePolicy"];
const bounded = (...actions) =>
  policy("limit", allow(actions)) +
  role("deployer", undefined, { permissions_boundary: arn("policy/limit") }) +
  inline("deployer", "own", ADMIN);
const [oldGrant, newGrant] = ["own", "next"].map((name) => inline("deployer", name, ADMIN));
const pipeline = (...repositories) =>
  role("deployer", [trustsTokens({ sub: repositories.map((name) => `repo:acme/${name}:ref:refs/heads/main`) })]);
const denyAll = (Resource, Condition = undefined, Action = "s3:*") =>
  bucketPolicy(deny(Action, Resource, { Principal: "*", Condition }));
const EXEMPT = { ArnNotLike: { "aws:PrincipalArn": DEPLOYER } };
const forApp = allow("kms:*", "*", { Principal: { AWS: roleArn("app") } });
const forDeployer = (...actions) => allow(actions, "*", { Principal: { AWS: DEPLOYER } });
const KEY_READS = ["kms:Describe*", "kms:Get*", "kms:List*"];
const queue = (Action, Condition = undefined) =>
  tf("aws_sqs_queue_policy", "jobs", {
    queue_url: "https://sqs.eu-west-1.amazonaws.com/123456789012/jobs",
    policy: JSON.stringify({ Version: "2012-10-17", Statement: [deny(Action, "*", { Principal: "*", Condition })] }),
  });
const withAcl = (fields) => GOOGLE_BUCKET + acl(fields);
const OWNERS = { "roles/storage.legacyBucketOwner": "projectOwner:acme-data" };
const projectAdmin = projectMember("roles/resourcemanager.projectIamAdmin", robot);
const viewer = projectMember("roles/viewer", robot);

const awsAuth = (...names) => {
  const roles = names.map((name) => ({ rolearn: roleArn(name), groups: ["system:masters"] }));
  const data = expression(`{ mapRoles = yamlencode(${JSON.stringify(roles)}) }`);
  return tf(
    "kubernetes_config_map_v1_data",
    "auth",
    { data },
    'metadata {\nname = "aws-auth"\nnamespace = "kube-system"\n}',
  );
};
const IN_CLUSTER = { cluster_name: "main", principal_arn: DEPLOYER };
const accessEntry =
  tf("aws_eks_access_entry", "deployer", IN_CLUSTER) +
  tf(
    "aws_eks_access_policy_association",
    "deployer",
    { ...IN_CLUSTER, policy_arn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy" },
    'access_scope {\ntype = "cluster"\n}',
  );

export const LOCKOUT = [
  [
    "the actor leaves `aws-auth`",
    "cluster-lockout",
    awsAuth("ops", "deployer"),
    awsAuth("ops"),
    {
      "Keep its access": awsAuth("ops", "deployer"),
      "give it an access entry with the same rights first": [
        awsAuth("ops", "deployer") + accessEntry,
        awsAuth("ops") + accessEntry,
      ],
    },
    AS_DEPLOYER,
  ],
  [
    "a private ACL",
    "bucket-lockout",
    withAcl({ predefined_acl: "projectPrivate" }),
    withAcl({ predefined_acl: "private" }),
    {
      [`\`role_entity = ["OWNER:project-owners-PROJECT_NUMBER", "OWNER:project-editors-PROJECT_NUMBER", "READER:project-viewers-PROJECT_NUMBER", "OWNER:user-${ROBOT}"]\``]:
        withAcl({ role_entity: [...TEAMS, `OWNER:user-${ROBOT}`] }),
    },
    AS_ROBOT,
  ],
  [
    "a whole policy",
    "bucket-lockout",
    GOOGLE_BUCKET,
    GOOGLE_BUCKET + wholePolicy(OWNERS),
    {
      "Give the actor `roles/storage.admin` on the bucket":
        GOOGLE_BUCKET + wholePolicy({ ...OWNERS, "roles/storage.admin": robot }),
    },
    AS_ROBOT,
  ],
  [
    "a whole policy is deleted",
    "bucket-lockout",
    GOOGLE_BUCKET + wholePolicy({ "roles/storage.admin": robot }),
    GOOGLE_BUCKET,
    {
      "let go of this one without destroying it": step(
        GOOGLE_BUCKET + removed("google_storage_bucket_iam_policy.assets"),
        { raises: ["warning retained"] },
      ),
    },
    AS_ROBOT,
  ],
  [
    "a project role is dropped",
    "google-iam-lockout",
    projectAdmin + viewer,
    viewer,
    {
      "Keep a role such as `roles/resourcemanager.projectIamAdmin`": projectAdmin + viewer,
      "have another identity apply this": byAnother(viewer, "admin@example.com"),
    },
    { actors: [ROBOT] },
  ],
  [
    "the list leaves the actor out",
    "lake-admin-lockout",
    lakeAdmins("deployer", "analyst"),
    lakeAdmins("analyst"),
    { "List its full ARN in `admins`": lakeAdmins("analyst", "deployer") },
    AS_DEPLOYER,
  ],
  [
    "the settings are deleted",
    "lake-admin-lockout",
    lakeAdmins("deployer"),
    "",
    { "stop managing them without deleting them": removed("aws_lakeformation_data_lake_settings.lake") },
    AS_DEPLOYER,
  ],
  [
    "its rights are narrowed",
    "iam-lockout",
    deployer(ADMIN),
    deployer(allow("iam:Get*")),
    {
      "Keep a statement that allows it `iam:PutRolePolicy` and `iam:AttachRolePolicy`": deployer(
        allow(["iam:Get*", ...WRITES]),
      ),
      "have another identity apply this": byAnother(deployer(allow("iam:Get*")), roleArn("admin")),
    },
    AS_DEPLOYER,
  ],
  [
    "it is denied",
    "iam-lockout",
    deployer(ADMIN),
    deployer(ADMIN, deny("iam:*")),
    {
      "Leave `iam:PutRolePolicy` and `iam:AttachRolePolicy` out of the deny": deployer(
        ADMIN,
        deny(["iam:Create*", "iam:Delete*", "iam:Detach*", "iam:Update*"]),
      ),
    },
    AS_DEPLOYER,
  ],
  [
    "AWS's own policy denies it",
    "iam-lockout",
    deployer(ADMIN),
    deployer(ADMIN) + attach("deployer", awsPolicy("AWSDenyAll")),
    { "Keep `AWSDenyAll` off it": deployer(ADMIN) },
    AS_DEPLOYER,
  ],
  [
    "its boundary is narrowed",
    "iam-lockout",
    bounded("iam:*"),
    bounded("s3:*"),
    { "Allow `iam:PutRolePolicy` and `iam:AttachRolePolicy` in its boundary too": bounded("s3:*", ...WRITES) },
    AS_DEPLOYER,
  ],
  [
    "its only grant is swapped",
    "iam-lockout",
    role("deployer") + oldGrant,
    role("deployer") + newGrant,
    {
      "Add the new grant in one change and remove the old in the next": [
        role("deployer") + oldGrant + newGrant,
        role("deployer") + newGrant,
      ],
    },
    AS_DEPLOYER,
  ],
  [
    "it is deleted",
    "iam-lockout",
    role("deployer"),
    role("next"),
    {
      "Create the new identity first and switch to it": [
        role("deployer") + role("next"),
        byAnother(role("next"), roleArn("next")),
      ],
    },
    AS_DEPLOYER,
  ],
  [
    "the pipeline's subject is replaced",
    "trust-lockout",
    pipeline("infra"),
    pipeline("platform"),
    // Removing the old subject later warns again, since nothing shows that the pipeline has switched.
    { "Admit the new caller beside the old": pipeline("infra", "platform") },
    AS_DEPLOYER,
  ],
  [
    "a bucket denies everyone",
    "resource-policy-lockout",
    "",
    denyAll([S3, `${S3}/*`]),
    {
      "Exempt the actor with `ArnNotLike` on `aws:PrincipalArn`": denyAll([S3, `${S3}/*`], EXEMPT),
      "deny only object actions": denyAll(`${S3}/*`, undefined, "s3:GetObject"),
    },
    AS_DEPLOYER,
  ],
  [
    "a queue denies everyone",
    "resource-policy-lockout",
    "",
    queue("sqs:*"),
    {
      "Exempt the actor": queue("sqs:*", EXEMPT),
      "deny only actions on messages": queue(["sqs:SendMessage", "sqs:ReceiveMessage"]),
    },
    AS_DEPLOYER,
  ],
  [
    "a key allows only another role",
    "resource-policy-lockout",
    key(OWN_KEY),
    key(forApp),
    {
      "Allow `kms:*` to the account": key(forApp, OWN_KEY),
      "`kms:PutKeyPolicy`, `kms:Describe*`, `kms:Get*` and `kms:List*` to the actor": key(
        forApp,
        forDeployer("kms:PutKeyPolicy", ...KEY_READS),
      ),
    },
    AS_DEPLOYER,
  ],
  [
    "a key allows no reads",
    "resource-policy-lockout",
    key(OWN_KEY),
    key(forDeployer("kms:PutKeyPolicy")),
    {
      "Allow the actor `kms:GetKeyPolicy`, `kms:DescribeKey`, `kms:GetKeyRotationStatus` and `kms:ListResourceTags`":
        key(
          forDeployer(
            "kms:PutKeyPolicy",
            "kms:GetKeyPolicy",
            "kms:DescribeKey",
            "kms:GetKeyRotationStatus",
            "kms:ListResourceTags",
          ),
        ),
    },
    AS_DEPLOYER,
  ],
];
