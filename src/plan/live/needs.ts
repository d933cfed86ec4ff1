import { isObjectEntry, type Scope } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { blockersOf } from "../../clouds/models.ts";
import { wantsOf } from "../../manifests/claims.ts";
import type { Agent } from "../rehearsal/agent.ts";
import { without } from "../rehearsal/intent.ts";
import { needsOf, reachOf } from "../rehearsal/neighbours.ts";

/** The live state that decides what a change to this resource does. */
export function scopesOf(agent: Agent): Scope[] {
  const objects = wantsOf(agent.remembered).filter(isObjectEntry);
  const going = agent.step === "replace" ? objects : without(objects, wantsOf(agent.intended));
  const { partition } = agent.party.resource.destination;
  const blockers = going
    .flatMap((object) => blockersOf(object, partition))
    .filter(({ kind }) => agent.managed || !KINDS[kind].unmodelled);
  return [...reachOf(agent), ...needsOf(agent), ...blockers];
}
