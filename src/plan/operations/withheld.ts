import { groupBy } from "../../access/collections.ts";
import { type Entry, isSymbolic, keyOf, type Slot } from "../../access/entry.ts";
import type { Position } from "../../access/finding.ts";
import { KINDS } from "../../access/kinds.ts";
import type { Operation } from "../../access/operation.ts";
import { hasSymbol } from "../../access/symbol.ts";
import { code } from "../../access/text.ts";
import { wantsOf } from "../../manifests/claims.ts";
import type { AccountDoubt } from "../live/accounts.ts";
import type { Outcome } from "../outcome/outcome.ts";
import type { Agent } from "../rehearsal/agent.ts";
import type { Intent } from "../rehearsal/intent.ts";

export interface Restraints {
  readonly isOffline: boolean;
  readonly accountDoubt: AccountDoubt;
  /** Whether a project of head declares it, among those that were not rehearsed together with this one. */
  isDeclaredByRival(slot: Slot): boolean;
  /** What the change adds or edits and Latchkey cannot read. A resource that seems deleted may have moved there. */
  readonly newlyUnread: readonly Position[];
}

const holdsSymbol = ({ place, on, item, value }: Entry) => hasSymbol([place, on, item, value]);

/** Gives a function that says why Latchkey must not make an operation, if it must not. No acceptance lifts these. */
export function withholder({ scene, isIncomparable }: Outcome, restraints: Restraints, puts: readonly Intent[]) {
  const contested = groupBy(puts, ({ entry }) => keyOf(entry));

  return (action: Operation["action"], entry: Entry, agent: Agent): string | undefined => {
    if (KINDS[entry.kind].readOnly) return "It is left to another tool: Latchkey only reviews this kind of access.";
    if (restraints.isOffline && hasSymbol(entry.place)) return undefined;
    const isWritten = !restraints.isOffline && agent.party.project.mode !== "review";
    if (isWritten && restraints.accountDoubt(agent)) return "Its account is not known to be this one.";
    if (action === "remove" && agent.step !== "update" && hasSymbol(agent.base?.resource.fields.deletion_policy))
      return "Its `deletion_policy` is not known.";
    const isUnknown = action === "remove" ? isSymbolic(entry) : holdsSymbol(entry);
    if (isUnknown || isIncomparable(entry)) return "It depends on a value that is not known.";
    if (agent.party.resource.multiplicity) return "How many instances its resource has is not known.";
    if (!restraints.isOffline && !scene.isLive(entry)) return "The cloud could not be read there.";
    if (action !== "remove")
      return (contested.get(keyOf(entry))?.length ?? 0) > 1 ? "Two resources give it different values." : undefined;
    if (restraints.isDeclaredByRival(entry))
      return "Another environment that is planned against this account declares it.";
    const [unread] = agent.head ? [] : restraints.newlyUnread;
    if (unread) return `${code(unread.file)} could not be read, and may still declare it.`;
    return wantsOf(agent.intended).some(isSymbolic) ? "What takes its place is not known." : undefined;
  };
}
