/**
 * Exact sets of requests, and what a statement leaves of one. A region is a permission with parts cut out. Taking
 * `Allow s3:GetObject on logs/*` from `s3:* on *` leaves two: `s3:*` but `GetObject` on `*`, and `GetObject` on `*` but `logs/*`.
 *
 * A symbol equals only itself here. `compare.ts` afterwards withdraws what depends on its value.
 */
import { groupBy, unique } from "../core/collections.ts";
import { hasSymbol, lowerCase } from "../core/symbol.ts";
import { parseArn } from "./arn.ts";
import { splitAction } from "./catalogue.ts";
import { excludes, implies, opposite } from "./conditions.ts";
import type { Condition, Statement } from "./document.ts";
import { type Axis, alternatives, type PatternSet, type Permission, patternSetsOf } from "./permission.ts";
import { contains, hasWildcard, intersect, TooComplexError } from "./wildcard.ts";

/** What `pattern` matches, less what `except` and `kept` do. */
export interface Range extends PatternSet {
  /** Cut out because both sides of a change allow it. `except` is cut out because this side does not. */
  readonly kept?: readonly string[];
  /** The patterns that it is the overlap of, where nobody wrote it as it stands. */
  readonly from?: readonly string[];
}

export interface Region extends Permission {
  readonly principal: Range;
  readonly action: Range;
  readonly resource: Range;
  /** Requests that meet all the conditions of one of these lists are cut out, because this side denies them. */
  readonly unless?: readonly (readonly Condition[])[];
  /** Likewise, because both sides allow them. */
  readonly keptWhen?: readonly (readonly Condition[])[];
}

/** Why a part is cut out. */
export type Cut = "except" | "kept";

const AXES = ["action", "resource", "principal"] as const;
const MOST_STEPS = 3_000_000;

interface Algebra {
  within(outer: string, inner: string): boolean;
  /** Patterns that together match just what both do. */
  overlap(a: string, b: string): string[];
}

function nested(within: Algebra["within"], partial: Algebra["overlap"] = () => []): Algebra {
  return { within, overlap: (a, b) => (within(b, a) ? [a] : within(a, b) ? [b] : partial(a, b)) };
}

const RESOURCES = nested(contains, intersect);
const ACTIONS = nested(
  (outer, inner) => contains(lowerCase(outer), lowerCase(inner)),
  (a, b) => intersect(lowerCase(a), lowerCase(b)),
);
const PRINCIPALS = nested((outer, inner) => outer === "*" || outer === inner);
const ACCOUNTS = nested((outer, inner) => PRINCIPALS.within(outer, inner) || outer === parseArn(inner)?.account);

function algebraOf(axis: Axis, { effect, resources, notPrincipals }: Statement): Algebra {
  if (axis !== "principal") return axis === "action" ? ACTIONS : RESOURCES;
  // Allowing an account in a resource policy only delegates to its IAM, and one in `NotPrincipal` exempts only its root.
  return notPrincipals || (effect === "Allow" && resources) ? PRINCIPALS : ACCOUNTS;
}

/** The one service that an action pattern lies in, or `*`. */
export function serviceOfPattern(pattern: string): string {
  const [prefix] = splitAction(pattern);
  return hasWildcard(prefix) || hasSymbol(prefix) ? "*" : prefix.toLowerCase();
}

const actionIndexes = new WeakMap<readonly string[], ReadonlyMap<string, readonly string[]>>();

/** Those of the actions that could overlap the pattern. AWS's policies list thousands, so they are indexed by service. */
function actionsNear(pattern: string, actions: readonly string[]): readonly string[] {
  const service = serviceOfPattern(pattern);
  if (service === "*" || actions.length < 8) return actions;
  const index = actionIndexes.get(actions) ?? groupBy(actions, serviceOfPattern);
  actionIndexes.set(actions, index);
  return [...(index.get(service) ?? []), ...(index.get("*") ?? [])];
}

/** Splits regions by statements. It counts its work, and throws `TooComplexError` past a fixed amount. */
export class Splitter {
  #steps = 0;

  /** The parts of the region that the statement applies to. */
  inside(region: Region, statement: Statement): Region[] {
    const parts = this.#split(region, statement, "except")?.inside() ?? [];
    return parts.flatMap((part) => withConditions(part, statement.conditions));
  }

  /** The parts of the regions that none of the statements applies to. */
  outside(regions: readonly Region[], statements: readonly Statement[], cut: Cut): Region[] {
    // Those without conditions go first, as they often leave nothing for the others to split.
    const ordered = statements.toSorted((a, b) => a.conditions.length - b.conditions.length);
    return ordered.reduce(
      (rest, statement) => rest.flatMap((region) => this.#outside(region, statement, cut)),
      [...regions],
    );
  }

  #outside(region: Region, statement: Statement, cut: Cut): Region[] {
    const split = this.#split(region, statement, cut);
    if (!split) return [region];
    const open = statement.conditions.filter((condition) => !implies(region.conditions, condition));
    if (open.length === 0) return split.outside();
    const list = cut === "kept" ? "keptWhen" : "unless";
    const failing = split
      .inside()
      .flatMap((part) => withConditions({ ...part, [list]: [...(part[list] ?? []), open] }));
    return [...split.outside(), ...failing];
  }

