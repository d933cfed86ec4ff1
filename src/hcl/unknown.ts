import { hasSymbol, isSymbol, literalParts, symbol, symbolsIn } from "../core/symbol.ts";
import { isMapping, isSequence, type Value } from "./value.ts";
import { identityOf, isSymbolic } from "./value-stats.ts";

const LONGEST_LABEL = 80;
const LOWER_BOUND = /^length\((\d+) or more\)$/;

/** The symbol that stands for the whole of a value, if there is one. */
export function unknownOf(value: Value | undefined): string | undefined {
  if (typeof value === "string") return isSymbol(value) ? value : undefined;
  return isMapping(value) ? value.open?.whole : undefined;
}

export function isUnknown(value: Value | undefined): boolean {
  return typeof value === "string" ? isSymbol(value) : isMapping(value) && value.open !== undefined;
}

/** A name or id that the cloud makes up is a text and is not empty, although nothing else is known of it. */
export function isGenerated(value: Value): boolean {
  return typeof value === "string" && isSymbol(value) && symbolsIn(value)[0]?.kind === "generated";
}

/**
 * The unknown result of an operation. It depends on nothing but the operation and the inputs' values, so moving an
 * expression or renaming a local does not change it. An input is undefined where it could not be computed.
 */
export function derive(
  operation: string,
  inputs: readonly (Value | undefined)[],
  labelFrom = (inner: string) => `${operation}(${inner})`,
): string {
  const identities = inputs.map(identityOf);
  const volatile = identities.find((identity) => identity.volatile !== undefined)?.volatile;
  const inner = volatile ?? firstLabel(inputs) ?? "";
  const label = labelFrom(inner);
  const shown = label.length > LONGEST_LABEL && inner !== "" ? inner : label;
  return symbol(
    shown,
    [operation, ...identities.map(({ fingerprint }) => fingerprint)],
    volatile === undefined ? "unknown" : "volatile",
  );
}

/** A length that is unknown but has a lower bound, which lets `length(x) > 0` be decided. The label carries it. */
export function unknownLength(collection: Value, least: number): string {
  return derive(
    "length",
    [collection],
    least > 0 && !identityOf(collection).volatile ? () => `length(${least} or more)` : undefined,
  );
}

export function lowerBoundOf(value: Value): number | undefined {
  if (typeof value !== "string" || !isSymbol(value)) return undefined;
  const digits = LOWER_BOUND.exec(symbolsIn(value)[0]?.label ?? "")?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Changes the known stretches of a text one way and its symbols another. */
export function mapParts(text: string, literal: (part: string) => string, unknown: (token: string) => string): string {
  if (!hasSymbol(text)) return literal(text);
  const tokens = symbolsIn(text).map(({ token }) => unknown(token));
  return literalParts(text)
    .map((part, index) => literal(part) + (tokens[index] ?? ""))
    .join("");
}

function firstLabel(values: readonly (Value | undefined)[]): string | undefined {
  const value = values.find(isSymbolic);
  if (isSequence(value)) return firstLabel(value.items);
  if (isMapping(value) && !value.open) return "...";
  return symbolsIn(isMapping(value) ? value.open?.whole : value)[0]?.label;
}
