import { unique } from "../core/collections.ts";
import { asList, isObject, type Json, type JsonObject, stableJson } from "../core/json.ts";
import type { DocumentForm, DocumentKind } from "../core/kind.ts";
import { hasSymbol, isSymbol, lowerCase, symbol, withFacts } from "../core/symbol.ts";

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
  /**
   * What stands where a statement, or the whole document, should be: symbols, text that is no policy, or a statement
   * whose effect, conditions or element names are unknown.
   */
  readonly opaque: readonly Json[];
}

/** Reads whatever can be read. It does not validate. */
export function parsePolicy(document: Json): Policy {
  if (!isObject(document)) return { version: "", statements: [], opaque: [document] };
  const items = asList(document.Statement);
  const unnamed = Object.entries(document).filter(([key]) => hasSymbol(key));
  return {
    version: String(document.Version ?? "2008-10-17"),
    statements: items.filter(isReadable).map(parseStatement),
    opaque: [...items.filter((item) => !isReadable(item)), ...unnamed],
  };
}

function isReadable(item: Json): item is JsonObject {
  return isObject(item) && !isSymbol(item.Condition) && !hasSymbol(item.Effect) && !hasSymbol(Object.keys(item));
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

/** For the definition of an entry kind whose value is an IAM policy. */
export function policyDocument(form: DocumentForm): DocumentKind {
  return { ...form, canonicalise: canonicalPolicy };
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

/** What `before` allows and `after` does not, without expanding wildcards: one statement for each action, resource and principal. */
export function lostAllowances(before: Json, after: Json): Statement[] {
  const kept = new Set(allowances(after).map(canonicalStatement));
  return allowances(before).filter((allowance) => !kept.has(canonicalStatement(allowance)));
}

/** Whether `after` drops an allowance or adds a denial. Wildcards are not expanded. */
export function losesAccess(before: Json, after: Json): boolean {
  const [old, next] = [parsePolicy(before), parsePolicy(after)];
  const denials = ({ statements }: Policy) =>
    statements
      .filter(({ effect }) => effect === "Deny")
      .map((statement) => canonicalStatement({ ...statement, sid: "" }));
  const lacks = (all: readonly string[], some: readonly string[]) => some.some((item) => !all.includes(item));
  return (
    lacks(denials(old), denials(next)) ||
    lacks(next.opaque.map(stableJson), old.opaque.map(stableJson)) ||
    lostAllowances(before, after).length > 0
  );
}

function allowances(document: Json): Statement[] {
  const each = <T>(items: readonly T[] | undefined) => items?.map((item) => [item]) ?? [undefined];
  return parsePolicy(document)
    .statements.filter(({ effect }) => effect !== "Deny")
    .flatMap((statement) => {
      const named = Object.entries(statement.principals ?? {}).flatMap(([type, ids]) =>
        ids.map((id) => ({ [type]: [id] })),
      );
      return each(statement.actions).flatMap((actions) =>
        each(statement.resources).flatMap((resources) =>
          (named.length > 0 ? named : [undefined]).map((principals) => ({
            ...statement,
            sid: "",
            actions,
            resources,
            principals,
          })),
        ),
      );
    });
}

/** What stands for a policy that is past a limit on work. Equal documents give the same symbol. */
export function tooLargePolicy(document: Json = null): string {
  return withFacts(symbol("a policy too large to analyse", document), { isTooLarge: true });
}
