import { numberFromText } from "../numbers.ts";
import type { Cursor } from "./cursor.ts";
import { readHeredoc, readQuoted } from "./template.ts";
import type { BinaryOperator, Expression, ObjectItem, Step } from "./tree.ts";

const PRECEDENCE: Record<BinaryOperator, number> = {
  "||": 1,
  "&&": 2,
  "==": 3,
  "!=": 3,
  "<=": 4,
  ">=": 4,
  "<": 4,
  ">": 4,
  "+": 5,
  "-": 5,
  "*": 6,
  "/": 6,
  "%": 6,
};
const OPERATORS = Object.keys(PRECEDENCE) as BinaryOperator[];
const NUMBER = /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const DIGITS = /\d+/y;
/** Most keys: one word that is no keyword, before `=`. */
const PLAIN_KEY = /(?!(?:true|false|null)\b)[A-Za-z_]\w*(?= *=[^=])/y;
const KEYWORDS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

export function readExpression(cursor: Cursor): Expression {
  const start = cursor.start();
  const condition = readBinary(cursor, 1);
  if (!cursor.take("?")) return condition;
  return cursor.nested(cursor.multiline, () => {
    const whenTrue = readExpression(cursor);
    cursor.expect(":", "before the result for false");
    const whenFalse = readExpression(cursor);
    return { kind: "conditional", condition, whenTrue, whenFalse, range: cursor.range(start) };
  });
}

/** The `KEY, VALUE in COLLECTION` that follows `for`, in an expression or a template. */
export function readForHead(cursor: Cursor) {
  const readName = () => cursor.identifier() ?? cursor.expected("a variable name");
  const first = readName();
  const second = cursor.take(",") ? readName() : undefined;
  if (!cursor.keyword("in")) cursor.expected("`in`");
  return { keyName: second && first, valueName: second ?? first, collection: readExpression(cursor) };
}

function peekOperator(cursor: Cursor): BinaryOperator | undefined {
  return "|&=!<>+-*/%".includes(cursor.peek()) ? OPERATORS.find((operator) => cursor.at(operator)) : undefined;
}

function readBinary(cursor: Cursor, lowest: number): Expression {
  const start = cursor.start();
  let first = readUnary(cursor);
  let operator = peekOperator(cursor);
  while (operator && PRECEDENCE[operator] >= lowest) {
    const level = PRECEDENCE[operator];
    const rest = [];
    while (operator && PRECEDENCE[operator] === level) {
      cursor.advance(operator.length);
      rest.push({ operator, operand: readBinary(cursor, level + 1) });
      operator = peekOperator(cursor);
    }
    first = { kind: "binary", first, rest, range: cursor.range(start) };
  }
  return first;
}

function readUnary(cursor: Cursor): Expression {
  const operator = cursor.peek();
  const start = cursor.position;
  if (operator === "-" || operator === "!") {
    cursor.advance(1);
    const operand = cursor.nested(cursor.multiline, () => readUnary(cursor));
    return { kind: "unary", operator, operand, range: cursor.range(start) };
  }
  const source = readTerm(cursor);
  const steps = readSteps(cursor);
  return steps.length === 0 ? source : { kind: "traversal", source, steps, range: cursor.range(start) };
}

/** `[*]` takes every step after it; the older `.*` takes only the dotted ones. */
function readSteps(cursor: Cursor): Step[] {
  const steps: Step[] = [];
  for (;;) {
    if (takeDot(cursor)) {
      if (!cursor.take("*")) steps.push(readDotted(cursor));
      else {
        const each = [];
        while (takeDot(cursor)) each.push(readDotted(cursor));
        steps.push({ kind: "splat", each });
      }
    } else if (cursor.take("[")) {
      const key = cursor.nested(true, () => {
        const index = cursor.take("*") ? undefined : readExpression(cursor);
        cursor.expect("]", "to close the index");
        return index;
      });
      if (key) steps.push({ kind: "index", key });
      else steps.push({ kind: "splat", each: cursor.nested(cursor.multiline, () => readSteps(cursor)) });
    } else return steps;
  }
}

function takeDot(cursor: Cursor): boolean {
  return cursor.peek() === "." && !cursor.at("...") && cursor.take(".");
}

function readDotted(cursor: Cursor): Step {
  const name = cursor.identifier();
  if (name !== undefined) return { kind: "attribute", name };
  const start = cursor.position;
  const value = Number(cursor.match(DIGITS) ?? cursor.expected("an attribute name after the dot"));
  return { kind: "index", key: { kind: "literal", value, range: cursor.range(start) } };
}

