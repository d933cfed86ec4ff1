import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { entryKind } from "../../src/core/kind.ts";
import { connect } from "../../src/services/connection/connect.ts";
import { describe as describeSlot } from "../../src/services/entries.ts";
import { SERVICES, serviceOf } from "../../src/services/index.ts";
import { encoded, tf } from "../support/manifests.ts";
import { ACCOUNT, plan, raised } from "../support/plan.ts";
import { CHECKED_AS } from "./connection/checked-actions.ts";
import { DERIVED_POLICIES, RESOURCE_POLICIES } from "./resource-policies.ts";

const READ_POLICIES = ["aws-read.json", "google-read.yaml", "google-object-acls.yaml"].flatMap((name) =>
  readFileSync(`config/policies/${name}`, "utf8").split(/[\s",[\]]+/),
);

/** Lake Formation's objects are encoded, so not every text is one. */
const OBJECTS = { lakeformation: "settings", "lake-locations": '{"type":"catalog"}' };
const slotOf = (kind) => ({
  kind,
  place: `${ACCOUNT}/us-east-1`,
  on: OBJECTS[serviceOf({ kind }).id] ?? "thing/example",
  item: ["a", "b", "c"],
});
const unconnected = () => connect({ session: "contract" });

test("no two services have one id", () => {
  expect(new Set(SERVICES.map(({ id }) => id)).size).toBe(SERVICES.length);
});

describe.each(SERVICES)("$id", (service) => {
  const kinds = Object.keys(service.kinds);
  const { reader, writer } = service.live;

  test("owns and describes each of its kinds", () => {
    expect(kinds).not.toEqual([]);
    for (const kind of kinds) {
      expect(serviceOf({ kind }), kind).toBe(service);
      // A plan's table of changes copies the description, so any other field would show in its JSON.
      expect(describeSlot(slotOf(kind)), kind).toEqual({
        object: expect.stringMatching(/\w/),
        what: expect.stringMatching(/\w/),
      });
    }
  });

  test("leaves every kind unread, with a reason, when it has no credentials", async () => {
    const scopes = kinds.map((kind) => ({ ...slotOf(kind), on: undefined, item: [] }));
    const why = { cause: "unbound", reason: expect.stringMatching(/\w/) };
    expect(await unconnected().reader().observe(scopes)).toEqual({
      entries: [],
      unread: scopes.map((scope) => ({ scope, ...why })),
    });
  });

  test("makes only calls that the read policies allow", async () => {
    const actions = (await reader()).calls.flatMap((call) => CHECKED_AS[call] ?? [call]);
    expect(actions).not.toEqual([]);
    expect(READ_POLICIES).toEqual(expect.arrayContaining(actions));
  });

  test("has a writer exactly if one of its kinds is writable", () => {
    const isWritable = ({ readOnly, nature }) => !readOnly && nature !== "fact";
    expect(!("none" in writer)).toBe(Object.values(service.kinds).some(isWritable));
  });

  test.runIf("none" in writer)("refuses every write", async () => {
    for (const kind of kinds) {
      const operation = { action: "put", entry: { ...slotOf(kind), value: true }, summary: "add it" };
      await expect(unconnected().writer().write([operation])).rejects.toThrow(`Refused: add it: ${writer.none}`);
    }
  });
});

const policyKinds = SERVICES.flatMap(({ kinds }) => Object.keys(kinds)).filter(
  (kind) => entryKind(kind).document.type === "resource",
);

test("each kind of resource policy has a fixture", () => {
  expect([...Object.keys(RESOURCE_POLICIES), ...DERIVED_POLICIES].sort()).toEqual(policyKinds.toSorted());
});

describe.each(Object.entries(RESOURCE_POLICIES))("%s", (_, { type, fields, Action, Resource }) => {
  const OWN = { AWS: `arn:aws:iam::${ACCOUNT}:root` };
  const policy = (name, Principal) =>
    tf(
      type,
      name,
      fields(encoded({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Principal, Action, Resource }] })),
    );
  const families = ({ findings }) => findings.filter(({ introduced }) => introduced).map(({ family }) => family);

  test("a valid policy is a change and raises nothing", async () => {
    const result = await plan("", policy("a", OWN));
    expect([raised(result), result.unchecked, result.changes.length]).toEqual([[], [], 1]);
  });

  test("a public policy raises exposure", async () => {
    expect(families(await plan(policy("a", OWN), policy("a", "*")))).toContain("exposure");
  });

  test("a statement with no principal is invalid", async () => {
    expect(families(await plan("", policy("a", undefined)))).toEqual(["invalid"]);
  });

  test("two writers fight", async () => {
    const second = policy("b", { AWS: `arn:aws:iam::${ACCOUNT}:role/reports` });
    expect(families(await plan(policy("a", OWN), policy("a", OWN) + second))).toContain("perpetual-diff");
  });
});
