import { type CleanupOutcome, cleanupStep } from "../../apply/cleanup.ts";
import { stepsOf } from "../../apply/steps.ts";
import { UserError } from "../../core/errors.ts";
import { code } from "../../core/text.ts";
import type { Plan } from "../../plan/index.ts";
import type { Merge } from "../../store/github/merges.ts";
import type { JobContext } from "../app.ts";
import type { CleanupPayload } from "../jobs/queue.ts";
import { openRepository, type RepositoryContext } from "../repository.ts";
import { buildApplyRequest, finishAttempt, loadMergeState, runIdOf, stopMergeOnFailure } from "./attempt.ts";
import { type ApplyResult, publishResult, unfinishedResult } from "./result.ts";
import { loadUnapplied } from "./unapplied.ts";

// Poll intervals as fractions of `watchMs`: by default 30 seconds at first, rising to 5 minutes. Each step costs about
// ten calls to GitHub.
const FIRST_POLL = 1 / 30;
const LAST_POLL = 1 / 3;

const OUTCOMES = {
  waiting: "waiting",
  watching: "applied",
  cleaned: "applied",
  unverified: "applied",
  "needs-apply": "stopped",
  "timed-out": "stopped",
  restored: "stopped",
} as const satisfies Partial<Record<CleanupOutcome["status"], ApplyResult["outcome"]>>;

/** One step of a cleanup. Between steps nothing is kept in memory, so a restart loses nothing. */
export async function cleanUp(task: JobContext, { ref, number, request }: CleanupPayload) {
  const repository = await openRepository(task, ref);
  const merge = await repository?.merges.get(number);
  if (!repository || merge?.state !== "cleaning" || merge.request !== request) return;
  const runId = `${runIdOf(repository, merge)}/cleanup/${request}`;

  return stopMergeOnFailure(repository, merge, runId, async () => {
    const { result, againInMs } = await step(repository, merge, runId);
    const managed = stepsOf(await task.app.store.journal.ofRun(runIdOf(repository, merge)), []);
    const whole = { ...result, steps: [...managed, ...result.steps] };
    if (againInMs !== undefined) return publishResult(repository, number, whole).then(() => ({ againInMs }));
    await finishAttempt(repository, { ...merge, state: result.outcome === "applied" ? "done" : "stopped" }, whole);
    return undefined;
  });
}

async function step(
  repository: RepositoryContext,
  merge: Merge,
  runId: string,
): Promise<{ result: ApplyResult; againInMs?: number }> {
  const { store, watchMs } = repository.app;
  const { authorization, refusals, config, tip } = await loadMergeState(repository, merge);
  if (!tip) throw new UserError(`The branch ${code(merge.branch)} no longer exists.`);
  if (!authorization) {
    const steps = stepsOf(await store.journal.ofRun(runId), []);
    return { result: { outcome: "stopped", reasons: refusals.map(({ message }) => message), steps } };
  }

  const pending = await loadUnapplied(repository, merge, config, tip);
  const others = await leftoversOfOtherMerges(repository, merge, authorization.shown.leftovers);
  let whole: Plan | undefined;
  const plan = async () => {
    const planned = await pending.plan();
    const operations = planned.plan.operations.filter(({ id, leftover }) => !leftover || !others.has(id));
    whole = operations.length === planned.plan.operations.length ? planned.plan : undefined;
    return { ...planned, plan: { ...planned.plan, operations } };
  };
  const startedAt = merge.cleanupStartedAt ?? 0;
  const waitedMs = (await store.now()) - startedAt;
  const outcome = await cleanupStep({
    ...(await buildApplyRequest(repository, merge, { config, authorization, runId, commit: tip }, plan)),
    startedAt,
    askedAfterMerge: authorization.afterMerge,
    pollMs: Math.min(Math.max(waitedMs / 5, FIRST_POLL * watchMs), LAST_POLL * watchMs),
    watchMs,
  });

  const signed = { by: authorization.login, sha: merge.sha };
  if (!("message" in outcome)) return { result: { ...unfinishedResult(repository, outcome), ...signed } };
  const result = { outcome: OUTCOMES[outcome.status], reasons: [outcome.message], steps: outcome.steps, ...signed };
  if (result.outcome === "applied" && whole) await pending.markApplied("cleanup", whole, { confirmed: true });
  // This result replaces that of the merge's `manage` projects, so it repeats what they left undone. That comes from
  // the stored plan, since most steps make no new one.
  const { undone } = authorization.shown;
  return { result: { ...result, undone }, againInMs: "againInMs" in outcome ? outcome.againInMs : undefined };
}

/**
 * The ids of removals that belong to other merges in progress. A plan of the tip includes them, but each merge removes
 * and reports only its own.
 */
async function leftoversOfOtherMerges(
  { merges, pulls }: RepositoryContext,
  merge: Merge,
  own: readonly string[],
): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const { number } of await merges.underWay(merge.branch)) {
    const record = await pulls.get(number);
    for (const id of (record?.arm ?? record?.posted)?.shown?.leftovers ?? []) ids.add(id);
  }
  for (const id of own) ids.delete(id);
  return ids;
}
