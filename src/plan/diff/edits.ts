import type { Claim } from "../../core/claim.ts";
import { unique } from "../../core/collections.ts";
import { canonicalValue, keyOf } from "../../core/entry.ts";
import { isObject, type Json, type JsonObject, stableJson } from "../../core/json.ts";
import type { Resource } from "../../core/resource.ts";
import { hasUnknown, isSymbol, mayEqual } from "../../core/symbol.ts";
import { claimsOf, type Declaration, isSettingEdited } from "../../tools/claims.ts";

/** Equal for claims that ask the same of the cloud, however they are spelled. */
export function signature(claims: readonly Claim[]): string {
  const parts = claims.flatMap(({ wants, owns = [], spares = [], unset, writeOnly, perpetualDiff, comparison }) => [
    ...wants.map((entry) => `wants ${keyOf(entry)} ${canonicalValue(entry)}`),
    ...(unset ? [] : owns).map((scope) => `owns ${keyOf(scope)} ${writeOnly}`),
    ...spares.map((slot) => `spares ${keyOf(slot)}`),
    perpetualDiff?.reason ?? "",
    comparison?.key ?? "",
  ]);
  return unique(parts).sort().join("\n");
}

/**
 * The fields among these that the tool sees as edited. Writing the same value another way is not an edit, and nor is
 * dropping a field whose value the cloud then keeps.
 */
export function editedFields(base: Resource, head: Resource, among: readonly string[]): string[] {
  const [before, after] = [claimsOf(base), claimsOf(head)];
  return among.filter((field) => {
    if (stableJson(base.fields[field]) === stableJson(head.fields[field])) return false;
    const isEdit = isSettingEdited(base, head, field);
    if (isEdit !== undefined) return isEdit !== false;
    const stays = before.claims.some((claim) => claim.field === field && claim.staysWhenOmitted);
    if (stays && head.fields[field] === undefined) return false;
    if (!before.read.has(field) && !after.read.has(field))
      return !sameIgnoringCase(base.fields[field], head.fields[field]);
    const unedited = claimsOf(withFieldsOf(head, base, [field]));
    return signature(unedited.claims) !== signature(after.claims) || parentKey(unedited) !== parentKey(after);
  });
}

function parentKey({ parent }: Declaration): string {
  return parent ? stableJson(parent.scopes.map(keyOf)) : "";
}

/** The edited fields among these that may be no edit: an unknown value may be what it was, or the type cannot tell. */
export function possiblyUneditedFields(base: Resource, head: Resource, among: readonly string[]): string[] {
  return editedFields(base, head, among).filter((field) => {
    if (isSettingEdited(base, head, field) === "maybe") return true;
    const values = [base.fields[field] ?? null, head.fields[field] ?? null] as const;
    return hasUnknown(values) && (values.some(isSymbol) || mayEqual(stableJson(values[0]), stableJson(values[1])));
  });
}

/** For fields such as a bucket's location, which the provider fills in when unset and compares without case. */
function sameIgnoringCase(a: Json | undefined, b: Json | undefined): boolean {
  return a === undefined || b === undefined || stableJson(a).toLowerCase() === stableJson(b).toLowerCase();
}

/** `resource` with the values that `source` has at these dotted paths. */
export function withFieldsOf(resource: Resource, source: Pick<Resource, "fields">, paths: readonly string[]): Resource {
  if (paths.length === 0) return resource;
  const copy = (into: JsonObject, from: JsonObject, path: string): JsonObject => {
    const [name = "", ...deeper] = path.split(".");
    const [own, other] = [into[name], from[name]];
    const nested =
      deeper.length > 0 && isObject(own) ? copy(own, isObject(other) ? other : {}, deeper.join(".")) : other;
    const others = Object.entries(into).filter(([key]) => key !== name);
    return Object.fromEntries(nested === undefined ? others : [...others, [name, nested]]);
  };
  return { ...resource, fields: paths.reduce((fields, path) => copy(fields, source.fields, path), resource.fields) };
}
