/** What a bucket's ownership controls and Block Public Access do to its ACL. */

import { type Entry, keyOf, type Scope, type Slot, sameValue } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import type { State } from "../../../../core/state.ts";
import { allowedPermissions } from "../../../../policy/permission.ts";
import { policyOf } from "../../../documents.ts";
import type { GraphView } from "../../../graph.ts";
import { objectName } from "../../../naming.ts";
import { beside, blockSlot, isBlocking } from "../model.ts";

const IDS = ["uniform-access", "public-access-prevention"] as const;
type Id = (typeof IDS)[number];

const KINDS = ["s3-acl", "s3-ownership", "s3-public-block"];

const disablesAcls = (state: State, slot: Slot) =>
  state.get(beside(slot, "s3-ownership"))?.value === "BucketOwnerEnforced";

function isPublic(acl: Entry): boolean {
  return allowedPermissions(policyOf(acl).statements).some(({ principal }) => principal.pattern === "*");
}

/** Why the ACL that the change leaves on a bucket does not take effect. */
function obstacleTo({ before, after }: Pick<RuleContext, "before" | "after">, acl: Entry) {
  if (disablesAcls(after, acl)) return "disabled";
  if (!isPublic(acl)) return undefined;
  const blocks = (state: State) => isBlocking(state, acl, "block_public_acls");
  if (blocks(before) && blocks(after) && !sameValue(before.get(acl), acl)) return "refused";
  return isBlocking(after, acl, "ignore_public_acls") ? "ignored" : undefined;
}

export function isAclBlocked(context: Pick<RuleContext, "before" | "after">, acl: Entry): boolean {
  return obstacleTo(context, acl) !== undefined;
}

export function isAclInForce(acl: Entry, view: GraphView): boolean {
  view.need([beside(acl, "s3-ownership"), blockSlot(acl)]);
  return !isAclBlocked({ before: view.state, after: view.state }, acl);
}

const UNBLOCK =
  "Make the ACL private, or turn off `block_public_acls` and `ignore_public_acls` if the bucket is meant to be public.";

const OUTCOMES = {
  disabled: {
    rule: "uniform-access",
    title: "has grants, and `BucketOwnerEnforced` disables ACLs",
    detail:
      "S3 refuses whichever of the two comes second, so the apply fails. Move the grants to the bucket policy and apply a private ACL first, or use `BucketOwnerPreferred`.",
  },
  refused: {
    rule: "public-access-prevention",
    title: "is public, and Block Public Access refuses that",
    detail: `S3 turns the ACL down, so the apply fails. ${UNBLOCK}`,
  },
  ignored: {
    rule: "public-access-prevention",
    severity: "warning",
    title: "is public, and Block Public Access overrides that",
    detail: `The public grant lets nobody in. ${UNBLOCK}`,
  },
} as const;

function checkAcls(context: RuleContext): RuleResult<Id> {
  const buckets = new Map(
    context.focus.filter(({ kind }) => KINDS.includes(kind)).map((slot) => [keyOf(beside(slot, "s3-acl")), slot]),
  );
  const violations = [...buckets].flatMap(([key, slot]): Violation<Id>[] => {
    const acl = context.after.get(beside(slot, "s3-acl"));
    const obstacle = acl && obstacleTo(context, acl);
    const cause = acl && (context.declarer(acl) ?? context.declarer(slot));
    if (!obstacle || !cause) return [];
    const outcome = OUTCOMES[obstacle];
    const title = `The ACL of ${objectName(context, slot)} ${outcome.title}`;
    return [{ ...outcome, subject: `${key} ${obstacle}`, cause, title }];
  });
  return { violations };
}

export function aclNeeds({ writes }: RuleContext): Scope[] {
  return writes.flatMap(({ slot, after }) => {
    if (slot.kind === "s3-ownership") return [beside(slot, "s3-acl")];
    return after?.kind === "s3-acl" ? [beside(slot, "s3-ownership"), blockSlot(slot)] : [];
  });
}

export const aclsRule = defineRule({ ids: IDS, needs: aclNeeds, check: checkAcls });
