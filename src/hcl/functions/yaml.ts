import {
  boolCoreTag,
  CORE_SCHEMA,
  defineScalarTag,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mergeTag,
  NOT_RESOLVED,
  YAMLException,
} from "js-yaml";
import type { Json } from "../../core/json.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { HCL_LIMITS } from "../limits.ts";
import { numberFromText, numberToText } from "../numbers.ts";
import { isUnknown } from "../unknown.ts";
import { entriesOf, isMapping, isSequence, type Value } from "../value.ts";
import { fail, undecided } from "./builtin.ts";

const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const TIME =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt](\d\d:\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d)| (\d\d:\d\d:\d\d)(?:\.\d+)?)?$/;
const LINE_WIDTH = 80;

/** Terraform reads YAML 1.1's words for bools. */
const bools = defineScalarTag(boolCoreTag.tagName, {
  ...boolCoreTag,
  implicitFirstChars: [..."yYnNoOtTfF"],
  resolve: (source) => (TRUE.test(source) ? true : FALSE.test(source) ? false : NOT_RESOLVED),
});

const integers = defineScalarTag<number | string>(intCoreTag.tagName, {
  implicit: true,
  identify: () => false,
  resolve: (source, ...rest) =>
    /^[+-]?\d+$/.test(source) ? (numberFromText(source) ?? NOT_RESOLVED) : intCoreTag.resolve(source, ...rest),
});

const floats = defineScalarTag(floatCoreTag.tagName, {
  ...floatCoreTag,
  resolve: (...args) => {
    const value = floatCoreTag.resolve(...args);
    return Number.isFinite(value) ? value : NOT_RESOLVED;
  },
});

/** Terraform rewrites an unquoted date as RFC 3339, even the `2012-10-17` of a policy's version. */
const times = defineScalarTag<string>("tag:yaml.org,2002:timestamp", {
  implicit: true,
  identify: () => false,
  resolve: (source) => {
    const [, year, month = "", day = "", zoned, zone = "Z", bare] = TIME.exec(source) ?? [];
    const clock = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}T${zoned ?? bare ?? "00:00:00"}`;
    return year && !Number.isNaN(Date.parse(`${clock}Z`)) ? clock + zone.replace(/.00:00/, "Z") : NOT_RESOLVED;
  },
});

const SCHEMA = CORE_SCHEMA.withTags(mergeTag, bools, integers, floats, times);

/** Aliases share their anchor's value, so the caller must bound any walk of the result. */
export function decodeYaml(source: string): Json {
  let documents: unknown[];
  try {
    documents = loadAll(source, {
      schema: SCHEMA,
      json: true,
      maxDepth: HCL_LIMITS.nesting.most,
      maxTotalMergeKeys: HCL_LIMITS.valueSize.most,
    });
  } catch (error) {
    const line = error instanceof YAMLException ? error.mark?.line : undefined;
    return fail(`The text is not valid YAML${line === undefined ? "" : ` at its line ${line + 1}`}`);
  }
  return documents.length !== 1
    ? fail("The text must hold exactly one YAML document")
    : ((documents[0] ?? null) as Json);
}

/** Byte for byte as Terraform writes it, which no library's options reproduce. An unknown part stays a symbol in the text. */
export function encodeYaml(value: Value): string {
  if (isUnknown(value)) undecided();
  const written = node(value, 0, 0);
  const isPlain = value === null || typeof value === "number" || typeof value === "boolean";
  return `${written}\n${isPlain ? "...\n" : ""}`;
}

/** `indent` is that of the node's own further lines, and `column` is where its first line starts. */
function node(value: Value, indent: number, column: number): string {
  const lineBreak = `\n${" ".repeat(indent)}`;
  if (isSequence(value))
    return value.items.map((item) => `- ${node(item, indent + 2, indent + 2)}`).join(lineBreak) || "[]";
  if (isMapping(value) && value.open) return node(value.open.whole, indent, column);
  if (isMapping(value))
    return (
      entriesOf(value)
        .map(([name, item]) => pair(name, item, indent))
        .join(lineBreak) || "{}"
    );
  if (typeof value !== "string") return typeof value === "number" ? numberToText(value) : String(value);
  // Folding would split a symbol.
  if (hasSymbol(value)) return quote(value);
  const margin = " ".repeat(Math.max(indent, 2));
  return /\n/.test(value) && !/ \n| $|[^\n -~\u00a0-\ud7ff\ue000-\ufffd]/.test(value)
    ? block(value, margin)
    : fold(quote(value), margin, column);
}

function pair(name: string, value: Value, indent: number): string {
  const key = `${quote(name)}:`;
  if (isSequence(value) && value.items.length > 0) return `${key}\n${" ".repeat(indent)}${node(value, indent, indent)}`;
  const isNested = isMapping(value) && value.members.size > 0;
  return key + (isNested ? `\n${" ".repeat(indent + 2)}` : " ") + node(value, indent + 2, indent + key.length + 1);
}

function quote(text: string): string {
  const wide = (char: string) => `\\U${char.codePointAt(0)?.toString(16).toUpperCase().padStart(8, "0")}`;
  return JSON.stringify(text).replace(/[\u{10000}-\u{10ffff}]/gu, wide);
}

function block(text: string, margin: string): string {
  const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
  const lines = (text.endsWith("\n") ? text.slice(0, -1) : text).split("\n").map((line) => line && margin + line);
  return `|${/^[ \n]/.test(text) ? "2" : ""}${chomping}\n${lines.join("\n")}`;
}

/** Breaks a quoted text at the first space past the line width. */
function fold(quoted: string, margin: string, column: number): string {
  let lineStart = -column;
  return quoted.replace(/ +/g, (spaces, at: number) => {
    if (at - lineStart <= LINE_WIDTH || at === 1 || at === quoted.length - 2) return spaces;
    const kept = spaces.length > 1 ? `\\${spaces.slice(1)}` : "";
    lineStart = at + spaces.length - kept.length - margin.length;
    return `\n${margin}${kept}`;
  });
}
