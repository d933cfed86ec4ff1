import { withStatus } from "../../report/comment.ts";
import type { JobContext } from "../app.ts";
import type { PullPayload } from "../jobs/queue.ts";
import { handleMergedPull } from "../merges/merged-pull.ts";
import { Conversation, PLAN_TOPIC } from "../publishing/conversation.ts";
import { isFork, openPull, type RepositoryContext } from "../repository.ts";
import { recheckOthers } from "./check.ts";
import { planOpenPull } from "./plan-open.ts";
import { loadRecord, saveRecord } from "./record.ts";

/** Brings what Latchkey shows and remembers of a pull request into line with the pull request as it is now. */
export async function syncPull(task: JobContext, { ref, number, asked }: PullPayload) {
  const opened = await openPull(task, ref, number);
  if (!opened) return;
  const { repository, pull } = opened;
  if (pull.merged) return handleMergedPull(repository, pull, asked === "comment");
  let record = await loadRecord(repository, pull);
  // A merge cannot be undone, so this read is from before it.
  if (record.state === "merged") throw new Error("GitHub does not show the merge yet");
  const stored = await repository.pulls.get(number);
  const hasLeft = pull.state === "closed" || stored?.head?.sha !== pull.head.sha || stored.branch !== record.branch;
  // Other pull requests that shared the old commit's check may now pass, so their checks are published again.
  const jobs = hasLeft && stored?.state === "open" ? await recheckOthers(repository, stored) : [];
  const head = { sha: pull.head.sha, fork: isFork(pull) };
  if (hasLeft) record = { ...record, head, check: record.check && { sha: record.check.sha, hash: "" } };
  if (pull.state === "closed") {
    await saveRecord(repository, { ...record, state: "closed" }, ...jobs);
    return record.posted?.shown ? showClosed(repository, number) : undefined;
  }
  // It is on record before the target's tip is read, so a push from here on plans it again.
  record = { ...record, head, state: "open", touches: undefined };
  await saveRecord(repository, record, ...jobs);
  const outcome = await planOpenPull(repository, pull, record, asked);
  return outcome === "overtaken" ? { againInMs: 0 } : undefined;
}

/** Closing disarms the plan, and `/apply` is refused from then on, so the comment must not go on saying otherwise. */
async function showClosed(repository: RepositoryContext, number: number): Promise<undefined> {
  const conversation = await Conversation.open(repository, number);
  const body = conversation.find(PLAN_TOPIC)?.body;
  if (body) await conversation.upsert(PLAN_TOPIC, withStatus(body, "Closed without a merge, so nothing is applied."));
}
