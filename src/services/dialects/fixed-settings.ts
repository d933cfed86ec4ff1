/**
 * Settings that grant nothing, and that the provider can change only by replacing the resource. Each has a test that says
 * which edits of it do that:
 *
 *     withFixedSettings(table, { range_key: defaultsTo(""), hash_key: keptWhenOmitted() })
 */
import type { Fields } from "../../core/fields.ts";
import { type Json, sameJson } from "../../core/json.ts";
import { replacedBy } from "./terraform.ts";
import type { TerraformType } from "./terraform-schema.ts";

export type SettingTest = (before: Fields, after: Fields, field: string) => boolean | "maybe";

export type FixedSettings = Readonly<Record<string, SettingTest>>;

export function withFixedSettings(type: TerraformType, settings: FixedSettings): TerraformType {
  const { accessFields, plannedFields = accessFields } = type;
  const names = Object.keys(settings);
  const tests = Object.entries(settings).map(([field, test]) => [
    field,
    (before: Fields, after: Fields) => test(before, after, field),
  ]);
  return {
    ...type,
    ...(accessFields && { accessFields: [...new Set([...accessFields, ...names])], plannedFields }),
    edits: { ...type.edits, ...replacedBy(...names) },
    editTests: { ...type.editTests, ...Object.fromEntries(tests) },
  };
}

export function differs(read: (fields: Fields, field: string) => Json | undefined): SettingTest {
  return (before, after, field) => !sameJson(read(before, field) ?? null, read(after, field) ?? null);
}

export const defaultsTo = (usual: string) => differs((fields, field) => fields.text(field) || usual);

/** For a field that the provider fills in from the cloud. `usual` is what that has, where it is known. */
export function keptWhenOmitted(usual = ""): SettingTest {
  return (before, after, field) => Boolean(after.text(field)) && defaultsTo(usual)(before, after, field);
}

/** For a flag that can be turned on in place. */
export const turnsOff: SettingTest = (before, after, field) =>
  before.mayBeSet(field) && after.has(field) && !after.flag(field) && defaultsTo("")(before, after, field);

/** For a block whose own fields are the settings. One that is left out has none of them set. */
export function inBlock(settings: FixedSettings): SettingTest {
  return (before, after, block) =>
    Object.entries(settings).some(([field, test]) => test(before.block(block), after.block(block), field));
}

/** For a block that cannot be added or taken away. */
export const comesOrGoes = differs((fields, field) => fields.blocks(field).length > 0);
