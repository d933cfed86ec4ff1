/**
 * What can be told from a text in any language without evaluating it. For the line
 *
 *     roleName: {{ .Values.env }}-reports
 *
 * that is the words (`reports` among them), and that the field `rolename` is the input `env` followed by `-reports`.
 */
import { unique } from "../../core/collections.ts";
import { isList, isObject, type Json } from "../../core/json.ts";
import { hasSymbol, literalParts, symbol } from "../../core/symbol.ts";
import { SERVICES } from "../../services/index.ts";

/** A field whose value is at least partly given from elsewhere. */
export interface OpenField {
  /** As `fold` gives it. */
  readonly key: string;
  /** In lower case, with a symbol for each part that is given. */
  readonly pattern: string;
  /** The folded names of the inputs in it. Empty when it is known that nothing here sets them. */
  readonly inputs: readonly string[];
  /** A caller or a pipeline is expected to set its inputs, so leaving them unset here is normal. */
  readonly isParameter: boolean;
}

export interface Outline {
  /** As `fold` gives them. */
  readonly words: ReadonlySet<string>;
  /** It puts strings together, so that a name may be made of several words. */
  readonly assembles: boolean;
  /** The ids of the services whose vocabulary it uses. */
  readonly services: readonly string[];
  /** The folded keys that it gives a value of their own. */
  readonly assigned: ReadonlySet<string>;
  readonly openFields: readonly OpenField[];
  /** The words that could be a path, as written. */
  readonly paths: readonly string[];
  /** Terraform variables that it sets on a command line or in the environment. A computed value is a symbol. */
  readonly variables: Readonly<Record<string, string>>;
}

