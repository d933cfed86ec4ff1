import { describe, expect, it } from "vitest";
import { awsPolicy, tf } from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { planOf, verdictOf, verdicts } from "../support/verdicts.ts";
import {
  acl,
  allow,
  arn,
  attach,
  bindings,
  bucket,
  bucketMember,
  bucketPolicy,
  DEPLOYER,
  deny,
  document,
  GITHUB,
  inline,
  key,
  OWN_KEY,
  policy,
  projectMember,
  ROBOT,
  role,
  S3,
  trusts,
  trustsTokens,
  variables,
  wholePolicy,
} from "./terraform.ts";

const asDeployer = { actors: [DEPLOYER] };
const asRobot = { actors: [ROBOT] };

describe("an actor's IAM rights", () => {
  const deployer = role("deployer");
  const holding = (...statements) => deployer + inline("deployer", "iam", ...statements);
  const admin = holding(allow("iam:*"));
  const full = attach("deployer", awsPolicy("IAMFullAccess"));
  const swapped = (name, blocks) =>
    deployer +
    policy("one", allow("iam:*")) +
    policy("two", allow("iam:*")) +
    attach("deployer", arn(`policy/${name}`), "iam", blocks);
  const bounded = (...statements) =>
    role("deployer", undefined, { permissions_boundary: arn("policy/cap") }) +
    policy("cap", ...statements) +
    inline("deployer", "iam", allow("iam:*"));
  const lost = "error iam-lockout";
  const possible = "warning iam-lockout";

  verdicts(asDeployer, [
    ["are lost when narrowed to reads", admin, holding(allow("iam:Get*")), lost, "`deployer`"],
    ["are kept when narrowed to what restores them", admin, holding(allow(["iam:*Role*", "iam:*Policy*"]))],
    ["are lost when narrowed to other roles", admin, holding(allow("iam:*", arn("role/app-*"))), lost, "its own"],
    ["are lost to a deny", admin, admin + inline("deployer", "no", deny("iam:*")), lost],
    ["survive a deny on other roles", admin, admin + inline("deployer", "no", deny("iam:*", arn("role/audit")))],
    [
      "may be lost to a deny by network",
      admin,
      holding(allow("iam:*"), deny("*", "*", { Condition: { NotIpAddress: { "aws:SourceIp": "192.0.2.0/24" } } })),
      possible,
      "may",
    ],
    ["are lost to a boundary", admin, bounded(allow("s3:*")), lost],
    ["survive a boundary that allows IAM", admin, bounded(allow("iam:*"))],
    ["are lost when the boundary's document narrows", bounded(allow("iam:*")), bounded(allow("s3:*")), lost],
    ["are kept while another policy grants them", admin + full, deployer + full],
    [
      "are not kept by PowerUserAccess",
      admin + attach("deployer", awsPolicy("PowerUserAccess")),
      deployer + attach("deployer", awsPolicy("PowerUserAccess")),
      lost,
    ],
    [
      "are not kept by another service's policy",
      admin + attach("deployer", awsPolicy("AmazonS3FullAccess")),
      deployer + attach("deployer", awsPolicy("AmazonS3FullAccess")),
      lost,
    ],
    [
      "may be kept by an unread policy",
      admin + attach("deployer", arn("policy/other")),
      deployer + attach("deployer", arn("policy/other")),
      possible,
    ],
    [
      "are unchecked when an unread policy goes",
      deployer + attach("deployer", arn("policy/other")),
      deployer,
      "unchecked",
    ],
    ["are lost while their attachment is replaced", swapped("one"), swapped("two"), lost, "part of the way"],
    [
      "are kept when the replacement is created first",
      swapped("one"),
      swapped("two", "lifecycle {\ncreate_before_destroy = true\n}"),
    ],
    ["may be lost when a removal races its replacement", admin, deployer + full, possible],
    ["are lost with the role", admin + role("app"), role("app"), lost, "is deleted"],
    [
      "are kept by an actor that is not declared",
      attach("deployer", awsPolicy("AmazonS3FullAccess")) + role("app"),
      role("app"),
    ],
    [
      "may be lost by an undeclared actor that is denied them",
      role("app"),
      role("app") + inline("deployer", "no", deny("iam:*")),
      possible,
    ],
    ["are not another role's", role("app") + inline("app", "iam", allow("iam:*")), role("app")],
  ]);

  verdicts({ actors: [`arn:aws:sts::${ACCOUNT}:assumed-role/deployer/run-7`] }, [
    ["belong to a session's role", admin, deployer, lost],
  ]);

  const group =
    tf("aws_iam_user", "ci", { name: "ci" }) +
    tf("aws_iam_group_policy", "iam", { name: "iam", group: "admins", policy: document(allow("iam:*")) });
  verdicts({ actors: [arn("user/ci")] }, [
    [
      "are lost with a user's group",
      group + tf("aws_iam_user_group_membership", "ci", { user: "ci", groups: ["admins"] }),
      group,
      lost,
      "`ci`",
    ],
  ]);

  verdicts({ mode: "manage", ownActors: [DEPLOYER] }, [
    ["are checked for Latchkey itself", admin, deployer, lost, "Latchkey"],
    ["have no gap where Latchkey grants first", swapped("one"), swapped("two")],
  ]);
});

