import { describe, expect, it } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { planChange } from "../../src/plan/index.ts";
import { RULES } from "../../src/rules/index.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import {
  allow,
  arn,
  attach,
  DEPLOYER,
  deny,
  document,
  inline,
  policy,
  ROBOT,
  role,
  S3,
  variables,
} from "../rules/terraform.ts";
import { chart } from "../support/charts.ts";
import { ackRole, annotated, manifest } from "../support/controllers.ts";
import { awsPolicy, expression, ownPolicy, tf, UNSUPPORTED } from "../support/manifests.ts";
import { sectionOf } from "../support/manual.ts";
import { ACCOUNT, plan } from "../support/plan.ts";
import { verdicts } from "../support/verdicts.ts";
import { ADMIN, LAMBDA, ops } from "./graph/manifests.ts";

const PROJECT = { project: "acme-data" };
const adding =
  (base, more, options = {}) =>
  () =>
    plan(base, base + more, options);
const editing =
  (path, options = {}) =>
  () =>
    plan({ [path]: "a" }, { [path]: "b" }, options);
const submodule = (path) => () => {
  const [base, head] = ["a", "b"].map((commit) => ({ ...memorySnapshot({}), brokenLinks: new Map([[path, commit]]) }));
  return planChange({ base, head, config: DEFAULT_REPOSITORY_CONFIG }, RULES);
};
const newModule = (isOn) => () => {
  const module = `locals { admin = ${isOn} }\n${tf("aws_iam_role_policy_attachment", "a", { role: "web", policy_arn: expression(`local.admin ? "${ADMIN}" : "${awsPolicy("ReadOnlyAccess")}"`) })}`;
  const used = attach("web", awsPolicy("ReadOnlyAccess"), "b").replace('"web"', '"api"');
  return plan({ "main.tf": "" }, { "main.tf": 'module "m" { source = "./m" }', "m/main.tf": module + used });
};
const lambda = (handler) =>
  tf("aws_lambda_function", "f", { function_name: "f", handler, role: expression("aws_iam_role.web.arn") });
const rendering = (source, output) => () =>
  plan(
    { "src/a.k": "a", "out/a.yaml": ackRole("a") },
    { "src/a.k": source, "out/a.yaml": ackRole(output) },
    { config: { rendered: [{ output: "out", sources: ["src"] }] } },
  );
const web = (...statements) => inline("web", "work", allow(statements));
const lambdaAdministrator = role("web") + ops(LAMBDA);
const ALICE = "user:alice@example.com";
const customRole = (...permissions) =>
  tf("google_project_iam_custom_role", "r", { ...PROJECT, role_id: "reader", title: "t", permissions });
const CUSTOM = "projects/acme-data/roles/reader";
const owningRobot = (disabled) =>
  tf("google_service_account", "robot", { ...PROJECT, account_id: "deployer", disabled }) +
  member("roles/owner", `serviceAccount:${ROBOT}`);
const member = (name, who = ALICE) =>
  tf("google_project_iam_member", name.replace(/\W/g, "_"), { ...PROJECT, role: name, member: who });
const TOKENS = member("roles/iam.serviceAccountTokenCreator");
const POOL = tf("google_iam_workload_identity_pool", "ci", { ...PROJECT, workload_identity_pool_id: "builds" });
const poolMember = (name) =>
  member(name, "principalSet://iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/builds/*");
const PROVIDER = tf(
  "google_iam_workload_identity_pool_provider",
  "aws",
  { ...PROJECT, workload_identity_pool_id: "builds", workload_identity_pool_provider_id: "from-aws" },
  'aws { account_id = "999999999999" }',
);
const lakeGrant = (permission) =>
  tf(
    "aws_lakeformation_permissions",
    "g",
    { principal: arn("role/web"), permissions: [permission] },
    'table {\ndatabase_name = "sales"\nname = "orders"\n}',
  );
const GUARDED = { config: { guards: [{ name: "logs", actions: ["s3:GetObject"], resource: `${S3}/*`, only: [] }] } };
const accessEntry = (fields) =>
  tf("aws_eks_access_entry", "e", { cluster_name: "main", principal_arn: arn("role/web"), ...fields });
const domain = (blocks) =>
  tf(
    "aws_opensearch_domain",
    "d",
    { domain_name: "logs", access_policies: document(allow("es:ESHttpGet", "*", { Principal: "*" })) },
    blocks,
  );
