import { describe, expect, test } from "vitest";
import { permissionEntry, permissionScope, roleEntry } from "../../../src/services/google/custom-roles/model.ts";
import { binding } from "../../../src/services/google/model.ts";
import { expression, object, tf } from "../../support/manifests.ts";
import { plan, raised } from "../../support/plan.ts";
import { lines, observe, read, useClouds } from "../connection/support.ts";

const NAME = "projects/acme-data/roles/helper";
const [GET, LIST] = ["storage.objects.get", "storage.objects.list"];
const SET_POLICY = "resourcemanager.projects.setIamPolicy";
const WEB = "group:web@example.com";
const CI = "serviceAccount:ci@acme-data.iam.gserviceaccount.com";
const role = (permissions, fields = {}) =>
  tf("google_project_iam_custom_role", "r", { project: "acme-data", role_id: "helper", permissions, ...fields });
const orgRole = (permissions) =>
  tf("google_organization_iam_custom_role", "r", { org_id: "1", role_id: "helper", permissions });
const grant = (role = NAME, member = WEB, name = "g") =>
  tf("google_project_iam_member", name, { project: "acme-data", role, member });
const held = (permissions, member = WEB) => role(permissions) + grant(NAME, member);
const OWNER_CI = grant("roles/owner", CI, "o");
const IN_ORG = grant("organizations/1/roles/helper");
const kind = (name, fields) => object("cloudplatform.gcp.upbound.io", name, "helper", fields);
const upjetHeld = (permissions) =>
  kind("ProjectIAMCustomRole", { project: "acme-data", permissions }) +
  kind("ProjectIAMMember", { project: "acme-data", role: NAME, member: WEB });
const live = (...permissions) => [
  roleEntry(NAME),
  ...permissions.map((permission) => permissionEntry(NAME, permission)),
  binding("project/acme-data", NAME, "user:hidden@example.com"),
];
const ACTOR = { actors: [CI] };
const GUARD = { config: { guards: [{ name: "ledger", actions: [GET], resource: "gs://ledger", only: [CI] }] } };
const ESCALATION = ["warning escalation"];

test.each([
  ["a short name", role([GET]), role([GET]) + grant("roles/helper"), ["error missing-object"]],
  ["a bare id", role([GET]), role([GET]) + grant("helper"), ["error missing-object"]],
  ["the full name", role([GET]), held([GET]), []],
  ["a hyphen", "", role([GET], { role_id: "my-role" }), ["error bad-field"]],
  ["a wildcard", "", role(["storage.objects.*"]), ["error bad-field"]],
  ["a deletion that leaves a binding", held([GET]), grant(), ["error still-declared"]],
  ["one that leaves a live binding", role([GET]), "locals {}", ["error undeclared-stripped"], { live: live(GET) }],
  ["a deletion with its binding", held([GET]), "locals {}", []],
  ["a right to set the policy", held([GET]), held([GET, SET_POLICY]), ESCALATION],
  ["a right to list", held([GET]), held([GET, LIST]), []],
  ["a new holder of that right", role([SET_POLICY]), held([SET_POLICY]), ESCALATION],
  [
    "a disabled role",
    role([SET_POLICY], { stage: "DISABLED" }),
    role([SET_POLICY], { stage: "DISABLED" }) + grant(),
    [],
  ],
  ["a live holder", role([GET]), role([GET, SET_POLICY]), ESCALATION, { live: live(GET) }],
  ["a live role", "", grant(), ESCALATION, { live: live(SET_POLICY) }],
  ["a harmless live role", "", grant(), [], { live: live(GET) }],
  ["tokens of an owner", held([GET]) + OWNER_CI, held([GET, "iam.serviceAccounts.signJwt"]) + OWNER_CI, ESCALATION],
  ["an organization's role", orgRole([GET]) + IN_ORG, orgRole([GET, SET_POLICY]) + IN_ORG, ESCALATION],
  ["upjet", upjetHeld([GET]), upjetHeld([GET, SET_POLICY]), ESCALATION],
  ["a guarded permission", held([LIST]), held([LIST, GET]), ["error guard"], GUARD],
  ["another permission", held([LIST]), held([LIST, "storage.buckets.get"]), [], GUARD],
  ["the actor's right", held([GET, SET_POLICY], CI), held([GET], CI), ["warning google-iam-lockout"], ACTOR],
  ["an owner's", held([GET, SET_POLICY], CI) + OWNER_CI, held([GET], CI) + OWNER_CI, [], ACTOR],
  ["another's", held([GET, SET_POLICY]), held([GET]), [], ACTOR],
])("%s", async (_, base, head, expected, options = {}) => {
  const result = await plan(base, head, options);
  expect([raised(result), result.unchecked]).toEqual([expected, []]);
});

test.each([
  ["an added permission", held([LIST]), held([LIST, GET]), [["gained", WEB, GET]]],
  ["disabling", held([GET]), role([GET], { stage: "DISABLED" }) + grant(), [["lost", WEB, GET]]],
  ["a role with no known holder", role([LIST, GET]), role([LIST]), [["lost", "any holder", GET]]],
  ["a new role", "", held([GET]), [["gained", WEB, NAME]]],
  ["a live holder", role([LIST]), role([LIST, GET]), [["gained", null, GET]], { live: live(LIST), redact: true }],
])("who gains and loses by %s", async (_, base, head, expected, options = {}) => {
  const result = await plan(base, head, options);
  expect(result.permissionChanges.map(({ direction, principal, name }) => [direction, principal.name, name])).toEqual(
    expected,
  );
  expect(JSON.stringify([result.findings, result.changes, result.permissionChanges])).not.toContain("hidden@");
});

test("unknown permissions of a role that someone holds are unchecked", async () => {
  const result = await plan(grant(), `variable "p" {}\n${held(expression("var.p"))}`);
  expect([raised(result), result.unchecked.length]).toEqual([[], 1]);
});

test("manage says that it does not write a role", async () => {
  const { operations } = await plan("", role([GET]), { mode: "manage" });
  expect(operations.map(({ withheld }) => withheld !== undefined)).toEqual([true, true]);
});

const clouds = await useClouds();

describe("reading", () => {
  const scopes = (name) => [roleEntry(name), permissionScope(name)];

  test("a role on a later page, with its permissions", async () => {
    const entries = [roleEntry(NAME), permissionEntry(NAME, GET)];
    clouds.world.pageSize = 1;
    for (const entry of [roleEntry(`${NAME}2`), ...entries]) clouds.world.state.put(entry);
    expect(lines(await read(scopes(NAME)))).toEqual(lines(entries));
  });

  test("a missing role has nothing", async () => {
    expect(await read(scopes(NAME))).toEqual([]);
  });

  test("an organization's is unread", async () => {
    const { unread } = await observe(scopes("organizations/1/roles/helper"));
    expect(unread.map(({ cause }) => cause)).toEqual(["offline-only", "offline-only"]);
  });
});
