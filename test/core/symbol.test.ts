import fc from "fast-check";
import { expect, test } from "vitest";
import {
  factsOf,
  isSymbol,
  lowerCase,
  mayEqual,
  replaceSymbols,
  symbol,
  withFacts,
  withLabels,
} from "../../src/core/symbol.ts";

const [X, Y] = [symbol("var.x"), symbol("var.Y")];

test("a symbol survives JSON and a change of case", () => {
  const quoted = symbol('aws_s3_bucket.b["a/b:c"].arn');
  expect(isSymbol(JSON.parse(`"${quoted}"`))).toBe(true);
  expect(withLabels(lowerCase(`Role-${Y}`))).toBe("role-${var.Y}");
});

test.each([
  [X, "anything", true],
  [`app-${X}`, "app-prod", true],
  [`app-${X}`, "db-prod", false],
  [`${X}-a-${Y}`, `${X}-b-${X}`, false],
  [`a${X}a`, "a", false],
  [symbol("name", 1, "generated"), "anything", false],
  [symbol("name", 1, "generated"), X, true],
])("case %# of texts that may or may not be equal", (a, b, expected) => {
  expect([mayEqual(a, b), mayEqual(b, a)]).toEqual([expected, expected]);
});

test("texts that are equal for some values are never said to differ", () => {
  const literal = fc.string({ unit: fc.constantFrom("a", "b"), maxLength: 2 });
  const text = fc.array(fc.oneof(literal, fc.constantFrom(X, Y)), { maxLength: 4 }).map((parts) => parts.join(""));
  const isSound = (a, b, x, y) => {
    const values = new Map([
      [X, x],
      [Y, y],
    ]);
    return replaceSymbols(a, values) !== replaceSymbols(b, values) || mayEqual(a, b);
  };
  fc.assert(fc.property(text, text, literal, literal, isSound), { seed: 1, numRuns: 3000 });
});

test("facts belong to one symbol, whatever the labels of others say", () => {
  const known = withFacts(symbol("length(2 or more)", "a"), { minimum: 2 });
  expect(known).toBe(symbol("length(2 or more)", "a"));
  expect([known, symbol("length(2 or more)", "b"), `1${known}`].map(factsOf)).toEqual([{ minimum: 2 }, {}, {}]);
});
