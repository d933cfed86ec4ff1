/**
 * A gain and a loss that differ only in symbols may be one unchanged permission. When `s3:GetObject` moves from `${var.a}`
 * to `${var.b}`, neither is claimed.
 */
import { groupBy } from "../core/collections.ts";
import { hasSymbol, lowerCase, mayEqual } from "../core/symbol.ts";
import type { PatternSet, Permit } from "./permit.ts";

function isSymbolic(permit: Permit): boolean {
  return hasSymbol(JSON.stringify(permit));
}

/** A symbol may stand for a whole list, so lists are compared as sets of what may be equal. */
function mayMatch(a: readonly string[], b: readonly string[]): boolean {
  const within = (left: readonly string[], right: readonly string[]) =>
    left.every((x) => right.some((y) => mayEqual(x, y)));
  return within(a, b) && within(b, a);
}

function mayBeSameRange(a: PatternSet, b: PatternSet): boolean {
  return mayEqual(a.pattern, b.pattern) && mayMatch(a.except ?? [], b.except ?? []);
}

/** Whether the two could be one permit once their symbols have values. */
export function mayBeSame(a: Permit, b: Permit): boolean {
  const within = (left: Permit, right: Permit) =>
    left.conditions.every((x) =>
      right.conditions.some(
        (y) =>
          x.operator === y.operator && mayEqual(lowerCase(x.key), lowerCase(y.key)) && mayMatch(x.values, y.values),
      ),
    );
  return (
    mayBeSameRange(a.action, b.action) &&
    mayBeSameRange(a.resource, b.resource) &&
    mayBeSameRange(a.principal, b.principal) &&
    within(a, b) &&
    within(b, a)
  );
}

/** The permits on either side that may be the same as one on the other. */
export function incomparable(gains: readonly Permit[], losses: readonly Permit[]): Set<Permit> {
  const found = new Set<Permit>();
  if (gains.length === 0 || losses.length === 0) return found;
  for (const [side, other] of [
    [gains, losses],
    [losses, gains],
  ] as const) {
    const byAction = groupBy(other, ({ action }) => action.pattern);
    for (const permit of side.filter(isSymbolic)) {
      const candidates = hasSymbol(permit.action.pattern) ? other : (byAction.get(permit.action.pattern) ?? []);
      for (const twin of candidates) if (mayBeSame(permit, twin)) found.add(permit).add(twin);
    }
  }
  return found;
}
