/**
 * A row is a change and what becomes of the entries in its `scope`: `new` values, `no` entries, or `yes`, the old ones.
 * `moves` says that an entry also comes in another scope. `raises` lists its findings, and `lacks` the calls that its
 * plan makes and moto does not have. All rows share one root, so each must use names of its own.
 */
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { EFS } from "@aws-sdk/client-efs";
import { EKS } from "@aws-sdk/client-eks";
import { IAM } from "@aws-sdk/client-iam";
import { Kinesis } from "@aws-sdk/client-kinesis";
import { KMS } from "@aws-sdk/client-kms";
import { Lambda } from "@aws-sdk/client-lambda";
import { OpenSearch } from "@aws-sdk/client-opensearch";
import { S3 } from "@aws-sdk/client-s3";
import { SSOAdmin } from "@aws-sdk/client-sso-admin";
import { targetObject } from "../../../src/services/aws/lakeformation/model.ts";
import { accountBlockSlot } from "../../../src/services/aws/s3/model.ts";
import { encoded, expression, roleArn, TRUST, tf } from "../../support/manifests.ts";
import { MOTO_ACCOUNT as ACCOUNT } from "../support/tools.ts";

const REGIONAL = `${ACCOUNT}/us-east-1`;
const arn = (service, resource) => `arn:aws:${service}:us-east-1:${ACCOUNT}:${resource}`;
const scope = (kind, on, place = REGIONAL) => ({ kind, place, on, item: [] });

/** What rows grant on and do not declare. */
export async function createFixtures() {
  const [iam, s3, lambda] = [new IAM(), new S3({ forcePathStyle: true }), new Lambda()];
  // Its own handler speaks only HTTP/2.
  const kinesis = new Kinesis({ requestHandler: iam.config.requestHandler });
  for (const RoleName of ["first", "second", "third"])
    await iam.createRole({ RoleName, AssumeRolePolicyDocument: JSON.stringify(TRUST) });
  for (const name of ["edited", "deleted"]) {
    await iam.createUser({ UserName: name });
    for (const type of ["acl", "ownership", "replica"]) await s3.createBucket({ Bucket: `${type}-${name}` });
    await s3.putBucketVersioning({ Bucket: `replica-${name}`, VersioningConfiguration: { Status: "Enabled" } });
    const code = { Runtime: "python3.12", Handler: "main.run", Code: { ZipFile: EMPTY_ZIP } };
    await lambda.createFunction({ FunctionName: name, Role: roleArn("first"), ...code });
    await kinesis.createStream({ StreamName: name, ShardCount: 1 });
    await new DynamoDB().createTable({
      TableName: name,
      BillingMode: "PAY_PER_REQUEST",
      KeySchema: [{ AttributeName: "id", KeyType: "HASH" }],
      AttributeDefinitions: [{ AttributeName: "id", AttributeType: "S" }],
    });
  }
  for (const DomainName of ["edited", "left", "joined", "own", "dropped"])
    await new OpenSearch().createDomain({ DomainName, EngineVersion: "OpenSearch_2.11" });
  await new EKS().createCluster({ name: "main", roleArn: roleArn("first"), resourcesVpcConfig: {} });
  const { FileSystemId } = await new EFS().createFileSystem({ CreationToken: "edited" });
  const sso = new SSOAdmin();
  const [{ InstanceArn }] = (await sso.listInstances({})).Instances;
  const set = async (Name) => {
    const { PermissionSetArn } = (await sso.createPermissionSet({ InstanceArn, Name })).PermissionSet;
    // Unlike AWS, moto does not provision a permission set when it is assigned.
    await sso.provisionPermissionSet({ InstanceArn, PermissionSetArn, TargetType: "AWS_ACCOUNT", TargetId: ACCOUNT });
    return PermissionSetArn;
  };
  const sets = { edited: await set("edited"), deleted: await set("deleted") };
  const key = async () => (await new KMS().createKey({})).KeyMetadata.KeyId;
  return { keys: { edited: await key(), deleted: await key() }, FileSystemId, InstanceArn, sets };
}

