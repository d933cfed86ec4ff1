import { expect, test } from "vitest";
import { summariseByPrincipal } from "../../../src/report/permissions.ts";
import { awsPolicy, expression, object, roleArn, tf, tfAttachment, tfRole } from "../../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../../support/plan.ts";

const on = (role) => ({ cluster_name: "main", principal_arn: roleArn(role) });
const entry = (role, fields = {}, name = role) => tf("aws_eks_access_entry", name, { ...on(role), ...fields });
const policy = (role, name, scope = 'type = "cluster"') =>
  tf(
    "aws_eks_access_policy_association",
    role,
    { ...on(role), policy_arn: `arn:aws:eks::aws:cluster-access-policy/AmazonEKS${name}Policy` },
    `access_scope {\n${scope}\n}`,
  );
const pods = (role) =>
  tf("aws_eks_pod_identity_association", "web", {
    cluster_name: "main",
    namespace: "shop",
    service_account: "web",
    role_arn: roleArn(role),
  });
const addon = (role, fields = {}) =>
  tf(
    "aws_eks_addon",
    "a",
    { cluster_name: "main", addon_name: "vpc-cni", ...fields },
    role ? `pod_identity_association {\nservice_account = "aws-node"\nrole_arn = "${roleArn(role)}"\n}` : "",
  );
const nodes = (name = "a") => tf("aws_eks_node_group", name, { cluster_name: "main", node_role_arn: roleArn("nodes") });
const FARGATE = tf("aws_eks_fargate_profile", "a", {
  cluster_name: "main",
  fargate_profile_name: "a",
  pod_execution_role_arn: roleArn("nodes"),
});
function configMap(roles, type = "kubernetes_config_map_v1_data", name = "aws-auth") {
  const list = Object.entries(roles).map(([role, group]) => ({ rolearn: roleArn(role), groups: [group] }));
  const data = expression(`{ mapRoles = yamlencode(${JSON.stringify(list)}) }`);
  return tf(type, "auth", { data }, `metadata {\nname = "${name}"\nnamespace = "kube-system"\n}`);
}
const upjetEntry = (role, fields = {}) =>
  object("eks.aws.upbound.io", "AccessEntry", "a", { clusterName: "main", principalArn: roleArn(role), ...fields });

const ROLES = tfRole("ops") + tfAttachment("ops", "ops", awsPolicy("AdministratorAccess")) + tfRole("web");
const [NODE, MASTER] = [{ nodes: "system:nodes" }, { deployer: "system:masters" }];
const GROUPS = { kubernetes_groups: ["editors"] };
const actors = [roleArn("deployer")];

test.each([
  ["a second entry", entry("a"), entry("a") + entry("a", {}, "b"), ["error already-exists"]],
  ["an entry for another role", entry("a"), entry("a") + entry("b"), []],
  ["groups omitted", entry("a", GROUPS), entry("a"), ["error field-unmanaged"]],
  ["groups emptied", entry("a", GROUPS), entry("a", { kubernetes_groups: [] }), []],
  ["a reserved group", "", entry("a", { kubernetes_groups: ["system:masters"] }), ["error bad-field"]],
  ["a new administrator", entry("a"), entry("a") + policy("a", "ClusterAdmin"), ["warning escalation"]],
  ["one namespace", "", policy("a", "ClusterAdmin", 'type = "namespace"\nnamespaces = ["shop"]'), []],
  ["the actor demoted", policy("deployer", "ClusterAdmin"), policy("deployer", "View"), ["warning cluster-lockout"]],
  ["another role demoted", policy("a", "ClusterAdmin"), policy("a", "View"), []],
  ["pods given an administrator", ROLES + pods("web"), ROLES + pods("ops"), ["warning escalation"]],
  ["pods given a plain role", ROLES, ROLES + pods("web"), []],
  ["an add-on given an administrator", ROLES + addon(), ROLES + addon("ops"), ["warning escalation"]],
  ["an add-on given a plain role", ROLES + addon(), ROLES + addon("web"), []],
  ["an add-on upgraded", ROLES + addon("ops"), ROLES + addon("ops", { addon_version: "v1.20.0" }), []],
  ["a preserved add-on deleted", ROLES + addon("web", { preserve: true }), ROLES, ["error deletion-keeps"]],
  ["an add-on deleted", ROLES + addon("web"), ROLES, []],
  ["aws-auth without the nodes", nodes(), nodes() + configMap({ a: "x" }), ["warning undeclared-stripped"]],
  ["aws-auth without Fargate", FARGATE, FARGATE + configMap({ a: "x" }), ["warning undeclared-stripped"]],
  ["aws-auth with the nodes", nodes(), nodes() + configMap(NODE), []],
  ["the nodes dropped", nodes() + configMap(NODE), nodes() + configMap({}), ["warning still-declared"]],
  ["the actor dropped", configMap(MASTER), configMap({ a: "x" }), ["warning cluster-lockout"]],
  ["the actor moved to an entry", configMap(MASTER), configMap({}) + policy("deployer", "ClusterAdmin"), []],
  ["a new master", "", configMap({ a: "system:masters" }, "kubernetes_config_map"), ["warning escalation"]],
  ["a plain group", "", configMap({ a: "viewers" }, "kubernetes_config_map_v1"), []],
  ["an upjet entry edited", upjetEntry("a"), upjetEntry("b"), ["error edit-refused"]],
  ["an upjet entry's groups", upjetEntry("a"), upjetEntry("a", { kubernetesGroups: ["x"] }), []],
])("%s", async (_, base, head, expected) => {
  const result = await plan(base, head, { actors });
  expect([raised(result), result.unchecked]).toEqual([expected, []]);
});

test("gains and losses are by principal, and a role that another node group has is not lost", async () => {
  const result = await plan(policy("a", "View") + nodes("a") + nodes("b"), policy("a", "Edit") + nodes("a"));
  expect(summariseByPrincipal(result.permissionChanges)).toEqual([
    {
      principal: expect.stringMatching(/\ba`/),
      gains: ["`AmazonEKSEditPolicy` on EKS cluster `main`"],
      losses: ["`AmazonEKSViewPolicy` on EKS cluster `main`"],
    },
  ]);
});

test("any other ConfigMap is still searched for access", async () => {
  const result = await plan("", configMap(MASTER, "kubernetes_config_map", "other"));
  expect([result.changes, result.unchecked.length]).toEqual([[], 1]);
});

test("a list that is not known is unchecked", async () => {
  const head = configMap({}).replace("yamlencode([])", "data.external.roles.result.text");
  expect((await plan("", `data "external" "roles" {}\n${head}`)).unchecked).not.toEqual([]);
});

test("an entry that the cluster already has is taken", async () => {
  const place = `${ACCOUNT}/eu-west-1`;
  const live = [
    { kind: "eks-access-entry", place, on: `access-entry/main/${roleArn("a")}`, item: ["main"], value: "STANDARD" },
  ];
  const result = await plan("", entry("a"), { live, overrides: { region: "eu-west-1" } });
  expect(raised(result)).toEqual(["warning already-exists"]);
});

test("manage writes none of it", async () => {
  const { operations } = await plan("", entry("a", GROUPS), { mode: "manage" });
  expect(JSON.stringify(operations)).toContain("Latchkey only reviews");
});
