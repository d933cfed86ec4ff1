import { describe, expect, test } from "vitest";
import { UserError } from "../../../../src/core/errors.ts";
import { FETCHED_THUMBPRINT } from "../../../stand-ins/aws/iam-writes.ts";
import {
  adopt,
  allowing,
  apply,
  arnOf,
  EVERY_IAM_KIND,
  iam,
  lines,
  PROVIDER,
  policy,
  put,
  remove,
  role,
  S3_FULL,
  S3_READ,
  trusting,
  useClouds,
} from "../../connection/support.ts";

const clouds = await useClouds();
const isObject = ({ kind }) => ["role", "user", "group", "policy", "oidc-provider"].includes(kind);
const cannotGoAlone = (entry) => isObject(entry) || ["trust", "policy-document"].includes(entry.kind);

test("creates every kind, each object with its parts in one call, and a repeat changes nothing", async () => {
  await apply(EVERY_IAM_KIND.map(put));
  expect(lines(clouds.entries())).toEqual(lines(EVERY_IAM_KIND));
  expect(clouds.writes().filter((name) => !/Create|Attach|Put\w+Policy|AddUser/.test(name))).toEqual([]);
  await apply(EVERY_IAM_KIND.map(put));
  expect(lines(clouds.entries())).toEqual(lines(EVERY_IAM_KIND));
});

test("removes every kind, and a repeat is harmless", async () => {
  clouds.seed(EVERY_IAM_KIND);
  for (const _ of [1, 2]) await apply(EVERY_IAM_KIND.toReversed().map(remove));
  expect(clouds.entries()).toEqual([]);
});

test("puts and removes every part on objects that stay", async () => {
  const [objects, parts] = [
    EVERY_IAM_KIND.filter(cannotGoAlone),
    EVERY_IAM_KIND.filter((entry) => !cannotGoAlone(entry)),
  ];
  clouds.seed(objects);
  await apply(parts.map(put));
  expect(lines(clouds.entries())).toEqual(lines(EVERY_IAM_KIND));
  for (const _ of [1, 2]) await apply(parts.map(remove));
  expect(lines(clouds.entries())).toEqual(lines(objects));
});

test("an answer that is lost after each write does no harm", async () => {
  const failed = new Set();
  clouds.hook((call, moment) =>
    call.write && moment === "after" && !failed.has(call.body) && failed.add(call.body) ? { drop: true } : undefined,
  );
  await apply(EVERY_IAM_KIND.map(put));
  expect(lines(clouds.entries())).toEqual(lines(EVERY_IAM_KIND));
});

test("a new role is created after the role it trusts and the policy that bounds it", async () => {
  const entries = [
    ...role("a", trusting(arnOf("role/b"))),
    iam("boundary", "role/a", [], arnOf("policy/limit")),
    ...role("b"),
    ...policy("limit"),
  ];
  await apply(entries.map(put));
  expect(clouds.calls.filter(({ status }) => status !== 200)).toEqual([]);
  expect(lines(clouds.entries())).toEqual(lines(entries));
});

describe("an object that turns out to exist is not taken over", () => {
  test.each([
    ["a role with another trust policy", role("a", trusting("999999999999")), role("a")],
    ["a role with someone's tag", [...role("a"), iam("tag", "role/a", ["owner"], "them")], role("a")],
    ["a policy with another document", policy("p", allowing("*")), policy("p")],
    ["a policy of that name under another path", policy("theirs/p"), policy("p")],
    ["a provider with another audience", [iam("audience", PROVIDER, ["x"])], [iam("oidc-provider", PROVIDER)]],
  ])("%s", async (_, existing, wanted) => {
    clouds.seed(existing);
    const before = lines(clouds.entries());
    await expect(apply(wanted.map(put))).rejects.toThrow(/already exists and is not what the plan would create/);
    expect(lines(clouds.entries())).toEqual(before);
  });

  test("but a provider that differs only by the thumbprint that IAM fetched is ours", async () => {
    for (const _ of [1, 2]) await apply([put(iam("oidc-provider", PROVIDER))]);
    expect(clouds.entries({ kind: "thumbprint" })).toMatchObject([{ item: [FETCHED_THUMBPRINT] }]);
  });
});

