import { groupBy } from "../../../core/collections.ts";
import { type Json, mapStrings } from "../../../core/json.ts";
import { uncatchable } from "../../../hcl/errors.ts";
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

/** Something that a value depends on, recorded while it is evaluated. */
export type Note =
  | Read
  /**
   * Many reads, indexed by their value, so that each user of a large map carries one note and not one for each entry.
   */
  | { readonly kind: "reads"; readonly byText: ReadonlyMap<string | undefined, readonly Read[]> }
  | { readonly kind: "default"; readonly variable: string }
  /** A data source gave the account of this provider, which may be a guess. */
  | { readonly kind: "account"; readonly provider: Provider }
  | { readonly kind: "unread"; readonly unreadInput: UnreadInput };

export interface Traced<T> {
  readonly value: T;
  readonly notes: readonly Note[];
}

const MAX_UNINDEXED_READS = 32;

/**
 * Records what each value depends on: other resources' attributes, variable defaults and unread inputs.
 *
 * Values are computed once and cached, so a cached value replays its notes whenever it is used. If `local.arn` reads
 * `aws_iam_role.a.arn`, every resource that uses `local.arn` gets that read, not only the first.
 */
export class Tracer {
  /** Most computations note nothing, so the set is made by the first note. */
  #notes: Set<Note> | undefined;
  readonly #traced = new WeakMap<object, Value>();

  note(...notes: readonly Note[]): void {
    for (const note of notes) this.#notes = (this.#notes ?? new Set()).add(note);
  }

  /** Runs `compute` and returns its notes, without adding them to the enclosing computation. */
  collect<T>(compute: () => T): Traced<T> {
    const outer = this.#notes;
    this.#notes = undefined;
    try {
      return { value: compute(), notes: bundled(this.#notes) };
    } finally {
      this.#notes = outer;
    }
  }

  /** Computes once, and repeats its notes on every use, also when it fails. */
  once<T>(compute: () => T): () => T {
    let notes: readonly Note[] = [];
    const outcome = lazy(() => {
      const outer = this.#notes;
      this.#notes = undefined;
      try {
        return compute();
      } finally {
        notes = bundled(this.#notes);
        this.#notes = outer;
      }
    });
    return () => {
      try {
        return outcome();
      } finally {
        if (notes.length > 0) this.note(...notes);
      }
    };
  }

  /** `once` for a value, whose lazy members then repeat their own notes too. */
  cell(compute: () => Value): () => Value {
    return this.once(() => {
      try {
        return this.traced(compute());
      } catch (error) {
        throw uncatchable(error);
      }
    });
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

function bundled(noted: ReadonlySet<Note> | undefined): Note[] {
  if (!noted) return [];
  const notes = [...noted];
  const reads = notes.filter((note) => note.kind === "read");
  if (reads.length <= MAX_UNINDEXED_READS) return notes;
  const byText = groupBy(reads, ({ text }) => text);
  return [{ kind: "reads", byText }, ...notes.filter(({ kind }) => kind !== "read")];
}

/**
 * The reads that `value` comes from. Picking one item of a list reads them all, so those whose text is in the value
 * are preferred. If none is, the value was computed from them in some other way.
 */
export function readsBehind({ value, notes }: Traced<Json>): Read[] {
  if (notes.length === 0) return [];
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
