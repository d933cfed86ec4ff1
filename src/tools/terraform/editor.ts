import { isList, isObject } from "../../core/json.ts";
import { appendInBrackets, indentOf, inlineValue, type ManifestEditor } from "../editor.ts";

const MODULE_PATH = /^(module\.[^.[]+(\[[^\]]*\])?\.)*/;

export const editor: ManifestEditor = {
  // A block's name is used in references, which one edit cannot all change.
  renaming: undefined,
  assignment: (field, value) =>
    isList(value) && value.some(isObject) ? `${field} {}` : `${field} = ${inlineValue(value)}`,
  appendField({ span: { endLine } }, lines, assignment) {
    const closing = lines[endLine - 1] ?? "";
    if (closing.trim() !== "}") return undefined;
    return { startLine: endLine, endLine, text: `\n${indentOf(closing)}  ${assignment}\n${closing}` };
  },
  appendItems: appendInBrackets,
  recordMove({ address, span: { line } }, lines, previous) {
    const [from, to] = [previous, address].map((full) => full.replace(MODULE_PATH, ""));
    return {
      startLine: line,
      endLine: line,
      text: `moved {\n  from = ${from}\n  to   = ${to}\n}\n\n${lines[line - 1]}`,
    };
  },
};
