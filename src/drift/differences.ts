import { uniqueBy } from "../core/collections.ts";
import { isOpen, keyOf } from "../core/entry.ts";
import { entryKind } from "../core/kind.ts";
import { hasSymbol } from "../core/symbol.ts";
import type { LiveState, PlannedWrite, ResourceChange } from "../plan/index.ts";
import { laterManagedWrites } from "../plan/index.ts";
import { requires } from "../services/entries.ts";

/** What the resources declare and the cloud certainly lacks, or holds with another value. */
export function differencesOf(
  changes: readonly ResourceChange[],
  liveState: LiveState,
): { missing: PlannedWrite[]; different: PlannedWrite[] } {
  const puts = changes
    .flatMap((change) => laterManagedWrites(change, liveState.state))
    .filter(({ action, entry }) => action === "put" && entryKind(entry.kind).nature !== "fact")
    .filter(({ entry }) => !isOpen(entry) && liveState.isLive(entry));
  const distinct = uniqueBy(puts, ({ entry }) => keyOf(entry));
  const absent = distinct.filter(({ entry }) => !liveState.state.get(entry));
  const absentKeys = new Set(absent.map(({ entry }) => keyOf(entry)));
  return {
    // A missing role is one difference, however much would be on it.
    missing: absent.filter(({ entry }) => !requires(entry).some((object) => absentKeys.has(keyOf(object)))),
    different: distinct.filter(({ entry }) => liveState.state.get(entry) && !hasSymbol(entry.value)),
  };
}
