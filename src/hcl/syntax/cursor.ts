import { code } from "../../core/text.ts";
import { HclError } from "../errors.ts";
import { checkLimit, HCL_LIMITS, limitError } from "../limits.ts";
import type { Range } from "./tree.ts";

const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
/** The pattern above takes milliseconds to compile, and few names need it. */
const ASCII_IDENTIFIER = /[A-Za-z_][\w-]*(?![\w\u0080-\uFFFF-])/y;

/** A position in a source text. The grammar reads characters directly, because templates nest within expressions. */
export class Cursor {
  readonly text: string;
  position: number;
  /** Where the last token ended, before any space that has been skipped since. */
  end = 0;
  /** Inside brackets a line break is only space; in a body or an object it ends an item. */
  multiline = false;
  #depth = 0;
  /** The line on which the latest range began. Most ranges begin on the same one. */
  #lastLine = 1;
  readonly #lineStarts: number[];
  readonly #within: Range | undefined;

  /** For text lifted out of another source, such as a JSON string, `within` is the range of every node. */
  constructor(text: string, within?: Range) {
    checkLimit("sourceLength", text.length);
    this.text = text;
    this.position = !within && text.startsWith("\uFEFF") ? 1 : 0;
    this.#within = within;
    this.#lineStarts = [this.position];
    for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) this.#lineStarts.push(at + 1);
  }

  /** Skips space and comments, and gives the next character, or "" at the end. */
  peek(): string {
    for (;;) {
      const char = this.text.charAt(this.position);
      if (char === " " || char === "\t" || (char === "\n" && this.multiline)) this.position++;
      else if (char === "\r" && this.at("\r\n")) this.position++;
      else if (char === "#" || (char === "/" && this.at("//"))) this.#skipLineComment();
      else if (char === "/" && this.at("/*")) this.#skipBlockComment();
      else return char;
    }
  }

  /** The offset of the next token. */
  start(): number {
    this.peek();
    return this.position;
  }

  at(token: string): boolean {
    return this.text.startsWith(token, this.position);
  }

  advance(length: number): void {
    this.position += length;
    this.end = this.position;
  }

  take(token: string): boolean {
    if (this.peek() !== token[0] || !this.at(token)) return false;
    this.advance(token.length);
    return true;
  }

  expect(token: string, purpose: string): void {
    if (!this.take(token)) this.expected(`${code(token)} ${purpose}`);
  }

  /** Takes what a sticky pattern matches right here. */
  match(pattern: RegExp): string | undefined {
    const start = this.position;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.advance(pattern.lastIndex - start);
    return this.text.slice(start, this.position);
  }

  identifier(): string | undefined {
    this.peek();
    return this.match(ASCII_IDENTIFIER) ?? this.match(IDENTIFIER);
  }

  keyword(word: string): boolean {
    const start = this.start();
    const { end } = this;
    if (this.at(word) && this.identifier() === word) return true;
    this.position = start;
    this.end = end;
    return false;
  }

  skipLines(): string {
    while (this.peek() === "\n") this.position++;
    return this.peek();
  }

  nested<T>(multiline: boolean, read: () => T): T {
    if (++this.#depth > HCL_LIMITS.nesting.most) {
      throw Object.assign(limitError("nesting"), { range: this.range(this.position, this.position) });
    }
    const outer = this.multiline;
    this.multiline = multiline;
    const result = read();
    this.multiline = outer;
    this.#depth--;
    return result;
  }

  range(offset: number, endOffset = this.end): Range {
    if (this.#within) return this.#within;
    if (!this.#isOn(this.#lastLine, offset)) this.#lastLine = this.#lineOf(offset);
    const line = this.#lastLine;
    const endLine = this.#isOn(line, endOffset) ? line : this.#lineOf(endOffset);
    const column = offset - (this.#lineStarts[line - 1] ?? 0) + 1;
    const endColumn = endOffset - (this.#lineStarts[endLine - 1] ?? 0) + 1;
    return { line, column, offset, endLine, endColumn, endOffset };
  }

  fail(message: string, offset = this.position): never {
    const isLong = this.#within && this.#lineStarts.length > 1;
    const where = isLong ? `, on line ${this.#lineOf(offset)} of the template` : "";
    throw new HclError(message + where, this.range(offset, offset));
  }

  expected(what: string): never {
    this.fail(`Expected ${what}, but found ${describeCharacter(this.text.codePointAt(this.position))}`);
  }

  #isOn(line: number, offset: number): boolean {
    return offset >= (this.#lineStarts[line - 1] ?? 0) && offset < (this.#lineStarts[line] ?? Infinity);
  }

  #lineOf(offset: number): number {
    let low = 1;
    let high = this.#lineStarts.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #skipLineComment(): void {
    const end = this.text.indexOf("\n", this.position);
    this.position = end < 0 ? this.text.length : end;
  }

  #skipBlockComment(): void {
    const end = this.text.indexOf("*/", this.position + 2);
    if (end < 0) this.fail("This comment is never closed");
    this.position = end + 2;
  }
}

/** Letters and digits are not shown, because they may be part of a secret. */
function describeCharacter(point: number | undefined): string {
  if (point === undefined) return "the end of the text";
  const char = String.fromCodePoint(point);
  if (char === "\n") return "the end of the line";
  if (/[\p{L}\p{N}]/u.test(char)) return "a name or number";
  if (/[!-~]/.test(char)) return code(char);
  const name = `the character U+${point.toString(16).toUpperCase().padStart(4, "0")}`;
  if (point === 0 || point === 0xfffd) return `${name}; save the file as UTF-8`;
  return /[‘’“”]/.test(char) ? `${name}, a curly quote` : name;
}
