import { describe, expect, test } from "vitest";
import { encoded, expression, object, pinned, roleArn, tf } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { AS_WRITTEN, planOf, verdicts } from "../../support/verdicts.ts";

const [APP, OTHER] = [roleArn("app"), "999999999999"];
const arn = (service, resource) => `arn:aws:${service}:eu-west-1:${ACCOUNT}:${resource}`;
const document = (AWS, Action, Resource = "*", more = {}) => ({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Principal: { AWS }, Action, Resource, ...more }],
});
const policy = (...parts) => encoded(document(...parts));
const AS_CI = { actors: [roleArn("ci")] };

describe("an EFS policy", () => {
  const efs = (who, more, action = "elasticfilesystem:ClientMount") =>
    tf("aws_efs_file_system_policy", "p", { file_system_id: "fs-12345678", policy: policy(who, action, "*", more) });
  const viaMountTarget = (value) => ({ Condition: { Bool: { "elasticfilesystem:AccessedViaMountTarget": value } } });

  verdicts({}, [
    ["for anyone", efs(APP), efs("*"), "warning public-access"],
    ["for anyone at a mount target", efs(APP), efs("*", viaMountTarget("true"))],
    ["for anyone who is not at one", efs(APP), efs("*", viaMountTarget("false")), "warning public-access"],
    ["that denies everything", "", efs("*", { Effect: "Deny" }, "*"), "error resource-policy-lockout", [], AS_CI],
  ]);

  test("that is deleted lets every client in", async () => {
    const { permissionChanges } = await planOf(efs(APP), "");
    expect(permissionChanges).toContainEqual(
      expect.objectContaining({ direction: "gained", principal: { type: "anyone" } }),
    );
  });
});

describe("a replaced parent", () => {
  const vault = (kms_key_arn) =>
    tf("aws_backup_vault", "v", { name: "nightly", kms_key_arn }) +
    tf("aws_backup_vault_policy", "v", {
      backup_vault_name: expression("aws_backup_vault.v.name"),
      policy: policy(APP, "backup:CopyIntoBackupVault"),
    });
  const orders = arn("dynamodb", "table/orders");
  const table = (more, resource_arn = orders) =>
    tf("aws_dynamodb_table", "t", { name: "orders", hash_key: "id", ...more }) +
    tf("aws_dynamodb_resource_policy", "t", { resource_arn, policy: policy(APP, "dynamodb:GetItem", orders) });
  const byReference = (more) => table(more, expression("aws_dynamodb_table.t.arn"));
  const bare = (hash_key) => tf("aws_dynamodb_table", "t", { name: "orders", hash_key });
  const UNKNOWN = 'variable "key" {}\n';
  const bucket = (object_lock_enabled) =>
    tf("aws_s3_bucket", "b", { bucket: "ledger", object_lock_enabled }) +
    tf("aws_s3_bucket_policy", "b", { bucket: "ledger", policy: policy(APP, "s3:GetObject", "arn:aws:s3:::ledger/*") });
  const queue = (region) => tf("aws_sqs_queue", "q", { name: "jobs", region, policy: policy(APP, "sqs:SendMessage") });
  const queueOnVersion5 = (region) =>
    `${pinned("aws", "5.100.0")}provider "aws" {\nregion = "${region}"\n}\n${queue(undefined)}`;
  const clicks = arn("kinesis", "stream/clicks");
  const stream = (name, shard_count = 1) =>
    tf("aws_kinesis_stream", "s", { name, shard_count }) +
    tf("aws_kinesis_resource_policy", "s", { resource_arn: clicks, policy: policy(APP, "kinesis:GetRecords", clicks) });

  verdicts({}, [
    ["a vault that gets a key", vault(undefined), vault(arn("kms", "key/1")), "error parent-recreated"],
    ["a vault whose key is dropped stays", vault(arn("kms", "key/1")), vault(undefined)],
    ["a table with a new key", table({}), table({ range_key: "at" }), "error parent-recreated"],
    ["unless the policy follows its ARN", byReference({}), byReference({ range_key: "at" })],
    ["a table whose key may be the same", table({}), UNKNOWN + table({ hash_key: expression("var.key") }), "unchecked"],
    ["unless it has no policy", bare("id"), UNKNOWN + bare(expression("var.key"))],
    ["a table that is restored", table({}), table({ restore_source_name: "old" }), "error parent-recreated"],
    ["a table that forgets its source", table({ restore_source_name: "old" }), table({})],
    ["a bucket that gets Object Lock", bucket(undefined), bucket(true), "error parent-recreated"],
    ["a bucket that spells out having none", bucket(undefined), bucket(false)],
    ["a queue in another region", queue(undefined), queue("us-east-1")],
    [
      "which an older provider leaves behind",
      ...["eu-west-1", "us-east-1"].map(queueOnVersion5),
      "error edit-leaks",
      [],
      AS_WRITTEN,
    ],
    ["a table that is edited in place", table({}), table({ read_capacity: 5 })],
    ["a renamed stream", stream("clicks"), stream("views"), "error still-declared"],
    ["a stream with more shards", stream("clicks"), stream("clicks", 2)],
  ]);
});

