import { expect, test } from "vitest";
import { poolEntry, poolStatus, providerEntry } from "../../../src/services/google/identity-pools/model.ts";
import { object, tf } from "../../support/manifests.ts";
import { plan, raised } from "../../support/plan.ts";
import { lines, read, useClouds } from "../connection/support.ts";

const GITHUB = "https://token.actions.githubusercontent.com";
const ON = "identity_pool/acme-data/pipelines";
const CI = "deploy@acme-data.iam.gserviceaccount.com";
const ALL = "principalSet://iam.googleapis.com/projects/42/locations/global/workloadIdentityPools/pipelines/*";
const MAPPING = { "google.subject": "assertion.sub", "attribute.org": "assertion.repository_owner" };
const [OURS, THEIRS, MAIN] = ["attribute.org == 'acme'", "attribute.org == 'other'", "assertion.ref == 'main'"];
const IDS = { project: "acme-data", workload_identity_pool_id: "pipelines" };
const pool = (fields = {}) => tf("google_iam_workload_identity_pool", "p", { ...IDS, ...fields });
const provider = (attribute_condition, fields = {}, issuer = GITHUB) =>
  tf(
    "google_iam_workload_identity_pool_provider",
    "p",
    {
      ...IDS,
      workload_identity_pool_provider_id: "github",
      attribute_mapping: MAPPING,
      attribute_condition,
      ...fields,
    },
    `oidc {\nissuer_uri = "${issuer}"\n}`,
  );
const grant = (role) => pool() + tf("google_project_iam_member", "g", { project: "acme-data", role, member: ALL });
const [ADMIN, VIEWER] = [grant("roles/resourcemanager.projectIamAdmin"), grant("roles/viewer")];
const USES_ACTOR = tf("google_service_account_iam_member", "u", {
  service_account_id: CI,
  role: "roles/iam.workloadIdentityUser",
  member: ALL,
});
const upjetProvider = (attributeCondition) =>
  object("iam.gcp.upbound.io", "WorkloadIdentityPoolProvider", "github", {
    project: "acme-data",
    workloadIdentityPoolId: "pipelines",
    attributeMapping: MAPPING,
    attributeCondition,
    oidc: [{ issuerUri: GITHUB }],
  });
const ENTRIES = [
  poolEntry(ON),
  poolStatus(ON),
  providerEntry(ON, "github", { oidc: { issuerUri: GITHUB }, attributeMapping: MAPPING, attributeCondition: OURS }),
];
const [OPEN, ESCALATION, ACTOR] = [["warning open-trust"], ["warning escalation"], { actors: [CI] }];
const OFF = { disabled: true };

test.each([
  ["no condition", "", pool() + provider(), OPEN],
  ["one on the branch alone", provider(OURS), provider(MAIN), OPEN],
  ["one on the owner or the branch", provider(OURS), provider(`${OURS} || ${MAIN}`), OPEN],
  ["whose `&&` binds only one of them", provider(OURS), provider(`${OURS} && ${MAIN} || ${MAIN}`), OPEN],
  ["one on either of two owners", provider(OURS), provider(`(${OURS} || ${THEIRS}) && (${MAIN} || true)`), []],
  ["one with `||` in a text", provider(OURS), provider("attribute.org == 'a || b'"), []],
  ["one that only excludes an owner", provider(OURS), provider("attribute.org != ''"), OPEN],
  ["or a list of them", provider(OURS), provider("!(attribute.org in ['other'])"), OPEN],
  ["one on the owner", "", pool() + provider(OURS), []],
  ["an issuer of one's own", "", provider(undefined, {}, "https://id.example.com"), []],
  [
    "no subject",
    "",
    provider(OURS, { attribute_mapping: { "attribute.org": "assertion.repository" } }),
    ["error bad-field"],
  ],
  ["another owner as administrator", ADMIN + provider(OURS), ADMIN + provider(THEIRS), ESCALATION],
  ["another owner as viewer", VIEWER + provider(OURS), VIEWER + provider(THEIRS), []],
  ["a narrower condition", ADMIN + provider(OURS), ADMIN + provider(`${OURS} && ${MAIN}`), []],
  ["an enabled provider", ADMIN + provider(OURS, OFF), ADMIN + provider(OURS), ESCALATION],
  [
    "the actor's way in",
    USES_ACTOR + provider(OURS),
    USES_ACTOR + provider(OURS, OFF),
    ["warning google-iam-lockout"],
    ACTOR,
  ],
  ["another way in", provider(OURS), provider(OURS, OFF), [], ACTOR],
  ["a pool that is missing", "", provider(OURS), ["error missing-object"], { live: [] }],
  ["one that is live", provider(OURS), provider(`${OURS} && ${MAIN}`), [], { live: ENTRIES }],
  ["upjet: a dropped condition", upjetProvider(OURS), upjetProvider(MAIN), OPEN],
  ["upjet: a new provider", "", upjetProvider(OURS), []],
])("%s", async (_, base, head, expected, options = {}) => {
  const result = await plan(base, head, options);
  expect([raised(result), result.unchecked]).toEqual([expected, []]);
});

test.each([
  [
    "an edited condition",
    provider(OURS),
    provider(THEIRS),
    [`gained ${OURS.replace("acme", "other")}`, `lost ${OURS}`],
  ],
  ["a disabled pool", pool() + provider(OURS), pool(OFF) + provider(OURS), [`lost ${OURS}`]],
])("who gains and loses by %s", async (_, base, head, expected) => {
  const { permissionChanges } = await plan(base, head);
  expect(permissionChanges.map(({ direction, condition }) => `${direction} ${condition}`).sort()).toEqual(expected);
});

test("manage says that it writes neither", async () => {
  const { operations } = await plan("", pool() + provider(OURS), { mode: "manage" });
  expect(operations.map(({ withheld }) => withheld !== undefined)).toEqual([true, true, true]);
});

const clouds = await useClouds();

test("a pool is read with its providers, and a missing one has nothing", async () => {
  const scopes = (on) => ENTRIES.map(({ kind, place }) => ({ kind, place, on, item: [] }));
  clouds.world.pageSize = 1;
  for (const entry of [poolEntry(`${ON}-2`), ...ENTRIES]) clouds.world.state.put(entry);
  expect(lines(await read(scopes(ON)))).toEqual(lines(ENTRIES));
  expect(await read(scopes(`${ON}-3`))).toEqual([]);
});
