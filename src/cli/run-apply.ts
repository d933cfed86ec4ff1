import { setTimeout as sleep } from "node:timers/promises";
import { type CleanupOutcome, cleanupStep } from "../apply/cleanup.ts";
import { type ApplyRequest, type ExecutionResult, execute } from "../apply/execute.ts";
import { summaries } from "../apply/gates/plan.ts";
import type { Step } from "../apply/steps.ts";
import { count } from "../core/text.ts";
import type { Audience } from "./audience.ts";

/** How an apply ended, in words for the terminal. */
export interface ApplySummary {
  readonly succeeded: boolean;
  readonly reasons: readonly string[];
  readonly steps: readonly Step[];
}

const MINUTE = 60_000;
const POLL_MS = 5000;

export async function manage(request: ApplyRequest, audience: Audience): Promise<ApplySummary> {
  return summarise(await execute(request), audience);
}

/**
 * Runs a cleanup to its end. Running the command asserts that Terraform or Crossplane has already applied the change.
 * Unlike the App, it does not watch for removed access to come back.
 */
export async function cleanUp(request: ApplyRequest, audience: Audience, waitMinutes: number): Promise<ApplySummary> {
  const startedAt = Date.now();
  const terms = { ...request.terms, config: { ...request.terms.config, cleanupTimeoutMinutes: Infinity } };
  for (;;) {
    const outcome = await cleanupStep({ ...request, terms, startedAt, askedAfterMerge: true, watchMs: 0 });
    const left = startedAt + waitMinutes * MINUTE - Date.now();
    if (outcome.status === "watching") continue;
    if (outcome.status !== "waiting" || left <= 0) return summarise(outcome, audience);
    request.onProgress?.(outcome.message);
    await sleep(Math.min(POLL_MS, left));
  }
}

function summarise(outcome: ExecutionResult | CleanupOutcome, { redact }: Audience): ApplySummary {
  const steps = "steps" in outcome ? outcome.steps : [];
  const failure = (...reasons: string[]) => ({ succeeded: false, reasons, steps });
  switch (outcome.status) {
    case "applied":
    case "cleaned":
      return { succeeded: true, reasons: [`Made ${count(steps.length, "operation")}, and saw the result.`], steps };
    case "busy":
      return failure("Another apply is changing the same access. Nothing was changed.");
    case "stale":
      return failure(`The plan now also calls for this: ${summaries(outcome.unshown)}.`, "Nothing was changed.");
    case "refused":
      return failure(...outcome.refusals.map(({ message }) => message), "Nothing was changed.");
    case "failed":
      return failure(outcome.reason, ...(outcome.cause && !redact ? [outcome.cause] : []), "Run it again to resume.");
    case "waiting":
      return failure(outcome.message, "Nothing was removed. Run it again once that shows, or pass `--wait`.");
    default:
      return failure(outcome.message);
  }
}
