import { covers, type Entry, foldedItem, keyOf, objectKey, type Scope, type Slot } from "./entry.ts";

/** What a cloud holds at one moment. */
export interface State extends Iterable<Entry> {
  get(slot: Slot): Entry | undefined;
  within(scope: Scope): Entry[];
  /** Every entry, of any kind, on the same object as `slot`. */
  beside(slot: Slot): Entry[];
}

/** Indexed by object and by first item, so that a look-up costs what it returns and not what the account holds. */
export class MutableState implements State {
  readonly #entries = new Map<string, Entry>();
  readonly #indexes = new Map<string, Map<string, Entry>>();

  constructor(entries: Iterable<Entry> = []) {
    for (const entry of entries) this.put(entry);
  }

  [Symbol.iterator](): Iterator<Entry> {
    return this.#entries.values();
  }

  get(slot: Slot): Entry | undefined {
    return this.#entries.get(keyOf(slot));
  }

  within(scope: Scope): Entry[] {
    const index = scope.on === undefined ? itemIndex(scope) : objectKey(scope);
    return [...(this.#indexes.get(index)?.values() ?? [])].filter((entry) => covers(scope, entry));
  }

  beside(slot: Slot): Entry[] {
    return [...(this.#indexes.get(objectKey(slot))?.values() ?? [])];
  }

  put(entry: Entry): void {
    const key = keyOf(entry);
    this.#entries.set(key, entry);
    for (const index of indexesOf(entry)) {
      this.#indexes.set(index, (this.#indexes.get(index) ?? new Map<string, Entry>()).set(key, entry));
    }
  }

  remove(slot: Slot): void {
    const key = keyOf(slot);
    if (!this.#entries.delete(key)) return;
    for (const index of indexesOf(slot)) this.#indexes.get(index)?.delete(key);
  }
}

function itemIndex(scope: Scope): string {
  return `${scope.kind}\n${scope.place}\n${foldedItem(scope)[0] ?? ""}`;
}

function indexesOf(slot: Slot): string[] {
  return [objectKey(slot), itemIndex(slot), `${slot.kind}\n${slot.place}\n`];
}
