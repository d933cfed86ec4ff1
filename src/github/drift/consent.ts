/**
 * Who has agreed to a reconciliation. Nothing is stored: the comments are the record. Each plan is a new
 * comment, and only an `/apply` that follows it counts, so consent does not carry over when the same drift comes back.
 */
import { type ApplyConfig, commandGates, isDigestOf, type Person } from "../../apply/gates/command.ts";
import { reconcileGates } from "../../apply/gates/reconcile.ts";
import type { Refusal } from "../../apply/gates/refusal.ts";
import { getOrCompute } from "../../core/collections.ts";
import { wordsAfterApply } from "../commands/parse.ts";
import { recogniseCommands } from "../commands/recognise.ts";
import { saysCancel } from "../commands/says-cancel.ts";
import { fetchPermissions } from "../permissions.ts";
import { type Comment, isEdited, markerOf } from "../publishing/conversation.ts";
import type { RepositoryContext } from "../repository.ts";

/** A plan as it was posted on the drift issue. */
export interface Offer {
  /** The id of its comment. */
  readonly comment: number;
  readonly digest: string;
}

export function asksFor(comment: Comment, offer: Offer): boolean {
  if (comment.id < offer.comment || isEdited(comment)) return false;
  return recogniseCommands(comment.body).some(({ name, argument, nearMiss }) => {
    const [typed = "", ...rest] = wordsAfterApply(argument);
    return name === "apply" && !nearMiss && rest.length === 0 && isDigestOf(typed, offer.digest);
  });
}

/** The topic of the App's answer to a `/cancel`. The answer keeps the stop in force if that comment is deleted. */
export const cancelledTopic = (comment: number) => `cancelled:${comment}`;

/** The id of the last `/cancel` that was answered. Another bot could forge this, and would only stop an apply. */
function lastAnsweredCancel(comments: readonly Comment[]): number {
  const ids = comments.flatMap(({ user, body = "" }) => {
    const id = Number(/\d+/.exec(body)?.[0]);
    return user?.type === "Bot" && body.startsWith(markerOf(cancelledTopic(id))) ? [id] : [];
  });
  return Math.max(-1, ...ids);
}

/** The people whose `/apply` no writer has cancelled, in the order in which they asked. */
export async function standingAskers(
  comments: readonly Comment[],
  offer: Offer,
  personOf: (login: string) => Promise<Person>,
): Promise<Person[]> {
  const ofPeople = comments.filter(({ user }) => user?.type === "User");
  const authorOf = ({ user }: Comment) => personOf(user?.login ?? "");
  const cancelled = lastAnsweredCancel(comments);
  let asks = ofPeople.filter((comment) => comment.id > cancelled && asksFor(comment, offer));
  for (const stop of ofPeople.filter(({ body }) => saysCancel(body ?? ""))) {
    const later = asks.filter(({ id, created_at }) => (isEdited(stop) ? created_at > stop.updated_at : id > stop.id));
    if (later.length === asks.length) continue;
    if (commandGates(await authorOf(stop)).length === 0) asks = later;
  }
  return Promise.all(asks.map(authorOf));
}

/** Write access is looked up at this moment. `by` is whoever asked last. */
export async function checkConsent(
  repository: RepositoryContext,
  comments: readonly Comment[],
  offer: Offer,
  config: ApplyConfig,
): Promise<{ refusals: Refusal[]; by: string }> {
  const people = new Map<string, Promise<Person>>();
  const askers = await standingAskers(comments, offer, (login) =>
    getOrCompute(people, login, () => fetchPermissions(repository, { login }, config.teams)),
  );
  return { refusals: reconcileGates(askers, config), by: askers.findLast(({ canWrite }) => canWrite)?.login ?? "" };
}
