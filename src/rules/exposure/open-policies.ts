/** Reports resource policies that let in anyone, or another account. */

import { groupBy, unique } from "../../core/collections.ts";
import type { Declared } from "../../core/declared.ts";
import { type Entry, keyOf } from "../../core/entry.ts";
import { splitPlace } from "../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../core/rule.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import type { Statement } from "../../policy/document.ts";
import { allowedPermissions, type Permission } from "../../policy/permission.ts";
import { allowedAccounts, isOpenToAnyone } from "../../policy/public-access.ts";
import { contains } from "../../policy/wildcard.ts";
import { policyOf, usageOf } from "../../services/documents.ts";
import { describe } from "../../services/entries.ts";
import { effectivePolicies } from "../../services/exposure.ts";
import { SERVICES, serviceOf } from "../../services/index.ts";

const IDS = ["public-access", "cross-account"] as const;
type Id = (typeof IDS)[number];

const ANYONE = "*";

function checkOpenPolicies(context: RuleContext): RuleResult<Id> {
  const policies = effectivePolicies(context, (entry) => usageOf(entry) === "resource");
  return { violations: policies.flatMap((policy) => openResource(context, policy)) };
}

function statementsOf(entry: Entry | undefined): readonly Statement[] {
  return entry ? policyOf(entry).statements : [];
}

/** What the policy gives to anyone, and to each other account. */
function outsideAccess(entry: Entry | undefined): Map<string, Permission[]> {
  const statements = statementsOf(entry);
  const own = entry ? splitPlace(entry).account : "";
  const pairs = allowedPermissions(statements).flatMap((permit) => {
    if (isOpenToAnyone(permit, statements)) return [{ who: ANYONE, permit }];
    if (hasSymbol(own) || (entry && serviceOf(entry).checks.isForCloudAccount?.(permit))) return [];
    return allowedAccounts(permit).flatMap((who) => (who === own ? [] : [{ who, permit }]));
  });
  return new Map([...groupBy(pairs, ({ who }) => who)].map(([who, group]) => [who, group.map(({ permit }) => permit)]));
}

function openResource(context: RuleContext, { entry, cause }: Declared): Violation<Id>[] {
  const before = outsideAccess(context.before.get(entry));
  const object = capitalise(describe(entry).object);
  return [...outsideAccess(entry)].map(([who, permits]): Violation<Id> => {
    const had = (permit: Permission) =>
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
            serviceOf(entry).checks.whyPublic?.(entry) ??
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
  needs: (context) => SERVICES.flatMap(({ checks }) => checks.exposureNeeds?.(context) ?? []),
  check: checkOpenPolicies,
});
