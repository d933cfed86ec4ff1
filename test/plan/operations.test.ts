import { expect, test } from "vitest";
import { attachment, iamEntry } from "../../src/services/aws/iam/model.ts";
import {
  allowing,
  awsPolicy,
  contrib,
  encoded,
  expression,
  ownPolicy,
  roleArn,
  TRUST,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
} from "../support/manifests.ts";
import { ACCOUNT, cloudOf, plan, raised } from "../support/plan.ts";

const [FULL, READ] = [awsPolicy("AmazonS3FullAccess"), awsPolicy("AmazonS3ReadOnlyAccess")];
const MANAGE = { mode: "manage" };
const summaries = ({ operations }) => operations.map(({ summary }) => summary);
const attach = (policyArn, spec = {}) => contrib("RolePolicyAttachment", "a", { roleName: "r", policyArn }, spec);
const liveRole = (name = "r") => [
  iamEntry("role", ACCOUNT, `role/${name}`, [], { path: "/" }),
  iamEntry("trust", ACCOUNT, `role/${name}`, [], TRUST),
];
const POLICIES = ["aws-policy/AmazonS3FullAccess", "aws-policy/AmazonS3ReadOnlyAccess", "policy/secret-project"].map(
  (on) => iamEntry("policy", ACCOUNT, on, [], {}),
);
const holding = (...arns) => [...liveRole(), ...POLICIES, ...arns.map((arn) => attachment(ACCOUNT, "role/r", arn))];

test("grants come before revokes, and objects around them", async () => {
  const role = (name, arn) => tfRole(name, { tags: { team: "a" } }) + tfAttachment("a", name, arn);
  expect(summaries(await plan(role("old", FULL), role("new", READ), MANAGE))).toEqual([
    "Create role `new`",
    "Attach `AmazonS3ReadOnlyAccess` to role `new`",
    "Add tag `team` to role `new`",
    "Add the trust policy to role `new`",
    "Detach `AmazonS3FullAccess` from role `old`",
    "Delete role `old`",
  ]);
});

test("a full quota forces one revoke to the front, and says so", async () => {
  const arns = Array.from({ length: 20 }, (_, index) => ownPolicy(`p${index}`));
  const { operations } = await plan(
    tfRole("r", { managed_policy_arns: arns }),
    tfRole("r", { managed_policy_arns: [READ, ...arns.slice(2)] }),
    MANAGE,
  );
  expect(operations.map(({ action, goesFirst }) => [action, Boolean(goesFirst)])).toEqual([
    ["remove", true],
    ["put", false],
    ["remove", false],
  ]);
});

test("a change of columns revokes first, as Lake Formation demands", async () => {
  const grant = (columns) =>
    tf(
      "aws_lakeformation_permissions",
      "a",
      { principal: roleArn("r"), permissions: ["SELECT"] },
      `table_with_columns {\ndatabase_name = "d"\nname = "t"\ncolumn_names = ${JSON.stringify(columns)}\n}`,
    );
  const { operations } = await plan(grant(["a"]), grant(["a", "b"]), MANAGE);
  expect(operations).toMatchObject([{ action: "remove", goesFirst: expect.any(String) }, { action: "put" }]);
});

test("what another repository declares is never removed", async () => {
  const declaredElsewhere = [attachment(ACCOUNT, "role/r", FULL)];
  expect(summaries(await plan(attach(FULL), attach(READ), { ...MANAGE, declaredElsewhere }))).toEqual([
    "Attach `AmazonS3ReadOnlyAccess` to role `r`",
  ]);
});

test("what another environment declares in the same account is never removed", async () => {
  const files = (prod) => ({
    "staging/main.tf": tfRole("r") + tfAttachment("a", "r", READ),
    "prod/main.tf": tfRole("r") + prod,
  });
  const { operations } = await plan(files(tfAttachment("a", "r", READ)), files(""), { ...MANAGE, live: holding(READ) });
  expect(operations.filter(({ withheld }) => !withheld)).toEqual([]);
});

test("a role is not deleted from under a grant that nobody declared", async () => {
  const result = await plan(tfRole("r") + tfRole("s"), tfRole("s"), { ...MANAGE, live: holding(FULL) });
  expect([raised(result), summaries(result)]).toEqual([["error delete-conflict"], ["Delete role `r`"]]);
});

