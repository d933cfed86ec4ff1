import { unique } from "../../core/collections.ts";
import { keyOf, type Slot } from "../../core/entry.ts";
import { type Json, stableJson } from "../../core/json.ts";
import type { RuleContext, Undecided, Write } from "../../core/rule.ts";
import type { State } from "../../core/state.ts";
import { hasSymbol, symbolsIn } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { type Access, type Difference, differenceOf } from "../../policy/difference.ts";
import { policyOf } from "../../services/documents.ts";
import type { Effect } from "../plan.ts";

export interface Part {
  readonly effects: readonly Effect[];
  readonly undecided: readonly Undecided[];
}

/** Access, with the statements and documents that are wholly symbols. */
export interface PartlyKnown extends Access {
  readonly opaque: readonly Json[];
}

export interface Comparison extends Pick<Difference, "gains" | "losses"> {
  /** The labels of the symbols that stop part of it from being compared. */
  readonly unknowns: readonly string[];
  /** The labels of unknown statements that go, with nothing in their place. */
  readonly dropped: readonly string[];
}

export function documentIn(state: State, slot: Slot): PartlyKnown {
  const entry = state.get(slot);
  return entry ? policyOf(entry) : { statements: [], opaque: [] };
}

function labels(value: unknown): string[] {
  return unique(symbolsIn(JSON.stringify(value)).map(({ label }) => label));
}

function unmatched(side: PartlyKnown, other: PartlyKnown): Json[] {
  const known = new Set(other.opaque.map(stableJson));
  return side.opaque.filter((item) => hasSymbol(item) && !known.has(stableJson(item)));
}

/** An unknown statement that comes may grant whatever seems lost, and one that goes may have granted what seems new. */
export async function compare(before: PartlyKnown, after: PartlyKnown): Promise<Comparison> {
  const { gains, losses, incomparable } = await differenceOf(before, after);
  const [come, gone] = [unmatched(after, before), unmatched(before, after)];
  const replaced = come.length > 0 || gains.length > 0;
  return {
    gains: gone.length > 0 ? [] : gains,
    losses: come.length > 0 ? [] : losses,
    unknowns: labels([
      incomparable.map(({ principal, action, resource, conditions }) => [principal, action, resource, conditions]),
      come,
      replaced ? gone : [],
    ]),
    dropped: replaced ? [] : labels(gone),
  };
}

export function doubtsOf(context: RuleContext, { slot, cause }: Write, unknowns: readonly string[]): Undecided[] {
  if (unknowns.length === 0) return [];
  const reason = `What changes in ${context.phrase([slot])} depends on ${listOf(unknowns.map(code), 3)}. Give that a value, or review this part by hand.`;
  return [{ subject: `${keyOf(slot)} incomparable`, cause, reason }];
}

export function droppedPhrases({ dropped }: Comparison): string[] {
  return dropped.map((label) => `whatever ${code(label)} allows`);
}
