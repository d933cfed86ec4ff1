import { describe, expect, it } from "vitest";
import { parseRepositoryConfig } from "../../../src/config/load.ts";
import {
  allow,
  arn,
  bucket,
  bucketMember,
  bucketPolicy,
  deny,
  inline,
  role,
  S3,
  trusts,
  trustsTokens,
  variables,
} from "../../rules/terraform.ts";
import { expression, tf } from "../../support/manifests.ts";
import { verdicts } from "../../support/verdicts.ts";
import { LAMBDA, liveRole, PULL_REQUEST } from "./manifests.ts";

const GUARD = { name: "logs", actions: ["s3:GetObject"], resource: `${S3}/*`, only: ["ledger-*"] };
const guarding = (changes = {}) => ({ config: { guards: [{ ...GUARD, ...changes }] } });
const BROKEN = "error guard";
const READ = allow("s3:GetObject", `${S3}/*`);
const part = (folder) => allow("s3:GetObject", `${S3}/${folder}/*`);
const NO_KEYS = deny("s3:GetObject", `${S3}/key/*`);
const list = (...prefixes) => allow("s3:ListBucket", S3, { Condition: { StringLike: { "s3:prefix": prefixes } } });
const LISTING = guarding({ actions: ["s3:ListBucket"], resource: S3 });
const QUEUES = allow("sqs:SendMessage");
const holder =
  (name, trust) =>
  (...statements) =>
    role(name, trust) + inline(name, "work", QUEUES, ...statements);
const [web, ledger] = [holder("web"), holder("ledger-api")];

