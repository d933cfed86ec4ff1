/**
 * Applies one merged pull request. Its row in the store moves through these states, and a later `/apply` puts it back
 * to `pending`:
 *
 *     pending ─▶ done                 its `manage` projects were applied
 *     pending ─▶ cleaning ─▶ done     it also has `cleanup` projects, which wait for Terraform or Crossplane
 *     either  ─▶ stopped              it was not authorized, a gate refused it, or a write failed
 */

import { execute } from "../../apply/execute.ts";
import type { Refusal } from "../../apply/gates/refusal.ts";
import { stepsOf } from "../../apply/steps.ts";
import { leftUndone, operationsFor } from "../../apply/work.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { UserError } from "../../core/errors.ts";
import { code } from "../../core/text.ts";
import type { Merge } from "../../store/github/merges.ts";
import { replan } from "../jobs/push.ts";
import { cleanupJob } from "../jobs/queue.ts";
import { planOffline, touchesOf } from "../planning/plans.ts";
import type { RepositoryContext } from "../repository.ts";
import { buildApplyRequest, finishAttempt, loadMergeState, runIdOf } from "./attempt.ts";
import type { ApplyAuthorization } from "./authorization.ts";
import { withoutSuperseded } from "./combine.ts";
import { type ApplyResult, unfinishedResult } from "./result.ts";
import { loadUnapplied, projectsKey } from "./unapplied.ts";

interface BranchState {
  readonly config: RepositoryConfig;
  readonly tip: string;
}

/** One try at one merge: its `manage` projects now, then its `cleanup` projects by a job that waits. */
export async function applyMerge(repository: RepositoryContext, merge: Merge): Promise<"busy" | undefined> {
  const { app, ref } = repository;
  const { authorization, refusals, config, tip } = await loadMergeState(repository, merge);
  if (!tip) throw new UserError(`The branch ${code(merge.branch)} no longer exists.`);
  await recordBaseCommits(repository, merge);
  if (!authorization) return void (await leaveUnapplied(repository, merge, { config, tip }, refusals));

  const has = (wanted: string) => merge.projects.some(({ mode }) => mode === wanted);
  const result = has("manage")
    ? await applyManagedProjects(repository, merge, { config, tip }, authorization)
    : undefined;
  if (result === "busy") return result;
  if (result && result.outcome !== "applied") await finishAttempt(repository, { ...merge, state: "stopped" }, result);
  else if (!has("cleanup")) await finishAttempt(repository, { ...merge, state: "done" }, result);
  else {
    const { number, branch, request } = merge;
    const cleaning = { ...merge, state: "cleaning", cleanupStartedAt: await app.store.now() } as const;
    await finishAttempt(repository, cleaning, undefined, cleanupJob({ ref, number, branch, request }));
  }
  return undefined;
}

/**
 * Records the commit before this merge as a base, so that a later apply includes this merge if it is never applied. A
 * `manage` project that has a last applied commit needs none.
 */
async function recordBaseCommits(repository: RepositoryContext, { branch, before, projects }: Merge): Promise<void> {
  const applied = await repository.app.store.projects.applied(projectsKey(repository, branch));
  const open = projects.filter(({ id, mode }) => mode === "cleanup" || (mode === "manage" && !applied.has(id)));
  await repository.bases.add(
    branch,
    open.map(({ id }) => ({ project: id, commit: before })),
  );
}

/**
 * Ends a merge that nobody authorized. With nothing to write it counts as applied, and gets a result comment only if it
 * was armed or leaves something undone. Otherwise it stops.
 */
async function leaveUnapplied(
  repository: RepositoryContext,
  merge: Merge,
  { config, tip }: BranchState,
  refusals: readonly Refusal[],
) {
  const pending = await loadUnapplied(repository, merge, config, tip);
  const { plan } = await pending.plan();
  const writes = [...operationsFor(plan, "manage"), ...operationsFor(plan, "cleanup")];
  if (writes.length === 0 && plan.unchecked.length === 0) {
    for (const mode of ["manage", "cleanup"]) await pending.markApplied(mode, plan, { confirmed: false });
    const isArmed = (await repository.pulls.get(merge.number))?.arm !== undefined;
    const undone = leftUndone(plan);
    const result = { outcome: "applied", steps: [], undone, sha: merge.sha } as const;
    return finishAttempt(repository, { ...merge, state: "done" }, isArmed || undone.length > 0 ? result : undefined);
  }
  const steps = stepsOf(await repository.app.store.journal.ofRun(runIdOf(repository, merge)), writes);
  const reasons = refusals.map(({ message }) => message);
  return finishAttempt(
    repository,
    { ...merge, state: "stopped" },
    { outcome: "stopped", reasons, steps, sha: merge.sha },
  );
}

async function applyManagedProjects(
  repository: RepositoryContext,
  merge: Merge,
  { config, tip }: BranchState,
  authorization: ApplyAuthorization,
): Promise<ApplyResult | "busy"> {
  const { contents, job, merges, bases } = repository;
  const target = await chooseCommit(repository, merge, tip, authorization);
  const pending = await loadUnapplied(repository, merge, config, target);
  const managed = merge.projects.filter(({ mode }) => mode === "manage");
  await job.commit((queries) => merges.update({ ...merge, target }, queries));
  await bases.add(
    merge.branch,
    managed.map(({ id }) => ({ project: id, commit: target })),
  );

  let isWhole = true;
  const plan = async () => {
    const planned = await pending.plan();
    const latest = (await contents.tip(merge.branch)) ?? tip;
    if (latest === target) return planned;
    const [base, head] = await Promise.all([contents.snapshot(target), contents.snapshot(latest)]);
    const standing = withoutSuperseded(planned.plan, await planOffline(repository, { base, head, config }));
    isWhole = standing.operations.length === planned.plan.operations.length;
    return { ...planned, plan: standing };
  };
  const run = { config, authorization, runId: runIdOf(repository, merge), commit: target };
  const outcome = await execute(await buildApplyRequest(repository, merge, run, plan));
  if (outcome.status === "busy") return "busy";

  // The cloud has changed under the plans of open pull requests.
  if (outcome.steps.some(({ state }) => state !== "not-started"))
    await replan(repository, merge.branch, touchesOf(outcome.plan));
  const signed = { by: authorization.login, sha: target };
  if (outcome.status !== "applied") return { ...unfinishedResult(repository, outcome), ...signed };
  if (isWhole) await pending.markApplied("manage", outcome.plan, { confirmed: true });
  const reasons = isWhole ? [] : ["What a later commit undoes was left out."];
  return { outcome: "applied", steps: outcome.steps, undone: leftUndone(outcome.plan), reasons, ...signed };
}

/**
 * A merge that was armed is applied as it was merged, so that each merge has its own result. Once a later one has been
 * applied, or when someone asks late, only the tip will do: an older commit would bring back what has since gone.
 */
async function chooseCommit(
  repository: RepositoryContext,
  merge: Merge,
  tip: string,
  { afterMerge }: ApplyAuthorization,
): Promise<string> {
  const { app, contents } = repository;
  const wanted = merge.target ?? (afterMerge ? tip : merge.sha);
  if (wanted === tip || !(await contents.isAncestor(wanted, tip))) return tip;
  const applied = await app.store.projects.applied(projectsKey(repository, merge.branch));
  for (const { id } of merge.projects) {
    const last = applied.get(id)?.commit;
    if (last && !(await contents.isAncestor(last, wanted))) return tip;
  }
  return wanted;
}
