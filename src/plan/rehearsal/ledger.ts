import { groupBy } from "../../access/collections.ts";
import { type Entry, keyOf, type Slot } from "../../access/entry.ts";
import type { Side } from "../../access/finding.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import { type Agent, isObserver, keptBy } from "./agent.ts";

export interface Declared {
  readonly entry: Entry;
  readonly field: string;
  readonly agent: Agent;
}

/** Who declares what on one side, whether or not their tool would act on it. */
export class Ledger {
  readonly all: readonly Declared[];
  readonly #byKey: ReadonlyMap<string, readonly Declared[]>;
  readonly #named: ReadonlySet<string>;
  readonly #retained: ReadonlySet<string>;

  constructor(agents: readonly Agent[], side: Side) {
    const claims = agents.flatMap((agent) => {
      const resource = agent[side]?.resource;
      return resource
        ? claimsOf(resource).claims.map((claim) => ({ agent, claim, observes: isObserver(resource) }))
        : [];
    });
    this.all = claims.flatMap(({ agent, claim, observes }) =>
      observes ? [] : claim.wants.map((entry) => ({ entry, field: claim.field, agent })),
    );
    this.#byKey = groupBy(this.all, ({ entry }) => keyOf(entry));
    this.#named = new Set(claims.flatMap(({ claim }) => [...claim.wants, ...(claim.expects ?? [])]).map(keyOf));
    this.#retained = new Set(agents.filter(keptBy).flatMap(({ remembered }) => wantsOf(remembered).map(keyOf)));
  }

  of(slot: Slot): readonly Declared[] {
    return this.#byKey.get(keyOf(slot)) ?? [];
  }

  declares(slot: Slot): boolean {
    return this.#byKey.has(keyOf(slot));
  }

  /** Declared, observed, or listed by name. */
  names(slot: Slot): boolean {
    return this.#named.has(keyOf(slot));
  }

  /** Some resource that held it asks that it stay, whatever becomes of its twins. */
  retains(slot: Slot): boolean {
    return this.#retained.has(keyOf(slot));
  }
}

export type Ledgers = Readonly<Record<Side, Ledger>>;

export function ledgersOf(agents: readonly Agent[]): Ledgers {
  return { base: new Ledger(agents, "base"), head: new Ledger(agents, "head") };
}
