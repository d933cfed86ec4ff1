/** Compares what each object would hold after the change with the limits that its service lists. */

import { uniqueBy } from "../../core/collections.ts";
import { type Declared, declared } from "../../core/declared.ts";
import { keyOf, type Scope, type Slot } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../core/rule.ts";
import type { State } from "../../core/state.ts";
import { capitalise } from "../../core/text.ts";
import { documentSize } from "../../policy/validate.ts";
import type { Limit } from "../../services/checks.ts";
import { describe } from "../../services/entries.ts";
import { SERVICES } from "../../services/index.ts";
import { appliesTo, limitsOn, liveQuota } from "../../services/limits.ts";
import { documentName } from "../../services/naming.ts";

const IDS = ["quota", "document-size"] as const;
type Id = (typeof IDS)[number];

function scopeOf(limit: Limit, slot: Slot): Scope {
  return limit.sharedBy?.(slot).scope ?? { kind: slot.kind, place: slot.place, on: slot.on, item: [] };
}

function amountIn(state: State, limit: Limit, slot: Slot): number {
  const entries = state.within(scopeOf(limit, slot)).filter((entry) => limit.counts?.(entry) ?? true);
  return limit.measure === "count" ? entries.length : entries.reduce((sum, { value }) => sum + documentSize(value), 0);
}

/** The declared entry to report for each scope that the limit applies to: the last new one, if there is any. */
function measured(context: RuleContext, limit: Limit): Declared[] {
  const all = declared(context, (entry) => appliesTo(limit, entry));
  const added = all.filter(({ entry }) => !context.before.get(entry));
  return uniqueBy([...added.toReversed(), ...all], ({ entry }) => keyOf(scopeOf(limit, entry)));
}

function checkLimits(context: RuleContext): RuleResult<Id> {
  const violations = SERVICES.flatMap(({ checks }) => checks.limits).flatMap((limit) =>
    measured(context, limit).flatMap((item) => checkLimit(context, limit, item)),
  );
  return { violations };
}

/** A second trust or resource policy would overwrite the first, and a holder's inline policies share one limit. */
function adviceOnSize({ kind }: Slot): string {
  const { document } = entryKind(kind);
  return document && document.type === "identity"
    ? "Shorten it, or move statements to a new managed policy and attach that."
    : "Shorten it, since there can be only one.";
}

function checkLimit(context: RuleContext, limit: Limit, { entry, cause }: Declared): Violation<Id>[] {
  const amount = amountIn(context.after, limit, entry);
  const live = liveQuota(context.before, limit, entry);
  const most = live ?? limit.highest;
  const certain = amount > most;
  if (!certain && (live !== undefined || amount <= (limit.initial ?? most))) return [];

  const isCount = limit.measure === "count";
  const holder =
    limit.measure === "size" ? documentName(entry) : describe(limit.sharedBy?.(entry).holder ?? entry).object;
  // The amount is part of the subject, so that growing further past a limit is a new finding and shrinking is not.
  const level = certain ? Math.max(amount, amountIn(context.before, limit, entry)) : "default";
  const advice = limit.advice ?? (isCount ? "Merge or remove some." : adviceOnSize(entry));
  return [
    {
      rule: isCount ? "quota" : "document-size",
      subject: `${keyOf(scopeOf(limit, entry))} ${limit.unit} ${level}`,
      cause,
      refused: [scopeOf(limit, entry)],
      severity: certain ? "error" : "warning",
      title: `${capitalise(holder)} would have ${amount} ${limit.unit}, and ${certain ? `the limit is ${most}` : `the default quota is ${limit.initial}`}`,
      detail: certain
        ? `The cloud refuses the write that goes past the limit. ${advice}${most < limit.highest ? ` The quota can be raised to ${limit.highest}.` : ""}`
        : `The apply fails unless the account's quota was raised, which it can be to ${most}. ${advice} A plan with credentials reads the real quota.`,
    },
  ];
}

/** The entries that share a limit with a written one, and the account's quotas where one of them could be reached. */
function limitNeeds({ writes, after }: RuleContext): Scope[] {
  const written = writes.flatMap((write) => write.after ?? []);
  const limited = written.flatMap((slot) => limitsOn(slot).map((limit) => ({ limit, slot })));
  return uniqueBy(limited, ({ limit, slot }) => `${keyOf(scopeOf(limit, slot))} ${limit.unit}`).flatMap(
    ({ limit, slot }) => {
      const { quota } = limit;
      const isNear = quota && amountIn(after, limit, slot) > quota.readAbove;
      return [scopeOf(limit, slot), ...(isNear ? [{ ...quota.slot(slot.place), item: [] }] : [])];
    },
  );
}

export const limitsRule = defineRule({
  ids: IDS,
  needs: limitNeeds,
  check: checkLimits,
});
