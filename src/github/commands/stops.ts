// A stop is a remark that says cancel, or a review that requests changes. Each counts once, whenever Latchkey first
// sees it and however old it is. Carrying out an `/apply` reads every remark, so a stop that turns up later came later,
// even where GitHub does not say when: a review shows no time for an edit.
import { commandGates } from "../../apply/gates/command.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import { fetchPermissions } from "../permissions.ts";
import { Conversation } from "../publishing/conversation.ts";
import type { RepositoryContext } from "../repository.ts";
import { commentKey, fetchReviewComments, fromIssueComment, type UserComment } from "./comments.ts";
import { saysCancel } from "./says-cancel.ts";

/** How the record names a stop; undefined for any other remark. A writer can edit one into a reader's comment. */
export function stopKeyOf(comment: UserComment): string | undefined {
  if (comment.user?.type !== "User") return undefined;
  if (saysCancel(comment.body ?? "")) return `${commentKey(comment)} ${comment.user.login}`;
  return comment.requestsChanges ? `changes-${comment.id}` : undefined;
}

/** The stops that have been counted. One that was edited away is forgotten, so that it counts if it is put back. */
export function countedStops(record: PullRecord, remarks: readonly UserComment[]): string[] {
  const harmless = new Set(remarks.filter((comment) => !stopKeyOf(comment)).map(commentKey));
  return (record.stops ?? answeredByApply(record, remarks)).filter((key) => !harmless.has(key.split(" ")[0] ?? ""));
}

/** Version 0.1.0 listed no stops in its records. Those that came before an `/apply` must not undo it now. */
function answeredByApply({ arm, cancelled, handled }: PullRecord, remarks: readonly UserComment[]): string[] {
  if (cancelled) return [];
  const armedAt = remarks.find(({ id, source }) => id === arm?.comment && source !== "review")?.created_at ?? "";
  return remarks
    .filter(({ id, source, updated_at }) => updated_at < armedAt || (!source && handled.includes(id)))
    .flatMap((comment) => stopKeyOf(comment) ?? []);
}

/** Someone with write access whose stop is on GitHub and not yet in `record`, since its webhook is late or lost. */
export async function findUncountedStop(
  repository: RepositoryContext,
  record: PullRecord,
): Promise<string | undefined> {
  const { comments } = await Conversation.open(repository, record.number);
  const remarks = [...comments.map(fromIssueComment), ...(await fetchReviewComments(repository, record.number))];
  const counted = new Set(countedStops(record, remarks));
  for (const comment of remarks) {
    const key = stopKeyOf(comment);
    if (!key || !comment.user || counted.has(key)) continue;
    if (commandGates(await fetchPermissions(repository, comment.user)).length === 0) return comment.user.login;
  }
  return undefined;
}
