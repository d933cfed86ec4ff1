import { groupBy } from "../../../core/collections.ts";
import { type Json, mapStrings } from "../../../core/json.ts";
import { isSequence, lazy, type Member, type Value } from "../../../hcl/value.ts";
import type { UnreadInput } from "../../project.ts";
import type { Provider } from "./provider.ts";

export interface Read {
  readonly kind: "read";
  readonly address: string;
  readonly attribute: string;
  /** The attribute's value, if it is text. */
  readonly text?: string;
}

/** What evaluation came across on its way to a value. */
export type Note =
  | Read
  /** Many reads by their text, so that a table of every role costs each of its users one note. */
  | { readonly kind: "reads"; readonly byText: ReadonlyMap<string | undefined, readonly Read[]> }
  | { readonly kind: "default"; readonly variable: string }
  /** A data source gave the account of this provider, which may be a guess. */
  | { readonly kind: "account"; readonly provider: Provider }
  | { readonly kind: "gap"; readonly unreadInput: UnreadInput };

export interface Traced<T> {
  readonly value: T;
  readonly notes: readonly Note[];
}

const MOST_LOOSE_READS = 32;

/** Tells what a value depends on, although each value on the way is computed only once. */
export class Tracer {
  #notes = new Set<Note>();
  readonly #traced = new WeakMap<object, Value>();

  note(...notes: readonly Note[]): void {
    for (const note of notes) this.#notes.add(note);
  }

  /** The notes go to the caller, and not to whatever is being computed around it. */
  collect<T>(compute: () => T): Traced<T> {
    const outer = this.#notes;
    const notes = new Set<Note>();
    this.#notes = notes;
    try {
      return { value: compute(), notes: bundled([...notes]) };
    } finally {
      this.#notes = outer;
    }
  }

  /** Computes once, and repeats its notes on every use, also when it fails. */
  once<T>(compute: () => T): () => T {
    let notes: readonly Note[] = [];
    const outcome = lazy(() => {
      const outer = this.#notes;
      this.#notes = new Set();
      try {
        return compute();
      } finally {
        notes = bundled([...this.#notes]);
        this.#notes = outer;
      }
    });
    return () => {
      try {
        return outcome();
      } finally {
        this.note(...notes);
      }
    };
  }

  /** `once` for a value, whose lazy members then repeat their own notes too. */
  cell(compute: () => Value): () => Value {
    return this.once(() => this.traced(compute()));
  }

  traced(value: Value): Value {
    if (typeof value !== "object" || value === null || (!isSequence(value) && value.open)) return value;
    const known = this.#traced.get(value);
    if (known) return known;
    const member = (inner: Member) => (typeof inner === "function" ? this.cell(inner) : this.traced(inner));
    const traced = isSequence(value)
      ? { ...value, items: value.items.map((item) => this.traced(item)) }
      : { ...value, members: new Map(Array.from(value.members, ([name, inner]) => [name, member(inner)])) };
    this.#traced.set(value, traced).set(traced, traced);
    return traced;
  }
}

function bundled(notes: Note[]): Note[] {
  const reads = notes.filter((note) => note.kind === "read");
  if (reads.length <= MOST_LOOSE_READS) return notes;
  const byText = groupBy(reads, ({ text }) => text);
  return [{ kind: "reads", byText }, ...notes.filter(({ kind }) => kind !== "read")];
}

/**
 * The reads that `value` comes from. Picking one item of a list reads them all, so those whose text is in the value
 * are preferred. If none is, the value was computed from them in some other way.
 */
export function readsBehind({ value, notes }: Traced<Json>): Read[] {
  const loose = notes.filter((note) => note.kind === "read");
  const tables = notes.filter((note) => note.kind === "reads");
  if (loose.length + tables.length === 0) return [];
  const texts = new Set<string>();
  mapStrings(value, (text) => {
    for (const part of text.split('"')) texts.add(part);
    return text;
  });
  const whole = loose.filter(({ text }) => text === undefined || texts.has(text));
  for (const { byText } of tables) for (const text of texts) whole.push(...(byText.get(text) ?? []));
  if (whole.length > 0 && texts.size === 1) return whole;
  const inside = loose.filter(({ text }) => text && !texts.has(text) && [...texts].some((part) => part.includes(text)));
  return whole.length + inside.length > 0 ? [...whole, ...inside] : loose;
}
