import type { RuleResult } from "../core/rule.ts";
import { checkLosses } from "../rules/collateral/losses.ts";
import { checkRecreatedPrincipals } from "../rules/collateral/recreated-principals.ts";
import { ACTOR_QUESTIONS, QUESTIONS } from "../rules/index.ts";
import { checkBlockedEdits } from "../rules/ineffective/blocked-edits.ts";
import { checkFailures } from "../rules/invalid/failures.ts";
import { checkLeftovers } from "../rules/non-detaching/leftovers.ts";
import { checkCompetingWriters } from "../rules/perpetual-diff/competing-writers.ts";
import { checkReadBack } from "../rules/perpetual-diff/read-back.ts";
import { checkMisspeltFields } from "../rules/undecided/misspelt-fields.ts";
import { checkUnknownValues } from "../rules/undecided/unknown-values.ts";
import { cleanupScene } from "./cleanup-context.ts";
import type { SimulationResult } from "./simulate/simulate.ts";

/** About what the tools do. `QUESTIONS` are about what the resulting access means, and need only the scene. */
const TOOL_QUESTIONS: readonly ((result: SimulationResult) => RuleResult)[] = [
  checkLeftovers,
  checkBlockedEdits,
  checkLosses,
  checkRecreatedPrincipals,
  checkCompetingWriters,
  checkReadBack,
  checkFailures,
  checkUnknownValues,
  checkMisspeltFields,
];

export async function runRules(result: SimulationResult): Promise<Required<RuleResult>> {
  const cleanup = cleanupScene(result);
  const answers = [
    ...TOOL_QUESTIONS.map((question) => question(result)),
    ...(await Promise.all(QUESTIONS.map((question) => question(result.context)))),
    ...(cleanup?.actors.length ? await Promise.all(ACTOR_QUESTIONS.map((question) => question(cleanup))) : []),
  ];
  return {
    violations: answers.flatMap(({ violations = [] }) => violations),
    undecided: answers.flatMap(({ undecided = [] }) => undecided),
    assumptions: answers.flatMap(({ assumptions = [] }) => assumptions),
  };
}