describe("a guard on a bucket", () => {
  const byWeb = holder("ledger-api", [trusts({ AWS: arn("role/web") })]);
  const byLambda = holder("ledger-api", [LAMBDA]);
  const toWeb = { ...READ, Principal: { AWS: arn("role/web") } };
  const onlyLedger = bucketPolicy(
    deny("s3:GetObject", `${S3}/*`, {
      Principal: "*",
      Condition: { ArnNotLike: { "aws:PrincipalArn": arn("role/ledger-*") } },
    }),
  );
  verdicts(guarding(), [
    ["is broken directly", web(), web(READ), BROKEN, "Role `web` gets `s3:GetObject`"],
    ["is broken by the right to replace its policy", web(), web(allow("s3:PutBucketPolicy", S3)), BROKEN],
    ["is kept by a deny of the writer's own", web(), web(allow("s3:PutBucketPolicy", S3), deny("s3:GetObject"))],
    ["is kept by the right to another's policy", web(), web(allow("s3:PutBucketPolicy", `${S3}-old`))],
    ["is broken by wildcards", web(), web(allow("s3:Get*")), BROKEN],
    ["is broken for part of the bucket", web(), web(allow("s3:GetObject", `${S3}/2026/*`)), BROKEN],
    ["is broken by widening a part", web(allow("s3:GetObject", `${S3}/2026/*`)), web(READ), BROKEN],
    ["is kept by narrowing to a part", web(READ), web(allow("s3:GetObject", `${S3}/2026/*`))],
    ["is broken by a second part", web(part("2026")), web(part("2026"), part("2027")), BROKEN, "gets more of"],
    ["is broken by another part in place of one", web(part("2026")), web(part("2027")), BROKEN],
    ["is broken by a wider part", web(part("2026/01")), web(part("2026")), BROKEN],
    ["is kept by a part of what it had", web(part("2026")), web(part("2026"), part("2026/01"))],
    ["is kept by a second part that is denied", web(part("2026")), web(part("2026"), part("key"), NO_KEYS)],
    ["is broken by a part's deny that goes", web(READ, NO_KEYS), web(READ), BROKEN],
    [
      "is broken by a second part in the bucket's policy",
      web(part("2026")),
      web(part("2026")) + bucketPolicy({ ...toWeb, ...part("2027") }),
      BROKEN,
    ],
    [
      "is kept by a part that moves to the bucket's policy",
      web(part("2026")),
      web() + bucketPolicy({ ...toWeb, ...part("2026") }),
    ],
    [
      "is broken by a second part behind a role",
      web(part("2026")) + byWeb(part("2026")),
      web(part("2026")) + byWeb(part("2026"), part("2027")),
      BROKEN,
      ["can assume role `ledger-api`"],
    ],
    [
      "is broken when a part's reader may replace the policy",
      web(part("2026")),
      web(part("2026"), allow("s3:PutBucketPolicy", S3)),
      BROKEN,
    ],
    [
      "is unchecked for a second part that is unknown",
      variables("year") + web(part("2026")),
      variables("year") + web(part("2026"), part("${var.year}")),
      "unchecked",
    ],
    [
      "on a pattern of actions is broken by a second of them",
      web(READ),
      web(READ, allow("s3:PutObject", `${S3}/*`)),
      BROKEN,
      [],
      guarding({ actions: ["s3:*Object"] }),
    ],
    ["on listing is broken by a second prefix", web(list("a/*")), web(list("a/*", "b/*")), BROKEN, [], LISTING],
    ["on listing is broken by no prefix", web(list("a/*")), web(allow("s3:ListBucket", S3)), BROKEN, [], LISTING],
    ["on listing is kept by a longer prefix", web(list("a/*")), web(list("a/b/*")), [], [], LISTING],
    [
      "is broken by a second action",
      web(READ),
      web(READ, allow("s3:PutObject", `${S3}/*`)),
      BROKEN,
      "`s3:PutObject`",
      guarding({ actions: ["s3:GetObject", "s3:PutObject"] }),
    ],
    ["is broken by a pattern that overlaps it", web(), web(allow("s3:GetObject", "arn:aws:s3:::*/public/*")), BROKEN],
    ["is broken by a deny that goes", web(READ, deny("s3:*")), web(READ), BROKEN],
    ["is broken by the bucket's policy", web(), web() + bucketPolicy(toWeb), BROKEN],
    ...["arn:aws:s3:::lo*/*", "arn:aws:s3:::lo*", "arn:aws:s3:::*"].map((resource) => [
      `on ${resource} is broken by the policy of a bucket that it matches`,
      web(),
      web() + bucketPolicy(toWeb),
      BROKEN,
      "Role `web`",
      guarding({ resource }),
    ]),
    [
      "on a pattern says nothing of another bucket's policy",
      web(),
      web() + bucketPolicy(toWeb),
      [],
      [],
      guarding({ resource: "arn:aws:s3:::ledger-*/*" }),
    ],
    [
      "on a pattern says nothing of what the bucket's policy gave before",
      web() + bucketPolicy(toWeb),
      web(READ) + bucketPolicy(toWeb),
      [],
      [],
      guarding({ resource: "arn:aws:s3:::lo*/*" }),
    ],
    ["is broken by a deny that goes from the bucket's policy", web(READ) + onlyLedger, web(READ), BROKEN],
    ["is kept by the bucket's policy", web() + onlyLedger, web(READ) + onlyLedger],
    ["lets in whom it names", ledger(), ledger(READ)],
    ["says nothing of another bucket", web(), web(allow("s3:GetObject", `${S3}-old/*`))],
    ["says nothing of access that was there", web(READ), web(allow("s3:Get*", `${S3}/*`))],
    [
      "is broken by a new way into a reader",
      web() + ledger(READ),
      web() + byWeb(READ),
      BROKEN,
      ["can assume role `ledger-api`"],
    ],
    ["is broken by a new reader that others can be", web() + byWeb(), web() + byWeb(READ), BROKEN, "`web`"],
    [
      "is broken by a token's subject",
      ledger(READ),
      holder("ledger-api", [trustsTokens({ sub: PULL_REQUEST })])(READ),
      BROKEN,
      "Any pull request",
    ],
    [
      "is broken by passing a reader",
      web() + byLambda(READ),
      web(allow(["iam:PassRole", "lambda:CreateFunction", "lambda:InvokeFunction"])) + byLambda(READ),
      BROKEN,
    ],
    ["is broken by a new administrator", web(), web(allow("iam:PutRolePolicy")), [BROKEN, "warning escalation"]],
    [
      "is unchecked for an unknown resource",
      variables("arn") + web(),
      variables("arn") + web(allow("s3:GetObject", "${var.arn}")),
      "unchecked",
    ],
    [
      "is unchecked when its action is misspelt",
      web(),
      web(READ),
      "unchecked",
      [],
      guarding({ actions: ["s3:GetObjects"] }),
    ],
    ["is unchecked when its action cannot apply", web(), web(READ), "unchecked", [], guarding({ resource: S3 })],
    [
      "is broken live by a role that no manifest has",
      byLambda(),
      byLambda(READ),
      BROKEN,
      "`legacy`",
      {
        live: [
          ...liveRole("ledger-api", LAMBDA, QUEUES),
          ...liveRole("legacy", LAMBDA, allow(["iam:PassRole", "lambda:*"])),
        ],
      },
    ],
  ]);
});