const EMPTY_ZIP = Buffer.from(`PK\x05\x06${"\0".repeat(18)}`);

/**
 * An edit and a deletion of one type. `declare(name, version, fixtures)` gives its resource, for the versions 0 and 1, and
 * `parent(name)` what stays on both sides.
 */
function editAndDeletion(type, { declare, parent = (_name) => "", scopeOf, deletion = {}, ...more }) {
  const row = (name, head) => (fixtures) => ({
    base: parent(name) + declare(name, 0, fixtures),
    head: parent(name) + (head ? declare(name, 1, fixtures) : ""),
    scope: scopeOf(name, fixtures),
  });
  return [
    { name: `${type}: an edit`, outcome: "new", make: row("edited", true), ...more },
    { name: `${type}: a deletion`, outcome: "no", make: row("deleted", false), ...deletion },
  ];
}

const policy = (version, Action, Resource) =>
  encoded({
    Version: "2012-10-17",
    Statement: [
      { Sid: "use", Effect: "Allow", Principal: { AWS: roleArn(["first", "second"][version]) }, Action, Resource },
    ],
  });

/** By the type of a parent: its policy resource, how that names it, and the policy's kind, object, action and resource. */
const POLICIES = {
  aws_sqs_queue: ["queue_url", "id", "queue-policy", "queue", "sqs:SendMessage", () => "*"],
  aws_sns_topic: ["arn", "arn", "topic-policy", "topic", "sns:Publish", (name) => arn("sns", name)],
  aws_secretsmanager_secret: [
    "secret_arn",
    "arn",
    "secret-policy",
    "secret",
    "secretsmanager:GetSecretValue",
    () => "*",
  ],
  aws_ecr_repository: ["repository", "name", "repository-policy", "repository", "ecr:BatchGetImage", () => undefined],
  aws_cloudwatch_event_bus: [
    "event_bus_name",
    "name",
    "bus-statement",
    "event-bus",
    "events:PutEvents",
    (name) => arn("events", `event-bus/${name}`),
  ],
};

function policyOn(type, name, version) {
  const [field, attribute, , , action, resource] = POLICIES[type];
  const fields = {
    [field]: expression(`${type}.${name}.${attribute}`),
    policy: policy(version, action, resource(name)),
  };
  return tf(`${type}_policy`, name, fields);
}

const policyScope = (type, name) => scope(POLICIES[type][2], `${POLICIES[type][3]}/${name}`);

const policyRows = Object.keys(POLICIES).flatMap((type) =>
  editAndDeletion(`${type}_policy`, {
    parent: (name) => tf(type, name, { name }),
    declare: (name, version) => policyOn(type, name, version),
    scopeOf: (name) => policyScope(type, name),
  }),
);

function ownPolicy(type, name, then, expected) {
  const [, , , , action, resource] = POLICIES[type];
  const make = () => ({
    base: tf(type, name, { name, policy: policy(0, action, resource(name)) }),
    head: tf(type, name, { name, policy: then }),
    scope: policyScope(type, name),
  });
  return { name: `${type}: its own policy is ${name}`, make, ...expected };
}

const STAYS = { outcome: "yes", raises: ["error field-unmanaged"] };

const REGIONS = { edited: "us-east-1", deleted: "eu-west-2" };

/** For a type of which a region has one. */
const singleton = (type, kind, on, action, resource) =>
  editAndDeletion(type, {
    declare: (name, version) => tf(type, name, { region: REGIONS[name], policy: policy(version, action, resource) }),
    scopeOf: (name) => scope(kind, on, `${ACCOUNT}/${REGIONS[name]}`),
  });

/** The policy names its parent by text, so it is not replaced with it. */
const recreated = (type, [base, head], held, scope) => ({
  name: `${type}: a replacement loses the policy`,
  outcome: "no",
  raises: ["error parent-recreated"],
  make: () => ({ base: base + held, head: head + held, scope }),
});

