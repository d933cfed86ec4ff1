import { isSymbol } from "./symbol.ts";
import { nameOfSymbol, qualifierOf, showSymbols } from "./symbol-names.ts";

/**
 * Messages are plain text in which names stand between single backticks. Everything that comes from a manifest, a
 * comment or the cloud goes through here, so it cannot close the span, start a line or steer a terminal.
 */
export function code(text: string): string {
  return `\`${oneLine(text).replaceAll("`", "'") || " "}\``;
}

/** A name after its noun: "role `app`". A name that is wholly unknown brings its own words: "role from remote output `app`". */
export function inProse(text: string, noun?: string): string {
  const known = isSymbol(text) ? nameOfSymbol(text) : undefined;
  const name = code(known && (known.noun || !noun) ? known.name + qualifierOf(text) : text);
  const isImplied = noun === undefined || known?.noun?.includes(noun);
  return [isImplied ? undefined : known?.noun ? `${noun} from` : noun, known?.noun, name].filter(Boolean).join(" ");
}

/** Rewrites each name that `code` put in a message. No name holds a backtick, so the spans are exactly the names. */
export function mapCodeSpans(message: string, replace: (name: string) => string): string {
  return message.replace(/`([^`]*)`/g, (_, name: string) => `\`${replace(name)}\``);
}

/** Text without line breaks, control characters or direction overrides, and with its symbols spelled out. */
export function oneLine(text: string): string {
  return showSymbols(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\uFDD0\uFDD1]+/gu, " ");
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** "a, b and c", or "a, b and 7 more" past `most`. */
export function listOf(phrases: readonly string[], most = 6, conjunction = "and"): string {
  const shown = phrases.length > most ? [...phrases.slice(0, most), `${phrases.length - most} more`] : phrases;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1)}`;
}

/** What follows the last slash of a path, a URL or an id, or all of one that has none. */
export function lastPart(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The text as a regular expression that matches just that text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

/** A Markdown fence that is longer than any run of backticks in the text, so the text cannot close it. */
export function fenceFor(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  return "`".repeat(longest + 1);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** As `URL.parse`, which Node 21 and 22.0 lack. */
export function parseUrl(text: string, base?: string): URL | undefined {
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
}
