import { groupBy } from "../../core/collections.ts";
import { type Entry, isSymbolic, keyOf, type Slot } from "../../core/entry.ts";
import type { Position } from "../../core/finding.ts";
import { entryKind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { code } from "../../core/text.ts";
import { wantsOf } from "../../tools/claims.ts";
import { toolOf } from "../../tools/index.ts";
import type { ResourceChange } from "../diff/resource-change.ts";
import type { UnknownAccountCheck } from "../live/accounts.ts";
import type { PlannedWrite } from "../simulate/planned-write.ts";
import type { SimulationResult } from "../simulate/simulate.ts";

/** What lies outside the simulation and can still stop an operation. */
export interface ApplyConditions {
  readonly isOffline: boolean;
  readonly whyAccountUnknown: UnknownAccountCheck;
  /** Whether a project of head declares it, among those that were not simulated together with this one. */
  isDeclaredOutside(slot: Slot): boolean;
  /** What the change adds or edits and Latchkey cannot read. A resource that seems deleted may have moved there. */
  readonly newlyUnread: readonly Position[];
}

const holdsSymbol = ({ place, on, item, value }: Entry) => hasSymbol([place, on, item, value]);

/** Gives a function that says why Latchkey must not make an operation, if it must not. No acceptance lifts these. */
export function notAppliedReasons(
  { isLive, isIncomparable }: SimulationResult,
  conditions: ApplyConditions,
  puts: readonly PlannedWrite[],
) {
  const contested = groupBy(puts, ({ entry }) => keyOf(entry));

  return (action: Operation["action"], entry: Entry, change: ResourceChange): string | undefined => {
    if (entryKind(entry.kind).readOnly) return "It is left to another tool: Latchkey only reviews this kind of access.";
    if (conditions.isOffline && hasSymbol(entry.place)) return undefined;
    const isWritten = !conditions.isOffline && change.latest.project.mode !== "review";
    if (isWritten && conditions.whyAccountUnknown(change)) return "Its account is not known to be this one.";
    const deleted = action === "remove" && change.action !== "update" ? change.base?.resource : undefined;
    const setting = deleted && toolOf(deleted).deletion.unknownRetention(deleted);
    if (setting) return `Its ${setting} is not known.`;
    const isUnknown = action === "remove" ? isSymbolic(entry) : holdsSymbol(entry);
    if (isUnknown || isIncomparable(entry)) return "It depends on a value that is not known.";
    if (change.latest.resource.multiplicity) return "How many instances its resource has is not known.";
    if (!conditions.isOffline && !isLive(entry)) return "The cloud could not be read there.";
    if (action !== "remove")
      return (contested.get(keyOf(entry))?.length ?? 0) > 1 ? "Two resources give it different values." : undefined;
    if (conditions.isDeclaredOutside(entry))
      return "Another environment that is planned against this account declares it.";
    const [unread] = change.head ? [] : conditions.newlyUnread;
    if (unread) return `${code(unread.file)} could not be read, and may still declare it.`;
    return wantsOf(change.desired).some(isSymbolic) ? "What takes its place is not known." : undefined;
  };
}
