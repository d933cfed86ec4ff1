import { describe, expect, test } from "vitest";
import { planGates } from "../../src/apply/gates/plan.ts";
import { repositorySchema } from "../../src/config/repository.ts";
import { TASKS } from "../../src/github/planning/tasks.ts";
import { renderComment } from "../../src/report/comment.ts";
import { renderJson } from "../../src/report/json.ts";
import { renderText } from "../../src/report/text.ts";
import { isLatchkeys } from "../../src/report/verdict.ts";
import { attachment } from "../../src/services/aws/iam/model.ts";
import { awsPolicy, contrib, ownPolicy, roleArn, tf, tfAttachment, tfPolicy, tfRole } from "../support/manifests.ts";
import { lossesOf } from "../support/permissions.ts";
import { ACCOUNT, plan, snapshotOf } from "../support/plan.ts";
import { chooser, HIDING_PLACES, IGNORE, LOOK_ALIKES } from "./hidden-twins.ts";

const [FULL, READ] = [awsPolicy("AmazonS3FullAccess"), awsPolicy("AmazonS3ReadOnlyAccess")];
const config = { ignore: IGNORE };
const grant = (roleName, policyArn) => ({ "x/a.yaml": contrib("RolePolicyAttachment", "a", { roleName, policyArn }) });
const revokes = ({ operations }) => operations.filter((each) => each.action === "remove" && isLatchkeys(each));

/** Edits the attachment of `arn`, with `others` in this repository or in another on the account. */
async function edit(role, arn, others, { mode = "manage", isElsewhere = false, ...options } = {}) {
  const slots = [attachment(ACCOUNT, `role/${role}`, arn)];
  const there = { head: snapshotOf(others), config: repositorySchema.parse(config), overrides: { account: ACCOUNT } };
  const twins = isElsewhere ? await TASKS.mayDeclare({ ...there, slots }) : [];
  const here = isElsewhere ? {} : others;
  const possiblyDeclaredElsewhere = twins.map((twin) => ({ ...twin, source: "acme/data" }));
  const request = { mode, config, possiblyDeclaredElsewhere, ...options };
  return plan({ ...here, ...grant(role, arn) }, { ...here, ...grant(role, READ) }, request);
}

describe.each(Object.entries(HIDING_PLACES))("a twin in %s", (place, hide) => {
  const choose = chooser([...place].reduce((sum, letter) => sum + letter.charCodeAt(0), 0));
  const draws = [false, true, false, true].map((isElsewhere) => ({
    role: `${choose(["prod", "eu1", "Team"])}-${choose(["reports", "etl_2", "ci-runner", "DataSync"])}`,
    arn: choose([FULL, awsPolicy("service-role/AWSGlueServiceRole"), ownPolicy("ledger-write")]),
    mode: choose(["manage", "cleanup"]),
    noise: choose(Object.values(LOOK_ALIKES)),
    isElsewhere,
  }));

  test.each(draws)("keeps $arn on $role (elsewhere: $isElsewhere)", async ({ role, arn, noise, ...options }) => {
    const files = hide(role, arn);
    const planned = await edit(role, arn, { ...noise(role, arn), ...files }, options);
    expect(revokes(planned)).toEqual([]);
    expect(planned.kept).toMatchObject([{ accept: expect.any(String) }]);
    expect(Object.keys(files).some((file) => planned.kept[0].reason.includes(file))).toBe(true);
  });

  test.each(draws.slice(0, 2))("does not keep another grant (elsewhere: $isElsewhere)", async (draw) => {
    const { role, arn, noise, ...options } = draw;
    const unrelated = [hide(role, awsPolicy("AmazonSQSFullAccess"))];
    if (!place.includes("anyRole")) unrelated.push(hide(`${role}-old`, arn));
    for (const files of unrelated) expect(revokes(await edit(role, arn, files, options))).toHaveLength(1);
  });
});

test.each([false, true])("all the look-alikes together stop no cleanup (elsewhere: %s)", async (isElsewhere) => {
  const files = Object.assign({}, ...Object.values(LOOK_ALIKES).map((write) => write("app", FULL)));
  const planned = await edit("app", FULL, files, { mode: "cleanup", isElsewhere });
  expect([planned.kept, revokes(planned).length]).toEqual([[], 1]);
});

