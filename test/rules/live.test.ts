import { describe, expect, it } from "vitest";
import { attachment, iamEntry } from "../../src/services/aws/iam/model.ts";
import { binding, bucketEntry, bucketSetting } from "../../src/services/google/model.ts";
import { defaultBindings } from "../../src/services/google/storage/acl.ts";
import { awsPolicy } from "../support/manifests.ts";
import { lossesOf, object } from "../support/permissions.ts";
import { ACCOUNT, cloudOf } from "../support/plan.ts";
import { planOf, verdictOf, verdicts } from "../support/verdicts.ts";
import {
  acl,
  allow,
  arn,
  attach,
  bucket,
  bucketMember,
  DEPLOYER,
  inline,
  key,
  policy,
  ROBOT,
  role,
  trusts,
} from "./terraform.ts";

const documentOf = (...Statement) => ({ Version: "2012-10-17", Statement });
const liveRole = (name) => [
  iamEntry("role", ACCOUNT, `role/${name}`, [], { path: "/" }),
  iamEntry("trust", ACCOUNT, `role/${name}`, [], documentOf(trusts({ Service: "ec2.amazonaws.com" }))),
];
const livePolicy = (name, statement, ...holders) => [
  iamEntry("policy", ACCOUNT, `policy/${name}`, [], { description: "" }),
  iamEntry("policy-document", ACCOUNT, `policy/${name}`, [], documentOf(statement)),
  ...holders.map((holder) => attachment(ACCOUNT, `role/${holder}`, arn(`policy/${name}`))),
];
const liveInline = (holder, name, statement) =>
  iamEntry("inline-policy", ACCOUNT, `role/${holder}`, [name], documentOf(statement));
const quota = (name, value) => iamEntry("quota", ACCOUNT, "account", [name], value);
const app = role("app");

describe("live, an actor", () => {
  const [admin, reader] = ["iam:*", "iam:Get*"].map((action) => policy("deploy", allow(action)));
  const held = [...liveRole("deployer"), ...livePolicy("deploy", allow("iam:*"), "deployer")];
  const given = (...live) => ({ actors: [DEPLOYER], live });

  verdicts(given(...held), [
    ["is locked out through an attachment made elsewhere", admin, reader, "error iam-lockout"],
  ]);
  verdicts(given(...held, ...livePolicy("spare", allow("iam:*"), "deployer")), [
    ["is saved by a policy made elsewhere", admin, reader],
  ]);
  verdicts(
    given(...liveRole("deployer"), ...liveRole("app"), liveInline("deployer", "own", allow("iam:PutRolePolicy"))),
    [
      [
        "cannot make a call that it is not allowed",
        app,
        app + role("new"),
        "error actor-lacks-rights",
        "iam:CreateRole",
      ],
      ["can make one that it is", app, app + inline("app", "queue", allow("sqs:SendMessage"))],
    ],
  );
});

describe("live, the account", () => {
  const others = Array.from({ length: 10 }, (_, index) => attachment(ACCOUNT, "role/app", arn(`policy/p${index}`)));
  const reads = [iamEntry("policy", ACCOUNT, "aws-policy/ReadOnlyAccess", [], {}), ...liveRole("app"), ...others];
  const more = app + attach("app", awsPolicy("ReadOnlyAccess"));
  const trusting = (name) => role("app", [trusts({ AWS: arn(`role/${name}`) })]);

  verdicts({ live: [...reads, quota("AttachedPoliciesPerRoleQuota", 10)] }, [
    ["has its own quota, which attachments made elsewhere use", app, more, "error quota"],
  ]);
  verdicts({ live: [...reads, quota("AttachedPoliciesPerRoleQuota", 20)] }, [
    ["has room under a higher one", app, more],
  ]);
  verdicts({ live: [...liveRole("app"), quota("Roles", 1000), quota("RolesQuota", 1000)] }, [
    ["can be full of roles", app, app + role("new"), "error quota", "`new`"],
  ]);
  verdicts({ live: [...liveRole("app"), ...liveRole("ci")] }, [
    ["lacks a misspelt principal", app, trusting("cj"), "error missing-principal", "`cj`"],
    ["has one that is not declared", app, trusting("ci")],
  ]);
});

