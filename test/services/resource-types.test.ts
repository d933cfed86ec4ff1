import { readFileSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { Fields } from "../../src/core/fields.ts";
import { symbol } from "../../src/core/symbol.ts";
import { SERVICES } from "../../src/services/index.ts";
import { dataSourceSchema, resourceSchema, resourceTypeFor } from "../../src/services/resource-types.ts";
import { isUnsupportedAccessType } from "../../src/services/unsupported-types.ts";

const MANUAL = readFileSync(new URL("../../docs/resources.md", import.meta.url), "utf8");
const DESTINATION = { account: "111122223333", region: "eu-west-2", partition: "aws", googleProject: "acme" };

/** Fields whose edit replaces a resource, or is ignored, although no claim depends on them. */
const WITHOUT_CLAIMS = {
  aws_iam_group_membership: ["name"],
  aws_iam_policy_attachment: ["name"],
  "iam.aws.upbound.io/GroupMembership": ["name"],
  google_storage_bucket: ["project", "location"],
  "storage.gcp.upbound.io/Bucket": ["project", "location"],
};

const TYPES = SERVICES.flatMap((service) => {
  const { terraformFamilies = {}, related, dataSources, prerequisites, ...dialects } = service.types;
  const named = Object.entries(dialects).flatMap(([dialect, types]) =>
    Object.entries(types ?? {}).map(([type, definition]) => ({ service, dialect, name: type, type, definition })),
  );
  const families = Object.entries(terraformFamilies).map(([name, define]) => {
    return { service, dialect: "terraform", name, type: name.replace("*", "example"), definition: define("example") };
  });
  return [...named, ...families];
});

/**
 * The fields that a type's claims ask for, and all the claims that it makes on the way. It starts from an empty resource
 * and sets each field that is asked for to an unknown value: alone, with the others, and left out from among them.
 */
function explore({ dialect, type, definition }) {
  const notes = { problems: [], read: new Set(), assumesVersion: false };
  const [claims, held] = [[], []];
  const run = (names) => {
    const values = Object.fromEntries(names.map((name) => [name, symbol(name)]));
    const fields = new Fields(
      { address: "a", dialect, type, destination: DESTINATION, fields: values },
      definition,
      notes,
    );
    claims.push(...definition.claims(fields).map((claim) => ({ ...claim, field: fields.spell(claim.field) })));
    for (const test of Object.values(definition.editTests ?? {})) test(fields, fields);
    held.push(...(definition.parent?.(fields).scopes ?? []));
  };
  for (let known = -1; known < notes.read.size; ) {
    const names = [...notes.read];
    known = names.length;
    for (const subset of [names, ...names.flatMap((name) => [[name], names.filter((other) => other !== name)])])
      run(subset);
  }
  return { read: [...notes.read], claims, held };
}

it("no two services define one type", () => {
  const names = TYPES.map(({ name }) => name);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});

describe.each(TYPES)("$name", (subject) => {
  const { service, dialect, name, type, definition } = subject;
  const { read, claims, held } = explore(subject);
  const unread = (fields) => fields.filter((field) => ![...read, ...(WITHOUT_CLAIMS[type] ?? [])].includes(field));

  it("is in the registry and the manual, and is not listed as unsupported", () => {
    expect(resourceTypeFor(dialect, type)?.edits).toEqual(definition.edits);
    expect(MANUAL).toContain(`| \`${name}\` |`);
    expect(isUnsupportedAccessType(type)).toBe(false);
  });

  it("claims only its own service's kinds, even when fields are missing or unknown", () => {
    const kinds = claims.flatMap(({ wants, owns = [] }) => [...wants, ...owns]).map(({ kind }) => kind);
    expect([...kinds, ...held]).not.toEqual([]);
    expect(kinds.filter((kind) => !(kind in service.kinds))).toEqual([]);
  });

  it("names only fields that it reads, in claims, edit outcomes and references", () => {
    expect(unread(claims.map(({ field }) => field))).toEqual([]);
    expect(unread(Object.keys(definition.edits))).toEqual([]);
    const filled = Object.entries(definition.references ?? {}).filter(([key]) => !key.includes("."));
    expect(unread(filled.map(([key, { list, field }]) => list ?? field ?? key))).toEqual([]);
  });

  it.runIf(dialect === "terraform")(
    "evaluates every field that it reads, and reports none of them as unsupported",
    () => {
      const { accessFields = read, generatedField, unsupportedFields = [] } = resourceSchema(type);
      expect(read.filter((field) => field !== generatedField && !accessFields.includes(field))).toEqual([]);
      // A setting can be read for whether it replaces the resource, and still hold access that is not simulated.
      expect(unsupportedFields.filter((field) => read.includes(field) && !definition.editTests?.[field])).toEqual([]);
    },
  );
});

describe.each(TYPES.filter(({ dialect }) => dialect === "terraform"))("$name in JSON syntax", (subject) => {
  it("lists every nested block that it reads", () => {
    const blocks = vi.spyOn(Fields.prototype, "blocks");
    explore(subject);
    const asked = blocks.mock.calls.map(([name]) => name);
    blocks.mockRestore();
    expect(asked.filter((name) => !subject.definition.blocks?.includes(name))).toEqual([]);
  });
});

it("no attribute's template depends on itself", () => {
  const schemas = SERVICES.flatMap(({ types: { terraform, related, dataSources = {} } }) => [
    ...Object.keys({ ...terraform, ...related }).map((type) => [type, resourceSchema(type)]),
    ...Object.keys(dataSources).map((type) => [`data.${type}`, dataSourceSchema(type)]),
  ]);
  const circular = schemas.flatMap(([type, { attributes = {} }]) => {
    const loops = (name, path) =>
      path.includes(name) ||
      (typeof attributes[name] === "string" &&
        [...attributes[name].matchAll(/\{(\w+)\}/g)].some(([, part]) => loops(part, [...path, name])));
    return Object.keys(attributes)
      .filter((name) => loops(name, []))
      .map((name) => `${type}.${name}`);
  });
  expect(circular).toEqual([]);
});
