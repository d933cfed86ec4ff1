import { groupBy } from "../../access/collections.ts";
import { isObjectEntry, keyOf } from "../../access/entry.ts";
import { requires } from "../../clouds/models.ts";
import type { Agent } from "./agent.ts";
import { waitsFor } from "./cast.ts";
import type { Intent } from "./intent.ts";

export interface Ordered extends Intent {
  /** A removal that may as well come before this agent's write of the same entry, and leave it in place. */
  readonly racesWith?: Agent;
}

/**
 * The worst order that the tools allow, in three stages: removals that can come first, grants, and the other
 * removals. Objects are made before what hangs on them and deleted after it.
 */
export function worstOrder(intents: readonly Intent[]): { early: Ordered[]; grants: Ordered[]; late: Ordered[] } {
  const grants = intents.filter(({ action }) => action === "put");
  const grantsByKey = groupBy(grants, ({ entry }) => keyOf(entry));
  const removals = intents.filter(({ action }) => action === "remove");
  const removalsByKey = groupBy(removals, ({ entry }) => keyOf(entry));

  const placed = removals.map((removal): Ordered => {
    const rivals = grantsByKey.get(keyOf(removal.entry)) ?? [];
    const [rival] = rivals.filter(({ agent }) => agent !== removal.agent);
    if (!rival) return removal;
    // The old grant has to go before its object is recreated, and the new one can only be made afterwards.
    const spansRecreation = requires(removal.entry).some((object) =>
      removalsByKey.get(keyOf(object))?.some(({ agent, late }) => agent.step === "replace" && !late),
    );
    if (spansRecreation || rivals.some(({ agent }) => waitsFor(agent, removal.agent)))
      return { ...removal, late: false };
    if (!removal.late && rivals.some(({ agent }) => agent === removal.agent)) return removal;
    const { step, party } = removal.agent;
    const isCertain =
      waitsFor(removal.agent, rival.agent) || (step === "replace" && party.resource.lifecycle.createBeforeDestroy);
    return { ...removal, late: true, racesWith: isCertain ? undefined : rival.agent };
  });

  const objectsLast = (a: Intent, b: Intent) => Number(isObjectEntry(a.entry)) - Number(isObjectEntry(b.entry));
  return {
    early: placed.filter(({ late }) => !late).sort(objectsLast),
    // A deletion that restores a default can land after the write that was meant to follow it.
    grants: grants.sort((a, b) => objectsLast(b, a) || Number(!a.agent.head) - Number(!b.agent.head)),
    late: placed.filter(({ late }) => late).sort(objectsLast),
  };
}
