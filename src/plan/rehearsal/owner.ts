import { type Entry, isObjectEntry } from "../../access/entry.ts";
import type { State } from "../../access/state.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import { retentionOf } from "../change/pairs.ts";
import { type Agent, collidesWithItself, type Held } from "./agent.ts";
import { signature } from "./edits.ts";
import { type Intent, missingOf, present, puts, removals, straysOf, without } from "./intent.ts";

/** What Terraform or a Crossplane controller writes in the apply that follows the merge. */
export function ownersFirstIntents(agent: Agent, state: State): Intent[] {
  switch (agent.step) {
    case "forget":
      return [];
    case "delete":
      return destroy(agent, state);
    case "create":
    case "leak":
      return create(agent, state);
    case "replace": {
      if (collidesWithItself(agent)) return [];
      const isKept = agent.base !== undefined && retentionOf(agent.base.resource) !== undefined;
      return [...(isKept ? [] : destroy(agent, state)), ...create(agent, state)];
    }
    case "update":
      return [...dropped(agent, state), ...rewritten(agent, state), ...ownersIntents(agent, state)];
    case "keep":
      return ownersIntents(agent, state);
  }
}

/** What it writes on any later apply. */
export function ownersIntents(agent: Agent, state: State): Intent[] {
  const { row } = claimsOf(agent.party.resource);
  const claims = comparedClaims(agent);
  if (row.onDifference === undefined) return claims.flatMap((claim) => converge(agent, claim, state));
  const { held, differing } = readBack(claims, state);
  if (differing.length === 0 || (row.onDifference === "fails" && held.length > 0)) return [];
  return claims.flatMap((claim) => [
    ...removals(agent, claim, heldBy(claim, state)),
    ...puts(agent, claim, claim.wants),
  ]);
}

/** The differences that a tool sees and will never close. */
export function stuckOn(agent: Agent, state: State): Entry[] {
  if (agent.managed || claimsOf(agent.party.resource).row.onDifference !== "fails") return [];
  const { held, differing } = readBack(comparedClaims(agent), state);
  return held.length > 0 ? differing : [];
}

function comparedClaims(agent: Agent): Held[] {
  return agent.enforced.filter(({ writeOnly, unset }) => !writeOnly && !unset);
}

function readBack(claims: readonly Held[], state: State): { held: Entry[]; differing: Entry[] } {
  return {
    held: claims.flatMap((claim) => heldBy(claim, state)),
    differing: claims.flatMap((claim) => [...missingOf(claim, state), ...straysOf(claim, state).strays]),
  };
}

function heldBy(claim: Held, state: State): Entry[] {
  return [...present(claim.wants, state), ...straysOf(claim, state).strays];
}

function converge(agent: Agent, claim: Held, state: State): Intent[] {
  return [
    ...removals(agent, claim, straysOf(claim, state).strays, grantsFirst(agent)),
    ...puts(agent, claim, missingOf(claim, state)),
  ];
}

function grantsFirst(agent: Agent): boolean {
  return claimsOf(agent.party.resource).row.grantsFirst ?? false;
}

/** A creation writes what it wants without looking, which is what lets it race another resource's deletion. */
function create(agent: Agent, state: State): Intent[] {
  return agent.enforced.flatMap((claim) => [
    ...(claim.addsFirst || claim.latches ? [] : removals(agent, claim, straysOf(claim, state).strays, true)),
    ...puts(agent, claim, claim.wants),
  ]);
}

function destroy(agent: Agent, state: State): Intent[] {
  const late = agent.party.resource.lifecycle.createBeforeDestroy ?? false;
  const [first] = agent.remembered;
  if (first?.wants.some(isObjectEntry)) return removals(agent, first, present(first.wants, state), late);
  return agent.remembered.flatMap((claim) => {
    const { onDelete = {} } = claim;
    if (onDelete === "nothing") return [];
    if (onDelete.restores) return puts(agent, claim, onDelete.restores);
    return removals(agent, claim, without(heldBy(claim, state), onDelete.keeps), late);
  });
}

/** What the resource applied before and no longer wants. */
function dropped(agent: Agent, state: State): Intent[] {
  const kept = [...wantsOf(agent.enforced), ...agent.enforced.flatMap(({ spares = [] }) => spares)];
  return agent.remembered.flatMap((claim) => {
    const goesOn = agent.enforced.some(({ field, unset }) => field === claim.field && !unset);
    if (claim.staysWhenOmitted && !goesOn) return [];
    return removals(agent, claim, present(without(claim.wants, kept), state), grantsFirst(agent));
  });
}

/** A claim that is never read back is written again only when the manifest changes it. */
function rewritten(agent: Agent, state: State): Intent[] {
  const plain = (claims: readonly Held[], field: string) =>
    signature(claims.filter((claim) => claim.field === field).map(({ wants }) => ({ field, wants })));
  return agent.enforced
    .filter(({ writeOnly, field }) => writeOnly && plain(agent.enforced, field) !== plain(agent.remembered, field))
    .flatMap((claim) => converge(agent, claim, state));
}