describe("other kinds of removal", () => {
  const KEEP = tfRole("keep");
  const stack = (type, properties) =>
    `Resources:\n  A:\n    Type: ${type}\n    Properties: ${JSON.stringify(properties)}\n`;
  const binding = (member) =>
    tf("google_storage_bucket_iam_member", "a", { bucket: "assets", role: "roles/storage.objectViewer", member });
  const lakeGrant = tf(
    "aws_lakeformation_permissions",
    "a",
    { principal: roleArn("etl"), permissions: ["ALTER"] },
    '  database { name = "sales" }',
  );

  test.each([
    ["a role", tfRole("app"), "app", (name) => stack("AWS::IAM::Role", { RoleName: name })],
    ["a policy", tfPolicy("ledger"), "ledger", (name) => stack("AWS::IAM::ManagedPolicy", { ManagedPolicyName: name })],
    [
      "a policy that is attached",
      tfPolicy("ledger"),
      "ledger",
      (name) => stack("AWS::IAM::Role", { ManagedPolicyArns: [ownPolicy(name)] }),
    ],
    [
      "a membership",
      tf("aws_iam_user_group_membership", "a", { user: "ana", groups: ["ops"] }),
      "ana",
      (name) => stack("AWS::IAM::UserToGroupAddition", { GroupName: "ops", Users: [name] }),
    ],
    [
      "a bucket binding",
      binding("user:ana@example.com"),
      "ana",
      (name) =>
        `gcloud storage buckets add-iam-policy-binding gs://assets --member=user:${name}@example.com --role=roles/storage.objectViewer`,
    ],
    [
      "a Lake Formation grant",
      lakeGrant,
      "sales",
      (Name) =>
        stack("AWS::LakeFormation::PrincipalPermissions", {
          Principal: roleArn("etl"),
          Resource: { Database: { Name } },
        }),
    ],
  ])("%s stays only if the unread file names it", async (_, declaration, name, write) => {
    const beside = (text) =>
      plan(
        { "main.tf": KEEP + declaration, other: text },
        { "main.tf": KEEP, other: text },
        { mode: "manage", overrides: { region: "eu-west-1" } },
      );
    const kept = await beside(write(name));
    expect([revokes(kept), kept.kept[0].reason]).toEqual([[], expect.stringContaining("`other`")]);
    expect(lossesOf(kept)).toEqual([]);
    expect(revokes(await beside(write("unrelated")))).toHaveLength(1);
  });

  test("files that only use a role do not stop its deletion", async () => {
    const files = Object.assign({}, ...Object.values(LOOK_ALIKES).map((write) => write("app", FULL)));
    const planned = await plan(
      { ...files, "a/main.tf": KEEP + tfRole("app") },
      { ...files, "a/main.tf": KEEP },
      { mode: "manage" },
    );
    expect(revokes(planned)).toMatchObject([{ summary: "Delete role `app`" }]);
  });

  test("a role that another repository declares keeps its trust policy", async () => {
    const declaredElsewhere = [{ kind: "role", place: ACCOUNT, on: "role/app", item: [] }];
    const planned = await plan(KEEP + tfRole("app"), KEEP, { mode: "manage", declaredElsewhere });
    expect([planned.operations, planned.kept]).toMatchObject([[], [{ what: "role `app`" }]]);
  });

  test("a block that moves to an ignored file is unchecked, and one that is deleted beside such an edit is not", async () => {
    const base = { "a/main.tf": KEEP + tfRole("app"), "legacy/main.tf": "" };
    const to = (text) => plan(base, { "a/main.tf": KEEP, "legacy/main.tf": text }, { mode: "manage", config });
    expect(await to(tfRole("app"))).toMatchObject({ operations: [], unchecked: [{ file: "legacy/main.tf" }] });
    expect(await to(tfRole("new"))).toMatchObject({ operations: [{ withheld: undefined }], unchecked: [] });
  });
});

describe("a revoke that is not applied", () => {
  const twin = HIDING_PLACES["a chart's values"]("app", FULL);

  test("is lifted by accepting it, until another file may declare the grant", async () => {
    const planned = await edit("app", FULL, twin);
    const accepted = [planned.kept[0].accept];
    const refusals = planGates(planned, "manage", { config: repositorySchema.parse({}).apply });
    expect(refusals).toContainEqual(expect.objectContaining({ code: "withheld", accept: accepted[0] }));
    const lifted = await edit("app", FULL, twin, { accepted });
    expect([revokes(lifted).length, lifted.kept]).toEqual([1, []]);
    expect(lifted.digest).not.toBe(planned.digest);
    expect(revokes(await edit("app", FULL, { ...twin, ...HIDING_PLACES.ACK("app", FULL) }, { accepted }))).toEqual([]);
  });

  test("does not show a sensitive name", async () => {
    const others = { ...HIDING_PLACES.ACK("hush-hush", FULL), "terraform.tfvars": 'who = "hush-hush"' };
    const start = `variable "who" { sensitive = true }\n${tfRole("keep")}`;
    const base = { ...others, "main.tf": start + tfAttachment("a", { expression: "var.who" }, FULL) };
    const planned = await plan(base, { ...others, "main.tf": start }, { mode: "manage" });
    expect(planned.kept).toHaveLength(1);
    expect(renderJson(planned)).not.toContain("hush");
  });

  test.each([
    ["a chart may declare it", twin, {}, "grant.yaml"],
    [
      "another repository declares it",
      {},
      { declaredElsewhere: [attachment(ACCOUNT, "role/app", FULL)] },
      "declares it",
    ],
    ["another repository cannot be read", {}, { othersUnread: true }, "could not be read"],
    ["a file cannot be read", { "b/main.tf": `${tfAttachment("a", "b", READ)}{` }, {}, "b/main.tf"],
  ])("is reported as staying, not as lost, when %s", async (_, files, options, why) => {
    const planned = await edit("app", FULL, files, options);
    for (const text of [renderComment(planned).body, renderText(planned, (_style, plain) => plain)]) {
      expect(text).toMatch(new RegExp(`on role \`app\` \\**stays\\**\\. .*${why}`));
      expect(text).not.toMatch(/\bloses\b(?! what)/);
    }
    const { kept, effects, changes } = JSON.parse(renderJson(planned));
    expect(kept).toMatchObject([{ what: "`AmazonS3FullAccess` on role `app`", reason: expect.stringContaining(why) }]);
    expect(effects.flatMap(({ losses }) => losses)).toEqual([]);
    expect(changes).toContainEqual(expect.objectContaining({ now: "yes", declared: "no", after: "yes" }));
  });
});
