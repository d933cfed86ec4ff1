/** By type, a resource's arguments, a new value for each that bears on access, and what else its state must hold. */
import { roleArn } from "../../support/manifests.ts";

const instance_arn = "arn:aws:sso:::instance/ssoins-1111111111111111";
const setArn = (digit) => `arn:aws:sso:::permissionSet/ssoins-1111111111111111/ps-${digit.repeat(16)}`;
const uuid = (digit) => [8, 4, 4, 4, 12].map((length) => digit.repeat(length)).join("-");
const managed = (name) => `arn:aws:iam::aws:policy/${name}`;
const accessPolicy = (name) => `arn:aws:eks::aws:cluster-access-policy/${name}`;
const policy = (Action) =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource: "*" }] });

/** Each of `pairs` is an argument's value before and after its edit. */
function type(pairs, fixed = {}, computed = {}) {
  const side = (index) => Object.fromEntries(Object.keys(pairs).map((field) => [field, pairs[field][index]]));
  return { base: { ...fixed, ...side(0) }, edits: side(1), computed: { region: "us-east-1", ...computed } };
}

const NAMES = ["first", "second"];
const ROLES = NAMES.map((name) => roleArn(name));
const IDS = [uuid("1"), uuid("2")];
const ACCOUNTS = ["111111111111", "222222222222"];
const POLICIES = [policy("s3:GetObject"), policy("s3:PutObject")];
const MANAGED = [managed("SecurityAudit"), managed("ReadOnlyAccess")];
const STORE = { identity_store_id: "d-1111111111" };
const onSet = (pairs, fixed = {}) =>
  type({ permission_set_arn: [setArn("1"), setArn("2")], ...pairs }, { instance_arn, ...fixed });

const arns = (service, prefix) => NAMES.map((name) => `arn:aws:${service}:us-east-1:111111111111:${prefix}${name}`);
const domainPolicy = type({ domain_name: NAMES, access_policies: POLICIES });

export const EDITS = {
  aws_backup_vault_policy: type({ backup_vault_name: NAMES, policy: POLICIES }),
  aws_efs_file_system_policy: type({ file_system_id: ["fs-11111111", "fs-22222222"], policy: POLICIES }),
  aws_dynamodb_resource_policy: type({ resource_arn: arns("dynamodb", "table/"), policy: POLICIES }),
  aws_kinesis_resource_policy: type({ resource_arn: arns("kinesis", "stream/"), policy: POLICIES }),
  aws_opensearch_domain_policy: domainPolicy,
  aws_elasticsearch_domain_policy: domainPolicy,
  aws_lakeformation_resource: type({
    arn: NAMES.map((name) => `arn:aws:s3:::${name}`),
    role_arn: ROLES,
    hybrid_access_enabled: [false, true],
    with_federation: [false, true],
    with_privileged_access: [false, true],
  }),
  aws_lakeformation_opt_in: type({
    principal: ROLES.map((data_lake_principal_identifier) => [{ data_lake_principal_identifier }]),
    resource_data: NAMES.map((name) => [{ database: [{ name }] }]),
  }),
  aws_eks_access_entry: type({
    cluster_name: NAMES,
    principal_arn: ROLES,
    type: ["STANDARD", "EC2_LINUX"],
    kubernetes_groups: [["first"], ["second"]],
    user_name: NAMES,
  }),
  aws_eks_access_policy_association: type({
    cluster_name: NAMES,
    principal_arn: ROLES,
    policy_arn: [accessPolicy("AmazonEKSViewPolicy"), accessPolicy("AmazonEKSEditPolicy")],
    access_scope: NAMES.map((name) => [{ type: "namespace", namespaces: [name] }]),
  }),
  aws_eks_pod_identity_association: type({
    cluster_name: NAMES,
    namespace: NAMES,
    service_account: NAMES,
    role_arn: ROLES,
    target_role_arn: ROLES,
  }),
  aws_eks_addon: type(
    {
      cluster_name: NAMES,
      addon_name: NAMES,
      pod_identity_association: ROLES.map((role_arn) => [{ service_account: "first", role_arn }]),
      preserve: [false, true],
    },
    {},
    { namespace_config: [{ namespace: "kube-system" }] },
  ),
  aws_eks_node_group: type(
    { cluster_name: NAMES, node_role_arn: ROLES, node_group_name: NAMES },
    { subnet_ids: ["subnet-1"], scaling_config: [{ desired_size: 1, min_size: 1, max_size: 1 }] },
    {
      node_group_name_prefix: "",
      ami_type: "AL2_x86_64",
      capacity_type: "ON_DEMAND",
      disk_size: 20,
      instance_types: ["t3.medium"],
    },
  ),
  aws_eks_fargate_profile: type(
    { cluster_name: NAMES, pod_execution_role_arn: ROLES, fargate_profile_name: NAMES },
    { selector: [{ namespace: "jobs", labels: { app: "jobs" } }] },
  ),
  aws_ssoadmin_permission_set: type(
    { name: NAMES, description: NAMES, session_duration: ["PT1H", "PT2H"] },
    { instance_arn },
  ),
  aws_ssoadmin_managed_policy_attachment: onSet({ managed_policy_arn: MANAGED }),
  aws_ssoadmin_customer_managed_policy_attachment: onSet({
    customer_managed_policy_reference: NAMES.map((name) => [{ name, path: "/" }]),
  }),
  aws_ssoadmin_managed_policy_attachments_exclusive: onSet({ managed_policy_arns: MANAGED.map((arn) => [arn]) }),
  aws_ssoadmin_customer_managed_policy_attachments_exclusive: onSet({
    customer_managed_policy_reference: NAMES.map((name) => [{ name, path: "/" }]),
  }),
  aws_ssoadmin_permission_set_inline_policy: onSet({ inline_policy: POLICIES }),
  aws_ssoadmin_permissions_boundary_attachment: onSet({
    permissions_boundary: MANAGED.map((managed_policy_arn) => [{ managed_policy_arn }]),
  }),
  aws_ssoadmin_account_assignment: onSet(
    { principal_type: ["GROUP", "USER"], principal_id: IDS, target_id: ACCOUNTS },
    { target_type: "AWS_ACCOUNT" },
  ),
  aws_identitystore_group: type({ display_name: NAMES, description: NAMES }, STORE),
  aws_identitystore_group_membership: type({ group_id: IDS, member_id: IDS }, STORE),
  aws_organizations_policy: type({
    name: NAMES,
    content: POLICIES,
    type: ["SERVICE_CONTROL_POLICY", "RESOURCE_CONTROL_POLICY"],
  }),
  aws_organizations_policy_attachment: type({ policy_id: ["p-11111111", "p-22222222"], target_id: ACCOUNTS }),
};
