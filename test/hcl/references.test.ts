import { expect, test } from "vitest";
import { references, staticPath } from "../../src/hcl/references.ts";
import { parseHclJson } from "../../src/hcl/syntax/json.ts";
import { parseExpression } from "../../src/hcl/syntax/parse.ts";

const pathsIn = (expression) => references(expression).map(({ path }) => path.join("."));

test.each([
  ['role.r[0]["arn"]', ["role.r.0.arn"]],
  ["role.r[var.k].arn", ["role.r", "var.k"]],
  ["role.r[*].tags[var.k]", ["role.r", "var.k"]],
  ["{ a = b.c, (d) = f(e)[g] }", ["b.c", "d", "e", "g"]],
  ["[for k, v in v.all : [k, v.id, w] if !z]", ["v.all", "w", "z"]],
  ['"%{ for v in a }${v}${b ? c : d + e}%{ endfor }"', ["a", "b", "c", "d", "e"]],
])("finds what %s reads, without its loop variables", (source, paths) => {
  expect(pathsIn(parseExpression(source))).toEqual(paths);
});

test("a JSON string is a template to `references` and an address to `staticPath`", () => {
  const [template, address] = parseHclJson('{"a": "x-${var.a}", "b": "module.m[\\"k\\"].role.r"}').attributes;
  expect(pathsIn(template.expression)).toEqual(["var.a"]);
  expect(staticPath(address.expression)).toEqual(["module", "m", "k", "role", "r"]);
});

test("an address with a computed step has no static path", () => {
  expect(staticPath(parseExpression("role.r[var.k]"))).toBeUndefined();
});
