import {
  canonicalValue,
  type Entry,
  isObjectEntry,
  keyOf,
  type Scope,
  type Slot,
  sameValue,
} from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { Draft, type State } from "../../core/state.ts";
import { defaultsOf, requires } from "../../services/entries.ts";
import { wantsOf } from "../../tools/claims.ts";
import type { ResourceChange } from "../diff/resource-change.ts";
import { dependentsOf, strips } from "./deletions.ts";
import type { OrderedWrite } from "./order.ts";

/** A write that the cloud took. */
export interface AppliedWrite {
  readonly slot: Slot;
  readonly before?: Entry;
  readonly after?: Entry;
  readonly change: ResourceChange;
  readonly field: string;
  readonly round: number;
  readonly racesWith?: ResourceChange;
  /** It came or went with this object. */
  readonly withObject?: Slot;
  /** It went with a resource for which no entry stands. */
  readonly withParent?: OrderedWrite["withParent"];
}

/** A write that the cloud refused, for want of an object or because of what still needs one. */
export interface RefusedWrite {
  readonly write: OrderedWrite;
  readonly round: number;
  readonly missing?: Slot;
  /** Set for every deletion. It can be empty if the write has a `collision`. */
  readonly blockers?: readonly Entry[];
  /** It is refused in only some of the orders that can happen. */
  readonly races?: boolean;
}

/** How far absence from the state can be trusted. */
export interface CloudKnowledge {
  isLive(scope: Scope): boolean;
  /** An object that the state does not hold and that is taken to exist all the same. */
  isPresumed(object: Slot): boolean;
}

/** A copy of the cloud that takes and refuses writes as the real one would. */
export class SimulatedCloud {
  readonly state: Draft;
  readonly made: AppliedWrite[] = [];
  readonly refusals: RefusedWrite[] = [];
  readonly #knowledge: CloudKnowledge;
  readonly #deleted = new Set<string>();
  readonly #written = new Map<string, Slot>();
  readonly #start: State;

  constructor(start: State, knowledge: CloudKnowledge) {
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

  write(write: OrderedWrite, round: number): void {
    const { action, entry, change } = write;
    const isObject = isObjectEntry(entry);
    // Latchkey leaves buckets and keys to another tool. Offline, that tool is taken to have made them.
    const isLeftToOthers = isObject && change.managed && entryKind(entry.kind).readOnly;
    if (isLeftToOthers && (action === "remove" || this.#knowledge.isLive(entry))) return;
    if (action === "put") this.#put(write, round);
    else if (isObject) this.#deleteObject(write, round);
    else this.#record(write, round, entry, undefined);
  }

  #put(write: OrderedWrite, round: number): void {
    const { entry, change } = write;
    const missing = requires(entry).find((object) => !this.#exists(object));
    if (missing) {
      this.refusals.push({ write, round, missing });
    } else if (!isObjectEntry(entry)) {
      this.#record(write, round, entry, entry);
    } else if (!this.state.get(entry)) {
      this.#record(write, round, entry, entry);
      for (const given of defaultsOf(entry, wantsOf(change.enforced))) this.#record(write, round, given, given, entry);
    }
  }

  #exists(object: Slot): boolean {
    return (
      this.state.get(object) !== undefined || (!this.#deleted.has(keyOf(object)) && this.#knowledge.isPresumed(object))
    );
  }

  /** Where a deletion may or may not be refused, that is recorded, and the simulation goes on as if it were not. */
  #deleteObject(write: OrderedWrite, round: number): void {
    const { entry: object, conflicts = [], cleared, collision } = write;
    const needing = dependentsOf(write, this.state);
    const left = needing.filter((entry) => !strips(write, entry) && !cleared?.has(keyOf(entry)));
    const blockers = [...left, ...conflicts.filter(({ races }) => !races).map(({ entry }) => entry)];
    if (blockers.length > 0 || collision) {
      this.refusals.push({ write, round, blockers, races: blockers.length === 0 && collision?.races });
      return;
    }
    if (conflicts.length > 0)
      this.refusals.push({ write, round, blockers: conflicts.map(({ entry }) => entry), races: true });
    for (const entry of [...needing, ...this.state.beside(object)]) {
      if (!isObjectEntry(entry)) this.#record(write, round, entry, undefined, object);
    }
    this.#record(write, round, object, undefined);
    this.#deleted.add(keyOf(object));
  }

  #record(
    { change, field, racesWith, withParent }: OrderedWrite,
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
    this.made.push({ slot, before, after, change, field, round, racesWith, withObject, withParent });
  }
}
