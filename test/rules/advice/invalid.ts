import { iamEntry } from "../../../src/services/aws/iam/model.ts";
import {
  awsPolicy,
  expression,
  ownPolicy,
  pinned,
  roleArn,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
} from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import {
  acl,
  allow,
  arn,
  attach,
  bucket,
  bucketMember,
  bucketPolicy,
  DEPLOYER,
  document,
  inline,
  policy,
  role,
  S3,
  trusts,
} from "../terraform.ts";
import {
  GOOGLE_BUCKET,
  issuer,
  lakeGrant,
  lifecycle,
  liveRole,
  moved,
  ORDERS,
  publicBlock,
  READ,
  removed,
  step,
  TEAMS,
  upjetRole,
} from "./manifests.ts";

const app = tfRole("app");
const MANAGE = { mode: "manage" };
const PUBLIC = { raises: ["warning public-access"] };
const WEB = "group:web@example.com";
const VIEWER = "roles/storage.objectViewer";

/** A new resource that is wrong, and what the advice makes of it. */
const corrected = (rule, [advice, wrong, right], base = "") => [
  advice,
  rule,
  base,
  base + wrong,
  { [advice]: base + right },
];
const columns = (fields) => `table_with_columns {\ndatabase_name = "sales"\nname = "orders"\n${fields}\n}`;
const BAD_FIELDS = [
  ["Add it", tf("aws_iam_role", "app", { name: "app" }), app],
  ["Give it one value", tfAttachment("a", ["app"], READ), tfAttachment("a", "app", READ)],
  ["Put it in brackets", tfRole("app", { managed_policy_arns: READ }), tfRole("app", { managed_policy_arns: [READ] })],
  [
    "List plain values",
    tfRole("app", { managed_policy_arns: [[READ]] }),
    tfRole("app", { managed_policy_arns: [READ] }),
  ],
  ["Give the name alone", tfAttachment("a", roleArn("app"), READ), tfAttachment("a", "app", READ)],
  ["Use letters, digits and `+=,.@_-`", tfRole("app", { name: "my app" }), tfRole("app", { name: "my-app" })],
  ["Write it as `/team/`", tfRole("app", { path: "team" }), tfRole("app", { path: "/team/" })],
  [
    "Give 3600 to 43200 seconds",
    tfRole("app", { max_session_duration: 60 }),
    tfRole("app", { max_session_duration: 3600 }),
  ],
  ["Give the issuer's plain URL", issuer({ url: "https://ci.example.com?a=b" }), issuer({})],
  [
    "List the columns",
    lakeGrant("a", ["SELECT"], columns("")),
    lakeGrant("a", ["SELECT"], columns('column_names = ["id"]')),
  ],
  ["set the wildcard", lakeGrant("a", ["SELECT"], columns("")), lakeGrant("a", ["SELECT"], columns("wildcard = true"))],
];
const BAD_ACLS = [
  [
    "Use `READER`, `WRITER` or `OWNER`",
    acl({ role_entity: [...TEAMS, `READ:${WEB}`] }),
    acl({ role_entity: [...TEAMS, "READER:group-web@example.com"] }),
  ],
  ["Use one such as `projectPrivate`", acl({ predefined_acl: "team" }), acl({ predefined_acl: "projectPrivate" })],
  ["Keep one of the two", acl({ predefined_acl: "projectPrivate", role_entity: TEAMS }), acl({ role_entity: TEAMS })],
];
const SOME_COLUMNS = columns('column_names = ["id"]');
const BUT_COLUMNS = columns('wildcard = true\nexcluded_column_names = ["card"]');
const OPTION = { permissions_with_grant_option: ["SELECT"] };
const WRONG_PERMISSIONS = [
  [
    "Grant `SELECT` on a target that takes it",
    lakeGrant("a", ["SELECT"], 'database {\nname = "sales"\n}'),
    lakeGrant("a", ["SELECT"]),
  ],
  [
    "List the included columns",
    lakeGrant("a", ["SELECT"], BUT_COLUMNS, OPTION),
    lakeGrant("a", ["SELECT"], SOME_COLUMNS, OPTION),
  ],
  ["drop the option", lakeGrant("a", ["SELECT"], BUT_COLUMNS, OPTION), lakeGrant("a", ["SELECT"], BUT_COLUMNS)],
  [
    "Add `SELECT` to the permissions",
    lakeGrant("a", ["INSERT"], ORDERS, OPTION),
    lakeGrant("a", ["INSERT", "SELECT"], ORDERS, OPTION),
  ],
  [
    "Keep one of the two",
    lakeGrant("a", ["SELECT"], SOME_COLUMNS) + lakeGrant("b", ["INSERT"]),
    lakeGrant("b", ["INSERT"]),
  ],
  [
    "such as `roles/storage.objectViewer`",
    bucket() + bucketMember("roles/viewer", WEB),
    bucket() + bucketMember(VIEWER, WEB),
  ],
];

