import { describe } from "vitest";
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
  trusting,
  upjet,
} from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const [READ, QUEUE] = [awsPolicy("AmazonS3ReadOnlyAccess"), awsPolicy("AmazonSQSFullAccess")];
/** A row whose head is its base with one more resource. */
const adding = (reason, base, added, ...others) => [reason, base, base + added, ...others];
const inline = (name, action) =>
  tf("aws_iam_role_policy", `${name}_${action.length}`, { name, role: "r", policy: encoded(allowing(action)) });
const lake = (
  name,
  permissions,
  target = 'table {\ndatabase_name = "sales"\nname = "orders"\n}',
  principal = "analyst",
) => tf("aws_lakeformation_permissions", name, { principal: roleArn(principal), permissions }, target);
const upjetRole = (fields = {}, name = "r", spec = {}) =>
  upjet("Role", name, { assumeRolePolicy: JSON.stringify(TRUST), ...fields }, spec);
const contribRole = (trust, fields = {}) =>
  contrib("Role", "r", { assumeRolePolicyDocument: JSON.stringify(trust), ...fields });
const bucketDocument = (name, more = {}) => ({
  Version: "2012-10-17",
  Statement: [
    {
      Effect: "Allow",
      Principal: { AWS: roleArn(name) },
      Action: "s3:GetObject",
      Resource: "arn:aws:s3:::logs/*",
      ...more,
    },
  ],
});
const bucketPolicy = (name, document) =>
  tf("aws_s3_bucket_policy", name, { bucket: "logs", policy: encoded(document) });

describe("an exclusive owner and another writer", () => {
  const names = tf("aws_iam_role_policies_exclusive", "x", { role_name: "r", policy_names: ["a"] });
  const group = tf("aws_iam_group_membership", "g", { name: "g", group: "ops", users: ["one"] });
  const topic = (type, attributes) =>
    tf(`google_pubsub_topic_iam_${type}`, type, { role: "roles/pubsub.viewer", ...attributes });
  const binding = topic("binding", { project: "p", topic: "events", members: ["group:a@example.com"] });
  const provider = (version) =>
    `apiVersion: pkg.crossplane.io/v1\nkind: Provider\nmetadata:\n  name: iam\nspec:\n  package: example.com/upbound/provider-aws-iam:v${version}\n${upjetRole()}${upjet("RolePolicyAttachment", "a", { role: "r", policyArn: READ })}`;
  const queue = upjet("RolePolicyAttachment", "b", { role: "r", policyArn: QUEUE });
  verdicts(AS_WRITTEN, [
    adding(
      "fight over an inline policy that the list of names lacks",
      inline("a", "s3:GetObject") + names,
      inline("b", "sqs:SendMessage"),
      ["error writers-fight"],
      ["`b`"],
    ),
    [
      "never settle when the list names a deleted policy",
      inline("a", "s3:GetObject") + names,
      names,
      ["error never-reads-back"],
      ["`a`"],
    ],
    adding(
      "fight over a group's members",
      group,
      tf("aws_iam_user_group_membership", "u", { user: "two", groups: ["ops"] }),
      ["error writers-fight"],
      ["`two`"],
    ),
    adding(
      "agree on a group's members",
      group,
      tf("aws_iam_user_group_membership", "u", { user: "one", groups: ["ops", "dev"] }),
      [],
    ),
    adding(
      "fight over a policy's holders",
      tf("aws_iam_policy_attachment", "x", { name: "x", roles: ["a"], policy_arn: READ }),
      tfAttachment("b", "b", READ),
      ["error writers-fight"],
      ["role `b`"],
    ),
    adding(
      "fight whatever the case of the role's name",
      tfRole("Billing", { managed_policy_arns: [] }),
      tfAttachment("a", "billing", READ),
      ["error writers-fight"],
    ),
    adding(
      "do not fight under ignore_changes",
      tfRole("r", { managed_policy_arns: [READ] }, "lifecycle { ignore_changes = [managed_policy_arns] }"),
      tfAttachment("a", "r", QUEUE),
      [],
    ),
    adding(
      "do not fight over another role",
      tfRole("r", { managed_policy_arns: [READ] }),
      tfAttachment("a", "s", QUEUE),
      [],
    ),
    adding(
      "fight on any Google target, however it is named",
      binding,
      topic("member", { topic: "projects/p/topics/events", member: "group:b@example.com" }),
      ["error writers-fight"],
      ["b@example.com"],
    ),
    adding(
      "do not fight on another Google target",
      binding,
      topic("member", { project: "q", topic: "events", member: "group:b@example.com" }),
      [],
    ),
    adding("fight when an old upjet fills the list in by itself", provider("0.42.0"), queue, ["error writers-fight"]),
    adding("do not fight once upjet stopped doing that", provider("1.4.0"), queue, []),
    adding(
      "are one finding across fifty instances",
      tfRole("r", { count: 50, name: expression('"r${count.index}"'), managed_policy_arns: [] }),
      tf("aws_iam_role_policy_attachment", "a", {
        count: 50,
        role: expression("aws_iam_role.r[count.index].name"),
        policy_arn: READ,
      }),
      ["error writers-fight"],
      ["49 more"],
    ),
    adding(
      "block in manage",
      tfRole("r", { managed_policy_arns: [] }),
      tfAttachment("a", "r", READ),
      ["error writers-fight"],
      [],
      { mode: "manage" },
    ),
  ]);
});

