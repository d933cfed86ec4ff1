/**
 * The cloud as base would leave it: base applied until it converges, over the defaults of what it refers to.
 *
 * Resources can only undo one another's work where they write to the same object, so base falls into parts, such as a
 * role with its attachments. Each is simulated when something in it is first asked for, and most never are.
 */
import { getOrCompute, groupBy, memoize, unique, uniqueBy } from "../../core/collections.ts";
import { type Entry, isObjectEntry, keyOf, objectKey, type Scope, type Slot } from "../../core/entry.ts";
import type { Kind } from "../../core/kind.ts";
import type { Resource } from "../../core/resource.ts";
import { MutableState, type State } from "../../core/state.ts";
import { defaultsOf, initialEntries, requires } from "../../services/entries.ts";
import { claimsOf, consultedScopes, wantedBy, wantsOf } from "../../tools/claims.ts";
import type { ResourceVersion } from "../../tools/tool.ts";
import { planResourceChange } from "../diff/actions.ts";
import { DeclarationIndex, type DeclarationIndexes } from "../diff/declaration-index.ts";
import { claimedScopes } from "../diff/neighbours.ts";
import { isObserver, memoizeUnchanged, type ResourceChange } from "../diff/resource-change.ts";
import { applyUntilStable } from "./applies.ts";

/** Base is applied until it converges, so the order within one apply makes no difference. */
const UNORDERED = { waitsFor: () => false };
const EVERYTHING_EXISTS = { isLive: () => false, isPresumed: () => true };

export class BaseState implements State {
  /** All that the state can hold, whichever resource wins. Some slots occur more than once. */
  readonly candidates: readonly Entry[];
  readonly #versions: readonly ResourceVersion[];
  readonly #byKind: ReadonlyMap<Kind, readonly Entry[]>;
  readonly #indexes = new Map<Kind, State>();
  /** These three are by `objectKey`. Resources are given by their place in `#versions`. */
  readonly #given: ReadonlyMap<string, readonly Entry[]>;
  readonly #writers = new Map<string, number[]>();
  readonly #parts = new Map<string, State>();
  /** The objects that each resource writes to, or looks at to decide what it writes. */
  readonly #objects: readonly (readonly string[])[];

