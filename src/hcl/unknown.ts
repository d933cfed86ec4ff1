import {
  factsOf,
  hasSymbol,
  isSymbol,
  literalParts,
  type SymbolInfo,
  symbol,
  symbolsIn,
  withFacts,
} from "../core/symbol.ts";
import { named, nameOfSymbol } from "../core/symbol-names.ts";
import { isMapping, isSequence, type Value } from "./value.ts";
import { identityOf, isSymbolic } from "./value-stats.ts";

const LONGEST_LABEL = 80;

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
  const first = firstSymbol(inputs);
  const inner = volatile ?? first?.label ?? "";
  const label = labelFrom(inner);
  const shown = label.length > LONGEST_LABEL && inner !== "" ? inner : label;
  const token = symbol(
    shown,
    [operation, ...identities.map(({ fingerprint }) => fingerprint)],
    volatile === undefined ? "unknown" : "volatile",
  );
  // People name a computed value after what it is computed from.
  const source = volatile === undefined && first?.token ? nameOfSymbol(first.token) : undefined;
  named(token, {
    ...(source ?? { name: volatile ?? "a computed value" }),
    detail: `through ${operation}`,
    prefix: undefined,
  });
  const { caller } = factsOf(first?.token ?? "");
  return caller ? withFacts(token, { caller }) : token;
}

/** A length that is unknown but has a lower bound, which lets `length(x) > 0` be decided. */
export function unknownLength(collection: Value, least: number): string {
  if (least <= 0 || identityOf(collection).volatile) return derive("length", [collection]);
  return withFacts(
    derive("length", [collection], () => `length(${least} or more)`),
    { minimum: least },
  );
}

export function lowerBoundOf(value: Value): number | undefined {
  return typeof value === "string" ? factsOf(value).minimum : undefined;
}

/** Changes the known stretches of a text one way and its symbols another. */
export function mapParts(text: string, literal: (part: string) => string, unknown: (token: string) => string): string {
  if (!hasSymbol(text)) return literal(text);
  const tokens = symbolsIn(text).map(({ token }) => unknown(token));
  return literalParts(text)
    .map((part, index) => literal(part) + (tokens[index] ?? ""))
    .join("");
}

function firstSymbol(values: readonly (Value | undefined)[]): Pick<SymbolInfo, "token" | "label"> | undefined {
  const value = values.find(isSymbolic);
  if (isSequence(value)) return firstSymbol(value.items);
  if (isMapping(value) && !value.open) return { token: "", label: "..." };
  return symbolsIn(isMapping(value) ? value.open?.whole : value)[0];
}