function readTerm(cursor: Cursor): Expression {
  const char = cursor.peek();
  const start = cursor.position;
  if (char === '"') return readQuoted(cursor);
  if (char === "<" && cursor.at("<<")) return readHeredoc(cursor);
  if (char === "[" || char === "{" || char === "(") {
    cursor.advance(1);
    return cursor.nested(true, () => readBracketed(cursor, char, start));
  }
  const digits = cursor.match(NUMBER);
  if (digits !== undefined) {
    const value = numberFromText(digits) ?? cursor.fail("This number is too large", start);
    return { kind: "literal", value, range: cursor.range(start) };
  }
  let name = cursor.identifier() ?? cursor.expected("an expression");
  while (cursor.take("::")) name += `::${cursor.identifier() ?? cursor.expected("a function name")}`;
  if (cursor.take("(")) return cursor.nested(true, () => readCall(cursor, name, start));
  if (name.includes("::")) cursor.expected("`(` after the function name");
  const value = KEYWORDS.get(name);
  const range = cursor.range(start);
  return value === undefined ? { kind: "variable", name, range } : { kind: "literal", value, range };
}

function readBracketed(cursor: Cursor, opener: "[" | "{" | "(", start: number): Expression {
  if (opener === "(") {
    const inner = readExpression(cursor);
    cursor.expect(")", "to close the parentheses");
    return { ...inner, range: cursor.range(start) };
  }
  if (cursor.keyword("for")) return readFor(cursor, opener === "{", start);
  return opener === "[" ? readTuple(cursor, start) : readObject(cursor, start);
}

function readCall(cursor: Cursor, name: string, start: number): Expression {
  const args: Expression[] = [];
  let expandsLast = false;
  while (!expandsLast && cursor.peek() !== ")") {
    args.push(readExpression(cursor));
    expandsLast = cursor.take("...");
    if (!expandsLast && !cursor.take(",")) break;
  }
  cursor.expect(")", expandsLast ? "after `...`" : "or `,` after the argument");
  return { kind: "call", name, args, expandsLast, range: cursor.range(start) };
}

function readTuple(cursor: Cursor, start: number): Expression {
  const items: Expression[] = [];
  while (cursor.peek() !== "]") {
    items.push(readExpression(cursor));
    if (!cursor.take(",")) break;
  }
  cursor.expect("]", "or `,` after the item");
  return { kind: "tuple", items, range: cursor.range(start) };
}

function readObject(cursor: Cursor, start: number): Expression {
  const items: ObjectItem[] = [];
  cursor.multiline = false;
  while (cursor.skipLines() !== "}") {
    if (cursor.peek() === "") cursor.fail("This object is never closed", start);
    const key = readKey(cursor);
    if (!cursor.take(":")) cursor.expect("=", "after the key");
    items.push({ key, value: readExpression(cursor) });
    if (!cursor.take(",") && cursor.peek() !== "\n") break;
  }
  cursor.expect("}", "or `,` or a new line after the item");
  return { kind: "object", items, range: cursor.range(start) };
}

function readKey(cursor: Cursor): Expression {
  const isBare = cursor.peek() !== "(";
  const start = cursor.position;
  const word = cursor.match(PLAIN_KEY);
  if (word) return { kind: "literal", value: word, range: cursor.range(start) };
  const key = readExpression(cursor);
  const isWord = key.kind === "variable" && cursor.text.charAt(cursor.end - 1) !== '"';
  if (isBare && isWord) return { kind: "literal", value: key.name, range: key.range };
  return isBare && key.kind === "literal" && key.value === null ? { ...key, value: "null" } : key;
}

function readFor(cursor: Cursor, buildsObject: boolean, start: number): Expression {
  const head = readForHead(cursor);
  cursor.expect(":", "after the collection");
  const key = buildsObject ? readExpression(cursor) : undefined;
  if (buildsObject) cursor.expect("=>", "between the key and the value");
  const value = readExpression(cursor);
  const grouped = buildsObject && cursor.take("...");
  const condition = cursor.keyword("if") ? readExpression(cursor) : undefined;
  cursor.expect(buildsObject ? "}" : "]", "to close the `for` expression");
  return { kind: "for", ...head, key, value, condition, grouped, range: cursor.range(start) };
}
