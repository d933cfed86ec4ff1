import { describe, expect, it } from "vitest";
import { awsPolicy, tf } from "../support/manifests.ts";
import { ACCOUNT } from "../support/plan.ts";
import { planOf, verdictOf, verdicts } from "../support/verdicts.ts";
import {
  allow,
  arn,
  attach,
  bucket,
  bucketMember,
  bucketPolicy,
  deny,
  document,
  inline,
  key,
  OWN_KEY,
  policy,
  projectMember,
  role,
  S3,
  trusts,
  trustsTokens,
  variables,
} from "./terraform.ts";

const app = role("app");

describe("an administrator", () => {
  const admin = attach("app", awsPolicy("AdministratorAccess"));
  const held = (...statements) => app + policy("job", ...statements) + attach("app", arn("policy/job"));
  const group = tf("aws_iam_group_policy_attachment", "admins", {
    group: "admins",
    policy_arn: awsPolicy("AdministratorAccess"),
  });
  const made = "warning administrator";

  verdicts({}, [
    [
      "is made by AdministratorAccess",
      app,
      app + admin,
      made,
      "`app` becomes administrator of the account through `AdministratorAccess`",
    ],
    ["is made by editing a policy that it holds", held(allow("s3:*")), held(allow("*")), made, "`app`"],
    [
      "may be made by editing a policy with no known holder",
      policy("job", allow("s3:*")),
      policy("job", allow("*")),
      made,
    ],
    ["is made by a NotAction that leaves IAM in", app, held(allow(undefined, "*", { NotAction: "ec2:*" })), made],
    ["is not made by one that leaves IAM out", app, held(allow(undefined, "*", { NotAction: "iam:*" }))],
    [
      "is made by joining a group",
      group,
      group + tf("aws_iam_user_group_membership", "ann", { user: "ann", groups: ["admins"] }),
      made,
      "`ann`",
    ],
    ["is not made by every action on one bucket", app, held(allow("*", S3))],
    ["is made by an inline policy", app, app + inline("app", "all", allow("*")), made, "through inline policy `all`"],
    [
      "is made by a deny that goes",
      app + admin + inline("app", "limit", { ...allow("iam:*"), Effect: "Deny" }),
      app + admin,
      made,
      ["what limited it no longer does"],
    ],
    ["is not made twice", app + admin, app + admin + inline("app", "all", allow("*"))],
    ["is not made under a deny of IAM", app, held(allow("*"), deny("iam:*"))],
    [
      "is not made inside a boundary",
      app,
      role("app", undefined, { permissions_boundary: awsPolicy("PowerUserAccess") }) + admin,
    ],
    ["is one call away with all of IAM", app, held(allow("iam:*")), made, "can make itself"],
    [
      "is made by a project's owner role",
      app,
      app + projectMember("roles/owner", "user:ann@example.com"),
      made,
      "ann@example.com",
    ],
    ["is not made by its viewer role", app, app + projectMember("roles/viewer", "user:ann@example.com")],
  ]);

  verdicts({ actors: [arn("role/app")] }, [
    ["is only noted when an actor gets all of IAM", app, held(allow("iam:*")), "note administrator"],
  ]);
});

