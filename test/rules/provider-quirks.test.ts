import { describe, expect, test } from "vitest";
import { binding, bucketEntry, bucketSetting } from "../../src/services/google/model.ts";
import { aclItem, defaultBindings, LEGACY_ROLES } from "../../src/services/google/storage/acl.ts";
import { object, pinned, roleArn, tf, tfPolicy, tfRole } from "../support/manifests.ts";
import { plan } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const [OLD, NEW] = ["7.10.0", "7.33.0"].map((version) => pinned("google", version));
const TEAMS = ["OWNER:project-owners-42", "OWNER:project-editors-42", "READER:project-viewers-42"];
const WEB = "READER:group-web@example.com";
const acl = (fields) => tf("google_storage_bucket_acl", "a", { bucket: "assets", ...fields });
const list = (...more) => acl({ role_entity: [...TEAMS, ...more] });
const asEditor = { ...AS_WRITTEN, actors: ["ci@acme.iam.gserviceaccount.com"] };

describe("an ACL list before 7.11", () => {
  const on = "bucket/assets";
  const web = binding(on, LEGACY_ROLES.READER, "group:web@example.com");
  const [owners, ...teams] = defaultBindings(on, false);
  const listed = (...entries) => ({
    live: [bucketEntry(on), bucketSetting(on, "aclOrder", entries.map(aclItem)), ...entries],
    actors: [],
  });

  verdicts(asEditor, [
    ["keeps its last entry", OLD + list(WEB), OLD + list(), "warning edit-ignored", ["by position", "7.11.0"]],
    ["is safe after the upgrade", NEW + list(WEB), NEW + list()],
    [
      "drops an entry that is not last",
      OLD + list(WEB, "READER:domain-example.org"),
      OLD + list("READER:domain-example.org"),
    ],
    [
      "keeps the entry that is read last",
      OLD + list(WEB),
      OLD + list(),
      "error edit-ignored",
      [],
      listed(owners, ...teams, web),
    ],
    ["drops one that is read earlier", OLD + list(WEB), OLD + list(), [], [], listed(owners, web, ...teams)],
    ["converges in any order", OLD + list(), OLD + acl({ role_entity: TEAMS.toReversed() })],
    [
      "never adds a first entry in the owners' place",
      OLD + list(),
      OLD + acl({ role_entity: [WEB, ...TEAMS.slice(1)] }),
      "warning edit-without-effect",
    ],
    ["never converges with an entry twice", OLD + list(WEB), OLD + list(WEB, WEB), "warning never-reads-back"],
    ["takes the editors along when it is destroyed", OLD + list(), OLD, "warning bucket-lockout"],
  ]);
});

describe("a single ACL entry whose entity is edited", () => {
  const [from, to] = ["domain-example.org", "group-web@example.com"];
  const entry = (type, label, entity) =>
    tf(`google_storage_${type}_access_control`, label, { bucket: "assets", role: "READER", entity });

  verdicts(asEditor, [
    ["is replaced on a bucket", NEW + entry("bucket", "a", from), NEW + entry("bucket", "a", to)],
    [
      "stays in a default object ACL",
      NEW + entry("default_object", "a", from),
      NEW + entry("default_object", "a", to),
      "error edit-leaks",
      ["example.org"],
    ],
    [
      "goes once the block is relabelled",
      NEW + entry("default_object", "a", from),
      NEW + entry("default_object", "b", to),
    ],
  ]);
});

describe("an ACL list from 7.11", () => {
  const foreign = "OWNER:project-editors-77";
  const crossplane = (roleEntity) =>
    object("storage.gcp.upbound.io", "BucketACL", "a", { bucket: "assets", roleEntity });

  verdicts(asEditor, [
    ["leaves the editors when it is destroyed", NEW + list(WEB), NEW],
    ["keeps another project's editors", NEW + list(foreign), NEW + list(), "error edit-ignored", ["77"]],
    ["drops them from another role", NEW + list("READER:project-editors-77"), NEW + list()],
    ["removes the editors when it is emptied", NEW + list(), NEW + acl({ role_entity: [] }), "warning bucket-lockout"],
    ["does nothing when it starts empty", NEW, NEW + acl({ role_entity: [] })],
    ["is never empty for Crossplane", crossplane([...TEAMS, WEB]), crossplane([]), "error field-unmanaged"],
    [
      "never converges in upper case",
      NEW + list(),
      NEW + list("READER:user-Ana@example.com"),
      "error never-reads-back",
    ],
    [
      "never converges with a project's id",
      NEW + list(),
      NEW + list("WRITER:project-editors-other"),
      "error never-reads-back",
    ],
    [
      "leaves what a predefined ACL gave until the second apply",
      NEW + acl({ predefined_acl: "publicRead" }),
      NEW + list(),
      "warning deletion-keeps",
      "`allUsers`",
    ],
  ]);

  test("Latchkey itself removes nothing for a list that starts empty", async () => {
    expect((await plan(NEW, NEW + acl({ role_entity: [] }), { mode: "manage" })).operations).toEqual([]);
  });
});

describe("a default object ACL", () => {
  const both = (default_acl, ...more) => NEW + acl({ role_entity: [...TEAMS, ...more], default_acl });

  verdicts(asEditor, [
    ["is written alone", both("publicRead"), both("projectPrivate")],
    [
      "is not narrowed along with the list",
      both("publicRead"),
      both("projectPrivate", WEB),
      "error edit-ignored",
      "`allUsers`",
    ],
    ["is not widened along with the list", both("private"), both("projectPrivate", WEB), "error edit-without-effect"],
    [
      "is written along with the list in manage",
      both("publicRead"),
      both("projectPrivate", WEB),
      [],
      [],
      { mode: "manage" },
    ],
  ]);

  test("is emptied by a resource with no list", async () => {
    const { changes } = await plan(NEW, NEW + tf("google_storage_default_object_acl", "a", { bucket: "assets" }));
    expect(changes.map(({ now, after }) => `${now} ${after}`)).toEqual(["yes no", "yes no", "yes no"]);
  });
});

describe("Lake Formation", () => {
  const table = (database = '"sales"', name = '"orders"') => `table {\ndatabase_name = ${database}\nname = ${name}\n}`;
  const grant = (permissions, target = table(), principal = roleArn("analyst"), name = "a") =>
    tf("aws_lakeformation_permissions", name, { principal, permissions }, target);
  const settings = (fields = {}) =>
    tf("aws_lakeformation_data_lake_settings", "s", { admins: [roleArn("ops")], ...fields });
  const auditor = (description) =>
    tfPolicy("p", { description }) +
    tfRole("audit", {}, "lifecycle {\nreplace_triggered_by = [aws_iam_policy.p]\n}") +
    settings({ read_only_admins: [roleArn("audit")] });

  verdicts({}, [
    ["fails on a table in upper case", "", grant(["SELECT"], table('"sales"', '"Orders"')), "error bad-field"],
    ["fails on its database in upper case", "", grant(["INSERT"], table('"Sales"')), "error bad-field"],
    ["loops there when it finds the SELECT row", "", grant(["SELECT"], table('"Sales"')), "error never-reads-back"],
    ["takes any case in manage", "", grant(["SELECT"], table('"Sales"', '"Orders"')), [], [], { mode: "manage" }],
    [
      "loses a read-only administrator that is recreated",
      auditor("one"),
      auditor("two"),
      "error parent-recreated",
      ["Read-only administrator"],
    ],
  ]);
});
