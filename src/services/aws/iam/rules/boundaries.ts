/** IAM will not delete a policy that is still the permissions boundary of a role or user. */

import { keyOf, type Scope, type Slot } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Write } from "../../../../core/rule.ts";
import { combined } from "../../../../core/rule-results.ts";
import { capitalise } from "../../../../core/text.ts";
import { boundedBy } from "../attached-policies.ts";
import { holdersScope } from "../model.ts";

const IDS = ["delete-conflict"] as const;
type Id = (typeof IDS)[number];

function deletedPolicies({ writes, after }: RuleContext): Write[] {
  return writes.filter(({ slot }) => slot.kind === "policy" && !after.get(slot));
}

/** The list of a policy's holders does not say how each holds it, so each one's boundary is read. */
function boundarySlots({ before }: RuleContext, policy: Slot): Slot[] {
  return before
    .within(holdersScope(policy))
    .map(({ place, item: [on = ""] }): Slot => ({ kind: "boundary", place, on, item: [] }));
}

function boundaryNeeds(context: RuleContext): Scope[] {
  return deletedPolicies(context).flatMap(({ slot }) => [holdersScope(slot), ...boundarySlots(context, slot)]);
}

function checkDeletedBoundaries(context: RuleContext): RuleResult<Id> {
  return combined(deletedPolicies(context).map((deletion) => checkDeletion(context, deletion)));
}

function checkDeletion(context: RuleContext, { slot, cause }: Write): RuleResult<Id> {
  const [subject, policy] = [keyOf(slot), context.phrase([slot])];
  const staying = boundedBy(context.after, { ...slot, kind: "policy-document" });
  if (staying.length > 0) {
    const title = `${capitalise(policy)} cannot be deleted while it is a permissions boundary`;
    const detail = `IAM refuses because of ${context.phrase(staying)}. Replace that boundary first, in a change of its own.`;
    return { violations: [{ rule: "delete-conflict", subject, cause, refused: [slot], title, detail }] };
  }
  if (boundarySlots(context, slot).every((boundary) => context.isLive(boundary))) return {};
  const reason = `Whether ${policy} can be deleted depends on a role, user or group that uses it and could not be read.`;
  return { undecided: [{ subject, cause, reason }] };
}

export const deletedBoundariesRule = defineRule({
  ids: IDS,
  needs: boundaryNeeds,
  check: checkDeletedBoundaries,
});