describe("trust", () => {
  const trusting = (statement) => role("app", [statement]);
  const anyone = (name, value) => trusting(trusts({ AWS: "*" }, { StringLike: { [name]: value } }));
  const cluster = (claims) => trusting(trustsTokens(claims, "oidc.example.com/id/1"));
  const open = "warning open-trust";

  verdicts({}, [
    ["is open to a star", app, trusting(trusts("*")), open, "`app`"],
    ["is open with only an external id", app, anyone("sts:ExternalId", "x"), open],
    ["is open with a role of any account", app, anyone("aws:PrincipalArn", "arn:aws:iam::*:role/ci"), open],
    ["is closed by an organisation", app, anyone("aws:PrincipalOrgID", "o-abc")],
    ["is closed to all but a named account", app, trusting(trusts({ AWS: "999999999999" })), "warning cross-account"],
    [
      "is open with only GitHub's audience",
      app,
      trusting(trustsTokens({ aud: "sts.amazonaws.com" })),
      open,
      "githubusercontent",
    ],
    ["is open to any repository", app, trusting(trustsTokens({ sub: "repo:*:ref:refs/heads/main" })), open],
    ["is closed by an owner", app, trusting(trustsTokens({ sub: "repo:acme/*" }))],
    ["is not opened by a symbol", app, variables("sub") + trusting(trustsTokens({ sub: "${var.sub}" }))],
    ["may take any subject of a private issuer", app, cluster({})],
    [
      "is opened when a private issuer's subject is dropped",
      cluster({ sub: "system:serviceaccount:a:b" }),
      cluster({}),
      open,
    ],
  ]);
});

describe("a bucket or key", () => {
  const giving = (Principal, actions = "s3:GetObject", Condition) =>
    allow(actions, `${S3}/*`, { Principal, Condition });
  const shared = (...given) => app + bucketPolicy(giving(...given));
  const when = (operator, name, value) => shared("*", "s3:GetObject", { [operator]: { [name]: value } });
  const fence = deny("s3:*", `${S3}/*`, {
    Principal: "*",
    Condition: { StringNotEquals: { "aws:SourceVpce": "vpce-1" } },
  });
  const [open, crossed] = ["warning public-access", "warning cross-account"];

  verdicts({}, [
    ["is public to a star", app, shared("*"), open, "`logs`"],
    ["is public over TLS too", app, when("Bool", "aws:SecureTransport", "true"), open],
    ["is public to every address", app, when("IpAddress", "aws:SourceIp", "0.0.0.0/0"), open],
    ["is private to one endpoint", app, when("StringEquals", "aws:SourceVpce", "vpce-1")],
    ["is private behind a deny", app, app + bucketPolicy(giving("*"), fence)],
    [
      "is more public with another action",
      shared("*"),
      shared("*", ["s3:GetObject", "s3:PutObject"]),
      open,
      "PutObject",
    ],
    ["is not more public with fewer", shared("*", "s3:*"), shared("*")],
    [
      "is shared with another account",
      app,
      shared({ AWS: "arn:aws:iam::999999999999:role/x" }),
      crossed,
      "999999999999",
    ],
    ["is not shared with its own", app, shared({ AWS: ACCOUNT })],
    [
      "is shared through a condition",
      key(OWN_KEY),
      key(
        OWN_KEY,
        allow("kms:Decrypt", "*", {
          Principal: "*",
          Condition: { StringEquals: { "kms:CallerAccount": "999999999999" } },
        }),
      ),
      crossed,
    ],
    [
      "is public to allUsers",
      bucket(),
      bucket() + bucketMember("roles/storage.objectViewer", "allUsers"),
      open,
      "allUsers",
    ],
    [
      "is not public to a domain",
      bucket(),
      bucket() + bucketMember("roles/storage.objectViewer", "domain:example.com"),
    ],
  ]);

  const partner = shared({ AWS: "999999999999" });
  verdicts({ config: { environments: { prod: { account: "999999999999" } } } }, [
    ["is only noted as shared with an account that the config names", app, partner, "note cross-account"],
  ]);

  const writer = (name, ...actions) =>
    tf("aws_s3_bucket_policy", name, { bucket: "logs", policy: document(giving("*", actions)) });
  const [wide, narrow] = [writer("wide", "s3:GetObject", "s3:PutObject"), writer("narrow", "s3:GetObject")];
  it.each([
    ["first", narrow + wide],
    ["last", wide + narrow],
  ])("is not newly public when the writer that stays came %s", async (_, base) => {
    expect(verdictOf(await planOf(base, narrow))).not.toContain(open);
  });
});
