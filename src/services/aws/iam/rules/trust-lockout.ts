import { unique } from "../../../../core/collections.ts";
import { type Entry, keyOf, objectKey, type Slot } from "../../../../core/entry.ts";
import type { Rule, RuleContext, RuleResult, Violation } from "../../../../core/rule.ts";
import type { State } from "../../../../core/state.ts";
import { hasSymbol, lowerCase } from "../../../../core/symbol.ts";
import { capitalise, listOf } from "../../../../core/text.ts";
import { assumeRoleGrants, describeEntrant } from "../../../../plan/permissions/entrants.ts";
import { issuerOf } from "../../../../policy/audience.ts";
import { isMatch, patternsOf } from "../../../../policy/conditions.ts";
import { type Condition, canonicalStatement, type Statement } from "../../../../policy/document.ts";
import { mayBeSame } from "../../../../policy/incomparable.ts";
import { covers, granted, grants, type Permit, shared } from "../../../../policy/permit.ts";
import { any, type Truth } from "../../../../policy/truth.ts";
import { contains, mayOverlap } from "../../../../policy/wildcard.ts";
import { isRefused, policyOf } from "../../../documents.ts";
import { lockoutSeverity } from "../../../lockouts.ts";
import { type AwsActor, awsActors, jobOf } from "../actors.ts";
import { objectOfArn, objectSlot, providerObject } from "../model.ts";

/** What AWS's own tools ask their issuer for. */
const USUAL_AUDIENCE = "sts.amazonaws.com";

export function trustSlot({ principal }: AwsActor): Slot {
  return { ...principal, kind: "trust" };
}

/** Nothing tells which of its ways in the actor's pipeline uses, so losing all is certain and losing one is possible. */
export function checkTrustLockout(context: RuleContext): RuleResult {
  return { violations: awsActors(context).flatMap((actor) => judge(context, actor)) };
}

function judge(context: RuleContext, actor: AwsActor): Violation[] {
  const slot = trustSlot(actor);
  const [before, after] = [context.before.get(slot), context.after.get(slot)];
  if (!before || !after || isRefused(after) || policyOf(after).opaque.length > 0) return [];
  const ways = waysIn(context.before, before);
  const { statements } = policyOf(after);
  const standing = new Set(policyOf(before).statements.map(canonicalStatement));
  const denies = statements.filter((s) => s.effect === "Deny" && !standing.has(canonicalStatement(s)));
  const replacements = waysIn(context.after, after).filter((way) => !grants(policyOf(before).statements, way));
  const fates = ways.map((way): Truth => {
    if (isUnreachable(context, slot.place, way)) return "no";
    return replacements.some((other) => mayBeSame(way, other)) ? "yes" : stillAdmits(statements, denies, way);
  });
  const lost = ways.filter((_, index) => fates[index] !== "yes");
  const objects = new Set(lost.flatMap((way) => trustedObject(slot.place, way) ?? []).map(objectKey));
  const culprit =
    context.writes.find((write) => keyOf(write.slot) === keyOf(slot)) ??
    context.writes.find((write) => !write.after && objects.has(objectKey(write.slot)));
  if (lost.length === 0 || !culprit) return [];

  const certain = any(fates) === "no";
  const who = listOf(unique(lost.map((way) => describeEntrant(context, way))), 3);
  const verb = fates.includes("no") ? "no longer admits" : "admits less of";
  return [
    {
      rule: "trust-lockout",
      subject: `${objectKey(slot)} ${unique(lost.map(({ principal }) => principal.pattern)).sort()}`,
      cause: culprit.cause,
      severity: lockoutSeverity(culprit.cause, certain),
      title: `${capitalise(actor.name)}, ${jobOf(actor)}, ${verb} ${who}`,
      detail: `${certain ? "Nothing that could assume the role before still can, so this" : "If that is how the pipeline assumes the role, this"} apply succeeds and the next cannot start. Another administrator of the account would have to undo the change to ${context.phrase([culprit.slot])}. Admit the new caller beside the old, and remove the old once the pipeline has switched.`,
    },
  ];
}

/** A token always has an audience, so one that the policy leaves open is filled in from the provider. */
function waysIn(state: State, trust: Entry): Permit[] {
  return assumeRoleGrants(granted(policyOf(trust).statements)).flatMap((way) => {
    const issuer = issuerOf(way);
    if (!issuer || audienceOf(way)) return [way];
    const listed = audiences(state, trust.place, issuer);
    return (listed.length === 0 || listed.includes(USUAL_AUDIENCE) ? [USUAL_AUDIENCE] : listed).map((audience) => ({
      ...way,
      conditions: [...way.conditions, { operator: "StringEquals", key: `${issuer}:aud`, values: [audience] }],
    }));
  });
}

function audienceOf({ conditions }: Permit): Condition | undefined {
  return conditions.find((condition) => isMatch(condition) && lowerCase(condition.key).endsWith(":aud"));
}

function audiences(state: State, place: string, issuer: string): string[] {
  return state
    .within({ kind: "audience", place, on: providerObject(issuer), item: [] })
    .map(({ item }) => item[0] ?? "");
}

function trustedObject(place: string, { principal }: Permit): Slot | undefined {
  const object = objectOfArn(principal.pattern);
  return object && (object.account === place || hasSymbol(place)) ? objectSlot(place, object.on) : undefined;
}

/** The change deletes the trusted role or provider, or the audience that its tokens carry. */
function isUnreachable({ before, after }: RuleContext, place: string, way: Permit): boolean {
  const [object, issuer, audience] = [trustedObject(place, way), issuerOf(way), audienceOf(way)];
  if (object && before.get(object) && !after.get(object)) return true;
  if (!issuer || !audience) return false;
  const takes = (state: State, test: typeof contains) =>
    audiences(state, place, issuer).some((id) => patternsOf(audience).some((pattern) => test(pattern, id)));
  return takes(before, contains) && !takes(after, mayOverlap);
}

function stillAdmits(statements: readonly Statement[], newDenies: readonly Statement[], way: Permit): Truth {
  const touches = (statement: Statement) => shared(statement, way).some(({ conditions }) => isSatisfiable(conditions));
  if (newDenies.some((deny) => covers(deny, way))) return "no";
  if (grants(statements, way)) return newDenies.some(touches) ? "maybe" : "yes";
  return statements.some((statement) => statement.effect === "Allow" && touches(statement)) ? "maybe" : "no";
}

function isSatisfiable(conditions: readonly Condition[]): boolean {
  const demands = conditions.filter(isMatch);
  const agree = (a: Condition, b: Condition) =>
    lowerCase(a.key) !== lowerCase(b.key) || patternsOf(a).some((x) => patternsOf(b).some((y) => mayOverlap(x, y)));
  return demands.every((a) => demands.every((b) => agree(a, b)));
}

export const trustLockoutRule: Rule = {
  ids: ["trust-lockout"],
  aboutActors: true,
  needs: () => [],
  check: checkTrustLockout,
};
