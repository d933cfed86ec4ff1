import { type Entry, isObjectEntry, keyOf, type Slot } from "../../access/entry.ts";
import { MutableState, type State } from "../../access/state.ts";
import { defaultsOf, initialEntries, requires } from "../../clouds/models.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import type { Party } from "../change/pairs.ts";
import { type Agent, isObserver } from "./agent.ts";
import { Ledger, type Ledgers } from "./ledger.ts";
import { reachOf } from "./neighbours.ts";
import { rehearse } from "./rehearse.ts";
import { agentOf } from "./steps.ts";

/** The cloud as base would leave it: base applied until it rests, over the defaults of what it refers to. */
export function baseAtRest(cast: readonly Agent[], ledgers: Ledgers): State {
  const parties = cast.flatMap(({ base }) => base ?? []);
  const creators = parties.map((party) => agentOf({ head: unpaused(party) }));
  const given = [
    ...undeclaredObjects(ledgers).flatMap(withDefaults),
    ...cast.flatMap(reachOf).flatMap(initialEntries),
    ...parties.flatMap(({ resource }) => {
      const { claims } = claimsOf(resource);
      const observed = isObserver(resource) ? wantsOf(claims).filter(isObjectEntry).flatMap(withDefaults) : [];
      return [...observed, ...claims.flatMap(({ expects = [] }) => expects)];
    }),
  ];
  const everythingExists = { isLive: () => false, isPresumed: () => true };
  return rehearse(creators, new MutableState(given), new Ledger(creators, "head"), everythingExists).after;
}

/** A paused object did its work before it was paused. */
function unpaused(party: Party): Party {
  return party.resource.lifecycle.paused ? { ...party, resource: { ...party.resource, lifecycle: {} } } : party;
}

function undeclaredObjects({ base, head }: Ledgers): Slot[] {
  const needed = (ledger: Ledger) => ledger.all.flatMap(({ entry }) => requires(entry));
  const objects = [...needed(base), ...needed(head).filter((object) => !head.declares(object))];
  return [...new Map(objects.map((object) => [keyOf(object), object])).values()].filter(
    (object) => !base.declares(object),
  );
}

/** Nothing for an object that comes with no access: that it exists is presumed, and no more is known of it. */
function withDefaults(object: Slot): Entry[] {
  const defaults = defaultsOf(object);
  return defaults.length > 0 ? [{ ...object, value: true }, ...defaults] : [];
}