  /** By the statement's patterns alone. Undefined where it applies to none of the region. */
  #split(region: Region, statement: Statement, cut: Cut) {
    this.#spend(1);
    const halves: { axis: Axis; inside: Range[]; outside: Range[] }[] = [];
    for (const axis of AXES) {
      const half = this.#halve(region[axis], axis, statement, cut);
      if (half.inside.length === 0) return undefined;
      halves.push({ axis, ...half });
    }
    if (statement.conditions.some((condition) => excludes(region.conditions, condition))) return undefined;
    const along = (regions: Region[], axis: Axis, ranges: Range[]) => {
      this.#spend(regions.length * ranges.length * 10);
      return regions.flatMap((one) => ranges.map((range): Region => ({ ...one, [axis]: range })));
    };
    const insideOf = (count: number) =>
      halves.slice(0, count).reduce((regions, { axis, inside }) => along(regions, axis, inside), [region]);
    return {
      inside: () => insideOf(AXES.length),
      outside: () =>
        halves.flatMap(({ axis, outside }, index) => (outside.length > 0 ? along(insideOf(index), axis, outside) : [])),
    };
  }

  #halve(range: Range, axis: Axis, statement: Statement, cut: Cut): { inside: Range[]; outside: Range[] } {
    const { within, overlap } = algebraOf(axis, statement);
    const near = (pattern: string, patterns: readonly string[]) => {
      const found = axis === "action" ? actionsNear(pattern, patterns) : patterns;
      this.#spend(found.length);
      return found;
    };
    const narrowedTo = (pattern: string, other: string): Range[] => {
      const [except = [], kept = []] = [range.except, range.kept].map(
        (gaps) => gaps && near(pattern, gaps).filter((gap) => overlap(pattern, gap).length > 0),
      );
      if ([...except, ...kept].some((gap) => within(gap, pattern))) return [];
      if (pattern === range.pattern) return [range];
      const from = pattern === other ? undefined : unique([...(range.from ?? [range.pattern]), other]);
      return [
        { pattern, ...(except.length > 0 && { except }), ...(kept.length > 0 && { kept }), ...(from && { from }) },
      ];
    };

    const { patterns, isNegated } = patternSetsOf(statement, axis);
    const nearby = near(range.pattern, patterns);
    if (nearby.some((pattern) => within(pattern, range.pattern)))
      return isNegated ? { inside: [], outside: [range] } : { inside: [range], outside: [] };
    const overlaps = nearby
      .map((other) => ({ other, parts: overlap(range.pattern, other).flatMap((part) => narrowedTo(part, other)) }))
      .filter(({ parts }) => parts.length > 0);
    const listed = overlaps.flatMap(({ parts }) => parts);
    const gap = isNegated ? "except" : cut;
    const gaps = [...(range[gap] ?? []), ...overlaps.map(({ other }) => other)];
    const unlisted = [overlaps.length > 0 ? { ...range, [gap]: gaps } : range];
    return isNegated ? { inside: unlisted, outside: listed } : { inside: listed, outside: unlisted };
  }

  #spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MOST_STEPS) throw new TooComplexError();
  }
}

/** The region under more conditions, in its simplest form. Empty where they contradict each other. */
function withConditions(region: Region, added: readonly Condition[] = []): Region[] {
  return alternatives(added).flatMap((more) => {
    let { conditions } = region;
    for (const condition of more) {
      if (excludes(conditions, condition)) return [];
      if (!implies(conditions, condition))
        conditions = [...conditions.filter((old) => !implies([condition], old)), condition];
    }
    const [unless = [], keptWhen = []] = [region.unless, region.keptWhen].map((lists) =>
      lists
        ?.filter((list) => !list.some((condition) => excludes(conditions, condition)))
        .map((list) => list.filter((condition) => !implies(conditions, condition))),
    );
    const cuts = [...unless, ...keptWhen];
    if (cuts.some((list) => list.length === 0)) return [];
    // "Unless the caller is not `a`" is "when the caller is `a`".
    const negative = cuts.find(([first, second]) => first && !second && opposite(first));
    const without = (lists: Condition[][]) => lists.filter((list) => list !== negative);
    const simpler = { ...region, conditions, unless: without(unless), keptWhen: without(keptWhen) };
    return negative
      ? withConditions(
          simpler,
          negative.flatMap((condition) => opposite(condition) ?? []),
        )
      : [simpler];
  });
}

/** Whether the range holds the action, which has no wildcard. */
export function holdsAction({ pattern, except = [], kept = [] }: Range, action: string): boolean {
  const isIn = (outer: string) => ACTIONS.within(outer, action);
  return isIn(pattern) && !actionsNear(action, except).some(isIn) && !actionsNear(action, kept).some(isIn);
}
