/**
 * Finds the comments whose commands have not been run, and puts them in the order they were written. The order decides
 * whether a plan ends up armed: `/apply` then `/cancel` disarms it, and the reverse arms it.
 *
 * Conversation comments are ordered by id. Reviews and edits have no comparable id, so they are placed by time: a
 * review submitted after comment 17 and before comment 20 gets position 18.
 */

import { uniqueBy } from "../../core/collections.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import type { PullRequest } from "../repository.ts";
import { cancel } from "./cancel.ts";
import { commentKey, isInConversation, type UserComment } from "./comments.ts";
import { commandsIn, type Invocation } from "./index.ts";
import { stopKeyOf } from "./stops.ts";

/** A comment or review whose commands have not been run yet. */
export interface PendingComment {
  readonly comment: UserComment;
  readonly invocations: readonly Invocation[];
  /** Its key, if it is a stop that has not been counted. */
  readonly stop?: string;
  /** Comments in the conversation with a lower id came before it. */
  readonly position: number;
}

interface PullHistory {
  readonly pull: PullRequest;
  readonly record: PullRecord;
  readonly listed: readonly UserComment[];
  readonly delivered?: UserComment;
  /** Commands from before this time have lapsed. */
  readonly cutoff: number;
}

/** In the order of writing. Where that is not known, a stop comes last. */
export function pendingComments(facts: PullHistory): PendingComment[] {
  const { record, listed, delivered, cutoff } = facts;
  const comments = uniqueBy([...(delivered ? [delivered] : []), ...listed], (comment) =>
    [commentKey(comment), stopKeyOf(comment)].join(),
  );
  const due = comments.flatMap((comment): PendingComment[] => {
    if (comment.user?.type !== "User") return [];
    const key = stopKeyOf(comment);
    const stop = key && !record.stops?.includes(key) ? key : undefined;
    // The delivered text of a comment is the one that counts, since the listed one may have been edited in its first second.
    const isDelivered = delivered !== undefined && commentKey(delivered) === commentKey(comment);
    const isNew = comment.source
      ? comment === delivered
      : !record.handled.includes(comment.id) &&
        Date.parse(comment.created_at) >= cutoff &&
        isDelivered === (comment === delivered);
    const invocations = commandsIn(comment.body).filter(({ command }) => (command === cancel ? stop : isNew));
    if (!stop && invocations.length === 0 && !(isNew && comment === delivered)) return [];
    return [{ comment, invocations, stop, position: positionOf(comment, facts) }];
  });
  return due.sort((a, b) => a.position - b.position || Number(!a.comment.source) - Number(!b.comment.source));
}

function positionOf(comment: UserComment, facts: PullHistory): number {
  if (!comment.source) return comment.id;
  const at = latestTimeOf(comment, facts);
  const earlier = facts.listed.filter((other) => isInConversation(other) && Date.parse(other.created_at) <= at);
  return earlier.reduce((most, { id }) => Math.max(most, id), 0) + 1;
}

/**
 * A review can be edited, and a review comment published, long after the time that it shows. Such a cancel is put as
 * late as it can be: just before the comment that has now been delivered, or else at the merge, or else last.
 */
function latestTimeOf(comment: UserComment, { pull, delivered }: PullHistory): number {
  const shown = Date.parse(comment.updated_at);
  if (comment === delivered || comment.source === "edit" || comment.requestsChanges) return shown;
  if (delivered && !delivered.source) return Math.max(shown, Date.parse(delivered.created_at) - 1);
  return Math.max(shown, pull.merged_at ? Date.parse(pull.merged_at) : Number.POSITIVE_INFINITY);
}