const lambdaFunction = (more) =>
  tf(
    "aws_lambda_function",
    "replaced",
    { function_name: "replaced", role: roleArn("first"), package_type: "Image", image_uri: "example/app:1" },
    more,
  );

const bucket = (object_lock_enabled) => tf("aws_s3_bucket", "replaced", { bucket: "replaced", object_lock_enabled });

/** moto's domains are made through its API, since the provider waits ten minutes for a new one. */
const domainPolicy = (name, domain_name, version) =>
  tf("aws_opensearch_domain_policy", name, { domain_name, access_policies: policy(version, "es:ESHttpGet", "*") });
const importedDomain = (name, access_policies) =>
  `import {\nto = aws_opensearch_domain.${name}\nid = "${name}"\n}\n${tf("aws_opensearch_domain", name, { domain_name: name, access_policies })}`;
const domainRow = (name, domain, [base, head], expected) => ({
  name,
  make: () => ({ base, head, scope: scope("domain-policy", `domain/${domain}`) }),
  isSlow: true,
  ...expected,
});

/** The provider waits a minute after each write to a domain. */
const DOMAIN_ROWS = [
  domainRow(
    "aws_opensearch_domain_policy: an edit",
    "edited",
    [0, 1].map((version) => domainPolicy("edited", "edited", version)),
    { outcome: "new" },
  ),
  domainRow(
    "aws_opensearch_domain_policy: another domain",
    "left",
    ["left", "joined"].map((name) => domainPolicy("moved", name, 0)),
    { outcome: "yes", raises: ["error edit-leaks"] },
  ),
  domainRow(
    "aws_opensearch_domain: its own policy is edited",
    "own",
    [0, 1].map((version) => importedDomain("own", policy(version, "es:ESHttpGet", "*"))),
    { outcome: "new" },
  ),
  domainRow(
    "aws_opensearch_domain: its own policy is dropped",
    "dropped",
    [policy(0, "es:ESHttpGet", "*"), undefined].map((text) => importedDomain("dropped", text)),
    STAYS,
  ),
];

const repository = (more) => tf("aws_ecr_repository", "replaced", { name: "replaced" }, more);

const onBucket = (kind, prefix) => (name) => scope(kind, `s3/${prefix}-${name}`, ACCOUNT);

const byArn = (type, service, object, kind, action) =>
  editAndDeletion(type, {
    declare(name, version) {
      const resource_arn = arn(service, `${object}/${name}`);
      return tf(type, name, { resource_arn, policy: policy(version, action, resource_arn) });
    },
    scopeOf: (name) => scope(kind, `${object}/${name}`),
  });

const location = (name) => `arn:aws:s3:::lake-${name}`;

/** The role changes, so the scope is that of the old one: an edit empties it as a deletion does. */
const nodeRows = (type, noun, roleField, nameField, fields, block) =>
  editAndDeletion(type, {
    declare: (name, version) =>
      tf(
        type,
        name,
        { cluster_name: "main", [nameField]: name, [roleField]: roleArn(["first", "second"][version]), ...fields },
        block,
      ),
    scopeOf: (name) => ({ ...scope("eks-node-role", "cluster/main"), item: [roleArn("first"), noun, name] }),
    outcome: "no",
    moves: true,
  });

