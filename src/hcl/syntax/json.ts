import { code } from "../../core/text.ts";
import { HclError } from "../errors.ts";
import { numberFromText } from "../numbers.ts";
import { cleanText } from "../text.ts";
import { Cursor } from "./cursor.ts";
import { parseExpression } from "./parse.ts";
import type { Attribute, Block, Body, Expression, ObjectItem, Range } from "./tree.ts";

const SPACE = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const KEYWORD = /true|false|null/y;
const STRING_PART = /[^"\\\n]+|\\./y;
const COMMENT_KEY = "//";

/** Parses the JSON syntax. In variable files strings are plain text: pass `templates: false`. */
export function parseHclJson(text: string, { templates = true } = {}): Body {
  const cursor = new Cursor(text);
  const root = readValue(cursor, templates);
  if (next(cursor) !== "") cursor.expected("the end of the JSON text");
  return bodyOf(objectsIn(root, "The file").flatMap(attributesOf));
}

/** The blocks of one type, in either syntax. In JSON each label is one more level of objects. */
export function blocksOf(body: Body, type: string, labelCount: number): Block[] {
  if (body.syntax === "native") return body.blocks.filter((block) => block.type === type);
  const unpack = ({ expression, range }: Attribute, labels: readonly string[]): Block[] =>
    objectsIn(expression, code(type)).flatMap((content) => {
      const attributes = attributesOf(content);
      if (labels.length < labelCount) return attributes.flatMap((inner) => unpack(inner, [...labels, inner.name]));
      return [{ type, labels, body: bodyOf(attributes), range: content === expression ? range : content.range }];
    });
  return body.attributes.filter(({ name }) => name === type).flatMap((attribute) => unpack(attribute, []));
}

/** Where an address or a type is expected, a JSON string holds an expression and not a template. */
export function asNative(expression: Expression): Expression {
  return expression.kind === "quoted" ? parseExpression(expression.text, expression.range) : expression;
}

function bodyOf(attributes: readonly Attribute[]): Body {
  return { syntax: "json", attributes, blocks: [] };
}

function objectsIn(expression: Expression, subject: string): Expression[] {
  if (expression.kind === "literal" && expression.value === null) return [];
  const items = expression.kind === "tuple" ? expression.items : [expression];
  const misfit = items.find(({ kind }) => kind !== "object");
  if (misfit) throw new HclError(`${subject} must hold a JSON object or a list of objects`, misfit.range);
  return [...items];
}

function attributesOf(content: Expression): Attribute[] {
  const items = content.kind === "object" ? content.items : [];
  return items
    .map(({ key, value }) => ({ name: textOf(key), expression: value, range: span(key.range, value.range) }))
    .filter(({ name }) => name !== COMMENT_KEY);
}

function textOf(key: Expression): string {
  if (key.kind === "quoted") return key.text;
  return key.kind === "literal" ? String(key.value) : "";
}

function span({ line, column, offset }: Range, end: Range): Range {
  return { ...end, line, column, offset };
}

function next(cursor: Cursor): string {
  cursor.match(SPACE);
  return cursor.text.charAt(cursor.position);
}

function take(cursor: Cursor, token: string): boolean {
  return next(cursor) === token && cursor.take(token);
}

function readValue(cursor: Cursor, templates: boolean): Expression {
  const char = next(cursor);
  const start = cursor.position;
  if (char === '"') return readString(cursor, templates);
  if (char === "[") {
    const items = readItems(cursor, "]", () => readValue(cursor, templates));
    return { kind: "tuple", items, range: cursor.range(start) };
  }
  if (char === "{") {
    const items = readItems(cursor, "}", () => readProperty(cursor, templates));
    return { kind: "object", items, range: cursor.range(start) };
  }
  const word = cursor.match(KEYWORD);
  if (word) return { kind: "literal", value: word === "null" ? null : word === "true", range: cursor.range(start) };
  const digits = cursor.match(NUMBER) ?? cursor.expected("a JSON value");
  const value = numberFromText(digits) ?? cursor.fail("This number is too large", start);
  return { kind: "literal", value, range: cursor.range(start) };
}

function readItems<T>(cursor: Cursor, closer: string, read: () => T): T[] {
  cursor.advance(1);
  if (take(cursor, closer)) return [];
  return cursor.nested(true, () => {
    const items = [read()];
    while (take(cursor, ",")) items.push(read());
    if (!take(cursor, closer)) cursor.expected(`\`,\` or ${code(closer)}`);
    return items;
  });
}

function readProperty(cursor: Cursor, templates: boolean): ObjectItem {
  if (next(cursor) !== '"') cursor.expected("a property name in double quotes");
  const key = readString(cursor, templates);
  if (!take(cursor, ":")) cursor.expected("`:` after the property name");
  return { key, value: readValue(cursor, templates) };
}

function readString(cursor: Cursor, templates: boolean): Expression {
  const start = cursor.position;
  cursor.advance(1);
  while (!cursor.at('"')) cursor.match(STRING_PART) ?? cursor.fail("This string is not closed on its line", start);
  cursor.advance(1);
  let text: string;
  try {
    text = cleanText(JSON.parse(cursor.text.slice(start, cursor.position)));
  } catch {
    cursor.fail("This string holds an invalid escape or a control character", start);
  }
  const range = cursor.range(start);
  return templates ? { kind: "quoted", text, range } : { kind: "literal", value: text, range };
}
