import { hashOf, isList, isObject, type Json } from "./json.ts";

/**
 * An unknown value is a token inside a string, so it survives templates, `jsonencode`, `JSON.parse` and cloning.
 * A string that is exactly one token may stand for a value of any type, a whole list or document included.
 *
 * - `unknown` may equal anything.
 * - `generated` is a name or id that the cloud or the tool makes up, so it equals nothing but itself.
 * - `volatile` has a new value on every plan.
 */
export type SymbolKind = "unknown" | "generated" | "volatile";

export interface SymbolInfo {
  readonly token: string;
  readonly kind: SymbolKind;
  /** Part of the token, and what is shown where symbol-names.ts has nothing better. No logic reads it. */
  readonly label: string;
}

/** What is known of a value although the value itself is not. */
export interface SymbolFacts {
  /** It is a number, and at least this. */
  readonly minimum?: number;
  /** It is a string, and so no list. */
  readonly isText?: true;
  /** It is, or is computed from, the identity that runs the tool: its role, or its session, which is new on most runs. */
  readonly caller?: "role" | "session";
  /** It is the ARN of the role behind a session. */
  readonly isSessionIssuer?: true;
  /** It stands for a policy that is known, and too large to analyse. */
  readonly isTooLarge?: true;
}

const KINDS: Record<string, SymbolKind> = { u: "unknown", g: "generated", v: "volatile" };
// The delimiters are Unicode noncharacters, which are set aside for a program's internal use.
const OPEN = "\uFDD0";
const TOKEN = /\uFDD0([ugv])[0-9a-f]{12}([^\uFDD0\uFDD1]*)\uFDD1/g;
const AROUND_TOKENS = /(\uFDD0[ugv][0-9a-f]{12}[^\uFDD0\uFDD1]*\uFDD1)/;
const LABEL_LENGTH = 100;

/**
 * The same `label` and `inputs` give the same symbol, in base and in head. The label is what users are shown, so it
 * must hold nothing sensitive. It is stripped of the characters that JSON escapes or that ARNs and globs split on.
 */
