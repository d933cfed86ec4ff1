import type { Json, JsonObject } from "../../../core/json.ts";
import { dnsSuffixOf } from "../../../core/places.ts";
import type { Destination } from "../../../core/resource.ts";
import { type SymbolKind, symbol } from "../../../core/symbol.ts";
import { fromJson } from "../../../hcl/json.ts";
import type { Value } from "../../../hcl/value.ts";
import { shortName } from "../../../policy/arn.ts";
import { TEMPLATES } from "./templates.ts";

/** One instance of a resource or data source, as the tables of this folder see it. */
export interface Subject {
  readonly type: string;
  readonly isData: boolean;
  /** An argument, as it is written. */
  given(name: string): Json | undefined;
  arguments(): JsonObject;
  /** An attribute, written or computed. */
  text(name: string): string;
  place(part: keyof Destination): string;
  /** The ARN of whoever applies it, if there is just one. */
  awsActor(): string | undefined;
  importId(): string | undefined;
  unknown(attribute: string, kind?: SymbolKind): string;
  /** Evaluates an expression of ours over `names`. */
  call(expression: string, names: JsonObject): Value;
}

const NAMED_IF_ABSENT =
  /^aws_(iam_(role|policy|(role|user|group)_policy|instance_profile)|kms_alias|sqs_queue|sns_topic|cloudwatch_(log_group|event_rule)|secretsmanager_secret|sfn_state_machine)$/;

/** The field that the provider makes up when it is left out, after `FIELD_prefix` if that is set. */
export function generatedField(type: string): string | undefined {
  if (type === "aws_s3_bucket") return "bucket";
  if (type === "aws_kms_key") return "id";
  return NAMED_IF_ABSENT.test(type) ? "name" : undefined;
}

/** Whether an argument names the resource itself: `name`, or `function_name` of `aws_lambda_function`. */
export function isNameField(type: string, field: string): boolean {
  const [, noun] = /^(\w+)_(?:name|id|identifier)$/.exec(field) ?? [];
  return noun ? type.endsWith(`_${noun}`) : ["name", "identifier"].includes(field);
}

/** What follows from a subject's arguments without asking the cloud. `configured` gives the argument of that name. */
export function computedAttribute(
  subject: Subject,
  name: string,
  configured: () => Value | undefined,
): Value | undefined {
  const { type, isData } = subject;
  const value = configured();
  // IAM drops the scheme, and the provider stores what IAM returns.
  if (type === "aws_iam_openid_connect_provider" && name === "url" && typeof value === "string")
    return value.replace(/^https:\/\//, "");
  if (!isData && name === generatedField(type)) return value || generatedName(subject, name);
  if (value !== undefined) return value;
  if (type === "terraform_data" && name === "output") return fromJson(subject.given("input") ?? null);
  if (/^random_(id|string|pet|uuid)$/.test(type)) return random(subject, name);
  if (type === "google_project" && name === "number") return projectNumber(subject.text("project_id"));
  if (name === "project" && type.startsWith("google_")) return subject.place("googleProject");
  if (name === "region" && /^(aws|google)_/.test(type)) return subject.place("region");
  const template = TEMPLATES.get(isData ? `data.${type}` : type)?.get(name);
  return template?.replace(/\{(\w+|#)\}/g, (_, part: string) => filled(subject, part));
}

function filled(subject: Subject, part: string): string {
  if (part === "account" || part === "partition") return subject.place(part);
  if (part === "dns_suffix") return dnsSuffixOf(subject.place("partition"));
  if (part === "project_number") return projectNumber(subject.place("googleProject"));
  return part === "#" ? subject.unknown("id", "generated") : subject.text(part);
}

function projectNumber(projectId: string): string {
  return symbol("project number", projectId);
}

function generatedName(subject: Subject, field: string): string {
  const imported = subject.importId();
  if (imported)
    return imported.startsWith("arn:") || subject.type.endsWith("_policy")
      ? importedName(subject.type, imported)
      : imported;
  return `${subject.given(`${field}_prefix`) ?? ""}${subject.unknown(field, "generated")}`;
}

/** Policies are imported by ARN, and inline policies as `HOLDER:NAME`. */
function importedName(type: string, id: string): string {
  return /^aws_(iam_policy|kms_key)$/.test(type) ? shortName(id) : id.slice(id.lastIndexOf(":") + 1);
}

/** Any change to its arguments makes a new value. */
function random(subject: Subject, name: string): string | undefined {
  if (!["id", "result", "hex", "dec", "b64_url", "b64_std"].includes(name)) return undefined;
  const prefix = subject.type === "random_id" && name !== "id" ? (subject.given("prefix") ?? "") : "";
  const label = `${subject.type}.${name}`;
  return `${prefix}${symbol(label, [subject.unknown(name), subject.arguments()], "generated")}`;
}
