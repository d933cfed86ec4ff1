import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { lastWrites } from "../../core/declared.ts";
import { keyOf, sameValue } from "../../core/entry.ts";
import type { RuleContext, Undecided, Write } from "../../core/rule.ts";
import type { Effect } from "../plan.ts";
import { replay } from "../simulate/applies.ts";
import { identityEffects } from "./identity.ts";
import { resourceEffects } from "./resource.ts";

/**
 * Who gains and loses what through policy documents and their attachments, from the cloud now to the cloud at rest.
 * `repairs` are the writes of base against itself: they mend drift with or without the change, so they are left out.
 */
export async function effectsOf(
  whole: RuleContext,
  repairs: readonly Write[] = [],
): Promise<{ effects: Effect[]; undecided: Undecided[] }> {
  const context = without(repairs, whole);
  const parts = [...(await identityEffects(context)), ...(await resourceEffects(context))];
  const found = parts.flatMap(({ effects }) => effects).filter(({ gains, losses }) => gains.length + losses.length > 0);
  const effects = [...groupBy(found, ({ principal }) => principal)].map(([principal, group]) => ({
    principal,
    gains: unique(group.flatMap(({ gains }) => gains)),
    losses: unique(group.flatMap(({ losses }) => losses)),
  }));
  return {
    effects,
    undecided: uniqueBy(
      parts.flatMap(({ undecided }) => undecided),
      ({ subject }) => subject,
    ),
  };
}

function without(repairs: readonly Write[], context: RuleContext): RuleContext {
  const anyway = lastWrites(repairs).filter(({ slot, after }) => sameValue(after, context.after.get(slot)));
  const keys = new Set(anyway.map(({ slot }) => keyOf(slot)));
  return {
    ...context,
    before: replay(context.before, anyway),
    writes: context.writes.filter(({ slot }) => !keys.has(keyOf(slot))),
  };
}