describe("two writers for one slot", () => {
  const settings = (name, admin, region = undefined) =>
    tf("aws_lakeformation_data_lake_settings", name, { admins: [roleArn(admin)], region });
  verdicts(AS_WRITTEN, [
    adding("fight over an inline policy's name", inline("a", "s3:GetObject"), inline("a", "sqs:SendMessage"), [
      "error writers-fight",
    ]),
    adding(
      "fight over a bucket policy",
      bucketPolicy("a", bucketDocument("one")),
      bucketPolicy("b", bucketDocument("two")),
      ["error writers-fight"],
      ["logs"],
    ),
    adding(
      "agree on an equivalent bucket policy",
      bucketPolicy("a", bucketDocument("one")),
      bucketPolicy("b", bucketDocument("one", { Action: ["s3:GetObject"] })),
      [],
    ),
    adding("fight over the data lake settings", settings("a", "one"), settings("b", "two"), [
      "error writers-fight",
      "warning escalation",
    ]),
    adding("do not meet in two regions", settings("a", "one", "eu-west-1"), settings("b", "two", "eu-west-2"), [
      "note escalation",
    ]),
    adding(
      "fight over an external name",
      upjetRole(),
      upjetRole(
        { assumeRolePolicy: JSON.stringify(trusting({ Service: "lambda.amazonaws.com" })) },
        "s",
        externalName("r"),
      ),
      ["error writers-fight"],
    ),
    adding(
      "do not fight when one only observes",
      upjetRole(),
      upjet("Role", "s", {}, { ...externalName("r"), managementPolicies: ["Observe"] }),
      [],
    ),
  ]);
});

describe("what AWS rewrites", () => {
  const { Version: _, ...unversioned } = bucketDocument("one");
  const raw = (rawPolicy) => object("s3.aws.crossplane.io", "BucketPolicy", "p", { bucketName: "logs", rawPolicy });
  verdicts(AS_WRITTEN, [
    ["loops on a missing Version", "", bucketPolicy("a", unversioned), ["error never-reads-back"], ["Version"]],
    [
      "loops on a canonical user",
      "",
      bucketPolicy("a", bucketDocument("one", { Principal: { CanonicalUser: "79a59df9" } })),
      ["error never-reads-back"],
      ["CanonicalUser"],
    ],
    [
      "loops on a bare account id in the community provider",
      "",
      contribRole(trusting({ AWS: ACCOUNT })),
      ["error never-reads-back"],
      [ACCOUNT],
    ],
    [
      "is forgiven a bare account id by Terraform",
      "",
      tfRole("r", { assume_role_policy: encoded(trusting({ AWS: ACCOUNT })) }),
      [],
    ],
    [
      "loops on an indented raw policy",
      "",
      raw(JSON.stringify(bucketDocument("one"), null, 2)),
      ["error never-reads-back"],
      ["rawPolicy"],
    ],
    ["settles on a compact raw policy", "", raw(JSON.stringify(bucketDocument("one"))), []],
    [
      "loops on a role's path in the community provider",
      contribRole(TRUST),
      contribRole(TRUST, { path: "/team/" }),
      ["error never-reads-back"],
      ["path"],
    ],
    [
      "is no problem in manage, which compares canonical forms",
      "",
      contribRole(trusting({ AWS: ACCOUNT })),
      [],
      [],
      { mode: "manage" },
    ],
  ]);
});

