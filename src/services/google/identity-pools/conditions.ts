/** What can be told of a provider's CEL condition from its `||` and `&&` and the claims that it names. */
import { hasSymbol } from "../../../core/symbol.ts";
import type { Provider } from "./model.ts";

/** Issuers that sign tokens for all their customers, with the claims that tell one customer from another. */
const SHARED_ISSUERS: ReadonlyMap<string, RegExp> = new Map([
  ["https://token.actions.githubusercontent.com", /repository(?!_visibility)|enterprise|workflow_ref|actor/],
  ["https://gitlab.com", /namespace_|project_(id|path)|user_|ci_config_ref_uri/],
  ["https://app.terraform.io", /terraform_(organization|full_workspace|workspace_id|project_id)/],
]);

const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\|\||&&|[()[\]{}?]/g;

/** The operands of the outermost `operator`. With a `?` beside them, the text is one operand. */
function operands(text: string, operator: "||" | "&&"): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    depth += Number("([{".includes(token)) - Number(")]}".includes(token));
    if (depth === 0 && token === "?") return [text];
    if (depth !== 0 || token !== operator) continue;
    parts.push(text.slice(start, index));
    start = index + operator.length;
  }
  return [...parts, text.slice(start)];
}

/** Deeper brackets than this are taken for one test. */
const MOST_DEPTH = 20;

/** Whether no token meets the condition without passing a test for which `counts` holds. */
function requires(condition: string, counts: (test: string) => boolean, depth = 0): boolean {
  const inner = (part: string) => requires(part, counts, depth + 1);
  const [text, alternatives, terms] = [condition.trim(), operands(condition, "||"), operands(condition, "&&")];
  if (depth > MOST_DEPTH) return counts(text);
  if (alternatives.length > 1) return alternatives.every(inner);
  if (terms.length > 1) return terms.some(inner);
  return /^\(.*\)$/s.test(text) ? inner(text.slice(1, -1)) : counts(text);
}

/** `owner != 'rival'` and `!(owner in [...])` let every other customer in. */
const ONLY_EXCLUDES = /^[\w.]+\s*!=[^?]*$|^![^!=?]*(==[^?]*)?$/;

/** Whether any customer of its issuer gets in. A condition can test a claim through the attribute that it is mapped to. */
export function admitsAnyone({ issuer, condition, mapping }: Provider): boolean {
  const tenant = SHARED_ISSUERS.get(issuer.replace(/\/$/, ""));
  if (!tenant || (condition !== "" && typeof mapping === "string")) return false;
  return !requires(condition, (test) => {
    const mapped = Object.entries(mapping ?? {}).flatMap(([name, text]) => (test.includes(name) ? [text] : []));
    const tested = [test, ...mapped].join(" ");
    return hasSymbol(tested) || (!ONLY_EXCLUDES.test(test) && (tenant.test(tested) || /\bsub\b/.test(tested)));
  });
}