const objectAcl = (...role_entity) => tf("google_storage_object_acl", "a", { bucket: "b", object: "a", role_entity });
const READERS = ["READER:user-a@example.com", "READER:user-b@example.com"];
const dataset = (name) =>
  tf(
    "google_bigquery_dataset",
    "d",
    { ...PROJECT, dataset_id: "sales" },
    `access {\nrole = "${name}"\ngroup_by_email = "a@example.com"\n}`,
  );
const deleting = (metadata) => () => plan(ackRole("a") + ackRole("b", {}, metadata), ackRole("a"));
const AS_DEPLOYER = { actors: [DEPLOYER] };
const READ_ONLY = attach("web", awsPolicy("ReadOnlyAccess"));

const subscription = tf("aws_sns_topic_subscription", "s", { endpoint: `arn:aws:sqs:eu-west-1:${ACCOUNT}:jobs` });
const container = (tier) => tf("aws_media_store_container", "c", { name: "media", tier });
const CONTAINER_POLICY = tf(UNSUPPORTED.terraform, "p", { container_name: "media", policy: "{}" });
const printing = (kind) => () => {
  const side = (path) =>
    chart({ "templates/a.yaml": `kind: ${kind}\npath: {{ .Values.path }}`, "values.yaml": `path: ${path}` });
  return plan(side("a"), side("b"));
};
const application = (repository, path, destination = {}) =>
  manifest("argoproj.io/v1alpha1", "Application", path, {
    source: { repoURL: `https://github.com/acme/${repository}.git`, path },
    destination,
  });
const inClusters = (destination) => ({
  "clusters/dev/a.yaml": application("infra", "iam"),
  "clusters/prod/a.yaml": application("infra", "iam", destination),
});
const deploying = (files) => () =>
  plan({ ...files, "iam/a.yaml": ackRole("a") }, { ...files, "iam/a.yaml": ackRole("a") + ackRole("b") });
const resuming = (path) => () => {
  const sourceRef = { kind: "GitRepository", name: "flux-system" };
  const side = (suspend) => ({
    "flux/a.yaml": manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "a", { path, sourceRef, suspend }),
    "iam/a.yaml": ackRole("a"),
    "web/a.yaml": manifest("apps/v1", "Deployment", "web", {}),
  });
  return plan(side(true), side(false));
};
const removingFrom = (environments) => () =>
  plan(role("web") + READ_ONLY, role("web"), {
    overrides: { account: undefined },
    config: { environments, projects: [{ path: ".", environments: Object.keys(environments) }] },
  });

