import { getOrCompute, memoize } from "../../core/collections.ts";
import { type Entry, keyOf, type Slot } from "../../core/entry.ts";
import type { Side } from "../../core/finding.ts";
import type { Resource } from "../../core/resource.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import { isObserver, keptBy, type ResourceChange } from "./resource-change.ts";

export interface Declared {
  readonly entry: Entry;
  readonly field: string;
  readonly change: ResourceChange;
}

/** What a resource declares, and the keys of what it only observes or lists by name. */
const declarationsOf = memoize((resource: Resource) => {
  const { claims } = claimsOf(resource);
  const [declaring, observing] = isObserver(resource) ? [[], claims] : [claims, []];
  return {
    declared: declaring.flatMap(({ wants, field }) => wants.map((entry) => ({ key: keyOf(entry), entry, field }))),
    named: [...wantsOf(observing), ...claims.flatMap(({ expects = [] }) => expects)].map(keyOf),
  };
});

/** Who declares what on one side, whether or not their tool would act on it. */
export class DeclarationIndex {
  readonly #all: Declared[] = [];
  readonly #byKey = new Map<string, Declared[]>();
  readonly #named = new Set<string>();
  readonly #retained: ReadonlySet<string>;

  constructor(changes: readonly ResourceChange[], side: Side) {
    for (const change of changes) {
      const resource = change[side]?.resource;
      if (!resource) continue;
      const { declared, named } = declarationsOf(resource);
      for (const { key, entry, field } of declared) {
        const own = { entry, field, change };
        this.#all.push(own);
        getOrCompute(this.#byKey, key, () => []).push(own);
      }
      for (const key of named) this.#named.add(key);
    }
    this.#retained = new Set(changes.filter(keptBy).flatMap(({ lastApplied }) => wantsOf(lastApplied).map(keyOf)));
  }

  /** Makes the plan read every project of the group, which `atHand` does not. */
  get all(): readonly Declared[] {
    return this.#all;
  }

  /**
   * Enough of `all` for a search among the touched resources, or for what may coincide with a scope of theirs, with a
   * slot that has been looked up, or with the name of its object.
   */
  get atHand(): readonly Declared[] {
    return this.#all;
  }

  of(slot: Slot): readonly Declared[] {
    return this.#byKey.get(keyOf(slot)) ?? [];
  }

  declares(slot: Slot): boolean {
    return this.#byKey.has(keyOf(slot));
  }

  /** Declared, observed, or listed by name. */
  names(slot: Slot): boolean {
    return this.declares(slot) || this.#named.has(keyOf(slot));
  }

  /** Some resource that declared it asks that it stay in the cloud, so deleting another declaration must not remove it. */
  retains(slot: Slot): boolean {
    return this.#retained.has(keyOf(slot));
  }
}

export type DeclarationIndexes = Readonly<Record<Side, DeclarationIndex>>;

export function indexDeclarations(changes: readonly ResourceChange[]): DeclarationIndexes {
  return { base: new DeclarationIndex(changes, "base"), head: new DeclarationIndex(changes, "head") };
}
