import { groupBy } from "../core/collections.ts";
import type { Finding, Position, Side, Unchecked } from "../core/finding.ts";
import type { Operation } from "../core/operation.ts";
import type { Severity } from "../core/rule-ids.ts";
import { capitalise, count, oneLine } from "../core/text.ts";
import type { Change, Kept, Plan } from "../plan/index.ts";
import { differsFromCode, inReadingOrder, outcomeOf } from "./changes.ts";
import { type PrincipalSummary, summariseByPrincipal } from "./permissions.ts";
import { basisOf, type Conclusion, conclusionOf, foldUnchecked, headlineOf, isLatchkeys } from "./verdict.ts";

type Style = "bold" | "dim" | "red" | "yellow" | "green" | "cyan";
export type Paint = (style: Style, text: string) => string;

const SEVERITY_STYLES: Readonly<Record<Severity, Style>> = { error: "red", warning: "yellow", note: "cyan" };
const CONCLUSION_STYLES: Readonly<Record<Conclusion, Style>> = {
  failure: "red",
  action_required: "yellow",
  neutral: "yellow",
  success: "green",
};

/** The whole plan for a terminal. What matters most comes last, where the reader's eye is. */
export function renderText(plan: Plan, paint: Paint): string {
  // Text is cleaned as it is painted, and everything from the plan is painted or cleaned.
  const ink: Paint = (style, text) => paint(style, oneLine(text));
  const section = (title: string, lines: readonly string[]) =>
    lines.length === 0 ? [] : [[ink("bold", title), ...lines.map((line) => `  ${line}`)].join("\n")];
  const existing = plan.findings.filter(({ introduced }) => !introduced);
  const others = plan.operations.filter((operation) => !isLatchkeys(operation));
  const verdict = paint("bold", ink(CONCLUSION_STYLES[conclusionOf(plan)], capitalise(headlineOf(plan))));
  return [
    ...section("Assumptions", plan.assumptions.map(oneLine)),
    ...section(
      "Existing problems, not from this change",
      existing.map((finding) => `${oneLine(finding.title)} ${ink("dim", placeOf(finding))}`),
    ),
    ...section("Operations that the code calls for, which Latchkey does not make", counted(others.map(operationLine))),
    ...section("Operations for Latchkey to make", plan.operations.filter(isLatchkeys).map(operationLine)),
    ...section("Changes", changeLines(plan.changes, ink)),
    ...section(
      "Who gains and loses what",
      summariseByPrincipal(plan.permissionChanges).flatMap((summary) => summaryLines(summary, ink)),
    ),
    ...section("Access that stays", (plan.kept ?? []).map(keptLine)),
    ...section(
      "Not checked",
      foldUnchecked(plan.unchecked).map((gap) => {
        const places = gap.places.map(placeOf).join(", ") + (gap.more > 0 ? ` and ${gap.more} more` : "");
        return `${ink("yellow", places)}: ${oneLine(gap.reason)} ${ink("dim", idOf(gap))}`;
      }),
    ),
    ...plan.findings.filter(({ introduced }) => introduced).map((finding) => findingBlock(finding, ink)),
    `${verdict}\n${ink("dim", `${basisOf(plan)}. ${count(plan.resources, "access resource")} read.`)}`,
  ].join("\n\n");
}

/** The environments of a root mostly call for the same operations. */
function counted(lines: readonly string[]): string[] {
  return [...groupBy(lines, (line) => line)].map(([line, { length }]) =>
    length > 1 ? `${line} (${length} times)` : line,
  );
}

function placeOf({ file, line, side }: Position & { side: Side }): string {
  return `${file}:${line}${side === "base" ? " (before this change)" : ""}`;
}

function idOf({ id, accepted }: Finding | Unchecked): string {
  return accepted ? `${id}, accepted by ${accepted.by}` : id;
}

function findingBlock(finding: Finding, ink: Paint): string {
  const { severity, title, detail, rule } = finding;
  return [
    `${ink(SEVERITY_STYLES[severity], `${severity}:`)} ${ink("bold", title)}`,
    `  ${oneLine(detail)}`,
    `  ${ink("cyan", placeOf(finding))} ${ink("dim", `${rule} ${idOf(finding)}`)}`,
  ].join("\n");
}

function summaryLines({ principal, gains, losses }: PrincipalSummary, ink: Paint): string[] {
  return [
    oneLine(principal),
    ...gains.map((gain) => `  ${ink("green", "gains")} ${oneLine(gain)}`),
    ...losses.map((loss) => `  ${ink("red", "loses")} ${oneLine(loss)}`),
  ];
}

function changeLines(changes: readonly Change[], ink: Paint): string[] {
  return [...groupBy(inReadingOrder(changes), ({ object }) => object)].flatMap(([object, rows]) => [
    oneLine(object),
    ...rows.map((row) => {
      const outcome = differsFromCode(row) ? ink("red", outcomeOf(row)) : outcomeOf(row);
      return `  ${oneLine(row.what)}: ${outcome}`;
    }),
  ]);
}

function keptLine({ what, reason, accept }: Kept): string {
  const remedy = accept ? ` To remove it all the same, pass \`--accept ${accept}\` to \`latchkey apply\`.` : "";
  return oneLine(`${capitalise(what)} stays. ${reason}${remedy}`);
}

function operationLine({ summary, mode, withheld, goesFirst }: Operation): string {
  if (withheld && mode !== "review") return oneLine(`${summary} (blocked: ${withheld})`);
  return oneLine(goesFirst ? `${summary} (before the grants: ${goesFirst})` : summary);
}
