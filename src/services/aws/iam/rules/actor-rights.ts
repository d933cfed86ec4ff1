import { unique, uniqueBy } from "../../../../core/collections.ts";
import { keyOf, objectKey, type Scope, splitObject } from "../../../../core/entry.ts";
import { entryKind } from "../../../../core/kind.ts";
import { defineRule, type RuleContext, type RuleResult, type Violation, type Write } from "../../../../core/rule.ts";
import type { State } from "../../../../core/state.ts";
import { capitalise, code } from "../../../../core/text.ts";
import { evaluate, type Request } from "../../../../policy/evaluate.ts";
import { type AwsActor, applies, awsActors, jobOf } from "../actors.ts";
import { identityOf, policiesOf, policyScopes } from "../attached-policies.ts";
import { arnOfObject, objectSlot, pathOf } from "../model.ts";
import { checkIamLockout, lockoutNeeds, rightsNeeds, writesToActor } from "./lockout.ts";

const IDS = ["actor-lacks-rights"] as const;
type Id = (typeof IDS)[number];

/** The actions that add, change and remove an entry. `%` is `Role`, `User` or `Group`. */
const ACTIONS: Readonly<Record<string, readonly [string?, string?, string?]>> = {
  role: ["CreateRole", undefined, "DeleteRole"],
  user: ["CreateUser", "UpdateUser", "DeleteUser"],
  group: ["CreateGroup", "UpdateGroup", "DeleteGroup"],
  policy: ["CreatePolicy", undefined, "DeletePolicy"],
  "oidc-provider": ["CreateOpenIDConnectProvider", undefined, "DeleteOpenIDConnectProvider"],
  profile: ["CreateInstanceProfile", undefined, "DeleteInstanceProfile"],
  trust: [undefined, "UpdateAssumeRolePolicy"],
  "policy-document": [undefined, "CreatePolicyVersion"],
  "inline-policy": ["Put%Policy", "Put%Policy", "Delete%Policy"],
  attachment: ["Attach%Policy", undefined, "Detach%Policy"],
  boundary: ["Put%PermissionsBoundary", "Put%PermissionsBoundary", "Delete%PermissionsBoundary"],
  membership: ["AddUserToGroup", undefined, "RemoveUserFromGroup"],
  audience: ["AddClientIDToOpenIDConnectProvider", undefined, "RemoveClientIDFromOpenIDConnectProvider"],
};

/** These are sent with the request that creates their object, and go with it. */
const PART_OF_OBJECT = ["boundary", "audience"];

function requestFor(context: RuleContext, actor: AwsActor, { slot, before, after, cause }: Write): Request | undefined {
  const object = objectSlot(slot.place, slot.on);
  const [was, is] = [context.before.get(object), context.after.get(object)];
  const action = ACTIONS[slot.kind]?.[after ? Number(before !== undefined) : 2];
  if (!action || (PART_OF_OBJECT.includes(slot.kind) && !(was && is))) return undefined;
  return {
    caller: actor.arn,
    action: `iam:${action.replace("%", capitalise(splitObject(slot.on)[0]))}`,
    resource: arnOfObject(cause.resource.destination.partition, slot.place, slot.on, pathOf(is ?? was)),
  };
}

/** Latchkey makes the writes of a `manage` project, and the project's own actors those of any other. */
function writersOf(actors: readonly AwsActor[], { slot, cause }: Write): AwsActor[] {
  if (entryKind(slot.kind).service !== "iam") return [];
  return actors.filter(
    (actor) => applies(actor, cause) && actor.own === (cause.mode === "manage") && actor.principal.place === slot.place,
  );
}

interface ActorRights {
  readonly live: boolean;
  refuses(write: Write): Request | undefined;
  /** Whether the write takes a call that its known policies neither allow nor refuse. */
  isOpen(write: Write): boolean;
}

/**
 * Offline, a declared role may hold more than the manifests say. Its rights count as known only where they mention
 * IAM, and the change leaves them alone.
 */
function actorRights(context: RuleContext, actor: AwsActor): ActorRights {
  const { principal } = actor;
  const identity = (state: State) => identityOf(policiesOf(state, principal));
  const identities = [identity(context.before), identity(context.applied)];
  const live =
    context.before.get(principal) !== undefined &&
    policyScopes(context.before, principal).every((scope) => context.isLive(scope));
  const mentionsIam = policiesOf(context.before, principal).grants.some(
    ({ document, policy }) =>
      document &&
      policy?.statements.some((s) => s.effect === "Allow" && s.actions?.some((a) => /^(iam:|\*$)/i.test(a))),
  );
  const own = new Set(writesToActor(context, actor));
  const declared = mentionsIam && context.declarer(principal) !== undefined && own.size === 0;
  return {
    live,
    isOpen(write) {
      const request = requestFor(context, actor, write);
      return request !== undefined && !this.refuses(write) && !identities.some((at) => evaluate(at, request) === "yes");
    },
    refuses(write) {
      if (!live && (!declared || objectKey(write.slot) === objectKey(principal))) return undefined;
      const request = requestFor(context, actor, write);
      const moments = own.has(write) ? identities.slice(0, 1) : identities;
      return request && moments.every((at) => evaluate(at, request) === "no") ? request : undefined;
    },
  };
}

function checkActorRights(context: RuleContext): RuleResult<Id> {
  const actors = awsActors(context);
  if (actors.length === 0 || checkIamLockout(context).violations?.length) return {};
  const rights = new Map(actors.map((actor) => [actor, actorRights(context, actor)]));
  const violations = context.writes.flatMap((write): Violation<Id>[] => {
    const writers = writersOf(actors, write);
    const requests = writers.map((actor) => rights.get(actor)?.refuses(write));
    const [[actor], [request]] = [writers, requests];
    if (!actor || !request || requests.includes(undefined)) return [];
    const live = rights.get(actor)?.live;
    return [
      {
        rule: "actor-lacks-rights",
        subject: `${actor.arn} ${request.action} ${keyOf(write.slot)}`,
        cause: write.cause,
        refused: [write.slot],
        severity: live ? "error" : "warning",
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, lacks ${code(request.action)} for ${context.phrase([write.slot])}`,
        detail: `${live ? "Its policies do not allow that, so the apply fails" : "The policies that the manifests give it do not allow that, so unless it holds others the apply fails"}. Grant it that action first, in a change of its own.`,
      },
    ];
  });
  const trusted = actors.filter((actor) =>
    context.writes.some((write) => writersOf([actor], write).length > 0 && rights.get(actor)?.isOpen(write)),
  );
  return {
    violations: uniqueBy(violations, ({ subject }) => subject),
    assumptions: trusted.map(
      ({ name }) =>
        `${capitalise(name)} is taken to be allowed the IAM calls that the change needs. Its known policies do not tell.`,
    ),
  };
}

function writerNeeds(context: RuleContext): Scope[] {
  const actors = awsActors(context);
  return unique(context.writes.flatMap((write) => writersOf(actors, write))).flatMap((actor) =>
    rightsNeeds(context, actor),
  );
}

export const actorRightsRule = defineRule({
  ids: IDS,
  needs: (context) => [...writerNeeds(context), ...lockoutNeeds(context)],
  check: checkActorRights,
});
