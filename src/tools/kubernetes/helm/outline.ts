/**
 * Finds the actions, branches and named templates in a Go template's text. Nothing is evaluated: Helm does that. This
 * tells what a template can depend on, and which parts of it a render may have passed over.
 */
import { UserError } from "../../../core/errors.ts";

/** A file's body or a named template (a helper), or one arm of an `if`, `with` or `range` in it. */
export interface Branch {
  /** The actions that choose it, as in `["if .a", "else"]`. Empty for a body or a helper. */
  readonly conditions: readonly string[];
  readonly line: number;
  /** As written, with the branches inside it and without comments. */
  readonly text: string;
  /** What it prints itself, between its actions. */
  readonly literals: readonly string[];
  /** Its own, without delimiters. Those that open a branch are that branch's `conditions`. */
  readonly actions: readonly string[];
  readonly branches: readonly Branch[];
}

export interface TemplateOutline {
  readonly body: Branch;
  readonly helpers: ReadonlyMap<string, Branch>;
}

const MAX_DEPTH = 100;
const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|`[^`]*`/g;

interface OpenBranch extends Branch {
  text: string;
  readonly literals: string[];
  readonly actions: string[];
  readonly branches: Branch[];
}

/** Takes what it can from text that Helm would refuse. Throws a `UserError` only past a limit. */
export function outlineOf(text: string): TemplateOutline {
  const begin = (conditions: string[], line: number): OpenBranch => {
    return { conditions, line, text: "", literals: [], actions: [], branches: [] };
  };
  const [body, helpers, around] = [begin([], 1), new Map<string, Branch>(), [] as OpenBranch[]];
  let current = body;
  const enter = (branch: OpenBranch) => {
    if (around.push(current) > MAX_DEPTH) throw new UserError(`a template nests deeper than ${MAX_DEPTH} levels`);
    if (branch.conditions.length > 0) current.branches.push(branch);
    current = branch;
  };
  const leave = () => {
    const left = current;
    current = around.pop() ?? body;
    if (left.conditions.length > 0) current.text += `{{${left.conditions.at(-1)}}}${left.text}{{end}}`;
    return left;
  };

  for (const { literal, action, written, line } of piecesOf(text)) {
    current.text += literal;
    current.literals.push(literal);
    if (action === undefined) continue;
    const [, keyword, name] = /^(?:(if|with|range|else|end|define|block)\b\s*(?:"([^"]*)")?)?/.exec(action) ?? [];
    if (keyword === undefined || keyword === "block") {
      current.text += written;
      current.actions.push(action);
    }
    if (keyword === "end") leave();
    else if (keyword === "else") enter(begin([...leave().conditions.slice(-MAX_DEPTH), action], line));
    else if (keyword === "define" || keyword === "block") {
      enter(begin([], line));
      helpers.set(name ?? "", current);
    } else if (keyword) enter(begin([action], line));
  }
  while (around.length > 0) leave();
  return { body, helpers };
}

/** Each stretch of text with the action after it, which a comment and the end of the file lack. */
function* piecesOf(text: string): Generator<{ literal: string; action?: string; written?: string; line: number }> {
  const closing = new RegExp(`${STRING.source}|\\}\\}`, "g");
  let [at, line] = [0, 1];
  for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", at)) {
    const isComment = /^\{\{(- +)?\/\*/.test(text.slice(open, open + 12));
    closing.lastIndex = isComment ? Math.max(open, text.indexOf("*/", open)) : open;
    let found = closing.exec(text);
    while (found && found[0] !== "}}") found = closing.exec(text);
    if (!found) break;
    const [literal, written] = [text.slice(at, open), text.slice(open, closing.lastIndex)];
    line += literal.split("\n").length - 1;
    const action = written.replace(/^\{\{(-\s)?|(\s-)?\}\}$/g, "").trim();
    yield { literal, line, ...(!isComment && { action, written }) };
    line += written.split("\n").length - 1;
    at = closing.lastIndex;
  }
  yield { literal: text.slice(at), line };
}

/** Every action that can run inside the branch, with the conditions of the branches there. */
export function actionsIn({ actions, branches }: Branch): string[] {
  return [...actions, ...branches.flatMap((inner) => [...inner.conditions.slice(-1), ...actionsIn(inner)])];
}

export const withoutStrings = (action: string) => action.replace(STRING, '""');

/** The paths below `.Values` that an action names. The empty path is all values. */
export function valuePathsIn(action: string): string[][] {
  if (/"Values"|\.Subcharts\b/.test(action)) return [[]];
  // `((.Values.a).b).c` is how a chart allows for `a` to be absent.
  const plain = withoutStrings(action).replace(/\({1,9}\$?(\.Values[\w.)]*)/g, (_, path) => path.replaceAll(").", "."));
  return [...plain.matchAll(/\.Values\b((?:\.\w+)*)/g)].map(([, path = ""]) => path.split(".").slice(1));
}
