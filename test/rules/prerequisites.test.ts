import { expect, test } from "vitest";
import { plan, raised } from "../support/plan.ts";

const grant = (permission, target) => `
provider "aws" { region = "eu-west-1" }
resource "aws_lakeformation_permissions" "p" {
  principal   = "arn:aws:iam::210987654321:role/reader"
  permissions = ["${permission}"]
  ${target}
}
`;
const block = (type, ...lines) => `${type} {\n${lines.join("\n")}\n}\n`;
const resource = (type, ...lines) => block(`resource "${type}" "it"`, ...lines);
const errors = async (head, options = {}) =>
  raised(await plan("", head, { live: [], ...options })).filter((finding) => finding.startsWith("error"));

const database = (name) => resource("aws_glue_catalog_database", `name = "${name}"`);
const table = (name) => resource("aws_glue_catalog_table", 'database_name = "sales"', `name = "${name}"`);
const tag = (key) => resource("aws_lakeformation_lf_tag", `key = "${key}"`, 'values = ["a", "b"]');
const location = (name) => resource("aws_lakeformation_resource", `arn = "arn:aws:s3:::${name}"`);
const IN_SALES = 'database_name = "sales"';

test.each([
  ["a database", database, "DESCRIBE", block("database", 'name = "made"')],
  ["all tables", database, "SELECT", block("table", 'database_name = "made"', "wildcard = true")],
  ["a table", table, "SELECT", block("table", IN_SALES, 'name = "made"')],
  ["columns", table, "SELECT", block("table_with_columns", IN_SALES, 'name = "made"', 'column_names = ["id"]')],
  ["an LF-tag", tag, "ASSOCIATE", block("lf_tag", 'key = "made"', 'values = ["a"]')],
  [
    "an LF-tag policy",
    tag,
    "SELECT",
    block("lf_tag_policy", 'resource_type = "TABLE"', block("expression", 'key = "made"', 'values = ["a"]')),
  ],
  ["a location", location, "DATA_LOCATION_ACCESS", block("data_location", 'arn = "arn:aws:s3:::made"')],
  ["a folder", location, "DATA_LOCATION_ACCESS", block("data_location", 'arn = "arn:aws:s3:::made/raw"')],
])("a grant on %s fails only if nothing creates that", async (_, create, permission, target) => {
  const granted = grant(permission, target);
  expect(await errors(granted + create("made"))).toEqual([]);
  expect(await errors(granted + create("made"), { actors: ["arn:aws:iam::123456789012:role/ci"] })).toEqual([]);
  expect(await errors(granted + create("other"))).toEqual(["error missing-object"]);
  expect(await errors(granted + create("made"), { mode: "manage" })).toEqual(["error missing-object"]);
});

test("a Crossplane table is created beside its grant", async () => {
  const head = (name) => `
apiVersion: glue.aws.upbound.io/v1beta1
kind: CatalogTable
metadata: {name: ${name}}
spec: {forProvider: {region: eu-west-1, databaseNameRef: {name: sales}}}
---
apiVersion: lakeformation.aws.upbound.io/v1beta1
kind: Permissions
metadata: {name: read}
spec:
  forProvider:
    region: eu-west-1
    principal: arn:aws:iam::210987654321:role/reader
    permissions: [SELECT]
    table: [{databaseName: sales, name: orders}]
`;
  expect(await errors(head("orders"))).toEqual([]);
  expect(await errors(head("other"))).toEqual(["error missing-object"]);
});

test.each([
  ["wildcard", block("table", IN_SALES, "wildcard = var.x")],
  ["catalog flag", "catalog_resource = var.x"],
  [
    "choice of block",
    block('dynamic "database"', "for_each = var.x", block("content", 'name = "sales"')) +
      block('dynamic "table"', "for_each = var.x", block("content", IN_SALES, 'name = "orders"')),
  ],
])("an unknown %s is no error", async (_, target) => {
  expect(raised(await plan("", `variable "x" {}${grant("DESCRIBE", target)}`))).not.toContain("error bad-field");
});

test("a role that is created under an unknown name may be the one that a grant needs", async () => {
  const head = `
variable "name" {}
variable "trust" {}
${resource("aws_iam_role", "name = var.name", "assume_role_policy = var.trust")}
${resource("aws_iam_role_policy", 'role = "app"', 'name = "work"', "policy = var.trust")}`;
  const result = await plan("", head, { live: [] });
  expect(raised(result)).toEqual([]);
  expect(result.unchecked.map(({ reason }) => reason).join()).toContain("may create under an unknown name");
});
