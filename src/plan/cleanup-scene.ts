/** Cleanup's removals come after the owner's apply, so they are a second change, of which Latchkey is the only actor. */
import { keyOf } from "../access/entry.ts";
import { leftoversOf, lostTrackOf } from "./outcome/leftovers.ts";
import type { Outcome } from "./outcome/outcome.ts";
import { causeOf } from "./rehearsal/agent.ts";
import { replay } from "./rehearsal/rehearse.ts";
import type { Scene, Write } from "./scene.ts";

/** Undefined when cleanup has nothing to remove. Its writes are in mode `manage`, since Latchkey makes them. */
export function cleanupScene(outcome: Outcome): Scene | undefined {
  const { scene } = outcome;
  const inCleanup = leftoversOf(outcome).filter(({ agent }) => agent.party.project.mode === "cleanup");
  if (inCleanup.length === 0) return undefined;
  const lost = lostTrackOf(outcome);
  const writes = inCleanup
    .filter(({ entry, wanted }) => !wanted && lost.has(keyOf(entry)))
    .map(
      ({ entry, agent, claim }): Write => ({
        slot: entry,
        before: entry,
        cause: { ...causeOf(agent, claim.field), mode: "manage" },
        round: 1,
      }),
    );
  const after = replay(scene.after, writes);
  const actors = scene.actors.filter(({ own }) => own);
  return { ...scene, before: scene.after, midway: after, applied: after, after, writes, focus: [], actors };
}