describe("a guard on a Google bucket", () => {
  const adding = (name, member) => [bucket(), bucket() + bucketMember(`roles/storage.${name}`, member)];
  const under = (prefix) =>
    tf(
      "google_storage_bucket_iam_member",
      prefix,
      { bucket: "assets", role: "roles/storage.objectViewer", member: "group:web@example.com" },
      `condition {\ntitle = "t"\nexpression = "resource.name.startsWith('projects/_/buckets/assets/objects/${prefix}')"\n}`,
    );
  verdicts(guarding({ actions: ["storage.objects.get"], resource: "gs://assets" }), [
    ["is unchecked for a second condition", under("a"), under("a") + under("b"), "unchecked"],
    ["is broken by a reader", ...adding("objectViewer", "group:web@example.com"), BROKEN],
    ["is kept by a writer", ...adding("objectCreator", "group:web@example.com")],
    ["lets in whom it names", ...adding("objectViewer", "group:ledger-team@example.com")],
  ]);
});

describe("a guard and a default object ACL", () => {
  const adding = (entity) => [
    bucket(),
    bucket() + tf("google_storage_default_object_access_control", "d", { bucket: "assets", role: "READER", entity }),
  ];
  const on = (action) => guarding({ actions: [action], resource: "gs://assets" });
  verdicts(on("storage.objects.get"), [
    ["is broken by a reader", ...adding("group-web@example.com"), BROKEN, ["new objects"]],
    ["is broken by the project's teams on a new bucket", "", bucket(), BROKEN, ["projectViewer"]],
    [
      "as it is under uniform access",
      "",
      tf("google_storage_bucket", "b", { name: "assets", location: "EU", uniform_bucket_level_access: true }),
      BROKEN,
    ],
    ["lets in whom it names", ...adding("group-ledger-team@example.com")],
    ["is kept if it is on writing", ...adding("group-web@example.com"), [], [], on("storage.objects.create")],
  ]);
});

describe("a guard on a dataset", () => {
  const [project, WEB] = ["acme-data", "group:web@example.com"];
  const listed = (role, group = "web", dataset_id = "sales") =>
    tf("google_bigquery_dataset_access", "a", { project, dataset_id, role, group_by_email: `${group}@example.com` });
  const bound = (target, fields, role = "dataViewer") =>
    tf(`google_${target}_iam_member`, "m", { ...fields, role: `roles/bigquery.${role}`, member: WEB });
  const team = tf("google_bigquery_dataset_access", "t", {
    project,
    dataset_id: "sales",
    role: "READER",
    special_group: "projectReaders",
  });
  const viewer = tf("google_project_iam_member", "v", { project, role: "roles/viewer", member: WEB });
  const on = (action, resource = `bq://${project}.sales`) =>
    guarding({ actions: [`bigquery.tables.${action}`], resource });
  verdicts(on("getData"), [
    ["is broken by a reader", "", listed("READER"), BROKEN],
    ["lets in whom it names", "", listed("READER", "ledger-team")],
    ["is kept on another dataset", "", listed("READER", "web", "other")],
    ["is kept by a role for metadata", "", listed("roles/bigquery.metadataViewer")],
    ["is broken by a binding", "", bound("bigquery_dataset", { project, dataset_id: "sales" }), BROKEN],
    [
      "is broken on one table",
      "",
      bound("bigquery_table", { project, dataset_id: "sales", table_id: "orders" }),
      BROKEN,
    ],
    [
      "is broken by the dataset in place of a table",
      bound("bigquery_table", { project, dataset_id: "sales", table_id: "orders" }),
      listed("READER"),
      BROKEN,
    ],
    [
      "is kept by a table in place of the dataset",
      listed("READER"),
      bound("bigquery_table", { project, dataset_id: "sales", table_id: "orders" }),
    ],
    ["is broken on its project", "", bound("project", { project }), BROKEN],
    ["is broken by a basic role whose team it lists", team, team + viewer, BROKEN],
    ["is kept by one whose team it does not", listed("OWNER", "ledger-team"), listed("OWNER", "ledger-team") + viewer],
    ["is kept on another project", "", bound("project", { project: "other" })],
    ["may be broken on a folder", "", bound("folder", { folder: "folders/1" }), "unchecked"],
    ["on writing is kept by a reader", "", listed("READER"), [], [], on("updateData")],
    ["on writing is broken by a writer", listed("READER"), listed("WRITER"), BROKEN, [], on("updateData")],
    ["that names no dataset is unchecked", "", listed("READER"), "unchecked", [], on("getData", "bq://acme-data")],
  ]);
});