describe.each(["aws_opensearch_domain", "aws_elasticsearch_domain"])("%s", (type) => {
  const VPC = 'vpc_options { subnet_ids = ["subnet-1"] }';
  const text = (who) => who && policy(who, "es:*", arn("es", "domain/search/*"));
  const domain = (who, more) => tf(type, "d", { domain_name: "search", access_policies: text(who) }, more);
  const attached = (who, domain_name = "search") =>
    tf(`${type}_policy`, "p", { domain_name, access_policies: text(who) });
  const live = [{ kind: "domain-vpc", place: `${ACCOUNT}/eu-west-1`, on: "domain/search", item: [], value: true }];

  verdicts({}, [
    ["open to anyone", domain(APP), domain("*"), "warning public-access", ["VPC"]],
    ["open to anyone in its VPC", domain(APP, VPC), domain("*", VPC)],
    ["so by a policy resource", domain(undefined, VPC), domain(undefined, VPC) + attached("*")],
    ["or on a live domain", "", attached("*"), [], [], { live }],
    ["open, and leaving its VPC", domain("*", VPC), domain("*"), "warning public-access"],
    ["in other subnets", domain("*", VPC), domain("*", VPC.replace("-1", "-2"))],
    ["keeps a policy that is dropped", domain(APP), domain(), "error field-unmanaged"],
    ["fights a policy resource", domain(APP), domain(APP) + attached(roleArn("etl")), "error writers-fight"],
    [
      "with a policy that moves to another",
      attached(APP),
      attached(APP, "logs"),
      type === "aws_opensearch_domain" ? "error edit-leaks" : [],
    ],
  ]);
});

describe("upjet", () => {
  const upjet = (group, kind, name, fields) =>
    object(`${group}.aws.upbound.io`, kind, name, { region: "eu-west-1", ...fields });
  const kinds = [
    ["efs", "FileSystem", "FileSystemPolicy", "fileSystemId", "policy", "elasticfilesystem:ClientMount"],
    ["backup", "Vault", "VaultPolicy", "backupVaultName", "policy", "backup:CopyIntoBackupVault"],
    ["dynamodb", "Table", "ResourcePolicy", "resourceArn", "policy", "dynamodb:GetItem"],
    ["opensearch", "Domain", "DomainPolicy", "domainName", "accessPolicies", "es:ESHttpGet"],
    ["elasticsearch", "Domain", "DomainPolicy", "domainName", "accessPolicies", "es:ESHttpGet"],
  ];

  verdicts(
    AS_WRITTEN,
    kinds.flatMap(([group, parent, kind, reference, field, action]) => {
      const base = upjet(group, parent, "store", { domainName: group === "opensearch" ? "store" : undefined });
      const head = (who) =>
        base +
        upjet(group, kind, "p", {
          [`${reference}Ref`]: { name: "store" },
          [field]: JSON.stringify(document(who, action)),
        });
      return [
        [`${group} ${kind} for another account`, base, head(OTHER), "warning cross-account", "`store`"],
        [`${group} ${kind} for its own`, base, head(ACCOUNT)],
      ];
    }),
  );
});
