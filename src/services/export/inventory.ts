import type { Claim } from "../../core/claim.ts";
import { type Entry, keyOf, objectKey, type Scope, type Slot } from "../../core/entry.ts";
import { UserError } from "../../core/errors.ts";
import type { Kind } from "../../core/kind.ts";
import { MutableState, type State } from "../../core/state.ts";
import { count } from "../../core/text.ts";
import { phrase } from "../entries.ts";

/** The access to export, in no tool's terms. It is in at most one AWS account. */
export interface Access {
  readonly entries: readonly Entry[];
  /** The claims that own a scope. */
  readonly exclusive: readonly Claim[];
  /** Of AWS, such as `aws-cn`. */
  readonly partition: string;
  /** What the cloud is known to hold. */
  readonly cloud?: State;
  /** Where each entry is declared, as `file:line`, by key. */
  readonly origins?: ReadonlyMap<string, string>;
  /** What the person who exports must know. */
  readonly notes: readonly string[];
}

export interface Export {
  /** Text by file name. */
  readonly files: Readonly<Record<string, string>>;
  readonly resources: number;
  readonly notes: readonly string[];
}

const MOST_PROBLEMS_SHOWN = 30;

export class ExportError extends UserError {
  constructor(problems: readonly string[]) {
    const shown = problems.slice(0, MOST_PROBLEMS_SHOWN);
    const rest = problems.length > shown.length ? [`and ${problems.length - shown.length} more`] : [];
    super([`Nothing was exported, because of ${count(problems.length, "problem")}:`, ...shown, ...rest].join("\n  "));
  }
}

/** The entries still to be exported. Exporters take them out, and any left at the end is an error, so none is dropped unnoticed. */
export class Inventory {
  readonly access: Access;
  readonly #left: MutableState;
  readonly #owned: ReadonlySet<string>;
  readonly #problems = new Set<string>();

  constructor(access: Access) {
    this.access = access;
    this.#left = new MutableState(access.entries.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)));
    this.#owned = new Set(this.owned().map(keyOf));
  }

  takeAll(kind: Kind, isWanted: (entry: Entry) => boolean = () => true): Entry[] {
    return this.#take([...this.#left].filter((entry) => entry.kind === kind && isWanted(entry)));
  }

  takeWithin(scope: Scope): Entry[] {
    return this.#take(this.#left.within(scope));
  }

  /** The entries of one kind on an object. */
  take(kind: Kind, { place, on }: Pick<Slot, "place" | "on">, ...item: string[]): Entry[] {
    return this.takeWithin({ kind, place, on, item });
  }

  owned(kind?: Kind): Scope[] {
    const scopes = this.access.exclusive.flatMap(({ owns = [] }) => owns);
    const wanted = scopes.filter((scope) => kind === undefined || scope.kind === kind);
    return [...new Map(wanted.map((scope) => [keyOf(scope), scope])).values()];
  }

  owns(scope: Scope): boolean {
    return this.#owned.has(keyOf(scope));
  }

  exists(slot: Slot): boolean {
    return this.access.cloud?.get(slot) !== undefined;
  }

  refuse(slot: Slot, reason: string): void {
    const origin = this.access.origins?.get(keyOf(slot)) ?? this.access.origins?.get(objectKey(slot));
    this.#problems.add(`${origin ? `${origin}: ` : ""}${phrase(slot)}: ${reason}.`);
  }

  /** Throws unless every entry was taken and none was refused. */
  close(target: string): void {
    for (const entry of this.#left) this.refuse(entry, `${target} has no way to say this`);
    if (this.#problems.size > 0) throw new ExportError([...this.#problems]);
  }

  #take(entries: Entry[]): Entry[] {
    for (const entry of entries) this.#left.remove(entry);
    return entries;
  }
}

export const firstItem = ({ item: [first = ""] }: Scope) => first;
