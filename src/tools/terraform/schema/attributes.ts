/**
 * Works out the attributes of a resource or data source without asking the cloud. The services describe their own
 * types; this file applies those descriptions, and knows the types that belong to no cloud. For example `aws_iam_role`
 * has the template `arn:{partition}:iam::{account}:role{path}{name}`, so a role named `ci` has a known `arn`.
 */

import { dnsSuffixOf } from "../../../core/places.ts";
import { type SymbolKind, symbol } from "../../../core/symbol.ts";
import { named, nameOfSymbol } from "../../../core/symbol-names.ts";
import { fromJson } from "../../../hcl/json.ts";
import type { Value } from "../../../hcl/value.ts";
import {
  type AttributeFunction,
  projectNumber,
  type TerraformInstance,
  type TerraformSchema,
} from "../../../services/dialects/terraform-schema.ts";
import { dataSourceSchema, resourceSchema } from "../../../services/resource-types.ts";

/** Any change to the arguments of a `random_*` resource makes a new value. */
const random =
  (name: string): AttributeFunction =>
  (instance) => {
    const prefix = instance.type === "random_id" && name !== "id" ? (instance.given("prefix") ?? "") : "";
    return `${prefix}${symbol(`${instance.type}.${name}`, [instance.unknown(name), instance.arguments()], "generated")}`;
  };

const RANDOM = {
  attributes: Object.fromEntries(
    ["id", "result", "hex", "dec", "b64_url", "b64_std"].map((name) => [name, random(name)]),
  ),
};

const UTILITY_TYPES = new Map<string, TerraformSchema>(
  Object.entries<TerraformSchema>({
    random_id: RANDOM,
    random_pet: RANDOM,
    random_string: RANDOM,
    random_uuid: RANDOM,
    terraform_data: { attributes: { output: (instance) => fromJson(instance.given("input") ?? null) } },
    "data.local_file": {
      overrides: {
        content: (source) =>
          source.call("fileexists(name) ? file(name) : null", { name: source.text("filename") }) ?? undefined,
      },
    },
    "data.template_file": {
      overrides: {
        rendered: (source) =>
          source.call("templatestring(it.template, it.vars)", { it: { vars: {}, ...source.arguments() } }),
      },
    },
  }),
);

function schemaOf({ type, isData }: TerraformInstance): TerraformSchema {
  return isData
    ? (UTILITY_TYPES.get(`data.${type}`) ?? dataSourceSchema(type))
    : (UTILITY_TYPES.get(type) ?? resourceSchema(type));
}

/** The name comes from the manifest, and may be `constructor`. */
function own<T>(table: Readonly<Record<string, T>> | undefined, name: string): T | undefined {
  return table && Object.hasOwn(table, name) ? table[name] : undefined;
}

/** Whether an argument names the resource itself: `name`, or `function_name` of `aws_lambda_function`. */
export function isNameField(type: string, field: string): boolean {
  const [, noun] = /^(\w+)_(?:name|id|identifier)$/.exec(field) ?? [];
  return noun ? type.endsWith(`_${noun}`) : ["name", "identifier"].includes(field);
}

/** An external id that a resource does not set is made up by the third party that will assume the role. */
export function kindOfComputed(path: string): SymbolKind {
  return path.endsWith("external_id") ? "generated" : "unknown";
}

/** An attribute's value, or undefined when only the cloud knows it. `configured` gives the argument of that name. */
export function computedAttribute(
  instance: TerraformInstance,
  name: string,
  configured: () => Value | undefined,
): Value | undefined {
  const schema = schemaOf(instance);
  const override = own(schema.overrides, name)?.(instance);
  if (override !== undefined && override !== null) return override;
  const value = configured();
  if (name === schema.generatedField) return value || generatedName(instance, name, schema);
  if (value !== undefined) return value;
  if (name === "project" && instance.type.startsWith("google_")) return instance.place("googleProject");
  if (name === "region" && /^(aws|google)_/.test(instance.type)) return instance.place("region");
  const attribute = own(schema.attributes, name);
  if (typeof attribute === "function") return attribute(instance);
  return attribute?.replace(/\{(\w+|#)\}/g, (_, part: string) => templatePart(instance, part));
}

function templatePart(instance: TerraformInstance, part: string): string {
  if (part === "account" || part === "partition") return instance.place(part);
  if (part === "dns_suffix") return dnsSuffixOf(instance.place("partition"));
  if (part === "project_number") return projectNumber(instance.place("googleProject"));
  return part === "#" ? instance.unknown("id", "generated") : instance.text(part);
}

function generatedName(instance: TerraformInstance, field: string, { nameFromImportId }: TerraformSchema): string {
  const id = instance.importId();
  if (!id) {
    const [prefix, rest] = [String(instance.given(`${field}_prefix`) ?? ""), instance.unknown(field, "generated")];
    return prefix + named(rest, { ...nameOfSymbol(rest), prefix });
  }
  return nameFromImportId?.(id) ?? (id.startsWith("arn:") ? id.slice(id.lastIndexOf(":") + 1) : id);
}
