import type { Claim } from "../../access/claim.ts";
import { type Entry, keyOf, objectKey, sameValue } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { losesAccess } from "../../access/policy.ts";
import { isDefault } from "../../clouds/models.ts";
import { wantsOf } from "../../manifests/claims.ts";
import type { Agent } from "../rehearsal/agent.ts";
import { isObjectEntry } from "../rehearsal/intent.ts";
import type { Outcome } from "./outcome.ts";

/** Access that the change takes out of the code and that the cloud keeps. */
export interface Leftover {
  readonly entry: Entry;
  readonly agent: Agent;
  readonly claim: Claim;
  /** The slot is still declared, and it is the old value that stays. */
  readonly stale: boolean;
}

export function leftoversOf(outcome: Outcome): Leftover[] {
  const { rehearsal, scene, ledgers } = outcome;
  // A deletion that fails is its own finding.
  const failed = new Set(rehearsal.refusals.filter(({ blockers }) => blockers).map(({ intent }) => intent.agent));
  return [...outcome.touched]
    .filter((agent) => !failed.has(agent))
    .flatMap((agent) =>
      agent.remembered.flatMap((claim) =>
        claim.wants.flatMap((entry): Leftover[] => {
          const [before, after] = [scene.before.get(entry), scene.after.get(entry)];
          if (!before || !after || !sameValue(before, after) || !matters(entry)) return [];
          if (outcome.isIncomparable(entry) || rehearsal.unsettled.has(keyOf(entry))) return [];
          if (!ledgers.head.names(entry))
            return isLeftToTheCloud(agent, claim, entry) ? [] : [{ entry, agent, claim, stale: false }];
          const declared = ledgers.head.of(entry).map((declaration) => declaration.entry);
          const isStale =
            agent.blocked &&
            !isObjectEntry(entry) &&
            declared.length > 0 &&
            declared.every((wanted) => takesAway(after, wanted));
          return isStale ? [{ entry, agent, claim, stale: true }] : [];
        }),
      ),
    );
}

function matters({ kind }: Entry): boolean {
  return KINDS[kind].nature === "access" || KINDS[kind].nature === "object" || kind === "thumbprint";
}

function takesAway(held: Entry, wanted: Entry): boolean {
  return KINDS[held.kind].document ? losesAccess(held.value, wanted.value) : !sameValue(held, wanted);
}

/** The cloud's own defaults were there before the resource, so they are no leftover once it stops saying anything. */
function isLeftToTheCloud(agent: Agent, claim: Claim, entry: Entry): boolean {
  if (agent.managed && isObjectEntry(entry)) return KINDS[entry.kind].readOnly === true;
  const onSameObject = wantsOf(agent.intended).some(
    (wanted) => objectKey(wanted) === objectKey(entry) && wanted.kind === entry.kind,
  );
  return (
    isDefault(entry) && !(onSameObject || agent.intended.some(({ field }) => field === claim.field && agent.blocked))
  );
}

/** Whether `cleanup` may remove it: no resource looks after it, nobody asked to keep it, and it is a grant of its own. */
export function isLostTrackOf({ entry, agent, stale }: Leftover, { agents }: Outcome): boolean {
  const isPartOfObject = entry.kind === "trust" || entry.kind === "policy-document" || isObjectEntry(entry);
  if (stale || isPartOfObject || agent.step === "forget" || agent.blocked) return false;
  const key = keyOf(entry);
  return !agents.some(({ enforced }) =>
    enforced.some(({ wants, spares = [] }) => [...wants, ...spares].some((slot) => keyOf(slot) === key)),
  );
}
