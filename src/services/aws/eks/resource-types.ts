import type { Claim } from "../../../core/claim.ts";
import type { Entry } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import type { Json } from "../../../core/json.ts";
import type { ReferenceTarget } from "../../../core/resource-type.ts";
import { hasSymbol, symbol } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { parseArn } from "../../../policy/arn.ts";
import { ackGroup } from "../../dialects/ack.ts";
import { externalNameOf, iamArnOf } from "../../dialects/crossplane.ts";
import { exclusive, placeOf, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { onlyParent, upjetGroup } from "../../dialects/upjet.ts";
import type { ServiceTypes } from "../../service-types.ts";
import { AWS_AUTH } from "./aws-auth.ts";
import { CLUSTER } from "./cluster.ts";
import { accessEntryObject, addonObject, eksEntry, podIdentityObject } from "./model.ts";

const entryOf = (fields: Fields) =>
  accessEntryObject(fields.required("cluster_name"), fields.required("principal_arn"));

function accessScope(fields: Fields): Json {
  const [scope] = fields.blocks("access_scope");
  if (!scope && !fields.has("access_scope")) return fields.required("access_scope");
  const type = scope?.required("type") ?? symbol("access_scope", fields.raw("access_scope"));
  if (hasSymbol(type)) return type;
  return type === "cluster" || (scope?.texts("namespaces") ?? []).toSorted();
}

function accessPolicy(fields: Fields, on: string): Entry {
  const arn = fields.required("policy_arn");
  if (parseArn(arn)?.service === "iam") {
    const fix = `Name an EKS access policy, as ${code("arn:aws:eks::aws:cluster-access-policy/NAME")}.`;
    fields.refuse("policy_arn", "is an IAM policy", fix);
  }
  return eksEntry("eks-access-policy", placeOf(fields), on, [arn], accessScope(fields));
}

/** EKS lets the role into the cluster by itself, in `aws-auth` or with an access entry. */
function nodes(type: string, roleField: string, nameField: string): TerraformType {
  return {
    basis: "observed",
    generatedField: nameField,
    accessFields: ["cluster_name", roleField, nameField],
    edits: replacedBy("cluster_name", roleField, nameField),
    claims(fields) {
      const item = [fields.required(roleField), type, fields.required(nameField)];
      const on = `cluster/${fields.required("cluster_name")}`;
      return [{ field: roleField, wants: [eksEntry("eks-node-role", placeOf(fields), on, item)] }];
    },
  };
}

const terraform = {
  aws_eks_cluster: CLUSTER,

  aws_eks_access_entry: {
    edits: replacedBy("cluster_name", "principal_arn", "type"),
    claims(fields) {
      const [place, on] = [placeOf(fields), entryOf(fields)];
      const [groups, userName] = [fields.texts("kubernetes_groups"), fields.text("user_name")];
      const type = fields.text("type") ?? "STANDARD";
      const reserved = type === "STANDARD" && groups?.find((group) => group.startsWith("system:"));
      if (reserved) {
        const fix = "Associate an access policy instead, or bind a group of your own.";
        fields.refuse("kubernetes_groups", `has ${code(reserved)}, and EKS refuses groups that start so`, fix);
      }
      const scope = { kind: "eks-group", place, on, item: [] } as const;
      const held = groups?.map((group) => eksEntry("eks-group", place, on, [group]));
      const name = userName && eksEntry("eks-user-name", place, on, [], userName);
      // Both fields are optional and computed.
      return [
        { field: "principal_arn", wants: [eksEntry("eks-access-entry", place, on, [], type)] },
        ...(held ? [{ ...exclusive("kubernetes_groups", scope, held), staysWhenOmitted: true as const }] : []),
        ...(name ? [{ field: "user_name", wants: [name], staysWhenOmitted: true as const }] : []),
      ];
    },
  },

  aws_eks_access_policy_association: {
    blocks: ["access_scope"],
    edits: replacedBy("cluster_name", "principal_arn", "policy_arn", "access_scope"),
    claims(fields) {
      return [{ field: "policy_arn", wants: [accessPolicy(fields, entryOf(fields))] }];
    },
  },

  aws_eks_pod_identity_association: {
    edits: replacedBy("cluster_name", "namespace", "service_account"),
    claims(fields) {
      const place = placeOf(fields);
      const on = podIdentityObject(
        fields.required("cluster_name"),
        fields.required("namespace"),
        fields.required("service_account"),
      );
      const limit = fields.raw("policy") ? fields.document("policy") : true;
      const roles = [fields.required("role_arn"), fields.text("target_role_arn") || []].flat();
      const wants = roles.map((arn) => eksEntry("eks-pod-role", place, on, [arn], limit));
      return [
        { field: "service_account", wants: [eksEntry("eks-pod-identity", place, on)] },
        exclusive("role_arn", { kind: "eks-pod-role", place, on, item: [] }, wants),
      ];
    },
  },

  aws_eks_addon: {
    accessFields: ["cluster_name", "addon_name", "pod_identity_association", "preserve"],
    blocks: ["pod_identity_association"],
    edits: replacedBy("cluster_name", "addon_name"),
    claims(fields) {
      const associations = fields.blocks("pod_identity_association");
      if (associations.length === 0) return [];
      const [place, on] = [
        placeOf(fields),
        addonObject(fields.required("cluster_name"), fields.required("addon_name")),
      ];
      const wants = associations.map((block) =>
        eksEntry("eks-addon-role", place, on, [block.required("role_arn"), block.required("service_account")]),
      );
      const claim = exclusive("pod_identity_association", { kind: "eks-addon-role", place, on, item: [] }, wants);
      return [fields.flag("preserve") ? { ...claim, onDelete: "nothing" } : claim];
    },
  },

  aws_eks_node_group: nodes("node group", "node_role_arn", "node_group_name"),
  aws_eks_fargate_profile: nodes("Fargate profile", "pod_execution_role_arn", "fargate_profile_name"),
  kubernetes_config_map: AWS_AUTH,
  kubernetes_config_map_v1: AWS_AUTH,
  kubernetes_config_map_v1_data: AWS_AUTH,
} satisfies Record<string, TerraformType>;

const clusterName = externalNameOf("Cluster");
const entryPrincipal: ReferenceTarget = {
  kind: "AccessEntry",
  attribute: "principalArn",
  value: (target) => target.field("principalArn") ?? symbol("principalArn", target.address),
};

/** ACK's access entry lists its policies, and owns them even when it lists none. */
function ackAccessEntryClaims(fields: Fields): Claim[] {
  const on = entryOf(fields);
  const wants = fields.blocks("access_policies").map((block) => accessPolicy(block, on));
  return [
    ...terraform.aws_eks_access_entry.claims(fields),
    exclusive("access_policies", { kind: "eks-access-policy", place: placeOf(fields), on, item: [] }, wants),
  ];
}

const cluster = { ...clusterName, field: "clusterName" };

export const EKS_TYPES: ServiceTypes = {
  terraform,
  ack: ackGroup("eks", {
    AccessEntry: {
      claims: ackAccessEntryClaims,
      edits: { clusterName: "leaked", principalARN: "leaked", type: "ignored" },
      renamed: { user_name: "username" },
      references: { cluster },
    },
    // It is looked up by its cluster and the id in its status.
    PodIdentityAssociation: {
      claims: terraform.aws_eks_pod_identity_association.claims,
      edits: { clusterName: "leaked", namespace: "ignored", serviceAccount: "ignored" },
      references: {
        cluster,
        role: { ...iamArnOf("Role"), field: "roleARN" },
        targetRole: { ...iamArnOf("Role"), field: "targetRoleARN" },
      },
    },
  }),
  upjet: upjetGroup("eks", "aws", {
    Cluster: onlyParent(CLUSTER, "name"),
    AccessEntry: {
      terraform: terraform.aws_eks_access_entry,
      references: { clusterName, principalArnFromRole: { ...iamArnOf("Role"), field: "principalArn" } },
    },
    AccessPolicyAssociation: {
      terraform: terraform.aws_eks_access_policy_association,
      references: { clusterName, principalArn: entryPrincipal },
    },
    PodIdentityAssociation: {
      terraform: terraform.aws_eks_pod_identity_association,
      references: { clusterName, roleArn: iamArnOf("Role"), targetRoleArn: iamArnOf("Role") },
    },
  }),
};
