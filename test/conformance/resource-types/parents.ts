/**
 * The types whose replacement takes access along. Each has its arguments, what else the provider keeps in its state, and
 * edits as pairs of arguments that are laid over those. Whether an edit replaces is not written here: the provider says.
 */
import { roleArn } from "../../support/manifests.ts";

const key = (digit) =>
  `arn:aws:kms:us-east-1:123456789012:key/${[8, 4, 4, 4, 12].map((n) => digit.repeat(n)).join("-")}`;

/** Every edit from one of these values of a field to another. Undefined leaves the field out. */
const among = (field, ...values) =>
  values.flatMap((from) => values.filter((to) => to !== from).map((to) => [{ [field]: from }, { [field]: to }]));
const blocks = (field, ...values) => among(field, ...values.map((value) => value && [value]));
const renamed = (field) => [[{}, { [field]: "second" }]];
const given = (field, value) => [[{}, { [field]: value }]];
const moved = [...given("region", "eu-west-1"), ...given("region", "us-east-1")];

const attributes = (...names) => names.map((name) => ({ name, type: "S" }));
const index = (name, projection_type = "ALL") => ({ name, range_key: "at", projection_type });
const indexed = (...local_secondary_index) => ({
  range_key: "at",
  attribute: attributes("id", "at"),
  local_secondary_index,
});
const imported = (bucket) => ({ input_format: "CSV", s3_bucket_source: [{ bucket }] });

const domain = (version, old, more = []) => ({
  base: { domain_name: "first", ...version },
  state: { ip_address_type: "ipv4", advanced_security_options: [{ enabled: false }] },
  edits: [
    ...renamed("domain_name"),
    ...blocks("vpc_options", undefined, { subnet_ids: ["subnet-1"] }, { subnet_ids: ["subnet-2"] }),
    ...blocks("encrypt_at_rest", { enabled: false }, { enabled: true }),
    ...blocks("encrypt_at_rest", { enabled: true, kms_key_id: key("1") }, { enabled: true, kms_key_id: key("2") }),
    [{ encrypt_at_rest: [{ enabled: true, kms_key_id: key("1") }] }, { encrypt_at_rest: [{ enabled: true }] }],
    [{ encrypt_at_rest: [{ enabled: true }] }, {}],
    ...blocks("node_to_node_encryption", undefined, { enabled: false }, { enabled: true }),
    ...blocks("advanced_security_options", undefined, { enabled: false }, { enabled: true }),
    ...["encrypt_at_rest", "node_to_node_encryption"].flatMap((block) =>
      old.map((version) => [
        { ...version, [block]: [{ enabled: false }] },
        { ...version, [block]: [{ enabled: true }] },
      ]),
    ),
    ...more,
  ],
});