/** By the manual's name for a limit: words of its assumption, a change that lists it, and a look-alike that does not. */
const CASES = {
  "Access that is put together from parts, encoded or encrypted": [
    "`run.sh` was only searched",
    editing("run.sh"),
    editing("run.sh", { config: { ignore: ["run.sh"] } }),
  ],
  "What plain text and archives hold": ["access in `policy.txt`", editing("policy.txt"), editing("policy.md")],
  "What a submodule holds": ["no manifest refers to", submodule("build"), submodule("vendor/iam")],
  "A new module's options": ["taken for an option", newModule(false), newModule(true)],
  "What a workload runs": [
    "What it runs is not read",
    adding(role("web"), lambda("a")),
    () => plan(role("web") + lambda("a"), role("web") + lambda("b")),
  ],
  "Whose account a receiver is in": [
    "to be in its own account",
    adding("", subscription, { overrides: { account: undefined } }),
    adding("", subscription),
  ],
  "Every edit that replaces a resource": [
    "not to be replaced",
    () => plan(container("a") + CONTAINER_POLICY, container("b") + CONTAINER_POLICY),
    () => plan(container("a"), container("b")),
  ],
  "What a chart's Flux or Argo CD objects deploy": [
    "chart `c` prints",
    printing("Application"),
    printing("Deployment"),
  ],
  "Which repository a Flux or Argo CD source is": [
    "`github.com/acme/infra` is taken to be this repository",
    deploying({ "argo/a.yaml": application("infra", "iam") }),
    deploying({ "argo/a.yaml": application("infra", "web"), "web/a.yaml": ackRole("web") }),
  ],
  "Which cluster they deploy to": [
    "`clusters/prod` are taken to deploy to cluster `prod`",
    deploying(inClusters({})),
    deploying(inClusters({ name: "main" })),
  ],
  "What a suspended or manual sync has yet to apply": ["applied already", resuming("iam"), resuming("web")],
  "Whether environments share an account": [
    "in other accounts",
    removingFrom({ dev: {}, prod: {} }),
    removingFrom({ dev: { account: "111111111111" }, prod: { account: "222222222222" } }),
  ],
  "What a member's other Google roles allow": [
    "loses a Google role",
    () => plan(TOKENS + member("roles/browser"), TOKENS),
    adding(TOKENS, member("roles/browser")),
  ],
  "Whether rendered output is faithful": ["rendered output is taken", rendering("b", "b"), rendering("a", "b")],
  "Control policies that are not touched": [
    "control policies are taken",
    adding(role("web"), attach("web", ADMIN)),
    adding(role("web"), READ_ONLY),
  ],
  "Google's deny and organization policies": [
    "deny policies and organization policies",
    adding("", member("roles/owner")),
    adding("", member("roles/browser")),
  ],
  "Google's group members and hierarchy": ["group's members", adding("", TOKENS), adding("", member("roles/browser"))],
  "An undeclared custom role's permissions": [
    "neither declared nor read",
    adding("", member(CUSTOM)),
    adding(customRole("storage.objects.get"), member(CUSTOM)),
  ],
  "Which workload has which role": [
    "taken to be in use",
    adding(lambdaAdministrator, web("lambda:UpdateFunctionCode")),
    adding(role("web"), web("lambda:UpdateFunctionCode")),
  ],
  "Whether a workload can start": [
    "needs to start",
    adding(lambdaAdministrator, web("iam:PassRole", "lambda:CreateFunction", "lambda:InvokeFunction")),
    adding(lambdaAdministrator, web("iam:PassRole")),
  ],
  "Whether a disabled account stays so": [
    "enabled again",
    adding(owningRobot(true), TOKENS),
    adding(owningRobot(false), TOKENS),
  ],
  "Whom an identity provider's condition admits": [
    "condition is not evaluated",
    adding(POOL + poolMember("roles/owner"), PROVIDER),
    adding(POOL + poolMember("roles/browser"), PROVIDER),
  ],
  "Where a table keeps its data": [
    "reach no guarded bucket",
    adding("", lakeGrant("SELECT"), GUARDED),
    adding("", lakeGrant("DESCRIBE"), GUARDED),
  ],
  "A cluster's RBAC": [
    "cluster's RBAC",
    adding("", accessEntry({ kubernetes_groups: ["developers"] })),
    adding("", accessEntry({})),
  ],
  "A search domain's security groups": [
    "security groups",
    adding("", domain('vpc_options { subnet_ids = ["subnet-1"] }')),
    adding("", domain("")),
  ],
  "Google's list of permissions": [
    "Google's list",
    adding("", customRole("storage.objcts.get")),
    () => plan(customRole("a.b.get", "a.b.list"), customRole("a.b.get")),
  ],
  "Deleted identity pools": ["last 30 days", adding("", POOL), () => plan(POOL + PROVIDER, POOL)],
  "Uploads by other means": [
    "uploaded again",
    adding("", objectAcl(...READERS)),
    () => plan(objectAcl(...READERS), objectAcl(READERS[0])),
  ],
  "Who owns an object": [
    "not to be the object's owner",
    () => plan(objectAcl(READERS[0], "OWNER:user-b@example.com"), objectAcl(READERS[0])),
    () => plan(objectAcl(...READERS), objectAcl(READERS[0])),
  ],
  "How an old provider compares a dataset's roles": [
    "recent enough",
    adding("", dataset("roles/bigquery.dataViewer")),
    adding("", dataset("READER")),
  ],
  "ACK's `--deletion-policy`": [
    "--deletion-policy",
    deleting({}),
    deleting(annotated("services.k8s.aws/deletion-policy", "delete")),
  ],
  "An actor's unread policies": [
    "IAM calls",
    adding("", role("web"), AS_DEPLOYER),
    adding(role("deployer") + attach("deployer", ADMIN), role("web"), AS_DEPLOYER),
  ],
  "The steps of types that are not simulated": [
    "dependency cycle",
    () => plan(role("web"), role("web", undefined, { path: "/a/" })),
    adding(role("web"), READ_ONLY),
  ],
  "Encrypted, encoded or fetched names": [
    "what Latchkey removes",
    () => plan(role("web") + READ_ONLY, role("web"), { mode: "manage" }),
    () => plan(role("web") + READ_ONLY, role("web")),
  ],
};

