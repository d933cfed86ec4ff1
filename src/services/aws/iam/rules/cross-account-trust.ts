/** Reports roles that another account can newly assume. */
import { unique } from "../../../../core/collections.ts";
import { type Entry, keyOf } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult } from "../../../../core/rule.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { allowedPermissions } from "../../../../policy/permission.ts";
import { allowedAccounts, issuerOf } from "../../../../policy/public-access.ts";
import { assumeRoleGrants } from "../../../../policy/trust.ts";
import { policyOf } from "../../../documents.ts";
import { describe } from "../../../entries.ts";
import { effectivePolicies } from "../../../exposure.ts";
import { otherAccount } from "../../other-accounts.ts";

function trustedAccounts(trust: Entry | undefined): string[] {
  const grants = assumeRoleGrants(allowedPermissions(trust ? policyOf(trust).statements : []));
  return unique(
    grants.filter((grant) => !issuerOf(grant) && grant.action.pattern === "sts:AssumeRole").flatMap(allowedAccounts),
  );
}

function checkTrust(context: RuleContext): RuleResult<"cross-account"> {
  const violations = effectivePolicies(context, ({ kind }) => kind === "trust").flatMap((trust) => {
    const former = trustedAccounts(context.before.get(trust.entry));
    return trustedAccounts(trust.entry)
      .filter((account) => !former.includes(account))
      .flatMap((account) =>
        otherAccount(context, trust, account, {
          subject: `${keyOf(trust.entry)} ${account}`,
          title: `${capitalise(describe(trust.entry).object)} can be assumed from account ${code(account)}`,
          advice: "If it is in your organisation, a condition on `aws:PrincipalOrgID` says so and keeps it so.",
        }),
      );
  });
  return { violations };
}

export const crossAccountTrustRule = defineRule({ ids: ["cross-account"], needs: () => [], check: checkTrust });
