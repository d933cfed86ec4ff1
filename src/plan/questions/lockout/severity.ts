import type { Severity } from "../../../access/rules.ts";
import type { Cause } from "../../scene.ts";

/** Latchkey must not lock anyone out on a guess, so where it applies the change a lockout always blocks. */
export function lockoutSeverity({ mode }: Cause, grave: boolean): Severity {
  return grave || mode === "manage" ? "error" : "warning";
}
