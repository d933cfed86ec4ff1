import { UserError } from "../../core/errors.ts";
import type { CheckRun } from "../../report/check.ts";
import { render } from "../../report/render.ts";
import { PoolBusy } from "../planning/pool.ts";
import { publishableReason } from "../publishing/redact.ts";
import { RateLimited } from "../rate-limit.ts";
import type { RepositoryContext } from "../repository.ts";

/** A blip passes without a word. */
const SILENT_ATTEMPTS = 3;

export function failureText(reason: string): string {
  return render("replies/failure", { reason });
}

export function failureCheck(reason: string): CheckRun {
  return {
    conclusion: "action_required",
    output: { title: "The change could not be planned", summary: failureText(reason), annotations: [] },
  };
}

/**
 * Makes sure that a plan that fails leaves no green check standing. A `UserError` is final; after any other the job is
 * tried again. `final` tells `report` whether this is the last word.
 */
export async function reportingFailure<T>(
  repository: RepositoryContext,
  work: () => Promise<T>,
  report: (reason: string, final: boolean) => Promise<void>,
): Promise<T | undefined> {
  const { job, log } = repository;
  try {
    return await work();
  } catch (error) {
    if (error instanceof PoolBusy || error instanceof RateLimited || job.signal.aborted) throw error;
    const isFinal = error instanceof UserError || job.lastAttempt;
    if (isFinal || job.attempt === SILENT_ATTEMPTS + 1) await report(publishableReason(repository, error), isFinal);
    if (!isFinal) throw error;
    log[error instanceof UserError ? "warn" : "error"]({ err: error }, "Gave up, and said so");
    return undefined;
  }
}
