/** What lockouts and effects must read beyond the changed entries. Each scope costs a call, so few are asked for. */
import { uniqueBy } from "../../access/collections.ts";
import { keyOf, type Scope } from "../../access/entry.ts";
import { documentSlot } from "../../clouds/iam/model.ts";
import { isAwsManaged } from "../../clouds/iam/policy/managed.ts";
import { SETTINGS } from "../../clouds/lakeformation/model.ts";
import { GOOGLE } from "../../clouds/places.ts";
import type { Scene } from "../scene.ts";
import { type AwsActor, awsActors, googleActors } from "./actors.ts";
import { writersOf } from "./invalid/actor-rights.ts";
import { projectOf, threatenedBuckets } from "./lockout/bucket.ts";
import { projectScope } from "./lockout/google-roles.ts";
import { writesToActor } from "./lockout/iam.ts";
import { trustSlot } from "./lockout/trust.ts";
import { holderScope, holdingScopes, rightsOf } from "./rights.ts";

const ENTRANT_KINDS = ["oidc-provider", "audience", "role", "user"];

/** Who holds an edited policy, and what a newly attached one allows. */
export function policyNeeds({ writes }: Scene): Scope[] {
  return writes.flatMap((write) => {
    const { slot, before, after } = write;
    if (slot.kind === "policy-document" && before) return [holderScope(write)];
    const [arn = ""] = slot.item;
    return (slot.kind === "attachment" && after && !isAwsManaged(arn) && documentSlot(slot.place, arn)) || [];
  });
}

export function awsActorNeeds(scene: Scene): Scope[] {
  const actors = awsActors(scene);
  const writers = new Set(scene.writes.flatMap((write) => writersOf(actors, write)));
  const settings = scene.writes.filter(({ slot }) => slot.on === SETTINGS);
  const removesEntrant = scene.writes.some(({ slot, after }) => !after && ENTRANT_KINDS.includes(slot.kind));
  return actors.flatMap((actor) => [
    ...rightsNeeds(scene, actor, writers.has(actor)),
    ...(removesEntrant && actor.principal.kind === "role" ? [trustSlot(actor)] : []),
    ...settings.flatMap(({ slot }): Scope[] => [actor.principal, { ...slot, kind: "lake-admin", item: [] }]),
  ]);
}

/**
 * Each managed policy costs two calls, so a change that only edits documents, and not the actor's own, does without
 * them. Whether an actor that holds an unread policy may make that change is then left open.
 */
function rightsNeeds(scene: Scene, actor: AwsActor, writes: boolean): Scope[] {
  const { principal } = actor;
  const altered = writesToActor(scene, actor).length > 0;
  if (!altered && !writes) return [];
  const documents = [scene.before, scene.after].flatMap((state) => {
    const { grants, boundaries } = rightsOf(state, principal);
    // AWS adds and edits policies, so what is presumed of one is not relied on when the actor's own rights change.
    const unread = [...grants, ...boundaries].filter(({ document, policy }) => altered || document || !policy);
    return unread.flatMap(({ arn }) => (arn && documentSlot(principal.place, arn)) || []);
  });
  const holdings = [scene.before, scene.after].flatMap((state) => holdingScopes(state, principal));
  const onlyEdits = !altered && scene.writes.every(({ before, after }) => before && after);
  return [principal, ...holdings, ...(onlyEdits ? [] : uniqueBy(documents, keyOf))];
}

export function googleActorNeeds(scene: Scene): Scope[] {
  const hasActor = googleActors(scene).length > 0;
  const buckets = [...threatenedBuckets(scene)].flatMap(([on, writes]): Scope[] => [
    { kind: "bucket-binding", place: GOOGLE, on, item: [] },
    ...(hasActor ? [projectScope(projectOf(scene, on, writes))] : []),
  ]);
  const policies = scene.writes.filter(({ slot, after }) => hasActor && !after && slot.kind === "google-binding");
  return [...buckets, ...policies.map(({ slot }) => ({ ...slot, item: [] }))];
}