it.each([
  [[{ ...GUARD, actions: ["read"] }], "an action is written as in s3:GetObject"],
  [[{ ...GUARD, actions: [] }], "a guard needs an action"],
  [[{ ...GUARD, resource: "logs" }], "a resource is an ARN"],
  [[{ ...GUARD, only: undefined }], "`guards[0].only` is required"],
  [[GUARD, GUARD], "Two guards are called `logs`"],
])("a bad guard is refused: %#", (guards, message) => {
  expect(() => parseRepositoryConfig(JSON.stringify({ guards }), "latchkey.yml")).toThrow(message);
});

describe("a guard on a table", () => {
  const TABLES = "arn:aws:glue:*:*:table/sales/*";
  const table = (name, database = "sales") =>
    `table {\ndatabase_name = "${database}"\n${name === "*" ? "wildcard = true" : `name = "${name}"`}\n}`;
  const grant = (permission, target, principal = arn("role/web")) =>
    `resource "aws_lakeformation_permissions" "${permission}_${target.length}" {\nprincipal = "${principal}"\npermissions = ["${permission}"]\n${target}\n}\n`;
  const byTag = 'lf_tag_policy {\nresource_type = "TABLE"\nexpression {\nkey = "team"\nvalues = ["a"]\n}\n}';
  const orders = grant("SELECT", table("orders"));
  const columns = (...names) =>
    grant(
      "SELECT",
      `table_with_columns {\ndatabase_name = "sales"\nname = "orders"\ncolumn_names = ${JSON.stringify(names)}\n}`,
    );
  const on = (actions, resource = TABLES) => guarding({ actions, resource });
  verdicts(on(["SELECT"]), [
    ["is broken by the permission", web(), web() + orders, BROKEN, "Role `web` gets `SELECT`"],
    ["is broken by `ALL`", web(), web() + grant("ALL", table("orders")), BROKEN],
    ["is broken by every table in place of one", web() + orders, web() + grant("SELECT", table("*")), BROKEN],
    ["is broken by a second table", web() + orders, web() + orders + grant("SELECT", table("refunds")), BROKEN],
    [
      "is broken when a table's reader comes to administer the lake",
      web() + orders,
      web() + orders + tf("aws_lakeformation_data_lake_settings", "s", { admins: [arn("role/web")] }),
      [BROKEN, "error never-reads-back", "note escalation"],
    ],
    ["is kept by one table in place of all", web() + grant("SELECT", table("*")), web() + orders],
    ["is broken by a second column", web() + columns("id"), web() + columns("id", "card"), BROKEN],
    ["is broken by the table in place of a column", web() + columns("id"), web() + orders, BROKEN],
    ["is kept by a column in place of the table", web() + orders, web() + columns("id")],
    ["is kept by fewer columns", web() + columns("id", "card"), web() + columns("id")],
    ["is broken by `INSERT`, which also reads", web(), web() + grant("INSERT", table("orders")), BROKEN],
    [
      "on `DROP` is broken by the right to drop the database",
      web(),
      web() + grant("DROP", 'database { name = "sales" }'),
      BROKEN,
      [],
      on(["DROP"]),
    ],
    ["takes partitions for part of the table", web(), web() + orders, BROKEN, [], on(["glue:GetPartitions"])],
    ["is broken by leaving it to IAM", "", grant("ALL", table("orders"), "IAM_ALLOWED_PRINCIPALS"), BROKEN],
    ["is kept by another permission", web(), web() + grant("DESCRIBE", table("orders"))],
    ["is kept by another database", web(), web() + grant("SELECT", table("orders", "stock"))],
    ["is kept by whom it names", ledger(), ledger() + grant("SELECT", table("orders"), arn("role/ledger-api"))],
    [
      "is broken by a way into a holder",
      holder("ledger-api")() + web() + grant("SELECT", table("orders"), arn("role/ledger-api")),
      holder("ledger-api", [trusts({ AWS: arn("role/web") })])() +
        web() +
        grant("SELECT", table("orders"), arn("role/ledger-api")),
      BROKEN,
    ],
    ["cannot be decided for a grant by tag", web(), web() + grant("SELECT", byTag), "unchecked"],
    [
      "takes a Glue action for its permission",
      web(allow("glue:GetTable")),
      web(allow("glue:GetTable")) + orders,
      BROKEN,
      "gets `DESCRIBE`",
      on(["glue:GetTable"]),
    ],
    ["takes a whole catalog for its tables", web(), web() + orders, BROKEN, [], on(["glue:*"], "arn:aws:glue:*:*:*")],
    ["is not checked with a permission that tables lack", web(), web() + orders, "unchecked", [], on(["SELEKT"])],
  ]);
});