describe("Lake Formation", () => {
  const columns = 'table_with_columns {\ndatabase_name = "sales"\nname = "orders"\nwildcard = true\n}';
  const grant = (name, permissions) =>
    object("lakeformation.aws.upbound.io", "Permissions", name, {
      region: "eu-west-1",
      principal: roleArn("analyst"),
      permissions,
      table: { databaseName: "sales", name: "orders" },
    });
  const admins = (...names) =>
    lake("a", ["SELECT"]) + tf("aws_lakeformation_data_lake_settings", "s", { admins: names.map(roleArn) });
  verdicts(AS_WRITTEN, [
    adding(
      "overlaps a table with a wildcard on its columns",
      lake("a", ["INSERT"]),
      lake("b", ["SELECT"], columns),
      ["error writers-fight"],
      ["orders"],
    ),
    adding("keeps principals apart", lake("a", ["INSERT"]), lake("b", ["SELECT"], undefined, "auditor"), []),
    adding(
      "keeps a database apart from its tables",
      lake("a", ["SELECT"]),
      lake("b", ["DESCRIBE"], 'database { name = "sales" }'),
      [],
    ),
    adding(
      "deadlocks two upjet grants on one table",
      grant("a", ["SELECT"]),
      grant("b", ["INSERT"]),
      ["error writers-fight"],
      ["orders"],
    ),
    [
      "misreads a grant whose principal becomes an administrator",
      admins("ops"),
      admins("ops", "analyst"),
      ["error never-reads-back", "warning escalation"],
      ["analyst"],
    ],
    [
      "misreads a grant to whoever creates the database",
      "",
      tf("aws_glue_catalog_database", "d", { name: "sales" }) +
        lake("a", ["ALTER"], "database { name = aws_glue_catalog_database.d.name }", "ci"),
      ["error never-reads-back"],
      ["creates the target"],
      { actors: [roleArn("ci")] },
    ],
    ["merges the SELECT row from 3.49.0", "", pinned("aws", "3.49.0") + lake("a", ["SELECT"]), []],
  ]);
});

describe("an unstable value", () => {
  const caller = `data "aws_caller_identity" "me" {}\n`;
  const trusts = (attribute) =>
    caller +
    tfRole("r", { assume_role_policy: encoded(trusting({ AWS: `\${data.aws_caller_identity.me.${attribute}}` })) });
  const actors = { actors: [roleArn("ci"), roleArn("ops")] };
  verdicts(AS_WRITTEN, [
    [
      "is found through other functions",
      "",
      tfRole("r", { description: expression('"at ${formatdate("YYYY", timestamp())}"') }),
      ["error unstable-value"],
      ["timestamp"],
    ],
    [
      "is silent under ignore_changes on that tag",
      "",
      tfRole("r", { tags: expression("{ at = timestamp() }") }, 'lifecycle { ignore_changes = [tags["at"]] }'),
      [],
    ],
    ["is the caller's identity when several run the plan", "", trusts("arn"), ["error unstable-value"], [], actors],
    ["may be the caller's session", "", trusts("arn"), ["warning unstable-value"], [], { actors: [roleArn("ci")] }],
    ["is not the caller's account", "", trusts("account_id"), [], [], actors],
    ["is an empty list on an upjet role", "", upjetRole({ managedPolicyArns: [] }), ["warning never-reads-back"]],
  ]);
});
