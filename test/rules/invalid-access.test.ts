import { describe } from "vitest";
import { awsPolicy, tf } from "../support/manifests.ts";
import { verdicts } from "../support/verdicts.ts";
import {
  acl,
  allow,
  arn,
  attach,
  bucket,
  bucketMember,
  bucketPolicy,
  DEPLOYER,
  inline,
  policy,
  ROBOT,
  role,
  S3,
  trusts,
} from "./terraform.ts";

const app = role("app");
const unparsed = (action) =>
  app +
  tf("aws_iam_role_policy", "a", { role: "app", name: "a", policy: `{ "Statement": [{ "Action": "${action}" },] }` });
const times = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));

describe("limits", () => {
  const attached = (amount) => app + times(amount, (index) => attach("app", arn(`policy/p${index}`))).join("");
  const reading = (amount) =>
    allow(
      "s3:GetObject",
      times(amount, (index) => `${S3}/${String(index).padStart(19, "0")}`),
    );
  const trusting = (amount) => role("app", [trusts({ AWS: times(amount, (index) => arn(`role/r${1000 + index}`)) })]);

  verdicts({}, [
    ["take the default number of policies", attached(1), attached(20)],
    ["warn past the default", attached(20), attached(21), "warning quota", "`app`"],
    ["refuse past the highest", attached(25), attached(26), "error quota"],
    ["blame a change that goes further past", attached(26), attached(27), "error quota"],
    ["do not blame one that comes back", attached(27), attached(26)],
    ["take a long policy", app, app + policy("big", reading(140))],
    ["refuse a longer one", app, app + policy("big", reading(160)), "error document-size", "`big`"],
    [
      "add up a role's inline policies",
      app + inline("app", "a", reading(140)),
      app + inline("app", "a", reading(140)) + inline("app", "b", reading(140)),
      "error document-size",
    ],
    ["warn of a trust policy past the default", trusting(1), trusting(60), "warning document-size"],
    ["warn of it only once", trusting(60), trusting(61)],
  ]);
});

describe("documents", () => {
  const ci = role("ci");
  const trusting = role("app", [trusts({ AWS: arn("role/ci") })]);

  verdicts({}, [
    [
      "must be well formed",
      app,
      app + inline("app", "a", allow("s3:GetObject", "logs/*")),
      "error malformed-policy",
      "logs/*",
    ],
    [
      "are refused anew when an edit leaves them no JSON",
      unparsed("s3:Get*"),
      unparsed("s3:*"),
      "error malformed-policy",
    ],
    ["are an old problem when something else is edited", unparsed("s3:*"), unparsed("s3:*") + role("other")],
    [
      "expose nothing when they are refused",
      app,
      app + inline("app", "a", allow("*", "*", { Sid: "all of it" })),
      "error malformed-policy",
    ],
    [
      "may not reach outside their bucket",
      app,
      app + bucketPolicy(allow("s3:GetObject", "arn:aws:s3:::other/*", { Principal: { AWS: arn("root") } })),
      "error malformed-policy",
    ],
    ["may not name a role that the change deletes", ci + trusting, trusting, "error missing-principal", "`ci`"],
    ["may name one that is merely not declared", app, trusting],
    ["may lose the role and its mention together", ci + trusting, app],
  ]);
});

describe("the actor's rights to make the change", () => {
  const deployer = (...statements) => role("deployer") + inline("deployer", "own", ...statements);
  const scoped = deployer(allow("iam:*", arn("role/app*")));
  const storage = deployer(allow("s3:*"));

  verdicts({ actors: [DEPLOYER] }, [
    [
      "fall short outside their resources",
      scoped,
      scoped + role("billing"),
      "warning actor-lacks-rights",
      "iam:CreateRole",
    ],
    ["suffice inside them", scoped, scoped + app + attach("app", awsPolicy("AmazonS3ReadOnlyAccess"))],
    ["are not known from policies that are silent on IAM", storage, storage + role("billing")],
  ]);
});

describe("Lake Formation permissions", () => {
  const grant = (name, permissions, target, others = {}) =>
    tf("aws_lakeformation_permissions", name, { principal: arn("role/analyst"), permissions, ...others }, target);
  const database = 'database {\nname = "sales"\n}';
  const on = (block, table, more = "") => `${block} {\ndatabase_name = "sales"\nname = "${table}"\n${more}\n}`;
  const columns = on("table_with_columns", "orders", 'column_names = ["id"]');
  const excluding = on("table_with_columns", "orders", 'wildcard = true\nexcluded_column_names = ["card"]');
  const inserting = (table) => grant("whole", ["INSERT"], on("table", table));
  const wrong = "error wrong-permission";

  verdicts({}, [
    ["refuse SELECT on a database", app, app + grant("a", ["SELECT"], database), wrong, "`SELECT`"],
    ["take CREATE_TABLE there", app, app + grant("a", ["CREATE_TABLE"], database)],
    ["refuse INSERT on columns", app, app + grant("a", ["INSERT"], columns), wrong],
    [
      "refuse the grant option with excluded columns",
      app,
      app + grant("a", ["SELECT"], excluding, { permissions_with_grant_option: ["SELECT"] }),
      wrong,
    ],
    [
      "take it with included ones",
      app,
      app + grant("a", ["SELECT"], columns, { permissions_with_grant_option: ["SELECT"] }),
    ],
    [
      "refuse columns beside the whole table",
      inserting("orders"),
      inserting("orders") + grant("a", ["SELECT"], columns),
      wrong,
    ],
    ["take columns beside another table", inserting("refunds"), inserting("refunds") + grant("a", ["SELECT"], columns)],
  ]);
});

describe("a Google bucket", () => {
  const uniform = bucket({ uniform_bucket_level_access: true });
  const prevented = bucket({ public_access_prevention: "enforced" });
  const web = acl({
    role_entity: ["OWNER:project-owners-42", "OWNER:project-editors-42", "READER:group-web@example.com"],
  });
  const viewer = (member, blocks) => bucketMember("roles/storage.objectViewer", member, blocks);
  const conditional = viewer("group:web@example.com", 'condition {\ntitle = "t"\nexpression = "true"\n}');

  verdicts({ actors: [ROBOT] }, [
    ["takes no ACL under uniform access", uniform, uniform + web, "error uniform-access", "`assets`"],
    ["cannot turn uniform access on beside an ACL", bucket() + web, uniform + web, "error uniform-access"],
    [
      "is neither public nor locked by an ACL that it refuses",
      uniform,
      uniform + acl({ predefined_acl: "publicRead" }),
      "error uniform-access",
    ],
    [
      "takes a legacy role through IAM under uniform access",
      uniform,
      uniform + bucketMember("roles/storage.legacyBucketReader", "group:web@example.com"),
    ],
    ["takes no condition without uniform access", bucket(), bucket() + conditional, "warning uniform-access"],
    ["takes one with it", uniform, uniform + conditional],
    [
      "refuses a public grant under prevention",
      prevented,
      prevented + viewer("allUsers"),
      "error public-access-prevention",
      "allUsers",
    ],
    ["takes a private one", prevented, prevented + viewer("group:web@example.com")],
    [
      "takes no basic role",
      bucket(),
      bucket() + bucketMember("roles/owner", "group:web@example.com"),
      "error wrong-permission",
    ],
  ]);
});
