import { UserError } from "../../../core/errors.ts";
import type { Position } from "../../../core/finding.ts";
import { code } from "../../../core/text.ts";
import { HclError } from "../../../hcl/errors.ts";
import { parseHclJson } from "../../../hcl/syntax/json.ts";
import { parseHcl } from "../../../hcl/syntax/parse.ts";
import type { Block, Body } from "../../../hcl/syntax/tree.ts";
import { parseCache } from "../../../source/parse-cache.ts";
import { readText, type Snapshot } from "../../../source/snapshot.ts";

/** Why a file cannot be used. */
export interface Fault extends Position {
  readonly reason: string;
}

export type Parsed =
  | { readonly body: Body; readonly fault?: undefined }
  | { readonly body?: undefined; readonly fault: Fault; readonly text: string };

/** Sized by characters of source. A syntax tree takes some twenty times as many bytes. */
const trees = parseCache<Body>(6_000_000);

const sources = new WeakMap<Body, string>();

/** The text of a block of a file that `parseFile` read. Undefined for JSON. */
export function sourceOf(file: Body, { range }: Block): string | undefined {
  return sources.get(file)?.slice(range.offset, range.endOffset);
}

/** `values` is a variable file, whose JSON strings are not templates. */
export async function parseFile(snapshot: Snapshot, path: string, role: "code" | "values" = "code"): Promise<Parsed> {
  const syntax = path.endsWith(".json") ? role : "native";
  const key = `${snapshot.files.get(path)} ${syntax}`;
  const known = trees.get(key);
  if (known) return { body: known };
  let text = "";
  try {
    text = await readText(snapshot, path);
    const body = syntax === "native" ? parseHcl(text) : parseHclJson(text, { templates: role === "code" });
    if (syntax === "native") sources.set(body, text);
    trees.set(key, body, { size: text.length + 100 });
    return { body };
  } catch (error) {
    return { fault: faultOf(error, snapshot.realPath(path)), text };
  }
}

/** Rethrows what is not the file's fault, such as a failed connection. */
export function faultOf(error: unknown, file: string): Fault {
  if (error instanceof HclError && error.range) {
    const { line, column } = error.range;
    return { file, line, reason: `${code(file)} has an error at line ${line}, column ${column}. ${error.message}` };
  }
  if (error instanceof UserError) return { file, line: 1, reason: `${code(file)} cannot be read. ${error.message}` };
  if (error instanceof TypeError && "code" in error && error.code === "ERR_ENCODING_INVALID_ENCODED_DATA")
    return { file, line: 1, reason: `${code(file)} is not saved as UTF-8` };
  throw error;
}
