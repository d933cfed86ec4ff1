import { unique } from "./collections.ts";
import type { RuleResult } from "./rule.ts";

export function combined(answers: readonly RuleResult[]): Required<RuleResult> {
  return {
    violations: answers.flatMap(({ violations = [] }) => violations),
    undecided: answers.flatMap(({ undecided = [] }) => undecided),
    assumptions: unique(answers.flatMap(({ assumptions = [] }) => assumptions)),
  };
}
