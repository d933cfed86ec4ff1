import fc from "fast-check";
import { expect, test } from "vitest";
import { hasSymbol } from "../../src/core/symbol.ts";
import { HclError } from "../../src/hcl/errors.ts";
import { FUNCTIONS } from "../../src/hcl/functions/index.ts";
import { fromJson } from "../../src/hcl/json.ts";
import { parseHclJson } from "../../src/hcl/syntax/json.ts";
import { parseHcl, parseTemplate } from "../../src/hcl/syntax/parse.ts";
import { run, scopeWith } from "./support.ts";
import { VALID } from "./syntax/samples.ts";

const SETTINGS = { seed: 1, numRuns: 1000 };
const TOKENS = [
  ...'{}[]()"\\=,.:?*~\n#a1é😀\0 ',
  "${",
  "%{",
  "<<E\n",
  "\nE\n",
  "for ",
  " in ",
  "if ",
  "endif",
  "/*",
  "\r\n",
  "...",
];
const TEXTS = [
  "",
  "a",
  "A-b",
  "a,b",
  "1",
  "%s",
  "%5d",
  "/(a)/",
  "[1]",
  "10.0.0.0/8",
  "2020-01-01T00:00:00Z",
  "1h",
  "é😀",
];
const CONSTANTS = [
  ...TEXTS.map((text) => `"${text}"`),
  "0",
  "1",
  "2",
  "-1",
  "0.5",
  "1e300",
  "true",
  "null",
  "[]",
  "{}",
  '["a", "b"]',
];
const UNKNOWNS = [
  "x",
  "y",
  '"a${x}"',
  '"${x},b"',
  "[x]",
  '["a", x]',
  'concat(["a"], y)',
  "merge(y, { a = 1 })",
  "{ (x) = 1 }",
];

/** Undefined for a clear refusal; any other exception fails the test. */
function outcome(action) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
  }
}

function expressions(names) {
  return fc.letrec((tie) => {
    const inner = tie("any");
    const shaped = (count, write) => fc.array(inner, { minLength: count, maxLength: count }).map(write);
    const operator = fc.constantFrom("+", "/", "%", "<", "==", "!=", "&&", "||");
    const call = fc.tuple(fc.constantFrom(...names), fc.array(inner, { minLength: 1, maxLength: 3 }));
    return {
      any: fc.oneof(
        { maxDepth: 2 },
        { weight: 6, arbitrary: fc.constantFrom(...CONSTANTS, ...UNKNOWNS) },
        { weight: 8, arbitrary: call.map(([name, args]) => `${name}(${args.join(", ")})`) },
        fc.tuple(inner, operator, inner).map((parts) => `(${parts.join(" ")})`),
        shaped(2, ([a, b]) => `[${a}, { a = ${b} }][*]`),
        shaped(2, ([a, b]) => `(${a})[${b}]`),
        shaped(2, ([a, b]) => `"\${${a}}-\${${b}}"`),
        shaped(3, ([a, b, c]) => `(${a} ? ${b} : ${c})`),
        shaped(2, ([a, b]) => `[for k, v in ${a} : [k, v] if v != ${b}]`),
        shaped(2, ([a, b]) => `{ for v in ${a} : v => ${b} }`),
      ),
    };
  }).any;
}

test("any text is parsed or refused with a place inside it", () => {
  const noise = fc.array(fc.constantFrom(...TOKENS)).map((tokens) => tokens.join(""));
  const damaged = fc
    .tuple(fc.constantFrom(...VALID, '{"a": ["b", 1]}'), fc.nat(30), fc.nat(3), noise)
    .map(([source, at, cut, extra]) => source.slice(0, at) + extra + source.slice(at + cut));
  const isHandled = (text) =>
    [parseHcl, parseHclJson, parseTemplate].every((parse) => {
      try {
        return parse(text) !== undefined;
      } catch (error) {
        return error instanceof HclError && error.range.offset <= text.length;
      }
    });
  fc.assert(fc.property(damaged, isHandled), SETTINGS);
});

test("any expression gives plain JSON, the same each time, or a clear error", () => {
  const check = (source) => {
    const first = outcome(() => run(source));
    if (first !== undefined) expect(JSON.parse(JSON.stringify(run(source)))).toEqual(first);
  };
  fc.assert(fc.property(expressions([...FUNCTIONS.keys(), "try", "can"]), check), SETTINGS);
});

test("an answer given in spite of an unknown holds whatever the unknown turns out to be", () => {
  const names =
    "length contains compact distinct concat flatten lookup merge coalesce element one sort toset split replace";
  const more = "startswith endswith trimprefix trimspace substr keys reverse setsubtract join formatlist index try can";
  const check = (source, x, y) => {
    const claimed = outcome(() => run(source));
    const actual = outcome(() => run(source, scopeWith({ x, y: fromJson(y) })));
    if (claimed !== undefined && actual !== undefined && !hasSymbol(claimed)) expect(claimed).toEqual(actual);
  };
  const [x, y] = [fc.constantFrom(...TEXTS), fc.constantFrom([], ["a"], ["b", ""], {}, { a: 2, b: 3 })];
  fc.assert(fc.property(expressions(`${names} ${more}`.split(" ")), x, y, check), SETTINGS);
});
