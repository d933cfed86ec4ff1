import { createHash } from "node:crypto";
import { unique } from "../../../core/collections.ts";
import { attempt, UserError } from "../../../core/errors.ts";
import { isList, type Json, stableJson } from "../../../core/json.ts";
import { hasSymbol, isSymbol, literalParts, mapLiteral, symbol, symbolsIn } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { parseYaml } from "../../../source/yaml.ts";
import { firstMatch } from "../../kubernetes/regexp.ts";
import { at, listAt, MAX_OBJECT_SIZE, textAt } from "../../kubernetes/tree.ts";
import { plainText, sprintf } from "./format.ts";

/** Applies one transform of a patch. What cannot be worked out from an input with symbols is a new symbol. */
export function applyTransform(input: Json, transform: Json): Json {
  const type = textAt(transform, "type") ?? "";
  const settings = at(transform, type) ?? null;
  const unknown = () => symbol(`${type} of ${symbolsIn(input)[0]?.label}`, [input, transform]);
  if (type === "string") return transformText(input, settings) ?? unknown();
  if (type === "convert") return isSymbol(input) ? input : convert(input, settings);
  if (hasSymbol(input)) return unknown();
  if (type === "map") return at(settings, plainText(input)) ?? refuse(`the map has no key ${code(plainText(input))}`);
  if (type === "match") return match(input, settings);
  return type === "math" ? math(input, settings) : refuse(`${code(type)} is not a transform`);
}

function refuse(reason: string): never {
  throw new UserError(reason);
}

function match(input: Json, settings: Json): Json {
  const text = plainText(input);
  const found = listAt(settings, "patterns").find((pattern) =>
    textAt(pattern, "type") === "regexp"
      ? firstMatch(textAt(pattern, "regexp") ?? "", text)
      : (textAt(pattern, "literal") ?? "") === text,
  );
  if (found !== undefined) return at(found, "result") ?? null;
  return textAt(settings, "fallbackTo") === "Input" ? input : (at(settings, "fallbackValue") ?? null);
}

function math(input: Json, settings: Json): Json {
  if (typeof input !== "number") return refuse(`${code(plainText(input))} is not a number`);
  const type = textAt(settings, "type");
  if (type === "ClampMin") return Math.max(input, Number(textAt(settings, "clampMin")));
  return type === "ClampMax"
    ? Math.min(input, Number(textAt(settings, "clampMax")))
    : input * Number(textAt(settings, "multiply"));
}

function convert(input: Json, settings: Json): Json {
  const [text, type = ""] = [plainText(input), textAt(settings, "toType")];
  const unfit = () => refuse(`${code(text)} cannot be converted to ${code(type)}`);
  if (type === "string") return text;
  if (type === "object" || type === "array") {
    // The YAML parser reads JSON too, and limits its depth.
    const parsed = typeof input === "string" ? attempt(() => parseYaml(input)[0]?.value) : input;
    if (typeof parsed === "object" && !(parsed instanceof UserError)) return parsed;
    return hasSymbol(input) ? symbol(`parsed ${type}`, input) : unfit();
  }
  if (hasSymbol(input) || textAt(settings, "format") === "quantity") return symbol(`${type} of ${text}`, input);
  if (type === "bool") return /^(1|t|true)$/i.test(text);
  const number = typeof input === "boolean" ? Number(input) : Number(text);
  if (!Number.isFinite(number)) return unfit();
  return type === "float64" ? number : Math.trunc(number);
}

/** Undefined when the result depends on what a symbol stands for. */
function transformText(input: Json, settings: Json): string | undefined {
  const [text, type] = [plainText(input), textAt(settings, "type") ?? "Format"];
  const setting = (...path: string[]) => textAt(settings, ...path) ?? "";
  const [parts, trim] = [literalParts(text), setting("trim")];
  const unlessUnknown = (literal = "") => (hasSymbol(text) && literal.length < trim.length ? undefined : text);
  switch (type) {
    case "Format":
      return sprintf(setting("fmt"), [input]);
    case "Convert":
      return convertText(input, setting("convert"));
    case "TrimPrefix":
      return text.startsWith(trim) ? text.slice(trim.length) : unlessUnknown(parts[0]);
    case "TrimSuffix":
      return text.endsWith(trim) ? text.slice(0, text.length - trim.length) : unlessUnknown(parts.at(-1));
    case "Join":
      if (isList(input)) return joined(input.map(plainText), setting("join", "separator"));
      return hasSymbol(input) ? undefined : refuse("only a list can be joined");
    case "Replace":
      return hasSymbol(text)
        ? undefined
        : joined(text.split(setting("replace", "search")), setting("replace", "replace"));
    case "Regexp":
      return extract(text, setting("regexp", "match"), Number(setting("regexp", "group")));
    default:
      return refuse(`${code(type)} is not a string transform`);
  }
}

/**
 * Mostly used to take a name or an account out of an ARN. Where the text holds symbols, the pattern is tried with two
 * sets of digits in their place, and the answer counts only if it is the same for both.
 */
function extract(text: string, pattern: string, group: number): string | undefined {
  if (!hasSymbol(text))
    return firstMatch(pattern, text)?.[group] ?? refuse(`${code(text)} does not match ${code(pattern)}`);
  const tokens = unique(symbolsIn(text).map(({ token }) => token));
  if (isSymbol(text) || tokens.length > 9) return undefined;
  const [first, second] = ["738201946150", "294657083921"].map((digits) => {
    const standIn = (index: number) => digits.slice(index) + digits.slice(0, index);
    const filled = tokens.reduce((result, token, index) => result.replaceAll(token, standIn(index)), text);
    const found = firstMatch(pattern, filled)?.[group];
    return found && tokens.reduce((result, token, index) => result.replaceAll(standIn(index), token), found);
  });
  return first === second ? first : undefined;
}

function joined(parts: readonly string[], separator: string): string {
  const isTooLarge = parts.length * separator.length > MAX_OBJECT_SIZE;
  return isTooLarge ? refuse("a transform makes a text too large for a cluster") : parts.join(separator);
}

function convertText(input: Json, conversion: string): string | undefined {
  const text = plainText(input);
  if (text.length > MAX_OBJECT_SIZE) return refuse("a transform makes a text too large for a cluster");
  if (conversion === "ToJson") return isSymbol(input) ? undefined : stableJson(input);
  // Names are nearly always in the wanted case already, and a new symbol would part them from their other uses.
  if (conversion === "ToLower") return mapLiteral(text, (literal) => literal.toLowerCase());
  if (hasSymbol(text)) return undefined;
  if (conversion === "ToUpper") return text.toUpperCase();
  if (conversion === "ToBase64") return Buffer.from(text).toString("base64");
  if (conversion === "FromBase64") return Buffer.from(text, "base64").toString();
  const bytes = Buffer.from(typeof input === "string" ? input : stableJson(input));
  if (conversion === "ToAdler32") return String(adler32(bytes));
  const algorithm = /^To(Sha(1|256|512))$/.exec(conversion)?.[1] ?? refuse(`${code(conversion)} is not a conversion`);
  return createHash(algorithm).update(bytes).digest("hex");
}

function adler32(bytes: Uint8Array): number {
  const MODULUS = 65521;
  let [low, high] = [1, 0];
  for (const byte of bytes) {
    low = (low + byte) % MODULUS;
    high = (high + low) % MODULUS;
  }
  return high * 65536 + low;
}
