import { hasSymbol } from "../../core/symbol.ts";
import { chargeForWalk } from "../context.ts";
import type { Budget } from "../limits.ts";
import { COST, checkLimit } from "../limits.ts";
import { numberToText } from "../numbers.ts";
import { toBool, toText } from "../primitives.ts";
import { charactersOf } from "../text.ts";
import { derive, isUnknown } from "../unknown.ts";
import { isSequence, list, type Value } from "../value.ts";
import { isSymbolic } from "../value-stats.ts";
import {
  anything,
  type Builtins,
  fail,
  integer,
  items,
  number,
  openText,
  type Site,
  undecided,
  variadic,
} from "./builtin.ts";
import { encodeJson } from "./structured.ts";

const VERB = /%(?:%|([-+# 0]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z]))?/g;
const RADIXES: Record<string, number> = { b: 2, o: 8, d: 10, x: 16, X: 16 };
const MOST_DECIMALS = 100;

interface Verb {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
  readonly budget: Budget;
}

export const FORMAT: Builtins = {
  format: variadic([openText], anything, ([pattern], args, site) => format(pattern, args, site)),
  formatlist: variadic([openText], anything, ([pattern], args, site) => formatList(pattern, args, site)),
};

function formatList(pattern: string, args: readonly Value[], site: Site): Value {
  const sequences = args.filter(isSequence);
  const [lead] = sequences;
  // An unknown argument may be a list, which would set the length unless another list does.
  if (!lead && args.some(isUnknown)) undecided();
  if (sequences.length > 1 && sequences.some((other) => items(other).length !== lead?.items.length)) {
    fail("The lists must have the same length");
  }
  const row = (index: number) => args.map((arg) => (isSequence(arg) ? (arg.items[index] ?? null) : arg));
  return list(
    (lead?.items ?? [null]).map((_, index) => format(pattern, row(index), site)),
    lead?.partial,
  );
}

function format(pattern: string, args: readonly Value[], { scope }: Site): string {
  let [next, used, length] = [0, 0, pattern.length];
  scope.budget.spend(args.length + pattern.length * COST.character);
  const result = pattern.replace(
    VERB,
    (written, flags = "", width = "0", precision?: string, position?: string, letter?: string) => {
      if (written === "%%") return "%";
      if (letter === undefined) return hasSymbol(pattern) ? undecided() : fail("The format has an incomplete verb");
      next = position === undefined ? next + 1 : Number(position);
      used = Math.max(used, next);
      const value = args[next - 1];
      if (value === undefined) fail("The format has more verbs than arguments");
      chargeForWalk(value, scope);
      const verb = {
        flags,
        width: Number(width),
        precision: precision === undefined ? undefined : Number(precision),
        budget: scope.budget,
        letter,
      };
      checkLimit("textLength", length + verb.width);
      scope.budget.spend(verb.width * COST.character);
      const piece = isSymbolic(value) ? formatSymbolic(verb, value) : formatOne(verb, value);
      length += piece.length;
      return piece;
    },
  );
  if (used < args.length) return hasSymbol(pattern) ? undecided() : fail("The format has fewer verbs than arguments");
  return result;
}

function formatSymbolic(verb: Verb, value: Value): string {
  const { flags, width, precision, letter } = verb;
  const isBare = flags === "" && width === 0 && precision === undefined;
  if (isBare && "svd".includes(letter) && (typeof value === "string" || isUnknown(value))) return toText(value);
  if (isBare && "vq".includes(letter)) return formatOne(verb, value);
  return derive("format", [value, flags, width, precision ?? null, letter]);
}

function formatOne(verb: Verb, value: Value): string {
  const { flags, precision, letter } = verb;
  if (letter === "v") {
    if (flags.includes("#") || typeof value === "object") return pad(encodeJson(value), verb);
    return pad(typeof value === "number" ? general(value, undefined) : toText(value), verb);
  }
  if (letter === "t") return String(toBool(value));
  if (letter === "s" || letter === "q") {
    const cut = precision ? charactersOf(toText(value), verb.budget).slice(0, precision).join("") : toText(value);
    return pad(letter === "q" ? encodeJson(cut) : cut, verb);
  }
  if (!/[bodxXeEfgG]/.test(letter)) fail("The format has an unknown verb");
  const magnitude = magnitudeOf(verb, value);
  const sign = number(value) < 0 ? "-" : (["+", " "].find((flag) => flags.includes(flag)) ?? "");
  const fillsWithZeros = flags.includes("0") && !flags.includes("-") && !(RADIXES[letter] && precision !== undefined);
  const written = sign + (fillsWithZeros ? magnitude.padStart(verb.width - sign.length, "0") : magnitude);
  return pad(/[A-Z]/.test(letter) ? written.toUpperCase() : written, { ...verb, flags: flags.replaceAll("0", "") });
}

function magnitudeOf({ flags, precision, letter }: Verb, value: Value): string {
  if ((precision ?? 0) > MOST_DECIMALS) undecided();
  const radix = RADIXES[letter];
  if (radix) {
    const exact = typeof value === "string" && /^-?\d{1,300}$/.test(value) ? value : numberToText(integer(value));
    const digits = BigInt(exact.replace("-", ""))
      .toString(radix)
      .padStart(precision ?? 0, "0");
    return (flags.includes("#") ? ({ 2: "0b", 8: "0", 16: "0x" }[radix] ?? "") : "") + digits;
  }
  const magnitude = Math.abs(number(value));
  if (letter === "f") return fixedPoint(magnitude, precision ?? 6);
  return letter.toLowerCase() === "e" ? exponential(magnitude, precision ?? 6) : general(magnitude, precision);
}

/** Go rounds an exact half to the even digit; JavaScript rounds it up. */
function fixedPoint(value: number, decimals: number): string {
  if (value >= 1e21) return numberToText(value) + (0).toFixed(decimals).slice(1);
  const exact = value.toFixed(MOST_DECIMALS).replace(/0+$/, "");
  const isEvenTie = exact.length - exact.indexOf(".") === decimals + 2 && /[02468]\.?5$/.test(exact);
  return isEvenTie ? exact.replace(/\.?5$/, "") : value.toFixed(decimals);
}

function exponential(value: number, decimals: number | undefined): string {
  return value.toExponential(decimals).replace(/e([+-])(\d)$/, "e$10$2");
}

function general(value: number, digits: number | undefined): string {
  const rounded = digits === undefined ? value : Number(value.toPrecision(digits || 1));
  const exponent = Number(rounded.toExponential().split("e")[1]);
  return exponent < -4 || exponent >= (digits === undefined ? 6 : digits || 1)
    ? exponential(rounded, undefined)
    : numberToText(rounded);
}

function pad(written: string, { flags, width, budget }: Verb): string {
  if (width === 0) return written;
  const filler = (flags.includes("0") ? "0" : " ").repeat(Math.max(0, width - charactersOf(written, budget).length));
  return flags.includes("-") ? written + filler : filler + written;
}
