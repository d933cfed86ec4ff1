/** The parts of a statement as a plan may show them: a name that it may not show is `null`, and an external id is hidden. */
import type { Name, NamedCondition, NamePattern, Principal } from "../core/permission-change.ts";
import { isAwsAccount, UNKNOWN_ACCOUNT } from "../core/places.ts";
import type { RuleContext } from "../core/rule.ts";
import { isExternalId, SENSITIVE } from "../core/sensitive.ts";
import { shortName } from "./arn.ts";
import type { Condition } from "./document.ts";
import type { Range } from "./regions.ts";
import { shortForm } from "./short-names.ts";

export interface Names extends Pick<RuleContext, "mayName"> {
  /** The account that goes without saying. */
  readonly account?: string;
  isSensitive?(text: string): boolean;
}

const MATCHING = /^((String|Arn)(Equals|Like)|Bool|IpAddress)$/;
const NOT_MATCHING = /^((String|Arn)Not(Equals|Like)|NotIpAddress)$/;

export function nameOf(context: Names, text: string): Name {
  return context.mayName(text) ? text : null;
}

/** An overlap of patterns is made of their parts, so it may be shown only if each of them may. */
export function namePattern(context: Names, { pattern, except, kept, from }: Range): NamePattern {
  const sources = from ?? [pattern];
  const isSensitive = from?.some((text) => context.isSensitive?.(text) ?? false);
  const mayName = pattern === "*" || sources.every((text) => text === "*" || context.mayName(text));
  return {
    pattern: !mayName ? null : isSensitive ? SENSITIVE : pattern,
    ...(mayName && !isSensitive && shortened(context, pattern)),
    ...(except && { except: except.map((text) => nameOf(context, text)) }),
    ...(kept && { kept: kept.map((text) => namePattern(context, { pattern: text })) }),
  };
}

export function namePrincipal(context: Names, { pattern, except = [], kept = [] }: Range): Principal {
  const others = [...except, ...kept].map((id) => namePrincipal(context, { pattern: id }));
  const but = others.length > 0 && { except: others };
  if (pattern === "*") return { type: "anyone", ...but };
  if (pattern === UNKNOWN_ACCOUNT && !but) return { type: "own-account" };
  if (!context.mayName(shortName(pattern))) return { type: "other", name: null };
  if (isAwsAccount(pattern) || pattern === UNKNOWN_ACCOUNT) return { type: "account", name: pattern, ...but };
  const issuer = /^arn:.*?:oidc-provider\/(.*)$/s.exec(pattern)?.[1];
  if (issuer !== undefined) return { type: "oidc-provider", name: issuer };
  return { type: "other", name: pattern, ...shortened(context, pattern), ...but };
}

function shortened({ account }: Names, text: string): { short?: string } {
  const short = shortForm(text, account);
  return short ? { short } : {};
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
