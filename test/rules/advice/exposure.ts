import { awsPolicy, roleArn, tf } from "../../support/manifests.ts";
import {
  allow,
  attach,
  bucket,
  bucketMember,
  bucketPolicy,
  inline,
  policy,
  projectMember,
  role,
  S3,
  trusts,
  trustsTokens,
} from "../terraform.ts";
import { READ, step } from "./manifests.ts";

const app = role("app");
const ORGANISATION = { StringEquals: { "aws:PrincipalOrgID": "o-a1b2c3d4e5" } };
const reader = (Principal, Condition = undefined) =>
  bucketPolicy(allow("s3:GetObject", `${S3}/*`, { Principal, Condition }));
const viewer = (member) => bucket() + bucketMember("roles/storage.objectViewer", member);
const trusting = (statement) => role("app", [statement]);
const admin =
  app +
  role("admin", [trusts({ Service: "lambda.amazonaws.com" })]) +
  attach("admin", awsPolicy("AdministratorAccess"));
const passes = (name) =>
  admin +
  inline(
    "app",
    "deploy",
    allow("iam:PassRole", roleArn(name)),
    allow(["lambda:CreateFunction", "lambda:InvokeFunction"]),
  );
const OUTSIDER = { AWS: "arn:aws:iam::999999999999:root" };
const readsLogs = app + inline("app", "logs", allow("s3:GetObject", `${S3}/*`));
const guarded = (...only) => ({
  config: { guards: [{ name: "logs", actions: ["s3:GetObject"], resource: `${S3}/*`, only }] },
});

const passwords = (minimum_password_length) => tf("aws_iam_account_password_policy", "p", { minimum_password_length });

export const EXPOSURE = [
  [
    "passwords may be shorter",
    "weaker-passwords",
    passwords(14),
    passwords(8),
    { "keep the stricter value": passwords(14) },
  ],
  [
    "an S3 policy allows anyone",
    "public-access",
    "",
    reader("*"),
    {
      "name the principals": reader({ AWS: roleArn("app") }),
      "add a condition on `aws:PrincipalOrgID`": reader("*", ORGANISATION),
    },
  ],
  [
    "a Google bucket allows anyone",
    "public-access",
    bucket(),
    viewer("allUsers"),
    { "name the users, groups or service accounts": viewer("group:web@example.com") },
  ],
  [
    "a role gets everything",
    "administrator",
    app,
    app + attach("app", awsPolicy("AdministratorAccess")),
    { "grant only the actions and resources that the job needs": app + attach("app", READ) },
  ],
  [
    "a policy allows everything",
    "administrator",
    "",
    policy("p", allow("*")),
    { "grant only the actions and resources that the job needs": policy("p", allow("s3:GetObject", `${S3}/*`)) },
  ],
  [
    "a project gets an owner",
    "administrator",
    "",
    projectMember("roles/owner", "user:ann@example.com"),
    { "Grant the narrower roles": projectMember("roles/pubsub.viewer", "user:ann@example.com") },
  ],
  ["a role may pass an administrator", "escalation", admin, passes("*"), { "narrow this grant": passes("worker") }],
  [
    "a guard keeps a bucket for others",
    "guard",
    app,
    readsLogs,
    { "Take that access out": app, "change the guard": step(readsLogs, { options: guarded("app") }) },
    guarded("audit"),
  ],
  [
    "a role trusts another account",
    "cross-account",
    app,
    trusting(trusts(OUTSIDER)),
    { "`aws:PrincipalOrgID`": trusting(trusts(OUTSIDER, ORGANISATION)) },
  ],
  [
    "a role trusts anyone",
    "open-trust",
    app,
    trusting(trusts({ AWS: "*" })),
    {
      "Name the principals": trusting(trusts({ AWS: roleArn("ci") })),
      "a condition on `aws:PrincipalOrgID`": trusting(trusts({ AWS: "*" }, ORGANISATION)),
      "`aws:PrincipalArn`": trusting(trusts({ AWS: "*" }, { ArnLike: { "aws:PrincipalArn": roleArn("ci-*") } })),
    },
  ],
  [
    "a role trusts any repository",
    "open-trust",
    app,
    trusting(trustsTokens({ sub: "repo:*" })),
    { "starts with the name of your own organisation": trusting(trustsTokens({ sub: "repo:acme/*" })) },
  ],
  [
    "a bucket is opened to another account",
    "cross-account",
    "",
    reader(OUTSIDER),
    { "a condition on `aws:PrincipalOrgID`": reader(OUTSIDER, ORGANISATION) },
  ],
];
