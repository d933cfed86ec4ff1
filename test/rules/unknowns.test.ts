import { describe, expect, test } from "vitest";
import {
  allowing,
  awsPolicy,
  encoded,
  expression,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
  upjet,
} from "../support/manifests.ts";
import { plan, raised } from "../support/plan.ts";

const [FULL, READ] = [awsPolicy("AmazonS3FullAccess"), awsPolicy("AmazonS3ReadOnlyAccess")];
const REMOTE = 'data "terraform_remote_state" "s" {\n  backend = "s3"\n}\n';
const unknown = (name) => expression(`data.terraform_remote_state.s.outputs.${name}`);
const reasons = ({ unchecked }) => unchecked.map(({ reason }) => reason).join("\n");
const removals = ({ operations }) => operations.filter(({ action, withheld }) => action === "remove" && !withheld);

test("the same symbol on both sides still lets a violation be found", async () => {
  const role = (attributes) => REMOTE + tfRole("r", attributes);
  const result = await plan(role({ managed_policy_arns: [unknown("arn")] }), role());
  expect([raised(result), result.unchecked]).toEqual([["error field-unmanaged"], []]);
});

test("a literal that becomes a symbol cannot be compared, and is neither a gain nor a loss", async () => {
  const result = await plan(REMOTE + tfAttachment("a", "r", READ), REMOTE + tfAttachment("a", "r", unknown("arn")), {
    mode: "manage",
  });
  expect(reasons(result)).toMatch(/Cannot compare `AmazonS3ReadOnlyAccess`/);
  expect([result.findings, result.changes, result.permissionChanges, removals(result)]).toEqual([[], [], [], []]);
});

test("an unknown attachment beside an exclusive list is unchecked, not a fight", async () => {
  const base = REMOTE + tfRole("r", { managed_policy_arns: [READ] });
  const result = await plan(base, base + tfAttachment("a", "r", unknown("arn")));
  expect(raised(result)).toEqual([]);
  expect(reasons(result)).toMatch(/owns its whole set/);
});

test("any attachment fights an empty list, known or not", async () => {
  const base = REMOTE + tfRole("r", { managed_policy_arns: [] });
  expect(raised(await plan(base, base + tfAttachment("a", "r", unknown("arn"))))).toEqual(["error writers-fight"]);
});

test("an attachment to an unknown role may land in an exclusive list", async () => {
  const base = REMOTE + tfRole("r", { managed_policy_arns: [READ] });
  expect(reasons(await plan(base, base + tfAttachment("a", unknown("role"), FULL)))).toMatch(/aws_iam_role.r/);
});

test("a removal that may still be declared under an unknown name is unchecked and not applied", async () => {
  const twin = REMOTE + tfAttachment("b", "r", unknown("arn"));
  expect(reasons(await plan(twin + tfAttachment("a", "r", READ), twin))).toMatch(/may still declare it/);
  expect(removals(await plan(twin + tfAttachment("a", "r", READ), twin, { mode: "manage" }))).toEqual([]);
});

test("a generated name equals nothing else, and follows a moved block", async () => {
  const role = (label) =>
    tfRole(label, { name: undefined, name_prefix: "app-" }) +
    tfAttachment("a", expression(`aws_iam_role.${label}.name`), READ);
  const result = await plan(
    role("old"),
    `${role("new")}moved {\n  from = aws_iam_role.old\n  to = aws_iam_role.new\n}\n`,
  );
  expect([result.findings, result.operations, result.unchecked]).toEqual([[], [], []]);
});

