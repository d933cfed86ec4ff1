/** Reports the settings that expose buckets without a word in their policies: replication, and the account's block. */
import { declared, lastWrites } from "../../../../core/declared.ts";
import { keyOf } from "../../../../core/entry.ts";
import { isAwsAccount } from "../../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import { combined } from "../../../../core/rule-results.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { capitalise, code, listOf } from "../../../../core/text.ts";
import { describe } from "../../../entries.ts";
import { BLOCK_NAMES, isOn } from "../model.ts";

const IDS = ["cross-account", "public-access"] as const;
type Id = (typeof IDS)[number];

function checkReplicas(context: RuleContext): RuleResult<Id>[] {
  return declared(context, ({ kind }) => kind === "s3-replica").map(({ entry, cause }) => {
    const [subject, owner] = [`${keyOf(entry)} ${entry.value}`, String(entry.value)];
    const copies = `${capitalise(describe(entry).object)} is replicated to ${code(entry.item[0] ?? "")}`;
    if (owner === entry.place) return {};
    if (isAwsAccount(owner) && !hasSymbol(entry.place)) {
      const isOwn = context.ownAccounts.includes(owner);
      const title = `${copies}, in account ${code(owner)}`;
      const detail = `That account's administrators decide who reads the copies, and keep them if the rule is removed. ${isOwn ? "The config names it, so it is taken to be yours." : "Check the id."}`;
      return {
        violations: [{ rule: "cross-account", subject, cause, severity: isOwn ? "note" : undefined, title, detail }],
      };
    }
    // A bucket that the same project creates is the team's, in whichever account.
    const isMadeHere = cause.resource.uses.some(
      ({ field, address }) => field === cause.field && /(?<!data\.)\baws_s3_bucket\./.test(address),
    );
    if (isMadeHere || context.before.get(entry)?.value === entry.value) return {};
    const reason = `${copies}, which may belong to another account. Set \`account\` on the destination, and give the project's own account, to check it.`;
    return { undecided: [{ subject, cause, reason }] };
  });
}

function checkAccountBlock({ writes, before, after }: RuleContext): Violation<Id>[] {
  return lastWrites(writes.filter(({ slot }) => slot.kind === "s3-account-block")).flatMap(({ slot, cause }) => {
    const isOff = (name: (typeof BLOCK_NAMES)[number]) => !isOn(after.get(slot), name);
    const lifted = BLOCK_NAMES.filter((name) => isOn(before.get(slot), name) && isOff(name));
    if (lifted.length === 0) return [];
    return {
      rule: "public-access",
      subject: `${keyOf(slot)} ${lifted}`,
      cause,
      title: `The account's public access block no longer sets ${listOf(lifted.map(code), 4)}`,
      detail:
        "Each bucket's own block now decides, and a public policy or ACL that the account's block overrode takes effect. Give the buckets that must stay private a block of their own first.",
    };
  });
}

export const bucketExposureRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: (context) => combined([...checkReplicas(context), { violations: checkAccountBlock(context) }]),
});
