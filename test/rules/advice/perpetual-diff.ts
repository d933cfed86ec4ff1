import {
  allowing,
  contrib,
  encoded,
  expression,
  object,
  pinned,
  roleArn,
  TRUST,
  tf,
  tfAttachment,
  tfRole,
  trusting,
} from "../../support/manifests.ts";
import { ACCOUNT } from "../../support/plan.ts";
import { acl, allow, arn, bucketPolicy, document, S3 } from "../terraform.ts";
import {
  contribRole,
  documentOf,
  GOOGLE_BUCKET,
  lakeAdmins,
  lakeGrant,
  lifecycle,
  QUEUE,
  READ,
  removed,
  TEAMS,
  upjetRole,
} from "./manifests.ts";

const app = tfRole("app");
const listing = (...managed_policy_arns) => tfRole("app", { managed_policy_arns });
const queue = tfAttachment("queue", "app", QUEUE);
const reads = (name) => allow("s3:GetObject", `${S3}/*`, { Principal: { AWS: roleArn(name) } });
const first = (...names) => bucketPolicy(...names.map(reads));
const second = (bucket = "logs") =>
  tf("aws_s3_bucket_policy", "more", {
    bucket,
    policy: document({ ...reads("b"), Resource: `arn:aws:s3:::${bucket}/*` }),
  });
const inline = (label, name, ...actions) =>
  tf("aws_iam_role_policy", label, { name, role: "app", policy: encoded(allowing(...actions)) });
const names = (...policy_names) => tf("aws_iam_role_policies_exclusive", "all", { role_name: "app", policy_names });
const inBucket = (policy) => tf("aws_s3_bucket_policy", "logs", { bucket: "logs", policy: encoded(policy) });
const naming = (Principal) => bucketPolicy({ ...reads("a"), Principal });
const raw = (rawPolicy) =>
  object("s3.aws.crossplane.io", "BucketPolicy", "logs", { bucketName: "logs", region: "eu-west-1", rawPolicy });
const provider = (thumbprint) =>
  contrib("OpenIDConnectProvider", "ci", {
    url: "https://ci.example.com",
    clientIDList: ["a"],
    thumbprintList: [thumbprint.repeat(20)],
  });
const saml = (Federated) => ({ Effect: "Allow", Action: "sts:AssumeRoleWithSAML", Principal: { Federated } });
const IDPS = ["a", "b"].map((name) => arn(`saml-provider/${name}`));
const entities = (...more) => GOOGLE_BUCKET + acl({ role_entity: [...TEAMS, ...more] });
const stamped = (updated, more = "") => tfRole("app", { tags: expression(`{ updated = ${updated} }`) }, more);
const caller = 'data "aws_caller_identity" "me" {}\n';