describe("trust in an actor's role", () => {
  const trusting = (...statements) => role("deployer", statements);
  const [ci, ops] = ["ci", "ops"].map((name) => trusts({ AWS: arn(`role/${name}`) }));
  const repo = (sub, aud) => trusting(trustsTokens(aud ? { sub, aud } : { sub }));
  const provider = (...client_id_list) =>
    tf("aws_iam_openid_connect_provider", "github", { url: `https://${GITHUB}`, client_id_list });
  const infra = repo("repo:acme/infra:*", "sts.amazonaws.com");
  const [lost, possible] = ["error trust-lockout", "warning trust-lockout"];

  verdicts(asDeployer, [
    ["is lost with its only principal", trusting(ci), trusting(ops), lost, "`deployer`"],
    ["may be lost with one of two", trusting(ci, ops), trusting(ops), possible, "role/ci"],
    [
      "may be lost to a new deny of some callers",
      trusting(ci),
      trusting(ci, { ...ci, Effect: "Deny", Condition: { Null: { "sts:ExternalId": "true" } } }),
      possible,
    ],
    ["survives an addition", trusting(ci), trusting(ops, ci)],
    ["survives widening to the account", trusting(ci), trusting(trusts({ AWS: ACCOUNT }))],
    [
      "may be lost to a new condition",
      trusting(ci),
      trusting({ ...ci, Condition: { StringEquals: { "sts:ExternalId": "x" } } }),
      possible,
    ],
    ["is lost when the subject changes", repo("repo:acme/infra:*"), repo("repo:acme/web:*"), lost, "repo:acme/infra"],
    ["may be lost when the subject narrows", repo("repo:acme/*"), repo("repo:acme/web:*"), possible],
    ["survives a wider subject", repo("repo:acme/infra:ref:refs/heads/main"), repo("repo:acme/infra:*")],
    ["is lost when the audience changes", infra, repo("repo:acme/infra:*", "other"), lost],
    ["survives asking for the usual audience", repo("repo:acme/infra:*"), infra],
    ["is lost with the provider", infra + provider("sts.amazonaws.com"), infra, lost],
    ["is lost with the provider's audience", infra + provider("sts.amazonaws.com", "x"), infra + provider("x"), lost],
    [
      "survives losing an unused audience",
      infra + provider("sts.amazonaws.com", "x"),
      infra + provider("sts.amazonaws.com"),
    ],
    [
      "is unchecked when a variable takes the principal's place",
      trusting(ci),
      variables("who") + trusting(trusts({ AWS: "${var.who}" })),
      "unchecked",
    ],
    ["is not another role's", role("app", [ci]), role("app", [ops])],
  ]);
});

