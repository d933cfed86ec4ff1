import { branchGates } from "../../apply/gates/merge.ts";
import { UserError } from "../../core/errors.ts";
import type { Plan } from "../../plan/index.ts";
import { pullsIn } from "../../store/github/pulls.ts";
import type { JobContext } from "../app.ts";
import { projectsKey } from "../merges/unapplied.ts";
import { planOffline, touchesOf } from "../planning/plans.ts";
import { openRepository, type RepositoryContext } from "../repository.ts";
import { configChanged, loadTrustedConfig, mayWrite } from "../repository-config.ts";
import { type PushPayload, pullJob } from "./queue.ts";

/**
 * Two changes that are each safe can be hazardous together, so a push re-plans the open pull requests that touch the
 * same objects.
 */
export async function handlePush(task: JobContext, payload: PushPayload): Promise<void> {
  const { ref, branch, before, after, isDefault } = payload;
  // Most pushes are to the branches of pull requests, and cost no call.
  if (!isDefault && !(await pullsIn(task.app.store.database, ref.id).isTarget(branch))) return;
  const repository = await openRepository(task, ref);
  if (!repository) return;
  const { contents, pulls, defaultBranch } = repository;
  const { config } = await loadTrustedConfig(repository);
  const isApplied = mayWrite(config) && branchGates(config.apply, branch, defaultBranch).length === 0;
  if (!isApplied && (await pulls.open(isDefault ? undefined : branch)).length === 0) return;

  const [base, head] = await Promise.all([contents.snapshot(before), contents.snapshot(after)]);
  if (isDefault && configChanged(base, head)) await replan(repository, undefined, undefined);
  const plan = await planOffline(repository, { base, head, config }).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
  });
  await replan(repository, branch, plan && plan.unchecked.length === 0 ? touchesOf(plan) : undefined);
  if (plan && isApplied) await rememberFirstChange(repository, payload, plan);
}

/** Without `touches`, every open pull request that changes access is planned again. */
export async function replan(
  { app, ref, pulls }: RepositoryContext,
  branch: string | undefined,
  touches: readonly string[] | undefined,
) {
  const touched = new Set(touches);
  for (const { number, posted, touches: own } of await pulls.open(branch)) {
    const meets = own === undefined || (touches ? own.some((key) => touched.has(key)) : posted !== undefined);
    if (meets) await app.store.jobs.add(pullJob({ ref, number }));
  }
}

/**
 * Records the commit before a direct push as a base for projects that were never applied. They have no last applied
 * commit, so the next apply would otherwise miss this push.
 */
async function rememberFirstChange(
  repository: RepositoryContext,
  { branch, before }: PushPayload,
  plan: Plan,
): Promise<void> {
  const applied = await repository.app.store.projects.applied(projectsKey(repository, branch));
  const known = new Set([...applied.keys(), ...(await repository.bases.of(branch)).map(({ project }) => project)]);
  const fresh = plan.projects.filter(({ id, mode }) => mode !== "review" && !known.has(id));
  await repository.bases.add(
    branch,
    fresh.map(({ id }) => ({ project: id, commit: before })),
  );
}
