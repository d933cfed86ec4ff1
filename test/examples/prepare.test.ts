import { describe, expect, test } from "vitest";
import { findExamples } from "../../src/examples/find.ts";
import { fillPlaceholders } from "../../src/examples/read/placeholders.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { declaredEntries } from "../../src/tools/claims.ts";
import {
  allowing,
  awsPolicy,
  contrib,
  encoded,
  expression,
  externalName,
  ownPolicy,
  roleArn,
  TRUST,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
  trusting,
  upjet,
} from "../support/manifests.ts";
import {
  attached,
  gcp,
  glue,
  IAM_EXAMPLES,
  inline,
  lake,
  onBucket,
  policy,
  RANDOM,
  role,
  updating,
} from "./fixtures.ts";
import { prepare, RUN } from "./support.ts";

const FULL = awsPolicy("AmazonS3FullAccess");
const terraform = (...blocks) => ({ "demo/main.tf": blocks.join("") });
const trustingRole = (principal) => role("checkout", { assumeRolePolicy: JSON.stringify(trusting(principal)) });

async function entries(files, options = {}) {
  const { result, versions } = await prepare(files, options);
  expect(result.reasons).toEqual([]);
  return declaredEntries([versions.at(-1).parsed]);
}
const valuesOf = (all, wanted) => all.filter(({ kind }) => kind === wanted).map(({ value }) => value);

describe("finding examples", () => {
  const files = ["iam/a.yaml", "iam/b.yml", "iam/kustomization.yaml", "iam/README.md", "iam/tf/main.tf"];
  const tree = memorySnapshot(
    Object.fromEntries([...files, "iam/tf/data.yaml", "iam/modules/x/main.tf"].map((f) => [f, ""])),
  );

  test.each([
    [["iam/"], ["iam/a.yaml", "iam/b.yml", "iam/tf"]],
    [["./iam/a.yaml", "iam/a.yaml"], ["iam/a.yaml"]],
    [["iam/tf/main.tf"], ["iam/tf"]],
  ])("%j names %j", (paths, examples) => expect(findExamples(tree, paths)).toEqual(examples));

  test.each(["../iam", "/etc", "iam/README.md", "ia"])("%s is refused", (path) => {
    expect(() => findExamples(tree, [path])).toThrow(path);
  });
});

describe("placeholders", () => {
  const fill = (text, runId = RUN) =>
    fillPlaceholders(text, "a.yaml", { runId, values: new Map([["team", "$&shop"]]) });

  test("a random one is new at each occurrence and in each run", () => {
    const words = [RUN, "other"].flatMap((runId) => fill(`${RANDOM}\n${RANDOM} ${RANDOM}`, runId).split(/\s/));
    expect(new Set(words).size).toBe(6);
    for (const word of words) expect(word).toMatch(/^op-[a-z0-9]{8}$/);
  });

  test("a random one keeps its value across an edit elsewhere, or the update would replace the object", () => {
    expect(fill(`other: ${RANDOM}\nname: a-${RANDOM}`)).toContain(fill(`name: a-${RANDOM}`));
  });

  test("a value is put in as it is, and a comment or a policy variable needs none", () => {
    expect(fill("a: ${data.team} ${aws:username}\n# ${data.old}")).toBe("a: $&shop ${aws:username}\n# ${data.old}");
  });

  test.each(["nope", "constructor"])("the unknown key %s is an error that says where", (key) => {
    expect(() => fill(`\na: \${data.${key}}`)).toThrow("at `a.yaml:2` has no value");
  });
});