export function symbol(label: string, inputs: unknown = null, kind: SymbolKind = "unknown"): string {
  const shown = withLabels(label)
    .replaceAll('"', "'")
    .replace(/[^\w.'()[\] -]/g, "_")
    .slice(0, LABEL_LENGTH);
  return `${OPEN}${kind[0]}${hashOf([label, inputs], 12)}${shown}\uFDD1`;
}

// Finding ids hash tokens, so facts are kept beside them. Few symbols have any.
const factsByToken = new Map<string, SymbolFacts>();

/**
 * Records facts about a symbol and returns it. They must follow from the symbol's label and inputs alone. They are known
 * only in the thread that read the manifests, so nothing that is stored may depend on them.
 */
export function withFacts(token: string, facts: SymbolFacts): string {
  factsByToken.set(token, { ...factsByToken.get(token), ...facts });
  return token;
}

/** Empty for any text but one whole symbol. */
export function factsOf(token: string): SymbolFacts {
  return factsByToken.get(token) ?? {};
}

export function hasSymbol(value: Json | undefined): boolean {
  if (typeof value === "string") return value.includes(OPEN);
  if (isList(value)) return value.some(hasSymbol);
  return isObject(value) && Object.entries(value).some(([key, item]) => hasSymbol(key) || hasSymbol(item));
}

/** True when nothing is known about the value, not even its type. */
export function isSymbol(value: Json | undefined): boolean {
  return typeof value === "string" && value.startsWith(OPEN) && symbolsIn(value)[0]?.token === value;
}

export function symbolsIn(value: Json | undefined): SymbolInfo[] {
  if (!hasSymbol(value)) return [];
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return [...text.matchAll(TOKEN)].map(([token, kind = "u", label = ""]) => ({
    token,
    kind: KINDS[kind] ?? "unknown",
    label,
  }));
}

export function isVolatile({ kind }: SymbolInfo): boolean {
  return kind === "volatile";
}

/** Whether the value holds a symbol that may equal anything. */
export function hasUnknown(value: Json | undefined): boolean {
  return symbolsIn(value).some(({ kind }) => kind === "unknown");
}

/** The known stretches of a text, in order: one more than it has symbols. */
export function literalParts(text: string): string[] {
  return text.split(AROUND_TOKENS).filter((_, index) => index % 2 === 0);
}

/** The text's characters, of which each symbol is one. */
export function charactersOf(text: string): string[] {
  return text.split(AROUND_TOKENS).flatMap((part, index) => (index % 2 === 0 ? part.split("") : part));
}

/** Changes the known stretches of a text and leaves its symbols whole. */
export function mapLiteral(text: string, change: (literal: string) => string): string {
  if (!hasSymbol(text)) return change(text);
  return text
    .split(AROUND_TOKENS)
    .map((part, index) => (index % 2 === 0 ? change(part) : part))
    .join("");
}

export function lowerCase(text: string): string {
  return text.toLowerCase() === text ? text : mapLiteral(text, (literal) => literal.toLowerCase());
}

export function replaceSymbols(text: string, values: ReadonlyMap<string, string>): string {
  return text.replace(TOKEN, (token) => values.get(token) ?? token);
}

/** Replaces each symbol. `before` is the text that precedes it. */
export function mapSymbols(text: string, show: (token: string, label: string, before: string) => string): string {
  return text.replace(TOKEN, (token, _kind, label: string, at: number) => show(token, label, text.slice(0, at)));
}

/** The text with `${label}` for each symbol. Tokens are made from this form, so it must never change. */
export function withLabels(text: string): string {
  return mapSymbols(text, (_, label) => `\${${label}}`);
}

/** Whether two texts could be equal once their symbols have values. False is certain; true is not. */
export function mayEqual(a: string, b: string): boolean {
  if (a === b) return true;
  const open = (text: string) => symbolsIn(text).some(({ kind }) => kind !== "generated");
  if (!open(a) && !open(b)) return false;
  if (!hasSymbol(a)) return fitsAround(a, b);
  if (!hasSymbol(b)) return fitsAround(b, a);
  const [left, right] = withoutSharedEnds(a, b);
  if (!hasSymbol(left) || !hasSymbol(right)) return mayEqual(left, right);
  const [leftParts, rightParts] = [literalParts(left), literalParts(right)];
  const [leftStart = "", rightStart = ""] = [leftParts[0], rightParts[0]];
  const [leftEnd = "", rightEnd = ""] = [leftParts.at(-1), rightParts.at(-1)];
  return (
    (leftStart.startsWith(rightStart) || rightStart.startsWith(leftStart)) &&
    (leftEnd.endsWith(rightEnd) || rightEnd.endsWith(leftEnd))
  );
}

/** One symbol has one value, so `${env}-a-${x}` and `${env}-b-${y}` differ although both start with an unknown. */
function withoutSharedEnds(a: string, b: string): [string, string] {
  const [left, right] = [a.split(AROUND_TOKENS), b.split(AROUND_TOKENS)];
  const most = Math.min(left.length, right.length);
  let [start, end] = [0, 0];
  while (start < most && left[start] === right[start]) start += 1;
  while (start + end < most && left.at(-1 - end) === right.at(-1 - end)) end += 1;
  const middle = (parts: string[]) => parts.slice(start, parts.length - end).join("");
  return [middle(left), middle(right)];
}

/** Whether `text` is what `pattern` becomes for some values of its symbols, of whatever kind they are. */
export function fitsAround(text: string, pattern: string): boolean {
  if (!hasSymbol(pattern)) return text === pattern;
  const parts = literalParts(pattern);
  const [start = "", end = ""] = [parts[0], parts.at(-1)];
  if (!text.startsWith(start)) return false;
  let position = start.length;
  for (const part of parts.slice(1, -1)) {
    position = text.indexOf(part, position);
    if (position < 0) return false;
    position += part.length;
  }
  return text.endsWith(end) && text.length - end.length >= position;
}
