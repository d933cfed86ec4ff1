/**
 * Attributes that follow from others. `{NAME}` is another attribute of the same instance, `{account}`,
 * `{partition}`, `{dns_suffix}` and `{project_number}` come from its provider, and `{#}` is an id that the cloud makes up.
 */
type Templates = Readonly<Record<string, string>>;

const iam = (resource: string) => `arn:{partition}:iam::{account}:${resource}`;
const arn = (service: string, resource: string) => `arn:{partition}:${service}:{region}:{account}:${resource}`;
const named = (service: string, resource: string) => ({ id: "{name}", arn: arn(service, resource) });
const principal = (kind: string) => ({ id: "{name}", path: "/", arn: iam(`${kind}{path}{name}`) });
const inProject = (path: string) => ({ id: `projects/{project}/${path}` });
const qualified = (path: string) => ({ ...inProject(path), name: "{id}" });

const BUCKET = {
  id: "{bucket}",
  arn: "arn:{partition}:s3:::{bucket}",
  bucket_domain_name: "{bucket}.s3.{dns_suffix}",
};

/** Types whose data source takes the same name and gives the same attributes. */
const SHARED: Readonly<Record<string, Templates>> = {
  aws_s3_bucket: BUCKET,
  aws_sqs_queue: { arn: arn("sqs", "{name}") },
  aws_sns_topic: { id: "{arn}", arn: arn("sns", "{name}") },
  aws_dynamodb_table: named("dynamodb", "table/{name}"),
  aws_ecr_repository: { ...named("ecr", "repository/{name}"), registry_id: "{account}" },
  aws_eks_cluster: named("eks", "cluster/{name}"),
  aws_kinesis_stream: { arn: arn("kinesis", "stream/{name}") },
  aws_kinesis_firehose_delivery_stream: { arn: arn("firehose", "deliverystream/{name}") },
  aws_cloudwatch_event_bus: named("events", "event-bus/{name}"),
  aws_sfn_state_machine: { id: "{arn}", arn: arn("states", "stateMachine:{name}") },
  aws_opensearch_domain: { arn: arn("es", "domain/{domain_name}") },
  aws_elasticsearch_domain: { arn: arn("es", "domain/{domain_name}") },
  aws_kms_alias: named("kms", "{name}"),
  aws_glue_catalog_table: {
    catalog_id: "{account}",
    arn: arn("glue", "table/{database_name}/{name}"),
  },
  google_storage_bucket: {
    id: "{name}",
    url: "gs://{name}",
    self_link: "https://www.googleapis.com/storage/v1/b/{name}",
  },
  google_pubsub_topic: inProject("topics/{name}"),
  google_pubsub_subscription: inProject("subscriptions/{name}"),
  google_bigquery_dataset: inProject("datasets/{dataset_id}"),
  google_secret_manager_secret: {
    ...inProject("secrets/{secret_id}"),
    name: "projects/{project_number}/secrets/{secret_id}",
  },
  google_project: { id: "projects/{project_id}" },
};