describe("a bucket or key policy", () => {
  const everyone = (actions, resources, Condition) =>
    bucketPolicy(deny(actions, resources, { Principal: "*", Condition }));
  const unless = (operator, name, value) => everyone("s3:*", [S3, `${S3}/*`], { [operator]: { [name]: value } });
  const only = (who, actions = "kms:*") => allow(actions, "*", { Principal: { AWS: who } });
  const app = role("app");
  const [lost, possible] = ["error resource-policy-lockout", "warning resource-policy-lockout"];

  verdicts({}, [
    ["shuts out an unknown actor by a deny to everyone", app, app + everyone("s3:*", [S3, `${S3}/*`]), lost],
    ["shuts out an unknown actor if nobody may replace it", key(OWN_KEY), key(only(arn("root"), "kms:Decrypt")), lost],
    ["may exempt an unknown actor", app, app + unless("ArnNotLike", "aws:PrincipalArn", arn("role/app"))],
    ["may deny an unknown actor the objects", app, app + everyone("s3:*", `${S3}/*`)],
    ["may allow an unknown actor the key", key(OWN_KEY), key(only(DEPLOYER, "kms:Put*"))],
  ]);

  verdicts(asDeployer, [
    [
      "shuts out an actor that a deny does not exempt",
      app,
      app + unless("ArnNotLike", "aws:PrincipalArn", arn("role/app")),
      lost,
      "`logs`",
    ],
    ["lets in one that it exempts", app, app + unless("ArnNotLike", "aws:PrincipalArn", [arn("role/app"), DEPLOYER])],
    ["may shut it out by network", app, app + unless("StringNotEquals", "aws:SourceVpce", "vpce-1"), possible],
    [
      "is unchecked where a variable names the exempt",
      app,
      app + variables("who") + unless("ArnNotLike", "aws:PrincipalArn", "${var.who}"),
      "unchecked",
    ],
    ["may demand TLS", app, app + unless("Bool", "aws:SecureTransport", "false")],
    ["may deny everything on objects", app, app + everyone("s3:*", `${S3}/*`)],
    ["only warns of denied reads, which the actor can correct", app, app + everyone("s3:Get*", S3), possible],
    [
      "shuts out all when a key names neither actor nor account",
      key(OWN_KEY),
      key(only(arn("role/app"))),
      lost,
      "`deployer`",
    ],
    ["does so on a new key too", app, app + key(only(arn("role/app"))), lost],
    ["does so when the account may only use the key", key(OWN_KEY), key(only(ACCOUNT, "kms:Decrypt")), lost],
    ["may name the actor in place of the account", key(OWN_KEY), key(only(DEPLOYER))],
  ]);
});

describe("Lake Formation's administrators", () => {
  const settings = (admins, read_only_admins) =>
    tf("aws_lakeformation_data_lake_settings", "this", { admins, read_only_admins });
  const analyst = arn("role/analyst");
  const both = settings([DEPLOYER, analyst]);
  const lost = "warning lake-admin-lockout";

  verdicts(asDeployer, [
    ["must keep the actor", both, settings([analyst]), lost, "`deployer`"],
    ["need not keep others", both, settings([DEPLOYER])],
    ["do not count a read-only one", both, settings([analyst], [DEPLOYER]), lost],
    ["lose it when the settings are destroyed", both + role("app"), role("app"), lost],
    [
      "must have it when first declared",
      role("app"),
      role("app") + settings([analyst]),
      [lost, "note escalation"].flat(),
    ],
    ["must be listed when first declared", role("app"), role("app") + settings(), lost],
    ["cannot lose it from a list that base left empty", settings([]), settings([analyst]), "note escalation"],
    [
      "do not know it as the caller's identity, which is a session",
      both,
      `data "aws_caller_identity" "me" {}\n${settings(["${data.aws_caller_identity.me.arn}"])}`,
      lost,
    ],
    ["may be first declared with it", role("app"), role("app") + both, "note escalation"],
    ["cannot lose one that they never had", settings([analyst]), settings([arn("role/other")]), "warning escalation"],
  ]);

  it.each([
    ["without its path", arn("role/deployer")],
    ["by a session's ARN", `arn:aws:sts::${ACCOUNT}:assumed-role/deployer/run`],
  ])("do not know the actor %s", async (words, spelling) => {
    const actor = arn("role/ci/deployer");
    const { findings } = await planOf(settings([actor]), settings([spelling]), { actors: [actor] });
    expect(findings.find(({ rule }) => rule === "lake-admin-lockout").detail).toContain(words);
  });
});

