import { unique } from "../core/collections.ts";
import type { Finding } from "../core/finding.ts";

export type PhaseName = "create" | "second plan" | "update" | "import" | "delete" | "nothing left";

export interface Phase {
  readonly name: PhaseName;
  readonly state: "waiting" | "running" | "passed" | "failed" | "skipped" | "not run";
  readonly ms?: number;
  readonly detail?: string;
}

/** Part of an example that is not run. */
export interface Skip {
  readonly what: string;
  /** A sentence. */
  readonly reason: string;
}

/** `partly tested`: all that ran passed, and something that the example is about did not run. */
export type Status =
  "waiting" | "running" | "passed" | "partly tested" | "failed" | "refused" | "skipped" | "timed out" | "cancelled";

/** Plain data. All text is safe to publish, in the form that `code` in core/text.ts describes. */
export interface ExampleResult {
  readonly path: string;
  readonly status: Status;
  /** Why it did not pass. */
  readonly reasons: readonly string[];
  readonly phases: readonly Phase[];
  readonly skipped: readonly Skip[];
  readonly notes: readonly string[];
  /** What the manifests' own tool would do with the same edits, by an offline simulation. */
  readonly findings: readonly Pick<Finding, "severity" | "rule" | "title" | "detail">[];
  /** What could not be removed. */
  readonly leftovers: readonly string[];
}

export const SCOPE_NOTE =
  "This exercises the manifests and the cloud through Latchkey's executor, not the provider's own controller.";

export function resultOf(path: string, status: Status, ...reasons: string[]): ExampleResult {
  return { path, status, reasons, phases: [], skipped: [], notes: [], findings: [], leftovers: [] };
}

export function isOver({ status }: ExampleResult): boolean {
  return status !== "waiting" && status !== "running";
}

export function isFine({ status }: ExampleResult): boolean {
  return status === "passed" || status === "partly tested" || status === "skipped";
}

/** "2 passed, 1 failed" */
export function tallyOf(results: readonly ExampleResult[]): string {
  const statuses = results.map(({ status }) => status);
  return unique(statuses)
    .map((status) => `${statuses.filter((other) => other === status).length} ${status}`)
    .join(", ");
}

export function secondsOf(phases: readonly Phase[]): string {
  const times = phases.flatMap(({ ms }) => ms ?? []);
  return times.length === 0 ? "" : `${(times.reduce((sum, ms) => sum + ms) / 1000).toFixed(1)} s`;
}

export function mapText(result: ExampleResult, change: (text: string) => string): ExampleResult {
  return {
    ...result,
    reasons: result.reasons.map(change),
    phases: result.phases.map((phase) => ({ ...phase, detail: phase.detail && change(phase.detail) })),
    skipped: result.skipped.map(({ what, reason }) => ({ what: change(what), reason: change(reason) })),
    notes: result.notes.map(change),
    findings: result.findings.map((found) => ({ ...found, title: change(found.title), detail: change(found.detail) })),
    leftovers: result.leftovers.map(change),
  };
}
