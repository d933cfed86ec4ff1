import { describe, expect, test } from "vitest";
import { planGates } from "../../src/apply/gates/plan.ts";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { conclusionOf } from "../../src/report/verdict.ts";
import { attachment, iamEntry } from "../../src/services/aws/iam/model.ts";
import {
  awsPolicy,
  expression,
  object,
  roleArn,
  tf,
  tfAttachment,
  tfRole,
  UNWRITTEN,
  upjet,
} from "../support/manifests.ts";
import { ACCOUNT, cloudOf, plan } from "../support/plan.ts";

const POLICY = awsPolicy("AmazonSQSFullAccess");
const HELD = [
  iamEntry("role", ACCOUNT, "role/app", [], { path: "/" }),
  ...["AmazonSQSFullAccess", "AmazonSNSFullAccess"].map((name) =>
    iamEntry("policy", ACCOUNT, `aws-policy/${name}`, [], {}),
  ),
];
const GRANT = tfAttachment("a", "app", POLICY);
const ALIASED = tfAttachment("a", "app", POLICY, "provider = aws.other");
const provider = (body, name = "aws") => `provider "${name}" {\n${body}\n}\n`;
const assuming = (role) => `assume_role {\nrole_arn = ${role}\n}`;
const other = (body) => provider(`alias = "other"\n${body}`);
const BOUND = { account: ACCOUNT };

const manage = (base, head, config = {}, more = {}) =>
  plan(base, head, { mode: "manage", live: HELD, config, ...more });
const refusals = (planned, mode: "manage" | "cleanup" = "manage") =>
  planGates(planned, mode, { config: DEFAULT_REPOSITORY_CONFIG.apply }).map(({ code }) => code);

function expectRefused(planned, named) {
  expect(planned.unchecked.map(({ reason }) => reason).join()).toContain(named);
  expect(planned.operations.filter(({ withheld }) => !withheld)).toEqual([]);
  expect(refusals(planned)).toContain("unchecked");
}

function expectWritten(planned) {
  expect([planned.unchecked, refusals(planned)]).toEqual([[], []]);
  expect(planned.operations.length).toBeGreaterThan(0);
}

describe("an AWS provider", () => {
  test.each([
    ["`profile`", provider('profile = "dev"')],
    ["`profile`", `variable "p" {}\n${provider("profile = var.p")}`],
    ["`profile`", provider(`profile = "dev"\nallowed_account_ids = ["${ACCOUNT}", "111111111111"]`)],
    ["`access_key`", provider('access_key = "a"\nsecret_key = "b"')],
    ["`shared_config_files`", provider('shared_config_files = ["dev"]')],
    ["`shared_credentials_files`", provider('shared_credentials_files = ["dev"]')],
    ["`assume_role`", `variable "r" {}\n${provider(assuming("var.r"))}`],
    ["`allowed_account_ids`", `variable "a" {}\n${provider("allowed_account_ids = [var.a]")}`],
    ["`allowed_account_ids`", provider('allowed_account_ids = ["111111111111", "222222222222"]')],
    ["`forbidden_account_ids`", provider(`forbidden_account_ids = ["${ACCOUNT}"]`)],
    [
      "`assume_role`",
      `variable "env" {}\nvariable "r" {\ndefault = "${roleArn("ci")}"\n}\n${provider(assuming("var.r"))}`,
    ],
  ])("that picks an unknown account is not applied to the sole one: %s, case %#", async (named, block) => {
    expectRefused(await manage(block, block + GRANT), named);
  });

  test.each([
    ["`aws.other`", ""],
    ["`access_key`", other('access_key = "a"')],
    ["`profile`", other('profile = "dev"')],
  ])("under an alias is not covered by the config's account: %s", async (named, block) => {
    expectRefused(await manage(block, block + ALIASED, BOUND), named);
  });

  test("whose role is in the caller's account is as well known as the caller", async () => {
    const role = assuming(`"arn:aws:iam::$\{data.aws_caller_identity.me.account_id}:role/ci"`);
    const head = `data "aws_caller_identity" "me" {}\n${other(role)}${ALIASED}`;
    expectRefused(await manage("", provider('profile = "dev"') + head), "`assume_role`");
    expectWritten(await manage("", head));
  });

  test("in a module is not covered by the config's account", async () => {
    const files = { "main.tf": 'module "m" {\nsource = "./m"\n}', "m/main.tf": provider('profile = "dev"') + GRANT };
    expectRefused(await manage("", files, BOUND), "`profile`");
  });

  test("is not covered by the config's Google project", async () => {
    expectRefused(await manage("", provider('profile = "dev"') + GRANT, { googleProject: "p" }), "`profile`");
  });

  test.each([
    ["no block", GRANT, {}],
    ["a region alone", provider('region = "eu-west-1"') + GRANT, {}],
    ["an empty profile", provider('profile = ""') + GRANT, {}],
    ["a profile and the config's account", provider('profile = "prod"') + GRANT, BOUND],
    ["a profile and its account", provider(`profile = "prod"\nallowed_account_ids = ["${ACCOUNT}"]`) + GRANT, {}],
    ["a role of the account", provider(`profile = "hub"\n${assuming(`"${roleArn("ci")}"`)}`) + GRANT, {}],
    ["an alias for a region", other('region = "us-east-1"') + ALIASED, {}],
    ["an alias with the default's profile", provider('profile = "p"') + other('profile = "p"') + ALIASED, BOUND],
  ])("is applied with %s", async (_, head, config) => expectWritten(await manage("", head, config)));

  test("that base alone had removes nothing, until head says whose it is", async () => {
    const live = [...HELD, attachment(ACCOUNT, "role/app", POLICY)];
    const base = provider('profile = "p"') + GRANT;
    const next = tfAttachment("a", "app", awsPolicy("AmazonSNSFullAccess"));
    expectRefused(await manage(base, next, {}, { live }), "`profile`");
    const named = provider(`profile = "p"\nallowed_account_ids = ["${ACCOUNT}"]`);
    expectWritten(await manage(base, named + next, {}, { live }));
  });

  test("with a profile is still reviewed against the sole account, on a stated assumption", async () => {
    const head = provider('profile = "dev"') + GRANT;
    const reviewed = await plan("", head, { live: HELD });
    expect([reviewed.unchecked, reviewed.checkedAgainst]).toEqual([[], [ACCOUNT]]);
    expect(reviewed.assumptions.join()).toContain("picks an account that is not known");
    expect((await plan("", head, { mode: "manage" })).unchecked).toEqual([]);
  });
});

