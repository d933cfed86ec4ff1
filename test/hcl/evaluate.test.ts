import { describe, expect, test } from "vitest";
import { symbol } from "../../src/core/symbol.ts";
import { convert } from "../../src/hcl/convert.ts";
import { toJson } from "../../src/hcl/json.ts";
import { parseExpression } from "../../src/hcl/syntax/parse.ts";
import { parseType } from "../../src/hcl/types.ts";
import { attributeOf, object } from "../../src/hcl/value.ts";
import { errorFrom, lazyObject, run, scopeWith, valueFor } from "./support.ts";

describe("laziness", () => {
  test.each([
    "{ a = 1, b = missing }.a",
    "true ? 1 : missing",
    "(true ? { a = 1, b = missing } : {}).a",
    "merge({ b = missing }, { a = 1 }).a",
    'lookup({ a = 1, b = missing }, "a")',
    '{ for k in ["a", "b"] : k => { a = 1 }[k] }.a',
    "length([for k, v in { b = missing } : k])",
    "length(keys({ b = missing }))",
  ])("what is not used cannot fail in %s", (source) => {
    expect(run(source)).toBe(1);
  });

  test("only the attribute that is read is computed", () => {
    const asked = [];
    const role = { ...object([]), open: { whole: symbol("role"), attribute: (name) => asked.push(name) && name } };
    const outputs = lazyObject(["role", "other"], (name) => asked.push(name) && role);
    const source = '[m.role.arn, m.role["name"], try(m.role, null).id, m.role[*].id, m.role != null]';
    expect(run(source, scopeWith({ m: outputs }))).toEqual(["arn", "name", "id", ["id"], true]);
    expect(asked).toEqual(["role", "arn", "name", "id", "id"]);
  });

  test("`try` sees a fault in a member that would otherwise be put off", () => {
    expect(run("[try({ a = {}.b }, 1), can({ for v in [1] : v => v.b })]")).toEqual([1, false]);
  });

  test("a cycle is an error, not a hang", () => {
    const local = lazyObject(["a", "b"], (name) => valueFor(name === "a" ? "local.b" : "local.a", scope));
    const scope = scopeWith({ local });
    expect(() => run("local.a", scope)).toThrow("depends on itself");
  });
});

describe("errors", () => {
  test("name the innermost expression and the file that it is in", () => {
    const local = valueFor("{\n\n  a = 1 + upper([])\n}", { ...scopeWith(), file: "locals.tf" });
    expect(errorFrom(() => run("[local.a]", { ...scopeWith({ local }), file: "main.tf" }))).toMatchObject({
      message: "Expected a string, but found a tuple, in the call to `upper`",
      file: "locals.tf",
      range: { line: 3, column: 11 },
    });
  });

  test("that are not the configuration's fault pass through `try`", () => {
    const scope = { ...scopeWith(), resolve: () => JSON.parse("") };
    expect(() => run("try(a, 1)", scope)).toThrow(SyntaxError);
  });

  test("in a template file give its line", () => {
    const scope = scopeWith({}, { "a.tpl": "one\n${ 1 + }\n" });
    expect(() => run('templatefile("a.tpl", {})', scope)).toThrow("on line 2 of the template");
  });
});

describe("type constraints", () => {
  const converted = (source, type) => convert(valueFor(source), parseType(parseExpression(type), scopeWith()));

  test("defaults fill absent and null attributes at every level", () => {
    const type =
      'map(object({ a = optional(set(string), ["z", 1]), b = optional(object({ c = optional(bool, true) }), {}) }))';
    expect(toJson(converted("{ k = { a = null, extra = 1 } }", type))).toEqual({
      k: { a: ["1", "z"], b: { c: true } },
    });
  });

  test("a member that does not convert fails only when it is used", () => {
    const value = converted('{ a = "1", b = "x" }', "map(number)");
    expect(attributeOf(value, "a")).toBe(1);
    expect(() => toJson(value)).toThrow("Expected a number");
  });

  test.each([
    ["{}", "object({ a = string })", "`a` is required"],
    ['"a"', "list(string)", "Expected a list"],
    ["[1]", "tuple([number, number])", "length 2"],
    ["1", "integer", "Expected a type"],
  ])("%s is not %s", (source, type, message) => {
    expect(() => converted(source, type)).toThrow(message);
  });
});

test("JavaScript's own property names are ordinary names", () => {
  expect(Object.keys(run('merge({ __proto__ = { a = 1 } }, jsondecode("{\\"constructor\\": 1}"))'))).toEqual([
    "__proto__",
    "constructor",
  ]);
  expect(run('[can({}.toString), lookup({}, "__proto__", 1), replace("a", "/a/", "$constructor")]')).toEqual([
    false,
    1,
    "",
  ]);
});

test("a file's byte order mark does not break `jsondecode`", () => {
  expect(run('jsondecode(file("a.json"))', scopeWith({}, { "a.json": '\uFEFF{"a": 1}\r\n' }))).toEqual({ a: 1 });
});
