import { groupBy } from "../core/collections.ts";
import { keyOf } from "../core/entry.ts";
import type { Rule, RuleResult, Violation, Write } from "../core/rule.ts";
import { causeOf } from "./diff/resource-change.ts";
import { replay } from "./simulate/applies.ts";
import { findLeftovers, findRemovableLeftovers } from "./simulate/leftovers.ts";
import type { SimulationResult } from "./simulate/simulate.ts";

export type Rules = readonly Rule<SimulationResult>[];

/** Runs every rule on the change, and those about actors also on the removals that `cleanup` makes after it. */
export async function runRules(rules: Rules, result: SimulationResult): Promise<Required<RuleResult>> {
  const cleanup = simulateCleanup(result);
  const results = await Promise.all([
    ...rules.map((rule) => rule.check(result)),
    ...(cleanup?.actors.length
      ? rules.filter(({ aboutActors }) => aboutActors).map((rule) => rule.check(cleanup))
      : []),
  ]);
  return {
    violations: withoutRepeats(results.flatMap(({ violations = [] }) => violations)),
    undecided: results.flatMap(({ undecided = [] }) => undecided),
    assumptions: results.flatMap(({ assumptions = [] }) => assumptions),
  };
}

function withoutRepeats(violations: readonly Violation[]): Violation[] {
  const byResource = groupBy(violations, ({ cause }) => cause.resource);
  return violations.filter(
    ({ yieldsTo, cause }) =>
      !yieldsTo ||
      !byResource.get(cause.resource)?.some((other) => other.rule === yieldsTo && other.cause.field === cause.field),
  );
}

/**
 * In `cleanup` mode Latchkey removes leftovers after the project's own tool has applied. That is a second change, with
 * Latchkey as its only actor, so its writes are in mode `manage`. Undefined when there is nothing to remove.
 */
export function simulateCleanup(result: SimulationResult): SimulationResult | undefined {
  const inCleanup = findLeftovers(result).filter(({ change }) => change.latest.project.mode === "cleanup");
  if (inCleanup.length === 0) return undefined;
  const lost = findRemovableLeftovers(result);
  const writes = inCleanup
    .filter(({ entry, wanted }) => !wanted && lost.has(keyOf(entry)))
    .map(
      ({ entry, change, claim }): Write => ({
        slot: entry,
        before: entry,
        cause: { ...causeOf(change, claim.field), mode: "manage" },
        round: 1,
      }),
    );
  const after = replay(result.after, writes);
  const actors = result.actors.filter(({ own }) => own);
  return { ...result, before: result.after, midway: after, applied: after, after, writes, focus: [], actors };
}
