/**
 * Finds actors that take away their own IAM rights. Each of `ABILITIES` is evaluated with the actor's policies before
 * the change, then after it, after the first apply, and midway through that apply. For example, replacing the actor's
 * only `iam:*` attachment can detach the old policy first, and the actor may then not attach the new one.
 */

import { unique, uniqueBy } from "../../../../core/collections.ts";
import { keyOf, objectKey, type Scope, type Slot, splitObject } from "../../../../core/entry.ts";
import { asList } from "../../../../core/json.ts";
import {
  defineRule,
  type RuleContext,
  type RuleResult,
  type Undecided,
  type Violation,
  type Write,
} from "../../../../core/rule.ts";
import { combined } from "../../../../core/rule-results.ts";
import type { State } from "../../../../core/state.ts";
import { isSymbol } from "../../../../core/symbol.ts";
import { capitalise, code, listOf } from "../../../../core/text.ts";
import { shortName } from "../../../../policy/arn.ts";
import { evaluate, type Identity, matchesRequest, type Request } from "../../../../policy/evaluate.ts";
import { ADMINISTRATOR, isAwsManaged } from "../../../../policy/managed.ts";
import { any, type Tristate } from "../../../../policy/tristate.ts";
import { isRefused } from "../../../documents.ts";
import { lockoutSeverity } from "../../../lockouts.ts";
import { named } from "../../../naming.ts";
import { type AwsActor, awsActors, jobOf } from "../actors.ts";
import {
  type AttachedPolicy,
  identityOf,
  membershipScopes,
  type PrincipalPolicies,
  policiesOf,
  policyScopes,
  writeTo,
} from "../attached-policies.ts";
import { documentSlot } from "../model.ts";
import { policyNeeds } from "./administrator.ts";

const IDS = ["iam-lockout"] as const;
type Id = (typeof IDS)[number];

const MANAGING_ACTIONS = [
  ...["Role", "User", "Group"].flatMap((type) => [`iam:Put${type}Policy`, `iam:Attach${type}Policy`]),
  "iam:CreatePolicyVersion",
  "iam:UpdateAssumeRolePolicy",
];

const UNDO = "Only another administrator of the account, or its root user, can undo that.";

/** Something that an actor can do if any one of the requests is allowed. */
interface Ability {
  readonly what: string;
  readonly requests: (actor: AwsActor, rights: PrincipalPolicies) => Request[];
}

const ABILITIES: readonly Ability[] = [
  { what: "manage IAM", requests: ({ arn }) => MANAGING_ACTIONS.map((action) => ({ caller: arn, action })) },
  { what: "change its own IAM rights", requests: selfRepairs },
];

function selfRepairs({ arn: caller, principal }: AwsActor, { grants }: PrincipalPolicies): Request[] {
  const type = capitalise(principal.kind);
  const editable = grants.flatMap(({ arn }) => (arn && !isAwsManaged(arn) ? [arn] : []));
  return [
    { caller, action: `iam:Put${type}Policy`, resource: caller },
    { caller, action: `iam:Attach${type}Policy`, resource: caller },
    ...editable.map((resource) => ({ caller, action: "iam:CreatePolicyVersion", resource })),
  ];
}

export function checkIamLockout(context: RuleContext): RuleResult<Id> {
  return combined(awsActors(context).map((actor) => checkActorKeepsRights(context, actor)));
}

/** The writes that change the actor's policies, or delete it. */
export function writesToActor(context: RuleContext, { principal }: AwsActor): Write[] {
  const holdings = [context.before, context.after].flatMap((state) => allPolicies(policiesOf(state, principal)));
  // Until a group that the actor joins has been read, it seems to hold nothing.
  const memberships = membershipScopes(principal).flatMap((scope) => context.after.within(scope));
  const keys = new Set([principal, ...memberships, ...holdings.flatMap(({ slots }) => slots)].map(keyOf));
  return context.writes.filter(({ slot }) => keys.has(keyOf(slot)));
}

function allPolicies({ grants, boundaries }: PrincipalPolicies): AttachedPolicy[] {
  return [...grants, ...boundaries];
}

function checkActorKeepsRights(context: RuleContext, actor: AwsActor): RuleResult<Id> {
  const writes = writesToActor(context, actor);
  if (writes.length === 0 || writes.some(({ after }) => isRefused(after))) return {};
  const deletion = writes.find(({ slot, after }) => !after && keyOf(slot) === keyOf(actor.principal));
  if (deletion) return { violations: [deletionViolation(context, actor, deletion)] };
  for (const ability of ABILITIES) {
    const violation = lossOf(context, actor, ability, writes);
    if (violation) return { violations: [violation] };
  }
  return { undecided: [...unreadRemovals(context, actor, writes), ...unreadAdditions(context, actor)] };
}

