/**
 * Policies as sets. A statement is split into permissions of one principal, one action pattern and one resource pattern,
 * which can be compared however the statement was spelt. `Action: [a, b]` with `Resource: [x, y]` gives four.
 */
import { lowerCase } from "../core/symbol.ts";
import { parseArn } from "./arn.ts";
import { implies, isMatch } from "./conditions.ts";
import { type Condition, canonicalPrincipal, type Principals, type Statement } from "./document.ts";
import { contains, hasWildcard, mayOverlap } from "./wildcard.ts";

/** What a pattern matches. `except` comes from `NotAction` and its like, and then the pattern is `*`. */
export interface PatternSet {
  readonly pattern: string;
  readonly except?: readonly string[];
}

/** One principal, action and resource of a statement. A principal or resource that the statement lacks is `*`. */
export interface Permission {
  readonly principal: PatternSet;
  readonly action: PatternSet;
  readonly resource: PatternSet;
  readonly conditions: readonly Condition[];
}

export type Axis = "principal" | "action" | "resource";

const EVERYTHING: PatternSet = { pattern: "*" };
const MOST_ALTERNATIVES = 256;
const ACTIONS_PER_WILDCARD = 50;

const WITHIN: Record<Axis, (outer: string, inner: string) => boolean> = {
  principal: (outer, inner) => outer === "*" || outer === inner || outer === parseArn(inner)?.account,
  action: (outer, inner) => contains(lowerCase(outer), lowerCase(inner)),
  resource: contains,
};

function ranges(included: readonly string[] | undefined, except: readonly string[] | undefined): PatternSet[] {
  if (except) return [{ pattern: "*", except }];
  return included?.map((pattern) => ({ pattern })) ?? [EVERYTHING];
}

function ids(principals: Principals | undefined): string[] | undefined {
  return principals && Object.values(principals).flat().map(canonicalPrincipal);
}

interface Extent {
  readonly ranges: readonly PatternSet[];
  readonly patterns: readonly string[];
  /** The patterns again, so that the usual exact match needs no search. */
  readonly exact: ReadonlySet<string>;
  readonly broad: readonly PatternSet[];
}

const extents = new WeakMap<Statement, Record<Axis, Extent>>();

function extentsOf(statement: Statement): Record<Axis, Extent> {
  // Allowing an account in a resource policy only delegates to that account's IAM, so it does not cover allowing one of its roles.
  const delegates = statement.effect === "Allow" && statement.resources !== undefined;
  const extent = (axis: Axis, all: PatternSet[]): Extent => ({
    ranges: all,
    patterns: all.map(({ pattern }) => pattern),
    exact: new Set(all.filter(({ except }) => !except).map(({ pattern }) => folded(axis, pattern))),
    broad: all.filter(
      ({ pattern }) => hasWildcard(pattern) || (axis === "principal" && !delegates && !parseArn(pattern)),
    ),
  });
  const known = extents.get(statement) ?? {
    principal: extent("principal", ranges(ids(statement.principals), ids(statement.notPrincipals))),
    action: extent("action", ranges(statement.actions ?? [], statement.notActions)),
    resource: extent("resource", ranges(statement.resources, statement.notResources)),
  };
  extents.set(statement, known);
  return known;
}

/** The patterns that the statement lists on one axis, and whether it applies to all but those. */
export function patternSetsOf(statement: Statement, axis: Axis): { patterns: readonly string[]; isNegated: boolean } {
  const { ranges, patterns } = extentsOf(statement)[axis];
  const except = ranges[0]?.except;
  return { patterns: except ?? patterns, isNegated: except !== undefined };
}

function folded(axis: Axis, pattern: string): string {
  return axis === "action" ? lowerCase(pattern) : pattern;
}

/** A condition that lists values is met by any one of them, so each gives a permission of its own. */
export function alternatives(conditions: readonly Condition[]): Condition[][] {
  return conditions.reduce<Condition[][]>(
    (found, condition) => {
      const splits =
        isMatch(condition) &&
        !/^ForAllValues/i.test(condition.operator) &&
        found.length * condition.values.length <= MOST_ALTERNATIVES;
      const parts = splits ? condition.values.map((value) => ({ ...condition, values: [value] })) : [condition];
      return found.flatMap((others) => parts.map((part) => [...others, part]));
    },
    [[]],
  );
}

/** Roughly how many permissions the statement gives once its wildcards are expanded, without making them. */
export function countPermissions(statement: Statement): number {
  const { principal, action, resource } = extentsOf(statement);
  const actions = action.ranges.length + action.broad.length * ACTIONS_PER_WILDCARD;
  return principal.ranges.length * actions * resource.ranges.length * alternatives(statement.conditions).length;
}

export function permissionsOf(statement: Statement): Permission[] {
  const extent = extentsOf(statement);
  return alternatives(statement.conditions).flatMap((conditions) =>
    extent.principal.ranges.flatMap((principal) =>
      extent.action.ranges.flatMap((action) =>
        extent.resource.ranges.map((resource) => ({ principal, action, resource, conditions })),
      ),
    ),
  );
}

function rangeWithin(axis: Axis, outer: PatternSet, inner: PatternSet): boolean {
  if (!outer.except) return WITHIN[axis](outer.pattern, inner.pattern);
  return outer.except.every((gap) =>
    inner.except
      ? inner.except.some((wider) => WITHIN[axis](wider, gap))
      : !mayOverlap(folded(axis, gap), folded(axis, inner.pattern)),
  );
}

/** Whether the statement applies to every request that the permission does. */
export function covers(statement: Statement, permission: Permission): boolean {
  const extent = extentsOf(statement);
  const spans = (axis: Axis) =>
    extent[axis].exact.has(folded(axis, permission[axis].pattern)) ||
    extent[axis].broad.some((range) => rangeWithin(axis, range, permission[axis]));
  return (
    spans("action") &&
    spans("resource") &&
    spans("principal") &&
    statement.conditions.every((condition) => implies(permission.conditions, condition))
  );
}

/** The parts of the permission that the statement also applies to, where one pattern lies inside the other. */
export function intersection(statement: Statement, permission: Permission): Permission[] {
  const narrower = (axis: Axis) => {
    const all = extentsOf(statement)[axis].ranges;
    if (all.some((range) => rangeWithin(axis, range, permission[axis]))) return [permission[axis]];
    return all.filter((range) => rangeWithin(axis, permission[axis], range));
  };
  const actions = narrower("action");
  if (actions.length === 0) return [];
  const [resources, principals] = [narrower("resource"), narrower("principal")];
  const added = statement.conditions.filter((condition) => !implies(permission.conditions, condition));
  const conditions = [...permission.conditions, ...added];
  return principals.flatMap((principal) =>
    actions.flatMap((action) => resources.map((resource) => ({ principal, action, resource, conditions }))),
  );
}

/** Whether the statements allow all of the permission and do not deny all of it. */
export function allowsAll(statements: readonly Statement[], permission: Permission): boolean {
  const has = (effect: string) => statements.some((s) => s.effect === effect && covers(s, permission));
  return has("Allow") && !has("Deny");
}

/** What the statements allow, less whatever they deny outright. */
export function allowedPermissions(statements: readonly Statement[]): Permission[] {
  const denies = statements.filter(({ effect }) => effect === "Deny");
  return statements
    .filter(({ effect }) => effect === "Allow")
    .flatMap(permissionsOf)
    .filter((permission) => !denies.some((deny) => covers(deny, permission)));
}
