import { lastWrites } from "../../../../core/declared.ts";
import { keyOf, objectKey, type Scope, type Slot } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation } from "../../../../core/rule.ts";
import { capitalise, code, listOf } from "../../../../core/text.ts";
import { shortName } from "../../../../policy/arn.ts";
import type { Policy } from "../../../../policy/document.ts";
import { evaluate } from "../../../../policy/evaluate.ts";
import { isAwsManaged } from "../../../../policy/managed.ts";
import { acceptedWrites, policyOf } from "../../../documents.ts";
import { describe } from "../../../entries.ts";
import { named, objectName } from "../../../naming.ts";
import { awsActors } from "../actors.ts";
import {
  type AffectedPrincipal,
  type AttachedPolicy,
  affectedPrincipals,
  attachmentScope,
  policiesOf,
  principalsOf,
  writeTo,
} from "../attached-policies.ts";
import { documentSlot, objectSlot } from "../model.ts";
import { confers, ESCALATION, gives, POWERS, powerOf } from "../powers.ts";

const IDS = ["administrator"] as const;
type Id = (typeof IDS)[number];

const ADVICE = "Unless that is meant, grant only the actions and resources that the job needs.";

function checkAdministrator(context: RuleContext): RuleResult<Id> {
  return {
    violations: [
      ...affectedPrincipals(context).flatMap((reached) => checkPrincipal(context, reached)),
      ...unheldPolicies(context),
    ],
  };
}

function checkPrincipal(context: RuleContext, { principal, writes }: AffectedPrincipal): Violation<Id>[] {
  const rights = policiesOf(context.after, principal);
  const power = powerOf(rights);
  if (!power) return [];
  const before = powerOf(policiesOf(context.before, principal));
  if (before && POWERS.indexOf(before) <= POWERS.indexOf(power)) return [];
  const sources = rights.grants.filter(({ policy }) => gives(policy, power));
  const { cause } = writeTo(writes, sources) ?? writes[0];
  const through = listOf(sources.map((source) => sourceName(context, principal, source)));
  const members = context.after
    .within({ kind: "membership", place: principal.place, on: principal.on, item: [] })
    .map(({ item }) => objectName(context, objectSlot(principal.place, `user/${item[0]}`)));
  // Where it held those policies already, a deny or a boundary was in their way.
  const lifted = writeTo(writes, sources) ? "" : ", and what limited it no longer does";
  const isActor = awsActors(context).some((actor) => objectKey(actor.principal) === objectKey(principal));
  const isSpelledOut = sources.some(({ policy }) => policy?.statements.some((s) => !s.notActions && confers(s, power)));
  const allows = isSpelledOut ? power.allows : "every action that `NotAction` does not name, IAM's among them, on `*`";
  return [
    {
      rule: "administrator",
      subject: `${objectKey(principal)} ${power.action}`,
      cause,
      severity: isActor ? power.forActor : undefined,
      title: `${capitalise(objectName(context, principal))} ${power.becomes} through ${through}`,
      detail: `That allows ${allows}${members.length > 0 ? `, to ${listOf(members)}` : ""}${lifted}. ${ADVICE}`,
    },
  ];
}

function sourceName(context: RuleContext, principal: Slot, { entry, arn }: AttachedPolicy): string {
  const name = named(context, arn ? shortName(arn) : (entry.item[0] ?? ""), "a policy");
  const policy = !arn && context.mayName(entry.item[0] ?? "") ? `inline policy ${name}` : name;
  return objectKey(entry) === objectKey(principal) ? policy : `${policy} of ${objectName(context, entry)}`;
}

/** Offline, a policy that already exists may be attached where the manifests do not say. */
function unheldPolicies(context: RuleContext): Violation<Id>[] {
  const [everything] = POWERS;
  const isFull = (policy: Policy | undefined) =>
    gives(policy, everything) && evaluate({ policies: [policy], boundaries: [] }, ESCALATION) !== "no";
  return lastWrites(acceptedWrites(context)).flatMap((write): Violation<Id>[] => {
    const { slot, cause } = write;
    if (slot.kind !== "policy-document") return [];
    const [before, after] = [context.before.get(slot), context.after.get(slot)].map(
      (entry) => entry && policyOf(entry),
    );
    if (!isFull(after) || isFull(before) || principalsOf(context, write).length > 0) return [];
    return [
      {
        rule: "administrator",
        subject: keyOf(slot),
        cause,
        severity: before && !context.isLive(attachmentScope(write)) ? "warning" : "note",
        title: `${capitalise(describe(slot).object)} makes whoever holds it administrator of the account`,
        detail: `It allows ${code("*")} on ${code("*")}, and nothing known is attached to it. ${ADVICE}`,
      },
    ];
  });
}

/** Who holds an edited policy, and what a newly attached one allows. */
export function policyNeeds({ writes }: RuleContext): Scope[] {
  return writes.flatMap((write) => {
    const { slot, before, after } = write;
    if (slot.kind === "policy-document" && before) return [attachmentScope(write)];
    const [arn = ""] = slot.item;
    return (slot.kind === "attachment" && after && !isAwsManaged(arn) && documentSlot(slot.place, arn)) || [];
  });
}

export const administratorRule = defineRule({
  ids: IDS,
  needs: policyNeeds,
  check: checkAdministrator,
});
