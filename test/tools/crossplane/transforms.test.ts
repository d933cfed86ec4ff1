import { describe, expect, it } from "vitest";
import { isSymbol, symbol } from "../../../src/core/symbol.ts";
import { sprintf } from "../../../src/tools/crossplane/composition/format.ts";
import { applyTransform } from "../../../src/tools/crossplane/composition/transforms.ts";

const of = (type, settings) => ({ type, [type]: settings });
const text = (type, settings) => of("string", { type, ...settings });
const converting = (convert) => text("Convert", { convert });
const PATTERNS = [
  { literal: "a", result: 1 },
  { type: "regexp", regexp: "(?i)^B", result: 2 },
];
const X = symbol("x");

describe("transforms", () => {
  it.each([
    ["a", of("map", { a: ["b"] }), ["b"]],
    ["a", of("match", { patterns: PATTERNS }), 1],
    ["bc", of("match", { patterns: PATTERNS }), 2],
    ["c", of("match", { patterns: PATTERNS, fallbackValue: 3 }), 3],
    ["c", of("match", { patterns: PATTERNS, fallbackTo: "Input" }), "c"],
    [2, of("math", { multiply: 3600 }), 7200],
    [2, of("math", { type: "ClampMin", clampMin: 5 }), 5],
    [9, of("math", { type: "ClampMax", clampMax: 5 }), 5],
    ["12", of("convert", { toType: "int64" }), 12],
    ["True", of("convert", { toType: "bool" }), true],
    ['["a"]', of("convert", { toType: "array", format: "json" }), ["a"]],
    ["a", of("string", { fmt: "role-%s" }), "role-a"],
    ["aB", converting("ToUpper"), "AB"],
    [{ b: 1, a: [2] }, converting("ToJson"), '{"a":[2],"b":1}'],
    ["hi", converting("ToBase64"), "aGk="],
    ["aGk=", converting("FromBase64"), "hi"],
    ["abc", converting("ToSha1"), "a9993e364706816aba3e25717850c26c9cd0d89d"],
    ["Wikipedia", converting("ToAdler32"), "300286872"],
    ["https://a", text("TrimPrefix", { trim: "https://" }), "a"],
    ["a.b", text("TrimSuffix", { trim: ".c" }), "a.b"],
    ["role/a", text("Regexp", { regexp: { match: "role/(.*)", group: 1 } }), "a"],
    [["a", "b"], text("Join", { join: { separator: "," } }), "a,b"],
    ["a.b.c", text("Replace", { replace: { search: ".", replace: "$&" } }), "a$&b$&c"],
    [X, of("string", { fmt: "role-%s" }), `role-${X}`],
    [`https://${X}`, text("TrimPrefix", { trim: "https://" }), X],
  ])("turn %j by %j into %j", (input, transform, output) => expect(applyTransform(input, transform)).toEqual(output));

  it("give an unknown input a symbol that changes with the transform", () => {
    const [first, again, edited] = ["b", "b", "c"].map((a) => applyTransform(X, of("map", { a })));
    expect([isSymbol(first), first === again, first === edited]).toEqual([true, true, false]);
  });

  it("do not take part of a symbol for the whole of it", () => {
    const cut = applyTransform(`role/${X}`, text("Regexp", { regexp: { match: "role/(...)", group: 1 } }));
    expect([isSymbol(cut), cut === X]).toEqual([true, false]);
  });

  it("refuse a key that the map lacks, even one that every object has", () => {
    expect(() => applyTransform("constructor", of("map", {}))).toThrow("no key `constructor`");
  });

  it("run a pattern that would stall a backtracking engine", () => {
    const patterns = [{ type: "regexp", regexp: "^(a+)+$", result: 1 }];
    expect(applyTransform(`${"a".repeat(200)}b`, of("match", { patterns, fallbackValue: 0 }))).toBe(0);
  });
});

describe("sprintf", () => {
  it.each([
    ["%[2]s-%[1]s-%s", ["a", "b"], "b-a-b"],
    ["%q %v %03d%%", ["a", ["b", "c"], 7], '"a" [b c] 007%'],
    ["%.2s%.0s", ["abc", "dropped"], "ab"],
    ["%s-%s", ["a"], "a-%!s(MISSING)"],
    ["%s", ["a", "b"], "a%!(EXTRA string=b)"],
  ])("formats %s as Go does", (format, values, output) => expect(sprintf(format, values)).toBe(output));
});