describe("live, a bucket", () => {
  const on = "bucket/assets";
  const held = [bucketEntry(on), bucketSetting(on, "projectId", "acme-data"), ...defaultBindings(on, false)];
  const holding = (name) => ({
    actors: [ROBOT],
    live: [...held, binding("project/acme-data", name, `serviceAccount:${ROBOT}`)],
  });
  const [open, closed] = ["projectPrivate", "private"].map((name) => bucket() + acl({ predefined_acl: name }));
  const published = bucketMember("roles/storage.objectViewer", "allUsers").replace(
    "${google_storage_bucket.assets.name}",
    "assets",
  );

  verdicts(holding("roles/editor"), [["surely locks out an editor", open, closed, "error bucket-lockout"]]);
  verdicts(holding("roles/storage.admin"), [["does not lock out a project's storage administrator", open, closed]]);
  verdicts({ live: [...held, bucketSetting(on, "publicAccessPrevention")] }, [
    ["enforces prevention that was set by hand", "", published, "error public-access-prevention"],
  ]);
});

it("does not name Latchkey's own identity where the plan is public", async () => {
  const ownActors = ["hidden@acme-data.iam.gserviceaccount.com", arn("role/hidden")];
  const head =
    app +
    bucket() +
    acl({ predefined_acl: "private" }) +
    key(allow("kms:*", "*", { Principal: { AWS: arn("role/app") } }));
  const result = await planOf(app, head, { mode: "cleanup", ownActors, redact: true, suggest: true });
  expect(verdictOf(result)).toEqual(["error resource-policy-lockout", "warning bucket-lockout"]);
  expect(JSON.stringify([result.findings, result.assumptions])).not.toContain("hidden");
});

describe("a live policy edit", () => {
  const live = [
    ...liveRole("hidden-role"),
    ...livePolicy("job", allow(["s3:GetObject", "kms:Sign"], "arn:aws:*:*:*:key/hidden-thing"), "hidden-role"),
  ];
  const [base, head] = ["s3:GetObject", "*"].map((action) => policy("job", allow(action)));

  it("names the holders that were attached elsewhere", async () => {
    const { findings, permissionChanges } = await planOf(base, head, { live });
    expect(findings[0].title).toContain("`hidden-role` becomes administrator");
    expect(permissionChanges[0]).toMatchObject({ direction: "gained", principal: object("role", "hidden-role") });
    expect(lossesOf({ permissionChanges })).toEqual([]);
  });

  it("names nothing that is only live where the plan is public", async () => {
    const widened = await planOf(base, head, { live, redact: true });
    const narrowed = await planOf(base, policy("job", allow("sqs:SendMessage")), { live, redact: true });
    expect(verdictOf(widened)).toContain("warning administrator");
    expect(lossesOf(narrowed)).not.toEqual([]);
    expect(
      JSON.stringify([widened, narrowed].map(({ findings, permissionChanges }) => [findings, permissionChanges])),
    ).not.toMatch(/hidden|Sign/);
  });

  it("reads only the policy, its holders and the lists of the actor's own policies", async () => {
    const cloud = cloudOf([...live, ...liveRole("deployer"), ...livePolicy("deploy", allow("iam:*"), "deployer")]);
    await planOf(base, head, { cloud, actors: [DEPLOYER] });
    const beyond = cloud.asked
      .filter(({ on }) => on !== "policy/job")
      .map(({ kind, on }) => `${kind} ${on ?? "of the policy"}`);
    expect(beyond.sort()).toEqual([
      "attachment of the policy",
      "attachment role/deployer",
      "boundary role/deployer",
      "inline-policy role/deployer",
      "role role/deployer",
    ]);
  });
});
