import { isSupported } from "./resource-types.ts";

const oneOf = (patterns: string) => new RegExp(`^(?:${patterns.trim().split(/\s+/).join("|")})$`);

/** Terraform types that grant access or authenticate. One that a service comes to support can stay listed. */
const HOLDS_ACCESS = oneOf(String.raw`
  aws(cc)?_(iam|ssoadmin|sso|identitystore|lakeformation|rolesanywhere|verifiedpermissions)_\w+
  aws_\w+_(resource_policy|access_policy|bucket_policy|domain_policy|access_point_policy|permissions_policy)
  aws_(sqs_queue|sns_topic|ecr_repository|ecrpublic_repository|ecr_registry|secretsmanager_secret|efs_file_system)_policy
  aws_(backup_vault|vpc_endpoint|api_gateway_rest_api|cloudwatch_event_bus|cloudwatch_log_destination|msk_cluster)_policy
  aws_(ses_identity|sesv2_email_identity|media_store_container|schemas_registry|vpclattice_auth|acmpca|iot)_policy
  aws_(cloudwatch_log_delivery_destination|s3tables_table|sagemaker_model_package_group|organizations)_policy
  aws_(iot|organizations)_policy_attachment aws_organizations_delegated_administrator
  aws_eks_(access_\w+|pod_identity_association|identity_provider_config)
  aws_(lambda|lambda_layer_version|cloudwatch_event|acmpca|ami_launch|snapshot_create_volume)_permission
  aws_s3_(bucket_acl|account_public_access_block) aws_s3control_access_grant\w*
  aws_kms_grant aws_ram_(principal|resource)_association aws_cognito_identity_pool_roles_attachment
  aws_cloudformation_stack(_set)?
  google_\w+_iam_(custom_role|member_remove) google_iam_\w*(policy|policy_binding|pool_provider)
  google_storage_(object_acl|object_access_control|hmac_key) google_bigquery_dataset_access
  google_service_account_key google_cloud_identity_group_membership google_access_context_manager_\w+
  azurerm_(role_\w+|\w+_role_assignment|key_vault_access_policy|federated_identity_credential)
  azuread_(\w*role_assignment|group_member|application_federated_identity_credential)
`);

/** Of the above, those that by themselves let nobody do anything. */
const GRANTS_NOTHING = oneOf(`
  aws(cc)?_iam_(instance_profile|account_alias|server_certificate|service_linked_role)
  aws_identitystore_(user|group)
`);

/** Whether every resource of a Terraform type holds access that no service simulates. */
export function isUnsupportedAccessType(type: string): boolean {
  return HOLDS_ACCESS.test(type) && !GRANTS_NOTHING.test(type) && !isSupported("terraform", type);
}