const FIRST = lifecycle("create_before_destroy = true");
const described = (description, more = FIRST, names = { name: "p" }) =>
  tf("aws_iam_policy", "p", { ...names, description, policy: document(allow("sqs:SendMessage")) }, more);
const adopted = (to) => `import {\nto = ${to}\nid = "app"\n}\n`;
const roots = (a, b) => ({ "a/main.tf": pinned("aws", "5.90.0") + a, "b/main.tf": pinned("aws", "5.90.0") + b });
const listing = (...arns) => tfRole("app", { managed_policy_arns: arns });
const P_ARN = expression("aws_iam_policy.p.arn");
const PROTECTED = lifecycle("prevent_destroy = true");
const peer = (name, other) => role(name, [trusts({ AWS: other })]);
const numbered = (count) => Array.from({ length: count }, (_, index) => index);
const attached = (count) =>
  app +
  numbered(count)
    .map((index) => attach("app", ownPolicy(`p${index}`)))
    .join("");
const objects = (from, count) =>
  numbered(count).map((index) => `arn:aws:s3:::a-bucket-with-a-name-that-is-rather-long-${from + index}/*`);
const reads = (from, count) => allow("s3:GetObject", objects(from, count));
const forApp = (Resource) => bucketPolicy(allow("s3:GetObject", Resource, { Principal: { AWS: roleArn("app") } }));
const quotas = (most) =>
  [
    ["Roles", 1000],
    ["RolesQuota", most],
  ].map(([name, value]) => iamEntry("quota", ACCOUNT, "account", [name], value));
const deployer = (Resource) => role("deployer") + inline("deployer", "own", allow("iam:*", [DEPLOYER, Resource]));
const backend = 'terraform {\nbackend "s3" {}\n}\n';
const uniform = (isOn) => pinned("google", "7.33.0") + bucket({ uniform_bucket_level_access: isOn });
const webAcl = acl({ role_entity: [...TEAMS, "READER:group-web@example.com"] });
const webMember = bucketMember("roles/storage.legacyBucketReader", WEB);
const UNTIL = 'condition {\ntitle = "until"\nexpression = "request.time < timestamp(\'2030-01-01T00:00:00Z\')"\n}';
const prevention = (public_access_prevention) => bucket({ public_access_prevention });
const open = allow("s3:GetObject", `${S3}/*`, { Principal: "*" });
const logs = tf("aws_s3_bucket", "logs", { bucket: "logs" });
const waiting = tf("aws_s3_bucket_policy", "logs", {
  bucket: "logs",
  policy: document(open),
  depends_on: [expression("aws_s3_bucket_public_access_block.logs")],
});

const ownership = (name) =>
  tf("aws_s3_bucket_ownership_controls", "logs", { bucket: "logs" }, `rule {\nobject_ownership = "${name}"\n}`);
const logsAcl = tf("aws_s3_bucket_acl", "logs", { bucket: "logs", acl: "log-delivery-write" });

