import { describe, expect, test } from "vitest";
import { AUTHORIZED, accessScope } from "../../../src/services/google/bigquery/model.ts";
import { binding, conditionKey } from "../../../src/services/google/model.ts";
import { object, tf } from "../../support/manifests.ts";
import { plan, raised } from "../../support/plan.ts";
import { lines, observe, read, useClouds } from "../connection/support.ts";

const ON = "bigquery_dataset/acme-data/sales";
const TARGET = { project: "acme-data", dataset_id: "sales" };
const [VIEWER, DATA_OWNER] = ["roles/bigquery.dataViewer", "roles/bigquery.dataOwner"];
const WEB = "group:web@example.com";
const CI = "ci@acme-data.iam.gserviceaccount.com";
const item = (role, field, value) => `access {\nrole = "${role}"\n${field} = "${value}"\n}\n`;
const OWNERS = item("OWNER", "special_group", "projectOwners");
const READS = item("READER", "group_by_email", "web@example.com");
const VIEW = 'view {\nproject_id = "acme-data"\ndataset_id = "reports"\ntable_id = "daily"\n}';
const dataset = (blocks = "", fields = {}) => tf("google_bigquery_dataset", "d", { ...TARGET, ...fields }, blocks);
const access = (fields, blocks = "") => tf("google_bigquery_dataset_access", "a", { ...TARGET, ...fields }, blocks);
const member = (name = WEB) => tf("google_bigquery_dataset_iam_member", "m", { ...TARGET, role: VIEWER, member: name });
const reader = access({ role: "READER", group_by_email: "Web@example.com" });
const kind = (name, fields) => object("bigquery.gcp.upbound.io", name, "sales", { project: "acme-data", ...fields });
const upjetReader = (groupByEmail) => kind("DatasetAccess", { datasetId: "sales", role: "READER", groupByEmail });
const UPJET_OWNED = kind("Dataset", { access: [{ role: "OWNER", specialGroup: "projectOwners" }] });
const UPJET_MEMBER = kind("DatasetIAMMember", { datasetIdRef: { name: "sales" }, role: VIEWER, member: WEB });
const LIVE = { live: [binding(ON, DATA_OWNER, "projectOwners"), binding(ON, VIEWER, "user:ana@example.com")] };
const CI_OWNS = item("OWNER", "user_by_email", CI);
const IGNORED = "lifecycle {\nignore_changes = [access]\n}";
const [FIGHT, PUBLIC] = [["error writers-fight"], ["warning public-access"]];

test.each([
  ["a member beside a list", dataset(OWNERS), dataset(OWNERS) + member(), FIGHT],
  ["an item beside a list", dataset(OWNERS), dataset(OWNERS) + reader, FIGHT],
  ["one that the list has too", dataset(OWNERS + READS), dataset(OWNERS + READS) + member(), []],
  ["a list that is ignored", dataset(OWNERS + IGNORED), dataset(OWNERS + IGNORED) + reader, []],
  ["no list", dataset(), dataset() + reader, []],
  ["a list that is dropped", dataset(OWNERS + READS), dataset(), ["error field-unmanaged"]],
  ["an item that is dropped", dataset(OWNERS + READS), dataset(OWNERS), []],
  ["a first list", dataset(), dataset(OWNERS), ["error undeclared-stripped"], LIVE],
  ["one of two for a grant", reader + member(), member(), ["error still-declared"]],
  ["any account", "", dataset(item("READER", "special_group", "allAuthenticatedUsers")), PUBLIC],
  ["anyone", "", member("iamMember:allUsers"), PUBLIC],
  ["nobody", "", access({ role: "READER" }), ["error bad-field"]],
  ["a member beside a view", access({}, VIEW), access({}, VIEW) + member(), ["error still-declared"]],
  ["a view beside a member", member(), access({}, VIEW) + member(), []],
  ["an item beside a view", dataset(`access {\n${VIEW}\n}`), dataset(`access {\n${VIEW}\n}\n${READS}`), []],
  ["a new location", dataset() + member(), dataset("", { location: "EU" }) + member(), ["error parent-recreated"]],
  ["the default location", dataset() + member(), dataset("", { location: "us" }) + member(), []],
  [
    "the actor's ownership",
    dataset(OWNERS + CI_OWNS),
    dataset(OWNERS),
    ["warning google-iam-lockout"],
    { actors: [CI] },
  ],
  ["upjet: a member beside a list", UPJET_OWNED, UPJET_OWNED + UPJET_MEMBER, FIGHT],
  ["upjet: an edited item", upjetReader("a@example.com"), upjetReader("b@example.com"), ["error edit-refused"]],
  ["upjet: a new item", kind("Dataset", {}), kind("Dataset", {}) + upjetReader("b@example.com"), []],
])("%s", async (_, base, head, expected, options = {}) => {
  const result = await plan(base, head, options);
  expect([raised(result), result.unchecked]).toEqual([expected, []]);
});

test.each([
  ["a new item", dataset(OWNERS), dataset(OWNERS + READS), [`gained ${WEB}`]],
  ["a first list", dataset(), dataset(OWNERS), ["lost projectReaders", "lost projectWriters"]],
  ["a view", "", access({}, VIEW), ["gained view:acme-data.reports.daily"]],
  ["a dataset with no list", "", dataset(), []],
  ["the end of one", `${dataset()}locals {}`, "locals {}", []],
])("who gains and loses by %s", async (_, base, head, expected) => {
  const { permissionChanges } = await plan(base, head);
  expect(permissionChanges.map(({ direction, principal }) => `${direction} ${principal.name}`).sort()).toEqual(
    expected,
  );
});

test("manage says that it does not write the list", async () => {
  const { operations } = await plan("", dataset(OWNERS), { mode: "manage" });
  expect(operations.map(({ withheld }) => withheld !== undefined)).toEqual([true]);
});

const clouds = await useClouds();

describe("reading", () => {
  test("every sort of item", async () => {
    const entries = [
      ...[WEB, `serviceAccount:${CI}`, "user:a@example.com", "domain:example.com", "allUsers", "projectReaders"].map(
        (name) => binding(ON, VIEWER, name),
      ),
      binding(ON, "roles/bigquery.user", WEB, conditionKey({ title: "t", expression: "true" })),
      binding(ON, AUTHORIZED, "view:acme-data.reports.daily"),
    ];
    clouds.seed(entries);
    expect(lines(await read([accessScope(ON)]))).toEqual(lines(entries));
  });

  test("a missing dataset has nothing", async () => {
    expect(await read([accessScope(ON)])).toEqual([]);
  });

  test("an answer that leaves the list out is no empty list", async () => {
    clouds.seed(LIVE.live);
    clouds.world.hidesDatasetAccess = true;
    const { unread } = await observe([accessScope(ON)]);
    expect(unread).toMatchObject([{ cause: "denied", reason: expect.stringContaining("getIamPolicy") }]);
  });

  test("one outside the operator's patterns is not read", async () => {
    const { unread } = await observe([accessScope(ON)], { google: { names: ["other-*"] } });
    expect(unread.map(({ cause }) => cause)).toEqual(["denied"]);
  });
});
