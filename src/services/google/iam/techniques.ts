/** The predefined roles that let one member act as another, after Google's reference of roles and their permissions. */
import { EDITOR, OWNER, SECURITY_ADMIN } from "./roles.ts";

/** On a project, folder or organisation, these can set its policy. */
export const SETS_POLICY: readonly string[] = [
  SECURITY_ADMIN,
  "roles/resourcemanager.projectIamAdmin",
  "roles/resourcemanager.folderIamAdmin",
  "roles/resourcemanager.folderAdmin",
  "roles/resourcemanager.organizationAdmin",
];

/** These can add permissions to a custom role, which helps a member that holds one. */
export const EDITS_ROLES: readonly string[] = ["roles/iam.roleAdmin", "roles/iam.organizationRoleAdmin"];

/** On a service account or its project, each is enough to act as it. The text goes before the account's name. */
export const IMPERSONATES: Readonly<Record<string, string>> = {
  "roles/iam.serviceAccountTokenCreator": "get tokens for",
  "roles/iam.workloadIdentityUser": "get tokens for",
  "roles/iam.serviceAccountKeyAdmin": "make a key for",
  "roles/iam.serviceAccountAdmin": "grant itself the use of",
  [SECURITY_ADMIN]: "grant itself the use of",
  [OWNER]: "make a key for",
  [EDITOR]: "make a key for",
};

/** It lets a member attach the account to a workload, if one of `DEPLOYS` lets it make one in the account's project. */
export const ATTACHES = "roles/iam.serviceAccountUser";

export const DEPLOYS: Readonly<Record<string, string>> = {
  "roles/compute.admin": "VM",
  "roles/compute.instanceAdmin": "VM",
  "roles/compute.instanceAdmin.v1": "VM",
  "roles/cloudfunctions.admin": "function",
  "roles/cloudfunctions.developer": "function",
  "roles/run.admin": "Cloud Run service",
  "roles/run.developer": "Cloud Run service",
  "roles/cloudbuild.builds.editor": "build",
  "roles/cloudbuild.builds.builder": "build",
  "roles/cloudscheduler.admin": "scheduled job",
  "roles/composer.admin": "Composer environment",
  "roles/dataflow.admin": "Dataflow job",
  "roles/dataflow.developer": "Dataflow job",
  "roles/dataproc.editor": "Dataproc cluster",
  "roles/deploymentmanager.editor": "deployment",
  "roles/notebooks.admin": "notebook",
  "roles/workflows.editor": "workflow",
};

/** These run as one of the project's default accounts with no right to attach it. The text ends that account's address. */
export const RUNS_AS_DEFAULT: Readonly<Record<string, string>> = {
  "roles/cloudbuild.builds.editor": "@cloudbuild.gserviceaccount.com",
  "roles/cloudbuild.builds.builder": "@cloudbuild.gserviceaccount.com",
  "roles/deploymentmanager.editor": "@cloudservices.gserviceaccount.com",
};

export const SETS_PROJECT_POLICY = "resourcemanager.projects.setIamPolicy";

/** For a permission of a custom role, the predefined role above whose technique it is enough for. */
export const LIKE_ROLE: ReadonlyMap<string, string> = new Map([
  [SETS_PROJECT_POLICY, "roles/resourcemanager.projectIamAdmin"],
  ["resourcemanager.folders.setIamPolicy", "roles/resourcemanager.folderIamAdmin"],
  ["resourcemanager.organizations.setIamPolicy", "roles/resourcemanager.organizationAdmin"],
  ["iam.roles.update", "roles/iam.roleAdmin"],
  ["iam.serviceAccounts.getAccessToken", "roles/iam.serviceAccountTokenCreator"],
  ["iam.serviceAccounts.signBlob", "roles/iam.serviceAccountTokenCreator"],
  ["iam.serviceAccounts.signJwt", "roles/iam.serviceAccountTokenCreator"],
  ["iam.serviceAccountKeys.create", "roles/iam.serviceAccountKeyAdmin"],
  ["iam.serviceAccounts.setIamPolicy", "roles/iam.serviceAccountAdmin"],
  ["iam.serviceAccounts.actAs", ATTACHES],
  ["compute.instances.create", "roles/compute.instanceAdmin"],
  ["compute.instances.setMetadata", "roles/compute.instanceAdmin"],
  ["cloudfunctions.functions.create", "roles/cloudfunctions.developer"],
  ["cloudfunctions.functions.update", "roles/cloudfunctions.developer"],
  ["run.services.create", "roles/run.developer"],
  ["run.services.update", "roles/run.developer"],
  ["cloudbuild.builds.create", "roles/cloudbuild.builds.editor"],
  ["cloudscheduler.jobs.create", "roles/cloudscheduler.admin"],
  ["composer.environments.create", "roles/composer.admin"],
  ["dataflow.jobs.create", "roles/dataflow.developer"],
  ["dataproc.clusters.create", "roles/dataproc.editor"],
  ["deploymentmanager.deployments.create", "roles/deploymentmanager.editor"],
  ["notebooks.instances.create", "roles/notebooks.admin"],
  ["workflows.workflows.create", "roles/workflows.editor"],
]);

export const TECHNIQUE_ROLES: readonly string[] = [
  ...SETS_POLICY,
  ...EDITS_ROLES,
  ATTACHES,
  ...Object.keys({ ...IMPERSONATES, ...DEPLOYS }),
];
