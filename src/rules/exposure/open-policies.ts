/** Trust policies and resource policies that let in more than the account's own principals. */

import { groupBy, unique } from "../../core/collections.ts";
import { type Declared, declared } from "../../core/declared.ts";
import { type Entry, keyOf, sameValue } from "../../core/entry.ts";
import { splitPlace } from "../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../core/rule.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import { assumeRoleGrants } from "../../plan/index.ts";
import { accountsAdmitted, admitsAnySubject, isOpenToAnyone, isSharedIssuer, issuerOf } from "../../policy/audience.ts";
import type { Statement } from "../../policy/document.ts";
import { granted, type Permit } from "../../policy/permit.ts";
import { contains } from "../../policy/wildcard.ts";
import { isDocument, isRefused, policyOf, usageOf } from "../../services/documents.ts";
import { describe } from "../../services/entries.ts";
import { serviceOf } from "../../services/index.ts";

const IDS = ["public-access", "open-trust", "cross-account"] as const;
type Id = (typeof IDS)[number];

const ANYONE = "*";

function checkOpenPolicies(context: RuleContext): RuleResult<Id> {
  const documents = declared(context, (entry) => isDocument(entry) && usageOf(entry) !== "identity");
  const written = groupBy(context.writes, ({ slot }) => keyOf(slot));
  const violations = documents.flatMap(({ entry: wanted, cause }) => {
    // Of two writers either can win. A document that neither wrote is not this code's doing, and may not be shown.
    const candidates = [wanted, ...(written.get(keyOf(wanted)) ?? []).flatMap(({ after }) => after ?? [])];
    const entry = candidates.find((candidate) => sameValue(candidate, context.after.get(wanted)));
    if (!entry || isRefused(entry) || serviceOf(entry).checks.isExposureBlocked?.(context, entry)) return [];
    return (usageOf(entry) === "trust" ? openTrust : openResource)(context, { entry, cause });
  });
  return { violations };
}

function statementsOf(entry: Entry | undefined): readonly Statement[] {
  return entry ? policyOf(entry).statements : [];
}

function openTrust(context: RuleContext, { entry, cause }: Declared): Violation<Id>[] {
  const ways = assumeRoleGrants(granted(statementsOf(entry)));
  const role = capitalise(describe(entry).object);
  const violation = (who: string, title: string, detail: string): Violation<Id> => ({
    rule: "open-trust",
    subject: `${keyOf(entry)} ${who}`,
    cause,
    title,
    detail,
  });
  const anyAccount = ways.some((way) => isOpenToAnyone(way, statementsOf(entry)));
  // Any subject of a private issuer is a choice, unless the policy used to name some.
  const formerly = assumeRoleGrants(granted(statementsOf(context.before.get(entry))));
  const wasNarrow = (issuer: string) =>
    formerly.some((way) => issuerOf(way) === issuer) && !openIssuers(formerly).includes(issuer);
  return [
    ...(anyAccount ? [ANYONE] : []).map((who) =>
      violation(
        who,
        `${role} can be assumed from any AWS account (\`*\`)`,
        "No condition ties the caller to an account or organisation. Name the principals, or add a condition on `aws:PrincipalOrgID` or `aws:PrincipalArn`.",
      ),
    ),
    ...openIssuers(ways)
      .filter((issuer) => isSharedIssuer(issuer) || wasNarrow(issuer))
      .map((issuer) =>
        violation(
          issuer,
          `${role} can be assumed by any subject of ${code(issuer)}`,
          `Anyone who can get a token from that issuer can use the role. Require a ${code(`${issuer}:sub`)} that starts with the name of your own organisation, not with a wildcard.`,
        ),
      ),
  ];
}

function openIssuers(ways: readonly Permit[]): string[] {
  return unique(
    ways.flatMap((way) => {
      const issuer = issuerOf(way);
      return issuer && admitsAnySubject(way, issuer) ? [issuer] : [];
    }),
  );
}

/** What the policy gives to anyone, and to each other account. */
function outsiders(entry: Entry | undefined): Map<string, Permit[]> {
  const statements = statementsOf(entry);
  const own = entry ? splitPlace(entry).account : "";
  const pairs = granted(statements).flatMap((permit) => {
    if (isOpenToAnyone(permit, statements)) return [{ who: ANYONE, permit }];
    // Load balancers deliver logs from accounts of AWS's own.
    if (hasSymbol(own) || permit.resource.pattern.includes("/AWSLogs/")) return [];
    return accountsAdmitted(permit).flatMap((who) => (who === own ? [] : [{ who, permit }]));
  });
  return new Map([...groupBy(pairs, ({ who }) => who)].map(([who, group]) => [who, group.map(({ permit }) => permit)]));
}

function openResource(context: RuleContext, { entry, cause }: Declared): Violation<Id>[] {
  const before = outsiders(context.before.get(entry));
  const object = capitalise(describe(entry).object);
  return [...outsiders(entry)].map(([who, permits]): Violation<Id> => {
    const had = (permit: Permit) =>
      before
        .get(who)
        ?.some(
          ({ action, resource }) =>
            contains(action.pattern.toLowerCase(), permit.action.pattern.toLowerCase()) &&
            contains(resource.pattern, permit.resource.pattern),
        );
    const added = permits.filter((permit) => !had(permit));
    const actions = unique((added.length > 0 ? added : permits).map(({ action }) => action.pattern)).sort();
    const subject = `${keyOf(entry)} ${who} ${added.length > 0 ? actions : ""}`;
    const what = listOf(actions.map(code), 4);
    const isOwn = context.ownAccounts.includes(who);
    return who === ANYONE
      ? {
          rule: "public-access",
          subject,
          cause,
          title: `${object} is public: anyone (\`*\`) is allowed ${what}`,
          detail:
            "No condition ties the caller to an account, organisation or network. Unless that is meant, name the principals or add a condition on `aws:PrincipalOrgID`.",
        }
      : {
          rule: "cross-account",
          subject,
          cause,
          severity: isOwn ? "note" : undefined,
          title: `${object} is open to account ${code(who)}, which is allowed ${what}`,
          detail: isOwn
            ? "The config names that account, so it is taken to be yours. Its administrators decide who uses this."
            : "That account's administrators decide who uses this. Check the id. If it is in your organisation, a condition on `aws:PrincipalOrgID` says so and keeps it so.",
        };
  });
}

export const openPoliciesRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkOpenPolicies,
});
