// GitHub keeps checks by commit, so open pull requests of one commit and one target all show the newest run. Each has
// its own acceptances, so the run carries the worst of their conclusions.
import { hashOf } from "../../core/json.ts";
import type { CheckRun } from "../../report/check.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import type { NewJob } from "../../store/jobs.ts";
import { pullJob } from "../jobs/queue.ts";
import { publishCheck } from "../publishing/check.ts";
import type { RepositoryContext } from "../repository.ts";
import { saveRecord } from "./record.ts";

const BEST_FIRST = ["success", "neutral", "action_required", "failure"] as const;

/** The other open pull requests that show the same check. */
async function sharingCheck({ pulls }: RepositoryContext, { number, head, branch }: PullRecord): Promise<PullRecord[]> {
  const open = head ? await pulls.open(branch) : [];
  return open.filter((other) => other.number !== number && other.head?.sha === head?.sha);
}

/**
 * The pull requests whose conclusions can worsen this one's check. Anyone can open a fork's pull request with someone
 * else's commit, so a fork affects a branch only if it was opened first and the branch has acceptances, which would
 * otherwise pass the fork too.
 */
export async function pullsAffectingCheck(repository: RepositoryContext, record: PullRecord): Promise<PullRecord[]> {
  const others = (await sharingCheck(repository, record)).filter((other) => mayCount(other, record));
  const hasAccepted = others.length > 0 && (await repository.pulls.acceptances(record.number)).length > 0;
  return others.filter(({ head }) => hasAccepted || head?.fork === record.head?.fork);
}

function mayCount(other: PullRecord, against: PullRecord): boolean {
  return !other.head?.fork || against.head?.fork === true || other.number < against.number;
}

/** Jobs that publish the check again for the pull requests that this one's conclusion can affect. */
export async function recheckOthers(repository: RepositoryContext, record: PullRecord): Promise<NewJob[]> {
  const others = (await sharingCheck(repository, record)).filter((other) => mayCount(record, other));
  return others.map(({ number }) => pullJob({ ref: repository.ref, number, asked: "check" }));
}

/** Publishes `own` for commit `sha` of an open pull request, unless GitHub shows it already, and saves the record. */
export async function publishPullCheck(
  repository: RepositoryContext,
  record: PullRecord,
  { sha, own, always }: { sha: string; own: CheckRun; always: boolean },
): Promise<void> {
  const { number, branch, head, check } = record;
  // A fork's offline plan must not replace a live one.
  const isForkOfOpenBranch = head?.fork && (await sharingCheck(repository, record)).some((other) => !other.head?.fork);
  const run = (await pullsAffectingCheck(repository, record)).reduce(worseOf, own);
  const hash = hashOf([sha, branch, run]);
  if (!isForkOfOpenBranch && (always || hash !== check?.hash)) {
    await publishCheck(repository, { sha, branch, subject: { number } }, run);
  }
  const { conclusion } = own;
  const hasChanged = check?.sha !== sha || check.conclusion !== conclusion;
  const jobs = hasChanged ? await recheckOthers(repository, record) : [];
  await saveRecord(repository, { ...record, check: { sha, hash, conclusion } }, ...jobs);
}

/** A pull request that has not been planned yet counts as `action_required`. */
function worseOf(run: CheckRun, { number, head, check }: PullRecord): CheckRun {
  const conclusion = (check?.sha === head?.sha && check?.conclusion) || "action_required";
  if (BEST_FIRST.indexOf(conclusion) <= BEST_FIRST.indexOf(run.conclusion)) return run;
  const title = `Pull request ${number} has the same commit and has not passed`;
  const summary = `GitHub shows one check for both. Accept the findings in #${number} too, or close it.`;
  return { conclusion, output: { title, summary, annotations: [] } };
}
