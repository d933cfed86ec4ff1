import type { Entry } from "../../access/entry.ts";
import type { State } from "../../access/state.ts";
import { mayEqual } from "../../access/symbol.ts";
import { comesWithObject } from "../../clouds/models.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import type { Agent, Held } from "./agent.ts";
import { type Intent, missingOf, present, puts, removals, straysOf, without } from "./intent.ts";
import type { Ledger } from "./ledger.ts";

/** What Latchkey would write to bring a resource to head, whatever its own tool would do. */
export function latchkeysFirstIntents(agent: Agent, state: State, head: Ledger): Intent[] {
  const claims = agent.step === "create" ? statedClaims(agent) : comparedClaims(agent);
  return [...dropped(agent, state, head), ...converge(agent, claims, state)];
}

export function latchkeysIntents(agent: Agent, state: State): Intent[] {
  return converge(agent, comparedClaims(agent), state);
}

/** Latchkey reads back what a tool only writes, such as a predefined ACL, but not what the author says to ignore. */
function comparedClaims(agent: Agent): Held[] {
  const { claims } = claimsOf(agent.party.resource);
  return statedClaims(agent).filter((claim) => !claim.writeOnly || claims.includes(claim));
}

/** Terraform takes an unset boundary for "none". Latchkey does not lift one that the manifest never spoke of. */
function statedClaims({ intended, party }: Agent): Held[] {
  return intended.filter(
    ({ unset, wants, field }) => !unset && (wants.length > 0 || party.resource.fields[field] !== undefined),
  );
}

function converge(agent: Agent, claims: readonly Held[], state: State): Intent[] {
  const { resource, project } = agent.party;
  const { readBack } = claimsOf(resource).row;
  // Where the cloud lists more than was granted, as it does for an administrator, the surplus cannot be revoked.
  const strays = (claim: Held) =>
    readBack?.mismatch(claim, { cloud: state, isAbsent: () => false, resource, actors: project.actors })
      ? []
      : straysOf(claim, state).strays.filter((entry) => !isIgnoredTag(agent, entry));
  return claims.flatMap((claim) => [
    ...puts(agent, claim, missingOf(claim, state)),
    ...removals(agent, claim, strays(claim), true),
  ]);
}

/** A tag that `ignore_tags` or `ignore_changes` leaves to others, or that AWS keeps for itself. */
function isIgnoredTag({ party }: Agent, { kind, item: [key = ""] }: Entry): boolean {
  if (kind !== "tag") return false;
  const { ignoredTags = [], ignores } = party.resource.lifecycle;
  const paths = [`tags.${key}`, `tags_all.${key}`, "tags_all"];
  return (
    key.startsWith("aws:") ||
    ignoredTags.some((ignored) => mayEqual(ignored, key)) ||
    paths.some((path) => ignores?.fields.includes(path))
  );
}

function dropped(agent: Agent, state: State, head: Ledger): Intent[] {
  const { intended } = agent;
  return agent.remembered.flatMap((claim) => {
    const unwanted = present(without(claim.wants, wantsOf(intended)), state).filter(
      (entry) => !head.names(entry) && !head.retains(entry) && !isIgnoredTag(agent, entry),
    );
    // What the cloud gave an object by itself goes only when a list that goes on leaves it out.
    const goesOn = intended.some(({ field }) => field === claim.field);
    const going = goesOn ? unwanted : unwanted.filter((entry) => !comesWithObject(entry));
    return removals(agent, claim, going, true);
  });
}
