/** Writes HCL exactly as `terraform fmt` lays it out. */

import type { Json } from "../core/json.ts";
import { UNKNOWN_ACCOUNT, UNKNOWN_REGION } from "../core/places.ts";
import { mapLiteral, replaceSymbols } from "../core/symbol.ts";

export type Tree<Leaf> = Json | Leaf | undefined | readonly Tree<Leaf>[] | { readonly [key: string]: Tree<Leaf> };

/** Code, as opposed to text. With `args` it is a call of the function of that name. */
export class Expression {
  readonly code: string;
  readonly args?: readonly Value[];

  constructor(code: string, args?: readonly Value[]) {
    this.code = code;
    this.args = args;
  }
}

/** Text with expressions in it. */
export class Template {
  readonly parts: readonly (string | Expression)[];

  constructor(...parts: (string | Expression)[]) {
    this.parts = parts;
  }
}

export type Value = Tree<Expression | Template>;
/** An undefined value leaves its attribute out. */
export type Attributes = Readonly<Record<string, Value>>;

export interface Block {
  readonly type: string;
  readonly labels?: readonly string[];
  readonly attributes: Attributes;
  readonly blocks?: readonly Block[];
}

/** The unknowns that Terraform can fill in itself, and the data source and attribute that do. */
const LOOKED_UP = [
  { token: UNKNOWN_ACCOUNT, source: "aws_caller_identity", attribute: "account_id" },
  { token: UNKNOWN_REGION, source: "aws_region", attribute: "region" },
] as const;

const INTERPOLATIONS = new Map(
  LOOKED_UP.map(({ token, source, attribute }) => [token, `\${data.${source}.current.${attribute}}`]),
);
const ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const KEYWORDS = ["for", "if", "in", "null", "true", "false"];
const LONGEST_INLINE_LIST = 80;
const INDENT = "  ";

function codePoint(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`;
}

/** Doubling escapes one `$` or `%` before a brace. It cannot say a run of them, or one just before an expression. */
function escaped(text: string, precedesCode: boolean): string {
  return text
    .replace(/[\\"\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => ESCAPES[character] ?? codePoint(character))
    .replace(/([$%]+)(\{?)/g, (whole, signs: string, brace: string, at: number, all: string) => {
      if (brace && signs.length === 1) return signs + whole;
      const isAmbiguous = brace || (precedesCode && at + whole.length === all.length);
      return isAmbiguous ? [...signs].map(codePoint).join("") + brace : whole;
    });
}

function quoted(parts: Template["parts"]): string {
  const pieces = parts.map((part, index) => {
    if (part instanceof Expression) return `\${${part.code}}`;
    const precedesCode = index < parts.length - 1 || LOOKED_UP.some(({ token }) => part.includes(token));
    return replaceSymbols(
      mapLiteral(part, (literal) => escaped(literal, precedesCode)),
      INTERPOLATIONS,
    );
  });
  return `"${pieces.join("")}"`;
}

const indented = (lines: readonly string[]) => lines.join("\n").replace(/^(?=.)/gm, INDENT);

function valueText(value: Value): string {
  if (typeof value === "string") return INTERPOLATIONS.get(value)?.slice(2, -1) ?? quoted([value]);
  if (value instanceof Template) return quoted(value.parts);
  if (value instanceof Expression)
    return value.args ? `${value.code}(${value.args.map(valueText).join(", ")})` : value.code;
  if (typeof value !== "object" || value === null) return String(value ?? null);
  if (!Array.isArray(value)) {
    const lines = assignments(value as Attributes, keyText);
    return lines.length === 0 ? "{}" : `{\n${indented(lines)}\n}`;
  }
  const items = value.map(valueText);
  const inline = `[${items.join(", ")}]`;
  const fits = !inline.includes("\n") && (items.length < 2 || inline.length <= LONGEST_INLINE_LIST);
  return fits ? inline : `[\n${indented(items.map((item) => `${item},`))}\n]`;
}

function keyText(key: string): string {
  return /^[A-Za-z_]\w*$/.test(key) && !KEYWORDS.includes(key) ? key : quoted([key]);
}

function widthOf(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : [...new Intl.Segmenter().segment(text)].length;
}

/** The equals signs of neighbouring one-line values are aligned. A longer value ends the run. */
function assignments(attributes: Attributes, spell: (key: string) => string): string[] {
  const runs: (readonly [key: string, text: string])[][] = [[]];
  for (const [key, value] of Object.entries(attributes)) {
    if (value === undefined) continue;
    const line = [spell(key), valueText(value)] as const;
    if (line[1].includes("\n")) runs.push([line], []);
    else runs.at(-1)?.push(line);
  }
  return runs.flatMap((run) => {
    const width = run.reduce((widest, [key]) => Math.max(widest, widthOf(key)), 0);
    return run.map(([key, text]) => `${key}${" ".repeat(width - widthOf(key))} = ${text}`);
  });
}

function blockText({ type, labels = [], attributes, blocks = [] }: Block): string {
  const header = [type, ...labels.map((label) => quoted([label]))].join(" ");
  const parts = [assignments(attributes, (name) => name).join("\n"), ...blocks.map(blockText)].filter(Boolean);
  return parts.length === 0 ? `${header} {}` : `${header} {\n${indented([parts.join("\n\n")])}\n}`;
}

export function hclText(blocks: readonly Block[]): string {
  return `${blocks.map(blockText).join("\n\n")}\n`;
}

function holdsToken(value: unknown, token: string): boolean {
  if (typeof value === "string") return value.includes(token);
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(value).some(([key, item]) => key.includes(token) || holdsToken(item, token));
}

/** The data sources that these blocks need in order to fill in an unknown account or region. */
export function lookUpBlocks(blocks: readonly Block[]): Block[] {
  return LOOKED_UP.filter(({ token }) => holdsToken(blocks, token)).map(({ source }) => ({
    type: "data",
    labels: [source, "current"],
    attributes: {},
  }));
}
