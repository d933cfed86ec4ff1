import { beforeEach, describe, expect, test } from "vitest";
import { ALL_TABLES, lakeEntry, SETTINGS, targetObject } from "../../../../src/services/aws/lakeformation/model.ts";
import { apply, arnOf, lines, observe, put, read, remove, role, useClouds } from "../../connection/support.ts";

const clouds = await useClouds();
const { place } = clouds;
const CALLER = arnOf("role/latchkey");
const ANALYST = arnOf("role/analyst");
const orders = { type: "table", database: "sales", table: "orders" };
const on = (target) => targetObject(place, target);
const grant = (target, permission, principal = ANALYST) =>
  lakeEntry("lake-grant", place, on(target), [principal, permission]);
const option = (entry) => ({ ...entry, kind: "lake-grant-option" });
const exists = (target) => lakeEntry("lake-target", place, on(target), []);
const setting = (kind, ...item) => lakeEntry(kind, place, SETTINGS, item);
const everyGrant = ["lake-grant", "lake-grant-option"].map((kind) => ({ kind, place, item: [] }));
const held = () => lines(everyGrant.flatMap(({ kind }) => clouds.entries({ kind })));
const prepare = (entries) =>
  clouds.seed([...role("analyst"), ...entries.map((entry) => ({ ...entry, kind: "lake-target", item: [] }))]);
const isExplicit = ({ item }) => item[0] !== CALLER;
const sent = () => clouds.calls.filter(({ name }) => name.includes("Batch")).map(({ input }) => input.Entries);

beforeEach(() => clouds.addLakeAdmins());

const EVERY_TARGET = [
  grant({ type: "catalog" }, "CREATE_DATABASE"),
  grant({ type: "database", database: "sales" }, "DESCRIBE"),
  grant(orders, "SELECT"),
  grant(orders, "INSERT"),
  option(grant(orders, "SELECT")),
  grant({ ...orders, catalog: "999999999999" }, "SELECT"),
  grant({ ...orders, table: ALL_TABLES }, "SELECT"),
  grant({ ...orders, table: ALL_TABLES }, "ALTER"),
  grant({ ...orders, type: "columns", table: "people", columns: ["id", "city"], excluded: false }, "SELECT"),
  grant({ ...orders, type: "columns", table: "cards", columns: ["number"], excluded: true }, "SELECT"),
  grant({ ...orders, type: "cells-filter", table: "staff", name: "europe" }, "SELECT"),
  grant({ type: "location", arn: "arn:aws:s3:::lake/sales" }, "DATA_LOCATION_ACCESS"),
  grant({ type: "tag", tag: { key: "level", values: ["low", "high"] } }, "ASSOCIATE"),
  grant({ type: "tag-policy", resourceType: "TABLE", expression: [{ key: "level", values: ["low"] }] }, "SELECT"),
];

test("grants on every kind of target read back as written, alone or in the whole catalog, and can be revoked twice", async () => {
  prepare(EVERY_TARGET);
  clouds.world.pageSize = 1;
  await apply(EVERY_TARGET.map(put));
  expect(lines(await read(EVERY_TARGET))).toEqual(lines(EVERY_TARGET));
  expect(lines((await read(everyGrant)).filter(isExplicit))).toEqual(lines(EVERY_TARGET));
  expect(clouds.calls.filter(({ input }) => input.Principal)).toEqual([]);
  for (const _ of [1, 2]) await apply(EVERY_TARGET.map(remove));
  expect(held()).toEqual([]);
});

test("a table's grants, its columns' grants and its existence share one listing", async () => {
  const columns = grant({ ...orders, type: "columns", columns: ["id"], excluded: false }, "SELECT", "999999999999");
  clouds.seed([grant(orders, "SELECT"), columns]);
  expect(await read([grant(orders, "SELECT"), columns, exists(orders)])).toHaveLength(3);
  expect(clouds.names("lakeformation:ListPermissions")).toHaveLength(1);
});

test("many tables are read in one listing", async () => {
  const grants = Array.from({ length: 40 }, (_, index) => grant({ ...orders, table: `t${index}` }, "SELECT"));
  clouds.seed(grants);
  expect(await read(grants)).toHaveLength(40);
  expect(clouds.names("lakeformation:ListPermissions")).toHaveLength(1);
});

test("a table exists though it has no grants, unless the service says otherwise", async () => {
  clouds.seed([exists(orders)]);
  const found = await read([exists(orders), exists({ ...orders, table: "gone" }), ...everyGrant]);
  expect(found.filter(isExplicit)).toEqual([exists(orders)]);
});

test.each([
  ["Resource does not exist", []],
  ["Resource does not exist or requester is not authorized to access requested permissions.", [{ cause: "denied" }]],
])("a denial that says %j", async (message, unread) => {
  clouds.fail("lakeformation:ListPermissions", { status: 400, code: "AccessDeniedException", message });
  expect(await observe([exists(orders)])).toMatchObject({ entries: [], unread });
});

test("an administrator's implicit rights are listed like grants", async () => {
  clouds.seed([exists(orders), setting("lake-admin", ANALYST)]);
  expect(await read([grant(orders, "DESCRIBE")])).toHaveLength(1);
});

test.each([
  ["nobody", [], []],
  ["another role", [setting("lake-admin", ANALYST)], []],
  [
    "another session of its role",
    [setting("lake-admin", `arn:aws:sts::${clouds.account}:assumed-role/latchkey/old`)],
    [],
  ],
  ["its role, under a path", [setting("lake-admin", arnOf("role/ops/latchkey"))], [grant(orders, "SELECT")]],
  ["its role, as read-only", [setting("lake-read-only-admin", CALLER)], [grant(orders, "SELECT")]],
])("the caller's listing counts only if it is complete: the settings name %s", async (_, admins, entries) => {
  clouds.remove([setting("lake-admin", CALLER)]);
  clouds.seed([grant(orders, "SELECT"), ...admins]);
  const unread = entries.length > 0 ? [] : [{ cause: "denied", reason: expect.stringContaining("administrator") }];
  expect(await observe([grant(orders, "SELECT")])).toMatchObject({ entries, unread });
});