test("an existing role is adopted in so many words before it is written to", async () => {
  const head = tfRole("r") + tfAttachment("a", "r", READ);
  expect(summaries(await plan("", head, { ...MANAGE, live: holding() }))).toEqual([
    "Adopt role `r`",
    "Attach `AmazonS3ReadOnlyAccess` to role `r`",
  ]);
  expect(summaries(await plan("", head, { ...MANAGE, live: holding(READ) }))).toEqual([]);
});

test("a declared role that the cloud lacks is made for the grant that needs it", async () => {
  const result = await plan(tfRole("r"), tfRole("r") + tfAttachment("a", "r", READ), { ...MANAGE, live: POLICIES });
  expect([raised(result), summaries(result)[0]]).toEqual([[], "Create role `r`"]);
});

test("a leak stays a leftover after its owner has made the new grant", async () => {
  const { operations } = await plan(attach(FULL), attach(READ), { mode: "cleanup", live: holding(FULL, READ) });
  expect(operations).toMatchObject([{ action: "remove", leftover: true }]);
});

test("retention is never overridden", async () => {
  const orphan = { deletionPolicy: "Orphan" };
  const ignoring = (arns) =>
    tfRole("r", { managed_policy_arns: arns }, "lifecycle { ignore_changes = [managed_policy_arns] }");
  expect(summaries(await plan(attach(FULL, orphan), "", MANAGE))).toEqual([]);
  expect(summaries(await plan(ignoring([FULL, READ]), ignoring([READ]), MANAGE))).toEqual([]);
});

test("manage is refused for a root with a backend", async () => {
  const { findings } = await plan("", `terraform {\n  backend "s3" {}\n}\n${tfRole("r")}`, MANAGE);
  expect(findings).toMatchObject([{ rule: "manage-refused", severity: "error", line: 2 }]);
});

test("in manage a path cannot change, and a new issuer URL is a new provider", async () => {
  const provider = (host) =>
    tf("aws_iam_openid_connect_provider", "p", { url: `https://${host}`, client_id_list: ["sts"] });
  expect(raised(await plan(tfRole("r"), tfRole("r", { path: "/team/" }), MANAGE))).toEqual(["error immutable-field"]);
  expect(raised(await plan(provider("a.example.com"), provider("b.example.com"), MANAGE))).toEqual([
    "warning immutable-field",
  ]);
});

test("the digest covers the account, the mode and both values", async () => {
  const policy = (action) =>
    tf("aws_iam_role_policy", "p", { name: "p", role: "r", policy: encoded(allowing(action)) });
  const digest = async (from, to, options = MANAGE) => (await plan(policy(from), policy(to), options)).digest;
  const digests = [
    await digest("s3:Get*", "s3:Put*"),
    await digest("s3:List*", "s3:Put*"),
    await digest("s3:Get*", "s3:List*"),
    await digest("s3:Get*", "s3:Put*", { mode: "cleanup" }),
    await digest("s3:Get*", "s3:Put*", { ...MANAGE, overrides: { account: "210987654321" } }),
  ];
  expect(new Set(digests).size).toBe(5);
  expect(await digest("s3:Get*", "s3:Put*")).toBe(digests[0]);
});

test("a denied read is unchecked and causes no removal", async () => {
  const result = await plan(attach(FULL), attach(READ), {
    ...MANAGE,
    cloud: cloudOf(holding(FULL), { deny: ({ kind }) => kind === "attachment" }),
  });
  expect(result.unchecked).toMatchObject([{ cause: "unreadable" }]);
  expect(result.operations.filter(({ withheld }) => !withheld)).toEqual([]);
});

test("only what the change can affect is read", async () => {
  const roles = Array.from({ length: 30 }, (_, index) => tfRole(`other${index}`)).join("");
  const cloud = cloudOf(holding(FULL));
  await plan(roles + tfAttachment("a", "r", FULL), roles + tfAttachment("a", "r", READ), { cloud });
  expect(cloud.asked.filter(({ on = "" }) => on.includes("other"))).toEqual([]);
});

