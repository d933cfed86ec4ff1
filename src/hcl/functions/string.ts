import { hasSymbol, literalParts, symbolsIn } from "../../core/symbol.ts";
import { COST, checkLimit } from "../limits.ts";
import { joinText, toText } from "../primitives.ts";
import { charactersOf } from "../text.ts";
import { derive, isUnknown, mapParts } from "../unknown.ts";
import { list } from "../value.ts";
import {
  type Builtin,
  type Builtins,
  fail,
  fixed,
  integer,
  items,
  openText,
  type Site,
  text,
  undecided,
  variadic,
} from "./builtin.ts";
import { replacePattern } from "./regex.ts";

const SPACE = /[^\S\uFEFF]|\u0085/;
const WORD_START = /(?<![\p{L}\p{Nd}_]|[^\0-\x7f\s])./gsu;

export const STRING: Builtins = {
  chomp: fixed([openText], ([source]) => trimEnd(source, (char) => char === "\n" || char === "\r")),
  endswith: fixed([openText, toText], ([source, suffix]) => hasAffix(source, suffix, "endsWith")),
  indent: fixed([integer, openText], ([width, source], site) => {
    checkLimit("textLength", width);
    return replace(source, "\n", `\n${" ".repeat(width < 0 ? fail("The width must not be negative") : width)}`, site);
  }),
  join: variadic([toText, items], items, ([separator, first], rest) =>
    joinText([first, ...rest].flat().map(toText), separator),
  ),
  lower: recase("lower", (char) => char.toLowerCase()),
  replace: fixed([toText, text, toText], ([source, sought, substitute], site) => {
    const isPattern = sought.length > 1 && sought.startsWith("/") && sought.endsWith("/");
    if (isPattern) return replacePattern(text(source), sought.slice(1, -1), text(substitute), site);
    return replace(source, sought, substitute, site);
  }),
  split: fixed([text, openText], ([separator, source], site) => {
    if (!hasSymbol(source)) return list(split(source, separator));
    // A symbol may hold the separator, so the piece around it stands for any number of pieces.
    const pieces = piecesOf(source, separator, site);
    return list(
      pieces.map((piece) => (hasSymbol(piece) ? derive("split", [separator, piece]) : piece)),
      true,
    );
  }),
  startswith: fixed([openText, toText], ([source, prefix]) => hasAffix(source, prefix, "startsWith")),
  strcontains: fixed([openText, text], ([source, sought]) => {
    return literalParts(source).some((part) => part.includes(sought)) || (hasSymbol(source) && undecided());
  }),
  strrev: fixed([text], ([source], { scope }) => charactersOf(source, scope.budget).reverse().join("")),
  substr: fixed([openText, integer, integer], ([source, offset, length], { scope }) => {
    const characters = charactersOf(literalParts(source)[0] ?? "", scope.budget);
    if (hasSymbol(source) && (offset < 0 || length < 0 || offset + length > characters.length)) undecided();
    const rest = characters.slice(offset);
    return (length < 0 ? rest : rest.slice(0, length)).join("");
  }),
  title: fixed([text], ([source]) => source.replace(WORD_START, (char) => oneForOne(char, char.toUpperCase()))),
  trim: fixed([openText, text], ([source, unwanted]) => {
    const set = new Set(unwanted);
    return trimBoth(source, (char) => set.has(char));
  }),
  trimprefix: fixed([openText, toText], ([source, prefix]) => {
    return hasAffix(source, prefix, "startsWith") ? source.slice(prefix.length) : source;
  }),
  trimspace: fixed([openText], ([source]) => trimBoth(source, (char) => SPACE.test(char))),
  trimsuffix: fixed([openText, toText], ([source, suffix]) => {
    return hasAffix(source, suffix, "endsWith") ? source.slice(0, source.length - suffix.length) : source;
  }),
  upper: recase("upper", (char) => char.toUpperCase()),
};

/** Go changes case one character for one, so `ß` stays as it is. */
function oneForOne(char: string, changed: string): string {
  return changed.length === char.length ? changed : char;
}

function recase(name: string, change: (text: string) => string): Builtin {
  const literal = (part: string) => part.replace(/[\0-\x7f]+|./gsu, (run) => oneForOne(run, change(run)));
  return fixed([toText], ([source], site) => mapParts(source, literal, perSymbol(name, [], site)));
}

function perSymbol(name: string, inputs: readonly string[], { scope }: Site): (token: string) => string {
  return (token) => {
    scope.budget.spend(COST.symbol + inputs.join("").length * COST.character);
    return derive(name, [token, ...inputs]);
  };
}

function hasAffix(source: string, affix: string, has: "startsWith" | "endsWith"): boolean {
  if (source[has](affix)) return true;
  const edgeOf = (whole: string) => literalParts(whole).at(has === "startsWith" ? 0 : -1) ?? "";
  const [edge, wanted] = [edgeOf(source), edgeOf(affix)];
  return ((hasSymbol(source) && wanted[has](edge)) || (hasSymbol(affix) && edge[has](wanted))) && undecided();
}

function split(source: string, separator: string): string[] {
  return separator === "" ? [...source] : source.split(separator);
}

/** Cuts at the separators in the known text. Undecided if one could lie partly within a symbol. */
function piecesOf(source: string, separator: string, { scope }: Site): string[] {
  const [parts, symbols] = [literalParts(source), symbolsIn(source)];
  if (separator === "") undecided();
  scope.budget.spend(parts.length * separator.length ** 2 * COST.character);
  const pieces = [""];
  for (const [index, part] of parts.entries()) {
    const [follows, precedes] = [index > 0, index < symbols.length];
    for (let cut = 1; cut < separator.length; cut++) {
      const [head, tail] = [separator.slice(0, cut), separator.slice(cut)];
      if ((precedes && part.endsWith(head)) || (follows && part.startsWith(tail))) undecided();
      if (follows && precedes && tail.startsWith(part)) undecided();
    }
    const [first = "", ...rest] = part.split(separator);
    pieces[pieces.length - 1] += first;
    for (const piece of rest) pieces.push(piece);
    pieces[pieces.length - 1] += symbols[index]?.token ?? "";
  }
  return pieces;
}

function replace(source: string, sought: string, substitute: string, site: Site): string {
  if (!hasSymbol(source)) return joinText(sought === "" ? ["", ...source, ""] : source.split(sought), substitute);
  if (isUnknown(source)) return derive("replace", [source, sought, substitute]);
  const change = perSymbol("replace", [sought, substitute], site);
  return joinText(
    piecesOf(source, sought, site).map((piece) => mapParts(piece, (part) => part, change)),
    substitute,
  );
}

function trimEnd(source: string, isUnwanted: (char: string) => boolean): string {
  const edge = literalParts(source).at(-1) ?? "";
  const characters = [...edge];
  const kept = characters.slice(0, characters.findLastIndex((char) => !isUnwanted(char)) + 1).join("");
  return kept === "" && hasSymbol(source) ? undecided() : source.slice(0, source.length - edge.length) + kept;
}

function trimBoth(source: string, isUnwanted: (char: string) => boolean): string {
  let start = 0;
  for (const char of literalParts(source)[0] ?? "") {
    if (!isUnwanted(char)) return trimEnd(source.slice(start), isUnwanted);
    start += char.length;
  }
  return hasSymbol(source) ? undecided() : "";
}
