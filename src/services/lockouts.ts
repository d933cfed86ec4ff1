import type { Cause, RuleContext, Write } from "../core/rule.ts";
import type { Severity } from "../core/rule-ids.ts";

/** Whether the removal is a request of its own that can come before the grants, and so leaves a moment with neither. */
export function isGapBetweenWrites({ midway }: RuleContext, { slot, cause }: Write): boolean {
  return cause.mode !== "manage" && midway.get(slot) === undefined;
}

/** Latchkey must not lock anyone out on a guess, so where it applies the change a lockout always blocks. */
export function lockoutSeverity({ mode }: Cause, grave: boolean): Severity {
  return grave || mode === "manage" ? "error" : "warning";
}