describe("policy versions", () => {
  const edit = (number) => put(iam("policy-document", "policy/p", [], allowing(`s3:Action${number}`)));
  const versions = () => [...clouds.world.policyVersions.values()][0].all;

  test("the oldest makes room for a sixth, and the same document makes none", async () => {
    clouds.seed(policy("p"));
    await apply([1, 2, 3, 4, 5, 6, 6].map(edit));
    expect(versions()).toEqual(["v3", "v4", "v5", "v6", "v7"]);
    expect(clouds.entries({ kind: "policy-document" })).toEqual([edit(6).entry]);
  });

  test("old ones go with the policy, but stay while it cannot be deleted", async () => {
    const holder = iam("attachment", "role/a", [arnOf("policy/p")]);
    clouds.seed([holder]);
    await apply([edit(1)]);
    await expect(apply(policy("p").map(remove))).rejects.toThrow(/DeleteConflict/);
    expect(versions()).toHaveLength(2);
    await apply([holder, ...policy("p")].map(remove));
    expect(clouds.entries({ on: "policy/p" })).toEqual([]);
  });
});

test.each([
  [iam("attachment", "role/a", [S3_FULL]), /attached policies/],
  [iam("inline-policy", "role/a", ["theirs"], allowing("*")), /inline policies/],
  [iam("instance-profile", "role/a", ["web"]), /instance profile/],
])("deleting a role strips nothing that the plan did not list: %#", async (extra, cause) => {
  clouds.seed([...role("a"), extra]);
  const seeded = lines(clouds.entries());
  await expect(apply(role("a").map(remove))).rejects.toThrow(cause);
  expect(lines(clouds.entries())).toEqual(seeded);
});

test("editing a description keeps the session duration, and the other way round", async () => {
  const [description, duration] = [
    iam("role-setting", "role/a", ["description"], "New"),
    iam("role-setting", "role/a", ["maxSessionDuration"], 7200),
  ];
  clouds.seed([duration]);
  await apply([put(description)]);
  expect(lines(clouds.entries({ kind: "role-setting" }))).toEqual(lines([description, duration]));
  await apply([remove(duration)]);
  expect(clouds.entries({ kind: "role-setting" })).toEqual([description]);
});

test("a full list of thumbprints is swapped in one update that keeps the others", async () => {
  const [old, next, ...kept] = [..."abcdef"].map((digit) => iam("thumbprint", PROVIDER, [digit.repeat(40)]));
  clouds.seed([old, ...kept]);
  await apply([put(next), put(iam("audience", PROVIDER, ["x"])), remove(old)]);
  expect(lines(clouds.entries({ kind: "thumbprint" }))).toEqual(lines([next, ...kept]));
  expect(clouds.writes()).toEqual([
    "iam:UpdateOpenIDConnectProviderThumbprint",
    "iam:AddClientIDToOpenIDConnectProvider",
  ]);
});

test.each([
  ["iam:AttachRolePolicy", { status: 404, code: "NoSuchEntity" }, put(iam("attachment", "role/a", [S3_READ]))],
  [
    "iam:AttachRolePolicy",
    { status: 409, code: "ConcurrentModification" },
    put(iam("attachment", "role/a", [S3_READ])),
  ],
  [
    "iam:UpdateAssumeRolePolicy",
    { status: 400, code: "MalformedPolicyDocument", message: "Invalid principal in policy" },
    put(role("a", trusting("*"))[1]),
  ],
  ["iam:DeleteRole", { status: 409, code: "DeleteConflict" }, remove(role("a")[0])],
])("%s waits for IAM to catch up after %o", async (call, fault, operation) => {
  clouds.seed(role("a"));
  clouds.fail(call, { ...fault, times: 3 });
  await apply([operation]);
  expect(clouds.calls.filter(({ name }) => name === call).map(({ status }) => status)).toEqual([
    ...Array(3).fill(fault.status),
    200,
  ]);
});

test("a quota is reported at once, in the cloud's words", async () => {
  clouds.seed([iam("attachment", "role/a", [S3_FULL])]);
  clouds.world.quotas.AttachedPoliciesPerRoleQuota = 1;
  const error = await apply([put(iam("attachment", "role/a", [S3_READ]))]).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toMatch(/AmazonS3ReadOnlyAccess.*iam:AttachRolePolicy.*LimitExceeded.*PoliciesPerRole/);
  expect(clouds.writes()).toHaveLength(1);
});

test.each([
  ["a trust policy removed from a role that stays", remove(role("a")[1])],
  ["a role with no trust policy", put(role("b")[0])],
  ["a path edited in place", { ...put(role("a")[0]), before: { path: "/old/" } }],
])("%s is refused without a write", async (_, operation) => {
  clouds.seed(role("a"));
  await expect(apply([operation])).rejects.toThrow(UserError);
  expect(clouds.writes()).toEqual([]);
});

test("adopting writes nothing", async () => {
  clouds.seed(role("a"));
  await apply([adopt(role("a")[0])]);
  expect(clouds.names(/^iam:/)).toEqual([]);
});