export const ROWS = [
  ...byArn("aws_dynamodb_resource_policy", "dynamodb", "table", "table-policy", "dynamodb:GetItem"),
  ...byArn("aws_kinesis_resource_policy", "kinesis", "stream", "stream-policy", "kinesis:GetRecords"),
  {
    name: "aws_efs_file_system_policy: an edit",
    outcome: "new",
    make({ FileSystemId: file_system_id }) {
      const [base, head] = [0, 1].map((version) =>
        tf("aws_efs_file_system_policy", "edited", {
          file_system_id,
          policy: policy(version, "elasticfilesystem:ClientMount", "*"),
        }),
      );
      return { base, head, scope: scope("file-system-policy", `file-system/${file_system_id}`) };
    },
  },
  ...editAndDeletion("aws_lakeformation_resource", {
    declare: (name, version) =>
      tf("aws_lakeformation_resource", name, { arn: location(name), role_arn: roleArn(["first", "second"][version]) }),
    scopeOf: (name) => scope("lake-location-role", targetObject(REGIONAL, { type: "location", arn: location(name) })),
  }),
  ...nodeRows(
    "aws_eks_node_group",
    "node group",
    "node_role_arn",
    "node_group_name",
    { subnet_ids: ["subnet-1"] },
    "scaling_config {\ndesired_size = 1\nmin_size = 1\nmax_size = 1\n}",
  ),
  ...nodeRows(
    "aws_eks_fargate_profile",
    "Fargate profile",
    "pod_execution_role_arn",
    "fargate_profile_name",
    {},
    'selector { namespace = "jobs" }',
  ),
  ...editAndDeletion("aws_ssoadmin_account_assignment", {
    declare: (name, version, { InstanceArn, sets }) =>
      tf("aws_ssoadmin_account_assignment", name, {
        instance_arn: InstanceArn,
        permission_set_arn: sets[name],
        principal_type: "USER",
        principal_id: `${version}1111111-1111-1111-1111-111111111111`,
        target_type: "AWS_ACCOUNT",
        target_id: ACCOUNT,
      }),
    scopeOf: (name, { sets }) => scope("sso-assignment", `permission-set/${sets[name]}`),
    lacks: ["sso:GetPermissionsBoundaryForPermissionSet"],
  }),
  ...policyRows,
  ...["aws_sqs_queue", "aws_sns_topic", "aws_secretsmanager_secret"].map((type) =>
    ownPolicy(type, "dropped", undefined, STAYS),
  ),
  ...["aws_sqs_queue", "aws_sns_topic", "aws_secretsmanager_secret"].map((type) => {
    const [, , , , action, resource] = POLICIES[type];
    return ownPolicy(type, "rewritten", policy(1, action, resource("rewritten")), { outcome: "new" });
  }),
  ...["aws_sns_topic", "aws_ecr_repository", "aws_cloudwatch_event_bus"].map((type) => ({
    name: `${type}: a deletion`,
    outcome: "no",
    make: () => ({
      base: tf(type, "gone", { name: "gone" }) + policyOn(type, "gone", 0),
      head: "",
      scope: policyScope(type, "gone"),
    }),
  })),
  recreated(
    "aws_lambda_function",
    ["", 'tenancy_config { tenant_isolation_mode = "PER_TENANT" }'].map(lambdaFunction),
    tf("aws_lambda_permission", "replaced", {
      function_name: expression("aws_lambda_function.replaced.function_name"),
      statement_id: "call",
      action: "lambda:InvokeFunction",
      principal: roleArn("second"),
    }),
    scope("function-permission", "function/replaced"),
  ),
  ownPolicy("aws_secretsmanager_secret", "emptied", "{}", { outcome: "no" }),
  recreated(
    "aws_ecr_repository",
    ["", 'encryption_configuration { encryption_type = "KMS" }'].map(repository),
    policyOn("aws_ecr_repository", "replaced", 0),
    policyScope("aws_ecr_repository", "replaced"),
  ),
  recreated(
    "aws_s3_bucket",
    [undefined, true].map(bucket),
    tf("aws_s3_bucket_policy", "replaced", {
      bucket: expression("aws_s3_bucket.replaced.bucket"),
      policy: policy(0, "s3:GetObject", "arn:aws:s3:::replaced/*"),
    }),
    scope("s3-policy", "s3/replaced", ACCOUNT),
  ),
  {
    name: "aws_secretsmanager_secret: another region",
    outcome: "no",
    moves: true,
    make() {
      const own = {
        name: "moved",
        policy: policy(0, "secretsmanager:GetSecretValue", "*"),
        recovery_window_in_days: 0,
      };
      const [base, head] = [undefined, "eu-west-2"].map((region) =>
        tf("aws_secretsmanager_secret", "moved", { ...own, region }),
      );
      return { base, head, scope: policyScope("aws_secretsmanager_secret", "moved") };
    },
  },
  ...DOMAIN_ROWS,
  ...editAndDeletion("aws_cloudwatch_log_resource_policy", {
    declare: (name, version) =>
      tf("aws_cloudwatch_log_resource_policy", name, {
        policy_name: name,
        policy_document: policy(version, "logs:PutLogEvents", "*"),
      }),
    scopeOf: (name) => scope("log-policy", `log-policy/${name}`),
  }),
  ...editAndDeletion("aws_cloudwatch_log_destination_policy", {
    parent: (name) =>
      tf("aws_cloudwatch_log_destination", name, {
        name,
        role_arn: roleArn("first"),
        target_arn: arn("kinesis", "stream/logs"),
      }),
    declare: (name, version) =>
      tf("aws_cloudwatch_log_destination_policy", name, {
        destination_name: expression(`aws_cloudwatch_log_destination.${name}.name`),
        access_policy: policy(version, "logs:PutSubscriptionFilter", "*"),
      }),
    scopeOf: (name) => scope("destination-policy", `destination/${name}`),
    deletion: { outcome: "yes", raises: ["error deletion-keeps"] },
  }),
  {
    name: "aws_ecr_replication_configuration: an edit",
    outcome: "new",
    make() {
      const [base, head] = ["first", "second"].map((prefix) => {
        const to = `destination {\nregion = "eu-west-1"\nregistry_id = "${ACCOUNT}"\n}`;
        const filter = `repository_filter {\nfilter = "${prefix}"\nfilter_type = "PREFIX_MATCH"\n}`;
        return tf(
          "aws_ecr_replication_configuration",
          "only",
          {},
          `replication_configuration {\nrule {\n${to}\n${filter}\n}\n}`,
        );
      });
      return { base, head, scope: scope("registry-replica", "registry/private") };
    },
  },
  {
    name: "aws_iam_account_password_policy: an edit",
    outcome: "new",
    raises: ["warning weaker-passwords"],
    make() {
      const [base, head] = [{ minimum_password_length: 14, require_symbols: true }, { require_symbols: true }].map(
        (fields) => tf("aws_iam_account_password_policy", "only", fields),
      );
      return { base, head, scope: { ...scope("password-setting", "password-policy/account"), place: ACCOUNT } };
    },
  },
  {
    name: "aws_s3_account_public_access_block: an edit",
    outcome: "new",
    make() {
      const [base, head] = [false, true].map((ignore_public_acls) =>
        tf("aws_s3_account_public_access_block", "only", { block_public_acls: false, ignore_public_acls }),
      );
      return { base, head, scope: accountBlockSlot({ place: ACCOUNT }) };
    },
  },
  ...singleton(
    "aws_glue_resource_policy",
    "catalog-policy",
    "catalog/default",
    "glue:GetTable",
    arn("glue", "table/sales/*"),
  ),
  ...singleton(
    "aws_ecr_registry_policy",
    "registry-policy",
    "registry/private",
    "ecr:ReplicateImage",
    arn("ecr", "repository/*"),
  ),

  ...editAndDeletion("aws_cloudwatch_event_permission", {
    parent: (name) => tf("aws_cloudwatch_event_bus", `open-${name}`, { name: `open-${name}` }),
    declare: (name, version) =>
      tf(
        "aws_cloudwatch_event_permission",
        name,
        {
          event_bus_name: expression(`aws_cloudwatch_event_bus.open-${name}.name`),
          statement_id: "send",
          principal: "*",
        },
        `condition {\nkey = "aws:PrincipalOrgID"\ntype = "StringEquals"\nvalue = "o-000000000${version}"\n}`,
      ),
    scopeOf: (name) => scope("bus-statement", `event-bus/open-${name}`),
  }),
  ...editAndDeletion("aws_lambda_permission", {
    declare: (name, version) =>
      tf("aws_lambda_permission", name, {
        function_name: name,
        statement_id: name === "edited" ? "events" : undefined,
        action: "lambda:InvokeFunction",
        principal: "events.amazonaws.com",
        source_arn: arn("events", `rule/nightly-${version}`),
      }),
    scopeOf: (name) => scope("function-permission", `function/${name}`),
  }),
  ...editAndDeletion("aws_lambda_function_url", {
    declare: (name, version) =>
      tf("aws_lambda_function_url", name, { function_name: name, authorization_type: ["AWS_IAM", "NONE"][version] }),
    scopeOf: (name) => scope("function-url", `function/${name}`),
    raises: ["warning public-access"],
  }),
  ...editAndDeletion("aws_kms_grant", {
    declare: (name, version, { keys }) =>
      tf(
        "aws_kms_grant",
        name,
        { key_id: keys[name], grantee_principal: roleArn("first"), operations: ["Decrypt", "Encrypt"].slice(version) },
        'constraints { encryption_context_subset = { team = "data" } }',
      ),
    scopeOf: (name, { keys }) => scope("key-grant", `key/${keys[name]}`),
    hasGeneratedId: true,
  }),

  ...editAndDeletion("aws_s3_bucket_acl", {
    declare: (name, version) =>
      tf("aws_s3_bucket_acl", name, { bucket: `acl-${name}`, acl: ["log-delivery-write", "public-read"][version] }),
    scopeOf: onBucket("s3-acl", "acl"),
    raises: ["warning public-access"],
    deletion: { outcome: "yes", raises: ["error deletion-keeps"] },
  }),
  ...editAndDeletion("aws_s3_bucket_ownership_controls", {
    declare: (name, version) =>
      tf(
        "aws_s3_bucket_ownership_controls",
        name,
        { bucket: `ownership-${name}` },
        `rule { object_ownership = "${["ObjectWriter", "BucketOwnerPreferred"][version]}" }`,
      ),
    scopeOf: onBucket("s3-ownership", "ownership"),
  }),
  ...editAndDeletion("aws_s3_bucket_replication_configuration", {
    declare: (name, version) =>
      tf(
        "aws_s3_bucket_replication_configuration",
        name,
        { bucket: `replica-${name}`, role: roleArn("first") },
        `rule {\nid = "all"\nstatus = "Enabled"\ndestination {\nbucket = "arn:aws:s3:::copies"\naccount = "${[ACCOUNT, "999999999999"][version]}"\n}\n}`,
      ),
    scopeOf: onBucket("s3-replica", "replica"),
    raises: ["warning cross-account"],
  }),

  {
    name: "aws_iam_instance_profile: another role",
    outcome: "new",
    make() {
      const [base, head] = ["first", "second"].map((role) =>
        tf("aws_iam_instance_profile", "edited", { name: "edited", role }),
      );
      return { base, head, scope: { kind: "instance-profile", place: ACCOUNT, item: ["edited"] } };
    },
  },
  {
    name: "aws_iam_instance_profile: no role",
    outcome: "no",
    make() {
      const [base, head] = ["third", undefined].map((role) =>
        tf("aws_iam_instance_profile", "emptied", { name: "emptied", role }),
      );
      return { base, head, scope: scope("instance-profile", "role/third", ACCOUNT) };
    },
  },
  ...editAndDeletion("aws_iam_access_key", {
    declare: (name, version) => tf("aws_iam_access_key", name, { user: name, status: ["Active", "Inactive"][version] }),
    scopeOf: (name) => scope("access-key", `user/${name}`, ACCOUNT),
    hasGeneratedId: true,
  }),
  {
    name: "aws_iam_user_login_profile: a deletion",
    outcome: "no",
    make: () => ({
      base: tf("aws_iam_user_login_profile", "deleted", { user: "deleted" }),
      head: "",
      scope: scope("login-profile", "user/deleted", ACCOUNT),
    }),
  },
];
