import { expect, test } from "vitest";
import { hasSymbol } from "../../../src/core/symbol.ts";
import { HclError } from "../../../src/hcl/errors.ts";
import { evaluate } from "../../../src/hcl/evaluate.ts";
import { toJson } from "../../../src/hcl/json.ts";
import { parseHcl, parseTemplate } from "../../../src/hcl/syntax/parse.ts";
import { errorFrom, run, SYMBOLS, scopeWith } from "../support.ts";
import { INVALID, VALID } from "./samples.ts";

const SOURCE = 'role "a" b {\n  # note\n  policy = <<-E\n    one\n      ${1 + 1}\n  E\n  inner { n = [1,\n 2] }\n}\n';

test.each(VALID)("gives plain data that can be cached for %j", (source) => {
  const body = parseHcl(source);
  expect(structuredClone(body)).toStrictEqual(body);
});

test.each(INVALID)("names the place and the cause of the fault in %j", (source, line, column, message) => {
  const error = errorFrom(() => parseHcl(source));
  expect(error).toBeInstanceOf(HclError);
  expect(error.message).toContain(message);
  expect(error.range).toMatchObject({ line, column });
});

test("a range covers its node and none of the space or comments after it", () => {
  const [block] = parseHcl(SOURCE).blocks;
  const textOf = ({ range }) => SOURCE.slice(range.offset, range.endOffset);
  expect(block).toMatchObject({ type: "role", labels: ["a", "b"], range: { line: 1, column: 1, endLine: 9 } });
  expect(block.body.attributes[0].range).toMatchObject({ line: 3, column: 3, endLine: 6, endColumn: 4 });
  expect(textOf(block.body.blocks[0].body.attributes[0])).toBe("n = [1,\n 2]");
  expect(parseHcl("a = b   # c\n").attributes[0].range.endColumn).toBe(6);
});

test("a byte order mark and CRLF change neither values nor positions", () => {
  const read = (source) => {
    const [{ range, body }] = parseHcl(source).blocks;
    return [range.column, range.endLine, toJson(evaluate(body.attributes[0].expression, scopeWith()))];
  };
  expect(read(SOURCE)).toEqual([1, 9, "one\n  2\n"]);
  expect(read(`\uFEFF${SOURCE.replaceAll("\n", "\r\n")}`)).toEqual(read(SOURCE));
});

test("conditionals nest to the right and subtraction to the left", () => {
  expect(run("[true ? 1 : false ? 2 : 3, 10 - 3 - 2, 1 + 2 * 3]")).toEqual([1, 5, 7]);
});

test("a key in quotes or parentheses is evaluated, and a bare one is a name", () => {
  expect(run('{ k = 1, (k) = 2, "${k}2" = 3, "${j}" = 4 }', scopeWith({ k: "a", j: "b" }))).toEqual({
    k: 1,
    a: 2,
    a2: 3,
    b: 4,
  });
});

test("a bare template keeps quotes and backslashes, and `~` strips one line", () => {
  const template = parseTemplate('"a\\n"\n%{ for n in [1, 2] ~}\n- ${n}\n%{ endfor ~}\n$${b}');
  expect(evaluate(template, scopeWith())).toBe('"a\\n"\n- 1\n- 2\n${b}');
});

test("an id too long for a double keeps its digits", () => {
  expect(run('"user/${123456789012345678901}"')).toBe("user/123456789012345678901");
});

test.each([
  `"${SYMBOLS.id}"`,
  '"\\uFDD0g0123456789ab\\uFDD1"',
  'jsondecode("\\"\\\\uFDD0g0123456789ab\\\\uFDD1\\"")',
  'yamldecode("\\"\\\\uFDD0g0123456789ab\\\\uFDD1\\"")',
  'base64decode("77eQ")',
  'urldecode("%EF%B7%90")',
])("a manifest cannot forge a symbol with %s", (source) => {
  expect(hasSymbol(run(source))).toBe(false);
});
