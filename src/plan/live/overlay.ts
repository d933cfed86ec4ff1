import { type Entry, isSymbolic, mayStandFor, type Slot } from "../../core/entry.ts";
import { Draft, MutableState, type State } from "../../core/state.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { requires } from "../../services/entries.ts";
import type { DeclarationIndexes } from "../diff/declaration-index.ts";
import type { LiveState } from "./live-state.ts";

/**
 * The state before the change: live entries where the cloud was read, and `baseState` elsewhere. Where base declares an
 * entry with a symbol, that entry is kept in place of the live one, because head's symbol can only be compared with it.
 */
export function overlay(baseState: State, liveState: LiveState, { base, head }: DeclarationIndexes): State {
  if (liveState.scopes.length === 0) return baseState;
  const isGone = (object: Slot) => liveState.isLive(object) && !liveState.state.get(object);
  const state = new Draft(baseState);
  const symbolic = new MutableState();
  for (const entry of baseState) {
    if (requires(entry).some(isGone)) state.remove(entry);
    else if (isSymbolic(entry)) symbolic.put(entry);
    else if (liveState.isLive(entry)) state.remove(entry);
  }
  for (const entry of liveState.state) {
    const declared = baseState.get(entry);
    if (declared && base.declares(entry) && hasSymbol(declared.value)) state.put(declared);
    else if (base.names(entry) || head.names(entry) || !standsIn(symbolic, entry)) state.put(entry);
  }
  return state;
}

/** Whether some entry that base declares with a symbol in its name may be this live one. */
function standsIn(symbolic: State, live: Entry): boolean {
  return symbolic.within({ kind: live.kind, place: live.place, item: [] }).some((entry) => mayStandFor(entry, live));
}
