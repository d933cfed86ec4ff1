import { HclError, isFault } from "./errors.ts";
import { checkLimit } from "./limits.ts";

/** A string that is exactly one symbol is an unknown of any type. */
export type Value = null | boolean | number | string | Sequence | Mapping;

export interface Sequence {
  readonly kind: "tuple" | "list" | "set";
  readonly items: readonly Value[];
  /**
   * The length is unknown, as in `concat(known, unknown)`: the items without symbols are certain, and each other item
   * stands for any number of items of its shape, or none.
   */
  readonly partial: boolean;
  /** By position, the items of a partial sequence that are there exactly once, whatever symbols they hold. */
  readonly certain?: readonly boolean[];
  /** A partial sequence has at least this many items. */
  readonly least: number;
  /** Counts nested sequences in full, so that doubling a value again and again meets a limit. */
  readonly size: number;
  /** Only a schema could tell whether this is a list of one item or the item itself, so it reads as either. */
  readonly mayBeItem?: true;
}

export interface Mapping {
  readonly kind: "object" | "map";
  /** Read these through `attributeOf` and `entriesOf`. */
  readonly members: ReadonlyMap<string, Member>;
  /** Set when the names cannot be listed. Anything but reading an attribute then sees the symbol `whole`. */
  readonly open?: {
    readonly whole: string;
    /** Stands for the members that are not in `members`, where none of them can have one of those names. */
    readonly others?: string;
    readonly attribute: (name: string) => Value | undefined;
    /** What `attribute` gives may not exist, so a default or a fallback still matters. */
    readonly guesses?: boolean;
  };
}

export type Member = Value | (() => Value);

/** Computes on first use and remembers the result or the error. */
export function lazy<T>(compute: () => T): () => T {
  let outcome: { value: T } | { error: HclError } | "running" | undefined;
  return () => {
    if (outcome === "running") throw new HclError("This value depends on itself");
    if (outcome === undefined) {
      outcome = "running";
      try {
        outcome = { value: compute() };
      } catch (error) {
        outcome = isFault(error) ? { error } : undefined;
        throw error;
      }
    }
    if ("error" in outcome) throw outcome.error;
    return outcome.value;
  };
}

/** For a set, use `setOf`, which orders the items and drops repeats. */
export function sequence(kind: Sequence["kind"], items: readonly Value[], partial = false, least = 0): Sequence {
  let size = 1;
  for (const item of items) size += isSequence(item) ? item.size : 1;
  checkLimit("valueSize", size);
  return { kind, items, partial, least: partial ? least : items.length, size };
}

export function tuple(items: readonly Value[], partial = false): Sequence {
  return sequence("tuple", items, partial);
}

export function list(items: readonly Value[], partial = false): Sequence {
  return sequence("list", items, partial);
}

/** A member that is a function is called on each use: wrap it in `lazy`. */
export function object(members: Iterable<readonly [string, Member]>, kind: Mapping["kind"] = "object"): Mapping {
  return { kind, members: new Map(members) };
}

export function isSequence(value: Value | undefined): value is Sequence {
  return typeof value === "object" && value !== null && "items" in value;
}

export function isMapping(value: Value | undefined): value is Mapping {
  return typeof value === "object" && value !== null && "members" in value;
}

export function force(member: Member): Value {
  return typeof member === "function" ? member() : member;
}

export function attributeOf(mapping: Mapping, name: string): Value | undefined {
  const member = mapping.members.get(name);
  return member === undefined ? mapping.open?.attribute(name) : force(member);
}

/** In the language's order: by code point. */
export function namesOf(mapping: Mapping): string[] {
  return [...mapping.members.keys()].sort(compareText);
}

/** Computes every member. */
export function entriesOf(mapping: Mapping): [string, Value][] {
  return namesOf(mapping).map((name) => [name, attributeOf(mapping, name) ?? null]);
}

/** Orders by code point, as Go does. JavaScript's own order puts emoji before the end of the basic plane. */
export function compareText(a: string, b: string): number {
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}

/** For messages: "a string", "an object", "null". */
export function describe(value: Value): string {
  if (value === null) return "null";
  const kind = typeof value === "object" ? value.kind : typeof value;
  return kind === "object" ? "an object" : `a ${kind === "boolean" ? "bool" : kind}`;
}
