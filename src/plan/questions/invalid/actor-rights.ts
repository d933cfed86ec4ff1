import { uniqueBy } from "../../../access/collections.ts";
import { keyOf, objectKey, splitObject } from "../../../access/entry.ts";
import { KINDS } from "../../../access/kinds.ts";
import type { State } from "../../../access/state.ts";
import { capitalise, code } from "../../../access/text.ts";
import { arnOfObject, objectSlot, pathOf } from "../../../clouds/iam/model.ts";
import { permits, type Request } from "../../../clouds/iam/policy/evaluate.ts";
import type { Answer, Hazard, Scene, Write } from "../../scene.ts";
import { type AwsActor, applies, awsActors, jobOf } from "../actors.ts";
import { iamLockouts, writesToActor } from "../lockout/iam.ts";
import { holdingScopes, identityOf, rightsOf } from "../rights.ts";

/** The actions that add, change and remove an entry. `%` is `Role`, `User` or `Group`. */
const ACTIONS: Readonly<Record<string, readonly [string?, string?, string?]>> = {
  role: ["CreateRole", undefined, "DeleteRole"],
  user: ["CreateUser", "UpdateUser", "DeleteUser"],
  group: ["CreateGroup", "UpdateGroup", "DeleteGroup"],
  policy: ["CreatePolicy", undefined, "DeletePolicy"],
  "oidc-provider": ["CreateOpenIDConnectProvider", undefined, "DeleteOpenIDConnectProvider"],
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

function requestFor(scene: Scene, actor: AwsActor, { slot, before, after, cause }: Write): Request | undefined {
  const object = objectSlot(slot.place, slot.on);
  const [was, is] = [scene.before.get(object), scene.after.get(object)];
  const action = ACTIONS[slot.kind]?.[after ? Number(before !== undefined) : 2];
  if (!action || (PART_OF_OBJECT.includes(slot.kind) && !(was && is))) return undefined;
  return {
    caller: actor.arn,
    action: `iam:${action.replace("%", capitalise(splitObject(slot.on)[0]))}`,
    resource: arnOfObject(cause.resource.destination.partition, slot.place, slot.on, pathOf(is ?? was)),
  };
}

/** Latchkey makes the writes of a `manage` project, and the project's own actors those of any other. */
export function writersOf(actors: readonly AwsActor[], { slot, cause }: Write): AwsActor[] {
  if (KINDS[slot.kind].service !== "iam") return [];
  return actors.filter(
    (actor) => applies(actor, cause) && actor.own === (cause.mode === "manage") && actor.principal.place === slot.place,
  );
}

interface Judge {
  readonly live: boolean;
  refuses(write: Write): Request | undefined;
}

/**
 * Offline, a declared role may hold more than the manifests say. Its rights count as known only where they speak of
 * IAM, and the change leaves them alone.
 */
function judgeOf(scene: Scene, actor: AwsActor): Judge {
  const { principal } = actor;
  const identity = (state: State) => identityOf(rightsOf(state, principal));
  const identities = [identity(scene.before), identity(scene.applied)];
  const live =
    scene.before.get(principal) !== undefined &&
    holdingScopes(scene.before, principal).every((scope) => scene.isLive(scope));
  const speaksOfIam = rightsOf(scene.before, principal).grants.some(
    ({ document, policy }) =>
      document &&
      policy?.statements.some((s) => s.effect === "Allow" && s.actions?.some((a) => /^(iam:|\*$)/i.test(a))),
  );
  const own = new Set(writesToActor(scene, actor));
  const declared = speaksOfIam && scene.declarer(principal) !== undefined && own.size === 0;
  return {
    live,
    refuses(write) {
      if (!live && (!declared || objectKey(write.slot) === objectKey(principal))) return undefined;
      const request = requestFor(scene, actor, write);
      const moments = own.has(write) ? identities.slice(0, 1) : identities;
      return request && moments.every((at) => permits(at, request) === "no") ? request : undefined;
    },
  };
}

export function lackingRights(scene: Scene): Answer {
  const actors = awsActors(scene);
  if (actors.length === 0 || iamLockouts(scene).hazards?.length) return {};
  const judges = new Map(actors.map((actor) => [actor, judgeOf(scene, actor)]));
  const hazards = scene.writes.flatMap((write): Hazard[] => {
    const writers = writersOf(actors, write);
    const requests = writers.map((actor) => judges.get(actor)?.refuses(write));
    const [[actor], [request]] = [writers, requests];
    if (!actor || !request || requests.includes(undefined)) return [];
    const live = judges.get(actor)?.live;
    return [
      {
        rule: "actor-lacks-rights",
        subject: `${actor.arn} ${request.action} ${keyOf(write.slot)}`,
        cause: write.cause,
        refused: [write.slot],
        severity: live ? "error" : "warning",
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, lacks ${code(request.action)} for ${scene.phrase([write.slot])}`,
        detail: `${live ? "Its policies do not allow that, so the apply fails" : "The policies that the manifests give it do not allow that, so unless it holds others the apply fails"}. Grant it that action first, in a change of its own.`,
      },
    ];
  });
  return { hazards: uniqueBy(hazards, ({ subject }) => subject) };
}
