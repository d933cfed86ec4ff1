/** Reports new grants to another account, or to a principal of one. */
import { groupBy } from "../../../../core/collections.ts";
import { declared } from "../../../../core/declared.ts";
import { objectKey } from "../../../../core/entry.ts";
import { isAwsAccount } from "../../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult } from "../../../../core/rule.ts";
import { capitalise, code, listOf } from "../../../../core/text.ts";
import { parseArn } from "../../../../policy/arn.ts";
import { describe } from "../../../entries.ts";
import { otherAccount } from "../../other-accounts.ts";

/** Undefined for an organisation, and for whatever else is not one account's. */
function accountOf(principal: string): string | undefined {
  const arn = parseArn(principal);
  const account = arn
    ? (arn.service === "iam" || arn.service === "sts") && arn.account
    : principal.replace(/:IAMPrincipals$/, "");
  return account && isAwsAccount(account) ? account : undefined;
}

function checkGrants(context: RuleContext): RuleResult<"cross-account"> {
  const added = declared(
    context,
    (entry) => entry.kind === "lake-grant" && !context.before.get(entry) && !!context.after.get(entry),
  );
  const alike = groupBy(added, ({ entry }) => `${objectKey(entry)} ${accountOf(entry.item[0] ?? "")}`);
  const violations = [...alike].flatMap(([key, grants]) => {
    const [first] = grants;
    const account = accountOf(first.entry.item[0] ?? "");
    if (!account) return [];
    const permissions = [...new Set(grants.map(({ entry }) => entry.item[1] ?? ""))].sort();
    return otherAccount(context, first, account, {
      subject: `${key} ${permissions}`,
      title: `${capitalise(describe(first.entry).object)} is open to account ${code(account)}, which is granted ${listOf(permissions.map(code))}`,
      advice: "If it is yours, name it as an `account` in the repository config.",
    });
  });
  return { violations };
}

export const lakeCrossAccountRule = defineRule({ ids: ["cross-account"], needs: () => [], check: checkGrants });
