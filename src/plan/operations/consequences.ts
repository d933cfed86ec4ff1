/** What the gates must know about each operation, as data: whose access it changes, and whether the cloud will take it. */
import { unique } from "../../core/collections.ts";
import { covers, keyOf, type Scope } from "../../core/entry.ts";
import type { Operation } from "../../core/operation.ts";
import type { RuleContext, Violation } from "../../core/rule.ts";
import { affectedBy } from "../../services/entries.ts";

export function withConsequences(
  operations: readonly Operation[],
  context: RuleContext,
  violations: readonly Violation[],
): Operation[] {
  const certain = violations.filter(
    ({ refused, severity = "error", cause }) => refused && severity === "error" && cause.mode === "manage",
  );
  return operations.map((operation) => {
    const { names, scopes = [] } = affectedBy(operation.entry, context);
    return {
      ...operation,
      principals: { names: unique(names), complete: scopes.every((scope) => context.isLive(scope)) },
      refusedBy: certain.find(({ refused }) => refused?.some((scope) => isRefusedIn(scope, operation)))?.rule,
    };
  });
}

/** A scope that is full still lets go of its entries. */
function isRefusedIn(scope: Scope, { action, entry }: Operation): boolean {
  return action === "put" ? covers(scope, entry) : action === "remove" && keyOf(scope) === keyOf(entry);
}

/** What to read in order to know everyone whose access Latchkey's own writes change. */
export function principalScopes(context: RuleContext): Scope[] {
  return context.writes
    .filter(({ cause }) => cause.mode === "manage")
    .flatMap(({ before, after }) => after ?? before ?? [])
    .flatMap((entry) => affectedBy(entry, context).scopes ?? []);
}
