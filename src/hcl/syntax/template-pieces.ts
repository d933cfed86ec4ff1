import type { Cursor } from "./cursor.ts";
import type { Expression, ExpressionOf } from "./tree.ts";

export type Tag =
  | { kind: "value"; expression: Expression }
  | { kind: "if"; condition: Expression }
  | { kind: "for"; head: Pick<ExpressionOf<"for">, "keyName" | "valueName" | "collection"> }
  | { kind: "else" | "endif" | "endfor" };

/** A template before its directives are paired. A text never runs past the end of a source line. */
export type Piece = { start: number; end: number; stripsBefore?: boolean; stripsAfter?: boolean } & (
  | Tag
  | { kind: "text"; text: string }
);

/** `~` strips only the text next to it, so it reaches no further than one line. */
export function stripAroundMarkers(pieces: readonly Piece[]): Piece[] {
  return pieces.map((piece, index) => {
    if (piece.kind !== "text") return piece;
    let { text } = piece;
    if (pieces[index - 1]?.stripsAfter) text = text.trimStart();
    if (pieces[index + 1]?.stripsBefore) text = text.trimEnd();
    return text === piece.text ? piece : { ...piece, text };
  });
}

/** Removes the indent that the lines of a `<<-` heredoc share. Blank lines neither count nor change. */
export function dedent(pieces: readonly Piece[]): Piece[] {
  const endsLine = (piece: Piece | undefined) => !piece || (piece.kind === "text" && piece.text.endsWith("\n"));
  const indents = pieces.map((piece, index) => {
    if (!endsLine(pieces[index - 1])) return Infinity;
    if (piece.kind !== "text") return 0;
    const rest = piece.text.trimStart();
    return rest === "" && endsLine(piece) ? Infinity : piece.text.length - rest.length;
  });
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return pieces.map((piece, index) =>
    piece.kind === "text" && indents[index] !== Infinity ? { ...piece, text: piece.text.slice(shared) } : piece,
  );
}

/** The expression for a template that began at `start` and has just ended. */
export function assemble(cursor: Cursor, pieces: Piece[], start: number): Expression {
  const range = cursor.range(start);
  const only = pieces.length === 1 ? pieces[0] : undefined;
  if (only?.kind === "value") return { ...only.expression, range };
  if (pieces.every((piece) => piece.kind === "text")) {
    return {
      kind: "literal",
      value: only?.kind === "text" ? only.text : pieces.map(({ text }) => text).join(""),
      range,
    };
  }
  const pending = pieces.toReversed();
  const parts = takeParts(cursor, pending);
  const stray = pending.pop();
  if (stray) cursor.fail(`This \`${stray.kind}\` has nothing to close`, stray.start);
  return { kind: "template", parts, range };
}

/** Takes pieces off the stack up to the next one that closes a directive. */
function takeParts(cursor: Cursor, pending: Piece[]): Expression[] {
  const parts: Expression[] = [];
  for (let piece = pending.pop(); piece; piece = pending.pop()) {
    if (piece.kind === "text") {
      parts.push({ kind: "literal", value: piece.text, range: cursor.range(piece.start, piece.end) });
    } else if (piece.kind === "value") parts.push(piece.expression);
    else if (piece.kind === "if" || piece.kind === "for") parts.push(takeDirective(cursor, pending, piece));
    else {
      pending.push(piece);
      break;
    }
  }
  return parts;
}

function takeDirective(cursor: Cursor, pending: Piece[], opener: Piece & { kind: "if" | "for" }): Expression {
  const takeBranch = () => cursor.nested(true, () => takeParts(cursor, pending));
  const first = takeBranch();
  const hasElse = opener.kind === "if" && pending.at(-1)?.kind === "else";
  if (hasElse) pending.pop();
  const second = hasElse ? takeBranch() : [];
  const closer = pending.pop();
  if (closer?.kind !== `end${opener.kind}`) {
    cursor.fail(`This \`${opener.kind}\` has no \`end${opener.kind}\``, opener.start);
  }
  const range = cursor.range(opener.start, closer?.end);
  const value: Expression = { kind: "template", parts: first, range };
  if (opener.kind === "if") {
    const whenFalse: Expression = { kind: "template", parts: second, range };
    return { kind: "conditional", condition: opener.condition, whenTrue: value, whenFalse, range };
  }
  const loop = { ...opener.head, key: undefined, value, condition: undefined, grouped: false, range };
  return { kind: "repeat", loop: { kind: "for", ...loop }, range };
}
