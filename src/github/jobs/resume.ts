import { unique } from "../../core/collections.ts";
import { mergesIn } from "../../store/github/merges.ts";
import { pullsIn } from "../../store/github/pulls.ts";
import type { NewJob } from "../../store/jobs.ts";
import type { JobContext } from "../app.ts";
import { boundRepositories, type ListedRepository } from "../binding.ts";
import { findRepository, type RepositoryContext } from "../repository.ts";
import { applyJob, branchLane, cleanupJob, pullJob } from "./queue.ts";

// Webhooks and retries move a merge along. This finds the merges that they left behind: the webhook never came, the
// App was suspended or taken off the repository for a while, or a job used up its attempts.

export const RESUME_ROUND_JOB: NewJob = { kind: "resume-round", dedupe: "resume-round" };

/** One job for each repository, so that one which is out of reach holds up no other. */
export async function startResumeRound({ app: { store, operator } }: JobContext): Promise<void> {
  for (const listed of boundRepositories(operator)) {
    const isApplicable = (await pullsIn(store.database, listed.id).open()).some(({ posted }) => posted?.shown);
    if (!isApplicable && (await mergesIn(store.database, listed.id).underWay()).length === 0) continue;
    const lane = `resume:${listed.id}`;
    await store.jobs.add({ kind: "resume", payload: listed, lane, dedupe: lane });
  }
}

export async function resume(task: JobContext, listed: ListedRepository): Promise<void> {
  const repository = await findRepository(task, listed);
  if (!repository)
    return task.log.warn({ repository: listed.name }, "Merges wait until the App can reach the repository");
  await restartMerges(repository);
  await syncOutdatedPulls(repository);
}

async function restartMerges({ app, job, log, ref, merges }: RepositoryContext): Promise<void> {
  for (const branch of unique((await merges.underWay()).map((merge) => merge.branch))) {
    // A merge and its job are stored in one transaction. So if the lane is empty and the merge's row has not changed in
    // the meantime, its job was lost.
    const before = await merges.underWay(branch);
    if (await app.store.jobs.hasWork(branchLane({ ref, branch }))) continue;
    for (const merge of before) {
      const { number, request, state, restarts = 0 } = merge;
      const next = state === "cleaning" ? cleanupJob({ ref, number, branch, request }) : applyJob({ ref, branch });
      const restarted = { ...merge, restarts: restarts + 1 };
      if (await job.commit((queries) => merges.replace(merge, restarted, queries), [next]))
        log.warn({ pull: number }, "Restarted a merge that had no job");
    }
  }
}

async function syncOutdatedPulls({ app, github, at, ref, pulls }: RepositoryContext): Promise<void> {
  const records = await pulls.open();
  if (records.length === 0) return;
  const open = await github.paginate(github.rest.pulls.list, { ...at, state: "open", per_page: 100 });
  const heads = new Map(open.map(({ number, head }) => [number, head.sha]));
  for (const { number, head } of records) {
    if (!heads.has(number) || heads.get(number) !== head?.sha) await app.store.jobs.add(pullJob({ ref, number }));
  }
}
