import type { Rule, RuleResult } from "../core/rule.ts";
import { cleanupScene } from "./cleanup-context.ts";
import type { SimulationResult } from "./simulate/simulate.ts";

export type Rules = readonly Rule<SimulationResult>[];

export async function runRules(rules: Rules, result: SimulationResult): Promise<Required<RuleResult>> {
  const cleanup = cleanupScene(result);
  const answers = await Promise.all([
    ...rules.map((rule) => rule.check(result)),
    ...(cleanup?.actors.length
      ? rules
          .filter(({ aboutActors }) => aboutActors)
          .map((rule) => rule.check({ ...result, ...cleanup, context: cleanup }))
      : []),
  ]);
  return {
    violations: answers.flatMap(({ violations = [] }) => violations),
    undecided: answers.flatMap(({ undecided = [] }) => undecided),
    assumptions: answers.flatMap(({ assumptions = [] }) => assumptions),
  };
}
