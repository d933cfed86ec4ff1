import type { Task } from "../app.ts";
import type { PullPayload } from "../jobs/queue.ts";
import { followMerge } from "../merges/follow.ts";
import { openPull } from "../repository.ts";
import { planOpenPull } from "./plan-open.ts";
import { loadRecord, saveRecord } from "./record.ts";

/** Brings what Latchkey shows and remembers of a pull request into line with the pull request as it is now. */
export async function syncPull(task: Task, { ref, number, asked }: PullPayload) {
  const opened = await openPull(task, ref, number);
  if (!opened) return;
  const { repository, pull } = opened;
  if (pull.merged) return followMerge(repository, pull, asked === "comment");
  const record = await loadRecord(repository, pull);
  // A merge cannot be undone, so this read is from before it.
  if (record.state === "merged") throw new Error("GitHub does not show the merge yet");
  if (pull.state === "closed") return saveRecord(repository, { ...record, state: "closed" });
  const outcome = await planOpenPull(repository, pull, { ...record, state: "open" }, asked);
  return outcome === "overtaken" ? { againInMs: 0 } : undefined;
}
