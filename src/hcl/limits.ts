import { HclLimitError } from "./errors.ts";

export const HCL_LIMITS = {
  sourceLength: { most: 8_000_000, of: "characters in one file" },
  nesting: { most: 128, of: "levels of nested blocks, expressions or values" },
  evaluationDepth: { most: 600, of: "expressions waiting on one another" },
  steps: { most: 10_000_000, of: "evaluation steps" },
  valueSize: { most: 1_000_000, of: "elements in one value" },
  textLength: { most: 8_000_000, of: "characters in one string" },
  patternLength: { most: 4_000, of: "characters in one regular expression or file pattern" },
} as const;

export type Limit = keyof typeof HCL_LIMITS;

export function limitError(limit: Limit): HclLimitError {
  const { most, of } = HCL_LIMITS[limit];
  return new HclLimitError(`This is past the limit of ${most.toLocaleString("en-US")} ${of}`);
}

export function checkLimit(limit: Limit, amount: number): void {
  if (amount > HCL_LIMITS[limit].most) throw limitError(limit);
}

/** What work costs, in steps, next to the one step of evaluating a node. */
export const COST = {
  characterSearched: 1 / 1024,
  characterPassed: 1 / 128,
  character: 1 / 8,
  turn: 3,
  member: 8,
  comparison: 20,
  unification: 30,
  symbol: 80,
  failure: 80,
} as const;

/** The work done so far. All scopes of one configuration share one budget. */
export class Budget {
  steps = 0;
  depth = 0;

  spend(steps: number): void {
    this.steps += steps;
    checkLimit("steps", this.steps);
  }
}
