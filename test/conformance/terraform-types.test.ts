import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import LISTS from "../../src/services/terraform-types.json" with { type: "json" };
import { classOf } from "../../src/services/unsupported-types.ts";
import { isolatedTofu } from "./support/isolated-tofu.ts";

let schemas = {};

beforeAll(async () => {
  const cwd = mkdtempSync(join(tmpdir(), "latchkey-schema-"));
  const providers = ["aws", "google"].map((name) => `${name} = { source = "hashicorp/${name}" }\n`);
  writeFileSync(join(cwd, "main.tf"), `terraform {\nrequired_providers {\n${providers.join("")}}\n}\n`);
  const { status, stdout, stderr } = await isolatedTofu(["providers", "schema", "-json"], { cwd });
  rmSync(cwd, { recursive: true });
  expect(status, stderr).toBe(0);
  schemas = Object.assign({}, ...Object.values(JSON.parse(stdout).provider_schemas).map((it) => it.resource_schemas));
});

it("every resource type of the AWS and Google providers is modelled or in a list", () => {
  const types = Object.keys(schemas);
  expect(types.length).toBeGreaterThan(2000);
  expect(types.filter((type) => classOf(type) === "unlisted")).toEqual([]);
});

it("every listed field is in its type's schema", () => {
  const missing = Object.entries(LISTS.accessFields).flatMap(([type, fields]) => {
    const { attributes, block_types } = schemas[type].block;
    return fields.split(" ").filter((field) => !(field in { ...attributes, ...block_types }));
  });
  expect(missing).toEqual([]);
});