function deletionViolation(context: RuleContext, actor: AwsActor, { cause }: Write): Violation<Id> {
  return {
    rule: "iam-lockout",
    subject: `${objectKey(actor.principal)} deleted`,
    cause,
    title: `${capitalise(actor.name)}, ${jobOf(actor)}, is deleted${context.after.get(actor.principal) ? " to be replaced" : ""}`,
    detail: `The apply loses its credentials part of the way through. ${UNDO} Create the new identity first and switch to it, then delete this one in a later change.`,
  };
}

function lossOf(
  context: RuleContext,
  actor: AwsActor,
  ability: Ability,
  writes: readonly Write[],
): Violation<Id> | undefined {
  const { principal } = actor;
  const before = policiesOf(context.before, principal);
  const can = (rights: PrincipalPolicies, identity = identityOf(rights)) =>
    any(ability.requests(actor, rights).map((request) => evaluate(identity, request)));
  const complete = policyScopes(context.before, principal).every((scope) => context.isLive(scope));
  // An actor that no known policy lets manage IAM has that right from elsewhere, so only a deny or a boundary takes it.
  const assumed = can(before) !== "yes" && !complete && !mayManage(actor, before);
  const widened = (identity: Identity) => ({ ...identity, policies: [...identity.policies, ADMINISTRATOR] });
  const at = (state: State): Tristate => {
    const rights = policiesOf(state, principal);
    return can(rights, assumed ? widened(identityOf(rights)) : identityOf(rights));
  };
  const start = at(context.before);
  const worse = (state: State) => (start === "yes" ? at(state) !== "yes" : start === "maybe" && at(state) === "no");
  const moment = [context.after, context.applied, context.midway].find(worse);
  if (!moment) return undefined;

  const requests = ability.requests(actor, before);
  const saying = (rights: PrincipalPolicies, effect: "Allow" | "Deny") =>
    allPolicies(rights).filter(
      ({ policy }) => !policy || requests.some((r) => matchesRequest(policy, effect, r) !== "no"),
    );
  const then = policiesOf(moment, principal);
  const trigger =
    writeTo(writes, saying(before, "Allow")) ?? writeTo(writes, [...saying(then, "Deny"), ...then.boundaries]);
  if (!trigger) return undefined;

  const isMidway = moment === context.midway;
  const known = complete || context.declarer(principal) !== undefined;
  const racing =
    isMidway && !writes.some((w) => w.after && w.cause.resource.address === trigger.cause.resource.address);
  const certain = start === "yes" && at(moment) === "no" && known && !assumed && !racing;
  const verb = certain ? "can no longer" : "may no longer be able to";
  return {
    rule: "iam-lockout",
    subject: `${objectKey(principal)} ${ability.what}${isStrippedByDeletion(context, trigger) ? " on deletion" : ""}`,
    cause: trigger.cause,
    severity: lockoutSeverity(trigger.cause, certain),
    title: `${capitalise(actor.name)}, ${jobOf(actor)}, ${verb} ${ability.what}${isMidway ? " part of the way through the apply" : ""}`,
    detail: isMidway
      ? `${capitalise(context.phrase([trigger.slot]))} ${racing ? "can go" : "goes"} before its replacement is in place, and then the actor may not add that. ${UNDO} Add the new grant in one change and remove the old in the next.`
      : `After the change to ${context.phrase([trigger.slot])}, ${whatIsLeft(context, at(moment), then, known)} ${UNDO} ${adviceFor(context, before, then, requests)}, or have another identity apply this.`,
  };
}

/**
 * Whether destroying an account-wide attachment takes a policy that another resource gives. In base the two fight over
 * it, which is a lockout too, and must not make this one pass for an existing problem.
 */
function isStrippedByDeletion(context: RuleContext, { slot, cause: { side, resource } }: Write): boolean {
  const [type, name] = splitObject(slot.on);
  const isAccountWide =
    resource.type === "aws_iam_policy_attachment" && !asList(resource.fields[`${type}s`]).includes(name);
  return side === "base" && isAccountWide && context.declarer(slot)?.side === "head";
}

/** Names only actions that the actor had. Another allow helps only where no deny or boundary stands in its way. */
function adviceFor(
  context: RuleContext,
  before: PrincipalPolicies,
  rights: PrincipalPolicies,
  requests: readonly Request[],
): string {
  const held = requests.filter((request) => evaluate(identityOf(before), request) !== "no");
  const lost = held.length > 0 ? held : requests;
  const stated = ({ policy }: AttachedPolicy, effect: "Allow" | "Deny") =>
    lost.filter((request) => !policy || matchesRequest(policy, effect, request) !== "no");
  const names = (some: readonly Request[]) => listOf(unique(some.map(({ action }) => code(action))).slice(0, 2));
  const denying = allPolicies(rights).find((holding) => holding.policy && stated(holding, "Deny").length > 0);
  // AWS's own policies cannot be edited.
  if (denying?.arn && isAwsManaged(denying.arn))
    return `Keep ${named(context, shortName(denying.arn), "the policy that denies it")} off it`;
  if (denying) return `Leave ${names(stated(denying, "Deny"))} out of the deny`;
  if (rights.boundaries.some((boundary) => stated(boundary, "Allow").length === 0))
    return `Allow ${names(lost)} in its boundary too`;
  return `Keep a statement that allows it ${names(lost)}`;
}

