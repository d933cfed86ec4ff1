import nock from "nock";
import { afterEach, describe, expect, test } from "vitest";
import { GOOGLE } from "../../../../src/core/places.ts";
import {
  binding,
  bucketEntry,
  bucketSetting,
  conditionKey,
  EDITORS,
  OWNERS,
  VIEWERS,
} from "../../../../src/services/google/model.ts";
import { aclItem, defaultBindings, LEGACY_ROLES } from "../../../../src/services/google/storage/acl.ts";
import { OTHER_PROJECT, OTHER_PROJECT_NUMBER, PROJECT_NUMBER } from "../../../stand-ins/world.ts";
import { apply, connection, lines, observe, pointAt, put, read, remove, useClouds } from "../../connection/support.ts";

const clouds = await useClouds();
afterEach(() => nock.cleanAll());

const ASSETS = "bucket/assets";
const VIEWER = "roles/storage.objectViewer";
const all = (kind, on = ASSETS) => ({ kind, place: GOOGLE, on, item: [] });
const viewer = (member, condition = "") => binding(ASSETS, VIEWER, member, condition);
const objectDefault = (member, value) => ({
  kind: "default-object-acl",
  place: GOOGLE,
  on: ASSETS,
  item: [member],
  value,
});
const held = (kind = "bucket-binding") => lines(clouds.entries({ kind }));
const ana = viewer("user:ana@example.com");

describe("reading", () => {
  test("a new bucket has its own teams bare, and says whose it is", async () => {
    clouds.addBucket("assets", { publicAccessPrevention: true });
    const entries = await read(
      ["bucket", "bucket-setting", "bucket-binding", "default-object-acl"].map((kind) => all(kind)),
    );
    expect(lines(entries)).toEqual(
      lines([
        bucketEntry(ASSETS),
        bucketSetting(ASSETS, "publicAccessPrevention"),
        bucketSetting(ASSETS, "projectId", clouds.project),
        bucketSetting(ASSETS, "projectNumber", PROJECT_NUMBER),
        bucketSetting(ASSETS, "aclOrder", defaultBindings(ASSETS, false).map(aclItem)),
        ...defaultBindings(ASSETS, false),
        ...[objectDefault(OWNERS, "OWNER"), objectDefault(EDITORS, "OWNER"), objectDefault(VIEWERS, "READER")],
      ]),
    );
    expect(clouds.names()).toEqual(["storage.buckets.get", "storage.buckets.list", "storage.buckets.getIamPolicy"]);
  });

  test.each(["bucket/gone", "bucket/../b", "bucket/"])("%s has no entries", async (on) => {
    expect(await read([all("bucket", on), all("bucket-binding", on)])).toEqual([]);
  });

  test("a scope with no bucket covers the project's own, page by page", async () => {
    clouds.world.pageSize = 1;
    for (const name of ["one", "two"]) clouds.addBucket(name);
    clouds.addBucket("theirs", { project: OTHER_PROJECT });
    expect(await read([{ kind: "bucket", place: GOOGLE, item: [] }])).toEqual(
      ["bucket/one", "bucket/two"].map(bucketEntry),
    );
  });

  test("ACLs that the caller may not see are unread, not empty", async () => {
    clouds.addBucket("assets");
    clouds.world.googleRoles = ["roles/viewer"];
    expect(await observe([all("default-object-acl")])).toMatchObject({ entries: [], unread: [{ cause: "denied" }] });
  });

  test("a page that is not JSON is unread, not an empty policy", async () => {
    nock(clouds.url)
      .persist()
      .post(/getIamPolicy/)
      .reply(200, "<html>Sign in</html>");
    expect((await observe([all("google-binding", `project/${clouds.project}`)])).unread).toMatchObject([
      { cause: "failed" },
    ]);
  });

  test.each([
    (url) => `${url}/storage/v1`,
    (url) => `${url}/storage/v1/`,
    (url) => `${url}/`,
    (url) => url.replace("http://", ""),
  ])("the emulator's address may be spelt another way: %#", async (spell) => {
    clouds.addBucket("assets");
    pointAt({ STORAGE_EMULATOR_HOST: spell(clouds.url) });
    expect(await read([all("bucket")])).toHaveLength(1);
  });

  test("an emulator that cannot list projects has only the one", async () => {
    clouds.addBucket("assets");
    clouds.fail("storage.buckets.list", { status: 501 });
    expect(await read([all("bucket")])).toHaveLength(1);
  });

  test("a project's first bucket is recognised although it had none when the credentials were checked", async () => {
    const connected = connection();
    await connected.identities();
    clouds.addBucket("assets");
    expect((await connected.reader().observe([all("bucket")])).entries).toHaveLength(1);
  });
});

