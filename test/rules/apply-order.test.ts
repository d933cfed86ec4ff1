import { describe, expect, test } from "vitest";
import {
  allowing,
  awsPolicy,
  encoded,
  expression,
  ownPolicy,
  tf,
  tfAttachment,
  tfPolicy,
  tfRole,
} from "../support/manifests.ts";
import { plan, raised } from "../support/plan.ts";

const FIRST = "lifecycle {\ncreate_before_destroy = true\n}";
const ref = (address) => expression(`aws_iam_${address}`);
const policy = (label, attributes = {}, more = "") =>
  tf("aws_iam_policy", label, { name: "p", policy: encoded(allowing("s3:GetObject")), ...attributes }, more);
const role = (...policies) => tfRole("app", { managed_policy_arns: policies });
const group = (name) => tf("aws_iam_group", name, { name });
const member = (...groups) => tf("aws_iam_user_group_membership", "ann", { user: "ann", groups });
const attached = (label = "a", policyLabel = "p") => tfAttachment(label, "app", ref(`policy.${policyLabel}.arn`));
const mentioning = (value) =>
  expression(
    `jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "iam:Get*", Resource = ${value} }] })`,
  );
const ARN = ref("policy.p.arn");

describe("deleting what a list names", () => {
  test.each([
    ["a policy and its entry", policy("p") + role(ARN), role(), ["error delete-conflict"]],
    ["a group and its entry", group("g") + member(ref("group.g.name")), member(), ["error delete-conflict"]],
    [
      "a policy with a new name",
      policy("p") + role(ARN),
      policy("p", { name: "q" }) + role(ARN),
      ["error delete-conflict"],
    ],
    [
      "a policy named by way of a local",
      `${policy("p")}locals {\narns = [aws_iam_policy.p.arn]\n}\n${tfRole("app", { managed_policy_arns: expression("local.arns") })}`,
      role(),
      ["error delete-conflict"],
    ],
    ["a policy named by its ARN as text", policy("p") + role(ownPolicy("p")), role(), ["warning delete-conflict"]],
    [
      "a policy whose attachment names it as text",
      policy("p") + tfAttachment("a", "app", ownPolicy("p")),
      "\n",
      ["warning delete-conflict"],
    ],
    ["the entry alone, as advised", policy("p") + role(ARN), policy("p") + role(), []],
    ["the policy afterwards", policy("p") + role(), role(), []],
    ["a policy and its attachment", policy("p") + attached(), "\n", []],
    ["a policy and the role that lists it", policy("p") + role(ARN), "\n", []],
    ["a policy that is destroyed last", policy("p", {}, FIRST) + role(ARN), role(), []],
    [
      "a new name for one that is made first",
      policy("p") + role(ARN),
      policy("p", { name: "q" }, FIRST) + role(ARN),
      [],
    ],
  ])("%s", async (_, base, head, expected) => {
    expect(raised(await plan(base, head))).toEqual(expected);
  });

  test("nothing orders two roots", async () => {
    const roots = (policies, roles) => ({ "policies/main.tf": policies + tfRole("other"), "roles/main.tf": roles });
    const result = await plan(roots(policy("p"), role(ownPolicy("p"))), roots("", role()));
    expect(raised(result)).toEqual(["warning delete-conflict"]);
    expect(result.findings[0].detail).toContain("either way");
  });

  test("Latchkey orders its own writes", async () => {
    expect(raised(await plan(policy("p") + role(ARN), role(), { mode: "manage" }))).toEqual([]);
  });
});

