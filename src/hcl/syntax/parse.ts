import { code } from "../../core/text.ts";
import { Cursor } from "./cursor.ts";
import { readExpression } from "./expression.ts";
import { readBareTemplate, readLabel } from "./template.ts";
import type { Attribute, Block, Body, Expression, Range } from "./tree.ts";

/** Parses the native syntax. Throws an `HclError` with the range of the first fault. */
export function parseHcl(text: string): Body {
  const cursor = new Cursor(text);
  const body = readBody(cursor);
  if (cursor.peek() !== "") cursor.expected("an attribute or a block");
  return body;
}

/** `within` is where the text stands in a larger source. */
export function parseExpression(text: string, within?: Range): Expression {
  const cursor = new Cursor(text, within);
  cursor.multiline = true;
  const expression = readExpression(cursor);
  if (cursor.peek() !== "") cursor.expected("the end of the expression");
  return expression;
}

/** Parses a whole text as a template, as `templatefile` does. */
export function parseTemplate(text: string, within?: Range): Expression {
  return readBareTemplate(new Cursor(text, within));
}

function readBody(cursor: Cursor): Body {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  for (let next = cursor.skipLines(); next !== "" && next !== "}"; next = cursor.skipLines()) {
    const start = cursor.position;
    const name = cursor.identifier() ?? cursor.expected("an attribute or a block");
    if (cursor.take("=")) {
      const earlier = attributes.get(name);
      if (earlier) cursor.fail(`${code(name)} is already set on line ${earlier.range.line}`, start);
      attributes.set(name, readAttribute(cursor, name, start));
    } else blocks.push(readBlock(cursor, name, start));
    if (cursor.peek() !== "\n" && cursor.peek() !== "") cursor.expected("a new line");
  }
  return { syntax: "native", attributes: [...attributes.values()], blocks };
}

function readAttribute(cursor: Cursor, name: string, start: number): Attribute {
  return { name, expression: readExpression(cursor), range: cursor.range(start) };
}

function readBlock(cursor: Cursor, type: string, start: number): Block {
  const labels: string[] = [];
  while (!cursor.take("{")) {
    const label = cursor.peek() === '"' ? readLabel(cursor) : cursor.identifier();
    labels.push(label ?? cursor.expected(labels.length === 0 ? "`=` or `{`" : "`{` to open the block"));
  }
  const body = cursor.nested(false, () => (/^[\n}]?$/.test(cursor.peek()) ? readBody(cursor) : readOneLine(cursor)));
  if (cursor.peek() === "") cursor.fail("This block is never closed", start);
  cursor.expect("}", "to close a block written on one line");
  return { type, labels, body, range: cursor.range(start) };
}

function readOneLine(cursor: Cursor): Body {
  const start = cursor.position;
  const name = cursor.identifier() ?? cursor.expected("an attribute");
  cursor.expect("=", "(a block written on one line holds one attribute)");
  return { syntax: "native", attributes: [readAttribute(cursor, name, start)], blocks: [] };
}
