/** What S3 Block Public Access does to a bucket policy that lets anyone in. */

import { unique } from "../../../../core/collections.ts";
import { declared } from "../../../../core/declared.ts";
import { type Entry, keyOf, type Scope, sameValue } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import type { State } from "../../../../core/state.ts";
import { capitalise, code, listOf } from "../../../../core/text.ts";
import { allowedPermissions } from "../../../../policy/permission.ts";
import { isOpenToAnyone } from "../../../../policy/public-access.ts";
import { isRefused, policyOf } from "../../../documents.ts";
import { documentName } from "../../../naming.ts";
import { blockSlot, isBlocking, policySlot } from "../model.ts";

const IDS = ["public-access-prevention"] as const;
type Id = (typeof IDS)[number];

const FIX =
  "Remove the public statement, or turn off `block_public_policy` and `restrict_public_buckets` if the bucket is meant to be public.";

function publicActions(policy: Entry | undefined): string[] {
  const statements = policy?.kind === "s3-policy" ? policyOf(policy).statements : [];
  const open = allowedPermissions(statements).filter((permit) => isOpenToAnyone(permit, statements));
  return unique(open.map(({ action }) => action.pattern)).sort();
}

/** A public policy that is in place lets nobody outside the account in. */
export function isRestricted(state: State, policy: Entry): boolean {
  return isBlocking(state, policy, "restrict_public_buckets") && publicActions(policy).length > 0;
}

/** The change writes a public policy to a bucket that refuses those, before it and after. */
export function isTurnedAway({ before, after }: RuleContext, policy: Entry): boolean {
  const isWritten = !sameValue(before.get(policy), policy);
  const blocks = (state: State) => isBlocking(state, policy, "block_public_policy");
  return isWritten && blocks(before) && blocks(after) && publicActions(policy).length > 0;
}

function checkPublicBlock(context: RuleContext): RuleResult<Id> {
  const policies = declared(context, (entry) => !isRefused(entry) && publicActions(entry).length > 0);
  const violations = policies.flatMap(({ entry, cause }): Violation<Id>[] => {
    const violation = (outcome: string, why: string, severity?: "warning"): Violation<Id> => ({
      rule: "public-access-prevention",
      subject: `${keyOf(entry)} ${outcome}`,
      cause,
      severity,
      title: `${capitalise(documentName(entry))} allows anyone (\`*\`) ${listOf(publicActions(entry).map(code), 4)}, and its public access block ${outcome}`,
      detail: `${why} ${FIX}`,
    });
    if (isTurnedAway(context, entry))
      return [violation("refuses that", "S3 turns the policy down, so the apply fails.")];
    if (isRestricted(context.after, entry))
      return [violation("overrides that", "Nobody outside the account can use a public policy then.", "warning")];
    const races =
      isBlocking(context.after, entry, "block_public_policy") && !sameValue(context.before.get(entry), entry);
    return races ? [violation("may refuse that", "The apply fails if the block is made first.", "warning")] : [];
  });
  return { violations };
}

/** The block of a bucket whose policy is or was public, and the policy of a bucket whose block changes. */
export function publicBlockNeeds({ writes }: RuleContext): Scope[] {
  return writes.flatMap(({ slot, before, after }) => {
    if (slot.kind === "s3-public-block") return [policySlot(slot)];
    return [before, after].some((policy) => publicActions(policy).length > 0) ? [blockSlot(slot)] : [];
  });
}

export const publicBlockRule = defineRule({
  ids: IDS,
  needs: publicBlockNeeds,
  check: checkPublicBlock,
});
