/** The ways in which IAM rights let one principal act as another, after AWS's Service Authorization Reference. */

/** Each item is an action, or a list of which any one will do. */
export type Actions = readonly (string | readonly string[])[];

/** A service that runs a caller's code, or makes calls of the caller's choice, with a role. */
export interface Workload {
  readonly noun: string;
  /** The role must trust one of these. */
  readonly services: readonly string[];
  /** Ways to start one with a role of the caller's choice. Each also takes `iam:PassRole`. */
  readonly start: readonly Actions[];
  /** Ways to take over one that has its role already, and the ARN of any such, as `SERVICE:RESOURCE`. */
  readonly takeOver?: readonly (readonly [resource: string, actions: Actions])[];
}

const RUN_FUNCTION = [
  "lambda:InvokeFunction",
  "lambda:CreateEventSourceMapping",
  "lambda:AddPermission",
  "lambda:CreateFunctionUrlConfig",
];
const START_BUILD = ["codebuild:StartBuild", "codebuild:StartBuildBatch"];
const USE_INTERPRETER = ["bedrock-agentcore:StartCodeInterpreterSession", "bedrock-agentcore:InvokeCodeInterpreter"];
const CHANGE_SET = ["cloudformation:CreateChangeSet", "cloudformation:ExecuteChangeSet"];

export const WORKLOADS: readonly Workload[] = [
  {
    noun: "Lambda function",
    services: ["lambda.amazonaws.com"],
    start: [
      ["lambda:CreateFunction", RUN_FUNCTION],
      ["lambda:UpdateFunctionConfiguration", "lambda:UpdateFunctionCode"],
    ],
    takeOver: [["lambda:function:*", ["lambda:UpdateFunctionCode"]]],
  },
  {
    noun: "EC2 instance",
    services: ["ec2.amazonaws.com"],
    start: [[["ec2:RunInstances", "ec2:RequestSpotInstances"]]],
    takeOver: [
      ["ec2:instance/*", [["ssm:StartSession", "ssm:SendCommand", "ec2-instance-connect:SendSSHPublicKey"]]],
      ["ec2:instance/*", ["ec2:ModifyInstanceAttribute", "ec2:StopInstances", "ec2:StartInstances"]],
      ["ec2:launch-template/*", ["ec2:CreateLaunchTemplateVersion", "ec2:ModifyLaunchTemplate"]],
    ],
  },
  {
    noun: "ECS task",
    services: ["ecs-tasks.amazonaws.com"],
    start: [["ecs:RegisterTaskDefinition", ["ecs:RunTask", "ecs:StartTask", "ecs:CreateService", "ecs:UpdateService"]]],
    takeOver: [["ecs:task/*", ["ecs:ExecuteCommand"]]],
  },
  {
    noun: "CloudFormation stack",
    services: ["cloudformation.amazonaws.com"],
    start: [
      [["cloudformation:CreateStack", "cloudformation:UpdateStack", "cloudformation:UpdateStackSet"]],
      ["cloudformation:CreateStackSet", "cloudformation:CreateStackInstances"],
      CHANGE_SET,
    ],
    takeOver: [
      ["cloudformation:stack/*", ["cloudformation:UpdateStack"]],
      ["cloudformation:stack/*", CHANGE_SET],
    ],
  },
  {
    noun: "CodeBuild project",
    services: ["codebuild.amazonaws.com"],
    start: [[["codebuild:CreateProject", "codebuild:UpdateProject"], START_BUILD]],
    // A build can be started with another buildspec than its project's.
    takeOver: [["codebuild:project/*", [START_BUILD]]],
  },
  {
    noun: "Glue job or endpoint",
    services: ["glue.amazonaws.com"],
    start: [
      ["glue:CreateDevEndpoint"],
      [
        ["glue:CreateJob", "glue:UpdateJob"],
        ["glue:StartJobRun", "glue:CreateTrigger"],
      ],
    ],
    takeOver: [["glue:devEndpoint/*", ["glue:UpdateDevEndpoint"]]],
  },
  {
    noun: "SageMaker notebook or job",
    services: ["sagemaker.amazonaws.com"],
    start: [[["sagemaker:CreateNotebookInstance", "sagemaker:CreateTrainingJob", "sagemaker:CreateProcessingJob"]]],
    takeOver: [
      ["sagemaker:notebook-instance/*", ["sagemaker:CreatePresignedNotebookInstanceUrl"]],
      [
        "sagemaker:notebook-instance/*",
        [
          "sagemaker:UpdateNotebookInstance",
          "sagemaker:CreateNotebookInstanceLifecycleConfig",
          "sagemaker:StopNotebookInstance",
          "sagemaker:StartNotebookInstance",
        ],
      ],
    ],
  },
  {
    noun: "App Runner service",
    services: ["tasks.apprunner.amazonaws.com"],
    start: [["apprunner:CreateService"]],
    takeOver: [["apprunner:service/*", ["apprunner:UpdateService"]]],
  },
  {
    noun: "AgentCore code interpreter",
    services: ["bedrock-agentcore.amazonaws.com"],
    start: [["bedrock-agentcore:CreateCodeInterpreter", ...USE_INTERPRETER]],
    takeOver: [["bedrock-agentcore:code-interpreter-custom/*", USE_INTERPRETER]],
  },
  {
    noun: "Data Pipeline",
    services: ["datapipeline.amazonaws.com", "elasticmapreduce.amazonaws.com"],
    start: [["datapipeline:CreatePipeline", "datapipeline:PutPipelineDefinition", "datapipeline:ActivatePipeline"]],
  },
  {
    noun: "Step Functions state machine",
    services: ["states.amazonaws.com"],
    start: [[["states:CreateStateMachine", "states:UpdateStateMachine"], "states:StartExecution"]],
  },
];

