/**
 * Finds actors that can no longer set a bucket's access. An actor has that right through a managing role, held on the
 * project or in the bucket's own bindings. A project Editor has it only through the bucket's default `projectEditor`
 * binding, so an Editor that applies `predefined_acl = "private"` removes its own right.
 */

import { groupBy, unique } from "../../../../core/collections.ts";
import { type Entry, keyOf, type Scope, type Slot } from "../../../../core/entry.ts";
import { GOOGLE, UNKNOWN_GOOGLE_PROJECT } from "../../../../core/places.ts";
import { defineRule, type RuleContext, type RuleResult, type Write } from "../../../../core/rule.ts";
import { combined } from "../../../../core/rule-results.ts";
import type { State } from "../../../../core/state.ts";
import { hasSymbol } from "../../../../core/symbol.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { all, any, type Tristate, toTristate } from "../../../../policy/tristate.ts";
import { applies, type GoogleActor, googleActors, jobOf } from "../../../aws/iam/actors.ts";
import { isGapBetweenWrites, lockoutSeverity } from "../../../lockouts.ts";
import { objectName } from "../../../naming.ts";
import {
  EDITOR,
  includes,
  inheritedBy,
  isContainer,
  isCustomRole,
  OWNER,
  projectScope,
  SECURITY_ADMIN,
} from "../../iam/roles.ts";
import { bindingParts, bucketEntry, bucketSetting, EDITORS, OWNERS } from "../../model.ts";
import { defaultBindings, LEGACY_ROLES } from "../acl.ts";
import { aclFix } from "./acl-fix.ts";
import { breaksPrevention, breaksUniformAccess, bucketSettingNeeds } from "./bucket-facts.ts";

const IDS = ["bucket-lockout"] as const;
type Id = (typeof IDS)[number];

/** Basic Owner and Editor are not among them: they reach a bucket's policy only through its own bindings. */
const MANAGING_ROLES = ["roles/storage.admin", LEGACY_ROLES.OWNER, SECURITY_ADMIN];

const UNDO =
  "It cannot undo that itself: a project owner would have to, or grant it `roles/storage.admin` on the project.";

function checkBucketLockout(context: RuleContext): RuleResult<Id> {
  const actors = googleActors(context);
  return combined(
    [...bucketsLosingManagers(context)].flatMap(([on, writes]) => {
      const own = actors.filter((actor) => writes.some(({ cause }) => applies(actor, cause)));
      return own.length > 0
        ? own.map((actor) => checkActorKeepsBucket(context, on, writes, actor))
        : [checkActorKeepsBucket(context, on, writes)];
    }),
  );
}

/** The buckets that stay and on which someone loses a role that may manage them, with the writes that take it. */
function bucketsLosingManagers(context: RuleContext): Map<string, Write[]> {
  const refused = new Set(
    context.writes
      .filter(
        ({ slot, after, cause }) =>
          (cause.side === "head" && breaksUniformAccess(context, slot, cause)) ||
          (after && breaksPrevention(context, after)),
      )
      .map(({ cause }) => cause.resource),
  );
  const removals = context.writes.filter(({ after, cause }) => !after && !refused.has(cause.resource));
  const direct = removals.filter(({ slot }) => slot.kind === "bucket-binding" && manages(slot) !== "no");
  const members = googleActors(context).map(({ member }) => member);
  const above = removals.filter(({ slot }) => isContainer(slot.on) && members.includes(bindingParts(slot).member));
  const byBucket = groupBy(direct, ({ slot }) => slot.on);
  const others = above.length > 0 ? context.after.within({ kind: "bucket", place: GOOGLE, item: [] }) : [];
  const stays = (on: string) => context.after.get(bucketEntry(on)) || !context.before.get(bucketEntry(on));
  return new Map(
    unique([...byBucket.keys(), ...others.map(({ on }) => on)])
      .filter(stays)
      .map((on) => [on, [...(byBucket.get(on) ?? []), ...above]]),
  );
}

function projectOf(context: RuleContext, on: string, writes: readonly Write[]): string {
  const resource = (context.declarer(bucketEntry(on)) ?? writes[0]?.cause)?.resource;
  const project = context.before.get(bucketSetting(on, "projectId"))?.value ?? resource?.fields.project;
  return typeof project === "string" ? project : (resource?.destination.googleProject ?? UNKNOWN_GOOGLE_PROJECT);
}

function manages(slot: Slot): Tristate {
  const { role, condition } = bindingParts(slot);
  if (MANAGING_ROLES.includes(role)) return condition ? "maybe" : "yes";
  return isCustomRole(role) || hasSymbol(role) ? "maybe" : "no";
}