describe.each([
  ["an entry", (error) => clouds.world.lakeEntryFaults.push(error)],
  ["the call", (error) => clouds.fail(/Batch/, { status: 400, ...error })],
])("when %s fails", (_, inject) => {
  const select = grant(orders, "SELECT");
  const unregistered = "Please register the S3 path first";
  const unauthorized = "Resource does not exist or requester is not authorized to access requested permissions.";

  test.each([
    [put, "InvalidInputException", "Invalid principal, arn: x"],
    [put, "InvalidInputException", "Grantee has no permissions"],
    [put, "InvalidInputException", unregistered],
    [put, "AccessDeniedException", unauthorized],
    [remove, "InvalidInputException", unregistered],
    [remove, "AccessDeniedException", unauthorized],
  ])("lag is waited out (%#)", async (action, code, message) => {
    prepare([select]);
    if (action === remove) clouds.seed([select]);
    inject({ code, message });
    await apply([action(select)]);
    expect([sent().length, clouds.has(select)]).toEqual([2, action === put]);
  });

  test("any other denial is final", async () => {
    inject({ code: "AccessDeniedException", message: "Insufficient Lake Formation permission(s)" });
    await expect(apply([put(select)])).rejects.toThrow(/AccessDenied/);
    expect(sent()).toHaveLength(1);
  });
});

test("a grant on a cell filter that is gone needs no revoke", async () => {
  clouds.world.lakeEntryFaults.push({ code: "InvalidInputException", message: "Cell Filter not found" });
  await apply([remove(grant({ ...orders, type: "cells-filter", name: "europe" }, "SELECT"))]);
  expect(sent()).toHaveLength(1);
});

test("a grant option comes and goes without its permission", async () => {
  const select = grant(orders, "SELECT");
  clouds.seed([...role("analyst"), select]);
  await apply([put(option(select))]);
  expect(held()).toEqual(lines([select, option(select)]));
  await apply([remove(option(select))]);
  expect(held()).toEqual(lines([select]));
});

test("a permission that is gone already does not shield the one revoked beside it", async () => {
  clouds.seed([grant(orders, "DROP")]);
  await apply([remove(grant(orders, "ALTER")), remove(grant(orders, "DROP"))]);
  expect(held()).toEqual([]);
});

describe("batches", () => {
  const grants = Array.from({ length: 45 }, (_, index) => grant({ ...orders, table: `t${index}` }, "SELECT"));

  test("hold at most twenty entries", async () => {
    prepare(grants);
    await apply(grants.map(put));
    expect(sent().map((entries) => entries.length)).toEqual([20, 20, 5]);
    expect(held()).toEqual(lines(grants));
  });

  test("send again only the entries that failed for the moment", async () => {
    prepare(grants);
    clouds.world.lakeEntryFaults.push({ code: "ConcurrentModificationException" }, { code: "ThrottlingException" });
    await apply(grants.slice(0, 5).map(put));
    expect(sent().map((entries) => entries.length)).toEqual([5, 2]);
    expect(held()).toEqual(lines(grants.slice(0, 5)));
  });

  test("fail on an entry that the service refuses inside a successful call", async () => {
    const wrong = grant({ type: "database", database: "sales" }, "SELECT");
    prepare([wrong]);
    await expect(apply([put(wrong)])).rejects.toThrow(/InvalidInput.*Permissions modification is invalid/);
    expect(sent()).toHaveLength(1);
  });

  test("wait for a new role to become visible", async () => {
    clouds.seed([exists(orders)]);
    clouds.hook(() => void (sent().length === 3 && clouds.seed(role("analyst"))));
    await apply([put(grant(orders, "SELECT"))]);
    expect(sent()).toHaveLength(3);
  });
});

describe("settings", () => {
  beforeEach(() => clouds.remove([setting("lake-admin", CALLER)]));
  const kept = [
    setting("lake-admin", arnOf("role/old")),
    setting("lake-default", "table", "IAM_ALLOWED_PRINCIPALS", "ALL"),
  ];
  const added = [
    setting("lake-admin", ANALYST),
    setting("lake-read-only-admin", arnOf("role/audit")),
    setting("lake-trusted-owner", "999999999999"),
  ];
  const dropped = setting("lake-default", "database", "IAM_ALLOWED_PRINCIPALS", "ALL");
  const scopes = [...kept, ...added].map((entry) => ({ ...entry, item: [] }));

  test("are edited in one write that keeps everything else, and a repeat writes nothing", async () => {
    clouds.seed([...kept, dropped]);
    clouds.world.lakeExtras.set(place, { Parameters: { CROSS_ACCOUNT_VERSION: "4" } });
    for (const _ of [1, 2]) await apply([...added.map(put), remove(dropped)]);
    expect(clouds.writes()).toEqual(["lakeformation:PutDataLakeSettings"]);
    expect(lines(await read(scopes))).toEqual(lines([...kept, ...added]));
    expect(clouds.world.lakeExtras.get(place)).toMatchObject({ Parameters: { CROSS_ACCOUNT_VERSION: "4" } });
  });

  test("lose no edit when two jobs write at once", async () => {
    await Promise.all(added.map((entry) => apply([put(entry)])));
    expect(lines(clouds.entries({ on: SETTINGS }))).toEqual(lines(added));
  });
});