describe("creating a name that is still taken", () => {
  const relabelled = tfRole("new", { name: "app" });
  test.each([
    ["a role with a new label", tfRole("app"), relabelled, ["warning already-exists"]],
    [
      "with the advised move",
      tfRole("app"),
      `${relabelled}moved {\nfrom = aws_iam_role.app\nto = aws_iam_role.new\n}\n`,
      [],
    ],
    [
      "with an attachment that stays",
      tfRole("app") + tfAttachment("a", ref("role.app.name"), awsPolicy("ReadOnlyAccess")),
      relabelled + tfAttachment("a", ref("role.new.name"), awsPolicy("ReadOnlyAccess")),
      ["warning already-exists"],
    ],
    [
      "a listed policy with a new label",
      policy("p") + role(ARN),
      policy("q") + role(ref("policy.q.arn")),
      ["error already-exists"],
    ],
    [
      "a new path for a policy that is made first",
      policy("p", {}, FIRST) + attached(),
      policy("p", { path: "/team/" }, FIRST) + attached(),
      ["error already-exists"],
    ],
    ["a new path otherwise", policy("p") + attached(), policy("p", { path: "/team/" }) + attached(), []],
    [
      "a role that inherits the setting from a type that holds no access",
      tfRole("app") + tf("aws_lambda_function", "f", { role: ref("role.app.arn") }, FIRST),
      tfRole("app", { path: "/team/" }) + tf("aws_lambda_function", "f", { role: ref("role.app.arn") }, FIRST),
      ["error already-exists"],
    ],
  ])("%s", async (_, base, head, expected) => {
    expect(raised(await plan(base, head))).toEqual(expected);
  });

  const calling = (label, body, more = "") => ({
    "main.tf": `module "${label}" {\nsource = "./unit"\n}\n${more}`,
    "unit/main.tf": body,
  });
  const outside = (label) => tfAttachment(label, label, awsPolicy("ReadOnlyAccess"));
  test.each([
    ["objects", tfRole("app") + tfPolicy("p") + attached() + outside("x"), "warning already-exists"],
    ["grants alone", outside("x") + outside("y"), "warning still-declared"],
  ])("a module of %s with a new label is one finding, which its advice clears", async (_, body, expected) => {
    const result = await plan(calling("old", body), calling("new", body));
    expect(raised(result)).toEqual([expected]);
    expect(result.findings[0].detail).toContain("from `module.old` to `module.new`");
    const moved = calling("new", body, "moved {\nfrom = module.old\nto = module.new\n}\n");
    expect(raised(await plan(calling("old", body), moved))).toEqual([]);
  });
});

describe("cycles", () => {
  const naming = (value) => policy("p", { policy: mentioning(value) });
  const looped = naming("aws_iam_role.app.arn") + role(ARN);
  const call = (label, input) => `module "${label}" {\nsource = "./unit"\ninput = ${input}\n}\n`;
  const withUnit = (main) => ({
    "main.tf": main,
    "unit/main.tf": `variable "input" {}\n${tfRole("r", { name: undefined, description: expression("var.input") })}output "arn" {\nvalue = aws_iam_role.r.arn\n}\noutput "fixed" {\nvalue = "x"\n}\n`,
  });
  const cycle = ["error dependency-cycle"];
  test.each([
    ["of two resources", policy("p") + role(ARN), looped, cycle],
    ["of one", policy("p"), naming("aws_iam_policy.p.arn"), cycle],
    [
      "that changes no access",
      policy("p") + attached(),
      policy("p", {}, "depends_on = [aws_iam_role_policy_attachment.a]") + attached(),
      cycle,
    ],
    [
      "in a branch that is not taken",
      policy("p") + role(ARN),
      naming('true ? "*" : aws_iam_role.app.arn') + role(ARN),
      cycle,
    ],
    ["through two modules", "\n", withUnit(call("a", "module.b.arn") + call("b", "module.a.arn")), cycle],
    [
      "not through outputs that need no input",
      "\n",
      withUnit(call("a", "module.b.arn") + call("b", "module.a.fixed")),
      [],
    ],
    ["not one that base has", looped, looped + tfRole("other"), []],
    [
      "of the apply, where a dependency turns round",
      policy("p") + tfRole("app", {}, "depends_on = [aws_iam_policy.p]"),
      policy("p", { description: "new" }, "depends_on = [aws_iam_role.app]") + tfRole("app", { path: "/team/" }),
      cycle,
    ],
  ])("%s", async (_, base, head, expected) => {
    expect(raised(await plan(base, head))).toEqual(expected);
  });
});
