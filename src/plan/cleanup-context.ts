/** Cleanup's removals come after the owner's apply, so they are a second change, of which Latchkey is the only actor. */
import { keyOf } from "../core/entry.ts";
import type { RuleContext, Write } from "../core/rule.ts";
import { causeOf } from "./diff/resource-change.ts";
import { replay } from "./simulate/applies.ts";
import { leftoversOf, lostTrackOf } from "./simulate/leftovers.ts";
import type { SimulationResult } from "./simulate/simulate.ts";

/** Undefined when cleanup has nothing to remove. Its writes are in mode `manage`, since Latchkey makes them. */
export function cleanupScene(result: SimulationResult): RuleContext | undefined {
  const { context } = result;
  const inCleanup = leftoversOf(result).filter(({ change }) => change.latest.project.mode === "cleanup");
  if (inCleanup.length === 0) return undefined;
  const lost = lostTrackOf(result);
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
  const after = replay(context.after, writes);
  const actors = context.actors.filter(({ own }) => own);
  return { ...context, before: context.after, midway: after, applied: after, after, writes, focus: [], actors };
}
