import type { Claim } from "../../../core/claim.ts";
import { unique } from "../../../core/collections.ts";
import type { Entry } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import { asList, isObject, type Json, stableJson } from "../../../core/json.ts";
import { GOOGLE } from "../../../core/places.ts";
import { hasSymbol } from "../../../core/symbol.ts";
import { code, lastPart } from "../../../core/text.ts";
import { exclusive, replacedBy } from "../../dialects/terraform.ts";
import type { TerraformType } from "../../dialects/terraform-schema.ts";
import { AUTHORIZED, accessScope, DATASET, datasetObject, isAuthorized } from "../bigquery/model.ts";
import { binding, bindingKind, bucketObject, conditionKey, namesInPath, PUBLIC_MEMBERS } from "../model.ts";
import { ownTeams } from "../storage/own-teams.ts";

type Authority = "policy" | "binding" | "member";

interface Grant {
  readonly role: string;
  readonly member: string;
  readonly condition: string;
}

/** Every other field of such a resource is part of its target's name. */
const NOT_THE_TARGET = [
  "role",
  "member",
  "members",
  "condition",
  "policy_data",
  "etag",
  "id",
  "deletion_policy",
  "timeouts",
];
/** The last three are BigQuery's names for a project's teams. */
const UNTYPED_MEMBERS = [...PUBLIC_MEMBERS, "projectOwners", "projectWriters", "projectReaders"];
const LOCATION_FIELDS = ["location", "region", "zone"];
/** The targets whose names need no project, and the field that has the name. */
export const GLOBAL_TARGETS: ReadonlyMap<string, string> = new Map([
  ["project", "project"],
  ["folder", "folder"],
  ["organization", "org_id"],
  ["billing_account", "billing_account_id"],
  ["service_account", "service_account_id"],
]);

export function datasetOf(fields: Fields): string {
  return datasetObject(fields.text("project") || fields.destination.googleProject, fields.required("dataset_id"));
}

/** A target is named by its parts or by one `projects/P/locations/L/things/T` path. Both give `P/L/T`. */
function targetObject(fields: Fields, type: string): string {
  if (type === "storage_bucket") return bucketObject(fields.required("bucket"));
  if (type === DATASET) return datasetOf(fields);
  const global = GLOBAL_TARGETS.get(type);
  if (global) {
    const name =
      type === "project" ? (fields.text(global) ?? fields.destination.googleProject) : fields.required(global);
    return `${type}/${lastPart(name)}`;
  }
  const texts = (names: string[]) => names.flatMap((name) => fields.text(name) ?? []);
  const names = texts(
    fields.names.filter((name) => ![...NOT_THE_TARGET, ...LOCATION_FIELDS, "project"].includes(name)).sort(),
  );
  const isPath = (name: string) => name.startsWith("projects/");
  const inPaths = names.filter(isPath).flatMap(namesInPath);
  const parents =
    inPaths.length > 0
      ? inPaths
      : [fields.text("project") ?? fields.destination.googleProject, ...texts(LOCATION_FIELDS)];
  return `${type}/${unique([...parents, ...names.filter((name) => !isPath(name))]).join("/")}`;
}

/** A dataset's IAM resources write `allUsers` and federated members after this prefix. */
const withoutDatasetPrefix = (member: string) => member.replace(/^iamMember:/, "");

export function bindings(fields: Fields, field: string, on: string, grants: readonly Grant[]): Entry[] {
  const members = grants.map(({ member }) => member);
  const refused = members.find(
    (member) =>
      member.startsWith("deleted:") || !(member.includes(":") || hasSymbol(member) || UNTYPED_MEMBERS.includes(member)),
  );
  if (refused !== undefined) {
    fields.refuse(
      field,
      `has ${code(refused)}, which Google does not take as a member`,
      "Name a live principal with its type, as in `group:ADDRESS`.",
    );
  }
  const local = bindingKind(on) === "bucket-binding" ? ownTeams(fields.destination, members) : withoutDatasetPrefix;
  return grants.map(({ role, member, condition }) => binding(on, role, local(member), condition));
}

function policyGrants(fields: Fields): Grant[] {
  const policy = fields.document("policy_data");
  if (!isObject(policy) && !hasSymbol(policy)) fields.refuse("policy_data", "is not a JSON object", "Fix its syntax.");
  return grantsIn(isObject(policy) ? asList(policy.bindings) : [policy].filter(hasSymbol));
}

/** `listed` are the bindings of a policy. */
export function grantsIn(listed: readonly Json[]): Grant[] {
  const text = (value: Json | undefined) => (typeof value === "string" ? value : stableJson(value ?? null));
  return listed.flatMap((item): Grant[] => {
    if (!isObject(item)) return [{ role: text(item), member: text(item), condition: "" }];
    return asList(item.members).map((member) => ({
      role: text(item.role),
      member: text(member),
      condition: conditionKey(item.condition),
    }));
  });
}

function roleAndCondition(fields: Fields): Omit<Grant, "member"> {
  const condition: Json | undefined = asList(fields.raw("condition"))[0];
  return { role: fields.required("role"), condition: conditionKey(condition) };
}

export function memberClaim(fields: Fields, on: string): Claim {
  const grant = { ...roleAndCondition(fields), member: fields.required("member") };
  return { field: "member", wants: bindings(fields, "member", on, [grant]) };
}

const CLAIMS: Readonly<Record<Authority, (fields: Fields, on: string) => Claim>> = {
  policy(fields, on) {
    const wants = bindings(fields, "policy_data", on, policyGrants(fields));
    return exclusive("policy_data", { kind: bindingKind(on), place: GOOGLE, on, item: [] }, wants);
  },
  binding(fields, on) {
    const { role, condition } = roleAndCondition(fields);
    const grants = fields.requiredTexts("members").map((member) => ({ role, member, condition }));
    const scope = { kind: bindingKind(on), place: GOOGLE, on, item: [role, condition] };
    return exclusive("members", scope, bindings(fields, "members", on, grants));
  },
  member: memberClaim,
};

const REPLACING: Readonly<Record<Authority, readonly string[]>> = {
  policy: [],
  binding: ["role", "condition"],
  member: ["role", "condition", "member"],
};

/** The provider reads a dataset's list without its authorized views, and so drops them whenever it writes the list back. */
function droppingAuthorized(claim: Claim, on: string): Claim[] {
  return [
    { ...claim, sparesAlso: isAuthorized },
    { field: claim.field, wants: claim.wants, owns: [accessScope(on, AUTHORIZED)], writeOnly: true },
  ];
}

export function googleIamType(target: string, authority: Authority): TerraformType {
  // Other targets have names of many fields. An edit of one moves every entry, which comes to a replacement too.
  const nameField = target === "storage_bucket" ? "bucket" : GLOBAL_TARGETS.get(target);
  return {
    basis: target === "storage_bucket" ? "observed" : undefined,
    blocks: ["condition"],
    edits: replacedBy(
      ...REPLACING[authority],
      ...(nameField ? [nameField] : []),
      ...(target === DATASET ? ["dataset_id", "project"] : []),
    ),
    // One request sets the whole policy, so an update has no moment at which only the removals are made.
    grantsFirst: true,
    claims(fields) {
      const on = targetObject(fields, target);
      const claim = CLAIMS[authority](fields, on);
      return target === DATASET ? droppingAuthorized(claim, on) : [claim];
    },
  };
}
