import { groupBy, uniqueBy } from "../core/collections.ts";
import type { Accepted, Finding, Unchecked } from "../core/finding.ts";
import type { Operation } from "../core/operation.ts";
import { isAwsAccount } from "../core/places.ts";
import { SENSITIVE } from "../core/sensitive.ts";
import { code, count, listOf } from "../core/text.ts";
import type { Plan } from "../plan/index.ts";

export type Conclusion = "failure" | "action_required" | "neutral" | "success";

export const EXIT = { fine: 0, failed: 1, couldNotRun: 2, unchecked: 3 } as const;
const MAX_PLACES = 3;

/** What this change brings in and nobody has accepted. */
export function openFindings(plan: Plan): Finding[] {
  return plan.findings.filter(({ introduced, accepted }) => introduced && !accepted);
}

export function openUnchecked(plan: Plan): Unchecked[] {
  return plan.unchecked.filter(({ accepted }) => !accepted);
}

/** Entries that say the same of several places, such as the units of one module, are shown once. */
export function foldUnchecked(entries: readonly Unchecked[]) {
  return [...groupBy(entries, ({ id, reason }) => `${id} ${reason}`).values()].map((group) => {
    const places = uniqueBy(group, ({ file, line, side }) => `${file}:${line} ${side}`);
    return { ...group[0], places: places.slice(0, MAX_PLACES), more: places.length - MAX_PLACES };
  });
}

/** `acceptances` is by id. */
export function withAccepted(plan: Plan, acceptances: ReadonlyMap<string, Accepted>): Plan {
  const mark = <T extends Finding | Unchecked>(item: T): T => ({ ...item, accepted: acceptances.get(item.id) });
  return { ...plan, findings: plan.findings.map(mark), unchecked: plan.unchecked.map(mark) };
}

function openCount(plan: Plan, severity: Finding["severity"]): number {
  return openFindings(plan).filter((finding) => finding.severity === severity).length;
}

/** A required check passes on `neutral`, which is the best that a plan with anything unchecked can be. */
export function conclusionOf(plan: Plan): Conclusion {
  if (openCount(plan, "error") > 0) return "failure";
  if (openUnchecked(plan).some(({ allowed }) => !allowed)) return "action_required";
  return openCount(plan, "warning") > 0 || plan.unchecked.length > 0 ? "neutral" : "success";
}

const EXIT_STATUSES: Readonly<Record<Conclusion, number>> = {
  failure: EXIT.failed,
  action_required: EXIT.unchecked,
  neutral: EXIT.fine,
  success: EXIT.fine,
};

export function exitStatusOf(plan: Plan): number {
  return EXIT_STATUSES[conclusionOf(plan)];
}

/** False when no access changed. Such a pull request gets no comment. */
export function isWorthReporting(plan: Plan): boolean {
  const { changes, permissionChanges, operations, kept = [], unchecked, findings } = plan;
  return (
    [changes, permissionChanges, operations, kept, unchecked].some((list) => list.length > 0) ||
    findings.some((f) => f.introduced)
  );
}

/** Entries with one cause share an id, and are shown and accepted as one. */
const countById = (entries: readonly Unchecked[]) => new Set(entries.map(({ id }) => id)).size;

/** "2 problems, 1 warning", for headings. */
export function headlineOf(plan: Plan): string {
  if (!isWorthReporting(plan)) return "no access changes";
  const tallies = [
    [openCount(plan, "error"), "problem"],
    [openCount(plan, "warning"), "warning"],
    [countById(openUnchecked(plan)), "unchecked change"],
    [plan.kept?.length ?? 0, "blocked revoke"],
    [plan.findings.filter(({ introduced, accepted }) => introduced && accepted).length, "accepted finding"],
    [countById(plan.unchecked.filter(({ accepted }) => accepted)), "accepted unchecked change"],
  ] as const;
  const parts = tallies.filter(([amount]) => amount > 0).map(([amount, noun]) => count(amount, noun));
  return parts.join(", ") || "no problems";
}

/** Whether Latchkey makes this operation itself, rather than leaving it to the project's own tool. */
export function isLatchkeys({ mode, leftover, withheld }: Operation): boolean {
  return withheld === undefined && (mode === "manage" || (mode === "cleanup" && leftover === true));
}

/** An account's id, unless a sensitive value names it. */
export function shownAccount({ sensitiveAccounts }: Plan, id: string): string {
  return sensitiveAccounts?.includes(id) ? SENSITIVE : id;
}

export function basisOf(plan: Plan): string {
  const { checkedAgainst } = plan;
  if (checkedAgainst.length === 0) {
    if (!plan.isLive) return "Planned offline: the cloud is taken to match the base";
    return plan.touches.length + plan.unchecked.length === 0
      ? "The change needed no read of the cloud"
      : "The cloud was not read, and is taken to match the base";
  }
  const names = checkedAgainst.map(
    (id) => `${isAwsAccount(id) ? "account" : "project"} ${code(shownAccount(plan, id))}`,
  );
  return `Checked against ${listOf(names)}`;
}
