import { hasSymbol } from "../../core/symbol.ts";
import { HclError } from "../errors.ts";
import { mismatch, toNumber, toText } from "../primitives.ts";
import type { Scope } from "../scope.ts";
import type { Range } from "../syntax/tree.ts";
import { isUnknown } from "../unknown.ts";
import { isMapping, isSequence, type Mapping, type Sequence, type Value } from "../value.ts";

export interface Site {
  readonly scope: Scope;
  readonly range: Range;
}

export interface Builtin {
  readonly least: number;
  readonly most: number;
  /** Its result may be a secret in another form. */
  readonly makesText?: boolean;
  /** In steps, apart from what the size of its arguments adds. */
  readonly cost?: number;
  readonly run: (args: readonly Value[], site: Site) => Value;
}

export type Builtins = Readonly<Record<string, Builtin>>;

/** Thrown when the result depends on a symbol. The call then gives a symbol derived from its arguments. */
export class Undecided {}

export function undecided(): never {
  throw new Undecided();
}

export function fail(message: string): never {
  throw new HclError(message);
}

/** Converts one argument. Those that do not say otherwise leave the call undecided when they meet a symbol. */
type Parameter<T> = (value: Value) => T;
type Parameters = readonly Parameter<unknown>[];
type Arguments<P extends Parameters> = { -readonly [K in keyof P]: P[K] extends Parameter<infer T> ? T : never };

export function fixed<const P extends Parameters>(
  parameters: P,
  run: (args: Arguments<P>, site: Site) => Value,
): Builtin {
  return variadic(parameters, anything, (args, _, site) => run(args, site), 0);
}

export function variadic<const P extends Parameters, R>(
  parameters: P,
  further: Parameter<R>,
  run: (args: Arguments<P>, rest: R[], site: Site) => Value,
  mostFurther = Infinity,
): Builtin {
  const least = parameters.length;
  return {
    least,
    most: least + mostFurther,
    run: (args, site) => {
      const leading = parameters.map((parameter, index) => parameter(args[index] ?? null)) as Arguments<P>;
      return run(
        leading,
        args.slice(least).map((argument) => further(argument)),
        site,
      );
    },
  };
}

/** Symbols included. */
export const anything: Parameter<Value> = (value) => value;

export const text: Parameter<string> = (value) => {
  const converted = toText(value);
  return hasSymbol(converted) ? undecided() : converted;
};

/** A text that may hold symbols, but is more than one symbol alone. */
export const openText: Parameter<string> = (value) => (isUnknown(value) ? undecided() : toText(value));

export const number: Parameter<number> = (value) => toNumber(value) ?? undecided();

export const integer: Parameter<number> = (value) => {
  const converted = number(value);
  return Number.isInteger(converted) ? converted : fail("Expected a whole number");
};

/** May be partial, and its items may be symbols. */
export const openSequence: Parameter<Sequence> = (value) => {
  if (isUnknown(value)) undecided();
  if (!isSequence(value)) throw mismatch("a list", value);
  return value;
};

/** Of a known length, though its items may be symbols. */
export const items: Parameter<readonly Value[]> = (value) => {
  const sequence = openSequence(value);
  return sequence.partial ? undecided() : sequence.items;
};

/** As `items`, for the functions that refuse a set. */
export const ordered: Parameter<Sequence> = (value) => {
  const sequence = openSequence(value);
  if (sequence.kind === "set") throw mismatch("a list", value);
  return sequence.partial ? undecided() : sequence;
};

/** With known names, though its values may be symbols. */
export const mapping: Parameter<Mapping> = (value) => {
  if (isUnknown(value)) undecided();
  if (!isMapping(value)) throw mismatch("a map", value);
  return value;
};
