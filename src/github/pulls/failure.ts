import { UserError } from "../../access/errors.ts";
import type { CheckRun } from "../../report/check.ts";
import { render } from "../../report/render.ts";
import { explain } from "../publishing/conceal.ts";
import type { Repository } from "../repository.ts";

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
  repository: Repository,
  work: () => Promise<T>,
  report: (reason: string, final: boolean) => Promise<void>,
): Promise<T | undefined> {
  const { job, log } = repository;
  try {
    return await work();
  } catch (error) {
    const isFinal = error instanceof UserError;
    if (isFinal || job.lastAttempt || job.attempt === SILENT_ATTEMPTS + 1) {
      await report(explain(repository, error), isFinal || job.lastAttempt);
    }
    if (!isFinal) throw error;
    log.warn({ err: error }, "Gave up");
    return undefined;
  }
}
