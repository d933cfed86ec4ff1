import { posix } from "node:path";
import { hasSymbol, symbolsIn } from "../../../core/symbol.ts";
import { code } from "../../../core/text.ts";
import { attempt, HclError } from "../../../hcl/errors.ts";
import { parseHclJson } from "../../../hcl/syntax/json.ts";
import { parseHcl } from "../../../hcl/syntax/parse.ts";
import type { Body, Range } from "../../../hcl/syntax/tree.ts";
import { type CodeFile, codeFileOf, isCodeFile } from "../config/module.ts";
import { isAutomatic } from "../projects/variable-files.ts";
import type { Setting, TerragruntConfig } from "./config.ts";

/** A file that a `generate` block writes beside the module's own. */
export interface GeneratedFile {
  readonly label: string;
  readonly name: string;
  readonly setting: Setting;
  /** It may hold symbols. */
  readonly contents: string;
  /** Absent when too little of the text is known to parse it. */
  readonly parsed?: CodeFile;
  readonly keepsExisting: boolean;
}

const PLACEHOLDER = /latchkey_unknown_(\d+)_/g;

export function generatedFiles(config: TerragruntConfig): GeneratedFile[] {
  return [...config.settings("generate")].flatMap(([label, versions]) => {
    const setting = versions.at(-1);
    if (!setting || setting.get("disable") === true) return [];
    const [name, contents] = [posix.normalize(String(setting.get("path"))), String(setting.get("contents") ?? "")];
    const isOpen = hasSymbol([name, String(setting.get("disable"))]);
    // Any other file would change what the module's variables, calls or file functions give.
    const isCode = isCodeFile(name) && !name.includes("/");
    if (isAutomatic(name)) throw new HclError(`${code(`generate "${label}"`)} writes a variable file`);
    const parsed = isCode && !isOpen ? parse(name, contents, setting) : undefined;
    return [{ label, name, setting, contents, parsed, keepsExisting: setting.get("if_exists") === "skip" }];
  });
}

/** A symbol is kept where it is a value or part of a string. Anywhere else it could be any code. */
function parse(name: string, contents: string, { file, range }: Setting): CodeFile | undefined {
  const tokens = symbolsIn(contents).map(({ token }) => token);
  const text = tokens.reduce((so, token, index) => so.replace(token, `latchkey_unknown_${index}_`), contents);
  return attempt(() => {
    const body = name.endsWith(".json") ? parseHclJson(text, { templates: true }) : parseHcl(text);
    return codeFileOf(name, file, restored(body, tokens, range) as Body);
  });
}

/** The tree with its symbols back, and every part of it placed at the `generate` block. */
function restored(node: unknown, tokens: readonly string[], range: Range): unknown {
  const fill = (text: string) => text.replace(PLACEHOLDER, (_, index: string) => tokens[Number(index)] ?? "");
  if (typeof node === "string" && hasSymbol(fill(node))) throw new HclError("A name is not known");
  if (Array.isArray(node)) return node.map((item) => restored(item, tokens, range));
  if (typeof node !== "object" || node === null) return node;
  const { kind, value, name } = node as { kind?: string; value?: unknown; name?: string };
  if (kind === "literal" && typeof value === "string") return { kind, value: fill(value), range };
  if (kind === "variable" && name && fill(name) !== name) return { kind: "literal", value: fill(name), range };
  return Object.fromEntries(
    Object.entries(node).map(([key, child]) => [key, key === "range" ? range : restored(child, tokens, range)]),
  );
}
