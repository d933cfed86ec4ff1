import { describe, expect, test } from "vitest";
import { regionalPlace } from "../../src/core/places.ts";
import { lakeEntry, targetObject } from "../../src/services/aws/lakeformation/model.ts";
import { pinned, roleArn, tf } from "../support/manifests.ts";
import { ACCOUNT, plan } from "../support/plan.ts";
import { AS_WRITTEN, verdicts } from "../support/verdicts.ts";

const NEW = pinned("google", "7.33.0");

describe("a recreated bucket", () => {
  const bucket = (label, location) => NEW + tf("google_storage_bucket", label, { name: "assets", location });

  verdicts(AS_WRITTEN, [
    [
      "loses its objects in another location",
      bucket("a", "EU"),
      bucket("a", "US"),
      "warning parent-recreated",
      "all its objects",
    ],
    ["is untouched by another spelling", bucket("a", "EU"), bucket("a", "eu")],
  ]);
});

describe("Google's service agent", () => {
  const editors = (members, role = "roles/editor") =>
    NEW + tf("google_project_iam_binding", "a", { project: "acme", role, members });
  const [staff, ops] = ["group:staff@example.com", "group:ops@example.com"];
  const stripped = async (base, head, options = {}) =>
    (await plan(base, head, options)).findings.some(({ message }) => message.includes("service agent"));

  test.each([
    ["is stripped by a first binding", NEW, editors([staff]), true],
    ["is stripped by an empty one", NEW, editors([]), true],
    ["is gone already when the binding is edited", editors([staff]), editors([staff, ops]), false],
    ["stays when it is listed", NEW, editors([staff, "serviceAccount:42@cloudservices.gserviceaccount.com"]), false],
    ["holds no other role", NEW, editors([staff], "roles/viewer"), false],
    ["is not assumed where the policy was read", NEW, editors([staff]), false, { live: [] }],
  ])("%s", async (_, base, head, expected, options = {}) => {
    expect(await stripped(base, head, options)).toBe(expected);
  });
});

describe("Lake Formation", () => {
  const table = (database = '"sales"', name = '"orders"') => `table {\ndatabase_name = ${database}\nname = ${name}\n}`;
  const grant = (permissions, target = table(), principal = roleArn("analyst"), name = "a") =>
    tf("aws_lakeformation_permissions", name, { principal, permissions }, target);
  const toIam = grant(["ALL"], table(), "IAM_ALLOWED_PRINCIPALS", "iam");
  const glue = tf("aws_glue_catalog_table", "t", { database_name: "sales", name: "orders" });
  const onGlue = glue + grant(["SELECT"], table('"sales"', "aws_glue_catalog_table.t.name"));
  const settings = (fields = {}) =>
    tf("aws_lakeformation_data_lake_settings", "s", { admins: [roleArn("ops")], ...fields });
  const place = regionalPlace(ACCOUNT, "eu-west-1");
  const on = targetObject(place, { type: "table", database: "sales", table: "orders" });
  const live = (...more) => ({
    live: [
      lakeEntry("lake-target", place, on, []),
      ...[[roleArn("analyst"), "SELECT"], ...more].map((item) => lakeEntry("lake-grant", place, on, item)),
    ],
  });

  verdicts({}, [
    [
      "keeps a table open that grants ALL to IAM",
      grant(["SELECT"]),
      "",
      "warning open-to-iam",
      "stays open",
      live(["IAM_ALLOWED_PRINCIPALS", "ALL"]),
    ],
    ["closes one that does not", grant(["SELECT"]), "", [], [], live()],
    ["keeps it open by a declared grant", toIam + grant(["SELECT"]), toIam, "warning open-to-iam", "stays open"],
    ["closes it when that goes too", toIam + grant(["SELECT"]), ""],
    ["may keep a table open that was made with the defaults", onGlue, glue, "warning open-to-iam", "may stay open"],
    ["closes one that was made without them", settings() + onGlue, settings() + glue],
    ["assumes that a table made elsewhere closes", grant(["SELECT"]), ""],
  ]);
});
