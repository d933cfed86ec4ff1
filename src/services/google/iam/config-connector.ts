import { unique } from "../../../core/collections.ts";
import type { Entry } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import { asList } from "../../../core/json.ts";
import { GOOGLE } from "../../../core/places.ts";
import { mapLiteral } from "../../../core/symbol.ts";
import { code, lastPart } from "../../../core/text.ts";
import { configConnectorKind } from "../../dialects/config-connector.ts";
import { exclusive } from "../../dialects/terraform.ts";
import { bindingKind, bucketObject, namesInPath } from "../model.ts";
import { bindings, GLOBAL_TARGETS, grantsIn, memberClaim } from "./terraform.ts";

/** Terraform's name for each kind of target that is not the kind in snake case. Both tools then name one object alike. */
const TARGET_TYPES: ReadonlyMap<string, string> = new Map([
  ["IAMServiceAccount", "service_account"],
  ["RunService", "cloud_run_v2_service"],
  ["RunJob", "cloud_run_v2_job"],
]);

function targetType(kind: string): string {
  const snakeCase = (text: string) =>
    text
      .replace(/^(PubSub|BigQuery|SourceRepo|CloudFunctions)/, (product) => product.toLowerCase())
      .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, "_")
      .toLowerCase();
  return TARGET_TYPES.get(kind) ?? mapLiteral(kind, snakeCase);
}

/** The reader turns a reference by name into the `external` that it stands for, unless no object can have that name. */
function targetOf(fields: Fields): string {
  const [reference] = fields.blocks("resourceRef");
  if (!reference) return `resource/${fields.required("resourceRef")}`;
  const name = reference.has("external") ? undefined : reference.text("name");
  if (name) reference.refuse("name", `is ${code(name)}, and so names no Kubernetes object`, "Give it as `external`.");
  const [type, id] = [targetType(reference.required("kind")), name ?? reference.required("external")];
  const last = lastPart(id);
  if (type === "storage_bucket") return bucketObject(last);
  if (GLOBAL_TARGETS.has(type)) return `${type}/${last}`;
  return `${type}/${unique(id.startsWith("projects/") ? namesInPath(id) : id.split("/")).join("/")}`;
}

function listed(fields: Fields, on: string): Entry[] {
  return bindings(fields, "bindings", on, grantsIn(asList(fields.raw("bindings"))));
}

export const GOOGLE_IAM_CONFIG_CONNECTOR_KINDS = {
  ...configConnectorKind("IAMPolicyMember", {
    immutable: ["resourceRef", "role", "member", "condition"],
    claims: (fields) => [memberClaim(fields, targetOf(fields))],
  }),
  ...configConnectorKind("IAMPolicy", {
    immutable: ["resourceRef"],
    grantsFirst: true,
    claims(fields) {
      const on = targetOf(fields);
      return [exclusive("bindings", { kind: bindingKind(on), place: GOOGLE, on, item: [] }, listed(fields, on))];
    },
  }),
  // Its status records what it last applied, and it removes just that.
  ...configConnectorKind("IAMPartialPolicy", {
    immutable: ["resourceRef"],
    grantsFirst: true,
    claims: (fields) => [{ field: "bindings", wants: listed(fields, targetOf(fields)) }],
  }),
};
