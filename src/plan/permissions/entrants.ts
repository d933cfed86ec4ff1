import { uniqueBy } from "../../core/collections.ts";
import { stableJson } from "../../core/json.ts";
import { isAwsAccount, UNKNOWN_ACCOUNT } from "../../core/places.ts";
import type { RuleContext } from "../../core/rule.ts";
import { isExternalId, SENSITIVE } from "../../core/sensitive.ts";
import { isSymbol } from "../../core/symbol.ts";
import { code, listOf } from "../../core/text.ts";
import { shortName } from "../../policy/arn.ts";
import type { Condition } from "../../policy/document.ts";
import type { Permit, Range } from "../../policy/permit.ts";
import { contains } from "../../policy/wildcard.ts";
import { named } from "../../services/naming.ts";

const ASSUMING_ACTIONS = ["sts:AssumeRole", "sts:AssumeRoleWithWebIdentity", "sts:AssumeRoleWithSAML"];

const PLAIN_TESTS: readonly (readonly [RegExp, string])[] = [
  [/^((String|Arn)(Equals|Like)|Bool|IpAddress)$/, "is"],
  [/^((String|Arn)Not(Equals|Like)|NotIpAddress)$/, "is not"],
];

/** Each kind of principal can use only one of the actions that assume a role. */
export function assumingAction(principal: string): string {
  if (principal.includes(":saml-provider/")) return "sts:AssumeRoleWithSAML";
  const isWebIdentity =
    /:oidc-provider\/|^(accounts\.google|cognito-identity\.amazonaws|graph\.facebook|www\.amazon)\.com$/;
  return isWebIdentity.test(principal) ? "sts:AssumeRoleWithWebIdentity" : "sts:AssumeRole";
}

/** The permits of a trust policy that let someone assume the role, each with the one action that does it. */
export function assumeRoleGrants(permits: readonly Permit[]): Permit[] {
  const ways = permits.flatMap((permit) => {
    const { principal, action } = permit;
    const usable = isSymbol(principal.pattern) ? ASSUMING_ACTIONS : [assumingAction(principal.pattern)];
    const pattern = usable.find((name) => contains(action.pattern.toLowerCase(), name.toLowerCase()));
    return pattern ? [{ ...permit, action: { pattern } }] : [];
  });
  return uniqueBy(ways, stableJson);
}

export function describePrincipal(context: RuleContext, { pattern, except }: Range): string {
  if (except) return `anyone but ${listOf(except.map((id) => describePrincipal(context, { pattern: id })))}`;
  if (pattern === "*") return "anyone (`*`)";
  if (pattern === UNKNOWN_ACCOUNT) return "this account";
  if (!context.mayName(shortName(pattern))) return "a principal that the manifests do not name";
  if (isAwsAccount(pattern)) return `account ${code(pattern)}`;
  return code(pattern.replace(/^arn:.*?:oidc-provider\//s, ""));
}

export function describeConditions(context: RuleContext, conditions: readonly Condition[]): string {
  const phrases = conditions.map((condition) => {
    const { operator, key, values } = condition;
    const names = values.map((value) =>
      isExternalId(operator, key, value) ? code(SENSITIVE) : named(context, value, "another value"),
    );
    const shown = listOf(names, 3);
    const test = PLAIN_TESTS.find(([operators]) => operators.test(operator))?.[1] ?? code(operator);
    return `${named(context, /:(sub|aud)$/.exec(key)?.[1] ?? key, "a key")} ${test} ${shown}`;
  });
  return phrases.length > 0 ? ` when ${listOf(phrases.sort(), 3)}` : "";
}

export function describeEntrant(context: RuleContext, { principal, conditions }: Permit): string {
  return describePrincipal(context, principal) + describeConditions(context, conditions);
}
