import { type Entry, isObjectEntry, keyOf, type Slot } from "../../core/entry.ts";
import { MutableState, type State } from "../../core/state.ts";
import { defaultsOf, initialEntries, requires } from "../../services/entries.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import type { ResourceVersion } from "../../tools/tool.ts";
import { planResourceChange } from "../diff/actions.ts";
import { DeclarationIndex, type DeclarationIndexes } from "../diff/declaration-index.ts";
import { claimedScopes } from "../diff/neighbours.ts";
import { isObserver, type ResourceChange } from "../diff/resource-change.ts";
import { applyUntilStable } from "./applies.ts";

/** Base is applied until it converges, so the order within one apply makes no difference. */
const UNORDERED = { waitsFor: () => false };

/** The cloud as base would leave it: base applied until it converges, over the defaults of what it refers to. */
export function simulateBaseState(changes: readonly ResourceChange[], declarations: DeclarationIndexes): State {
  const versions = changes.flatMap(({ base }) => base ?? []);
  const creators = versions.map((version) => planResourceChange({ head: unpaused(version) }));
  const given = [
    ...undeclaredObjects(changes, declarations).flatMap(withDefaults),
    ...changes.flatMap(claimedScopes).flatMap(initialEntries),
    ...versions.flatMap(({ resource }) => {
      const { claims } = claimsOf(resource);
      const observed = isObserver(resource) ? wantsOf(claims).filter(isObjectEntry).flatMap(withDefaults) : [];
      return [...observed, ...claims.flatMap(({ expects = [] }) => expects)];
    }),
  ];
  const everythingExists = { isLive: () => false, isPresumed: () => true };
  return applyUntilStable(
    creators,
    UNORDERED,
    new MutableState(given),
    new DeclarationIndex(creators, "head"),
    everythingExists,
  ).after;
}

/** A paused object did its work before it was paused. */
function unpaused(version: ResourceVersion): ResourceVersion {
  return version.resource.lifecycle.paused ? { ...version, resource: { ...version.resource, lifecycle: {} } } : version;
}

function undeclaredObjects(changes: readonly ResourceChange[], { base, head }: DeclarationIndexes): Slot[] {
  const needed = (index: DeclarationIndex) => index.all.flatMap(({ entry }) => requires(entry));
  // A claim that wants nothing still strips the defaults of the object that it is on.
  const emptied = changes
    .flatMap(({ enforced }) => enforced.flatMap(({ wants, owns = [] }) => (wants.length > 0 ? [] : owns)))
    .flatMap(({ on, ...scope }) => (on === undefined ? [] : requires({ ...scope, on, value: true })));
  const objects = [...needed(base), ...[...needed(head), ...emptied].filter((object) => !head.declares(object))];
  return [...new Map(objects.map((object) => [keyOf(object), object])).values()].filter(
    (object) => !base.declares(object),
  );
}

/** The object and the access that the cloud gives it. One that gets none is left out, as it is presumed to exist. */
function withDefaults(object: Slot): Entry[] {
  const defaults = defaultsOf(object);
  return defaults.length > 0 ? [{ ...object, value: true }, ...defaults] : [];
}
