/**
 * One row for each path that DataDog's pathfinding.cloud lists, under its id there. Granting the last action opens the
 * path. The look-alike grants the same, with a target that leads nowhere.
 */
import { describe, expect, it } from "vitest";
import { allow, arn, attach, document, inline, policy, role, trusts } from "../../rules/terraform.ts";
import { awsPolicy, tf } from "../../support/manifests.ts";
import { planOf, verdictOf } from "../../support/verdicts.ts";

const ADMIN = awsPolicy("AdministratorAccess");
const LOGS = awsPolicy("CloudWatchLogsReadOnlyAccess");

const user = (name, attributes = {}) => tf("aws_iam_user", name, { name, ...attributes });
const asRole = (...statements) => inline("ci", "work", ...statements);
const asUser = (...statements) =>
  tf("aws_iam_user_policy", "work", { name: "work", user: "ci", policy: document(...statements) });

/** Each setting gives the manifests around the grant, for the real path or for its look-alike. */
const workload = (service) => (isReal) => ({
  manifests:
    role("ci", [trusts({ Service: "pods.eks.amazonaws.com" })]) +
    role("target", [trusts({ Service: `${service}.amazonaws.com` })]) +
    attach("target", isReal ? ADMIN : LOGS) +
    role("bystander", [trusts({ Service: "backup.amazonaws.com" })]) +
    attach("bystander", ADMIN),
});
const onRole = (trust, held) => (isReal) => ({
  manifests:
    role("ci") +
    role("target", trust && [trusts({ AWS: arn(trust) })], { permissions_boundary: isReal ? undefined : LOGS }) +
    attach("target", held) +
    policy("shared", allow("logs:GetLogEvents")),
  resources: [arn("role/target"), arn("policy/shared")],
});
const onUser = (held) => (isReal) => ({
  manifests:
    role("ci") +
    user("target", { permissions_boundary: isReal ? undefined : LOGS }) +
    tf("aws_iam_user_policy_attachment", "target", { user: "target", policy_arn: held }),
  resources: arn("user/target"),
});
const ownRole = (isReal) => ({
  manifests: role("ci") + policy("shared", allow("logs:GetLogEvents")) + attach("ci", arn("policy/shared")),
  resources: isReal ? [arn("role/ci"), arn("policy/shared")] : [arn("role/other"), arn("policy/other")],
});
const ownUser = (isReal) => ({
  manifests:
    user("ci") +
    ["team", "admins"].map((name) => tf("aws_iam_group", name, { name })).join("") +
    tf("aws_iam_user_group_membership", "ci", { user: "ci", groups: ["team"] }) +
    tf("aws_iam_group_policy_attachment", "admins", { group: "admins", policy_arn: ADMIN }),
  resources: isReal ? [arn("user/ci"), arn("group/*")] : [arn("user/other"), arn("group/other")],
  grant: asUser,
});

const PASS = "iam:PassRole";
const [apprunner, agentcore, stacks, builds, ec2, ecs, glue, lambda, sagemaker] = [
  "tasks.apprunner",
  "bedrock-agentcore",
  "cloudformation",
  "codebuild",
  "ec2",
  "ecs-tasks",
  "glue",
  "lambda",
  "sagemaker",
].map(workload);
const SHARED = arn("policy/shared");

