import type { Operation } from "../core/operation.ts";
import type { JournalRow } from "../store/journal.ts";

/** What became of one operation. Safe to publish. */
export interface Step {
  readonly id: string;
  readonly summary: string;
  /** `done` was seen in the cloud; `unconfirmed` was sent and not seen. */
  readonly state: "done" | "unconfirmed" | "failed" | "not-started";
}

const STATES = { confirmed: "done", written: "unconfirmed", started: "unconfirmed", failed: "failed" } as const;

/** The latest state of each operation of a run, then the operations that it has not reached. */
export function stepsOf(journal: readonly JournalRow[], planned: readonly Operation[]): Step[] {
  const steps = new Map<string, Step>();
  for (const { operation: id, summary, state } of journal) steps.set(id, { id, summary, state: STATES[state] });
  for (const { id, summary } of planned) {
    if (!steps.has(id)) steps.set(id, { id, summary, state: "not-started" });
  }
  return [...steps.values()];
}