describe("a loop over known and unknown items", () => {
  const attaching = (known, others = "var.others") => `
    variable "others" {}
    variable "more" {}
    resource "example_role" "a" {}
    locals {
      groups = [{ roles = ${others}, policy = "${READ}" }, { roles = flatten([[example_role.a.id]]), policy = "${known}" }]
      pairs = flatten([for group in local.groups : [for role in group.roles : { role = role, policy = group.policy }]])
    }
    resource "aws_iam_role_policy_attachment" "a" {
      for_each = { for pair in local.pairs : "\${pair.role} \${pair.policy}" => pair }
      role = each.value.role
      policy_arn = each.value.policy
    }`;
  const OTHER = "arn:aws:iam::aws:policy/AmazonSQSReadOnlyAccess";

  test("shows an edit of a known item", async () => {
    const result = await plan(attaching(READ), attaching(OTHER));
    expect(result.changes.map(({ after }) => after).sort()).toEqual(["no", "yes"]);
    expect(reasons(result)).not.toMatch(/Which instances/);
  });

  test("is unchecked when the unknown items change, and shows what is certainly added but no removal", async () => {
    const result = await plan(attaching(READ), attaching(OTHER, "var.more"));
    expect(result.changes.map(({ after }) => after)).toEqual(["yes"]);
    expect(reasons(result)).toMatch(/Which instances/);
  });
});

test("a count that becomes unknown is unchecked, not a deletion", async () => {
  const counted = (count) => REMOTE + tf("aws_iam_role_policy_attachment", "a", { count, role: "r", policy_arn: READ });
  const result = await plan(counted(1), counted(unknown("count")), { mode: "manage" });
  expect(reasons(result)).toMatch(/Which instances/);
  expect([result.findings, result.operations]).toEqual([[], []]);
});

test.each([
  ["Terraform", "b.tf", tfAttachment("a", "r", READ), 'resource "aws_iam_role_policy_attachment" "a" {\n'],
  [
    "YAML",
    "b.yaml",
    "apiVersion: iam.aws.upbound.io/v1beta1\nkind: User\nmetadata:\n  name: u\nspec:\n  forProvider: {}\n",
    "apiVersion: iam.aws.upbound.io/v1beta1\nkind: User\nmetadata: [\n",
  ],
])("a syntax error in %s is never read as a deletion", async (_, file, clean, broken) => {
  const result = await plan(
    { "a.tf": tfRole("r"), [file]: clean },
    { "a.tf": tfRole("r"), [file]: broken },
    { mode: "manage" },
  );
  expect(result.unchecked).toMatchObject([{ file, cause: "unreadable", side: "head" }]);
  expect([result.findings, result.operations]).toEqual([[], []]);
});

test("an edit beside a file that was already broken is not silent", async () => {
  const files = (action) => ({ "a.tf": tfPolicy("p", { policy: encoded(allowing(action)) }), "b.tf": "locals {" });
  const result = await plan(files("s3:GetObject"), files("s3:PutObject"));
  expect(result.unchecked.length + result.changes.length).toBeGreaterThan(0);
});

test("nothing is removed while an unreadable file may still declare it", async () => {
  const other = { "other/main.tf": `${tfAttachment("a", "r", READ)}locals {` };
  const result = await plan(
    { ...other, "main.tf": tfRole("r") + tfAttachment("a", "r", READ) },
    { ...other, "main.tf": tfRole("r") },
    { mode: "manage" },
  );
  expect(result.operations).toMatchObject([{ action: "remove", withheld: expect.stringContaining("other/main.tf") }]);
});

test("an unsupported type is listed only when the change touches it", async () => {
  const container = (policy) => tf("aws_media_store_container_policy", "q", { container_name: "q", policy });
  expect((await plan(container("a"), container("a") + tfRole("r"))).unchecked).toEqual([]);
  expect((await plan(container("a"), container("b"))).unchecked).toMatchObject([{ cause: "unsupported" }]);
});

test("an object whose kind is misspelt is not removed as if it had been deleted", async () => {
  const attachment = (kind) => upjet(kind, "a", { role: "r", policyArn: READ });
  const result = await plan(attachment("RolePolicyAttachment"), attachment("RolePolicyAtachment"), { mode: "manage" });
  expect([result.unchecked.length, removals(result)]).toEqual([1, []]);
});

test("an edited Ref is ignored even when the objects that it names are not in the repository", async () => {
  const attachment = (name) => upjet("RolePolicyAttachment", "a", { role: "r", policyArnRef: { name } });
  const { findings } = await plan(attachment("writer"), attachment("reader"));
  expect(findings).toMatchObject([{ rule: "edit-ignored", message: expect.stringContaining("writer") }]);
});
