import { uniqueBy } from "../../core/collections.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import type { PullRequest } from "../repository.ts";
import { cancel } from "./cancel.ts";
import { commandsIn, type Invocation } from "./index.ts";
import { isInConversation, nameOf, type Remark } from "./remarks.ts";
import { stopKeyOf } from "./stops.ts";

/** A remark that has yet to be acted on. */
export interface Due {
  readonly remark: Remark;
  readonly invocations: readonly Invocation[];
  /** Its key, if it is a stop that has not been counted. */
  readonly stop?: string;
  /** Comments in the conversation with a lower id came before it. */
  readonly position: number;
}

interface Facts {
  readonly pull: PullRequest;
  readonly record: PullRecord;
  readonly listed: readonly Remark[];
  readonly delivered?: Remark;
  /** Commands from before this time have lapsed. */
  readonly horizon: number;
}

/** In the order of writing. Where that is not known, a stop comes last. */
export function dueRemarks(facts: Facts): Due[] {
  const { record, listed, delivered, horizon } = facts;
  const remarks = uniqueBy([...(delivered ? [delivered] : []), ...listed], (remark) =>
    [nameOf(remark), stopKeyOf(remark)].join(),
  );
  const due = remarks.flatMap((remark): Due[] => {
    if (remark.user?.type !== "User") return [];
    const key = stopKeyOf(remark);
    const stop = key && !record.stops?.includes(key) ? key : undefined;
    // The delivered text of a comment is the one that counts, since the listed one may have been edited in its first second.
    const isDelivered = delivered !== undefined && nameOf(delivered) === nameOf(remark);
    const isNew = remark.source
      ? remark === delivered
      : !record.handled.includes(remark.id) &&
        Date.parse(remark.created_at) >= horizon &&
        isDelivered === (remark === delivered);
    const invocations = commandsIn(remark.body).filter(({ command }) => (command === cancel ? stop : isNew));
    if (!stop && invocations.length === 0 && !(isNew && remark === delivered)) return [];
    return [{ remark, invocations, stop, position: positionOf(remark, facts) }];
  });
  return due.sort((a, b) => a.position - b.position || Number(!a.remark.source) - Number(!b.remark.source));
}

function positionOf(remark: Remark, facts: Facts): number {
  if (!remark.source) return remark.id;
  const at = latestTimeOf(remark, facts);
  const earlier = facts.listed.filter((other) => isInConversation(other) && Date.parse(other.created_at) <= at);
  return earlier.reduce((most, { id }) => Math.max(most, id), 0) + 1;
}

/**
 * A review can be edited, and a review comment published, long after the time that it shows. Such a cancel is put as
 * late as it can be: just before the comment that has now been delivered, or else at the merge, or else last.
 */
function latestTimeOf(remark: Remark, { pull, delivered }: Facts): number {
  const shown = Date.parse(remark.updated_at);
  if (remark === delivered || remark.source === "edit" || remark.requestsChanges) return shown;
  if (delivered && !delivered.source) return Math.max(shown, Date.parse(delivered.created_at) - 1);
  return Math.max(shown, pull.merged_at ? Date.parse(pull.merged_at) : Number.POSITIVE_INFINITY);
}
