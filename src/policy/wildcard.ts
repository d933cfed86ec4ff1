/**
 * IAM's patterns, in which `*` matches any text and `?` one character. They may also hold symbols and policy variables.
 * `contains("s3:Get*", "s3:GetObject*")` asks whether one matches all that the other does, and `mayOverlap("a*", "*b")`
 * whether some text could match both.
 */
import { hasSymbol, mayEqual, type SymbolInfo, symbolsIn } from "../core/symbol.ts";
import type { Tristate } from "./tristate.ts";

const POLICY_VARIABLE = /\$\{[^{}]*\}/g;
const PRIVATE_USE = 0xe000;

export function hasWildcard(text: string): boolean {
  return text.includes("*") || text.includes("?");
}

/** Whether `outer` matches everything that `inner` does. `inner` may be plain text. A symbol equals only itself. */
export function contains(outer: string, inner: string): boolean {
  if (outer === inner || outer === "*") return true;
  if (!hasWildcard(outer)) return false;
  if (outer.indexOf("*") === outer.length - 1 && !outer.includes("?")) return inner.startsWith(outer.slice(0, -1));
  const [pattern = "", text = ""] = asCharacters(symbolsIn(inner), [outer, inner]);
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (!fitsAt(first, text, 0)) return false;
  if (last === undefined) return first.length === text.length;
  let position = first.length;
  for (const part of rest) {
    position = find(part, text, position);
    if (position < 0) return false;
    position += part.length;
  }
  return text.length - last.length >= position && fitsAt(last, text, text.length - last.length);
}

/** Whether some text could match both patterns, for some value of their symbols and policy variables. */
export function mayOverlap(a: string, b: string): boolean {
  const common = symbolsIn(a).filter(({ token }) => b.includes(token));
  const [left = "", right = ""] = asCharacters(common, [a, b]).map(loosened);
  if (!left.includes("*")) return contains(right, left);
  if (!right.includes("*")) return contains(left, right);
  const [leftParts, rightParts] = [left.split("*"), right.split("*")];
  const [leftStart = "", rightStart = ""] = [leftParts[0], rightParts[0]];
  const [leftEnd = "", rightEnd = ""] = [leftParts.at(-1), rightParts.at(-1)];
  return (
    (leftStart.startsWith(rightStart) || rightStart.startsWith(leftStart)) &&
    (leftEnd.endsWith(rightEnd) || rightEnd.endsWith(leftEnd))
  );
}

/** Two policies whose exact comparison would take too long. */
export class TooComplexError extends Error {}

const MOST_OVERLAPS = 24;
const MOST_UNITS = 400;
/** A symbol, a policy variable or one character. */
const UNIT = /\uFDD0[^\uFDD1]*\uFDD1|\$\{[^{}]*\}|./gs;

/** Patterns that together match exactly what both do: `a*` and `*a` give `a` and `a*a`. A symbol equals only itself. */
export function intersect(a: string, b: string): string[] {
  if (contains(b, a)) return [a];
  if (contains(a, b)) return [b];
  if (!hasWildcard(a) || !hasWildcard(b)) return [];
  const [startA, startB] = [a.slice(0, a.search(/[*?]/)), b.slice(0, b.search(/[*?]/))];
  if (!startA.startsWith(startB) && !startB.startsWith(startA)) return [];
  const [left, right] = [a.match(UNIT) ?? [], b.match(UNIT) ?? []];
  if (left.length + right.length > MOST_UNITS) throw new TooComplexError();

  const known = new Map<number, string[]>();
  const after = (unit: string, rests: readonly string[]) =>
    rests.map((rest) => (unit === "*" && rest.startsWith("*") ? rest : unit + rest));
  const step = (i: number, j: number): string[] => {
    const [x, y] = [left[i], right[j]];
    if (x === "*" && y === "*") return after("*", [...from(i + 1, j), ...from(i, j + 1)]);
    if (x === "*") return [...from(i + 1, j), ...(y === undefined ? [] : after(y, from(i, j + 1)))];
    if (y === "*") return [...from(i, j + 1), ...(x === undefined ? [] : after(x, from(i + 1, j)))];
    if (x === undefined || y === undefined) return x === y ? [""] : [];
    return x === y || x === "?" || y === "?" ? after(x === "?" ? y : x, from(i + 1, j + 1)) : [];
  };
  const from = (i: number, j: number): string[] => {
    const found = known.get(i * MOST_UNITS + j) ?? broadest(step(i, j));
    if (found.length > MOST_OVERLAPS) throw new TooComplexError();
    known.set(i * MOST_UNITS + j, found);
    return found;
  };
  return from(0, 0);
}

/** Without the patterns that another one contains. */
function broadest(patterns: readonly string[]): string[] {
  return patterns.reduce<string[]>(
    (kept, pattern) =>
      kept.some((other) => contains(other, pattern))
        ? kept
        : [...kept.filter((other) => !contains(pattern, other)), pattern],
    [],
  );
}

export function matches(pattern: string, text: string): Tristate {
  if (contains(pattern, text)) return "yes";
  if (!hasWildcard(pattern) && !pattern.includes("${")) return equals(pattern, text);
  return (hasSymbol([pattern, text]) || pattern.includes("${")) && mayOverlap(pattern, text) ? "maybe" : "no";
}

export function equals(a: string, b: string): Tristate {
  if (a === b) return "yes";
  return mayEqual(a, b) ? "maybe" : "no";
}

/** The pattern with `*` for whatever is not known yet. A generated name stays: it equals nothing but itself. */
export function loosened(pattern: string): string {
  return symbolsIn(pattern)
    .reduce(
      (text, { token, kind }) => text.replace(token, kind === "generated" ? String.fromCharCode(PRIVATE_USE) : "*"),
      pattern,
    )
    .replace(POLICY_VARIABLE, "*")
    .replaceAll("?", "*");
}

/** As one character a symbol matches itself, and no wildcard can match inside its label. */
function asCharacters(symbols: readonly SymbolInfo[], texts: readonly string[]): string[] {
  return symbols.reduce(
    (result, { token }, index) =>
      result.map((text) => text.replaceAll(token, String.fromCharCode(PRIVATE_USE + 1 + index))),
    [...texts],
  );
}

function fitsAt(part: string, text: string, start: number): boolean {
  if (!part.includes("?")) return text.startsWith(part, start);
  for (let index = 0; index < part.length; index++) {
    const found = text[start + index];
    if (part[index] === "?" ? found === undefined || found === "*" : part[index] !== found) return false;
  }
  return true;
}

function find(part: string, text: string, from: number): number {
  if (!part.includes("?")) return text.indexOf(part, from);
  for (let start = from; start + part.length <= text.length; start++) {
    if (fitsAt(part, text, start)) return start;
  }
  return -1;
}
