import type { Cause, RuleContext, Write } from "../core/rule.ts";
import type { Severity } from "../core/rule-ids.ts";

/** Whether the removal is a request of its own that can come before the grants, and so leaves a moment with neither. */
export function isGapBetweenWrites({ midway }: RuleContext, { slot, cause }: Write): boolean {
  return cause.mode !== "manage" && midway.get(slot) === undefined;
}

/** In `manage` Latchkey itself would cause the lockout, so even a possible one is an error. */
export function lockoutSeverity({ mode }: Cause, isCertain: boolean): Severity {
  return isCertain || mode === "manage" ? "error" : "warning";
}