describe("project policies", () => {
  const on = `project/${clouds.project}`;

  test("are read with their conditions", async () => {
    const entries = [
      binding(on, "roles/owner", "group:staff@example.com"),
      binding(on, VIEWER, "allUsers", conditionKey({ title: "t", expression: "true" })),
    ];
    clouds.seed(entries);
    expect(await read([all("google-binding", on)])).toEqual(entries);
  });

  test("of other projects and other targets are not asked for", async () => {
    const { unread } = await observe([
      all("google-binding", `project/${OTHER_PROJECT}`),
      all("google-binding", "pubsub_topic/events"),
    ]);
    expect(unread.map(({ cause }) => cause)).toEqual(["unbound", "offline-only"]);
    expect(clouds.calls).toEqual([]);
  });

  test("are left to the offline plan where the emulator has none", async () => {
    clouds.fail(/^resourcemanager/, { status: 404 });
    expect((await observe([all("google-binding", on)])).unread).toMatchObject([{ cause: "offline-only" }]);
  });
});

describe("writing", () => {
  test("one guarded write keeps other bindings and their conditions, and a repeat writes nothing", async () => {
    const timed = (member) => viewer(member, conditionKey({ title: "soon", expression: "request.time < x" }));
    const [old, added] = [viewer("user:old@example.com"), [ana, viewer(VIEWERS), timed("user:new@example.com")]];
    clouds.addBucket("assets", { uniformAccess: true });
    clouds.seed([old, timed("user:old@example.com")]);
    for (const _ of [1, 2]) await apply([...added.map(put), remove(old)]);
    expect(held()).toEqual(lines([...defaultBindings(ASSETS, true), timed("user:old@example.com"), ...added]));
    expect(clouds.calls.filter(({ write }) => write)).toMatchObject([
      { input: { etag: expect.any(String), version: 3 } },
    ]);
  });

  test.each([
    ["storage.buckets.setIamPolicy", ana, viewer("user:bo@example.com")],
    [
      "storage.buckets.update",
      objectDefault("user:ana@example.com", "READER"),
      objectDefault("user:bo@example.com", "READER"),
    ],
  ])("%s keeps an edit that lands between its read and its write", async (call, ours, theirs) => {
    clouds.addBucket("assets");
    const { reached, release } = clouds.pause(call);
    const writing = apply([put(ours)]);
    await reached;
    await apply([put(theirs)]);
    release();
    await writing;
    expect([clouds.has(ours), clouds.has(theirs)]).toEqual([true, true]);
  });

  test("public access prevention is reported at once, not taken for a stale etag", async () => {
    clouds.addBucket("assets", { publicAccessPrevention: true });
    await expect(apply([put(viewer("allUsers"))])).rejects.toThrow(/public access prevention/);
    expect(clouds.writes()).toHaveLength(1);
  });

  test("an organisation policy's refusal is reported at once too", async () => {
    clouds.addBucket("assets");
    clouds.world.allowedDomains = ["example.org"];
    await expect(apply([put(ana)])).rejects.toThrow(/permitted customer/);
    expect(clouds.writes()).toHaveLength(1);
  });

  test.each([
    ["Request violates constraint 'constraints/storage.uniformBucketLevelAccess'", 1],
    ["To set IAM conditions in this bucket, enable uniform bucket-level access.", 1],
    ["At least one of the pre-conditions you specified did not hold.", 2],
    ["Precondition Failed", 2],
  ])("a 412 that says %j makes %i attempts", async (message, attempts) => {
    clouds.addBucket("assets");
    clouds.fail("storage.buckets.setIamPolicy", { status: 412, code: "conditionNotMet", message });
    await apply([put(ana)]).catch(() => {});
    expect([clouds.writes().length, clouds.has(ana)]).toEqual([attempts, attempts > 1]);
  });

  test("a requester-pays bucket is read and written at its project's cost", async () => {
    clouds.addBucket("assets", { requesterPays: true });
    const entries = [ana, objectDefault("user:ana@example.com", "READER")];
    await apply(entries.map(put));
    expect(await read([all("bucket-binding"), all("default-object-acl")])).toEqual(expect.arrayContaining(entries));
  });

  test("the permission to bill is needed only for a requester-pays bucket, and is named when it is missing", async () => {
    clouds.world.googleRoles = ["roles/storage.admin"];
    clouds.addBucket("assets");
    clouds.addBucket("paid", { requesterPays: true });
    const { unread } = await observe([all("bucket-binding"), all("bucket-binding", "bucket/paid")]);
    expect(unread).toMatchObject([
      { scope: { on: "bucket/paid" }, cause: "denied", reason: expect.stringContaining("serviceusage.services.use") },
    ]);
  });

  test.each([{ status: 429 }, { status: 503 }, { drop: true }])("rides out %o", async (fault) => {
    clouds.addBucket("assets");
    clouds.fail("storage.buckets.setIamPolicy", { ...fault, times: 3 });
    await apply([put(ana)]);
    expect(clouds.has(ana)).toBe(true);
  });

  test("after an editor drops the editors, the bucket is denied", async () => {
    clouds.addBucket("assets");
    await apply([remove(binding(ASSETS, LEGACY_ROLES.OWNER, EDITORS))]);
    expect((await observe([all("bucket-binding")])).unread).toMatchObject([{ cause: "denied" }]);
  });

  test("another project's team goes through the ACL when known by number, and reads back in the one spelling that is asked for", async () => {
    const [byNumber, byId] = [OTHER_PROJECT_NUMBER, OTHER_PROJECT].map((project) =>
      binding(ASSETS, LEGACY_ROLES.READER, VIEWERS + project),
    );
    const defaults = defaultBindings(ASSETS, false);
    clouds.addBucket("assets");
    await apply([put(byNumber), put(ana)]);
    expect(lines(await read([all("bucket-binding"), byNumber]))).toEqual(lines([...defaults, ana, byNumber]));
    expect(lines(await read([all("bucket-binding"), byId]))).toEqual(lines([...defaults, ana, byId]));
    expect(await observe([byNumber, byId])).toMatchObject({ entries: [], unread: { length: 2 } });
    await apply([remove(byNumber)]);
    expect(held()).toEqual(lines([...defaults, ana]));
  });

  test("a default object ACL is edited by difference, down to nothing", async () => {
    clouds.addBucket("assets");
    const wanted = [
      objectDefault(OWNERS, "OWNER"),
      objectDefault(EDITORS, "READER"),
      objectDefault("allUsers", "READER"),
    ];
    await apply([...wanted.map(put), remove(objectDefault(VIEWERS, "READER"))]);
    expect(held("default-object-acl")).toEqual(lines(wanted));
    await apply(wanted.map(remove));
    expect(held("default-object-acl")).toEqual([]);
    expect(held()).toEqual(lines(defaultBindings(ASSETS, false)));
  });

  test("an ACL under uniform access is refused in Google's words", async () => {
    clouds.addBucket("assets", { uniformAccess: true });
    await expect(apply([put(objectDefault("allUsers", "READER"))])).rejects.toThrow(/uniform bucket-level access/);
  });

  test("a missing bucket is not created, and has nothing to remove", async () => {
    await expect(apply([put(ana)])).rejects.toThrow(/does not exist/);
    await apply([remove(ana)]);
    expect(clouds.writes()).toEqual([]);
  });
});
