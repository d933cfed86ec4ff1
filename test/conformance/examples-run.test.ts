import { beforeEach, describe, expect, test } from "vitest";
import { cloudsOf, takeTurn } from "../../src/examples/run.ts";
import { recoverRuns, sweepExpired } from "../../src/examples/sweep.ts";
import { planParsedProjects } from "../../src/plan/plan-projects.ts";
import { RULES } from "../../src/rules/index.ts";
import { attachment, iamEntry } from "../../src/services/aws/iam/model.ts";
import { exampleRunsIn } from "../../src/store/examples.ts";
import { attached, EVERY_SERVICE, IAM_EXAMPLES, onBucket, role } from "../examples/fixtures.ts";
import { newStore, run, sandboxConnection, sandboxOf, statesOf } from "../examples/support.ts";
import { S3_FULL, S3_READ, useClouds } from "../services/connection/support.ts";
import { expression, ownPolicy, tf, tfAttachment, tfRole } from "../support/manifests.ts";

const clouds = await useClouds();
const { account, project } = clouds;
const EXAMPLE = IAM_EXAMPLES["role.yaml"];
const DENIED = { status: 403, code: "AccessDenied", message: "role/operator-secret may not", times: Infinity };
const recover = (store) => recoverRuns({ store, clouds: cloudsOf(sandboxConnection()), ids: [account, project] });

beforeEach(() => clouds.addLakeAdmins());

describe("a run that passes", () => {
  test("goes through every phase, in every service, and leaves the cloud as it was", async () => {
    clouds.seed([attachment(account, "role/checkout", S3_FULL), iamEntry("tag", account, "policy/orders", ["a"], "b")]);
    clouds.addBucket("assets");
    const [before, store] = [clouds.withoutLakeAdmins(), await newStore()];
    const result = await run(EVERY_SERVICE, { store });
    expect(result).toMatchObject({ status: "passed", reasons: [], skipped: [], leftovers: [] });
    expect(statesOf(result)).toEqual(
      ["create", "second plan", "update", "import", "delete", "nothing left"].map((name) => `${name}: passed`),
    );
    expect(result.phases.every(({ ms }) => ms >= 0)).toBe(true);
    expect(clouds.writes()).toEqual(
      expect.arrayContaining(["glue:CreateTable", "storage.buckets.create", "iam:DeleteRolePolicy"]),
    );
    const principals = clouds.calls.filter(({ name }) => /^iam:Create(Role|User)$/.test(name));
    const denyAll = expect.stringContaining("policy/latchkey-deny-all-lk");
    expect(principals.map(({ input }) => input.PermissionsBoundary)).toEqual([denyAll, denyAll]);
    expect(clouds.withoutLakeAdmins()).toEqual(before);
    expect(await exampleRunsIn(store.database).all()).toEqual([]);
  });

  test.each([
    ["BucketAccessControl", { entity: "allUsers", role: "READER" }],
    ["BucketACL", { roleEntity: ["READER:allAuthenticatedUsers"] }],
    ["BucketIAMMember", { member: "allAuthenticatedUsers", role: "roles/storage.legacyObjectReader" }],
  ])("a public %s passes when the operator allows it", async (kind, fields) => {
    const result = await run(onBucket(kind, fields), { settings: { allowPublic: true } });
    expect([result.status, ...result.reasons, ...clouds.withoutLakeAdmins()]).toEqual(["passed"]);
  });

  test("a Terraform edit is the update, even with a backend and a resource that asks to be kept", async () => {
    const version = (arn) => ({
      "demo/main.tf": [
        'terraform {\n backend "s3" {}\n}\n',
        tfRole("app", {}, "lifecycle { prevent_destroy = true }"),
        tfAttachment("s3", expression("aws_iam_role.app.name"), arn),
        tf("aws_glue_catalog_database", "sales", { name: "sales" }),
        tf(
          "aws_lakeformation_permissions",
          "read",
          { principal: expression("aws_iam_role.app.arn"), permissions: ["DESCRIBE"] },
          "database { name = aws_glue_catalog_database.sales.name }",
        ),
      ].join(""),
    });
    const result = await run(version(S3_READ), { base: version(S3_FULL) });
    expect([result.status, ...result.reasons, ...result.skipped, ...clouds.withoutLakeAdmins()]).toEqual(["passed"]);
    expect(result.phases[2].detail).toContain("gone: `AmazonS3FullAccess` on role `app-lk");
  });

  test("`disable-import` skips that phase alone", async () => {
    const result = await run(role("a", {}, { "uptest.upbound.io/disable-import": "true" }));
    expect([result.status, statesOf(result)[3]]).toEqual(["passed", "import: skipped"]);
  });

  test("two runs of one example do not collide, and a third must wait", async () => {
    const store = await newStore();
    const held = [];
    const [first, second] = [await startHeld(), await startHeld()].map(({ running }) => running);
    async function startHeld() {
      held.push(clouds.pause("iam:AttachRolePolicy"));
      const running = run(EXAMPLE, { store });
      await held.at(-1).reached;
      return { running };
    }
    expect(clouds.entries({ kind: "role" })).toHaveLength(2);
    expect(await takeTurn(store, sandboxOf())).toBeUndefined();
    expect((await recover(store)).busy).toHaveLength(2);
    for (const { release } of held) release();
    expect([(await first).status, (await second).status, ...clouds.withoutLakeAdmins()]).toEqual(["passed", "passed"]);
  });
});

