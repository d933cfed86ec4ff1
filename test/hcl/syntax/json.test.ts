import { expect, test } from "vitest";
import { evaluate } from "../../../src/hcl/evaluate.ts";
import { toJson } from "../../../src/hcl/json.ts";
import { blocksOf, parseHclJson } from "../../../src/hcl/syntax/json.ts";
import { parseHcl } from "../../../src/hcl/syntax/parse.ts";
import { errorFrom, scopeWith } from "../support.ts";

const valuesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ name, expression }) => [name, toJson(evaluate(expression, scopeWith()))]));

test("labels are levels of objects, and a list or a repeated name gives several blocks", () => {
  const body = parseHclJson(`\uFEFF{
    "//": "a comment",
    "resource": { "role": {
      "a": { "//": "another", "name": "\${1 + 1}" },
      "b": [{ "name": "one" },
            { "name": "two" }] } },
    "resource": [{ "user": { "c": { "tags": { "\${upper(\\"k\\")}": [-1.5, null] } } } }]
  }`);
  expect(blocksOf(body, "resource", 2).map((block) => [block.labels, block.range.line, valuesOf(block.body)])).toEqual([
    [["role", "a"], 4, { name: 2 }],
    [["role", "b"], 5, { name: "one" }],
    [["role", "b"], 6, { name: "two" }],
    [["user", "c"], 7, { tags: { K: [-1.5, null] } }],
  ]);
});

test("the native syntax answers the same question", () => {
  expect(blocksOf(parseHcl('a "1" {}\nb {}\na "2" {}'), "a", 1).map(({ labels }) => labels)).toEqual([["1"], ["2"]]);
});

test("strings in a variable file are not templates", () => {
  expect(valuesOf(parseHclJson('{"a": "${aws:username}"}', { templates: false }))).toEqual({ a: "${aws:username}" });
});

test("a broken template fails only when it is used, at its string", () => {
  const { attributes } = parseHclJson('{\n"a": "${"}');
  const error = errorFrom(() => evaluate(attributes[0].expression, { ...scopeWith(), file: "a.tf.json" }));
  expect(error).toMatchObject({ file: "a.tf.json", range: { line: 2, column: 6 } });
});

test.each([
  ["", 1, 1],
  ['{"a": 1,\n}', 2, 1],
  ['{"a": 1} x', 1, 10],
  ['{\n// no\n"a": 1}', 2, 1],
  ['{"a": "\\x"}', 1, 7],
  ['{"a": 01}', 1, 8],
  ["[1]", 1, 2],
])("names the place of the fault in %j", (source, line, column) => {
  expect(errorFrom(() => parseHclJson(source)).range).toMatchObject({ line, column });
});
