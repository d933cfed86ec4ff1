/** Masks known texts in finished output: the generated names in a public plan, and whatever a cloud says of an example. */
import { mapFindingText } from "../core/finding.ts";
import { mapNames } from "../core/permission-change.ts";
import { code, escapeRegExp } from "../core/text.ts";
import { shortName } from "../policy/arn.ts";
import type { Plan } from "./plan.ts";

/** A shorter value, such as `1` or `prod`, is concealed only where it stands alone, or little would be left to read. */
const DISTINCTIVE_LENGTH = 6;

/** Gives a function that replaces each of these texts, in whatever case. */
export function concealer(replacements: ReadonlyMap<string, string>): (text: string) => string {
  const byText = new Map(
    [...replacements]
      .filter(([text]) => text.trim() !== "")
      .flatMap(([text, shown]) => spellings(text).map((spelling) => [spelling.toLowerCase(), shown] as const)),
  );
  if (byText.size === 0) return (text) => text;
  const pattern = new RegExp(
    [...byText.keys()]
      .sort((a, b) => b.length - a.length)
      .map(patternFor)
      .join("|"),
    "gi",
  );
  return (text) => text.replace(pattern, (found) => byText.get(found.toLowerCase()) ?? "");
}

/** The plan with each of these texts replaced wherever people will read it. */
export function concealed(plan: Plan, replacements: ReadonlyMap<string, string>): Plan {
  if (replacements.size === 0) return plan;
  const hide = concealer(replacements);
  const hideIfSet = (text: string | undefined) => text && hide(text);
  return {
    ...plan,
    checkedAgainst: plan.checkedAgainst.map(hide),
    findings: plan.findings.map((finding) => mapFindingText(finding, hide)),
    changes: plan.changes.map((change) => ({ ...change, object: hide(change.object), what: hide(change.what) })),
    permissionChanges: plan.permissionChanges.map((change) => mapNames(change, hide)),
    operations: plan.operations.map((operation) => ({
      ...operation,
      summary: hide(operation.summary),
      values: { before: hideIfSet(operation.values?.before), after: hideIfSet(operation.values?.after) },
    })),
    kept: plan.kept?.map((item) => ({ ...item, what: hide(item.what) })),
    unchecked: plan.unchecked.map((item) => ({ ...item, reason: hide(item.reason) })),
    assumptions: plan.assumptions.map(hide),
  };
}

/** The forms that a text takes on its way into a message: as it is, in a code span, in JSON, and as the end of an ARN. */
function spellings(text: string): string[] {
  return [text, code(text).slice(1, -1), JSON.stringify(text).slice(1, -1), shortName(text)].filter(
    (form) => form.trim() !== "",
  );
}

function patternFor(text: string): string {
  const escaped = escapeRegExp(text);
  return text.length < DISTINCTIVE_LENGTH ? `(?<![a-z0-9])${escaped}(?![a-z0-9])` : escaped;
}
