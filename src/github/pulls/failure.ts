import { UserError } from "../../core/errors.ts";
import type { CheckRun } from "../../report/check.ts";
import { render } from "../../report/render.ts";
import { PoolBusy } from "../planning/pool.ts";
import { publishableReason } from "../publishing/redact.ts";
import { RateLimited } from "../rate-limit.ts";
import type { RepositoryContext } from "../repository.ts";

/** Failures are not published until the job has been tried this often, since most are transient. */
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
 * Runs `work` and reports its failure, so that no earlier green check stays in place. A `UserError` is final; any other
 * error is rethrown for a retry. `final` tells `report` that there will be no retry.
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
    log[error instanceof UserError ? "warn" : "error"]({ err: error }, "Gave up, and reported the failure");
    return undefined;
  }
}
