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
  readonly #all: Declared[] = [];
  readonly #byKey: ReadonlyMap<string, readonly Declared[]>;
  readonly #named = new Set<string>();
  readonly #retained: ReadonlySet<string>;

  constructor(agents: readonly Agent[], side: Side) {
    for (const agent of agents) {
      const resource = agent[side]?.resource;
      if (!resource) continue;
      for (const { wants, expects = [], field } of claimsOf(resource).claims) {
        if (isObserver(resource)) this.#name(wants);
        else for (const entry of wants) this.#all.push({ entry, field, agent });
        this.#name(expects);
      }
    }
    this.#byKey = groupBy(this.#all, ({ entry }) => keyOf(entry));
    this.#retained = new Set(agents.filter(keptBy).flatMap(({ remembered }) => wantsOf(remembered).map(keyOf)));
  }

  get all(): readonly Declared[] {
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

  /** Some resource that held it asks that it stay, whatever becomes of its twins. */
  retains(slot: Slot): boolean {
    return this.#retained.has(keyOf(slot));
  }

  #name(slots: readonly Slot[]): void {
    for (const slot of slots) this.#named.add(keyOf(slot));
  }
}

export type Ledgers = Readonly<Record<Side, Ledger>>;

export function ledgersOf(agents: readonly Agent[]): Ledgers {
  return { base: new Ledger(agents, "base"), head: new Ledger(agents, "head") };
}