describe("a check fails when what it checks is untrue", () => {
  const atPhase = (name, act) => ({
    onProgress: ({ phases }) => phases.some((phase) => phase.name === name && phase.state === "running") && act(),
  });

  test.each(["second plan", "import"])("the %s", async (name) => {
    const result = await run(
      EXAMPLE,
      atPhase(name, () => clouds.remove(clouds.entries({ kind: "attachment" }))),
    );
    expect(statesOf(result)).toContain(`${name}: failed`);
    expect(result.reasons).toEqual([expect.stringMatching(/^The plan is not empty: .*Attach `orders-lk/)]);
    expect(clouds.withoutLakeAdmins()).toEqual([]);
  });

  test("the update, if its plan forgets the old access", async () => {
    const plan = async (...args) => {
      const planned = await planParsedProjects(...args, RULES);
      return { ...planned, operations: planned.operations.filter(({ action }) => action !== "remove") };
    };
    const version = (policyArn) => role() + attached({ policyArn });
    const result = await run(version(S3_READ), { base: version(S3_FULL), plan });
    expect(result.reasons).toEqual([expect.stringContaining("The update left this in place: `AmazonS3FullAccess`")]);
    expect(clouds.withoutLakeAdmins()).toEqual([]);
  });

  test("nothing left, if the deletion misses something", async () => {
    const plan = async (base, head, options) =>
      planParsedProjects(base, head[0].resources.length > 0 ? head : base, options, RULES);
    const result = await run(EXAMPLE, { plan });
    expect([statesOf(result).at(-1), ...result.leftovers, ...clouds.withoutLakeAdmins()]).toEqual([
      "nothing left: failed",
    ]);
  });
});

describe("a run touches only what it created", () => {
  test("a name that is taken is neither used nor cleaned up", async () => {
    const store = await newStore();
    const onProgress = async () => {
      const { identity } = await store.database.db
        .selectFrom("leases")
        .selectAll()
        .where("identity", "like", "example:%")
        .executeTakeFirst();
      clouds.seed([attachment(account, `role/checkout-${identity.split(":")[1]}`, S3_FULL)]);
    };
    const result = await run(EXAMPLE, { store, onProgress });
    expect([...result.reasons, ...clouds.writes()]).toEqual([expect.stringContaining("exists already")]);
  });

  test("a plan that reaches further is not made", async () => {
    const plan = async (...args) => {
      const planned = await planParsedProjects(...args, RULES);
      const foreign = { ...planned.operations[0], entry: attachment(account, "role/admin", S3_FULL) };
      return { ...planned, operations: [...planned.operations, foreign] };
    };
    expect([...(await run(EXAMPLE, { plan })).reasons, ...clouds.writes()]).toEqual([
      expect.stringContaining("only what it creates"),
    ]);
  });

  test("a policy that an outsider took up is named, not detached, and goes once it is free", async () => {
    const store = await newStore();
    const held = clouds.pause("iam:DetachRolePolicy");
    const running = run(EXAMPLE, { store });
    await held.reached;
    const name = clouds
      .entries({ kind: "policy" })
      .map(({ on }) => on.slice("policy/".length))
      .find((own) => own.startsWith("orders"));
    const theirs = attachment(account, "role/other", ownPolicy(name));
    clouds.seed([theirs]);
    held.release();
    expect((await running).leftovers).toEqual([
      `policy \`${name}\`: \`iam:DeletePolicy\` failed with \`DeleteConflict\``,
    ]);
    expect(clouds.has(theirs)).toBe(true);
    clouds.remove([theirs]);
    expect(await recover(store)).toEqual({ leftovers: [], busy: [] });
    expect([...clouds.entries({ kind: "policy" }), ...(await exampleRunsIn(store.database).all())]).toEqual([]);
  });

  test("the sweep takes only what has both tags, its run's suffix, and has expired", async () => {
    const tagged = (name, expires, runId = "lk00000001") => [
      attachment(account, `role/${name}`, S3_FULL),
      iamEntry("tag", account, `role/${name}`, ["latchkey-run"], runId),
      iamEntry("tag", account, `role/${name}`, ["latchkey-expires"], expires),
    ];
    const kept = [
      ["early-lk00000001", "1900000001"],
      ["copied", "1800000000"],
      ["garbled-lk00000001", ""],
      ["bare-lk00000001", "1800000000", ""],
    ];
    clouds.seed([...kept, ["old-lk00000001", "1800000000"]].flatMap((args) => tagged(...args)));
    expect(await sweepExpired(cloudsOf(sandboxConnection()), [sandboxOf()], 1.9e12)).toEqual([]);
    expect(clouds.entries({ kind: "role" }).map(({ on }) => on)).toEqual(kept.map(([name]) => `role/${name}`));
  });
});

test("with the store lost, the sweep still removes all that has expired, and names the run's group", async () => {
  const restore = clouds.fail(/:(Detach|Delete|Remove)|buckets.delete/, DENIED);
  await run(EVERY_SERVICE);
  restore();
  const sweep = (hours) => sweepExpired(cloudsOf(sandboxConnection()), [sandboxOf()], Date.now() + hours * 3_600_000);
  const left = clouds.withoutLakeAdmins();
  expect(left.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["bucket", "lake-target", "user"]));
  expect([await sweep(1), clouds.withoutLakeAdmins()]).toEqual([[], left]);
  expect(await sweep(2)).toEqual([expect.stringMatching(/^group `staff-.*no expiry tag$/)]);
  expect(clouds.withoutLakeAdmins().map(({ kind }) => kind)).toEqual(["group"]);
});

describe("it cleans up", () => {
  test.each(["glue:CreateTable", "iam:AttachRolePolicy", "storage.buckets.setIamPolicy"])(
    "when %s is denied",
    async (call) => {
      clouds.fail(call, DENIED);
      const result = await run(EVERY_SERVICE);
      expect(result).toMatchObject({ status: "failed", leftovers: [], reasons: [expect.stringContaining(call)] });
      expect([...statesOf(result).slice(0, 2), ...clouds.withoutLakeAdmins()]).toEqual([
        "create: failed",
        "second plan: not run",
      ]);
    },
  );

  test("when it is cancelled with a write under way", async () => {
    const [stop, held] = [new AbortController(), clouds.pause("iam:CreateRole")];
    const running = run(EXAMPLE, { signal: stop.signal });
    await held.reached;
    stop.abort();
    held.release();
    expect([(await running).status, ...clouds.withoutLakeAdmins()]).toEqual(["cancelled"]);
    expect(clouds.writes()).not.toContain("iam:AttachRolePolicy");
  });

  test("when it times out", async () => {
    const held = clouds.pause("iam:CreateRole", "after");
    const running = run(role("a", {}, { "uptest.upbound.io/timeout": "1" }));
    // The run's own timer started before this call, so it fires first.
    void held.reached.then(() => setTimeout(held.release, 1000));
    expect([(await running).status, ...clouds.withoutLakeAdmins()]).toEqual(["timed out"]);
  });
});

test.each(["iam:CreateRole", "glue:CreateDatabase"])(
  "where anyone may read, a failure of %s names nothing live",
  async (call) => {
    clouds.fail(call, DENIED);
    const settings = { values: { team: "payments-team" } };
    const said = JSON.stringify(
      await run(EVERY_SERVICE.replaceAll("checkout", "${data.team}"), { settings, redact: true }),
    );
    expect(said).toContain(call);
    expect(said).not.toMatch(/operator-secret|payments-team|123456789012/);
  },
);

test("where anyone may read, credentials of another account do not give that account away", async () => {
  clouds.world.awsCaller = "arn:aws:iam::999999999999:user/ci";
  const { reasons } = await run(EXAMPLE, { redact: true });
  expect([...reasons, ...clouds.writes()]).toEqual([expect.stringMatching(/^Latchkey could not sign in\D*$/)]);
});

test("an example whose subject is skipped is partly tested, and says what was not", async () => {
  const result = await run({
    "keys/main.tf":
      'resource "aws_iam_user" "ann" { name = "ann" }\nresource "aws_iam_access_key" "key" { user = "ann" }',
  });
  expect(result).toMatchObject({
    status: "partly tested",
    reasons: ["Not tested: `aws_iam_access_key.key`."],
    leftovers: [],
  });
});
