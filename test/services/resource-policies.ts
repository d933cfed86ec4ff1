import { ACCOUNT } from "../support/plan.ts";

const arn = (service, resource) => `arn:aws:${service}:us-east-1:${ACCOUNT}:${resource}`;

/** Held as policies, though no manifest writes them as one. Their own tests cover them. */
export const DERIVED_POLICIES = ["function-permission", "function-url", "key-grant", "s3-acl"];

/** For each kind of resource policy: the Terraform type that sets one, its other fields, and what to allow on what. */
export const RESOURCE_POLICIES = {
  "topic-policy": {
    type: "aws_sns_topic_policy",
    fields: (policy) => ({ arn: arn("sns", "jobs"), policy }),
    Action: "sns:Publish",
    Resource: arn("sns", "jobs"),
  },
  "repository-policy": {
    type: "aws_ecr_repository_policy",
    fields: (policy) => ({ repository: "app", policy }),
    Action: "ecr:BatchGetImage",
  },
  "registry-policy": {
    type: "aws_ecr_registry_policy",
    fields: (policy) => ({ policy }),
    Action: "ecr:ReplicateImage",
    Resource: arn("ecr", "repository/*"),
  },
  "secret-policy": {
    type: "aws_secretsmanager_secret_policy",
    fields: (policy) => ({ secret_arn: arn("secretsmanager", "secret:db-a1B2c3"), policy }),
    Action: "secretsmanager:GetSecretValue",
    Resource: "*",
  },
  "catalog-policy": {
    type: "aws_glue_resource_policy",
    fields: (policy) => ({ policy }),
    Action: "glue:GetTable",
    Resource: arn("glue", "table/sales/*"),
  },
  "bus-statement": {
    type: "aws_cloudwatch_event_bus_policy",
    fields: (policy) => ({ policy }),
    Action: "events:PutEvents",
    Resource: arn("events", "event-bus/default"),
  },
  "s3-policy": {
    type: "aws_s3_bucket_policy",
    fields: (policy) => ({ bucket: "ledger", policy }),
    Action: "s3:GetObject",
    Resource: "arn:aws:s3:::ledger/*",
  },
  "key-policy": {
    type: "aws_kms_key_policy",
    fields: (policy) => ({ key_id: "1234abcd-12ab-34cd-56ef-1234567890ab", policy }),
    Action: "kms:*",
    Resource: "*",
  },
  "log-policy": {
    type: "aws_cloudwatch_log_resource_policy",
    fields: (policy_document) => ({ policy_name: "delivery", policy_document }),
    Action: "logs:PutLogEvents",
    Resource: `arn:aws:logs:us-east-1:${ACCOUNT}:log-group:app:*`,
  },
  "destination-policy": {
    type: "aws_cloudwatch_log_destination_policy",
    fields: (access_policy) => ({ destination_name: "central", access_policy }),
    Action: "logs:PutSubscriptionFilter",
    Resource: arn("logs", "destination:central"),
  },
  "file-system-policy": {
    type: "aws_efs_file_system_policy",
    fields: (policy) => ({ file_system_id: "fs-12345678", policy }),
    Action: "elasticfilesystem:ClientMount",
  },
  "vault-policy": {
    type: "aws_backup_vault_policy",
    fields: (policy) => ({ backup_vault_name: "nightly", policy }),
    Action: "backup:CopyIntoBackupVault",
    Resource: "*",
  },
  "table-policy": {
    type: "aws_dynamodb_resource_policy",
    fields: (policy) => ({ resource_arn: arn("dynamodb", "table/orders"), policy }),
    Action: "dynamodb:GetItem",
    Resource: arn("dynamodb", "table/orders"),
  },
  "stream-policy": {
    type: "aws_kinesis_resource_policy",
    fields: (policy) => ({ resource_arn: arn("kinesis", "stream/clicks"), policy }),
    Action: "kinesis:GetRecords",
    Resource: arn("kinesis", "stream/clicks"),
  },
  "domain-policy": {
    type: "aws_opensearch_domain_policy",
    fields: (access_policies) => ({ domain_name: "search", access_policies }),
    Action: "es:ESHttpGet",
    Resource: arn("es", "domain/search/*"),
  },
  "queue-policy": {
    type: "aws_sqs_queue_policy",
    fields: (policy) => ({ queue_url: `https://sqs.us-east-1.amazonaws.com/${ACCOUNT}/jobs`, policy }),
    Action: "sqs:SendMessage",
    Resource: `arn:aws:sqs:us-east-1:${ACCOUNT}:jobs`,
  },
};