describe("isolation", () => {
  test.each(Object.entries(IAM_EXAMPLES))("all of %s is suffixed, tagged and bounded", async (_name, text) => {
    const all = await entries(text);
    for (const { on } of all) expect(on).toContain(RUN);
    const objects = (...kinds) => all.filter(({ kind }) => kinds.includes(kind));
    const expiries = all.filter(({ item }) => item[0] === "latchkey-expires");
    expect(expiries).toHaveLength(objects("role", "user", "policy", "oidc-provider").length);
    expect(valuesOf(all, "boundary")).toEqual(objects("role", "user").map(() => ownPolicy(`latchkey-deny-all-${RUN}`)));
  });

  test("the example cannot choose its own boundary or expiry", async () => {
    const fields = { permissionsBoundary: FULL, tags: { "Latchkey-Expires": "9999999999", team: "shop" } };
    const all = await entries(role("checkout", fields), { settings: { boundary: ownPolicy("fence") } });
    expect(valuesOf(all, "boundary")).toEqual([ownPolicy("fence")]);
    expect(valuesOf(all, "tag")).toEqual(["shop", RUN, "2000000000"]);
  });

  test("names inside documents follow, but not a longer name, or one in another path or account", async () => {
    const others = [roleArn("checkout-2"), ownPolicy("team/pass"), "arn:aws:iam::999999999999:role/checkout"];
    const Resource = [roleArn("shop/CheckOut"), ...others];
    const document = { ...allowing(), Statement: [{ Effect: "Allow", Action: "iam:PassRole", Resource }] };
    const all = await entries(
      role("checkout", { path: "/shop/" }) + policy("pass", { policy: JSON.stringify(document) }),
    );
    expect(valuesOf(all, "policy-document")[1].Statement[0].Resource).toEqual([
      roleArn(`shop/CheckOut-${RUN}`),
      ...others,
    ]);
  });

  test("an issuer's URL, ARN and condition keys change together", async () => {
    const Statement = {
      Effect: "Allow",
      Action: "sts:AssumeRoleWithWebIdentity",
      Principal: { Federated: "arn:aws:iam::123456789012:oidc-provider/builds.example.com" },
      Condition: { StringEquals: { "builds.example.com:sub": "main" } },
    };
    const text = IAM_EXAMPLES["issuer.yaml"] + role("checkout", { assumeRolePolicy: JSON.stringify({ Statement }) });
    const issuers = JSON.stringify(await entries(text)).match(/builds\.example\.com[^":]*/g);
    expect(new Set(issuers)).toEqual(new Set([`builds.example.com/${RUN}`]));
  });

  test("long names are cut to fit and stay apart", async () => {
    const roles = (await entries(role(`${"a".repeat(63)}1`) + role(`${"a".repeat(63)}2`))).filter(
      ({ kind }) => kind === "role",
    );
    expect(roles.map(({ on }) => on.length - "role/".length)).toEqual([64, 64]);
  });

  test("the community provider's spellings are renamed too", async () => {
    const text = [
      contrib(
        "Role",
        "a",
        { assumeRolePolicyDocument: JSON.stringify(TRUST), tags: [{ key: "k", value: "v" }] },
        externalName("real"),
      ),
      contrib("Policy", "p", { name: "orders", document: JSON.stringify(allowing("sqs:SendMessage")) }),
      contrib("RolePolicyAttachment", "x", { roleName: "real", policyArnRef: { name: "p" } }),
    ].join("");
    const attachment = (await entries(text)).find(({ kind }) => kind === "attachment");
    expect(attachment).toMatchObject({ on: `role/real-${RUN}`, item: [ownPolicy(`orders-${RUN}`)] });
  });

  test("Terraform's generated names are made up, and its provider's account gives way to the sandbox", async () => {
    const provider = 'provider "aws" {\n assume_role { role_arn = "arn:aws:iam::999999999999:role/ci" }\n}\n';
    const named = { name: undefined, name_prefix: "app-" };
    const blocks = [
      tfRole("a", named),
      tfPolicy("p", named),
      tfAttachment("x", expression("aws_iam_role.a.name"), expression("aws_iam_policy.p.arn")),
    ];
    const { place, on, item } = (await entries(terraform(provider, ...blocks))).find(
      ({ kind }) => kind === "attachment",
    );
    expect(`${place} ${on} ${item}`).toMatch(
      /^123456789012 role\/app-\w{8}-lk0000test arn:aws:iam::123456789012:policy\/app-\w{8}-lk0000test$/,
    );
  });
});

describe("refusals", () => {
  const grant = (fields) =>
    lake("Permissions", "p", { principal: roleArn("reader"), permissions: ["DESCRIBE"], ...fields });

  test.each([
    ["a role that it does not declare", attached({ role: "admin", policyArn: FULL }), "would change role `admin`"],
    [
      "its policy given to an outsider",
      policy() + attached({ role: "admin", policyArnRef: { name: "orders" } }),
      "role `admin`",
    ],
    [
      "an outsider put in its group",
      upjet("Group", "g", {}) + upjet("GroupMembership", "m", { group: "g", users: ["root"] }),
      "user `root`",
    ],
    [
      "its user put in an outside group",
      upjet("User", "u", {}) + upjet("UserGroupMembership", "m", { user: "u", groups: ["admins"] }),
      "group `admins`",
    ],
    [
      "a role that it only observes",
      upjet("Role", "admin", {}, { managementPolicies: ["Observe"] }) + attached({ role: "admin", policyArn: FULL }),
      "role `admin`",
    ],
    [
      "all holders of a shared policy",
      terraform(tfRole("a"), tf("aws_iam_policy_attachment", "x", { name: "x", roles: ["a"], policy_arn: FULL })),
      "every holder of",
    ],
    [
      "an empty list on an outside role",
      terraform(tf("aws_iam_role_policy_attachments_exclusive", "x", { role_name: "admin", policy_arns: [] })),
      "role `admin`",
    ],
    [
      "a bucket that it does not declare",
      gcp("BucketACL", "a", { bucket: "live", predefinedAcl: "private" }),
      "bucket `live`",
    ],
    ["a database that it does not declare", grant({ database: [{ name: "sales" }] }), "database `sales`"],
    [
      "another account's catalog",
      glue("CatalogDatabase", "sales", {}) + grant({ database: [{ name: "sales", catalogId: "999999999999" }] }),
      "catalog of account `999999999999`",
    ],
    [
      "an update that reaches out",
      role() + attached({ policyArn: FULL }, updating({ role: "admin" }, "rolepolicyattachment")),
      "With the update parameter",
    ],
  ])("even an operator who allows public examples does not allow %s", async (_name, files, cause) => {
    const { result } = await prepare(files, { settings: { allowPublic: true } });
    expect(result).toMatchObject({ status: "refused", reasons: [expect.stringContaining(cause)] });
  });

  test.each([
    ["anyone", trustingRole("*")],
    ["another account", trustingRole({ AWS: "999999999999" })],
    [
      "an issuer that is not its own",
      trustingRole({ Federated: "arn:aws:iam::123456789012:oidc-provider/gitlab.com" }),
    ],
    ["all users", onBucket("BucketAccessControl", { entity: "allUsers", role: "READER" })],
    ["a predefined public ACL", onBucket("BucketACL", { predefinedAcl: "publicRead" })],
    ["public objects", onBucket("DefaultObjectACL", { roleEntity: ["READER:allUsers"] })],
    [
      "an outside Google account",
      onBucket("BucketIAMMember", { member: "user:a@example.com", role: "roles/storage.admin" }),
    ],
    [
      "another account's role",
      glue("CatalogDatabase", "d", {}) + grant({ principal: "999999999999", database: [{ name: "d" }] }),
    ],
  ])("letting in %s takes the operator's leave", async (_name, text) => {
    expect((await prepare(text)).result).toMatchObject({
      status: "refused",
      reasons: [expect.stringContaining("allowPublic")],
    });
    expect((await prepare(text, { settings: { allowPublic: true } })).result.status).toBe("running");
  });

  test("the sandbox's own account may be trusted", async () => {
    expect((await prepare(trustingRole({ AWS: "arn:aws:iam::123456789012:root" }))).result.status).toBe("running");
  });
});

describe("faults", () => {
  test.each([
    ["broken YAML", "a: [", "cannot be read"],
    ["another encoding", { "a.yaml": Buffer.from(`\uFEFF${role()}`, "utf16le") }, "not UTF-8"],
    [
      "a placeholder of another tool",
      role("a", { path: "${aws_iam_role.x.path}" }),
      "placeholder `${aws_iam_role.x.path}`",
    ],
    ["a selector that matches nothing", role() + attached(), "`policyArnSelector`"],
    ["a missing field", upjet("Role", "a", {}), "`assumeRolePolicy` of `Role/a` is missing"],
    ["a name that is too long as written", role("a".repeat(65)), "over 64 characters"],
    ["an object declared twice", role() + role(), "declared twice"],
    ["a timeout with a unit", role("a", {}, { "uptest.upbound.io/timeout": "5m" }), "whole number of seconds"],
    [
      "an update parameter that is no JSON",
      role("a", {}, { "uptest.upbound.io/update-parameter": "{" }),
      "not a JSON object",
    ],
    ["a variable with no value", terraform('variable "n" {}\n', tfRole("a", { name: expression("var.n") })), "var.n"],
    ["broken HCL", terraform('resource "aws_iam_role" "a" {'), "demo/main.tf"],
  ])("%s fails with its cause", async (_name, files, cause) => {
    const { result } = await prepare(files);
    expect(result.status).toBe("failed");
    expect(result.reasons.join()).toContain(cause);
  });

  test("a byte order mark and CRLF change nothing", async () => {
    const text = IAM_EXAMPLES["user.yaml"];
    expect(await entries(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(await entries(text));
  });
});

describe("what is not run is said", () => {
  test("account-wide settings are skipped, whatever they hold", async () => {
    const { result } = await prepare(lake("DataLakeSettings", "a", { admins: ["${aws_iam_user.x.arn}"] }));
    expect(result).toMatchObject({
      status: "skipped",
      skipped: [{ reason: "The data lake settings are account-wide." }],
    });
  });

  test("manual intervention skips an object and what needs it, and the rest runs", async () => {
    const { result } = await prepare(
      role() + attached() + policy("orders", {}, { "upjet.upbound.io/manual-intervention": "Needs a queue" }),
    );
    expect(result.status).toBe("running");
    expect(result.skipped).toEqual([
      { what: "`RolePolicyAttachment/orders`", reason: "It needs `orders`, which is skipped." },
      { what: "`Policy/orders`", reason: "It needs manual intervention: `Needs a queue`." },
    ]);
  });

  test("other kinds are listed, in both languages", async () => {
    const blocks = [
      tfRole("a"),
      tf("aws_sqs_queue", "q"),
      tf("aws_kms_key", "k", { policy: encoded(allowing("kms:*")) }),
    ];
    const skipped = async (files) => (await prepare(files)).result.skipped.map(({ what }) => what);
    expect(await skipped(terraform(...blocks))).toEqual(["`aws_sqs_queue.q`", "`aws_kms_key.k`"]);
    expect(await skipped(IAM_EXAMPLES["user.yaml"])).toEqual(["`AccessKey/clerk`"]);
  });

  test("hooks and a capped timeout are noted", async () => {
    const annotations = { "uptest.upbound.io/timeout": "9000", "uptest.upbound.io/post-assert-hook": "check.sh" };
    const { result, timeoutSeconds } = await prepare(role("a", {}, annotations));
    expect(timeoutSeconds).toBe(1200);
    expect(result.notes).toEqual([expect.stringContaining("Hooks are never run"), expect.stringContaining("capped")]);
  });
});

describe("versions", () => {
  const labels = async (...args) => (await prepare(...args)).versions.map(({ label }) => label);

  test("the update parameter goes to the resource that the example id names", async () => {
    const all = await entries(policy("orders", {}, updating({ description: "new" })) + role());
    expect(all.find(({ kind }) => kind === "role-setting")).toMatchObject({ on: `role/checkout-${RUN}`, value: "new" });
  });

  test("an edit follows its base version, and an edited comment is no edit", async () => {
    const head = role("a", inline("new"), updating({ description: "d" }));
    expect(await labels(head, { base: role("a") })).toEqual(["the base version", "the edit", "the update parameter"]);
    expect(await labels(`# About\n${role()}`, { base: role() })).toEqual(["the example"]);
  });

  test.each([trustingRole("*"), role("checkout", { assumeRolePolicy: "{}" })])(
    "a base that cannot run is left out",
    async (base) => {
      const { result, versions } = await prepare(role(), { base });
      expect([result.status, versions.length, ...result.notes]).toEqual([
        "running",
        1,
        expect.stringContaining("base version"),
      ]);
    },
  );

  test("the controller's findings are of the same edit, under the manifests' own names", async () => {
    const version = (policyArn) =>
      contrib("Role", "a", { assumeRolePolicyDocument: JSON.stringify(TRUST) }) +
      contrib("RolePolicyAttachment", "x", { roleName: "a", policyArn });
    const { result } = await prepare(version(awsPolicy("AmazonS3ReadOnlyAccess")), { base: version(FULL) });
    expect(result.findings).toMatchObject([
      { rule: "edit-leaks", title: "`AmazonS3FullAccess` stays attached to role `a`" },
    ]);
  });

  test("a plain name may lead into another file of the same command", async () => {
    const { result } = await prepare({ "a.yaml": attached({ role: "checkout", policyArn: FULL }), "b.yaml": role() });
    expect(result).toMatchObject({ status: "running", notes: [expect.stringContaining("`b.yaml`")] });
  });

  test("a reference may lead into another file of the same command", async () => {
    const { result } = await prepare({
      "a.yaml": attached(),
      "b.yaml": IAM_EXAMPLES["issuer.yaml"],
      "c.yaml": role(),
      "d.yaml": policy(),
    });
    expect(result).toMatchObject({ status: "running", notes: [expect.stringContaining("`c.yaml` and `d.yaml`")] });
  });
});

describe("what is not tested", () => {
  const key = (id) => `
---
apiVersion: iam.aws.upbound.io/v1beta1
kind: AccessKey
metadata: {name: key, annotations: {${id && `meta.upbound.io/example-id: iam/v1beta1/${id}`}}}
spec: {forProvider: {user: ann}}
---
apiVersion: iam.aws.upbound.io/v1beta1
kind: User
metadata: {name: ann}
spec: {forProvider: {}}
`;
  const terraform =
    'resource "aws_iam_user" "ann" { name = "ann" }\nresource "aws_iam_access_key" "key" { user = "ann" }';

  test.each([
    ["a subject that is skipped", key("accesskey"), ["`AccessKey/key`"]],
    ["a skipped object beside the subject", key("user"), []],
    ["a skipped object where no subject is named", key(""), ["`AccessKey/key`"]],
    ["a skipped Terraform resource", { "keys/main.tf": terraform }, ["`aws_iam_access_key.key`"]],
  ])("%s", async (_, files, untested) => {
    expect(await prepare(files)).toMatchObject({ result: { status: "running" }, untested });
  });
});
