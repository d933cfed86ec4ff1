import { COST } from "./limits.ts";
import type { Scope } from "./scope.ts";
import { survey } from "./survey.ts";
import type { Member, Value } from "./value.ts";

/** Where an expression is being evaluated. */
export interface Context {
  readonly scope: Scope;
  /** The innermost loop variable. */
  readonly binding: Binding | undefined;
  /** Set inside `try` and `can`, where a fault must show at once and so nothing is put off. */
  readonly trial: Trial | undefined;
}

export interface Binding {
  readonly name: string | undefined;
  readonly value: Member;
  readonly outer: Binding | undefined;
}

export interface Trial {
  /** Something was done to an unknown that might fail once it is known. */
  doubtful: boolean;
}

export function doubt({ trial, scope }: Context): void {
  scope.budget.spend(COST.symbol);
  if (trial) trial.doubtful = true;
}

/** Pays for a walk of the whole value. */
export function spendOn(value: Value, { budget }: Scope): void {
  const { elements, characters } = survey(value);
  budget.spend(elements + characters * COST.character);
}
