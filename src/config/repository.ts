import * as z from "zod";
import { UNCHECKED_CAUSES } from "../core/finding.ts";
import { MODES } from "../core/operation.ts";
import { RULE_IDS, type RuleId, SEVERITIES } from "../core/rule-ids.ts";

const ACCOUNT_FORM = "an AWS account id is 12 digits";
export const awsAccount = z.string({ error: ACCOUNT_FORM }).regex(/^\d{12}$/, ACCOUNT_FORM);
const mode = z.enum(MODES).describe("Who applies the manifests, and so what Latchkey may write");
const glob = z.string().min(1, "a glob cannot be empty");
export const globs = z.array(glob);

const binding = {
  account: awsAccount.optional().describe("The AWS account that the manifests are applied to"),
  googleProject: z.string().optional().describe("The Google project that the manifests are applied to"),
  region: z.string().optional().describe("The AWS region, where the manifests name none"),
  actors: z.array(z.string()).optional().describe("The role ARNs or service accounts that apply the manifests"),
  workspace: z.string().optional().describe("The value of terraform.workspace, with {env} and {root} filled in"),
  variables: z
    .record(z.string(), z.json())
    .optional()
    .describe("Values for Terraform variables and for placeholders in manifests"),
  values: z
    .record(z.string(), z.json())
    .optional()
    .describe("What data sources and unreadable modules give, by reference, such as a remote state's outputs"),
  mode: mode.optional(),
};

const project = z.strictObject({
  path: glob.describe("A glob of project folders; the first entry that matches a folder is used"),
  environments: z.array(z.string()).optional().describe("Plans each matching folder once per environment"),
  varFiles: globs.optional().describe("Variable files, from the repository's root, with {env} and {root} filled in"),
  ...binding,
});

const rendered = z.strictObject({
  output: glob.describe("A glob of the files or folders that hold what a renderer printed"),
  sources: globs
    .min(1, "name the files that it is rendered from")
    .describe("Globs of the files or folders that it is rendered from"),
});

const apply = z.strictObject({
  approvals: z.int().min(0).default(1).describe("Approvals needed from non-authors with write access"),
  teams: z.array(z.string()).default([]).describe("If set, only members of these teams may apply"),
  autoApply: z.boolean().default(false).describe("Apply the approved plan on every merge, with no /apply"),
  branches: globs.default([]).describe("Branches whose merges are applied; by default, the default branch"),
  protectedPrincipals: globs.default([]).describe("Principals whose access Latchkey never changes"),
  maxRemovals: z.int().min(0).default(10).describe("The most removals that one apply may make"),
  cleanupTimeoutMinutes: z.int().min(1).default(60).describe("How long cleanup waits for the owner's grants"),
});

const severityOverride = z.strictObject({
  rule: z.enum(Object.keys(RULE_IDS) as [RuleId, ...RuleId[]]).describe("The rule to change"),
  severity: z.enum([...SEVERITIES, "off"]).describe("Its severity in these paths"),
  paths: globs.default(["**"]).describe("Globs of the files that this applies to"),
});

const guard = z.strictObject({
  name: z.string().min(1, "a name cannot be empty").describe("What findings call the guard"),
  actions: z
    .array(
      z
        .string()
        .regex(
          /^([\w*-]+:[\w*?]+|(storage|bigquery)\.[\w.*]+|[A-Z_]+)$/,
          "an action is written as in s3:GetObject, SELECT or storage.objects.get",
        ),
    )
    .min(1, "a guard needs an action")
    .describe("The IAM actions, or Lake Formation or Google permissions, that are guarded"),
  resource: z
    .string()
    .regex(/^(\*|arn(:[^:\s]*){4}:.+|(gs|bq):\/\/\S+)$/, "a resource is an ARN, gs://BUCKET, bq://PROJECT.DATASET or *")
    .describe("The ARN, gs://BUCKET or bq://PROJECT.DATASET that they are guarded on"),
  only: globs.describe("Globs of the principals that may have that access"),
});

export const repositorySchema = z.strictObject({
  version: z.literal(1).default(1).describe("The version of this file's format"),
  ...binding,
  environments: z.record(z.string(), z.strictObject(binding)).default({}).describe("Settings by environment name"),
  projects: z.array(project).default([]).describe("Settings by folder"),
  ignore: globs.default([]).describe("Globs of folders and files that hold no project, such as examples"),
  rendered: z.array(rendered).optional().describe("Committed output of programs that Latchkey does not run"),
  moduleDirs: z
    .record(
      z.string().regex(/^[^=]+(\?ref=[^=]+)?$/, "write SOURCE or SOURCE@VERSION"),
      z.string().regex(/^[^=]+$/, "write a folder"),
    )
    .default({})
    .describe("For the CLI, the folder of each remote module's checkout, from the repository's root"),
  providerConfigs: z
    .record(z.string(), z.string())
    .default({})
    .describe("The AWS account or Google project of each Crossplane provider config"),
  projectRoles: z
    .record(z.string(), z.array(z.string()))
    .default({})
    .describe("The roles that each Google actor holds on its project or above"),
  rules: z.array(severityOverride).default([]).describe("Severities by rule and path; the last match wins"),
  allowUnchecked: z
    .array(z.enum(UNCHECKED_CAUSES))
    .optional()
    .describe("The causes for which an unchecked change still passes"),
  guards: z.array(guard).default([]).describe("Access that only certain principals may gain"),
  apply: apply.prefault({}).describe("What must hold before Latchkey writes"),
  drift: z
    .strictObject({ ignore: globs.default([]).describe("Globs of principals and grants that others own") })
    .prefault({})
    .describe("The drift report"),
});

export type RepositoryConfig = z.output<typeof repositorySchema>;