  constructor(changes: readonly ResourceChange[], declarations: DeclarationIndexes) {
    const given = givenEntries(changes, declarations);
    this.#versions = changes.flatMap(({ base }) => base ?? []);
    this.candidates = [...given, ...this.#versions.flatMap(({ resource }) => extentOf(resource).entries)];
    this.#byKind = groupBy(this.candidates, ({ kind }) => kind);
    this.#given = groupBy(given, objectKey);
    this.#objects = this.#versions.map(({ resource }) => {
      const { objects, spanning } = extentOf(resource);
      return [...objects, ...spanning.flatMap((scope) => this.#candidatesWithin(scope).map(objectKey))];
    });
    for (const [index, objects] of this.#objects.entries())
      for (const object of objects) getOrCompute(this.#writers, object, () => []).push(index);
  }

  [Symbol.iterator](): Iterator<Entry> {
    return this.#held(this.candidates).values();
  }

  get(slot: Slot): Entry | undefined {
    return this.#partWith(objectKey(slot)).get(slot);
  }

  within(scope: Scope): Entry[] {
    if (scope.on === undefined) return this.#held(this.#candidatesWithin(scope));
    return this.#partWith(objectKey(scope)).within(scope);
  }

  beside(slot: Slot): Entry[] {
    return this.#partWith(objectKey(slot)).beside(slot);
  }

  ofKind(kind: Kind): Entry[] {
    return this.#held(this.#byKind.get(kind) ?? []);
  }

  #held(slots: readonly Slot[]): Entry[] {
    return unique(slots.flatMap((slot) => this.get(slot) ?? []));
  }

  #candidatesWithin(scope: Scope): Entry[] {
    return getOrCompute(this.#indexes, scope.kind, () => new MutableState(this.#byKind.get(scope.kind))).within(scope);
  }

  #partWith(object: string): State {
    const known = this.#parts.get(object);
    if (known) return known;
    const [objects, members] = [new Set([object]), new Set<number>()];
    for (const reached of objects) {
      for (const index of this.#writers.get(reached) ?? []) {
        if (!members.has(index)) for (const other of this.#objects[index] ?? []) objects.add(other);
        members.add(index);
      }
    }
    const part = converge(
      [...members].sort((a, b) => a - b).flatMap((index) => this.#versions[index] ?? []),
      [...objects].sort().flatMap((each) => this.#given.get(each) ?? []),
    );
    for (const each of objects) this.#parts.set(each, part);
    return part;
  }
}

/** The state once the resources have been applied over `given` until they converge. */
export function converge(versions: readonly ResourceVersion[], given: readonly Entry[]): State {
  const start = new MutableState(given);
  if (versions.length === 0) return start;
  const creators = versions.map((version) => planResourceChange({ head: unpaused(version) }));
  return applyUntilStable(creators, UNORDERED, start, new DeclarationIndex(creators, "head"), EVERYTHING_EXISTS).after;
}

/** What a resource can put in the cloud, and where it writes or looks: on single objects, and in scopes that span them. */
const extentOf = memoize((resource: Resource) => {
  const { claims, resourceType } = claimsOf(resource);
  const wants = wantsOf(claims);
  const entries = wants.flatMap((entry) => (isObjectEntry(entry) ? [entry, ...defaultsOf(entry, wants)] : entry));
  const scopes: Scope[] = [
    ...entries,
    ...claims.flatMap((claim) => [...(claim.owns ?? []), ...consultedScopes(claim, resourceType)]),
  ];
  return {
    entries,
    objects: unique(scopes.filter(({ on }) => on !== undefined).map(objectKey)),
    spanning: scopes.filter(({ on }) => on === undefined),
  };
});

/** What the cloud holds before base is first applied. */
export function givenEntries(changes: readonly ResourceChange[], { base, head }: DeclarationIndexes): Entry[] {
  const all = changes.map(premisesOf);
  const needed = [
    ...all.flatMap(({ inBase }) => inBase),
    ...all.flatMap(({ inHead }) => inHead).filter((object) => !head.declares(object)),
  ];
  const undeclared = uniqueBy(needed, keyOf).filter((object) => !base.declares(object));
  return [...undeclared.flatMap(withDefaults), ...all.flatMap(({ entries }) => entries)];
}

/** What a resource takes to be there: the objects with defaults that each side needs, and other entries. */
const premisesOf = memoizeUnchanged((change) => {
  const needed = (entries: readonly Entry[]) =>
    entries.flatMap(requires).filter((object) => defaultsOf(object).length > 0);
  const declared = (version?: ResourceVersion) =>
    version && !isObserver(version.resource) ? wantedBy(version.resource) : [];
  // A claim that wants nothing still strips the defaults of the object that it is on.
  const emptied = change.enforced
    .flatMap(({ wants, owns = [] }) => (wants.length > 0 ? [] : owns))
    .flatMap(({ on, kind, place, item }) => (on === undefined ? [] : { kind, place, on, item, value: true }));
  const claims = change.base ? claimsOf(change.base.resource).claims : [];
  const observed = change.base && isObserver(change.base.resource) ? wantsOf(claims).filter(isObjectEntry) : [];
  return {
    inBase: needed(declared(change.base)),
    inHead: needed([...declared(change.head), ...emptied]),
    entries: [
      ...claimedScopes(change).flatMap(initialEntries),
      ...observed.flatMap(withDefaults),
      ...claims.flatMap(({ expects = [] }) => expects),
    ],
  };
});

/** A paused object did its work before it was paused. */
function unpaused(version: ResourceVersion): ResourceVersion {
  return version.resource.lifecycle.paused ? { ...version, resource: { ...version.resource, lifecycle: {} } } : version;
}

/** The object and the access that the cloud gives it. One that gets none is left out, as it is presumed to exist. */
function withDefaults(object: Slot): Entry[] {
  const defaults = defaultsOf(object);
  return defaults.length > 0 ? [{ ...object, value: true }, ...defaults] : [];
}
