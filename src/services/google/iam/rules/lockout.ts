import { groupBy } from "../../../../core/collections.ts";
import { type Entry, objectKey, type Scope, type Slot, splitObject } from "../../../../core/entry.ts";
import { defineRule, type RuleContext, type RuleResult, type Write } from "../../../../core/rule.ts";
import { combined } from "../../../../core/rule-results.ts";
import type { State } from "../../../../core/state.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { all, any, type Tristate, toTristate } from "../../../../policy/tristate.ts";
import { applies, type GoogleActor, googleActors, jobOf } from "../../../aws/iam/actors.ts";
import { isGapBetweenWrites, lockoutSeverity } from "../../../lockouts.ts";
import { objectName } from "../../../naming.ts";
import { bindingParts } from "../../model.ts";
import { EDITOR, includes, inheritedBy, isContainer, isCustomRole, OWNER, SECURITY_ADMIN } from "../roles.ts";

const IDS = ["google-iam-lockout"] as const;
type Id = (typeof IDS)[number];

const CONTAINER_ADMIN = /^roles\/resourcemanager\.(projectIam|folderIam|folder|organization)Admin$/;
/** A service's own administrator role sets the policies of its resources. */
const SERVICE_ADMIN = /^roles\/(\w+\.(admin|dataOwner|repoAdmin)|iam\.serviceAccountAdmin)$/;

function checkGoogleIamLockout(context: RuleContext): RuleResult<Id> {
  const writes = context.writes.filter(({ slot }) => slot.kind === "google-binding");
  return combined(
    googleActors(context).flatMap((actor) => {
      const own = writes.filter(({ cause }) => applies(actor, cause));
      return [...groupBy(own, ({ slot }) => slot.on).values()].map((group) =>
        checkActorCanSetPolicy(context, actor, group),
      );
    }),
  );
}

function setsPolicy(slot: Slot): Tristate {
  const { role, condition } = bindingParts(slot);
  const admin = isContainer(slot.on) ? CONTAINER_ADMIN : SERVICE_ADMIN;
  if (role === OWNER || role === SECURITY_ADMIN || admin.test(role)) return condition ? "maybe" : "yes";
  return isCustomRole(role) || hasSymbol(role) ? "maybe" : "no";
}

function checkActorCanSetPolicy(
  context: RuleContext,
  actor: GoogleActor,
  writes: readonly [Write, ...Write[]],
): RuleResult<Id> {
  const [{ slot: target, cause: firstCause }] = writes;
  const scope = { ...target, item: [] };
  const [type, name] = splitObject(target.on);
  const inherited = inheritedBy(
    context,
    actor,
    type === "project" ? name : firstCause.resource.destination.googleProject,
  );
  const held = (state: State) => state.within(scope).filter((entry) => bindingParts(entry).member === actor.member);
  const route = (slot: Slot) => all([setsPolicy(slot), includes(bindingParts(slot).member, actor.member)]);
  const routes = (state: State) => state.within(scope).filter((entry) => route(entry) !== "no");
  const fromAbove = [OWNER, SECURITY_ADMIN, "roles/resourcemanager.projectIamAdmin"].concat(
    held(context.before).flatMap((entry) => (setsPolicy(entry) === "yes" ? [bindingParts(entry).role] : [])),
    ["folderAdmin", "organizationAdmin"].map((role) => `roles/resourcemanager.${role}`),
  );
  const can = (state: State) =>
    any([toTristate(fromAbove.some((role) => inherited.holds(state, role))), ...routes(state).map(route)]);

  // Offline, a first whole policy replaces bindings that nobody declared, the actor's among them.
  const overwrite = writes.find(({ cause }) => /^policy_?data$/i.test(cause.field ?? ""));
  const unseen = isContainer(target.on) && !context.isLive(scope) && context.before.within(scope).length === 0;
  const removals = writes.filter(({ after }) => !after);
  const isLastBasicRole = ({ slot }: Write) =>
    bindingParts(slot).role === EDITOR &&
    bindingParts(slot).member === actor.member &&
    held(context.after).length === 0;
  const sure = removals.find(({ slot }) => route(slot) === "yes");
  const trigger =
    sure ??
    removals.find((write) => route(write.slot) === "maybe" && bindingParts(write.slot).member === actor.member) ??
    removals.find(isLastBasicRole) ??
    (unseen ? overwrite : undefined);
  if (!trigger) return {};
  const moments = [
    context.after,
    context.applied,
    ...(sure && isGapBetweenWrites(context, sure) ? [context.midway] : []),
  ];
  const moment = moments.find((state) => can(state) === "no" || (can(state) === "maybe" && (sure || trigger.after)));
  if (!moment) return {};

  const { cause } = trigger;
  const subject = `${objectKey(target)} ${actor.member}`;
  const object = objectName(context, trigger.slot);
  const left: Entry[] = routes(moment);
  if (left.some(({ item }) => hasSymbol(item))) {
    const reason = `Whether ${actor.name} can still set the IAM policy of ${object} depends on ${context.phrase(left)}. Give its variables values to check it.`;
    return { undecided: [{ subject, cause, reason }] };
  }
  const isMidway = moment === context.midway;
  const certain = sure !== undefined && left.length === 0 && !isMidway;
  const why = trigger.after
    ? "This policy replaces every binding there, and gives the actor no role that can set it."
    : `The change removes ${context.phrase([trigger.slot])}${isMidway ? " before its replacement is in place" : ""}.`;
  const remainder =
    left.length > 0 ? ` That leaves ${context.phrase(left)}, which Latchkey cannot tell is enough.` : "";
  return {
    assumptions: inherited.known
      ? []
      : [`${capitalise(actor.name)} is taken to inherit no role; list any under \`projectRoles\`.`],
    violations: [
      {
        rule: "google-iam-lockout",
        subject,
        cause,
        severity: lockoutSeverity(cause, certain && inherited.known),
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, ${certain ? "can no longer" : "may no longer be able to"} set the IAM policy of ${object}`,
        detail: `${why}${remainder} Only another administrator of it, or of what contains it, can undo that. Keep a role such as ${code(isContainer(target.on) ? "roles/resourcemanager.projectIamAdmin" : SECURITY_ADMIN)} for the actor, or have another identity apply this.`,
      },
    ],
  };
}

/** Each whole policy that loses a binding. */
function policyNeeds(context: RuleContext): Scope[] {
  if (googleActors(context).length === 0) return [];
  const removals = context.writes.filter(({ slot, after }) => !after && slot.kind === "google-binding");
  return removals.map(({ slot }) => ({ ...slot, item: [] }));
}

export const googleIamLockoutRule = defineRule({
  ids: IDS,
  aboutActors: true,
  needs: policyNeeds,
  check: checkGoogleIamLockout,
});
