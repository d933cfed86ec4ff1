import { describe, expect, test } from "vitest";
import {
  allowing,
  arnOf,
  connection,
  EVERY_IAM_KIND,
  everywhere,
  IAM_KINDS,
  iam,
  lines,
  observe,
  policy,
  read,
  role,
  S3_FULL,
  useClouds,
} from "../../connection/support.ts";

const clouds = await useClouds();
const iamCalls = () => clouds.names(/^iam:/).sort();
const names = (amount) => Array.from({ length: amount }, (_, index) => `app-${index}`);
const ROLE_KINDS = ["role", "trust", "attachment", "inline-policy", "boundary", "tag", "role-setting"];
const wholeRole = (name) => ROLE_KINDS.map((kind) => iam(kind, `role/${name}`));

describe("every way of asking gives the same entries", () => {
  const world = [...EVERY_IAM_KIND, iam("instance-profile", "role/Reports", ["web"])];
  const ways = {
    "slot by slot": world,
    "object by object": world.map((entry) => ({ ...entry, item: [] })),
    "for the whole account": [...IAM_KINDS, "instance-profile"].map((kind) => everywhere(kind)),
  };
  test.each(Object.entries(ways))("%s, one item to a page", async (_, scopes) => {
    clouds.seed(world);
    clouds.world.pageSize = 1;
    expect(lines(await read(scopes))).toEqual(lines(world));
    expect(clouds.writes()).toEqual([]);
  });
});

test("returns only what a scope covers, although the answer held more", async () => {
  clouds.seed(EVERY_IAM_KIND);
  const tag = iam("tag", "role/Reports", ["team"], "data");
  expect(await read([tag])).toEqual([tag]);
});

test("finds a role under another case, and spells it as the cloud does", async () => {
  clouds.seed(role("Reports"));
  expect(await read([iam("role", "role/REPORTS")])).toMatchObject([{ on: "role/Reports" }]);
});

test("a missing object has no entries and is not unread", async () => {
  expect(await read(EVERY_IAM_KIND)).toEqual([]);
});

test("reads AWS's own policies under their path", async () => {
  const on = "aws-policy/service-role/AWSLambdaBasicExecutionRole";
  const entries = await read([iam("policy", on), iam("policy-document", on)]);
  expect(entries.map(({ kind }) => kind)).toEqual(["policy", "policy-document"]);
  expect(JSON.stringify(entries)).toContain("logs:PutLogEvents");
});

test("a policy's holders leave out those who only have it as their boundary", async () => {
  const arn = arnOf("policy/limit");
  const holder = iam("attachment", "user/bo", [arn]);
  clouds.seed([...EVERY_IAM_KIND, holder]);
  expect(await read([everywhere("attachment", [arn])])).toEqual([holder]);
  expect(iamCalls()).toEqual(["iam:ListEntitiesForPolicy"]);
});

test("a user's groups take one call", async () => {
  clouds.seed(EVERY_IAM_KIND);
  expect(await read([everywhere("membership", ["ana"])])).toEqual([iam("membership", "group/staff", ["ana"])]);
  expect(iamCalls()).toEqual(["iam:ListGroupsForUser"]);
});

test("quotas are the account's real ones", async () => {
  clouds.world.quotas.AttachedPoliciesPerRoleQuota = 25;
  expect(await read([iam("quota", "account", ["AttachedPoliciesPerRoleQuota"])])).toMatchObject([{ value: 25 }]);
});

test("reads afresh on every call", async () => {
  const reader = connection().reader();
  expect((await reader.observe(role("late"))).entries).toEqual([]);
  clouds.seed(role("late"));
  expect((await reader.observe(role("late"))).entries).toHaveLength(2);
});

describe("calls", () => {
  const seedApps = (amount) =>
    clouds.seed(
      names(amount).flatMap((name) => [
        ...policy(name),
        iam("attachment", `role/${name}`, [arnOf(`policy/${name}`)]),
        iam("inline-policy", `role/${name}`, ["own"], allowing("sqs:*")),
        iam("role-setting", `role/${name}`, ["description"], name),
      ]),
    );

  test("an edited policy, with its tags and holders, takes four however large the account is", async () => {
    seedApps(300);
    await read([...policy("app-7"), iam("tag", "policy/app-7"), everywhere("attachment", [arnOf("policy/app-7")])]);
    expect(clouds.names().sort()).toEqual([
      "iam:GetPolicy",
      "iam:GetPolicyVersion",
      "iam:ListEntitiesForPolicy",
      "sts:GetCallerIdentity",
    ]);
  });

  test("scopes on one role share its requests", async () => {
    seedApps(1);
    await read([
      ...wholeRole("app-0"),
      iam("inline-policy", "role/app-0", ["own"]),
      iam("attachment", "role/app-0", [S3_FULL]),
    ]);
    expect(iamCalls()).toEqual([
      "iam:GetRole",
      "iam:GetRolePolicy",
      "iam:ListAttachedRolePolicies",
      "iam:ListRolePolicies",
    ]);
  });

  test("1,000 roles with their policies' documents take 31", async () => {
    seedApps(1000);
    const entries = await read(
      names(1000).flatMap((name) => [...wholeRole(name), iam("policy-document", `policy/${name}`)]),
    );
    expect(entries).toHaveLength(6000);
    expect(iamCalls()).toHaveLength(31);
  });

  test("a few roles of a large account are still looked up one by one", async () => {
    seedApps(1000);
    await read(names(15).map((name) => iam("trust", `role/${name}`)));
    expect(new Set(iamCalls())).toEqual(new Set(["iam:GetAccountSummary", "iam:GetRole"]));
  });

  test("credentials that may not list the account fall back to look-ups", async () => {
    seedApps(20);
    clouds.fail(/GetAccount|ListRoles$/, { status: 403, times: Infinity });
    expect(await read(names(20).flatMap(wholeRole))).toHaveLength(100);
  });
});

describe("a call that does not work", () => {
  const scopes = [iam("trust", "role/a"), iam("attachment", "role/a")];

  test("is unread for the scopes it served alone, and the cloud's words stay out of the reason", async () => {
    clouds.seed(role("a"));
    clouds.fail("iam:ListAttachedRolePolicies", { status: 403, message: "secret-name" });
    const { entries, unread } = await observe(scopes);
    expect(entries).toMatchObject([{ kind: "trust" }]);
    expect(unread).toEqual([
      { scope: scopes[1], cause: "denied", reason: "`iam:ListAttachedRolePolicies` was denied" },
    ]);
  });

  test.each([{ status: 400, code: "Throttling" }, { status: 503 }, { drop: true }])(
    "is repeated after %o",
    async (fault) => {
      clouds.seed(role("a"));
      clouds.fail("iam:GetRole", { ...fault, times: 4 });
      expect(await read(scopes)).toHaveLength(1);
    },
  );

  test("is given up in the end, and never passes for an absence", async () => {
    clouds.fail("iam:GetRole", { times: Infinity });
    expect((await observe(scopes)).unread).toMatchObject([{ scope: scopes[0], cause: "failed" }]);
  });

  test("on a later page gives none of the earlier pages", async () => {
    clouds.seed([...role("a"), ...role("b")]);
    clouds.world.pageSize = 1;
    clouds.fail((call) => Boolean(call.input.Marker), { status: 403 });
    expect(await observe([everywhere("role")])).toMatchObject({ entries: [], unread: [{ cause: "denied" }] });
  });
});
