import { describe } from "vitest";
import { tf } from "../../support/manifests.ts";
import { verdicts } from "../../support/verdicts.ts";

const DEPLOY = "deploy@shop.iam.gserviceaccount.com";
const INTERNS = "group:interns@example.com";
const label = (...parts) => parts.join("_").replace(/\W/g, "_");
const onProject = (role, member = INTERNS, project = "shop", blocks = "") =>
  tf(
    "google_project_iam_member",
    label(role, member, project),
    { project, role: role.includes("/") ? role : `roles/${role}`, member },
    blocks,
  );
const onAccount = (role, member = INTERNS, account = DEPLOY) =>
  tf("google_service_account_iam_member", label(role, member, account), {
    service_account_id: `projects/shop/serviceAccounts/${account}`,
    role: `roles/${role}`,
    member,
  });
const condition = (expression) => `condition {\n  title = "limit"\n  expression = ${JSON.stringify(expression)}\n}`;
const USER = onAccount("iam.serviceAccountUser");

/** The look-alike is the same grant where the account only views the project. */
describe.each([
  ...["serviceAccountTokenCreator", "workloadIdentityUser", "serviceAccountKeyAdmin", "serviceAccountAdmin"].flatMap(
    (role) => [
      [`${role} on the account`, "", onAccount(`iam.${role}`)],
      [`${role} on its project`, "", onProject(`iam.${role}`)],
    ],
  ),
  ["editor", "", onProject("editor")],
  ...[
    "compute.instanceAdmin.v1",
    "cloudfunctions.developer",
    "run.developer",
    "cloudscheduler.admin",
    "dataflow.developer",
    "composer.admin",
    "cloudbuild.builds.editor",
  ].map((role) => [`serviceAccountUser, then ${role}`, USER, onProject(role)]),
  ["run.admin, then serviceAccountUser", onProject("run.admin"), USER],
  [
    "a chain of tokens",
    onAccount("iam.serviceAccountTokenCreator", "serviceAccount:hop@shop.iam.gserviceaccount.com"),
    onAccount("iam.serviceAccountTokenCreator", INTERNS, "hop@shop.iam.gserviceaccount.com"),
  ],
  ["a build as the default account", "", onProject("cloudbuild.builds.editor"), "123@cloudbuild.gserviceaccount.com"],
  [
    "a deployment as the default account",
    "",
    onProject("deploymentmanager.editor"),
    "123@cloudservices.gserviceaccount.com",
  ],
])("%s", (_, held, added, account = DEPLOY) => {
  const base = (role) => onProject(role, `serviceAccount:${account}`) + held;
  verdicts({}, [
    [
      "is raised",
      base("owner"),
      base("owner") + added,
      "warning escalation",
      "Group `interns@example.com` can become administrator of project `shop`",
    ],
    ["has a look-alike that is silent", base("viewer"), base("viewer") + added],
  ]);
});

describe("a member", () => {
  const owner = onProject("owner", `serviceAccount:${DEPLOY}`);
  const adding = (reason, held, added, ...rest) => [reason, owner + held, owner + held + added, ...rest];
  const iamAdmin = (blocks) => onProject("resourcemanager.projectIamAdmin", INTERNS, "shop", blocks);
  verdicts({}, [
    adding("can set the project's policy", "", iamAdmin(), "warning escalation"),
    adding(
      "can do so for a time",
      "",
      iamAdmin(condition('request.time < timestamp("2030-01-01T00:00:00Z")')),
      "warning escalation",
    ),
    adding(
      "can grant only harmless roles",
      "",
      iamAdmin(condition("api.getAttribute('iam.googleapis.com/modifiedGrantsByRole', []).hasOnly(['roles/viewer'])")),
    ),
    adding("is under another condition", "", iamAdmin(condition("resource.matchTag('1/env', 'dev')")), "unchecked"),
    adding("can set every policy", "", onProject("iam.securityAdmin"), "warning escalation"),
    adding("can only review policies", "", onProject("iam.securityReviewer")),
    adding(
      "can widen its custom role",
      onProject("projects/shop/roles/helper"),
      onProject("iam.roleAdmin"),
      "warning escalation",
    ),
    adding("has no custom role to widen", "", onProject("iam.roleAdmin")),
    adding("can attach an account to nothing", "", USER),
    adding("deploys in another project", onProject("run.admin", INTERNS, "other"), USER),
    adding("owned the project before", onProject("owner"), onAccount("iam.serviceAccountTokenCreator")),
    adding("becomes an owner", "", onProject("owner"), "warning administrator"),
  ]);
});
