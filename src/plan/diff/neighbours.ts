import { unique } from "../../core/collections.ts";
import { objectKey, type Scope } from "../../core/entry.ts";
import { requires } from "../../services/entries.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import type { ResourceChange } from "./resource-change.ts";

/** The entries and scopes that an agent has, had or would have a say in. */
export function claimedScopes({ lastApplied, enforced, desired, head }: ResourceChange): Scope[] {
  const declared = head ? claimsOf(head.resource).claims : [];
  return unique([...lastApplied, ...enforced, ...desired, ...declared]).flatMap(({ wants, owns = [] }) => [
    ...wants,
    ...owns,
  ]);
}

/** The objects that its entries need, and whatever else decides what its tool reads back. */
export function requiredScopes({ lastApplied, enforced, desired, latest }: ResourceChange): Scope[] {
  const { readBack } = claimsOf(latest.resource).resourceType;
  const claims = unique([...lastApplied, ...enforced, ...desired]);
  return [...wantsOf(claims).flatMap(requires), ...claims.flatMap((claim) => readBack?.needs(claim) ?? [])];
}

/** A scope on no one object, such as a policy's holders, meets the entries whose first item it names. */
function meetingPoints(scope: Scope): string[] {
  const byItem = `${scope.kind} ${scope.place} ${scope.item[0]?.toLowerCase()}`;
  return scope.on === undefined ? [`owns ${byItem}`] : [objectKey(scope), `has ${byItem}`];
}

const counterpart = (point: string) => point.replace(/^(owns|has) /, (word) => (word === "has " ? "owns " : "has "));

/** The touched agents and those that can interfere with them. Only these are rehearsed, however large the account. */
export function neighboursOf(
  allChanges: readonly ResourceChange[],
  touched: ReadonlySet<ResourceChange>,
): ResourceChange[] {
  const reached = new Set([...touched].flatMap(claimedScopes).flatMap(meetingPoints).map(counterpart));
  const needed = new Set([...touched].flatMap(requiredScopes).map(objectKey));
  return allChanges.filter(
    (change) =>
      touched.has(change) ||
      claimedScopes(change).some(
        (scope) => needed.has(objectKey(scope)) || meetingPoints(scope).some((point) => reached.has(point)),
      ) ||
      requiredScopes(change).some((scope) => reached.has(objectKey(scope))),
  );
}