describe("the assumptions in the manual", () => {
  it("are those that have a case", () => {
    const rows = Array.from(sectionOf("unchecked", "Assumptions").matchAll(/^\| (.*?) +\|/gm), ([, limit]) => limit);
    expect(rows.slice(2)).toEqual(Object.keys(CASES));
  });

  it.each(Object.entries(CASES))("%s", async (_, [words, bearing, lookAlike]) => {
    const [listed, quiet] = [await bearing(), await lookAlike()];
    expect(listed.unchecked).toEqual([]);
    expect(listed.assumptions.join("\n")).toContain(words);
    expect(quiet.assumptions.join("\n")).not.toContain(words);
  });
});

it("says which source that names an edited folder is taken for another repository", async () => {
  const own = Object.fromEntries(["web", "api"].map((name) => [`${name}/a.yaml`, ackRole(name)]));
  const apps = application("infra", "web") + application("infra", "api") + application("other", "iam");
  const { assumptions } = await deploying({ ...own, "argo/a.yaml": apps })();
  expect(assumptions.join("\n")).toContain("`github.com/acme/other` is taken to be another repository");
});

it.each([
  ["a lockout", () => plan(role("deployer") + attach("deployer", ADMIN), role("deployer"), AS_DEPLOYER)],
  [
    "a gain beside a control policy",
    adding(
      role("web") + tf("aws_organizations_policy", "a", { name: "a", content: document(deny("s3:*")) }),
      READ_ONLY,
    ),
  ],
])("takes no control policy to bear on %s", async (_, change) => {
  expect((await change()).assumptions.join("\n")).toContain("control policies are taken");
});

it("takes a controller's new workload for meant, as Terraform's", async () => {
  const spec = { forProvider: { roleRef: { name: "web" } } };
  const { unchecked, assumptions } = await plan(
    "",
    manifest("sfn.aws.upbound.io/v1beta1", "StateMachine", "jobs", spec),
  );
  expect([unchecked, assumptions]).toEqual([[], [expect.stringContaining("`StateMachine/jobs` is new")]]);
});

describe("the right to restore a policy's old version", () => {
  const restore = (resource) => inline("web", "work", allow("iam:SetDefaultPolicyVersion", resource));
  const own = policy("own", allow("s3:GetObject", `${S3}/*`)) + role("web");
  const holding = own + attach("web", ownPolicy("own"));
  verdicts({}, [
    ["is unchecked for a policy that its holder has", holding, holding + restore("*"), "unchecked"],
    ["is unchecked when its holder gets such a policy", own + restore("*"), holding + restore("*"), "unchecked"],
    ["is silent for another policy", holding, holding + restore(ownPolicy("other"))],
    [
      "is silent beside AWS's policies, whose versions are fixed",
      role("web") + READ_ONLY,
      role("web") + READ_ONLY + restore("*"),
    ],
  ]);
});

describe("the advice on what cannot be compared", () => {
  const reasonsOf = async (...change) => (await plan(...change)).unchecked.map(({ reason }) => reason);

  it("asks for no value where a policy is too large", async () => {
    const many = (count, name) => Array.from({ length: count }, (_, at) => name.replace("#", at));
    const large = inline("web", "work", allow(many(200, "s3:Get#*"), many(20, "arn:aws:s3:::b#")));
    expect(await reasonsOf(role("web"), role("web") + large)).toEqual([
      expect.stringMatching(/too many ways\. Review it by hand\.$/),
    ]);
  });

  it("is given once for an actor's unknown policy", async () => {
    const unknown = tf("aws_iam_role_policy_attachment", "a", { role: "deployer", policy_arn: expression("var.arn") });
    const base = variables("arn") + role("deployer");
    expect(await reasonsOf(base, base + unknown, AS_DEPLOYER)).toEqual([
      expect.stringContaining("depends on `var.arn`"),
    ]);
  });

  it("can be followed for Terragrunt's environment variables", async () => {
    const unit = (name) => ({
      "u/terragrunt.hcl": `inputs = { arn = get_env("${name}") }`,
      "u/main.tf":
        variables("arn") +
        tf("aws_iam_role_policy_attachment", "a", { role: "web", policy_arn: expression("var.arn") }),
    });
    expect(await reasonsOf(unit("A"), unit("B"))).toEqual([expect.stringMatching(/`env.A` and `env.B`.*`values`/)]);
    const values = { "env.A": awsPolicy("ReadOnlyAccess"), "env.B": awsPolicy("SecurityAudit") };
    expect(await reasonsOf(unit("A"), unit("B"), { config: { values } })).toEqual([]);
  });
});
