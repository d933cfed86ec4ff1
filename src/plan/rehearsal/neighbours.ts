import { unique } from "../../access/collections.ts";
import { objectKey, type Scope } from "../../access/entry.ts";
import { requires } from "../../clouds/models.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import type { Agent } from "./agent.ts";

/** The entries and scopes that an agent has, had or would have a say in. */
export function reachOf({ remembered, enforced, intended, head }: Agent): Scope[] {
  const declared = head ? claimsOf(head.resource).claims : [];
  return unique([...remembered, ...enforced, ...intended, ...declared]).flatMap(({ wants, owns = [] }) => [
    ...wants,
    ...owns,
  ]);
}

/** The objects that its entries need, and whatever else decides what its tool reads back. */
export function needsOf({ remembered, enforced, intended, party }: Agent): Scope[] {
  const { readBack } = claimsOf(party.resource).row;
  const claims = unique([...remembered, ...enforced, ...intended]);
  return [...wantsOf(claims).flatMap(requires), ...claims.flatMap((claim) => readBack?.needs(claim) ?? [])];
}

/** A scope on no one object, such as a policy's holders, meets the entries whose first item it names. */
function meetingPoints(scope: Scope): string[] {
  const byItem = `${scope.kind} ${scope.place} ${scope.item[0]?.toLowerCase()}`;
  return scope.on === undefined ? [`owns ${byItem}`] : [objectKey(scope), `has ${byItem}`];
}

const counterpart = (point: string) => point.replace(/^(owns|has) /, (word) => (word === "has " ? "owns " : "has "));

/** The touched agents and those that can interfere with them. Only these are rehearsed, however large the account. */
export function neighboursOf(cast: readonly Agent[], touched: ReadonlySet<Agent>): Agent[] {
  const reached = new Set([...touched].flatMap(reachOf).flatMap(meetingPoints).map(counterpart));
  const needed = new Set([...touched].flatMap(needsOf).map(objectKey));
  return cast.filter(
    (agent) =>
      touched.has(agent) ||
      reachOf(agent).some(
        (scope) => needed.has(objectKey(scope)) || meetingPoints(scope).some((point) => reached.has(point)),
      ) ||
      needsOf(agent).some((scope) => reached.has(objectKey(scope))),
  );
}