export const PASS_ROLE = "iam:PassRole";
/** Whoever may do all of these to any resource is taken to have nearly every service, as with `PowerUserAccess`. */
export const POWER_USER_ACTIONS = [
  "kms:ScheduleKeyDeletion",
  "s3:DeleteBucket",
  "ec2:TerminateInstances",
  "rds:DeleteDBInstance",
  "secretsmanager:GetSecretValue",
  "lambda:UpdateFunctionCode",
] as const;

export const ASSUME_ROLE = "sts:AssumeRole";
export const REWRITE_TRUST = "iam:UpdateAssumeRolePolicy";
export const REWRITE_POLICY = "iam:CreatePolicyVersion";
export const RESTORE_POLICY = "iam:SetDefaultPolicyVersion";
export const JOIN_GROUP = "iam:AddUserToGroup";
export const ISSUE_CREDENTIALS = ["iam:CreateAccessKey", "iam:CreateLoginProfile", "iam:UpdateLoginProfile"];

/** The start of a resource's ARN and the action that replaces its policy. With `ending`, the policy is on the ARN that ends so. */
export const REPLACE_POLICY: readonly (readonly [resource: RegExp, action: string, ending?: string])[] = [
  [/^arn:[^:]+:s3:::[^/]+/, "s3:PutBucketPolicy"],
  [/^arn:[^:]+:kms:.+/, "kms:PutKeyPolicy"],
  [/^arn:[^:]+:sqs:.+/, "sqs:SetQueueAttributes"],
  [/^arn:[^:]+:sns:.+/, "sns:SetTopicAttributes"],
  [/^arn:[^:]+:secretsmanager:.+/, "secretsmanager:PutResourcePolicy"],
  [/^arn:[^:]+:ecr:.+/, "ecr:SetRepositoryPolicy"],
  [/^arn:[^:]+:lambda:.+/, "lambda:AddPermission"],
  [/^arn:[^:]+:dynamodb:[^/]+\/[^/]+/, "dynamodb:PutResourcePolicy"],
  [/^arn:[^:]+:kinesis:.+/, "kinesis:PutResourcePolicy"],
  [/^arn:[^:]+:events:[^/]+:event-bus\/.+/, "events:PutPermission"],
  [/^arn:[^:]+:elasticfilesystem:.+/, "elasticfilesystem:PutFileSystemPolicy"],
  [/^arn:[^:]+:backup:.+/, "backup:PutBackupVaultAccessPolicy"],
  [/^arn:[^:]+:es:[^/]+\/[^/]+/, "es:UpdateDomainConfig"],
  [/^arn:[^:]+:glue:[^:]*:[^:]*:/, "glue:PutResourcePolicy", "catalog"],
  [/^arn:[^:]+:logs:.+/, "logs:PutResourcePolicy"],
];

/** By type of principal. */
export const ADD_POLICY: Readonly<Record<string, readonly string[]>> = {
  role: ["iam:AttachRolePolicy", "iam:PutRolePolicy"],
  user: ["iam:AttachUserPolicy", "iam:PutUserPolicy"],
  group: ["iam:AttachGroupPolicy", "iam:PutGroupPolicy"],
};
export const LIFT_BOUNDARY: Readonly<Record<string, readonly string[]>> = {
  role: ["iam:DeleteRolePermissionsBoundary", "iam:PutRolePermissionsBoundary"],
  user: ["iam:DeleteUserPermissionsBoundary", "iam:PutUserPermissionsBoundary"],
};
export const CREATE: Readonly<Record<string, string>> = { role: "iam:CreateRole", user: "iam:CreateUser" };

/** A write that changes nothing about these opens no edge. */
export const TECHNIQUE_ACTIONS: readonly string[] = [
  ...new Set([
    PASS_ROLE,
    ASSUME_ROLE,
    REWRITE_TRUST,
    REWRITE_POLICY,
    RESTORE_POLICY,
    JOIN_GROUP,
    ...ISSUE_CREDENTIALS,
    ...[ADD_POLICY, LIFT_BOUNDARY, CREATE].flatMap((table) => Object.values(table).flat()),
    ...WORKLOADS.flatMap(({ start, takeOver = [] }) => [...start, ...takeOver.map(([, actions]) => actions)].flat(2)),
  ]),
];
