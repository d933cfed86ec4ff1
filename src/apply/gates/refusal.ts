export const REASON_CODES = [
  "not-a-person",
  "no-write-access",
  "not-in-team",
  "no-plan",
  "plan-outdated",
  "plan-after-command",
  "digest-needed",
  "digest-mismatch",
  "branch-not-applied",
  "not-armed",
  "disarmed",
  "no-baseline",
  "approvals-missing",
  "offline-plan",
  "read-only-target",
  "manage-refused",
  "unaccepted-error",
  "would-fail",
  "unchecked",
  "withheld",
  "protected-principal",
  "too-many-removals",
  "project-vanished",
  "project-reconfigured",
  "others-unknown",
  "assumed-values",
  "grants-pending",
] as const;

export type ReasonCode = (typeof REASON_CODES)[number];

/** Why Latchkey will not write. Every gate returns a list of these, which is empty when it is open. */
export interface Refusal {
  readonly code: ReasonCode;
  /** The cause and the way forward, in whole sentences. Safe to publish. */
  readonly message: string;
  /** The id that, once accepted, lifts this refusal. */
  readonly accept?: string;
}

export function refuseIf(condition: boolean, code: ReasonCode, message: string): Refusal[] {
  return condition ? [{ code, message }] : [];
}