/** A bucket that does not exist yet starts with the defaults, which are how its creator reaches it. */
function bindingsOn(state: State, on: string): Entry[] {
  const found = state.within({ kind: "bucket-binding", place: GOOGLE, on, item: [] });
  return found.length > 0 || state.get(bucketEntry(on)) ? found : defaultBindings(on, false);
}

/** With no actor known, the project's editors stand in for it. */
function checkActorKeepsBucket(
  context: RuleContext,
  on: string,
  writes: readonly Write[],
  actor?: GoogleActor,
): RuleResult<Id> {
  const inherited = actor && inheritedBy(context, actor, projectOf(context, on, writes));
  const isActor = (state: State, member: string): Tristate => {
    if (!actor || !inherited) return toTristate(member === EDITORS);
    if (member === EDITORS || member === OWNERS)
      return toTristate(inherited.holds(state, member === EDITORS ? EDITOR : OWNER));
    return includes(member, actor.member);
  };
  const route = (state: State, slot: Slot) => all([manages(slot), isActor(state, bindingParts(slot).member)]);
  const can = (state: State) =>
    any([
      toTristate(MANAGING_ROLES.some((role) => inherited?.holds(state, role))),
      ...bindingsOn(state, on).map((slot) => route(state, slot)),
    ]);
  const start = can(context.before);
  const worse = (state: State) => (start === "yes" ? can(state) !== "yes" : start === "maybe" && can(state) === "no");
  const trigger =
    writes.find(({ slot }) => slot.on === on && route(context.before, slot) === start) ??
    writes.find(({ slot }) => slot.on !== on);
  if (!trigger) return {};
  const gap = actor && isGapBetweenWrites(context, trigger) && context.midway.get(bucketEntry(on));
  const moment = [context.after, context.applied, ...(gap ? [context.midway] : [])].find(worse);
  if (!moment) return {};

  const { cause } = trigger;
  const subject = `${keyOf(bucketEntry(on))} ${actor?.member ?? EDITORS}`;
  const bucket = objectName(context, bucketEntry(on));
  const left = bindingsOn(moment, on).filter((slot) => route(moment, slot) === "maybe");
  if (left.some(({ item }) => hasSymbol(item))) {
    const reason = `Whether ${actor?.name ?? "the project's editors"} can still manage ${bucket} depends on ${context.phrase(left)}. Give its variables values to check it.`;
    return { undecided: [{ subject, cause, reason }] };
  }

  const isMidway = moment === context.midway;
  const certain = start === "yes" && left.length === 0 && !isMidway;
  const who = actor ? `${actor.name}, ${jobOf(actor)},` : `The project's editors (${code("project-editors")})`;
  const fix = aclFix(context, trigger, actor && context.mayName(actor.id) ? actor : undefined);
  const sentences = [
    `The change removes ${context.phrase([trigger.slot])}${isMidway ? " before its replacement is in place" : ""}.`,
    left.length > 0
      ? `That leaves ${context.phrase(left)}, which Latchkey cannot tell is enough.`
      : `Setting a bucket's access takes ${MANAGING_ROLES.slice(0, 2).map(code).join(" or ")}, and a basic project role has it only through the bucket's own bindings.`,
    actor ? UNDO : "If an editor applies this, only a project owner can undo it.",
    isMidway ? "Add the new grant in one change and remove the old in the next." : fix.advice,
  ];
  return {
    assumptions:
      actor && !inherited?.known
        ? [
            `${capitalise(actor.name)} is taken to be a project Editor and nothing more; list its roles under \`projectRoles\`.`,
          ]
        : [],
    violations: [
      {
        rule: "bucket-lockout",
        subject,
        cause,
        severity: lockoutSeverity(cause, certain && inherited?.known === true),
        title: `${capitalise(who)} ${certain ? "can no longer" : "may no longer be able to"} manage access to ${bucket}`,
        detail: sentences.join(" "),
        remedy: isMidway ? undefined : fix.remedy,
      },
    ],
  };
}

function bucketNeeds(context: RuleContext): Scope[] {
  const hasActor = googleActors(context).length > 0;
  return [...bucketsLosingManagers(context)].flatMap(([on, writes]): Scope[] => [
    { kind: "bucket-binding", place: GOOGLE, on, item: [] },
    ...(hasActor ? [projectScope(projectOf(context, on, writes))] : []),
  ]);
}

export const bucketLockoutRule = defineRule({
  ids: IDS,
  aboutActors: true,
  needs: (context) => [...bucketSettingNeeds(context), ...bucketNeeds(context)],
  check: checkBucketLockout,
});