describe("a Google bucket's access", () => {
  const robot = `serviceAccount:${ROBOT}`;
  const [open, closed] = ["projectPrivate", "private"].map((name) => bucket() + acl({ predefined_acl: name }));
  const whole = (byRole) => bucket() + wholePolicy(byRole);
  const viewers = { "roles/storage.objectViewer": "group:web@example.com" };
  const kept = whole({ ...viewers, "roles/storage.admin": robot });
  const projectAdmin = projectMember("roles/storage.admin", robot);
  const assumed = "warning bucket-lockout";

  verdicts(asRobot, [
    ["is lost by an assumed editor to a private ACL", open, closed, assumed, ROBOT],
    ["is lost by the creator of a private bucket", role("app"), role("app") + closed, assumed, "`assets`"],
    ["is kept by the creator of a plain bucket", role("app"), role("app") + bucket()],
    ["is kept under a first whole policy that names the actor", bucket(), kept],
    [
      "is kept when the actor moves between roles in one write",
      kept,
      whole({ "roles/storage.legacyBucketOwner": robot }),
    ],
    ["is not kept by the object administrator role", kept, whole({ "roles/storage.objectAdmin": robot }), assumed],
    ["may be kept through a group", kept, whole({ "roles/storage.admin": "group:ops@example.com" }), assumed, "may"],
    ["is lost when a whole policy is destroyed", kept, bucket(), assumed],
    ["is not at stake when the bucket goes too", kept + role("app"), role("app")],
    ["is kept through a declared project role", open + projectAdmin, closed + projectAdmin],
    ["is lost with that project role", closed + projectAdmin, closed, assumed],
    ["is kept when the editors still own the bucket", bucket() + bucketMember("roles/storage.admin", robot), bucket()],
  ]);

  const holding = (...roles) => ({ actors: [ROBOT], config: { projectRoles: { [ROBOT]: roles } } });
  verdicts(holding("roles/editor"), [["is surely lost by a known editor", open, closed, "error bucket-lockout"]]);
  verdicts(holding("roles/owner"), [["is kept by a known owner", open, closed]]);
  verdicts(holding("roles/storage.admin"), [["is kept by a known storage administrator", open, closed]]);
  verdicts({}, [["warns for the editors when no actor is known", open, closed, assumed, "project-editors"]]);

  it("blocks on the assumption where Latchkey applies", async () => {
    const plan = await planOf(open, closed, { mode: "manage", ownActors: [ROBOT] });
    expect(verdictOf(plan)).toEqual(["error bucket-lockout"]);
  });

  it("shows the ACL as a list with the missing owner, and states the assumption", async () => {
    const { findings, assumptions } = await planOf(open, closed, asRobot);
    expect(findings[0].detail).toContain(
      `role_entity = ["OWNER:project-owners-PROJECT_NUMBER", "OWNER:project-editors-PROJECT_NUMBER", "READER:project-viewers-PROJECT_NUMBER", "OWNER:user-${ROBOT}"]`,
    );
    expect(assumptions.join()).toContain("project Editor and nothing more");
  });
});

describe("a Google project's policy", () => {
  const robot = `serviceAccount:${ROBOT}`;
  const [admin, viewer, owner] = ["resourcemanager.projectIamAdmin", "viewer", "owner"].map((name) =>
    projectMember(`roles/${name}`, robot),
  );
  const whole = (byRole) =>
    tf("google_project_iam_policy", "all", { project: "acme-data", policy_data: bindings(byRole) });
  const lost = "warning google-iam-lockout";

  verdicts(asRobot, [
    ["is lost with the actor's administrator role", admin + viewer, viewer, lost, "`acme-data`"],
    ["is kept when it loses another role", admin + viewer, admin],
    ["is kept while it is owner", admin + owner, owner],
    [
      "is lost to a first whole policy without it",
      role("app"),
      role("app") + whole({ "roles/viewer": "group:all@example.com" }),
      [lost, "warning undeclared-stripped"],
    ],
    [
      "is kept under a first whole policy with it",
      role("app"),
      role("app") + whole({ "roles/resourcemanager.projectIamAdmin": robot }),
      ["note escalation", "warning undeclared-stripped"],
    ],
    [
      "is not at stake when someone else loses the role",
      viewer + projectMember("roles/owner", "user:ann@example.com"),
      viewer,
    ],
  ]);
});

describe("a bucket policy that denies", () => {
  const logs = tf("aws_s3_bucket", "logs", { bucket: "logs" });
  const denying = (action, name = "${aws_s3_bucket.logs.id}") =>
    tf("aws_s3_bucket_policy", "logs", { bucket: name, policy: document(deny(action, S3, { Principal: "*" })) });
  const stuck = "warning resource-policy-lockout";

  verdicts(asDeployer, [
    ["a read of the declared bucket breaks every plan", logs, logs + denying("s3:GetBucketAcl"), stuck],
    ["a read of a bucket that is not declared breaks none", role("a"), role("a") + denying("s3:ListBucket", "logs")],
    ["its own deletion cannot be destroyed", logs, logs + denying("s3:DeleteBucketPolicy"), stuck],
  ]);
});

it.each([
  ["a deny", (admin) => admin + inline("deployer", "no", deny("iam:*")), "out of the deny"],
  [
    "a boundary",
    (admin) =>
      admin.replace(role("deployer"), role("deployer", undefined, { permissions_boundary: arn("policy/cap") })) +
      policy("cap", allow("s3:*")),
    "in its boundary",
  ],
])("advice on a lockout by %s does not ask for another allow", async (_, edit, advice) => {
  const admin = role("deployer") + inline("deployer", "iam", allow("iam:*"));
  const { findings } = await planOf(admin, edit(admin), asDeployer);
  expect(findings).toMatchObject([{ rule: "iam-lockout", detail: expect.stringContaining(advice) }]);
});
