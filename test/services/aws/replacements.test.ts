import { describe } from "vitest";
import { eksEntry } from "../../../src/services/aws/eks/model.ts";
import { encoded, expression, object, roleArn, tf } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../../support/verdicts.ts";

const LOST = "error parent-recreated";

describe("an EKS cluster", () => {
  const cluster = (fields = {}, more = "") =>
    tf("aws_eks_cluster", "c", { name: "main", role_arn: roleArn("eks"), ...fields }, more);
  const [OLD, NEW] = [cluster(), cluster({ role_arn: roleArn("other") })];
  const NAME = expression("aws_eks_cluster.c.name");
  const principal_arn = roleArn("ops");
  const entry = (cluster_name, more = "") =>
    tf("aws_eks_access_entry", "e", { cluster_name, principal_arn, kubernetes_groups: ["ops"] }, more);
  const policy = (cluster_name) =>
    tf(
      "aws_eks_access_policy_association",
      "p",
      { cluster_name, principal_arn, policy_arn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy" },
      'access_scope { type = "cluster" }',
    );
  const pods = (cluster_name) =>
    tf("aws_eks_pod_identity_association", "i", {
      cluster_name,
      namespace: "shop",
      service_account: "web",
      role_arn: roleArn("web"),
    });
  const AWS_AUTH =
    tf("aws_eks_node_group", "n", {
      cluster_name: expression("aws_eks_cluster.c.id"),
      node_group_name: "a",
      node_role_arn: roleArn("nodes"),
    }) +
    tf(
      "kubernetes_config_map_v1_data",
      "auth",
      {
        data: expression(`{ mapRoles = yamlencode([{ rolearn = "${roleArn("nodes")}", groups = ["system:nodes"] }]) }`),
      },
      'metadata { name = "aws-auth" }',
    );
  const all = (name) => entry(name) + policy(name) + pods(name);
  const both = (access, base = OLD, head = NEW) => [base + access, head + access];
  const ignoring = (bootstrap_self_managed_addons) =>
    cluster({ bootstrap_self_managed_addons }, "lifecycle { ignore_changes = [bootstrap_self_managed_addons] }");
  const live = (role, type) => ({
    live: [eksEntry("eks-access-entry", `${ACCOUNT}/eu-west-1`, `access-entry/main/${roleArn(role)}`, [], type)],
  });

  const [created] = live("ci", "STANDARD").live;
  const ADMIN = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy";
  const creator = { live: [created, eksEntry("eks-access-policy", created.place, created.on, [ADMIN])] };
  const addon = (cluster_name) =>
    tf(
      "aws_eks_addon",
      "a",
      { cluster_name, addon_name: "vpc-cni", preserve: true },
      `pod_identity_association {\nservice_account = "aws-node"\nrole_arn = "${roleArn("cni")}"\n}`,
    );
  const ID = expression("aws_eks_cluster.c.id");
  const owned = {
    live: [eksEntry("eks-addon-role", created.place, "addon/main/vpc-cni", [roleArn("cni"), "aws-node"])],
  };
  const appliedBy = (role) => ({ config: { actors: [roleArn(role)] } });

  verdicts({}, [
    ["loses an access entry", ...both(entry(NAME)), LOST, "when `aws_eks_cluster.c` is recreated"],
    ["loses a policy association", ...both(policy("main")), LOST],
    ["loses a pod identity", ...both(pods(NAME)), LOST],
    ["loses all three, in one finding", ...both(all(NAME)), LOST],
    ["is followed by id", ...both(all(expression("aws_eks_cluster.c.id")))],
    ["is followed by a trigger", ...both(entry(NAME, "lifecycle { replace_triggered_by = [aws_eks_cluster.c.id] }"))],
    ["is followed to a new name", ...both(all(NAME), OLD, cluster({ name: "next" }))],
    ["is upgraded in place", ...both(all(NAME), OLD, cluster({ version: "1.33" }))],
    ["ignores the edit", ...both(all(NAME), ignoring(true), ignoring(false))],
    ["takes nothing from another", ...both(all("other"))],
    [
      "may be replaced",
      ...both(`variable "v" {}\n${all(NAME)}`, OLD, cluster({ role_arn: expression("var.v") })),
      "unchecked",
    ],
    ["is deleted under an entry", ...both(entry("main"), OLD, ""), "error still-declared"],
    ["loses `aws-auth`", ...both(AWS_AUTH), "unchecked"],
    ["keeps it", ...both(AWS_AUTH, OLD, cluster({ version: "1.33" }))],
    ["is deleted with its entries", OLD + all(NAME), ""],
    ["loses an entry that was made by hand", OLD, NEW, LOST, [], { ...live("ops", "STANDARD"), ...appliedBy("ci") }],
    ["gives its creator's rights to the same creator", OLD, NEW, [], [], { ...creator, ...appliedBy("ci") }],
    ["does not give them to another", OLD, NEW, LOST, [], { ...creator, ...appliedBy("other") }],
    ["may give them, with no actor known", OLD, NEW, "warning parent-recreated", ["comes back only if"], creator],
    [
      "gives its creator nothing if told not to",
      ...[{}, { role_arn: roleArn("other") }].map((fields) =>
        cluster(fields, 'access_config { authentication_mode = "API" }'),
      ),
      [LOST, "warning cluster-lockout"],
      [],
      { ...creator, ...appliedBy("ci") },
    ],
    ["gets the pod identity of an add-on that follows it", ...both(addon(ID)), [], [], owned],
    ["gets it offline too", ...both(addon(ID))],
    ["loses that of one that names it", ...both(addon(NAME)), LOST, ["`aws_eks_addon.a` names it"], owned],
    ["loses that of one made by hand", OLD, NEW, LOST, ["No manifest declares"], owned],
    [
      "takes nothing from an add-on with none",
      ...both(tf("aws_eks_addon", "a", { cluster_name: NAME, addon_name: "coredns" })),
    ],
    ["gets its nodes' entry again", OLD, NEW, [], [], live("nodes", "EC2_LINUX")],
  ]);

  const kind = (name, fields) => object("eks.aws.upbound.io", name, "main", { region: "eu-west-1", ...fields });
  const [made, access] = [
    kind("Cluster", {}),
    kind("AccessEntry", { clusterName: "main", principalArn: principal_arn }),
  ];
  verdicts(AS_WRITTEN, [
    ["in upjet, is deleted under an entry", made + access, access, "warning still-declared"],
    ["in upjet, is deleted with it", made + access, ""],
  ]);
});

describe.each([
  ["opensearch", "engine_version", "Elasticsearch_"],
  ["elasticsearch", "elasticsearch_version", ""],
])("an %s domain", (service, field, prefix) => {
  const Statement = [{ Effect: "Allow", Principal: { AWS: roleArn("app") }, Action: "es:ESHttpGet", Resource: "*" }];
  const domain = (version, more = "") =>
    tf(`aws_${service}_domain`, "d", { domain_name: "search", [field]: prefix + version }, more) +
    tf(`aws_${service}_domain_policy`, "p", {
      domain_name: "search",
      access_policies: encoded({ Version: "2012-10-17", Statement }),
    });
  const encrypted = (version) => [domain(version), domain(version, "encrypt_at_rest { enabled = true }")];
  const secured = (enabled) => domain("7.10", `advanced_security_options { enabled = ${enabled} }`);

  verdicts({}, [
    ["is downgraded", domain("7.10"), domain("7.9"), LOST],
    ["is upgraded", domain("7.9"), domain("7.10")],
    ["is upgraded to the next major version", domain("6.8"), domain("7.10")],
    ["skips versions", domain("5.1"), domain("7.10"), "unchecked"],
    ["is encrypted before 6.7", ...encrypted("6.5"), LOST],
    ["is encrypted since", ...encrypted("6.7")],
    ["loses fine-grained access control", secured(true), secured(false), LOST],
    ["gains it", secured(false), secured(true), service === "opensearch" ? [] : LOST],
  ]);
});

describe("a Cloud Storage retention policy", () => {
  const bucket = (locked) =>
    tf(
      "google_storage_bucket",
      "b",
      { name: "logs", location: "EU" },
      `retention_policy {\nretention_period = 60\nis_locked = ${locked}\n}`,
    ) +
    tf("google_storage_bucket_iam_member", "m", {
      bucket: "logs",
      role: "roles/storage.objectViewer",
      member: "group:a@example.com",
    });
  verdicts(AS_WRITTEN, [
    ["is unlocked", bucket(true), bucket(false), LOST],
    ["is locked", bucket(false), bucket(true)],
  ]);
});
