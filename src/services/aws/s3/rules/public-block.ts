/** What S3 Block Public Access does to a bucket policy that lets anyone in. */

import { unique } from "../../../../core/collections.ts";
import { type Declared, declared } from "../../../../core/declared.ts";
import { type Entry, keyOf, type Scope, type Slot, sameValue, splitObject } from "../../../../core/entry.ts";
import type { Resource } from "../../../../core/resource.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import type { State } from "../../../../core/state.ts";
import { capitalise, code, listOf } from "../../../../core/text.ts";
import { allowedPermissions } from "../../../../policy/permission.ts";
import { isOpenToAnyone } from "../../../../policy/public-access.ts";
import { isRefused, policyOf } from "../../../documents.ts";
import { documentName } from "../../../naming.ts";
import type { PermissionContext } from "../../../permissions.ts";
import { blockSlot, isBlocking, policySlot } from "../model.ts";

const IDS = ["public-access-prevention"] as const;
type Id = (typeof IDS)[number];

const FIX =
  "Remove the public statement, or turn off `block_public_policy` and `restrict_public_buckets` if the bucket is meant to be public.";

const LIFT_FIRST =
  "Remove the public statement. If the bucket is meant to be public, add an `aws_s3_bucket_public_access_block` with `block_public_policy` and `restrict_public_buckets` off, and put the policy in an `aws_s3_bucket_policy` that `depends_on` it.";

function publicActions(policy: Entry | undefined): string[] {
  const statements = policy?.kind === "s3-policy" ? policyOf(policy).statements : [];
  const open = allowedPermissions(statements).filter((permit) => isOpenToAnyone(permit, statements));
  return unique(open.map(({ action }) => action.pattern)).sort();
}

/** A public policy that is in place lets nobody outside the account in. */
export function isRestricted(state: State, policy: Entry): boolean {
  return isBlocking(state, policy, "restrict_public_buckets") && publicActions(policy).length > 0;
}

/** The Terraform resource that creates the policy's bucket in this change. S3 gives a new bucket a block with every setting on. */
export function newBucketOf(
  { created = [] }: Pick<PermissionContext, "created">,
  { place, on }: Slot,
): Resource | undefined {
  const name = splitObject(on)[1];
  return created
    .map(({ resource }) => resource)
    .find(
      ({ type, fields, destination }) =>
        type === "aws_s3_bucket" && fields.bucket === name && destination.account === place,
    );
}

/** Whether the block that a new bucket starts with is still there when its policy is written. */
function meetsDefaultBlock(context: PermissionContext, policy: Entry): boolean {
  const bucket = newBucketOf(context, policy);
  if (!bucket) return false;
  // A bucket's own `policy` is written before any other resource can lift the block.
  return context.declarer(policy)?.resource === bucket || context.declarer(blockSlot(policy))?.side !== "head";
}

/** Whether Terraform may write the policy before the resource that lifts a new bucket's block. */
function racesDefaultBlock(context: RuleContext, { entry, cause }: Declared): boolean {
  const block = context.declarer(blockSlot(entry));
  if (!block || block.project !== cause.project || cause.mode === "manage" || !newBucketOf(context, entry))
    return false;
  return !context.waitsFor(entry, blockSlot(entry));
}

/** The change writes a public policy to a bucket that refuses those, before it and after. */
export function isTurnedAway(context: PermissionContext, policy: Entry): boolean {
  const { before, after } = context;
  if (sameValue(before.get(policy), policy) || publicActions(policy).length === 0) return false;
  const blocks = (state: State) => isBlocking(state, policy, "block_public_policy");
  return (
    meetsDefaultBlock(context, policy) ||
    (blocks(after) && (blocks(before) || newBucketOf(context, policy) !== undefined))
  );
}

function checkPublicBlock(context: RuleContext): RuleResult<Id> {
  const policies = declared(context, (entry) => !isRefused(entry) && publicActions(entry).length > 0);
  const violations = policies.flatMap(({ entry, cause }): Violation<Id>[] => {
    const violation = (outcome: string, why: string, severity?: "warning", fix = FIX): Violation<Id> => ({
      rule: "public-access-prevention",
      subject: `${keyOf(entry)} ${outcome}`,
      cause,
      severity,
      title: `${capitalise(documentName(entry))} allows anyone (\`*\`) ${listOf(publicActions(entry).map(code), 4)}, and its public access block ${outcome}`,
      detail: `${why} ${fix}`,
    });
    if (isTurnedAway(context, entry) && meetsDefaultBlock(context, entry))
      return [violation("refuses that", "Every new bucket has that block, so the apply fails.", undefined, LIFT_FIRST)];
    if (isTurnedAway(context, entry))
      return [violation("refuses that", "S3 turns the policy down, so the apply fails.")];
    if (isRestricted(context.after, entry))
      return [violation("overrides that", "Nobody outside the account can use a public policy then.", "warning")];
    if (racesDefaultBlock(context, { entry, cause }))
      return [
        violation(
          "may refuse that",
          "Every new bucket has that block, and nothing makes Terraform lift it before it writes the policy.",
          "warning",
          "Add the `aws_s3_bucket_public_access_block` to the policy's `depends_on`.",
        ),
      ];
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