const COMMENT_LINE = /^[ \t]*(#|\/\/).*$/gm;
const WORD = /[\w.-]+/g;
/** Escapes, `printf` verbs and shell variables, which touch the word beside them and are no part of it. */
const GLUED = /\\[nrt]|%[sdv]|\$\w+/g;
const ASSEMBLY = /\{[{%\w}]|\$[\w{(]|%[sdv]|["'] ?[+~.]|[+~] ?["']|join|concat|format/i;
const EXPRESSION =
  /\$?\{\{.{0,300}?\}\}|\$\{[^}]{0,300}\}|\$[A-Z_a-z]\w*|\b(?:var|process\.env)\.[\w.]+|get_env\([^)]{0,300}\)|!Ref \w+/g;
const VALUES_PATH = /\.Values(?:\.\w+)*\.(\w+)/g;
const RELEASE = /\.Release\.|\b(include|template) "/;
const PARAMETER = /^(?:(?:\$\{)?(?:var|process\.env)\.|get_env\("|!Ref |\$?\{\{-? ?(?:\w+\.)*|\$\{?)(\w+)/;
/** A loop's variable or a local takes its value from other words of the same unit. */
const DERIVED = /^\W*(each|local|count|item|module|data|path|dependency|include|aws_\w+|google_\w+)\b/;
const FUNCTION_CALL = /^\{\{-? ?\w+ +[^|} -]/;
const FIELD = /^[\s{-]*["']?([\w.-]+)["']?\s*[:=](.*)$/;
const LIST_ITEM = /^\s*-?\s*(.*)$/;
const FLAG = /--([\w-]+)[ =](["']?\$?\{\{.{0,300}?\}\}\S*|\S+)/g;
const SETTING = /\b(\w+)=["']?[\w[{]/g;
const DEFAULTED_VARIABLE = /variable\s+"?([\w-]+)"?\s*\{(?:(?!\bvariable\b).){0,500}?\bdefault\s*=/gs;
const TERRAFORM_VARIABLE =
  /(?:\bTF_VAR_|-var[ =]+["']?)([\w-]+)["']?[ \t]*[:=][ \t]*["']?([\w.:/@-]+(?=["']?(?:\s|$)))?/g;
const MAX_LINE_LENGTH = 2000;
const GIVEN = symbol("a value from elsewhere");

/** Without case and punctuation, which templates change freely. */
export function fold(text: string): string {
  return text.toLowerCase().replace(/[^a-z0-9]/g, "");
}

/** The folded words of a text. */
export function wordsOf(text: string): string[] {
  return (text.match(WORD) ?? []).map(fold).filter((word) => word !== "");
}

export function outlineOfText(written: string): Outline {
  const text = written.replaceAll("\0", "").replace(COMMENT_LINE, "");
  const fields = fieldsOf(text);
  const settings = [...text.matchAll(SETTING), ...text.matchAll(DEFAULTED_VARIABLE)].map(([, key = ""]) => key);
  const literals = fields.filter(({ value }) => value.search(EXPRESSION) < 0 && !/^(|null|~|\[\]|\{\})$/.test(value));
  return {
    words: new Set(wordsOf(`${text} ${text.replace(GLUED, " ")}`)),
    assembles: ASSEMBLY.test(text),
    services: servicesOf(text),
    assigned: new Set([...literals.map(({ key }) => key), ...settings.map(fold)]),
    openFields: fields.flatMap(({ key, value }) => openField(key, value) ?? []),
    paths: unique(text.replace(GLUED, " ").match(/[\w./-]+/g) ?? []),
    variables: Object.fromEntries(
      [...text.matchAll(TERRAFORM_VARIABLE)].map(([, name = "", value = symbol(`var.${name}`)]) => [name, value]),
    ),
  };
}

/** For something that was evaluated and not understood, whose unknown parts are symbols. */
export function outlineOfValue(value: Json): Outline {
  const leaves = leavesOf("", value);
  const outline = outlineOfText(leaves.map(({ key, value }) => `${key}: ${literalParts(value).join(" ")}`).join("\n"));
  const unknown = leaves
    .filter(({ value }) => hasSymbol(value))
    .map(({ key, value }) => ({
      key: fold(key),
      pattern: literalParts(value).join(GIVEN).toLowerCase(),
      inputs: [],
      isParameter: false,
    }));
  return { ...outline, openFields: [...outline.openFields, ...unknown] };
}

function servicesOf(text: string): string[] {
  const matches = (pattern: RegExp) => pattern.test(text);
  return SERVICES.filter(({ operations }) => operations.vocabulary.patterns.some(matches)).map(({ id }) => id);
}

interface Field {
  readonly key: string;
  readonly value: string;
}

/** Each `key: value`, `key = value` and `--key value`. A line with no key is an item of the list that came before. */
function fieldsOf(text: string): Field[] {
  const fields: Field[] = [];
  let key = "";
  for (const line of text.split("\n").filter(({ length }) => length <= MAX_LINE_LENGTH)) {
    const field = /^[\s"'-]*(arn:|\{\{)/.test(line) ? null : FIELD.exec(line.trimEnd());
    if (field) key = fold(field[1] ?? "");
    fields.push({ key, value: bare(field?.[2] ?? LIST_ITEM.exec(line.trimEnd())?.[1] ?? "") });
    for (const [, flag = "", value = ""] of line.matchAll(FLAG)) fields.push({ key: fold(flag), value: bare(value) });
  }
  return fields.filter(
    ({ value }) => !/^\{[{%]-?\s*(if|else|end\w*|range|with|for|define|\/\*|\$\w+ :=)(?!\w)/.test(value),
  );
}

function bare(value: string): string {
  return value.replace(/^\s*(!Sub )?[["']*|["'\],\s]*$/g, "");
}

function openField(key: string, value: string): OpenField | undefined {
  const expressions = value.match(EXPRESSION) ?? [];
  const chartValues = expressions
    .filter((expression) => !/\bdefault\b/.test(expression))
    .flatMap((expression) => [...expression.matchAll(VALUES_PATH)].map(([, name = ""]) => name));
  const parameters = expressions.flatMap((expression) => {
    if (RELEASE.test(expression)) return "";
    return DERIVED.test(expression) || FUNCTION_CALL.test(expression) ? [] : (PARAMETER.exec(expression)?.[1] ?? []);
  });
  const inputs = [...chartValues, ...parameters].map(fold);
  if (inputs.length === 0) return undefined;
  const pattern = value.split(EXPRESSION).join(GIVEN).toLowerCase();
  return { key, pattern, inputs, isParameter: chartValues.length === 0 };
}

function leavesOf(key: string, value: Json): Field[] {
  if (isList(value)) return value.flatMap((item) => leavesOf(key, item));
  if (isObject(value))
    return Object.entries(value).flatMap(([name, item]) => [{ key: name, value: "" }, ...leavesOf(name, item)]);
  return value === null ? [] : [{ key, value: String(value) }];
}
