import { uniqueBy } from "../../../../core/collections.ts";
import { type Declared, declared } from "../../../../core/declared.ts";
import { type Entry, keyOf, objectKey } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { describe, phrase } from "../../../entries.ts";
import { bindingParts, bucketEntry, bucketSetting } from "../../model.ts";
import { breaksPrevention, breaksUniformAccess, bucketSettingNeeds, isBucketGrant, memberOf } from "./bucket-facts.ts";

const IDS = ["wrong-permission", "uniform-access", "public-access-prevention"] as const;
type Id = (typeof IDS)[number];

const BASIC_ROLES = ["roles/owner", "roles/editor", "roles/viewer"];

function checkRefusedGrants(context: RuleContext): RuleResult<Id> {
  const grants = declared(context, isBucketGrant);
  const checks = [underUniformAccess, conditionalWithoutUniformAccess, underPrevention, basicRole];
  const violations = grants.flatMap((grant) => checks.flatMap((check) => check(context, grant) ?? []).slice(0, 1));
  return { violations: uniqueBy(violations, ({ subject, cause }) => `${subject} ${cause.resource.address}`) };
}

function underUniformAccess(context: RuleContext, { entry, cause }: Declared): Violation<Id> | undefined {
  if (!breaksUniformAccess(context, entry, cause)) return undefined;
  return {
    rule: "uniform-access",
    subject: `${objectKey(entry)} ${entry.kind} acl`,
    cause,
    refused: [entry],
    title: `The ACL of ${describe(entry).object} is refused under uniform bucket-level access`,
    detail:
      "Google turns down every ACL call on such a bucket, reads included, so the apply fails. Grant the same access with IAM members and remove the ACL, or turn uniform access off.",
  };
}

function conditionalWithoutUniformAccess(context: RuleContext, { entry, cause }: Declared): Violation<Id> | undefined {
  const condition = entry.kind === "bucket-binding" && bindingParts(entry).condition;
  const setting = bucketSetting(entry.on, "uniformAccess");
  const value = context.after.get(setting)?.value;
  if (!condition || value === true || hasSymbol(value)) return undefined;
  const live = context.isLive(setting);
  if (!live && context.declarer(bucketEntry(entry.on))?.side !== "head") return undefined;
  return {
    rule: "uniform-access",
    subject: keyOf(entry),
    cause,
    refused: [entry],
    severity: live ? "error" : "warning",
    title: `${capitalise(phrase(entry))} needs uniform bucket-level access`,
    detail: `Google takes conditions only on a bucket that has it, and ${live ? "this one does not" : "the manifests do not turn it on"}. Turn it on, or drop the condition.`,
  };
}

function underPrevention(context: RuleContext, { entry, cause }: Declared): Violation<Id> | undefined {
  // A grant that is already there is overridden by prevention, and fails nothing.
  if (!breaksPrevention(context, entry) || context.before.get(entry)) return undefined;
  return {
    rule: "public-access-prevention",
    subject: keyOf(entry),
    cause,
    refused: [entry],
    title: `${capitalise(phrase(entry))} is refused by public access prevention`,
    detail: `The bucket enforces it, so the apply fails. Remove ${code(memberOf(entry))}, or set prevention to \`inherited\` if the bucket is meant to be public.`,
  };
}

function basicRole(_context: RuleContext, { entry, cause }: Declared): Violation<Id> | undefined {
  if (!isBasicRole(entry)) return undefined;
  return {
    rule: "wrong-permission",
    subject: keyOf(entry),
    cause,
    refused: [entry],
    title: `${capitalise(phrase(entry))} is refused`,
    detail:
      "A bucket takes no basic role, so the apply fails. Use a storage role, such as `roles/storage.objectViewer`.",
  };
}

function isBasicRole(entry: Entry): boolean {
  return entry.kind === "bucket-binding" && BASIC_ROLES.includes(bindingParts(entry).role);
}

export const refusedGrantsRule = defineRule({
  ids: IDS,
  needs: bucketSettingNeeds,
  check: checkRefusedGrants,
});