/** An action without a prefix has the one before it. */
const PATHS = [
  ["apprunner-001", apprunner, `apprunner:CreateService ${PASS}`],
  ["apprunner-002", apprunner, "apprunner:UpdateService"],
  [
    "bedrock-001",
    agentcore,
    `${PASS} bedrock-agentcore:CreateCodeInterpreter StartCodeInterpreterSession InvokeCodeInterpreter`,
  ],
  ["bedrock-002", agentcore, "bedrock-agentcore:StartCodeInterpreterSession InvokeCodeInterpreter"],
  ["cloudformation-001", stacks, `cloudformation:CreateStack ${PASS}`],
  ["cloudformation-002", stacks, "cloudformation:UpdateStack"],
  ["cloudformation-003", stacks, `${PASS} cloudformation:CreateStackSet CreateStackInstances`],
  ["cloudformation-004", stacks, `${PASS} cloudformation:UpdateStackSet`],
  ["cloudformation-005", stacks, "cloudformation:CreateChangeSet ExecuteChangeSet"],
  ["codebuild-001", builds, `${PASS} codebuild:CreateProject StartBuild`],
  ["codebuild-002", builds, "codebuild:StartBuild"],
  ["codebuild-003", builds, "codebuild:StartBuildBatch"],
  ["codebuild-004", builds, `${PASS} codebuild:CreateProject StartBuildBatch`],
  [
    "datapipeline-001",
    workload("datapipeline"),
    `${PASS} datapipeline:CreatePipeline PutPipelineDefinition ActivatePipeline`,
  ],
  ["ec2-001", ec2, `ec2:RunInstances ${PASS}`],
  ["ec2-002", ec2, "ec2:StopInstances StartInstances ModifyInstanceAttribute"],
  ["ec2-003", ec2, `${PASS} ec2:RequestSpotInstances`],
  ["ec2-004", ec2, "ec2:CreateLaunchTemplateVersion ModifyLaunchTemplate"],
  ["ec2instanceconnect-003", ec2, "ec2:DescribeInstances ec2-instance-connect:SendSSHPublicKey"],
  ["ecs-001", ecs, `${PASS} ecs:CreateCluster RegisterTaskDefinition CreateService`],
  ["ecs-002", ecs, `${PASS} ecs:CreateCluster RunTask RegisterTaskDefinition`],
  ["ecs-003", ecs, `ecs:RegisterTaskDefinition CreateService ${PASS}`],
  ["ecs-004", ecs, `${PASS} ecs:RegisterTaskDefinition RunTask`],
  ["ecs-005", ecs, `${PASS} ecs:RegisterTaskDefinition StartTask`],
  ["glue-001", glue, `${PASS} glue:CreateDevEndpoint`],
  ["glue-002", glue, "glue:UpdateDevEndpoint"],
  ["glue-003", glue, `${PASS} glue:CreateJob StartJobRun`],
  ["glue-004", glue, `${PASS} glue:CreateJob CreateTrigger`],
  ["glue-005", glue, `${PASS} glue:StartJobRun UpdateJob`],
  ["glue-006", glue, `glue:UpdateJob CreateTrigger ${PASS}`],
  ["iam-001", ownRole, "iam:CreatePolicyVersion"],
  ["iam-002", onUser(ADMIN), "iam:CreateAccessKey"],
  ["iam-003", onUser(ADMIN), "iam:DeleteAccessKey CreateAccessKey"],
  ["iam-004", onUser(ADMIN), "iam:CreateLoginProfile"],
  ["iam-005", ownRole, "iam:PutRolePolicy"],
  ["iam-006", onUser(ADMIN), "iam:UpdateLoginProfile"],
  ["iam-007", ownUser, "iam:PutUserPolicy"],
  ["iam-008", ownUser, "iam:AttachUserPolicy"],
  ["iam-009", ownRole, "iam:AttachRolePolicy"],
  ["iam-010", ownUser, "iam:AttachGroupPolicy"],
  ["iam-011", ownUser, "iam:PutGroupPolicy"],
  ["iam-012", onRole(undefined, ADMIN), "iam:UpdateAssumeRolePolicy"],
  ["iam-013", ownUser, "iam:AddUserToGroup"],
  ["iam-014", onRole("root", LOGS), "sts:AssumeRole iam:AttachRolePolicy"],
  ["iam-015", onUser(LOGS), "iam:AttachUserPolicy CreateAccessKey"],
  ["iam-016", onRole("root", SHARED), "iam:CreatePolicyVersion sts:AssumeRole"],
  ["iam-017", onRole("role/ci", LOGS), "sts:AssumeRole iam:PutRolePolicy"],
  ["iam-018", onUser(LOGS), "iam:CreateAccessKey PutUserPolicy"],
  ["iam-019", onRole(undefined, LOGS), "iam:AttachRolePolicy UpdateAssumeRolePolicy"],
  ["iam-020", onRole(undefined, SHARED), "iam:UpdateAssumeRolePolicy CreatePolicyVersion"],
  ["iam-021", onRole(undefined, LOGS), "iam:UpdateAssumeRolePolicy PutRolePolicy"],
  ["lambda-001", lambda, `${PASS} lambda:CreateFunction InvokeFunction`],
  ["lambda-002", lambda, `${PASS} lambda:CreateFunction CreateEventSourceMapping`],
  ["lambda-003", lambda, "lambda:UpdateFunctionCode"],
  ["lambda-004", lambda, "lambda:InvokeFunction UpdateFunctionCode"],
  ["lambda-005", lambda, "lambda:AddPermission UpdateFunctionCode"],
  ["lambda-006", lambda, `${PASS} lambda:CreateFunction AddPermission`],
  ["sagemaker-001", sagemaker, `${PASS} sagemaker:CreateNotebookInstance`],
  ["sagemaker-002", sagemaker, `${PASS} sagemaker:CreateTrainingJob`],
  ["sagemaker-003", sagemaker, `${PASS} sagemaker:CreateProcessingJob`],
  ["sagemaker-004", sagemaker, "sagemaker:CreatePresignedNotebookInstanceUrl"],
  [
    "sagemaker-005",
    sagemaker,
    "sagemaker:CreateNotebookInstanceLifecycleConfig StopNotebookInstance StartNotebookInstance UpdateNotebookInstance",
  ],
  ["ssm-001", ec2, "ssm:StartSession"],
  ["ssm-002", ec2, "ssm:SendCommand"],
  ["sts-001", onRole("root", ADMIN), "sts:AssumeRole"],
];

function planGrant(setting, words, isReal) {
  const { manifests, resources = "*", grant = asRole } = setting(isReal);
  let prefix = "";
  const actions = words.split(" ").map((word) => {
    if (word.includes(":")) [prefix] = word.split(":");
    return word.includes(":") ? word : `${prefix}:${word}`;
  });
  const side = (held) =>
    manifests +
    grant(
      allow("logs:PutLogEvents"),
      ...held.map((action) =>
        allow(
          action,
          action === "iam:CreatePolicyVersion"
            ? resources.slice(1)
            : action.startsWith("iam:") || action.startsWith("sts:")
              ? ownType(action, resources)
              : resources,
        ),
      ),
    );
  return planOf(side(actions.slice(0, -1)), side(actions));
}

/** The resources that the action can apply to. */
function ownType(action, resources) {
  const type = /Group/.test(action) ? "group" : /Role/.test(action) ? "role" : "user";
  return [resources].flat().filter((resource) => resource === "*" || resource.includes(`:${type}/`));
}

it("has every documented path", () => {
  expect(new Set(PATHS.map(([id]) => id)).size).toBe(65);
});

describe.each(PATHS)("%s", (_, setting, words) => {
  it("is raised", async () => {
    const plan = await planGrant(setting, words, true);
    expect(verdictOf(plan)).toEqual(["warning escalation"]);
    expect(plan.findings[0].title).toMatch(/^(Role|User) `ci` can become administrator of account `123456789012`$/);
  });

  it("has a look-alike that is silent", async () => {
    expect(verdictOf(await planGrant(setting, words, false))).toEqual([]);
  });
});
