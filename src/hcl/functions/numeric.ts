import { COST } from "../limits.ts";
import { numberFromText, withoutNoise } from "../numbers.ts";
import { list } from "../value.ts";
import { type Builtins, fail, fixed, integer, items, number, text, variadic } from "./builtin.ts";

/** Terraform's own limit. */
const LONGEST_RANGE = 1024;
/** In base 2, as many as a double can hold. */
const MOST_DIGITS = 1024;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

export const NUMERIC: Builtins = {
  abs: fixed([number], ([value]) => Math.abs(value)),
  ceil: fixed([number], ([value]) => Math.ceil(value) + 0),
  floor: fixed([number], ([value]) => Math.floor(value)),
  log: fixed([number, number], ([value, base]) => finite(Math.log(value) / Math.log(base))),
  max: variadic([number], number, ([first], rest) => rest.reduce((a, b) => Math.max(a, b), first)),
  min: variadic([number], number, ([first], rest) => rest.reduce((a, b) => Math.min(a, b), first)),
  parseint: fixed(
    [(value) => (typeof value === "string" ? text(value) : fail("Expected a string")), integer],
    ([digits, base], { scope }) => {
      scope.budget.spend(digits.length * COST.turn);
      return parseInteger(digits, base);
    },
  ),
  pow: fixed([number, number], ([base, power]) => finite(base ** power)),
  range: variadic(
    [number],
    number,
    ([first], [end, step]) => (end === undefined ? range(0, first) : range(first, end, step)),
    2,
  ),
  signum: fixed([integer], ([value]) => Math.sign(value)),
  sum: fixed([items], ([values]) => {
    if (values.length === 0) fail("The list is empty");
    return finite(withoutNoise(values.map(number).reduce((a, b) => a + b)));
  }),
};

function finite(value: number): number {
  return Number.isFinite(value) ? value + 0 : fail("The result is not a finite number");
}

function parseInteger(written: string, base: number): number | string {
  if (base < 2 || base > DIGITS.length) fail("The base must be from 2 to 62");
  const digits = (base <= 36 ? written.toLowerCase() : written).replace(/^[+-]/, "");
  if (digits === "" || digits.length > MOST_DIGITS) fail("The text is not a number in this base");
  let total = 0n;
  for (const digit of digits) {
    const value = DIGITS.indexOf(digit);
    if (value < 0 || value >= base) fail("The text is not a number in this base");
    total = total * BigInt(base) + BigInt(value);
  }
  return numberFromText(String(written.startsWith("-") ? -total : total)) ?? fail("The number is too large");
}

function range(start: number, end: number, step = end < start ? -1 : 1) {
  if (step === 0 || (end - start) * step < 0) fail("The step must lead from the start to the end");
  const values = [];
  for (let value = start; step > 0 ? value < end : value > end; value = withoutNoise(value + step)) {
    if (values.push(value) > LONGEST_RANGE) fail(`A range can have at most ${LONGEST_RANGE} values`);
  }
  return list(values);
}
