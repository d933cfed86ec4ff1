// A stop is a comment that cancels, or a review that requests changes. Each takes effect once, when Latchkey first sees
// it, however old it is. Running an `/apply` reads every comment, so a stop first seen afterwards must have been
// written afterwards. That matters because GitHub gives no time for the edit of a review.
import { commandGates } from "../../apply/gates/command.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import { fetchPermissions } from "../permissions.ts";
import { Conversation } from "../publishing/conversation.ts";
import type { RepositoryContext } from "../repository.ts";
import { commentKey, fetchReviewComments, fromIssueComment, type UserComment } from "./comments.ts";
import { saysCancel } from "./says-cancel.ts";

/**
 * The key under which a stop is recorded; undefined if the comment is no stop. It includes the login, because someone
 * with write access can edit a cancel into the comment of someone without.
 */
export function stopKeyOf(comment: UserComment): string | undefined {
  if (comment.user?.type !== "User") return undefined;
  if (saysCancel(comment.body ?? "")) return `${commentKey(comment)} ${comment.user.login}`;
  return comment.requestsChanges ? `changes-${comment.id}` : undefined;
}

/** The stops that have been counted. One that was edited away is forgotten, so that it counts if it is put back. */
export function countedStops(record: PullRecord, userComments: readonly UserComment[]): string[] {
  const harmless = new Set(userComments.filter((comment) => !stopKeyOf(comment)).map(commentKey));
  return (record.stops ?? answeredByApply(record, userComments)).filter(
    (key) => !harmless.has(key.split(" ")[0] ?? ""),
  );
}

/** Version 0.1.0 listed no stops in its records. Those that came before an `/apply` must not undo it now. */
function answeredByApply({ arm, cancelled, handled }: PullRecord, userComments: readonly UserComment[]): string[] {
  if (cancelled) return [];
  const armedAt = userComments.find(({ id, source }) => id === arm?.comment && source !== "review")?.created_at ?? "";
  return userComments
    .filter(({ id, source, updated_at }) => updated_at < armedAt || (!source && handled.includes(id)))
    .flatMap((comment) => stopKeyOf(comment) ?? []);
}

/** Someone with write access whose stop is on GitHub and not yet in `record`, since its webhook is late or lost. */
export async function findUncountedStop(
  repository: RepositoryContext,
  record: PullRecord,
): Promise<string | undefined> {
  const { comments } = await Conversation.open(repository, record.number);
  const userComments = [...comments.map(fromIssueComment), ...(await fetchReviewComments(repository, record.number))];
  const counted = new Set(countedStops(record, userComments));
  for (const comment of userComments) {
    const key = stopKeyOf(comment);
    if (!key || !comment.user || counted.has(key)) continue;
    if (commandGates(await fetchPermissions(repository, comment.user)).length === 0) return comment.user.login;
  }
  return undefined;
}