export const PARENTS = {
  aws_backup_vault: {
    base: { name: "first" },
    edits: [
      ...renamed("name"),
      ...among("kms_key_arn", undefined, key("1"), key("2")),
      ...given("force_destroy", true),
    ],
  },
  aws_cloudwatch_event_bus: {
    base: { name: "first" },
    edits: [
      ...renamed("name"),
      ...among("event_source_name", undefined, "aws.partner/example.com/first"),
      ...given("kms_key_identifier", key("1")),
    ],
  },
  aws_cloudwatch_log_destination: {
    base: { name: "first", role_arn: roleArn("first"), target_arn: "arn:aws:kinesis:us-east-1:123456789012:stream/a" },
    edits: [...renamed("name"), ...given("role_arn", roleArn("second"))],
  },
  aws_dynamodb_table: {
    base: { name: "first", hash_key: "id", attribute: attributes("id"), billing_mode: "PAY_PER_REQUEST" },
    version: 1,
    edits: [
      ...renamed("name"),
      [{}, { hash_key: "at", attribute: attributes("at") }],
      [{}, { attribute: [{ name: "id", type: "N" }] }],
      [{}, indexed()],
      [indexed(), {}],
      [indexed(), indexed(index("one"))],
      [indexed(index("one")), indexed()],
      [indexed(index("one")), indexed(index("one", "KEYS_ONLY"))],
      [indexed(index("one")), indexed(index("two"))],
      [indexed(index("one"), index("two")), indexed(index("two"), index("one"))],
      ...among("restore_source_name", undefined, "old", "older"),
      ...among("restore_source_table_arn", undefined, "arn:aws:dynamodb:us-east-1:123456789012:table/old"),
      ...among("restore_backup_arn", undefined, "arn:aws:dynamodb:us-east-1:123456789012:table/old/backup/1"),
      ...among("restore_date_time", undefined, "2026-01-01T00:00:00Z"),
      ...among("restore_to_latest_time", undefined, true),
      ...blocks("import_table", undefined, imported("first"), imported("second")),
      ...blocks("warm_throughput", undefined, { read_units_per_second: 13_000 }, { read_units_per_second: 14_000 }),
      ...given("table_class", "STANDARD_INFREQUENT_ACCESS"),
      ...given("server_side_encryption", [{ enabled: true, kms_key_arn: key("1") }]),
    ],
  },
  aws_ecr_repository: {
    base: { name: "first" },
    state: { encryption_configuration: [{ encryption_type: "AES256" }] },
    edits: [
      ...renamed("name"),
      ...blocks("encryption_configuration", undefined, { encryption_type: "AES256" }, { encryption_type: "KMS" }),
      ...blocks(
        "encryption_configuration",
        ...[undefined, key("1"), key("2")].map((kms_key) => ({ encryption_type: "KMS", kms_key })),
      ),
      ...given("image_tag_mutability", "IMMUTABLE"),
    ],
  },
  aws_eks_cluster: {
    base: { name: "first", role_arn: roleArn("first"), vpc_config: [{ subnet_ids: ["subnet-1"] }] },
    state: { bootstrap_self_managed_addons: true, kubernetes_network_config: [{ ip_family: "ipv4" }] },
    version: 1,
    edits: [
      ...renamed("name"),
      ...given("role_arn", roleArn("second")),
      ...given("version", "1.33"),
      ...given("access_config", [{ authentication_mode: "API" }]),
      [{ access_config: [{ bootstrap_cluster_creator_admin_permissions: true }] }, {}],
      ...given("vpc_config", [{ subnet_ids: ["subnet-2"] }]),
      ...among("bootstrap_self_managed_addons", undefined, true, false),
      ...blocks(
        "access_config",
        { authentication_mode: "API" },
        ...[true, false].map((is) => ({ bootstrap_cluster_creator_admin_permissions: is })),
      ),
      ...blocks(
        "encryption_config",
        undefined,
        ...["1", "2"].map((digit) => ({ resources: ["secrets"], provider: [{ key_arn: key(digit) }] })),
      ),
      ...blocks(
        "compute_config",
        undefined,
        { enabled: false },
        ...["first", "second"].map((name) => ({ enabled: false, node_role_arn: roleArn(name) })),
      ),
      ...blocks("kubernetes_network_config", undefined, { ip_family: "ipv4" }, { ip_family: "ipv6" }),
      ...blocks("kubernetes_network_config", ...[1, 2].map((n) => ({ service_ipv4_cidr: `10.${n}.0.0/16` }))),
      ...blocks(
        "outpost_config",
        undefined,
        ...["m5.large", "m5.xlarge"].map((control_plane_instance_type) => ({
          control_plane_instance_type,
          outpost_arns: ["arn:aws:outposts:us-east-1:123456789012:outpost/op-1"],
        })),
      ),
      ...blocks(
        "remote_network_config",
        undefined,
        ...[1, 2].map((n) => ({ remote_node_networks: [{ cidrs: [`10.${n}.0.0/16`] }] })),
      ),
    ],
  },
  aws_elasticsearch_domain: domain(
    { elasticsearch_version: "7.10" },
    ["6.5", "6.7"].map((elasticsearch_version) => ({ elasticsearch_version })),
  ),
  aws_opensearch_domain: domain(
    { engine_version: "OpenSearch_2.11" },
    ["6.5", "6.7"].map((version) => ({ engine_version: `Elasticsearch_${version}` })),
    among("ip_address_type", undefined, "ipv4", "dualstack"),
  ),
  aws_iam_access_key: { base: { user: "first" }, edits: among("pgp_key", undefined, "keybase:first") },
  aws_kinesis_stream: {
    base: { name: "first", shard_count: 1 },
    version: 1,
    edits: [
      ...renamed("name"),
      ...moved,
      ...given("shard_count", 2),
      [{}, { encryption_type: "KMS", kms_key_id: key("1") }],
      [{}, { shard_count: undefined, stream_mode_details: [{ stream_mode: "ON_DEMAND" }] }],
    ],
  },
  aws_kms_key: {
    base: {},
    state: { key_usage: "ENCRYPT_DECRYPT", customer_master_key_spec: "SYMMETRIC_DEFAULT", multi_region: false },
    edits: [
      ...among("key_usage", undefined, "ENCRYPT_DECRYPT", "SIGN_VERIFY"),
      ...among("customer_master_key_spec", undefined, "RSA_2048"),
      ...among("multi_region", undefined, false, true),
      ...among("custom_key_store_id", undefined, "cks-1111111111111111"),
      [
        { custom_key_store_id: "cks-1", xks_key_id: "first" },
        { custom_key_store_id: "cks-1", xks_key_id: "second" },
      ],
      ...moved,
    ],
  },
  aws_lambda_function: {
    base: { function_name: "first", role: roleArn("first"), filename: "a.zip", handler: "a", runtime: "python3.12" },
    state: { package_type: "Zip" },
    edits: [
      ...renamed("function_name"),
      ...given("package_type", "Zip"),
      [{}, { package_type: "Image", image_uri: "example/first", filename: undefined }],
      ...blocks("tenancy_config", undefined, { tenant_isolation_mode: "PER_TENANT" }),
      ...blocks("durable_config", undefined, { execution_timeout: 60 }, { execution_timeout: 90 }),
      ...blocks("capacity_provider_config", undefined, {
        lambda_managed_instances_capacity_provider_config: [
          { capacity_provider_arn: "arn:aws:lambda:us-east-1:123456789012:capacity-provider:first" },
        ],
      }),
      ...given("architectures", ["arm64"]),
      ...given("role", roleArn("second")),
    ],
  },
  aws_s3_bucket: {
    base: { bucket: "first" },
    state: { object_lock_enabled: false },
    edits: [
      ...renamed("bucket"),
      ...moved,
      ...among("object_lock_enabled", undefined, false, true),
      ...blocks("object_lock_configuration", undefined, { object_lock_enabled: "Enabled" }),
    ],
  },
  aws_secretsmanager_secret: {
    base: { name: "first" },
    edits: [...renamed("name"), ...given("kms_key_id", key("1"))],
  },
  aws_sns_topic: {
    base: { name: "first" },
    state: { fifo_topic: false },
    edits: [...renamed("name"), ...given("fifo_topic", false), [{}, { name: "first.fifo", fifo_topic: true }]],
  },
  aws_sqs_queue: {
    base: { name: "first" },
    state: { fifo_queue: false },
    edits: [
      ...renamed("name"),
      ...moved,
      ...given("fifo_queue", false),
      [{}, { name: "first.fifo", fifo_queue: true }],
    ],
  },
  google_bigquery_dataset: {
    base: { dataset_id: "first" },
    state: { location: "US" },
    edits: [
      ...renamed("dataset_id"),
      ...among("location", undefined, "US", "us", "EU"),
      ...blocks("external_dataset_reference", undefined, { external_source: "first", connection: "first" }),
      ...given("is_case_insensitive", true),
    ],
  },
  google_service_account: {
    base: { account_id: "initial" },
    edits: [...renamed("account_id"), ...renamed("project"), ...renamed("display_name")],
  },
  google_service_account_key: {
    base: { service_account_id: "first@acme-data.iam.gserviceaccount.com" },
    state: {
      key_algorithm: "KEY_ALG_RSA_2048",
      private_key_type: "TYPE_GOOGLE_CREDENTIALS_FILE",
      public_key_type: "TYPE_X509_PEM_FILE",
    },
    edits: [
      ...among("key_algorithm", undefined, "KEY_ALG_RSA_2048", "KEY_ALG_RSA_1024"),
      ...given("private_key_type", "TYPE_PKCS12_FILE"),
      ...given("public_key_type", "TYPE_RAW_PUBLIC_KEY"),
      ...among("keepers", undefined, { at: "first" }, { at: "second" }),
    ],
  },
  google_storage_bucket: {
    base: { name: "first", location: "EU" },
    state: { hierarchical_namespace: [{ enabled: false }] },
    version: 4,
    edits: [
      ...renamed("name"),
      ...given("location", "eu"),
      ...given("location", "US"),
      ...given("storage_class", "COLDLINE"),
      ...blocks(
        "retention_policy",
        undefined,
        ...[true, false].map((is_locked) => ({ retention_period: "60", is_locked })),
      ),
      ...among("enable_object_retention", undefined, true),
      ...blocks("hierarchical_namespace", undefined, { enabled: false }, { enabled: true }),
      ...blocks(
        "custom_placement_config",
        undefined,
        ...["EUROPE-WEST1", "EUROPE-WEST3"].map((other) => ({ data_locations: [other, "EUROPE-WEST4"] })),
      ),
    ],
  },
};
