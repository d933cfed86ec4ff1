/**
 * Terraform's Google types that belong to no service in the registry. IAM resources name their ids. When a service
 * defines one of them, its definition takes precedence, property by property.
 */
import { hasSymbol } from "../../core/symbol.ts";
import {
  type AttributeFunction,
  projectNumber,
  type TerraformInstance,
  type TerraformSchema,
} from "../dialects/terraform-schema.ts";

const inProject = (path: string) => ({ id: `projects/{project}/${path}` });
const qualified = (path: string) => ({ ...inProject(path), name: "{id}" });
const number: AttributeFunction = (project) => projectNumber(project.text("project_id"));

const SERVICE_ACCOUNT = { ...qualified("serviceAccounts/{email}"), member: "serviceAccount:{email}" };

export const OTHER_GOOGLE_TYPES: Readonly<Record<string, TerraformSchema>> = {
  google_artifact_registry_repository: {
    attributes: {
      ...inProject("locations/{location}/repositories/{repository_id}"),
      name: "{repository_id}",
      location: "{region}",
    },
  },
  google_bigquery_dataset: {
    attributes: inProject("datasets/{dataset_id}"),
    hasDataSource: true,
  },
  google_bigquery_table: { attributes: inProject("datasets/{dataset_id}/tables/{table_id}") },
  google_cloud_run_v2_job: { attributes: inProject("locations/{location}/jobs/{name}") },
  google_cloud_run_v2_service: { attributes: inProject("locations/{location}/services/{name}") },
  google_iam_workload_identity_pool: {
    attributes: {
      ...inProject("locations/global/workloadIdentityPools/{workload_identity_pool_id}"),
      name: "projects/{project_number}/locations/global/workloadIdentityPools/{workload_identity_pool_id}",
    },
  },
  google_kms_crypto_key: { attributes: { id: "{key_ring}/cryptoKeys/{name}" } },
  google_kms_key_ring: { attributes: inProject("locations/{location}/keyRings/{name}") },
  google_organization_iam_custom_role: { attributes: { id: "organizations/{org_id}/roles/{role_id}", name: "{id}" } },
  google_project: { attributes: { id: "projects/{project_id}", number } },
  google_project_iam_custom_role: { attributes: qualified("roles/{role_id}") },
  google_pubsub_subscription: { attributes: inProject("subscriptions/{name}"), hasDataSource: true },
  google_pubsub_topic: { attributes: inProject("topics/{name}"), hasDataSource: true },
  google_secret_manager_secret: {
    attributes: { ...inProject("secrets/{secret_id}"), name: "projects/{project_number}/secrets/{secret_id}" },
    hasDataSource: true,
  },
  google_service_account: {
    attributes: { ...SERVICE_ACCOUNT, email: "{account_id}@{project}.iam.gserviceaccount.com" },
  },
};

function serviceAccountEmail(source: TerraformInstance): string | undefined {
  const id = source.text("account_id").replace(/^projects\/[^/]*\/serviceAccounts\//, "");
  if (id.includes("@")) return id;
  return hasSymbol(id) ? undefined : `${id}@${source.place("googleProject")}.iam.gserviceaccount.com`;
}

export const OTHER_GOOGLE_DATA_SOURCES: Readonly<Record<string, TerraformSchema>> = {
  google_compute_default_service_account: {
    attributes: { ...SERVICE_ACCOUNT, email: "{project_number}-compute@developer.gserviceaccount.com" },
  },
  google_project: { attributes: { id: "projects/{project_id}", project_id: "{project}", number } },
  google_service_account: { attributes: { ...SERVICE_ACCOUNT, email: serviceAccountEmail } },
};
