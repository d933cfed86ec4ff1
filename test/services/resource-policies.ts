import { ACCOUNT } from "../support/plan.ts";

/** For each kind of resource policy: the Terraform type that sets one, its other fields, and what to allow on what. */
export const RESOURCE_POLICIES = {
  "s3-policy": {
    type: "aws_s3_bucket_policy",
    fields: (policy) => ({ bucket: "ledger", policy }),
    Action: "s3:GetObject",
    Resource: "arn:aws:s3:::ledger/*",
  },
  "key-policy": {
    type: "aws_kms_key_policy",
    fields: (policy) => ({ key_id: "1234abcd-12ab-34cd-56ef-1234567890ab", policy }),
    Action: "kms:Decrypt",
    Resource: "*",
  },
  "log-policy": {
    type: "aws_cloudwatch_log_resource_policy",
    fields: (policy_document) => ({ policy_name: "delivery", policy_document }),
    Action: "logs:PutLogEvents",
    Resource: `arn:aws:logs:us-east-1:${ACCOUNT}:log-group:app:*`,
  },
  "queue-policy": {
    type: "aws_sqs_queue_policy",
    fields: (policy) => ({ queue_url: `https://sqs.us-east-1.amazonaws.com/${ACCOUNT}/jobs`, policy }),
    Action: "sqs:SendMessage",
    Resource: `arn:aws:sqs:us-east-1:${ACCOUNT}:jobs`,
  },
};
