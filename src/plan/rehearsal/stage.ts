import {
  canonicalValue,
  type Entry,
  isObjectEntry,
  keyOf,
  type Scope,
  type Slot,
  sameValue,
} from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { Draft, type State } from "../../access/state.ts";
import { blockersOf, defaultsOf, requires } from "../../clouds/models.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import type { Agent } from "./agent.ts";
import type { Ordered } from "./order.ts";

/** A write that the cloud took. */
export interface Made {
  readonly slot: Slot;
  readonly before?: Entry;
  readonly after?: Entry;
  readonly agent: Agent;
  readonly field: string;
  readonly round: number;
  readonly racesWith?: Agent;
  /** It came or went with this object. */
  readonly withObject?: Slot;
}

/** A write that the cloud refused, for want of an object or because of what still needs one. */
export interface Refusal {
  readonly intent: Ordered;
  readonly round: number;
  readonly missing?: Slot;
  readonly blockers?: readonly Entry[];
}

export interface Knowledge {
  isLive(scope: Scope): boolean;
  /** An object that the state does not hold and that is taken to exist all the same. */
  isPresumed(object: Slot): boolean;
}

/** A copy of the cloud that takes and refuses writes as the real one would. */
export class Stage {
  readonly state: Draft;
  readonly made: Made[] = [];
  readonly refusals: Refusal[] = [];
  readonly #knowledge: Knowledge;
  readonly #deleted = new Set<string>();
  readonly #written = new Map<string, Slot>();
  readonly #start: State;

  constructor(start: State, knowledge: Knowledge) {
    this.state = new Draft(start);
    this.#start = start;
    this.#knowledge = knowledge;
  }

  /** Equal at two moments exactly when the states are. */
  get fingerprint(): string {
    return [...this.#written]
      .flatMap(([key, slot]) => {
        const now = this.state.get(slot);
        return sameValue(now, this.#start.get(slot)) ? [] : [`${key}=${now && canonicalValue(now)}`];
      })
      .join("\n");
  }

  /** `alsoGoing` holds the keys that this round removes, which a tool waits for or retries past. */
  write(intent: Ordered, round: number, alsoGoing: ReadonlySet<string>): void {
    const { action, entry, agent } = intent;
    const isObject = isObjectEntry(entry);
    // Latchkey leaves buckets and keys to another tool. Offline, that tool is taken to have made them.
    const isLeftToOthers = isObject && agent.managed && KINDS[entry.kind].readOnly;
    if (isLeftToOthers && (action === "remove" || this.#knowledge.isLive(entry))) return;
    if (action === "put") this.#put(intent, round);
    else if (isObject) this.#deleteObject(intent, round, alsoGoing);
    else this.#record(intent, round, entry, undefined);
  }

  #put(intent: Ordered, round: number): void {
    const { entry, agent } = intent;
    const missing = requires(entry).find((object) => !this.#exists(object));
    if (missing) {
      this.refusals.push({ intent, round, missing });
    } else if (!isObjectEntry(entry)) {
      this.#record(intent, round, entry, entry);
    } else if (!this.state.get(entry)) {
      this.#record(intent, round, entry, entry);
      for (const given of defaultsOf(entry, wantsOf(agent.enforced))) this.#record(intent, round, given, given, entry);
    }
  }

  #exists(object: Slot): boolean {
    return (
      this.state.get(object) !== undefined || (!this.#deleted.has(keyOf(object)) && this.#knowledge.isPresumed(object))
    );
  }

  #deleteObject(intent: Ordered, round: number, alsoGoing: ReadonlySet<string>): void {
    const { entry: object, agent } = intent;
    const { resource } = agent.base ?? agent.party;
    const strips = agent.managed ? [] : claimsOf(resource).strips;
    const needing = blockersOf(object, resource.destination.partition).flatMap((scope) => this.state.within(scope));
    const blockers = needing.filter((entry) => !strips.includes(entry.kind) && !alsoGoing.has(keyOf(entry)));
    if (blockers.length > 0 && !isRenamed(agent)) {
      this.refusals.push({ intent, round, blockers });
      return;
    }
    for (const entry of [...needing, ...this.state.beside(object)]) {
      if (!isObjectEntry(entry)) this.#record(intent, round, entry, undefined, object);
    }
    this.#record(intent, round, object, undefined);
    this.#deleted.add(keyOf(object));
  }

  #record(
    { agent, field, racesWith }: Ordered,
    round: number,
    slot: Slot,
    after: Entry | undefined,
    withObject?: Slot,
  ): void {
    const before = this.state.get(slot);
    if (sameValue(before, after)) return;
    if (after) this.state.put(after);
    else this.state.remove(slot);
    this.#written.set(keyOf(slot), slot);
    this.made.push({ slot, before, after, agent, field, round, racesWith, withObject });
  }
}

/** The object keeps its access under a new name. It is rehearsed as a replacement that nothing can block. */
export function isRenamed({ managed, edited, party }: Agent): boolean {
  return !managed && edited.some((field) => claimsOf(party.resource).row.edits[field] === "renamed");
}
