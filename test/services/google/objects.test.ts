import { describe, expect, test } from "vitest";
import { GOOGLE } from "../../../src/core/places.ts";
import { OWNERS } from "../../../src/services/google/model.ts";
import { UPLOADER } from "../../stand-ins/google/bucket.ts";
import { expression, object, tf } from "../../support/manifests.ts";
import { plan } from "../../support/plan.ts";
import { AS_WRITTEN, verdictOf, verdicts } from "../../support/verdicts.ts";
import { connection, lines, observe, read, useClouds } from "../connection/support.ts";

const ON = { bucket: "site", object: "index.html" };
const TEAM = "group-web@example.com";
const acl = (fields) => tf("google_storage_object_acl", "a", { ...ON, ...fields });
const listed = (...entities) => acl({ role_entity: entities.map((entity) => `READER:${entity}`) });
const control = (entity, more = {}) =>
  tf("google_storage_object_access_control", "c", { ...ON, role: "READER", entity, ...more });
const bucket = (fields) => tf("google_storage_bucket", "b", { name: "site", location: "EU", ...fields });
const upjet = (kind, fields) => object("storage.gcp.upbound.io", kind, "x", { ...ON, ...fields });
const uniform = bucket({ uniform_bucket_level_access: true });
const enforced = bucket({ public_access_prevention: "enforced" });
const page = tf("google_storage_bucket_object", "o", { bucket: "site", name: "index.html" });

describe("an object's ACL", () => {
  verdicts(AS_WRITTEN, [
    ["that is public", listed(TEAM), listed(TEAM, "allUsers"), "warning public-access", "`index.html`"],
    ["for a group", "", listed(TEAM)],
    ["that is predefined and public", "", acl({ predefined_acl: "publicRead" }), "warning public-access"],
    ["that is predefined and private", listed(TEAM), acl({ predefined_acl: "private" })],
    ["stays when its list is dropped", listed(TEAM), acl({}), "error field-unmanaged"],
    ["goes with its resource", page + listed(TEAM), page],
    ["under uniform access", uniform, uniform + listed(TEAM), "error uniform-access"],
    ["under prevention", enforced, enforced + control("allUsers"), "error public-access-prevention"],
    ["with a writer", "", control(TEAM, { role: "WRITER" }), "error bad-field"],
    ["keeps an entity that is edited away", control(TEAM), control("domain-example.com"), "error edit-leaks"],
    ["takes a new role", control(TEAM, { role: "OWNER" }), control(TEAM)],
    [
      "fights an entry on the same object",
      page + listed(TEAM),
      page +
        listed(TEAM) +
        control("domain-example.com", { object: expression("google_storage_bucket_object.o.output_name") }),
      "error writers-fight",
    ],
    ["and not one on another", listed(TEAM), listed(TEAM) + control("domain-example.com", { object: "b.html" })],
    ["in upjet", "", upjet("ObjectACL", { roleEntity: ["READER:allUsers"] }), "warning public-access"],
    ["in upjet, for a group", "", upjet("ObjectAccessControl", { role: "READER", entity: TEAM })],
  ]);
});

test("manage says that it writes no object's ACL", async () => {
  const { operations } = await plan("", listed(TEAM), { mode: "manage" });
  expect(JSON.stringify(operations)).toContain("Latchkey only reviews");
});

const clouds = await useClouds();

describe("reading", () => {
  const WEB = "group:web@example.com";
  const scope = (...item) => ({ kind: "object-acl", place: GOOGLE, on: "bucket/site", item });
  const live = (base, head) => plan(base, head, { cloud: connection().reader() });

  function upload(name, grants, options = {}) {
    clouds.addBucket("site", options);
    clouds.world.buckets.get("site").objects.add(name);
    const entries = Object.entries(grants).map(([member, value]) => ({ ...scope(name, member), value }));
    clouds.seed(entries);
    return entries;
  }

  test.each(["index.html", "a b/../c?d#é%2F"])("the ACL of %s, in a requester-pays bucket", async (name) => {
    const entries = upload(name, { [WEB]: "READER", [OWNERS]: "OWNER" }, { requesterPays: true });
    expect(lines(await read([scope(name), scope("missing"), scope("..")]))).toEqual(lines(entries));
  });

  test("a new list strips the grants that it lacks, but never the owner's", async () => {
    upload("index.html", { [WEB]: "READER" });
    expect(verdictOf(await live("", listed(TEAM)))).toEqual([]);
    clouds.seed([{ ...scope("index.html", "user:ana@example.com"), value: "READER" }]);
    expect(verdictOf(await live("", listed(TEAM)))).toEqual(["error undeclared-stripped"]);
  });

  test.each([[[]], [[`OWNER:user-${UPLOADER.split(":")[1]}`]]])("a list with %j is already applied", async (owner) => {
    upload("index.html", { [WEB]: "READER" });
    const { operations, unchecked } = await live("", acl({ role_entity: [`READER:${TEAM}`, ...owner] }));
    expect([operations.filter(({ action }) => action !== "adopt"), unchecked]).toEqual([[], []]);
  });

  test("an ACL that is hidden does not pass for an empty one", async () => {
    upload("index.html", { [WEB]: "READER" });
    clouds.world.hidesObjectAcls = true;
    expect((await observe([scope("index.html")])).unread).toMatchObject([{ cause: "denied" }]);
  });

  test("without the optional role a changed ACL is unchecked, and the reason says what to grant", async () => {
    upload("index.html", { [WEB]: "READER" });
    clouds.fail("storage.objects.get", { status: 403, times: Infinity });
    const { unchecked } = await live(listed(TEAM), listed(TEAM, "domain-example.com"));
    expect(unchecked.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/storage.objects.get.*google-object-acls.yaml/),
    ]);
    const member = tf("google_storage_bucket_iam_member", "m", {
      bucket: "site",
      role: "roles/storage.objectViewer",
      member: WEB,
    });
    expect(verdictOf(await live(listed(TEAM), listed(TEAM) + member))).toEqual([]);
  });

  test("no object is asked for under uniform access, outside the operator's patterns, or for a whole bucket", async () => {
    upload("index.html", {}, { uniformAccess: true });
    expect(await read([scope("index.html")])).toEqual([]);
    const { unread } = await observe([scope("index.html"), scope()], { google: { names: ["other-*"] } });
    expect(unread.map(({ cause }) => cause)).toEqual(["denied", "offline-only"]);
    expect(clouds.names().filter((name) => name.startsWith("storage.objects"))).toEqual([]);
  });
});
