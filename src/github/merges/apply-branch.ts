import type { Merge } from "../../store/github/merges.ts";
import type { JobContext } from "../app.ts";
import { type BranchPayload, pullJob } from "../jobs/queue.ts";
import { openRepository, type RepositoryContext } from "../repository.ts";
import { applyMerge } from "./apply-merge.ts";
import { runIdOf, stopMergeOnFailure } from "./attempt.ts";

/**
 * How long a merge waits for other merges whose webhooks have not been handled. Going ahead is safe: an apply that
 * finds operations nobody was shown stops.
 */
const LONGEST_WAIT_MS = 30 * 60_000;

/** Applies the oldest merge that is pending on a branch, and runs again until there is none. */
export async function applyBranch(task: JobContext, { ref, branch }: BranchPayload) {
  const repository = await openRepository(task, ref);
  if (!repository) return;
  const { store, retryMs } = task.app;
  const pending = async () => (await repository.merges.underWay(branch)).filter(({ state }) => state === "pending");
  const attempt = <T>(merge: Merge, work: () => Promise<T>) =>
    stopMergeOnFailure(repository, merge, runIdOf(repository, merge), work);
  const [first] = await pending();
  if (!first) return;

  const next = await attempt(first, async () => {
    const now = await store.now();
    const waitedMs = now - (first.queuedAt ?? now);
    if (waitedMs < LONGEST_WAIT_MS && (await queueMissedMerges(repository, branch))) return "merges-missed";
    return findOldestMerge(repository, await pending());
  });
  if (next === "merges-missed") return { againInMs: 2 * retryMs };
  const outcome = next && (await attempt(next, () => applyMerge(repository, next)));
  if (outcome === "busy") return { againInMs: 5 * retryMs };
  return (await pending()).length > 0 ? { againInMs: 0 } : undefined;
}

/**
 * Webhooks come in any order, so this asks GitHub for planned pull requests that are merged but still recorded as open,
 * and queues them. True if there were any.
 */
async function queueMissedMerges({ app, github, at, ref, pulls }: RepositoryContext, branch: string): Promise<boolean> {
  const planned = new Set((await pulls.open(branch)).filter(({ posted }) => posted?.shown).map(({ number }) => number));
  if (planned.size === 0) return false;
  // No `base` is asked for, since an upper layer of a stack has the layer below as its own.
  const recent = { state: "closed", sort: "updated", direction: "desc", per_page: 100 } as const;
  const { data } = await github.rest.pulls.list({ ...at, ...recent });
  const missed = data.filter(({ number, merged_at }) => merged_at && planned.has(number));
  for (const { number } of missed) await app.store.jobs.add(pullJob({ ref, number }));
  return missed.length > 0;
}

/** By the branch's history, since merge times count only seconds. One that was interrupted is finished first. */
async function findOldestMerge(repository: RepositoryContext, merges: readonly Merge[]): Promise<Merge | undefined> {
  const started = merges.find(({ target }) => target);
  if (started) return started;
  let [oldest] = merges;
  for (const merge of merges.slice(1)) {
    if (oldest && (await goesBefore(repository, merge, oldest))) oldest = merge;
  }
  return oldest;
}

/** The layers of a stack can share one merge commit. Only the top layer's plan showed all of it, so that goes first. */
async function goesBefore({ contents, pulls }: RepositoryContext, merge: Merge, other: Merge): Promise<boolean> {
  if (merge.sha !== other.sha) return contents.isAncestor(merge.sha, other.sha);
  const [own, others] = await Promise.all([merge, other].map(async ({ number }) => (await pulls.get(number))?.head));
  return own !== undefined && others !== undefined && contents.isAncestor(others.sha, own.sha);
}