describe("the right to replace a policy", () => {
  const SECRET = "arn:aws:secretsmanager:*:*:secret:ledger-*";
  verdicts(guarding({ actions: ["secretsmanager:GetSecretValue"], resource: SECRET }), [
    [
      "is no more for any account than for its own",
      web(allow("secretsmanager:PutResourcePolicy", SECRET.replace("*:*", "*:123456789012"))),
      web(allow("secretsmanager:PutResourcePolicy", SECRET)),
    ],
    ["breaks a guard on a secret", web(), web(allow("secretsmanager:PutResourcePolicy")), BROKEN],
    [
      "keeps it for another secret",
      web(),
      web(allow("secretsmanager:PutResourcePolicy", SECRET.replace("ledger", "web"))),
    ],
  ]);
});

describe("what allows besides a resource's policy", () => {
  const regional = (service, resource) => `arn:aws:${service}:eu-west-1:123456789012:${resource}`;
  const on = (action, resource) => guarding({ actions: [action], resource });
  const KEY = "1234abcd-12ab-34cd-56ef-1234567890ab";
  const grant = (name, operation, key_id = KEY) =>
    tf("aws_kms_grant", "g", { key_id, grantee_principal: arn(`role/${name}`), operations: [operation] });
  const newKey = web() + tf("aws_kms_key", "k");
  verdicts(on("kms:Decrypt", regional("kms", `key/${KEY}`)), [
    ["a key's grant", web(), web() + grant("web", "Decrypt"), BROKEN],
    ["of another operation", web(), web() + grant("web", "Encrypt")],
    ["to whom the guard names", ledger(), ledger() + grant("ledger-api", "Decrypt")],
    [
      "on a declared key, under a pattern",
      newKey,
      newKey + grant("web", "Decrypt", expression("aws_kms_key.k.key_id")),
      BROKEN,
      [],
      on("kms:Decrypt", "arn:aws:kms:*:*:key/*"),
    ],
  ]);

  const acl = (name) => tf("aws_s3_bucket_acl", "a", { bucket: S3.split(":").at(-1), acl: name });
  const ignoring = tf("aws_s3_bucket_public_access_block", "b", {
    bucket: S3.split(":").at(-1),
    ignore_public_acls: true,
  });
  verdicts(on("s3:ListBucket", S3), [
    ["a bucket's ACL", acl("private"), acl("public-read"), [BROKEN, "warning public-access"]],
    [
      "unless it is ignored",
      ignoring + acl("private"),
      ignoring + acl("public-read"),
      "warning public-access-prevention",
    ],
  ]);

  const url = (authorization_type) => tf("aws_lambda_function_url", "u", { function_name: "api", authorization_type });
  verdicts(on("lambda:InvokeFunctionUrl", regional("lambda", "function:api")), [
    ["a function's URL", url("AWS_IAM"), url("NONE"), [BROKEN, "warning public-access"]],
    ["unless it is left to IAM", web(), web() + url("AWS_IAM")],
  ]);

  const reader = (entity, object = "a") =>
    tf("google_storage_object_access_control", object, { bucket: "assets", object, role: "READER", entity });
  verdicts(on("storage.objects.get", "gs://assets"), [
    ["an object's ACL", "", reader("group-web@example.com"), BROKEN],
    [
      "a second object's",
      reader("group-web@example.com"),
      reader("group-web@example.com") + reader("group-web@example.com", "b"),
      BROKEN,
    ],
    ["for whom the guard names", "", reader("group-ledger-team@example.com")],
    [
      "under a guard on writing",
      "",
      reader("group-web@example.com"),
      [],
      [],
      on("storage.objects.create", "gs://assets"),
    ],
  ]);
});