export const INVALID = [
  [
    "an S3 ACL where the owner is enforced",
    "uniform-access",
    ownership("BucketOwnerEnforced"),
    ownership("BucketOwnerEnforced") + logsAcl,
    { "use `BucketOwnerPreferred`": [ownership("BucketOwnerPreferred"), ownership("BucketOwnerPreferred") + logsAcl] },
  ],
  ...BAD_FIELDS.map((row) => corrected("bad-field", row)),
  ...BAD_ACLS.map((row) => corrected("bad-field", row, GOOGLE_BUCKET)),
  ...WRONG_PERMISSIONS.map((row) => corrected("wrong-permission", row)),
  corrected("malformed-policy", [
    "Correct the document",
    policy("p", allow("sqs:SendMessage", "*", { Effect: "allow" })),
    policy("p", allow("sqs:SendMessage")),
  ]),
  corrected(
    "missing-object",
    [`Use \`${READ}\``, attach("app", awsPolicy("service-role/AmazonS3ReadOnlyAccess")), attach("app", READ)],
    app,
  ),
  corrected(
    "missing-object",
    ["Check the name and its path", attach("app", awsPolicy("StorageReader")), attach("app", READ)],
    app,
  ),
  [
    "a role's path in Crossplane",
    "immutable-field",
    upjetRole(),
    upjetRole({ path: "/team/" }),
    {
      "Put the old value back": upjetRole(),
      "declare a new object with another name in the cloud": upjetRole() + upjetRole({ path: "/team/" }, "team-app"),
    },
  ],
  [
    "a role's path in `manage`",
    "immutable-field",
    app,
    tfRole("app", { path: "/team/" }),
    {
      "Put the old value back": app,
      "declare a second resource with a new name": app + tfRole("team", { path: "/team/" }),
    },
    MANAGE,
  ],
  [
    "a role's name in `manage`",
    "immutable-field",
    app,
    tfRole("app", { name: "next" }),
    { "Declare the new one as a second resource": [app + tfRole("next"), tfRole("next")] },
    MANAGE,
  ],
  [
    "the cloud lacks a role",
    "missing-object",
    "",
    inline("apq", "work", allow("sqs:SendMessage")),
    {
      "Check the name and path": inline("app", "work", allow("sqs:SendMessage")),
      "create it first": tfRole("apq") + inline("apq", "work", allow("sqs:SendMessage")),
    },
    { live: liveRole("app") },
  ],
  [
    "the change deletes the role",
    "missing-object",
    app,
    inline("app", "work", allow("sqs:SendMessage")),
    {
      "Keep it": app + inline("app", "work", allow("sqs:SendMessage")),
      "leave `aws_iam_role_policy.app_work` out": "",
    },
  ],
  [
    "the cloud has the name",
    "already-exists",
    "",
    app,
    {
      "Add an `import` block": app + adopted("aws_iam_role.app"),
      "choose another name": tfRole("app", { name: "other" }),
    },
    { live: liveRole("app") },
  ],
  [
    "a replacement is made first",
    "already-exists",
    described("one"),
    described("two"),
    { "Use `name_prefix`": described("two", FIRST, { name_prefix: "p" }), "drop that setting": described("two", "") },
  ],
  [
    "two resources have one name",
    "already-exists",
    app,
    app + tfRole("next", { name: "app" }),
    { "Give `aws_iam_role.next` another name in the cloud": app + tfRole("next"), "leave it out": app },
  ],
  [
    "a role gets a new label",
    "already-exists",
    app,
    tfRole("next", { name: "app" }),
    {
      "Add a `moved` block from `aws_iam_role.app` to `aws_iam_role.next`":
        tfRole("next", { name: "app" }) + moved("aws_iam_role.app", "aws_iam_role.next"),
    },
  ],
  [
    "a role goes to another root",
    "already-exists",
    roots(app, ""),
    roots("", app),
    {
      "drop it with a `removed` block that does not destroy. Add an `import` block": roots(
        removed("aws_iam_role.app"),
        app + adopted("aws_iam_role.app"),
      ),
    },
  ],
  [
    "a policy leaves a list as it is deleted",
    "delete-conflict",
    tfPolicy("p") + listing(P_ARN),
    listing(),
    { "Remove that in a change of its own": [tfPolicy("p") + listing(), listing()] },
  ],
  [
    "an attachment stays in `manage`",
    "delete-conflict",
    tfPolicy("p") + app + attach("app", ownPolicy("p")),
    app + attach("app", ownPolicy("p")),
    { "Remove it in this change": app },
    MANAGE,
  ],
  [
    "a boundary is deleted",
    "delete-conflict",
    tfPolicy("p") + tfRole("app", { permissions_boundary: ownPolicy("p") }),
    tfRole("app", { permissions_boundary: ownPolicy("p") }),
    {
      "in a change of its own": [
        tfPolicy("p") + tfRole("app", { permissions_boundary: READ }),
        tfRole("app", { permissions_boundary: READ }),
      ],
    },
  ],
  [
    "a protected policy is replaced",
    "delete-conflict",
    described("one", PROTECTED),
    described("two", PROTECTED),
    {
      "Undo the edit": described("one", PROTECTED),
      "lift the protection first": [described("one", ""), described("two", "")],
    },
  ],
  [
    "two roles name one another",
    "dependency-cycle",
    tfRole("a") + peer("b", "${aws_iam_role.a.arn}"),
    peer("a", "${aws_iam_role.b.arn}") + peer("b", "${aws_iam_role.a.arn}"),
    { "write out the value that it stands for": peer("a", roleArn("b")) + peer("b", "${aws_iam_role.a.arn}") },
  ],
  [
    "a root has remote state",
    "manage-refused",
    backend,
    backend + app,
    { "Use `review`": step(backend + app, { options: { mode: "review" } }), "remove the block": app },
    MANAGE,
  ],
  ["too many policies on a role", "quota", attached(20), attached(26), { "Merge or remove some": attached(20) }],
  [
    "too many roles",
    "quota",
    "",
    app,
    { "ask AWS to raise the quota": step(app, { options: { live: quotas(2000) } }) },
    { live: quotas(1000) },
  ],
  [
    "a long managed policy",
    "document-size",
    "",
    policy("p", reads(0, 150)),
    {
      "Shorten it": policy("p", reads(0, 50)),
      "move statements to a new managed policy": policy("p", reads(0, 75)) + policy("q", reads(75, 75)),
    },
  ],
  [
    "long inline policies",
    "document-size",
    app,
    app + inline("app", "work", reads(0, 200)),
    {
      "move statements to a new managed policy":
        app + inline("app", "work", reads(0, 110)) + policy("q", reads(110, 90)) + attach("app", ownPolicy("q")),
    },
  ],
  [
    "a long bucket policy",
    "document-size",
    "",
    forApp(numbered(500).map((index) => `${S3}/a-folder-with-a-long-name-${index}/*`)),
    { "Shorten it, since there can be only one": forApp(`${S3}/a-folder-with-a-long-name-*`) },
  ],
  [
    "a trusted role is deleted",
    "missing-principal",
    app + peer("b", [roleArn("app"), roleArn("ops")]),
    peer("b", [roleArn("app"), roleArn("ops")]),
    {
      "Take the role out of it": peer("b", roleArn("ops")),
      "keep the role": app + peer("b", [roleArn("app"), roleArn("ops")]),
    },
  ],
  [
    "a new role trusts itself",
    "missing-principal",
    "",
    peer("app", roleArn("app")),
    {
      "trust the account, with a condition that `aws:PrincipalArn` is the role's ARN":
        role("app", [trusts({ AWS: arn("root") }, { ArnEquals: { "aws:PrincipalArn": roleArn("app") } })]) +
        inline("app", "self", allow("sts:AssumeRole", roleArn("app"))),
    },
  ],
  [
    "a role outside the actor's reach",
    "actor-lacks-rights",
    deployer(roleArn("web-*")),
    deployer(roleArn("web-*")) + app,
    { "Grant it that action first, in a change of its own": [deployer(roleArn("*")), deployer(roleArn("*")) + app] },
    { actors: [DEPLOYER] },
  ],
  [
    "an ACL under uniform access",
    "uniform-access",
    uniform(true),
    uniform(true) + webAcl,
    {
      "Grant the same access with IAM members": uniform(true) + webMember,
      "turn uniform access off": uniform(false) + webAcl,
    },
  ],
  [
    "uniform access comes to a bucket with an ACL",
    "uniform-access",
    uniform(false) + webAcl,
    uniform(true) + webAcl,
    {
      "Grant the same access with IAM members": uniform(true) + webMember + removed("google_storage_bucket_acl.assets"),
    },
  ],
  [
    "a condition without uniform access",
    "uniform-access",
    uniform(false),
    uniform(false) + bucketMember(VIEWER, WEB, UNTIL),
    {
      "Turn it on": uniform(true) + bucketMember(VIEWER, WEB, UNTIL),
      "drop the condition": uniform(false) + bucketMember(VIEWER, WEB),
    },
  ],
  [
    "a Google bucket enforces it",
    "public-access-prevention",
    prevention("enforced"),
    prevention("enforced") + bucketMember(VIEWER, "allUsers"),
    {
      "Remove `allUsers`": prevention("enforced"),
      "set prevention to `inherited`": step(prevention("inherited") + bucketMember(VIEWER, "allUsers"), PUBLIC),
    },
  ],
  [
    "an S3 bucket has a block",
    "public-access-prevention",
    publicBlock(true),
    publicBlock(true) + bucketPolicy(open),
    {
      "Remove the public statement": publicBlock(true),
      "turn off `block_public_policy` and `restrict_public_buckets`": step(publicBlock(false) + waiting, PUBLIC),
    },
  ],
  [
    "a new S3 bucket",
    "public-access-prevention",
    "",
    logs + bucketPolicy(open),
    { "add an `aws_s3_bucket_public_access_block`": step(logs + publicBlock(false) + waiting, PUBLIC) },
  ],
  [
    "the policy does not wait for the block to lift",
    "public-access-prevention",
    "",
    logs + publicBlock(false) + bucketPolicy(open),
    { "to the policy's `depends_on`": step(logs + publicBlock(false) + waiting, PUBLIC) },
  ],
];
