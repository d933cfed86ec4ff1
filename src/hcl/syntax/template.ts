import { cleanText } from "../text.ts";
import type { Cursor } from "./cursor.ts";
import { readExpression, readForHead } from "./expression.ts";
import { assemble, dedent, type Piece, stripAroundMarkers, type Tag } from "./template-pieces.ts";
import type { Expression } from "./tree.ts";

/** Most strings: printable ASCII with no `$`, `%` or escape, which stands for itself. */
const PLAIN_STRING = /"[ !#&-[\]-~]*"/y;
const QUOTED_TEXT = /[^"\\$%\n]+|[$%](?!\{)/y;
const LINE_TEXT = /[^$%\n]+|[$%](?!\{)/y;
const ESCAPED_OPENER = /\$\$\{|%%\{/y;
const ESCAPE = /\\(?:[nrt"\\]|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };
const HEREDOC_OPENER = /<<-?[\p{ID_Start}_][\p{ID_Continue}-]*\r?\n/uy;

export function readQuoted(cursor: Cursor): Expression {
  const start = cursor.position;
  const plain = cursor.match(PLAIN_STRING);
  if (plain) return { kind: "literal", value: plain.slice(1, -1), range: cursor.range(start) };
  const pieces: Piece[] = [];
  cursor.advance(1);
  for (;;) {
    const from = cursor.position;
    const text = readQuotedText(cursor);
    if (text !== "") pieces.push({ kind: "text", text, start: from, end: cursor.position });
    if (cursor.at('"')) break;
    if (!atTag(cursor)) cursor.fail("This string is not closed on its line", start);
    pieces.push(readTag(cursor));
  }
  cursor.advance(1);
  return assemble(cursor, stripAroundMarkers(pieces), start);
}

export function readLabel(cursor: Cursor): string {
  const start = cursor.position;
  const plain = cursor.match(PLAIN_STRING);
  if (plain) return plain.slice(1, -1);
  cursor.advance(1);
  const text = readQuotedText(cursor);
  if (atTag(cursor)) cursor.fail("A block label cannot hold a template");
  if (!cursor.at('"')) cursor.fail("This string is not closed on its line", start);
  cursor.advance(1);
  return text;
}

export function readHeredoc(cursor: Cursor): Expression {
  const start = cursor.position;
  const opener = cursor.match(HEREDOC_OPENER) ?? cursor.fail("`<<` must be followed by a name and a new line");
  const isIndented = opener.startsWith("<<-");
  const marker = opener.slice(isIndented ? 3 : 2).trimEnd();
  const pieces: Piece[] = [];
  while (!takeClosingLine(cursor, marker)) {
    if (!readLine(cursor, pieces, "\n")) cursor.fail("This heredoc is never closed", start);
  }
  const stripped = stripAroundMarkers(pieces);
  return assemble(cursor, isIndented ? dedent(stripped) : stripped, start);
}

export function readBareTemplate(cursor: Cursor): Expression {
  const start = cursor.position;
  const pieces: Piece[] = [];
  while (cursor.position < cursor.text.length) readLine(cursor, pieces, "\r\n");
  return assemble(cursor, stripAroundMarkers(pieces), start);
}

function takeClosingLine(cursor: Cursor, marker: string): boolean {
  const end = cursor.text.indexOf("\n", cursor.position);
  const line = cursor.text.slice(cursor.position, end < 0 ? undefined : end);
  if (line.trim() !== marker) return false;
  cursor.advance(line.indexOf(marker) + marker.length);
  return true;
}

/**
 * Adds the pieces of one line, and says whether a line break ended it. CRLF becomes `crlf`: in a heredoc it must not
 * change the value, whereas the text of a bare template may itself be a value.
 */
function readLine(cursor: Cursor, pieces: Piece[], crlf: string): boolean {
  for (;;) {
    const start = cursor.position;
    let text = readText(cursor, LINE_TEXT);
    const isLast = cursor.at("\n");
    if (isLast) {
      text = text.endsWith("\r") ? text.slice(0, -1) + crlf : `${text}\n`;
      cursor.advance(1);
    }
    if (text !== "") pieces.push({ kind: "text", text: cleanText(text), start, end: cursor.position });
    if (isLast || !atTag(cursor)) return isLast;
    pieces.push(readTag(cursor));
  }
}

function readText(cursor: Cursor, plain: RegExp): string {
  let text = "";
  for (;;) {
    const more = cursor.match(ESCAPED_OPENER)?.slice(1) ?? cursor.match(plain);
    if (more === undefined) return text;
    text += more;
  }
}

function readQuotedText(cursor: Cursor): string {
  let text = readText(cursor, QUOTED_TEXT);
  while (cursor.at("\\")) text += readEscape(cursor) + readText(cursor, QUOTED_TEXT);
  return cleanText(text);
}

function readEscape(cursor: Cursor): string {
  const start = cursor.position;
  const written = cursor.match(ESCAPE) ?? cursor.fail("This is not a valid escape; write `\\\\` for a backslash");
  const simple = ESCAPES[written.charAt(1)];
  if (simple) return simple;
  const point = Number.parseInt(written.slice(2), 16);
  if (point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) cursor.fail("This escape is not a character", start);
  return String.fromCodePoint(point);
}

function atTag(cursor: Cursor): boolean {
  return cursor.at("${") || cursor.at("%{");
}

function readTag(cursor: Cursor): Piece {
  const start = cursor.position;
  const isDirective = cursor.at("%");
  const stripsBefore = cursor.text.charAt(start + 2) === "~";
  cursor.advance(stripsBefore ? 3 : 2);
  return cursor.nested(true, () => {
    const tag: Tag = isDirective ? readDirective(cursor) : { kind: "value", expression: readExpression(cursor) };
    const stripsAfter = cursor.take("~}");
    if (!stripsAfter) cursor.expect("}", isDirective ? "to close the directive" : "to close the interpolation");
    return Object.assign(tag, { stripsBefore, stripsAfter, start, end: cursor.end });
  });
}

function readDirective(cursor: Cursor): Tag {
  if (cursor.keyword("if")) return { kind: "if", condition: readExpression(cursor) };
  if (cursor.keyword("for")) return { kind: "for", head: readForHead(cursor) };
  const kind = (["else", "endif", "endfor"] as const).find((word) => cursor.keyword(word));
  return { kind: kind ?? cursor.expected("`if`, `else`, `endif`, `for` or `endfor`") };
}
