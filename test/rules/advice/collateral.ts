import { attachment, iamEntry } from "../../../src/services/aws/iam/model.ts";
import { allowing, encoded, expression, tf, tfAttachment, tfRole, upjet } from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { arn, projectMember, role, trusts } from "../terraform.ts";
import {
  FULL,
  lifecycle,
  liveRole,
  moved,
  namespacedAttachment,
  ORPHAN,
  QUEUE,
  READ,
  removed,
  upjetAttachment,
  upjetRole,
} from "./manifests.ts";

const TYPE = "aws_iam_role_policy_attachment";
const app = tfRole("app");
const read = app + tfAttachment("read", "app", READ);
const twin = (policy = READ, name = "twin") => tfAttachment(name, "app", policy);
const counted = (...arns) =>
  tf(
    TYPE,
    "all",
    { count: arns.length, role: "app", policy_arn: expression(`${JSON.stringify(arns)}[count.index]`) },
    lifecycle("create_before_destroy = true"),
  );
const keyed = (...arns) =>
  tf(TYPE, "all", {
    for_each: expression(`toset(${JSON.stringify(arns)})`),
    role: "app",
    policy_arn: expression("each.key"),
  });
const instance = (key) => `${TYPE}.all[${JSON.stringify(key)}]`;
const DELETES = { managementPolicies: ["Observe", "Create", "Update", "Delete"] };
const OBSERVES = { managementPolicies: ["Observe"] };

const operator =
  tf("aws_iam_user", "operator", { name: "operator" }) +
  tf("aws_iam_user_policy_attachment", "operator", {
    user: "operator",
    policy_arn: "arn:aws:iam::aws:policy/AdministratorAccess",
  });
const everyone = (holders) =>
  tf("aws_iam_policy_attachment", "all", {
    name: "all",
    policy_arn: "arn:aws:iam::aws:policy/AdministratorAccess",
    ...holders,
  });
const member = (name, groups, spec = {}) => upjet("UserGroupMembership", name, { user: "ann", groups }, spec);
const joins = (name, groups) => tf("aws_iam_user_group_membership", name, { user: "ann", groups });

const under = (path) => tfRole("app", { path });
const byName = (more = "") => tfAttachment("read", expression("aws_iam_role.app.name"), READ, more);
const roots = (path) => ({ "roles/main.tf": under(path), "grants/main.tf": tfAttachment("read", "app", READ) });
const version = (description) =>
  tf("aws_iam_policy", "p", { name: "p", description, policy: encoded(allowing("sqs:SendMessage")) });
const triggered = (description) =>
  version(description) + tfRole("app", {}, lifecycle("replace_triggered_by = [aws_iam_policy.p]"));
const trustsApp = role("next", [trusts({ AWS: arn("role/app") })]);
const LIVE = {
  live: [
    ...liveRole("app"),
    ...[READ, QUEUE].map((policy) => iamEntry("policy", ACCOUNT, `aws-policy/${policy.split("/")[1]}`, [], {})),
    attachment(ACCOUNT, "role/app", QUEUE),
    iamEntry("inline-policy", ACCOUNT, "role/app", ["work"], allowing("sqs:SendMessage")),
  ],
};
const work = (...actions) =>
  tf("aws_iam_role_policy", "work", { name: "work", role: "app", policy: encoded(allowing(...actions)) });

const editors = (...members) =>
  tf("google_project_iam_binding", "editors", { project: "acme-data", role: "roles/editor", members });
const ANN = "user:ann@example.com";