function mayManage({ arn: caller }: AwsActor, { grants }: PrincipalPolicies): boolean {
  return grants.some(
    ({ policy }) =>
      policy && MANAGING_ACTIONS.some((action) => matchesRequest(policy, "Allow", { caller, action }) !== "no"),
  );
}

function whatIsLeft(context: RuleContext, left: Tristate, rights: PrincipalPolicies, known: boolean): string {
  if (left === "no")
    return `${known ? "its policies" : "the policies that these manifests give it"} do not allow that.`;
  const unread = allPolicies(rights).flatMap(({ policy, arn = "" }) => (policy ? [] : [shortName(arn)]));
  if (unread.length === 0) return "that depends on a condition or a value that Latchkey cannot decide.";
  return `that depends on ${listOf(unread.map((name) => named(context, name, "a policy")))}, which Latchkey has not read.`;
}

/** A policy that was not read may have been the one that let the actor manage IAM. */
function unreadRemovals(context: RuleContext, actor: AwsActor, writes: readonly Write[]): Undecided[] {
  const after = policiesOf(context.after, actor.principal);
  if (selfRepairs(actor, after).some((request) => evaluate(identityOf(after), request) === "yes")) return [];
  return policiesOf(context.before, actor.principal).grants.flatMap(({ entry, policy }) => {
    const removal = policy || context.after.get(entry) ? undefined : writes.find((w) => keyOf(w.slot) === keyOf(entry));
    if (!removal) return [];
    const reason = `Whether ${actor.name} can still manage IAM depends on ${context.phrase([entry])}, whose document was not read. Plan with credentials to check it.`;
    return [{ subject: `${keyOf(entry)} unread`, cause: removal.cause, reason }];
  });
}

/** Any policy that the actor gains may hold a deny. What is presumed of AWS's own counts only where nothing is read. */
function unreadAdditions(context: RuleContext, actor: AwsActor): Undecided[] {
  const { principal } = actor;
  const gained = (slot: Slot) => context.writes.find((write) => write.after && keyOf(write.slot) === keyOf(slot));
  const policies = allPolicies(policiesOf(context.after, principal)).flatMap(({ entry, document, policy, slots }) => {
    const isKnown = document || context.isLive(slots[0] ?? entry) || (policy && !context.isLive(entry));
    return isKnown ? [] : slots;
  });
  const groups = membershipScopes(principal)
    .flatMap((scope) => context.after.within(scope))
    .filter((membership) => {
      const held = policyScopes(context.after, principal).filter(({ on }) => on === membership.on);
      return context.isLive(membership) && !held.every((scope) => context.isLive(scope));
    });
  return [...policies, ...groups].flatMap((slot) => {
    const write = gained(slot);
    // No credentials can read a policy whose ARN is unknown, and the comparison of permissions lists it.
    if (!write || (slot.kind === "attachment" && isSymbol(slot.item[0]))) return [];
    const reason = `${capitalise(context.phrase([slot]))} may deny ${actor.name} its IAM rights, and the policy was not read. Plan with credentials that can read it.`;
    return [{ subject: `${keyOf(slot)} unread`, cause: write.cause, reason }];
  });
}

/**
 * What must be read to know an actor's rights. Each managed policy costs two calls, so they are not read for a change
 * that only edits documents, none of them the actor's. Whether the actor may make that change is then left open.
 */
export function rightsNeeds(context: RuleContext, actor: AwsActor): Scope[] {
  const { principal } = actor;
  const altered = writesToActor(context, actor).length > 0;
  const documents = [context.before, context.after].flatMap((state) => {
    const { grants, boundaries } = policiesOf(state, principal);
    // AWS adds and edits policies, so what is presumed of one is not relied on when the actor's own rights change.
    const unread = [...grants, ...boundaries].filter(({ document, policy }) => altered || document || !policy);
    return unread.flatMap(({ arn }) => (arn && documentSlot(principal.place, arn)) || []);
  });
  const holdings = [context.before, context.after].flatMap((state) => policyScopes(state, principal));
  const onlyEdits = !altered && context.writes.every(({ before, after }) => before && after);
  return [principal, ...holdings, ...(onlyEdits ? [] : uniqueBy(documents, keyOf))];
}

/** Who holds an edited policy tells whether it is an actor's. Then the rights of each actor whose policies change. */
export function lockoutNeeds(context: RuleContext): Scope[] {
  const actors = awsActors(context);
  if (actors.length === 0) return [];
  const altered = actors.filter((actor) => writesToActor(context, actor).length > 0);
  return [...policyNeeds(context), ...altered.flatMap((actor) => rightsNeeds(context, actor))];
}

export const iamLockoutRule = defineRule({
  ids: IDS,
  aboutActors: true,
  needs: lockoutNeeds,
  check: checkIamLockout,
});