const RESOURCES: Readonly<Record<string, Templates>> = {
  aws_iam_role: { ...principal("role"), unique_id: "{#}" },
  aws_iam_user: { ...principal("user"), unique_id: "{#}" },
  aws_iam_group: { ...principal("group"), unique_id: "{#}" },
  aws_iam_instance_profile: principal("instance-profile"),
  aws_iam_policy: { ...principal("policy"), id: "{arn}", policy_id: "{#}" },
  aws_iam_role_policy: { id: "{role}:{name}" },
  aws_iam_user_policy: { id: "{user}:{name}" },
  aws_iam_group_policy: { id: "{group}:{name}" },
  aws_iam_openid_connect_provider: { id: "{arn}", arn: iam("oidc-provider/{url}") },
  aws_iam_saml_provider: { id: "{arn}", arn: iam("saml-provider/{name}") },
  aws_s3_bucket_policy: { id: "{bucket}" },
  aws_s3_bucket_public_access_block: { id: "{bucket}" },
  aws_s3_bucket_ownership_controls: { id: "{bucket}" },
  aws_s3_bucket_versioning: { id: "{bucket}" },
  aws_kms_key: { key_id: "{id}", arn: arn("kms", "key/{id}") },
  aws_cloudwatch_log_group: named("logs", "log-group:{name}"),
  aws_secretsmanager_secret: { id: "{arn}", arn: arn("secretsmanager", "secret:{name}-{#}") },
  aws_lambda_function: { id: "{function_name}", arn: arn("lambda", "function:{function_name}") },
  aws_ecs_cluster: { id: "{arn}", arn: arn("ecs", "cluster/{name}") },
  aws_codebuild_project: { id: "{arn}", arn: arn("codebuild", "project/{name}") },
  aws_codecommit_repository: { arn: arn("codecommit", "{repository_name}") },
  aws_athena_workgroup: named("athena", "workgroup/{name}"),
  aws_glue_catalog_database: {
    id: "{catalog_id}:{name}",
    catalog_id: "{account}",
    arn: arn("glue", "database/{name}"),
  },
  aws_lakeformation_lf_tag: { catalog_id: "{account}" },
  aws_efs_file_system: { id: "fs-{#}", arn: arn("elasticfilesystem", "file-system/{id}") },
  aws_cloudfront_distribution: { id: "{#}", arn: "arn:{partition}:cloudfront::{account}:distribution/{id}" },
  aws_cloudfront_origin_access_identity: {
    id: "{#}",
    iam_arn: "arn:{partition}:iam::cloudfront:user/CloudFront Origin Access Identity {id}",
  },
  aws_route53_zone: { id: "{zone_id}", arn: "arn:{partition}:route53:::hostedzone/{zone_id}" },
  google_service_account: {
    ...qualified("serviceAccounts/{email}"),
    email: "{account_id}@{project}.iam.gserviceaccount.com",
    member: "serviceAccount:{email}",
  },
  google_project_iam_custom_role: qualified("roles/{role_id}"),
  google_organization_iam_custom_role: { id: "organizations/{org_id}/roles/{role_id}", name: "{id}" },
  google_bigquery_table: inProject("datasets/{dataset_id}/tables/{table_id}"),
  google_kms_key_ring: inProject("locations/{location}/keyRings/{name}"),
  google_kms_crypto_key: { id: "{key_ring}/cryptoKeys/{name}" },
  google_artifact_registry_repository: {
    ...inProject("locations/{location}/repositories/{repository_id}"),
    name: "{repository_id}",
    location: "{region}",
  },
  google_cloud_run_v2_service: inProject("locations/{location}/services/{name}"),
  google_cloud_run_v2_job: inProject("locations/{location}/jobs/{name}"),
  google_iam_workload_identity_pool: {
    ...inProject("locations/global/workloadIdentityPools/{workload_identity_pool_id}"),
    name: "projects/{project_number}/locations/global/workloadIdentityPools/{workload_identity_pool_id}",
  },
};

const DATA_SOURCES: Readonly<Record<string, Templates>> = {
  aws_caller_identity: { id: "{account}", account_id: "{account}" },
  aws_partition: { id: "{partition}", partition: "{partition}" },
  aws_region: { id: "{name}", name: "{region}" },
  aws_iam_role: { id: "{name}" },
  aws_iam_policy: { id: "{arn}" },
  aws_iam_openid_connect_provider: { id: "{arn}", arn: iam("oidc-provider/{url}") },
  aws_service_principal: { name: "{service_name}.{suffix}" },
  google_project: { id: "projects/{project_id}", project_id: "{project}" },
  google_service_account: { ...qualified("serviceAccounts/{email}"), member: "serviceAccount:{email}" },
  google_compute_default_service_account: {
    ...qualified("serviceAccounts/{email}"),
    email: "{project_number}-compute@developer.gserviceaccount.com",
    member: "serviceAccount:{email}",
  },
  google_storage_project_service_account: {
    email_address: "service-{project_number}@gs-project-accounts.iam.gserviceaccount.com",
    member: "serviceAccount:{email_address}",
  },
};

const rows = (prefix: string, table: Readonly<Record<string, Templates>>) =>
  Object.entries(table).map(([type, templates]) => [prefix + type, new Map(Object.entries(templates))] as const);

/** By `TYPE` or `data.TYPE`, then by attribute. */
export const TEMPLATES: ReadonlyMap<string, ReadonlyMap<string, string>> = new Map([
  ...rows("", { ...SHARED, ...RESOURCES }),
  ...rows("data.", { ...SHARED, ...DATA_SOURCES }),
]);