test("one of two environments is applied only once the config tells them apart", async () => {
  const base = { "dev/main.tf": tfRole("k"), "prod/main.tf": tfRole("k") };
  const head = { ...base, "dev/a.tf": GRANT };
  expectRefused(await manage(base, head), "different environments");
  expectWritten(await manage(base, head, { projects: [{ path: "dev", ...BOUND }] }));
  expectWritten(await manage(base, head, { projects: [{ path: "prod", account: "111111111111" }] }));
});

describe("a Crossplane provider config", () => {
  const using = (name, as = "a") =>
    upjet("RolePolicyAttachment", as, { role: "app", policyArn: POLICY }, { providerConfigRef: { name } });
  const declared = (name, roleARN) =>
    object("aws.upbound.io", "ProviderConfig", name, {}, { assumeRoleChain: [{ roleARN }] });

  test.each([
    ["is not the default", using("dev"), {}],
    ["is one of two in a project that the config binds", using("dev") + using("prod", "b"), BOUND],
  ])("is not applied when it %s", async (_, head, config) => expectRefused(await manage("", head, config), "`dev`"));

  test.each([
    ["the default", using("default"), {}],
    ["mapped", using("prod"), { providerConfigs: { prod: ACCOUNT } }],
    ["declared with a role", using("prod") + declared("prod", roleArn("x")), {}],
    ["the only one of a project that the config binds", using("prod"), BOUND],
  ])("is applied when it is %s", async (_, head, config) => expectWritten(await manage("", head, config)));
});

describe("a Google provider", () => {
  const member = tf("google_storage_bucket_iam_member", "m", {
    bucket: "assets",
    role: "roles/storage.objectViewer",
    member: "user:ana@example.com",
  });
  const countUnchecked = async (body, config = {}) => {
    const head = `variable "p" {}\n${provider(body, "google")}${member}`;
    return (await manage("", head, config, { overrides: { googleProject: "acme" } })).unchecked.length;
  };

  test.each([
    ['credentials = "dev.json"', 1],
    ['access_token = "t"', 1],
    ["project = var.p", 1],
    ['impersonate_service_account = "ci@dev.iam.gserviceaccount.com"', 1],
    ['impersonate_service_account = "ci@acme.iam.gserviceaccount.com"', 0],
    ['credentials = "prod.json"\nproject = "acme"', 0],
    ["", 0],
  ])("with %j leaves %i unchecked, and none once the config names the project", async (body, amount) => {
    expect([await countUnchecked(body), await countUnchecked(body, { googleProject: "acme" })]).toEqual([amount, 0]);
  });
});

