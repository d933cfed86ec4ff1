import { COST } from "./limits.ts";
import type { Scope } from "./scope.ts";
import type { Member, Value } from "./value.ts";
import { measure } from "./value-stats.ts";

/** Where an expression is being evaluated. */
export interface Context {
  readonly scope: Scope;
  /** The innermost loop variable. */
  readonly binding: Binding | undefined;
  /** Set inside `try` and `can`. Errors must be raised at once there, so nothing is evaluated lazily. */
  readonly tryState: TryState | undefined;
}

export interface Binding {
  readonly name: string | undefined;
  readonly value: Member;
  readonly outer: Binding | undefined;
}

export interface TryState {
  /** Something was done to an unknown that might fail once it is known. */
  mayFail: boolean;
}

export function markMayFail({ tryState, scope }: Context): void {
  scope.budget.spend(COST.symbol);
  if (tryState) tryState.mayFail = true;
}

/** Charges the evaluation budget for a walk of the whole value. */
export function chargeForWalk(value: Value, { budget }: Scope): void {
  const { elements, characters } = measure(value);
  budget.spend(elements + characters * COST.character);
}
