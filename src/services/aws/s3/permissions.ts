/** Who may use a bucket: what its policy and ACL allow, less what its public access block overrides. */
import { lastWrites } from "../../../core/declared.ts";
import type { Slot } from "../../../core/entry.ts";
import type { Write } from "../../../core/rule.ts";
import type { State } from "../../../core/state.ts";
import type { Policy, Statement } from "../../../policy/document.ts";
import { allowedPermissions } from "../../../policy/permission.ts";
import { isOpenToAnyone } from "../../../policy/public-access.ts";
import { isForeign, isRefused, policyIn } from "../../documents.ts";
import type { PermissionContext, PermissionSubject, ServicePermissions } from "../../permissions.ts";
import { resourcePolicySubject } from "../resource-policy/permissions.ts";
import { BLOCK_NAMES, isBlocking, policySlot } from "./model.ts";
import { isAclBlocked } from "./rules/acls.ts";
import { isRestricted, isTurnedAway } from "./rules/public-block.ts";

const noun = "S3 bucket";

export const s3Permissions: ServicePermissions = {
  subjects(context) {
    // A write to the block counts as one to the policy, since it decides how much of the policy is in force.
    const policyWrites = context.writes
      .filter(({ slot }) => slot.kind === "s3-policy" || slot.kind === "s3-public-block")
      .map((write) => ({ ...write, slot: policySlot(write.slot) }));
    const accepted = lastWrites(policyWrites).filter(({ slot }) => {
      const after = context.after.get(slot);
      return !after || !(isRefused(after) || isTurnedAway(context, after));
    });
    return [
      ...accepted.map((write) => resourcePolicySubject(context, write, { noun }, policyInForce)),
      ...lastWrites(context.writes)
        .filter(({ slot, after }) => slot.kind === "s3-acl" && !(after && isAclBlocked(context, after)))
        .map((write) => resourcePolicySubject(context, write, { noun })),
      ...lastWrites(context.writes).flatMap((write) => liftedSettings(context, write)),
    ];
  },
};

/** The policy without what grants nothing: resources outside the bucket, and public grants that the block overrides. */
function policyInForce(state: State, slot: Slot): Policy {
  const [policy, entry] = [policyIn(state, slot), state.get(slot)];
  const restricted = entry !== undefined && isRestricted(state, entry);
  const isOverridden = (statement: Statement) =>
    restricted && allowedPermissions([statement]).some((permit) => isOpenToAnyone(permit, policy.statements));
  const statements = policy.statements
    .filter((statement) => !isOverridden(statement))
    .map((statement) => ({ ...statement, resources: statement.resources?.filter((arn) => !isForeign(slot, arn)) }))
    .filter(({ resources }) => resources?.length !== 0);
  return { ...policy, statements };
}

/** The table of changes shows a block come or go, but not which of its settings an edit turns off. */
function liftedSettings({ before, after }: PermissionContext, write: Write): PermissionSubject[] {
  const { slot } = write;
  if (slot.kind !== "s3-public-block" || !after.get(slot)) return [];
  const gained = BLOCK_NAMES.filter((name) => isBlocking(before, slot, name) && !isBlocking(after, slot, name)).map(
    (name) => ({ type: "restricted-by-setting", name }) as const,
  );
  const none = { statements: [], opaque: [] };
  return [{ policyType: "resource", slot, noun, write, sources: [slot], before: none, after: none, gained }];
}
