import { hashOf, type Json } from "../../core/json.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { chargeForWalk } from "../context.ts";
import { fromJson } from "../json.ts";
import { numberFromText, numberToText } from "../numbers.ts";
import { markEscaped } from "../secrets.ts";
import { cleanText } from "../text.ts";
import { isUnknown, mapParts } from "../unknown.ts";
import { attributeOf, entriesOf, isMapping, isSequence, list, namesOf, object, tuple, type Value } from "../value.ts";
import { anything, type Builtin, type Builtins, fail, fixed, openText, text, undecided } from "./builtin.ts";
import { decodeYaml, encodeYaml } from "./yaml.ts";

const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;
const JSON_STRING_OR_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"?|[\w.+-]+/gs;
const CSV_FIELD = /"([^"]*(?:""[^"]*)*)"|[^",\n]*/y;

export const STRUCTURED: Builtins = {
  csvdecode: fixed([text], ([source], { scope }) => {
    scope.budget.spend(source.length / 2);
    return decodeCsv(source);
  }),
  jsondecode: decoder(decodeJson),
  jsonencode: {
    makesText: false,
    ...fixed([anything], ([value], { scope }) => {
      chargeForWalk(value, scope);
      const encoded = isUnknown(value) ? undecided() : encodeJson(value);
      markEscaped(value, (secret) => encodeJson(secret).slice(1, -1), scope);
      return encoded;
    }),
  },
  yamldecode: { ...decoder(decodeYaml), cost: 500 },
  yamlencode: fixed([anything], ([value], { scope }) => {
    chargeForWalk(value, scope);
    return encodeYaml(value);
  }),
};

/** Byte for byte as Terraform writes it: keys in order, no spaces, and HTML's characters escaped. */
export function encodeJson(value: Value): string {
  return unescapedJson(value).replace(
    ESCAPED_BY_GO,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function unescapedJson(value: Value): string {
  if (typeof value === "number") return numberToText(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (isSequence(value)) return `[${value.items.map(unescapedJson).join()}]`;
  if (value.open) return JSON.stringify(value.open.whole);
  const member = (name: string) => `${JSON.stringify(name)}:${unescapedJson(attributeOf(value, name) ?? null)}`;
  return `{${namesOf(value).map(member).join()}}`;
}

/** Symbols cross the parser as plain words that start with `prefix`, and are put back afterwards. */
function decoder(decode: (source: string, prefix: string) => Json): Builtin {
  return fixed([openText], ([source], { scope }) => {
    scope.budget.spend(source.length / 2);
    const tokens: string[] = [];
    const prefix = `s${hashOf(source)}n`;
    const masked = mapParts(
      source,
      (part) => part,
      (token) => `${prefix}${tokens.push(token) - 1}e`,
    );
    const placeholder = new RegExp(`${prefix}(\\d+)e`, "g");
    const restore = (part: string) => cleanText(part).replace(placeholder, (_, index) => tokens[Number(index)] ?? "");
    let json: Json;
    try {
      json = decode(masked, prefix);
    } catch (error) {
      if (hasSymbol(source)) undecided();
      throw error;
    }
    const value = fromJson(json);
    chargeForWalk(value, scope);
    return mapTexts(value, restore);
  });
}

function mapTexts(value: Value, change: (text: string) => string): Value {
  if (typeof value === "string") return change(value);
  if (isSequence(value)) return tuple(value.items.map((item) => mapTexts(item, change)));
  return isMapping(value)
    ? object(entriesOf(value).map(([name, item]) => [change(name), mapTexts(item, change)]))
    : value;
}

function decodeJson(source: string, prefix: string): Json {
  const needsQuotes = (word: string) => word.startsWith(prefix) || typeof numberFromText(word) === "string";
  const quoted = source.replace(JSON_STRING_OR_WORD, (word) => (needsQuotes(word) ? `"${word}"` : word));
  try {
    return JSON.parse(quoted, (_, value) => (value === Infinity || value === -Infinity ? fail("too large") : value));
  } catch {
    return fail("The text is not valid JSON");
  }
}

function decodeCsv(written: string): Value {
  const source = written.replaceAll("\r\n", "\n");
  const rows: string[][] = [];
  let row: string[] = [];
  for (let position = 0; position < source.length || row.length > 0; ) {
    CSV_FIELD.lastIndex = position;
    const [field = "", quoted] = CSV_FIELD.exec(source) ?? [];
    const after = source.charAt(position + field.length);
    position += field.length + 1;
    if (!",\n".includes(after)) fail(`Record ${rows.length + 1} of the CSV text has a stray quote`);
    if (field !== "" || after === "," || row.length > 0) row.push(quoted?.replaceAll('""', '"') ?? field);
    if (after === "," || row.length === 0) continue;
    rows.push(row);
    row = [];
  }
  const [header = fail("The CSV text has no header"), ...records] = rows;
  if (new Set(header).size < header.length) fail("The CSV header repeats a name");
  return list(
    records.map((record, index) => {
      if (record.length !== header.length) fail(`Record ${index + 2} of the CSV text has the wrong number of fields`);
      return object(header.map((name, column) => [name, record[column] ?? ""]));
    }),
  );
}
