import { unique } from "./collections.ts";
import type { RuleResult } from "./rule.ts";
import type { RuleId } from "./rule-ids.ts";

export function combined<Id extends RuleId>(results: readonly RuleResult<Id>[]): Required<RuleResult<Id>> {
  return {
    violations: results.flatMap(({ violations = [] }) => violations),
    undecided: results.flatMap(({ undecided = [] }) => undecided),
    assumptions: unique(results.flatMap(({ assumptions = [] }) => assumptions)),
  };
}
