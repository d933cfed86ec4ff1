import { expect, test } from "vitest";
import { HclLimitError } from "../../src/hcl/errors.ts";
import { HCL_LIMITS } from "../../src/hcl/limits.ts";
import { parseHclJson } from "../../src/hcl/syntax/json.ts";
import { parseHcl } from "../../src/hcl/syntax/parse.ts";

import { errorFrom, lazyObject, run, scopeWith, valueFor } from "./support.ts";

function expectRefusal(action, limit) {
  const error = errorFrom(action);
  expect(error).toBeInstanceOf(HclLimitError);
  expect(error.message).toContain(HCL_LIMITS[limit].of);
}

/** Applies `step` to `s` forty times over. */
function doubled(seed, step) {
  const body = Array.from({ length: 40 }).reduce((inner) => `[for s in [${step}] : ${inner}][0]`, "s");
  return `[for s in [${seed}] : ${body}]`;
}

test.each(["(", "[", "{a=", "f(", "-", "1?1:", '"${', "b[*]"])("refuses %s nested without end", (opener) => {
  const source = opener === "b[*]" ? `b${"[*]".repeat(5000)}` : opener.repeat(5000);
  expectRefusal(() => parseHcl(`a = ${source}`), "nesting");
});

test("refuses blocks, directives and JSON nested without end, and a vast file", () => {
  expectRefusal(() => parseHcl("a {\n".repeat(5000)), "nesting");
  expectRefusal(() => parseHcl(`a = "${"%{if b}".repeat(5000)}"`), "nesting");
  expectRefusal(() => parseHclJson("[".repeat(5000)), "nesting");
  expectRefusal(() => parseHcl(" ".repeat(HCL_LIMITS.sourceLength.most + 1)), "sourceLength");
});

test("a long chain of operators is not nesting", () => {
  expect(run(`0${" + 1".repeat(5000)}`)).toBe(5000);
});

test.each([
  ["a wide format", 'format("%999999999s", "")', "textLength"],
  ["a wide indent", 'indent(999999999, "\\n")', "textLength"],
  ["a squared text", '[for s in [format("%9999s", "")] : replace(s, " ", s)]', "textLength"],
  ["a doubled text", doubled('"ab"', '"${s}${s}"'), "textLength"],
  ["a doubled tuple", doubled("1", "[s, s]"), "valueSize"],
  ["a doubled object", `jsonencode(${doubled("1", "{ a = s, b = s }")})`, "valueSize"],
  ["a vast product", "setproduct(range(1000), range(1000), range(1000))", "valueSize"],
  ["a YAML cycle", 'yamldecode("&a [*a]")', "nesting"],
  ["a long pattern", 'regex(format("%5000s", ""), "")', "patternLength"],
  ["a template that calls itself", 'templatefile("self.tpl", {})', "evaluationDepth"],
  ["nested loops", '[for a in range(999) : [for b in range(999) : can(format("%99999s", ""))]]', "steps"],
])("refuses %s, even inside `try` and `can`", (_, source, limit) => {
  const scope = scopeWith({}, { "self.tpl": '${templatefile("self.tpl", {})}' });
  expectRefusal(() => run(`try(can(${source}), 1)`, scope), limit);
});

test("a chain of names is followed far, and refused before the stack overflows", () => {
  const follow = (length) => {
    const names = Array.from({ length: length + 1 }, (_, index) => `n${index}`);
    const local = lazyObject(names, (name) => (name === "n0" ? 0 : valueFor(`local.n${name.slice(1) - 1} + 1`, scope)));
    const scope = scopeWith({ local });
    return run(`local.n${length}`, scope);
  };
  expect(follow(250)).toBe(250);
  expectRefusal(() => follow(5000), "evaluationDepth");
});

test("patterns that stall a backtracking engine get an answer", () => {
  const name = "a".repeat(200);
  const source = `[regexall("(a+)+b", "${name}"), fileset(".", "${"*a".repeat(30)}b")]`;
  expect(run(source, scopeWith({}, { [name]: "" }))).toEqual([[], []]);
});
