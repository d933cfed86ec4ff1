import type { Claim } from "../../access/claim.ts";
import { type Entry, isObjectEntry, keyOf, objectKey, sameValue } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { losesAccess } from "../../access/policy.ts";
import { comesWithObject } from "../../clouds/models.ts";
import { wantsOf } from "../../manifests/claims.ts";
import type { Agent } from "../rehearsal/agent.ts";
import type { Outcome } from "./outcome.ts";
import { isMandatoryDocument, isWorthListing } from "./relevance.ts";

/** Access that the change takes out of the code and that the cloud keeps. */
export interface Leftover {
  readonly entry: Entry;
  readonly agent: Agent;
  readonly claim: Claim;
  /** The slot is still declared, with this value, and it is the old value that stays. */
  readonly wanted?: Entry;
  /** The resource goes on holding it, because its edit never reaches the cloud. */
  readonly held: boolean;
}

const known = new WeakMap<Outcome, Leftover[]>();

export function leftoversOf(outcome: Outcome): Leftover[] {
  const leftovers = known.get(outcome) ?? findLeftovers(outcome);
  known.set(outcome, leftovers);
  return leftovers;
}

function findLeftovers(outcome: Outcome): Leftover[] {
  const { rehearsal, scene } = outcome;
  // A deletion that fails is its own finding.
  const failed = new Set(rehearsal.refusals.filter(({ blockers }) => blockers).map(({ intent }) => intent.agent));
  const stays = (entry: Entry) => {
    const after = scene.after.get(entry);
    return (
      after !== undefined &&
      sameValue(scene.before.get(entry), after) &&
      !outcome.isIncomparable(entry) &&
      !rehearsal.unsettled.has(keyOf(entry))
    );
  };
  return [...outcome.touched]
    .filter((agent) => !failed.has(agent))
    .flatMap((agent) => {
      const enforced = new Set(agent.blocked ? wantsOf(agent.enforced).map(keyOf) : []);
      return agent.remembered.flatMap((claim) =>
        claim.wants
          .filter((entry) => isWorthListing(entry) && stays(entry))
          .flatMap((entry) => judged({ entry, agent, claim, held: enforced.has(keyOf(entry)) }, outcome) ?? []),
      );
    });
}

/** An entry that stays is a leftover if head drops it, or narrows it by an edit that is never applied. */
function judged(candidate: Leftover, { ledgers, scene }: Outcome): Leftover | undefined {
  const { entry, agent, held } = candidate;
  if (!ledgers.head.names(entry)) return !held && isLeftToTheCloud(agent, entry) ? undefined : candidate;
  const declared = ledgers.head.of(entry).map((declaration) => declaration.entry);
  const [wanted] = declared;
  const isStale = held && !isObjectEntry(entry) && declared.every((each) => takesAway(entry, each));
  return isStale && wanted && !sameValue(scene.after.get(entry), wanted) ? { ...candidate, wanted } : undefined;
}

function takesAway(held: Entry, wanted: Entry): boolean {
  return KINDS[held.kind].document ? losesAccess(held.value, wanted.value) : !sameValue(held, wanted);
}

/** What an object came with was there before the resource, so it is no leftover once the resource says nothing. */
function isLeftToTheCloud(agent: Agent, entry: Entry): boolean {
  if (agent.managed && isObjectEntry(entry)) return KINDS[entry.kind].readOnly === true;
  return (
    comesWithObject(entry) &&
    !wantsOf(agent.intended).some((wanted) => objectKey(wanted) === objectKey(entry) && wanted.kind === entry.kind)
  );
}

/** The keys of the leftovers that `cleanup` may remove: grants of their own that nothing looks after or asks to keep. */
export function lostTrackOf(outcome: Outcome): Set<string> {
  const claims = outcome.agents.flatMap(({ enforced }) => enforced);
  const lookedAfter = new Set(claims.flatMap(({ wants, spares = [] }) => [...wants, ...spares]).map(keyOf));
  const isPartOfObject = (entry: Entry) => isMandatoryDocument(entry) || isObjectEntry(entry);
  const lost = leftoversOf(outcome).filter(({ entry, agent }) => agent.step !== "forget" && !isPartOfObject(entry));
  return new Set(lost.map(({ entry }) => keyOf(entry)).filter((key) => !lookedAfter.has(key)));
}
