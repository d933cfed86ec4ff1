import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { symbol } from "../../src/core/symbol.ts";
import { contains, matches, mayOverlap } from "../../src/policy/wildcard.ts";

const over = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
const [text, pattern] = [over("a", "b"), over("a", "b", "*", "?")];
const reference = (glob, value) => new RegExp(`^${glob.replaceAll("*", ".*").replaceAll("?", ".")}$`).test(value);
const holds = (property) => fc.assert(property, { seed: 1, numRuns: 3000 });

describe("wildcards", () => {
  it("match plain text as a regular expression does", () => {
    holds(fc.property(pattern, text, (glob, value) => contains(glob, value) === reference(glob, value)));
  });

  it("contain a pattern only if they match all that it matches", () => {
    holds(
      fc.property(
        pattern,
        pattern,
        text,
        (a, b, value) => !contains(a, b) || !reference(b, value) || reference(a, value),
      ),
    );
  });

  it("may overlap whenever some text matches both", () => {
    holds(
      fc.property(
        pattern,
        pattern,
        text,
        (a, b, value) => !reference(a, value) || !reference(b, value) || mayOverlap(a, b),
      ),
    );
  });

  it("answer for a pattern that would make a regular expression backtrack", () => {
    expect(contains(`${"*a".repeat(5000)}*b`, "a".repeat(100_000))).toBe(false);
  });

  it.each([
    ["do not match inside a symbol's label", "*prod*", symbol("var.prod"), "maybe"],
    ["match any symbol with a star", "role/*", `role/${symbol("x")}`, "yes"],
    ["give one symbol one value", `${symbol("bucket")}/*`, symbol("bucket"), "no"],
    ["leave a policy variable open", "user/${aws:username}", "user/ann", "maybe"],
    ["rule out what no value could match", `role/${symbol("x")}-*`, "user/ann", "no"],
  ])("%s", (_, glob, value, expected) => {
    expect(matches(glob, value)).toBe(expected);
  });
});
