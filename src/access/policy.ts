import { unique } from "./collections.ts";
import { asList, isObject, type Json, type JsonObject, stableJson } from "./json.ts";
import { isSymbol, lowerCase } from "./symbol.ts";

/** Principal type (`AWS`, `Service`, `Federated`, `CanonicalUser`) to identifiers. `"*"` reads as `{ AWS: ["*"] }`. */
export type Principals = Readonly<Record<string, readonly string[]>>;

export interface Condition {
  readonly operator: string;
  readonly key: string;
  readonly values: readonly string[];
}

/** A statement with every one-or-many element as a list. Any string may hold symbols. */
export interface Statement {
  readonly sid: string;
  readonly effect: string;
  readonly actions?: readonly string[];
  readonly notActions?: readonly string[];
  readonly resources?: readonly string[];
  readonly notResources?: readonly string[];
  readonly principals?: Principals;
  readonly notPrincipals?: Principals;
  readonly conditions: readonly Condition[];
}

export interface Policy {
  readonly version: string;
  readonly statements: readonly Statement[];
  /** What stands where a statement, or the whole document, should be: symbols, or text that is no policy. */
  readonly opaque: readonly Json[];
}

/** An entry's value for a document given as text or as an object. Text that is not JSON stays text. */
export function documentValue(document: Json): Json {
  if (typeof document !== "string") return document;
  try {
    return JSON.parse(document) as Json;
  } catch {
    return document.trim();
  }
}

/** Reads whatever can be read. Judging whether the cloud would accept the document is a separate job. */
export function parsePolicy(document: Json): Policy {
  if (!isObject(document)) return { version: "", statements: [], opaque: [document] };
  const items = asList(document.Statement);
  return {
    version: String(document.Version ?? "2008-10-17"),
    statements: items.filter(isReadable).map(parseStatement),
    opaque: items.filter((item) => !isReadable(item)),
  };
}

function isReadable(item: Json): item is JsonObject {
  return isObject(item) && !isSymbol(item.Condition);
}

function parseStatement(statement: JsonObject): Statement {
  return {
    sid: String(statement.Sid ?? ""),
    effect: String(statement.Effect ?? ""),
    actions: strings(statement.Action),
    notActions: strings(statement.NotAction),
    resources: strings(statement.Resource),
    notResources: strings(statement.NotResource),
    principals: parsePrincipals(statement.Principal),
    notPrincipals: parsePrincipals(statement.NotPrincipal),
    conditions: Object.entries(isObject(statement.Condition) ? statement.Condition : {}).flatMap(([operator, tests]) =>
      Object.entries(isObject(tests) ? tests : { "": tests }).map(([key, values]) => ({
        operator,
        key,
        values: strings(values) ?? [],
      })),
    ),
  };
}

function strings(value: Json | undefined): string[] | undefined {
  if (value === undefined || value === null) return undefined;
  return asList(value).map((item) => (typeof item === "object" ? stableJson(item) : String(item)));
}

function parsePrincipals(value: Json | undefined): Principals | undefined {
  if (value === undefined || value === null) return undefined;
  const byType = isObject(value) ? value : { AWS: value };
  return Object.fromEntries(Object.entries(byType).map(([type, ids]) => [type, strings(ids) ?? []]));
}

/** AWS stores a bare account id as that account's root ARN; both read as the id. */
export function canonicalPrincipal(id: string): string {
  return /^arn:[^:]*:iam::([^:]+):root$/.exec(id)?.[1] ?? id;
}

/** Equal for two documents that differ only in order, spelling of lists, case of actions, or how AWS rewrites them. */
export function canonicalPolicy(document: Json): string {
  const { version, statements, opaque } = parsePolicy(document);
  return JSON.stringify([version, sorted(statements.map(canonicalStatement)), sorted(opaque.map(stableJson))]);
}

export function canonicalStatement(statement: Statement): string {
  const principals = (byType: Principals | undefined) =>
    byType &&
    sorted(Object.entries(byType).flatMap(([type, ids]) => ids.map((id) => `${type} ${canonicalPrincipal(id)}`)));
  return JSON.stringify([
    statement.sid,
    statement.effect,
    sorted(statement.actions?.map(lowerCase)),
    sorted(statement.notActions?.map(lowerCase)),
    sorted(statement.resources),
    sorted(statement.notResources),
    principals(statement.principals),
    principals(statement.notPrincipals),
    sorted(statement.conditions.map((c) => JSON.stringify([c.operator, lowerCase(c.key), sorted(c.values)]))),
  ]);
}

function sorted(items: readonly string[] | undefined): string[] | undefined {
  return items && unique(items).sort();
}

/** Whether `before` allows something, by the letter, that `after` does not. Wildcards are not expanded. */
export function losesAccess(before: Json, after: Json): boolean {
  const kept = new Set(allowances(after));
  return allowances(before).some((allowance) => !kept.has(allowance));
}

function allowances(document: Json): string[] {
  const { statements, opaque } = parsePolicy(document);
  const each = <T>(items: readonly T[] | undefined) => items?.map((item) => [item]) ?? [undefined];
  const single = statements
    .filter(({ effect }) => effect !== "Deny")
    .flatMap((statement) => {
      const principals = Object.entries(statement.principals ?? {}).flatMap(([type, ids]) =>
        ids.map((id) => ({ [type]: [id] })),
      );
      return each(statement.actions).flatMap((actions) =>
        each(statement.resources).flatMap((resources) =>
          (principals.length > 0 ? principals : [undefined]).map((principals) =>
            canonicalStatement({ ...statement, sid: "", actions, resources, principals }),
          ),
        ),
      );
    });
  return [...single, ...opaque.map(stableJson)];
}