export const PERPETUAL_DIFF = [
  [
    "an entity in capitals",
    "never-reads-back",
    entities(),
    entities("READER:group-Web@example.com"),
    { "Write it in lower case": entities("READER:group-web@example.com") },
  ],
  [
    "a team by its project's id",
    "never-reads-back",
    entities(),
    entities("READER:project-viewers-shop"),
    { "Write the number in place of the project's id": entities("READER:project-viewers-2") },
  ],
  [
    "an attachment beside a list",
    "writers-fight",
    listing(READ),
    listing(READ) + queue,
    { "add it to that set": listing(READ, QUEUE) + queue },
  ],
  [
    "two grants on one table",
    "writers-fight",
    lakeGrant("a", ["SELECT"]),
    lakeGrant("a", ["SELECT"]) + lakeGrant("b", ["INSERT"]),
    { "Give each the same access": lakeGrant("a", ["SELECT", "INSERT"]) + lakeGrant("b", ["SELECT", "INSERT"]) },
  ],
  [
    "a second policy for a bucket",
    "writers-fight",
    first("a"),
    first("a") + second(),
    { "Merge the statements into `aws_s3_bucket_policy.logs`. Leave `aws_s3_bucket_policy.more` out": first("a", "b") },
  ],
  [
    "an edit makes two policies meet",
    "writers-fight",
    first("a") + second("data"),
    first("a") + second(),
    {
      "Merge the statements into `aws_s3_bucket_policy.logs`. Undo the edit of `aws_s3_bucket_policy.more`":
        first("a", "b") + second("data"),
    },
  ],
  [
    "two policies that agreed drift apart",
    "writers-fight",
    first("b") + second(),
    first("a", "b") + second(),
    {
      "Merge the statements into `aws_s3_bucket_policy.logs`. As for `aws_s3_bucket_policy.more`, drop it with a `removed` block":
        first("a", "b") + removed("aws_s3_bucket_policy.more"),
    },
  ],
  [
    "a list names no policy",
    "never-reads-back",
    inline("a", "a", "sqs:SendMessage") + names("a"),
    names("a"),
    { "Remove the name": names(), "declare the policy": inline("a", "a", "sqs:SendMessage") + names("a") },
  ],
  [
    "a policy has no version",
    "never-reads-back",
    "",
    inBucket({ Statement: [reads("a")] }),
    { "Add `Version` with the value `2012-10-17`": first("a") },
  ],
  [
    "a canonical user",
    "never-reads-back",
    "",
    naming({ CanonicalUser: "ab".repeat(32) }),
    { "Name it by its ARN, as an `AWS` principal": first("a") },
  ],
  [
    "a unique id",
    "never-reads-back",
    "",
    naming({ AWS: [roleArn("a"), "AROAABCDEFGHIJKLMNOPQ"] }),
    { "Name it by its ARN": naming({ AWS: [roleArn("a"), roleArn("b")] }), "remove it": first("a") },
  ],
  [
    "a bare account id",
    "never-reads-back",
    contribRole(),
    contribRole({}, trusting({ AWS: ACCOUNT })),
    { [`Write \`${arn("root")}\``]: contribRole({}, trusting({ AWS: arn("root") })) },
  ],
  [
    "a list of identity providers",
    "never-reads-back",
    contribRole(),
    contribRole({}, documentOf(saml(IDPS))),
    { "Give each one a statement of its own": contribRole({}, documentOf(...IDPS.map(saml))) },
  ],
  [
    "an indented raw policy",
    "never-reads-back",
    upjetRole(),
    upjetRole() + raw(JSON.stringify(documentOf(reads("a")), null, 2)),
    { "Write it on one line with no spaces": upjetRole() + raw(JSON.stringify(documentOf(reads("a")))) },
  ],
  [
    "an empty list in Crossplane",
    "never-reads-back",
    upjetRole(),
    upjetRole({ managedPolicyArns: [] }),
    { "Remove the field": upjetRole() },
  ],
  [
    "an empty boundary",
    "never-reads-back",
    contribRole(),
    contribRole({ permissionsBoundary: "" }),
    { "Remove the field": contribRole() },
  ],
  [
    "a path that no call changes",
    "never-reads-back",
    contribRole(),
    contribRole({ path: "/team/" }),
    {
      "Put the old value back": contribRole(),
      "make a new object under another name": contribRole() + contribRole({ path: "/team/" }, TRUST, "team-app"),
    },
  ],
  [
    "a thumbprint in capitals",
    "never-reads-back",
    provider("ab"),
    provider("CD"),
    { "Write it in lower case": provider("cd") },
  ],
  [
    "an entity with two roles",
    "never-reads-back",
    entities(),
    entities("READER:group-web@example.com", "WRITER:group-web@example.com"),
    { "Keep only the highest": entities("WRITER:group-web@example.com") },
  ],
  [
    "`SELECT` with an old provider",
    "never-reads-back",
    pinned("aws", "3.30.0"),
    pinned("aws", "3.30.0") + lakeGrant("a", ["SELECT"]),
    { "Upgrade the AWS provider to 3.49.0": pinned("aws", "3.49.0") + lakeGrant("a", ["SELECT"]) },
  ],
  [
    "a grant to an administrator",
    "never-reads-back",
    lakeAdmins("analyst"),
    lakeAdmins("analyst") + lakeGrant("a", ["SELECT"]),
    {
      "Grant to another role": lakeAdmins("analyst") + lakeGrant("a", ["SELECT"]).replace("analyst", "reports"),
      "remove this grant": lakeAdmins("analyst"),
    },
  ],
  [
    "a timestamp",
    "unstable-value",
    app,
    stamped("timestamp()"),
    {
      "Use a fixed value": stamped('"2026"'),
      "list it in `ignore_changes`": stamped("timestamp()", lifecycle("ignore_changes = [tags]")),
    },
  ],
  [
    "the caller's session",
    "unstable-value",
    caller + first("a"),
    caller + naming({ AWS: [roleArn("a"), "${data.aws_caller_identity.me.arn}"] }),
    { "Name the principals themselves": caller + naming({ AWS: [roleArn("a"), roleArn("deployer")] }) },
    { actors: [roleArn("deployer")] },
  ],
];
