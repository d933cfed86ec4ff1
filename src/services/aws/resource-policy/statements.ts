/**
 * Access that AWS takes piece by piece, such as a Lambda permission or a KMS grant, is held as a policy with the
 * statements that it amounts to. The rules for policies then apply to it.
 */
import { uniqueBy } from "../../../core/collections.ts";
import { lastWrites } from "../../../core/declared.ts";
import { type Entry, isOpen, objectKey, type Scope, type Slot, sameValue } from "../../../core/entry.ts";
import type { Fields } from "../../../core/fields.ts";
import { asList, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import type { Kind } from "../../../core/kind.ts";
import { isAwsAccount } from "../../../core/places.ts";
import type { State } from "../../../core/state.ts";
import { isSymbol, literalParts } from "../../../core/symbol.ts";
import { formatArn, parseArn } from "../../../policy/arn.ts";
import { entryIn } from "../../dialects/terraform.ts";
import { acceptedWrites, isRefused, policyOf } from "../../documents.ts";
import type { NameLookup } from "../../operations.ts";
import type { PermissionSubject } from "../../permissions.ts";
import { resourcePolicySubject } from "./permissions.ts";

export function documentOf(...Statement: JsonObject[]): Json {
  return { Version: "2012-10-17", Statement };
}

/** An entry for each statement, by its id. What cannot be split stays whole, for the rules to report. */
export function splitStatements(scope: Scope & { on: string }, document: Json): Entry[] {
  const statements = isObject(document) ? asList(document.Statement) : [];
  if (statements.length === 0 || !statements.every(isObject))
    return [entryIn(scope, [isSymbol(document) ? String(document) : "1"], document)];
  return statements.map(({ Sid, ...statement }, index) =>
    entryIn(scope, [String(Sid || index + 1)], documentOf(statement)),
  );
}

/** The entries on one resource as its whole policy, in the slot of the first. */
export function joinStatements([first, ...others]: readonly Entry[]): Entry | undefined {
  if (!first || others.length === 0) return first;
  const Statement = [first, ...others].flatMap(({ value }) => (isObject(value) ? asList(value.Statement) : [value]));
  return { ...first, value: { Version: "2012-10-17", Statement } };
}

/** The `Principal` that AWS writes for an account id, an ARN, a service's host name or `*`. */
export function principalOf(id: string, partition: string): Json {
  if (id === "*") return id;
  if (isAwsAccount(id)) return { AWS: `arn:${partition}:iam::${id}:root` };
  return parseArn(id) || isSymbol(id) ? { AWS: id } : { Service: id };
}

export type ConditionRow = readonly [operator: string, key: string, value: Json | undefined];

/** A statement that allows, under those of the conditions that have a value. */
export function allow(Principal: Json, Action: Json, Resource: string, rows: readonly ConditionRow[] = []): JsonObject {
  const Condition: Record<string, JsonObject> = {};
  for (const [operator, key, value] of rows) if (value) Condition[operator] = { ...Condition[operator], [key]: value };
  return { Effect: "Allow", Principal, Action, Resource, ...(Object.keys(Condition).length > 0 && { Condition }) };
}

/** The ARN of something in the resource's own account and region. */
export function localArn({ destination }: Fields, service: string, resource: string): string {
  const { partition, region, account } = destination;
  return formatArn({ partition, service, region, account, resource });
}

/** An id that Terraform or AWS made up is that of the one live entry which says the same. */
export function generatedId(entry: Entry): NameLookup | undefined {
  const [name] = entry.item;
  const scope = { kind: entry.kind, place: entry.place, on: entry.on, item: [] };
  if (name === undefined || isOpen(scope)) return undefined;
  const resolve = (live: readonly Entry[]) => {
    const [prefix = ""] = literalParts(name);
    const ids = live
      .filter((other) => other.on === entry.on && sameValue(other, entry))
      .flatMap(({ item: [id] }) => (id?.startsWith(prefix) ? [id.slice(prefix.length)] : []));
    return ids.length === 1 ? ids[0] : undefined;
  };
  return { name, scope, resolve };
}

/** The statements on one resource are compared together, so that one which only gets a new id changes nothing. */
export function statementSubjects(
  context: Parameters<typeof resourcePolicySubject>[0],
  kind: Kind,
  options: Pick<PermissionSubject, "noun" | "actsOnObject">,
): PermissionSubject[] {
  const entriesOn = (state: State, slot: Slot) =>
    state.within({ ...slot, item: [] }).filter((entry) => !isRefused(entry));
  const whole = (state: State, slot: Slot) => {
    const policies = entriesOn(state, slot).map(policyOf);
    const [statements, opaque] = [policies.flatMap((one) => one.statements), policies.flatMap((one) => one.opaque)];
    return { version: "2012-10-17", statements, opaque };
  };
  const writes = lastWrites(acceptedWrites(context)).filter(({ slot }) => slot.kind === kind);
  return uniqueBy(writes, ({ slot }) => objectKey(slot)).map((write) => ({
    ...resourcePolicySubject(context, write, options, whole),
    sources: [context.before, context.after].flatMap((state) => entriesOn(state, write.slot)),
  }));
}
