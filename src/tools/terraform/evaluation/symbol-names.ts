/** What people call the attributes that only Terraform's state or the cloud knows. See core/symbol-names.ts. */
import { asList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { isSymbol } from "../../../core/symbol.ts";
import { nameOfSymbol, type SymbolName } from "../../../core/symbol-names.ts";

/** The attributes that stand for the object itself. */
const IDENTITY = /^(|arns?|ids?|names?|key_id|email|member|bucket|self_link)$/;
/** Names that say nothing without their module's. */
const GENERIC = /^(this|main|default)(\[|$)/;
const ADDRESS = /^(?:module\.([\w-]+(?:\[.*?\])?)\.)*([\w-]+)\.(.+)$/s;
const OUTPUTS = /^(terraform_remote_state\.outputs|tfe_outputs\.(nonsensitive_)?values)$/;
/** The argument that best says what a data source looks up: the first that matches. */
const LOOKUP_ARGUMENTS = [
  /^name_regex$/,
  /^(name|attribute_value)$/,
  /^(workspace|key|prefix)$/,
  /_name$/,
  /^(bucket|url|arn)$|_id$/,
];

/** `aws_iam_role` gives "role", and `google_service_account` "service account". */
function nounOf(type: string): string {
  return type.replace(/^(aws|google)_((iam|kms|organizations|s3|sqs|sns|storage)_)?/, "").replaceAll("_", " ");
}

export function attributeName(address: string, attribute: string): SymbolName {
  const [, module, type = "", own = address] = ADDRESS.exec(address) ?? [];
  const detail = attribute ? `${address}.${attribute}` : address;
  if (type === "module") return { noun: "module output", name: attribute ? `${own}.${attribute}` : own, detail };
  const name = !module || !GENERIC.test(own) ? own : own.includes("[") ? `${module}.${own}` : module;
  if (!IDENTITY.test(attribute)) return { name: `${name}.${attribute}`, detail };
  return { noun: `the ${nounOf(type)}`, name, inline: attribute === "arn" ? `ARN of ${name}` : name, detail };
}

/** A data source is named by what it asks for, or by its `label` where that would repeat the name of another look-up. */
export function lookupName(
  type: string,
  label: string,
  attribute: string,
  given: JsonObject,
  isSecret: (text: string) => boolean,
): SymbolName {
  // The identity store's data sources hold the name two blocks down.
  const identifier = firstBlock(firstBlock(given.alternate_identifier).unique_attribute ?? given.filter);
  const texts = Object.entries({
    ...given,
    ...objectIn(given.config),
    attribute_value: identifier.attribute_value,
  }).flatMap(([argument, value]) =>
    typeof value === "string" && value !== "" && !isSecret(value) ? [{ argument, value }] : [],
  );
  const [main] = LOOKUP_ARGUMENTS.flatMap((pattern) => texts.filter(({ argument }) => pattern.test(argument)));
  if (OUTPUTS.test(`${type}.${attribute}`))
    return { noun: "remote outputs", name: main?.value ?? type, memberNoun: "remote output" };
  const what = IDENTITY.test(attribute) ? nounOf(type) : `${attribute.replace(/[\W_]+/g, " ")} of ${nounOf(type)}`;
  if (!main) return { name: what, detail: attribute };
  return main.argument === "name_regex"
    ? { noun: `${what} matching`, name: main.value.replace(/^\^|\$$/g, "").replace(/\.[*+]/g, "*"), detail: attribute }
    : { noun: what, name: isLookedUp(main.value) ? label : main.value, detail: attribute };
}

function isLookedUp(value: string): boolean {
  const name = isSymbol(value) ? nameOfSymbol(value) : undefined;
  return name?.noun !== undefined && name.inline === undefined;
}

function firstBlock(value: Json | undefined): JsonObject {
  return objectIn(asList(value)[0]);
}

function objectIn(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}
