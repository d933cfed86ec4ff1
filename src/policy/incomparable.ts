/**
 * A gain and a loss that differ only in symbols may be one unchanged permission. When `s3:GetObject` moves from `${var.a}`
 * to `${var.b}`, neither is claimed.
 */
import { groupBy } from "../core/collections.ts";
import { hasSymbol, lowerCase, mayEqual } from "../core/symbol.ts";
import type { PatternSet, Permission } from "./permission.ts";

function isSymbolic({ principal, action, resource, conditions }: Permission): boolean {
  return hasSymbol(JSON.stringify([principal, action, resource, conditions]));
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

/** Whether the two could be one permission once their symbols have values. */
export function mayBeSame(a: Permission, b: Permission): boolean {
  const within = (left: Permission, right: Permission) =>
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

/** The permissions on either side that may be the same as one on the other. */
export function incomparable(gains: readonly Permission[], losses: readonly Permission[]): Set<Permission> {
  const found = new Set<Permission>();
  if (gains.length === 0 || losses.length === 0) return found;
  for (const [side, other] of [
    [gains, losses],
    [losses, gains],
  ] as const) {
    const byAction = groupBy(other, ({ action }) => action.pattern);
    for (const permission of side.filter(isSymbolic)) {
      const candidates = hasSymbol(permission.action.pattern) ? other : (byAction.get(permission.action.pattern) ?? []);
      for (const candidate of candidates) if (mayBeSame(permission, candidate)) found.add(permission).add(candidate);
    }
  }
  return found;
}