describe("a live plan", () => {
  const FAR = provider(assuming('"arn:aws:iam::999999999999:role/ci"'));
  const cloud = {
    async observe(scopes) {
      const { entries } = await cloudOf(HELD).observe(scopes);
      const far = scopes.filter(({ place }) => !place.startsWith(ACCOUNT));
      return { entries, unread: far.map((scope) => ({ scope, cause: "unbound", reason: "there are no credentials" })) };
    },
  };
  const lake = tf(
    "aws_lakeformation_permissions",
    "g",
    { principal: roleArn("app"), permissions: ["ALTER"] },
    'database { name = "d" }',
  );

  test.each([
    ["no credentials", FAR + GRANT + tfRole("b"), {}],
    ["region is not known", lake, {}],
    ["account is not known", GRANT, { account: undefined }],
  ])("is unchecked, once for the project, where the cloud was not read: %s", async (why, head, overrides) => {
    const live = await plan("", head, { cloud, overrides });
    expect(live.unchecked).toMatchObject([{ file: "main.tf", reason: expect.stringContaining(why) }]);
    expect(conclusionOf(live)).not.toBe("success");
    expect((await plan("", head, { overrides })).unchecked).toEqual([]);
  });

  test("says nothing of such a project when the change leaves its access alone", async () => {
    const base = { "far/main.tf": FAR + GRANT };
    const head = { "far/main.tf": `${FAR}${GRANT}# A note\n`, "near/main.tf": GRANT };
    expect(conclusionOf(await plan(base, head, { cloud }))).toBe("success");
  });
});

describe("manage", () => {
  const tag = (key) => iamEntry("tag", ACCOUNT, "role/app", [key], "v");
  const tagged = (keys, more = "") =>
    tfRole("app", { tags: expression(`{ ${keys.map((key) => `${key} = "v"`).join(", ")} }`) }, more);
  const removedTags = async (head) => {
    const live = [...HELD, ...["old", "Owner", "cost:unit", "stray"].map(tag)];
    const { operations } = await manage(tagged(["old", "Owner"]), `variable "k" {}\n${head}`, {}, { live });
    return operations
      .filter(({ action }) => action === "remove")
      .map(({ entry }) => entry.item[0])
      .sort();
  };
  const ignoring = (body) => provider(`ignore_tags {\n${body}\n}`);

  test.each([
    [tagged(["new"]), ["Owner", "cost:unit", "old", "stray"]],
    [ignoring('keys = ["Owner"]\nkey_prefixes = ["cost:"]') + tagged(["new"]), ["old", "stray"]],
    [ignoring('keys = ["Owner"]') + tfRole("app"), ["old"]],
    [ignoring('keys = ["cost"]') + tagged(["Owner"]), ["cost:unit", "old", "stray"]],
    [ignoring("keys = var.k") + tagged(["new"]), []],
    [tagged(["Owner"], 'lifecycle {\nignore_changes = [tags["stray"]]\n}'), ["cost:unit", "old"]],
  ])("leaves the tags that are ignored, and only those: case %#", async (head, removed) => {
    expect(await removedTags(head)).toEqual(removed);
  });

  const acl = (deletion_policy = undefined) =>
    tf("google_storage_bucket_access_control", "a", {
      bucket: "b",
      role: "READER",
      entity: "group-web@example.com",
      deletion_policy,
    });
  const member = tf("google_storage_bucket_iam_member", "m", {
    bucket: "b",
    role: "roles/storage.admin",
    member: "group:web@example.com",
  });

  test.each([
    ["ABANDON", acl(), 0],
    ["ABANDON", acl("DELETE"), 1],
    ["DELETE", acl(), 1],
    ["${var.d}", acl(), 0],
    ["ABANDON", member, 1],
  ])(
    "follows the Google provider's deletion_policy %s where the type has one: case %#",
    async (policy, grant, revokes) => {
      const block = `variable "d" {}\n${provider(`project = "acme"\ndeletion_policy = "${policy}"`, "google")}`;
      const { operations } = await plan(block + grant, block, { mode: "manage" });
      expect(operations.filter(({ action, withheld }) => action === "remove" && !withheld)).toHaveLength(revokes);
    },
  );

  test.each([
    UNWRITTEN.terraform,
    tf("aws_sqs_queue", "web", { name: "web" }),
    tf("aws_s3_bucket", "web", { bucket: "web" }),
    upjet(UNWRITTEN.upjet.kind, "web", {}),
  ])("says what it does not write, when the change touches it: case %#", async (declared) => {
    const said = [{ reason: expect.stringMatching(/does not write .*web/) }];
    expect((await manage("", declared)).unchecked).toMatchObject(said);
    expect((await manage(declared, "")).unchecked).toMatchObject(said);
    expect((await manage(declared, `${declared}# A note\n`)).unchecked).toEqual([]);
    expect((await plan("", declared)).unchecked).toEqual([]);
  });

  test("still revokes beside something that it does not write", async () => {
    const live = [...HELD, attachment(ACCOUNT, "role/app", POLICY)];
    const planned = await manage(GRANT, UNWRITTEN.terraform, {}, { live });
    expect([planned.operations.map(({ action }) => action), refusals(planned)]).toEqual([["remove"], []]);
  });
});
