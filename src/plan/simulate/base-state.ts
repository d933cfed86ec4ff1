import { type Entry, isObjectEntry, keyOf, type Slot } from "../../core/entry.ts";
import { MutableState, type State } from "../../core/state.ts";
import { defaultsOf, initialEntries, requires } from "../../services/entries.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import { planResourceChange } from "../diff/actions.ts";
import { DeclarationIndex, type DeclarationIndexes } from "../diff/declaration-index.ts";
import { claimedScopes } from "../diff/neighbours.ts";
import type { ResourceVersion } from "../diff/pairs.ts";
import { isObserver, type ResourceChange } from "../diff/resource-change.ts";
import { applyUntilStable } from "./applies.ts";

/** The cloud as base would leave it: base applied until it rests, over the defaults of what it refers to. */
export function simulateBaseState(changes: readonly ResourceChange[], declarations: DeclarationIndexes): State {
  const parties = changes.flatMap(({ base }) => base ?? []);
  const creators = parties.map((latest) => planResourceChange({ head: unpaused(latest) }));
  const given = [
    ...undeclaredObjects(declarations).flatMap(withDefaults),
    ...changes.flatMap(claimedScopes).flatMap(initialEntries),
    ...parties.flatMap(({ resource }) => {
      const { claims } = claimsOf(resource);
      const observed = isObserver(resource) ? wantsOf(claims).filter(isObjectEntry).flatMap(withDefaults) : [];
      return [...observed, ...claims.flatMap(({ expects = [] }) => expects)];
    }),
  ];
  const everythingExists = { isLive: () => false, isPresumed: () => true };
  return applyUntilStable(creators, new MutableState(given), new DeclarationIndex(creators, "head"), everythingExists)
    .after;
}

/** A paused object did its work before it was paused. */
function unpaused(latest: ResourceVersion): ResourceVersion {
  return latest.resource.lifecycle.paused ? { ...latest, resource: { ...latest.resource, lifecycle: {} } } : latest;
}

function undeclaredObjects({ base, head }: DeclarationIndexes): Slot[] {
  const needed = (ledger: DeclarationIndex) => ledger.all.flatMap(({ entry }) => requires(entry));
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
