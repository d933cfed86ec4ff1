/** The parts of a statement as a plan may show them: a name that it may not show is `null`, and an external id is hidden. */
import type { Name, NamedCondition, NamePattern, Principal } from "../core/permission-change.ts";
import { isAwsAccount, UNKNOWN_ACCOUNT } from "../core/places.ts";
import type { RuleContext } from "../core/rule.ts";
import { isExternalId, SENSITIVE } from "../core/sensitive.ts";
import { shortName } from "./arn.ts";
import type { Condition } from "./document.ts";
import type { PatternSet } from "./permission.ts";

type Names = Pick<RuleContext, "mayName">;

const MATCHING = /^((String|Arn)(Equals|Like)|Bool|IpAddress)$/;
const NOT_MATCHING = /^((String|Arn)Not(Equals|Like)|NotIpAddress)$/;

export function nameOf(context: Names, text: string): Name {
  return context.mayName(text) ? text : null;
}

export function namePattern(context: Names, { pattern, except }: PatternSet): NamePattern {
  if (except) return { pattern, except: except.map((text) => nameOf(context, text)) };
  return { pattern: pattern === "*" ? pattern : nameOf(context, pattern) };
}

export function namePrincipal(context: Names, { pattern, except }: PatternSet): Principal {
  if (except) return { type: "anyone", except: except.map((id) => namePrincipal(context, { pattern: id })) };
  if (pattern === "*") return { type: "anyone" };
  if (pattern === UNKNOWN_ACCOUNT) return { type: "own-account" };
  if (!context.mayName(shortName(pattern))) return { type: "other", name: null };
  if (isAwsAccount(pattern)) return { type: "account", name: pattern };
  const issuer = /^arn:.*?:oidc-provider\/(.*)$/s.exec(pattern)?.[1];
  return issuer === undefined ? { type: "other", name: pattern } : { type: "oidc-provider", name: issuer };
}

export function nameConditions(context: Names, conditions: readonly Condition[]): NamedCondition[] {
  return conditions
    .map(({ operator, key, values }) => ({
      key: nameOf(context, /:(sub|aud)$/.exec(key)?.[1] ?? key),
      operator,
      ...((MATCHING.test(operator) || NOT_MATCHING.test(operator)) && { matches: MATCHING.test(operator) }),
      values: values.map((value) => (isExternalId(operator, key, value) ? SENSITIVE : nameOf(context, value))),
    }))
    .sort((a, b) => `${a.key} ${a.operator}`.localeCompare(`${b.key} ${b.operator}`, "en"));
}
