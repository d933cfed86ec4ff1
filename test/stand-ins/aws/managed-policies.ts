const allow = (...Action) => ({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });

/** A few of AWS's own policies, shortened, by path and name. */
export const MANAGED_POLICIES = new Map([
  ["AdministratorAccess", allow("*")],
  ["ReadOnlyAccess", allow("ec2:Describe*", "iam:Get*", "iam:List*", "s3:Get*", "s3:List*")],
  ["SecurityAudit", allow("iam:Get*", "iam:List*", "kms:Describe*", "s3:GetBucket*")],
  ["IAMFullAccess", allow("iam:*")],
  ["IAMReadOnlyAccess", allow("iam:Get*", "iam:List*")],
  ["AmazonS3FullAccess", allow("s3:*", "s3-object-lambda:*")],
  ["AmazonS3ReadOnlyAccess", allow("s3:Get*", "s3:List*", "s3:Describe*")],
  ["AmazonSQSFullAccess", allow("sqs:*")],
  ["AmazonSQSReadOnlyAccess", allow("sqs:GetQueueAttributes", "sqs:GetQueueUrl", "sqs:ListQueues")],
  ["AmazonSNSFullAccess", allow("sns:*")],
  ["AmazonEC2ReadOnlyAccess", allow("ec2:Describe*")],
  ["AmazonDynamoDBFullAccess", allow("dynamodb:*")],
  ["AmazonDynamoDBReadOnlyAccess", allow("dynamodb:GetItem", "dynamodb:Query", "dynamodb:Scan")],
  ["AmazonAthenaFullAccess", allow("athena:*")],
  ["CloudWatchReadOnlyAccess", allow("cloudwatch:Describe*", "cloudwatch:Get*", "cloudwatch:List*")],
  ["AWSDenyAll", { Version: "2012-10-17", Statement: [{ Effect: "Deny", Action: "*", Resource: "*" }] }],
  [
    "service-role/AWSLambdaBasicExecutionRole",
    allow("logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents"),
  ],
]);