export const COLLATERAL = [
  [
    "a first binding of the editors",
    "undeclared-stripped",
    "",
    editors(ANN),
    {
      "List it": editors(ANN, "serviceAccount:1@cloudservices.gserviceaccount.com"),
      "use an additive resource": projectMember("roles/editor", ANN),
    },
  ],
  [
    "a role with policies made elsewhere is replaced",
    "parent-recreated",
    tfRole("app", { force_detach_policies: true }),
    tfRole("app", { force_detach_policies: true, path: "/team/" }),
    {
      "Declare it first": [
        tfRole("app", { managed_policy_arns: [QUEUE] }),
        tfRole("app", { force_detach_policies: true, managed_policy_arns: [QUEUE], path: "/team/" }),
      ],
    },
    { live: LIVE.live.filter(({ kind }) => kind !== "inline-policy") },
  ],
  [
    "one of two attachments is deleted",
    "still-declared",
    read + twin(),
    read,
    { "Drop it with a `removed` block that does not destroy": read + removed(`${TYPE}.twin`) },
  ],
  [
    "the twin is one instance of a block",
    "still-declared",
    read + keyed(READ, QUEUE),
    read + keyed(QUEUE),
    {
      "`moved` block gives it an address of its own":
        read + keyed(QUEUE) + moved(instance(READ), `${TYPE}.old`) + removed(`${TYPE}.old`),
    },
  ],
  [
    "the twin is edited",
    "still-declared",
    read + twin(),
    read + twin(QUEUE),
    { "in a new resource": read + twin(QUEUE, "queue") + removed(`${TYPE}.twin`) },
  ],
  [
    "a list drops what another declares, and more",
    "still-declared",
    joins("a", ["ops"]) + joins("b", ["ops", "dev", "qa"]),
    joins("a", ["ops"]) + joins("b", ["qa"]),
    {
      "hold just the access that should stay": [
        joins("a", ["ops"]) + joins("b", ["ops", "qa"]),
        joins("a", ["ops"]) + joins("c", ["qa"]) + removed("aws_iam_user_group_membership.b"),
      ],
    },
  ],
  [
    "one of two objects is deleted",
    "still-declared",
    upjetAttachment("a", READ) + upjetAttachment("b", READ),
    upjetAttachment("a", READ),
    {
      "`deletionPolicy: Orphan`": [
        upjetAttachment("a", READ) + upjetAttachment("b", READ, ORPHAN),
        upjetAttachment("a", READ),
      ],
    },
  ],
  [
    "the object is namespaced",
    "still-declared",
    namespacedAttachment("a", READ) + namespacedAttachment("b", READ),
    namespacedAttachment("a", READ),
    {
      "`managementPolicies: [Observe]`": [
        namespacedAttachment("a", READ) + namespacedAttachment("b", READ, OBSERVES),
        namespacedAttachment("a", READ),
      ],
    },
  ],
  [
    "its management policies list `Delete`",
    "still-declared",
    upjetAttachment("a", READ) + upjetAttachment("b", READ, DELETES),
    upjetAttachment("a", READ),
    {
      "`managementPolicies: [Observe]`": [
        upjetAttachment("a", READ) + upjetAttachment("b", READ, OBSERVES),
        upjetAttachment("a", READ),
      ],
    },
  ],
  [
    "an account-wide attachment takes the applier's policy",
    "still-declared",
    operator + app + everyone({ roles: ["app"] }),
    operator + app,
    {
      "hold just the access that should stay": [
        operator + app + everyone({ users: ["operator"] }),
        operator + app + removed("aws_iam_policy_attachment.all"),
      ],
    },
    { actors: [arn("user/operator")] },
  ],
  [
    "a deleted object holds more than its twin",
    "still-declared",
    member("a", ["ops"]) + member("b", ["ops", "dev"]),
    member("a", ["ops"]),
    {
      "hold just the access that should stay": [
        member("a", ["ops"]) + member("b", ["ops"]),
        member("a", ["ops"]) + member("b", ["ops"], ORPHAN),
        member("a", ["ops"]),
      ],
    },
  ],
  [
    "an attachment gets a new label",
    "still-declared",
    read,
    app + twin(),
    {
      [`Add a \`moved\` block from \`${TYPE}.read\` to \`${TYPE}.twin\``]:
        app + twin() + moved(`${TYPE}.read`, `${TYPE}.twin`),
    },
  ],
  [
    "a count shifts",
    "still-declared",
    app + counted(FULL, READ, QUEUE),
    app + counted(READ, QUEUE),
    {
      "with `for_each` and `moved` blocks":
        app + keyed(READ, QUEUE) + moved(instance(1), instance(READ)) + moved(instance(2), instance(QUEUE)),
    },
  ],
  [
    "a role is deleted from under a grant",
    "still-declared",
    upjetRole() + upjetRole({}, "b") + upjetAttachment("s3", READ),
    upjetRole({}, "b") + upjetAttachment("s3", READ),
    {
      "Delete `RolePolicyAttachment/s3` as well": upjetRole({}, "b"),
      "keep role `app`": upjetRole() + upjetRole({}, "b") + upjetAttachment("s3", READ),
    },
  ],
  [
    "a role is replaced",
    "parent-recreated",
    under("/") + byName(),
    under("/team/") + byName(),
    {
      "`replace_triggered_by`": under("/team/") + byName(lifecycle("replace_triggered_by = [aws_iam_role.app]")),
    },
  ],
  [
    "the grant is in another root",
    "parent-recreated",
    roots("/"),
    roots("/team/"),
    { "Avoid the replacement": roots("/") },
  ],
  [
    "a trusted role is replaced",
    "parent-recreated",
    triggered("one") + trustsApp,
    triggered("two") + trustsApp,
    {
      "Avoid the replacement": version("two") + app + trustsApp,
      "trust the account with a condition on `aws:PrincipalArn`":
        triggered("two") +
        role("next", [trusts({ AWS: arn("root") }, { ArnEquals: { "aws:PrincipalArn": arn("role/app") } })]),
    },
  ],
  [
    "a list takes over a role's policies",
    "undeclared-stripped",
    app,
    tfRole("app", { managed_policy_arns: [READ] }),
    {
      "Declare what should stay": tfRole("app", { managed_policy_arns: [READ, QUEUE] }),
      "use an additive resource": read,
    },
    LIVE,
  ],
  [
    "a document is overwritten",
    "undeclared-stripped",
    app,
    app + work("s3:GetObject"),
    { "Copy the statements that should stay": app + work("s3:GetObject", "sqs:SendMessage") },
    LIVE,
  ],
];