test("a role with a name prefix is found when exactly one matches", async () => {
  const [one, two] = ["app-20260101120000000100000001", "app-20260202120000000100000002"];
  const role = tfRole("r", { name: undefined, name_prefix: "app-" });
  const head = role + tfAttachment("a", expression("aws_iam_role.r.name"), READ);
  const first = async (live, more = {}) =>
    (await plan(role, head, { live: [...POLICIES, ...live], ...more })).operations[0];
  expect(await first([...liveRole(one), ...liveRole("app-admin")])).toMatchObject({
    entry: { on: `role/${one}` },
    withheld: undefined,
  });
  expect((await first([...liveRole(one), ...liveRole(two)])).withheld).toMatch(/not known/);
  expect((await first(liveRole(one), { redact: true })).summary).not.toContain(one);
});

test("a redacted plan counts what the manifests do not name", async () => {
  const run = async (redact) => {
    const {
      operations,
      touches: _,
      ...rest
    } = await plan(tfRole("r"), tfRole("r", { managed_policy_arns: [] }), {
      live: holding(ownPolicy("secret-project")),
      redact,
    });
    return JSON.stringify([rest, operations.map(({ summary }) => summary)]);
  };
  expect(await run(false)).toContain("secret-project");
  expect(await run(true)).not.toContain("secret-project");
  expect(await run(true)).toContain("1 undeclared entry on role `r`");
});

test("a sensitive value is applied and never shown", async () => {
  const head = `variable "name" {\n  sensitive = true\n  default = "hush-hush"\n}\n${tfRole("r", { name: expression("upper(var.name)"), managed_policy_arns: [] })}${tfAttachment("a", expression("aws_iam_role.r.name"), READ)}`;
  const { operations, touches: _, ...rest } = await plan("", head, MANAGE);
  expect(operations[0].entry.on).toBe("role/HUSH-HUSH");
  expect(JSON.stringify([rest, operations.map(({ summary, values }) => [summary, values])])).not.toMatch(/hush/i);
});

test("a role is deleted before the policy that is its boundary", async () => {
  const base = tfPolicy("fence") + tfRole("r", { permissions_boundary: ownPolicy("fence") });
  expect(summaries(await plan(base + tfRole("s"), tfRole("s"), MANAGE))).toEqual([
    "Delete role `r`",
    "Delete policy `fence`",
  ]);
});

test.each([
  ["Argo CD", { annotations: { "argocd.argoproj.io/sync-options": "Validate=false, Prune=false" } }],
  ["Flux", { labels: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } }],
])("an object that %s is told not to prune keeps its access", async (_, metadata) => {
  const result = await plan(attach(FULL, { metadata }), "", MANAGE);
  expect([raised(result), summaries(result)]).toEqual([["warning retained"], []]);
});

test.each(["iam.aws.crosplane.io", "aim.aws.crossplane.io", "iam.asw.crossplane.io"])(
  "the misspelt group %s is no deletion",
  async (group) => {
    const { unchecked, operations } = await plan(
      attach(FULL),
      attach(FULL).replace("iam.aws.crossplane.io", group),
      MANAGE,
    );
    expect([unchecked.length, operations.filter(({ withheld }) => !withheld)]).toEqual([1, []]);
  },
);

test("a boundary is lifted only if the manifest had it", async () => {
  const live = [...holding(), iamEntry("boundary", ACCOUNT, "role/r", [], READ)];
  const head = tfRole("r", { description: "new" });
  const removals = async (base) =>
    summaries(await plan(base, head, { ...MANAGE, live })).filter((text) => text.startsWith("Remove"));
  expect(await removals(tfRole("r"))).toEqual([]);
  expect(await removals(tfRole("r", { permissions_boundary: READ }))).toEqual([
    "Remove the permissions boundary from role `r`",
  ]);
});

test("nothing is removed while another environment of the same account cannot be read", async () => {
  const overlays = (resources) => ({
    "base/kustomization.yaml": "resources: [role.yaml]\n",
    "base/role.yaml": contrib("User", "u", {}),
    "staging/kustomization.yaml": "resources: [../base, broken.yaml]\n",
    "staging/broken.yaml": `${attach(READ)}[`,
    "prod/kustomization.yaml": `resources: [../base${resources}]\n`,
    "prod/a.yaml": attach(READ),
  });
  const { operations } = await plan(overlays(", a.yaml"), overlays(""), MANAGE);
  expect(operations).toMatchObject([{ action: "remove", withheld: expect.any(String) }]);
});
