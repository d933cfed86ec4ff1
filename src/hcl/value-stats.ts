import { hashOf } from "../core/json.ts";
import { hasSymbol, symbolsIn } from "../core/symbol.ts";
import { attempt } from "./errors.ts";
import { checkLimit } from "./limits.ts";
import { isMapping, isSequence, type Mapping, namesOf, type Sequence, type Value } from "./value.ts";

/**
 * The size and depth of a value, and whether it holds a symbol. A member that cannot be computed counts as empty; it
 * fails where it is used.
 */
interface ValueStats {
  readonly elements: number;
  readonly characters: number;
  readonly depth: number;
  readonly symbolic: boolean;
}

interface Identity {
  readonly fingerprint: string;
  /** The label of the first volatile symbol. */
  readonly volatile: string | undefined;
}

const LONGEST_UNHASHED = 200;
const OPEN_OBJECT: ValueStats = { elements: 1, characters: 0, depth: 0, symbolic: true };

// Values share their parts, so a small one can unfold into a vast tree. Remembering each part keeps the walks linear.
const statsCache = new WeakMap<Sequence | Mapping, ValueStats>();
const identities = new WeakMap<Sequence | Mapping, Identity>();

/** Computes every member, and refuses a value past the limits. Call it before any walk of a whole value. */
export function measure(value: Value | undefined, level = 0): ValueStats {
  if (typeof value !== "object" || value === null) {
    const text = typeof value === "string" ? value : "";
    return { elements: 1, characters: text.length, depth: 0, symbolic: hasSymbol(text) };
  }
  const known = isMapping(value) && value.open ? OPEN_OBJECT : statsCache.get(value);
  if (known) return known;
  checkLimit("nesting", level);
  const total = { elements: 1, characters: 0, depth: 1, symbolic: false };
  for (const part of partsOf(value)) {
    // Most parts are text, which needs no record of its own.
    if (typeof part === "string") {
      total.elements += 1;
      total.characters += part.length;
      total.symbolic ||= hasSymbol(part);
    } else {
      const inner = measure(part, level + 1);
      total.elements += inner.elements;
      total.characters += inner.characters;
      total.depth = Math.max(total.depth, inner.depth + 1);
      total.symbolic ||= inner.symbolic;
    }
    checkLimit("valueSize", total.elements);
    checkLimit("textLength", total.characters);
  }
  checkLimit("nesting", total.depth);
  statsCache.set(value, total);
  return total;
}

export function isSymbolic(value: Value | undefined): boolean {
  return typeof value === "object" ? measure(value).symbolic : hasSymbol(value);
}

/** The same text for the same content, whether it is held as a list or a tuple, a map or an object. */
export function fingerprint(value: Value | undefined): string {
  return identityOf(value).fingerprint;
}

/** Whether the item at `index` stands for any number of items. */
export function isUncertain({ partial, certain, items }: Sequence, index: number): boolean {
  return partial && !certain?.[index] && isSymbolic(items[index]);
}

export function identityOf(value: Value | undefined): Identity {
  if (typeof value !== "object" || value === null) {
    const volatile = symbolsIn(value).find(({ kind }) => kind === "volatile")?.label;
    return { fingerprint: JSON.stringify(value) ?? "failed", volatile };
  }
  if (isMapping(value) && value.open) return identityOf(value.open.whole);
  const known = identities.get(value);
  if (known) return known;
  measure(value);
  const parts = partsOf(value).map(identityOf);
  const shape = isSequence(value) ? value.partial : "mapping";
  const content = `(${shape} ${parts.map((part) => part.fingerprint).join()})`;
  const identity = {
    fingerprint: content.length > LONGEST_UNHASHED ? `#${hashOf(content, 32)}` : content,
    volatile: parts.find((part) => part.volatile !== undefined)?.volatile,
  };
  identities.set(value, identity);
  return identity;
}

function partsOf(value: Sequence | Mapping): readonly (Value | undefined)[] {
  if (isSequence(value)) return value.items;
  const parts: (Value | undefined)[] = [];
  for (const name of namesOf(value)) {
    const member = value.members.get(name) ?? null;
    parts.push(name, typeof member === "function" ? attempt(member) : member);
  }
  return parts;
}
