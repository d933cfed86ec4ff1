import type { Suggestion } from "../../core/finding.ts";
import { hashOf, isList, isObject, type Json } from "../../core/json.ts";
import { fieldSpan, type Resource, type Span } from "../../core/resource.ts";
import type { Remedy } from "../../core/rule.ts";

type Edit = Omit<Suggestion, "file">;

interface Target {
  readonly resource: Resource;
  /** The field that the finding points at. */
  readonly field?: string;
  /** Of the file that `spanOf` names. */
  readonly lines: readonly string[];
  /** For `add-item`, all that the list lacks. */
  readonly items: readonly string[];
}

/** The lines that a remedy works on. */
export function spanOf(resource: Resource, remedy: Remedy, field: string | undefined): Span {
  return fieldSpan(resource, editedField(remedy, field)) ?? resource.span;
}

function editedField(remedy: Remedy, blamed: string | undefined): string | undefined {
  switch (remedy.edit) {
    case "rename-object":
      return "metadata.name";
    case "set-field":
      return remedy.replaces ?? remedy.field;
    case "add-item":
      return remedy.field;
    case "replace-text":
      return blamed;
    case "add-moved":
      return undefined;
  }
}

/** A guess at the text that makes a remedy. It may be wrong: planning the edited file is what decides. */
export function editFor(remedy: Remedy, target: Target): Edit | undefined {
  const { resource, lines } = target;
  const span = spanOf(resource, remedy, target.field);
  const own = lines.slice(span.line - 1, span.endLine);
  const replacing = (text: string): Edit => ({ startLine: span.line, endLine: span.endLine, text });
  const isField = span !== resource.span;

  switch (remedy.edit) {
    case "rename-object": {
      const text = own.join("\n");
      const renamed = text.replace(/(name["']?:\s*["']?[\w.-]+)/, `$1-${hashOf(resource.fields, 4)}`);
      return isField && renamed !== text ? replacing(renamed) : undefined;
    }
    case "set-field": {
      const text = assignment(resource, remedy.field, remedy.value);
      return isField ? replacing(indentOf(own[0]) + text) : appended(target, text);
    }
    case "add-item": {
      const text = isField && withItems(own, target.items);
      return text ? replacing(text) : undefined;
    }
    case "replace-text":
      return respelled(lines, span, remedy);
    case "add-moved": {
      const modulePath = /^(module\.[^.[]+(\[[^\]]*\])?\.)*/;
      const [from, to] = [remedy.from, resource.address].map((address) => address.replace(modulePath, ""));
      return {
        startLine: span.line,
        endLine: span.line,
        text: `moved {\n  from = ${from}\n  to   = ${to}\n}\n\n${own[0]}`,
      };
    }
  }
}

const indentOf = (line = "") => /^\s*/.exec(line)?.[0] ?? "";

function assignment({ dialect }: Resource, field: string, value: Json): string {
  const text = isList(value) ? `[${value.map((item) => JSON.stringify(item)).join(", ")}]` : JSON.stringify(value);
  if (dialect !== "terraform") return `${field}: ${text}`;
  return isList(value) && value.some(isObject) ? `${field} {}` : `${field} = ${text}`;
}

/** A new last field: before a block's closing brace, or after the last of `forProvider`. */
function appended({ resource, lines }: Target, text: string): Edit | undefined {
  const { span, dialect, fields } = resource;
  if (dialect === "terraform") {
    const closing = lines[span.endLine - 1] ?? "";
    return closing.trim() === "}"
      ? { startLine: span.endLine, endLine: span.endLine, text: `\n${indentOf(closing)}  ${text}\n${closing}` }
      : undefined;
  }
  const last = Object.keys(fields)
    .flatMap((field) => (field === "externalName" ? [] : (fieldSpan(resource, field) ?? [])))
    .filter(({ file }) => file === span.file)
    .sort((a, b) => a.line - b.line)
    .at(-1);
  return (
    last && {
      startLine: last.endLine,
      endLine: last.endLine,
      text: `${lines[last.endLine - 1]}\n${indentOf(lines[last.line - 1])}${text}`,
    }
  );
}

/** A list in brackets, on one line or several, or a YAML list of dashes, with more items at its end. */
function withItems(lines: readonly string[], items: readonly string[]): string | undefined {
  const last = lines.at(-1) ?? "";
  const quoted = items.map((item) => JSON.stringify(item));
  if (/^\s*- /.test(last)) return [...lines, ...items.map((item) => `${indentOf(last)}- ${item}`)].join("\n");
  if (last.trim() === "]") {
    const body = lines
      .slice(0, -1)
      .join("\n")
      .replace(/(?<![,[])$/, ",");
    return [body, ...quoted.map((item) => `${indentOf(last)}  ${item},`), last].join("\n");
  }
  const [, open] = /^(.*?),?\s*\]\s*$/s.exec(lines.join("\n")) ?? [];
  return open && `${open}${open.endsWith("[") ? "" : ", "}${quoted.join(", ")}]`;
}

/** In the field itself, or else wherever the file has the text once, as when it sits in a policy's data source. */
function respelled(lines: readonly string[], span: Span, { from, to }: { from: string; to: string }): Edit | undefined {
  const holding = lines.flatMap((line, index) => (line.includes(from) ? [index + 1] : []));
  const inField = holding.filter((line) => line >= span.line && line <= span.endLine);
  const [line, ...others] = inField.length > 0 ? inField : holding;
  if (line === undefined || others.length > 0) return undefined;
  return { startLine: line, endLine: line, text: (lines[line - 1] ?? "").replaceAll(from, () => to) };
}
