import { describe, expect, test } from "vitest";
import { ackRole } from "../support/controllers.ts";
import { awsPolicy, contrib, encoded, expression, tf, tfAttachment, tfRole, trusting } from "../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const [FULL, READ] = [awsPolicy("AmazonS3FullAccess"), awsPolicy("AmazonS3ReadOnlyAccess")];
const attach = (name, policyArn) => contrib("RolePolicyAttachment", name, { roleName: "r", policyArn });

describe("projects that cannot share an account", () => {
  const overlays = (prod) => ({
    "base/kustomization.yaml": "resources: [a.yaml]\n",
    "base/a.yaml": attach("a", FULL),
    "staging/kustomization.yaml": "resources: [../base, s.yaml]\n",
    "staging/s.yaml": attach("staging", READ),
    "prod/kustomization.yaml": `resources: [../base${prod ? ", p.yaml" : ""}]\n`,
    ...(prod ? { "prod/p.yaml": attach("prod", READ) } : {}),
  });
  const roots = (service) => ({
    "staging/main.tf": tfRole("r", { managed_policy_arns: [FULL] }),
    "prod/main.tf": tfRole("r", {
      managed_policy_arns: [READ],
      assume_role_policy: encoded(trusting({ Service: service })),
    }),
  });
  const bound = { config: { account: ACCOUNT } };
  verdicts(AS_WRITTEN, [
    ["sibling overlays do not meet", overlays(true), overlays(false), []],
    [
      "sibling overlays meet when the config binds them to one account",
      overlays(true),
      overlays(false),
      ["warning still-declared"],
      [],
      bound,
    ],
    ["roots that create the same role do not meet", roots("ec2.amazonaws.com"), roots("lambda.amazonaws.com"), []],
  ]);
});

test("an attachment meets the role of the nearest environment", async () => {
  const base = { "prod/iam/main.tf": tfRole("r"), "staging/iam/main.tf": tfRole("r", { managed_policy_arns: [] }) };
  const adding = async (folder) =>
    raised(await plan(base, { ...base, [`${folder}/app/main.tf`]: tfAttachment("a", "r", READ) }));
  expect(await adding("staging")).toEqual(["error writers-fight"]);
});

test("one cause in several environments is one finding", async () => {
  const config = {
    environments: { prod: { account: "111111111111" }, staging: { account: "222222222222" } },
    projects: [{ path: ".", environments: ["prod", "staging"] }],
  };
  const { findings } = await plan(tfRole("r", { managed_policy_arns: [FULL] }), tfRole("r"), { config });
  expect(findings).toMatchObject([{ rule: "field-unmanaged", projects: ["terraform:.@prod", "terraform:.@staging"] }]);
});

test("a fight across projects with no known account is only a warning", async () => {
  const base = { "a/main.tf": tfRole("r", { managed_policy_arns: [] }) };
  const result = await plan(
    base,
    { ...base, "b/main.tf": tfAttachment("a", "r", READ) },
    { overrides: { account: undefined } },
  );
  expect(raised(result)).toEqual(["warning writers-fight"]);
});

test("a problem that base has too is not introduced, and keeps its id wherever it moves", async () => {
  const fight = tfRole("r", { managed_policy_arns: [] }) + tfAttachment("a", "r", READ);
  const introduced = await plan("", fight);
  const existing = await plan(fight, {
    "moved.tf": `\n\n${fight}${tf("aws_iam_role_policy", "p", { name: "p", role: expression("aws_iam_role.r.id"), policy: encoded({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: "s3:GetObject", Resource: "*" }] }) })}`,
  });
  expect(existing.findings).toMatchObject([{ id: introduced.findings[0].id, introduced: false, file: "moved.tf" }]);
});

test("the config sets a rule's severity by path", async () => {
  const rules = [{ rule: "edit-leaks", severity: "warning", paths: ["legacy/**"] }];
  const edit = async (file) =>
    raised(await plan({ [file]: attach("a", FULL) }, { [file]: attach("a", READ) }, { config: { rules } }));
  expect([await edit("legacy/a.yaml"), await edit("new/a.yaml")]).toEqual([
    ["warning edit-leaks"],
    ["error edit-leaks"],
  ]);
});

test("generated names in two roots of one account are two names, whatever their addresses", async () => {
  const root = (arn) => tfRole("r", { name: undefined, managed_policy_arns: [arn] });
  const base = { "a/main.tf": root(FULL) };
  expect(raised(await plan(base, { ...base, "b/main.tf": root(READ) }, { config: { account: ACCOUNT } }))).toEqual([]);
});

test("a second environment of loose manifests is no edit of the first", async () => {
  const base = { "dev/a.yaml": attach("a", READ) };
  const { findings, operations } = await plan(base, { ...base, "prod/a.yaml": attach("a", FULL) });
  expect([findings, operations.map(({ action }) => action)]).toEqual([[], ["put"]]);
});

test("does not list an untouched unread object when its project gets or loses a sibling", async () => {
  const side = (name, more) => ({ "iam.yaml": ackRole("web") + ackRole("api", { policies: [name] }), ...more });
  const sibling = { "other/kustomization.yaml": "resources: [iam.yaml]", "other/iam.yaml": ackRole("web") };
  expect((await plan(side("<policy>"), side("<policy>", sibling))).unchecked).toEqual([]);
  expect((await plan(side("<policy>", sibling), side("<policy>"))).unchecked).toEqual([]);
  expect((await plan(side("<policy>"), side("<other>", sibling))).unchecked).not.toEqual([]);
});
