import { oneLine } from "../core/text.ts";

/** Keeps one enormous name from crowding out everything else. */
const MAX_TEXT_LENGTH = 1500;
const CODE_SPANS = /`([^`]+)`/;
/** GitHub turns these into mentions, references, links, emoji or maths after parsing, so backslashes do not help. */
const LIVE_WORD = /[@$]|#\d|\bgh-\d|:[\w+-]+:|:\/\/|www\./i;

/** Shortens a message and closes the code span that the cut falls in. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = text.slice(0, length - 2).replace(/[\uD800-\uDBFF]$/, "");
  return `${kept}…${kept.split("`").length % 2 === 0 ? "`" : ""}`;
}

/**
 * A message, in the form that `code` in core/text.ts describes, as one line of Markdown that shows exactly that
 * text. It is safe in a paragraph, a list item, a link and a table cell.
 */
export function toMarkdown(message: string): string {
  return clip(oneLine(message).trim(), MAX_TEXT_LENGTH)
    .split(CODE_SPANS)
    .map((part, index) => (index % 2 === 1 ? codeSpan(part) : part.replace(/\S+/g, inertWord)))
    .join("")
    .replace(/^[-+=]|(?<=^\d+)[.)](?= |$)/, "\\$&");
}

function inertWord(word: string): string {
  return LIVE_WORD.test(word) ? codeSpan(word) : word.replace(/[\\`*_[\]<>&|~#!]/g, entity);
}

/** A table splits at a pipe even between backticks, and elsewhere an escaped pipe shows its backslash. */
function codeSpan(text: string): string {
  return /[|`]/.test(text) ? `<code>${text.replace(/[!-/:-@[-`{-~]/g, entity)}</code>` : `\`${text}\``;
}

function entity(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}

/** The destination of a link. Anything but a web address leads nowhere. */
export function toLinkTarget(url: string): string {
  if (!URL.canParse(url) || !/^https?:\/\//.test(url)) return "#";
  return new URL(url).href.replace(/[()|`\\ ]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
}

export function pathInUrl(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}
