/** What lockouts and effects must read beyond the changed entries. Each scope costs a call, so few are asked for. */
import { uniqueBy } from "../../../../core/collections.ts";
import { keyOf, type Scope } from "../../../../core/entry.ts";
import { GOOGLE } from "../../../../core/places.ts";
import type { RuleContext } from "../../../../core/rule.ts";
import { isAwsManaged } from "../../../../policy/managed.ts";
import { projectScope } from "../../../google/iam/roles.ts";
import { projectOf, threatenedBuckets } from "../../../google/storage/rules/lockout.ts";
import { SETTINGS } from "../../lakeformation/model.ts";
import { type AwsActor, awsActors, googleActors } from "../actors.ts";
import { documentSlot } from "../model.ts";
import { holderScope, holdingScopes, rightsOf } from "../rights.ts";
import { writersOf } from "./actor-rights.ts";
import { writesToActor } from "./lockout.ts";
import { trustSlot } from "./trust-lockout.ts";

const ENTRANT_KINDS = ["oidc-provider", "audience", "role", "user"];

/** Who holds an edited policy, and what a newly attached one allows. */
export function policyNeeds({ writes }: RuleContext): Scope[] {
  return writes.flatMap((write) => {
    const { slot, before, after } = write;
    if (slot.kind === "policy-document" && before) return [holderScope(write)];
    const [arn = ""] = slot.item;
    return (slot.kind === "attachment" && after && !isAwsManaged(arn) && documentSlot(slot.place, arn)) || [];
  });
}

export function awsActorNeeds(context: RuleContext): Scope[] {
  const actors = awsActors(context);
  const writers = new Set(context.writes.flatMap((write) => writersOf(actors, write)));
  const settings = context.writes.filter(({ slot }) => slot.on === SETTINGS);
  const removesEntrant = context.writes.some(({ slot, after }) => !after && ENTRANT_KINDS.includes(slot.kind));
  return actors.flatMap((actor) => [
    ...rightsNeeds(context, actor, writers.has(actor)),
    ...(removesEntrant && actor.principal.kind === "role" ? [trustSlot(actor)] : []),
    ...settings.flatMap(({ slot }): Scope[] => [actor.principal, { ...slot, kind: "lake-admin", item: [] }]),
  ]);
}

/**
 * Each managed policy costs two calls, so a change that only edits documents, and not the actor's own, does without
 * them. Whether an actor that holds an unread policy may make that change is then left open.
 */
function rightsNeeds(context: RuleContext, actor: AwsActor, writes: boolean): Scope[] {
  const { principal } = actor;
  const altered = writesToActor(context, actor).length > 0;
  if (!altered && !writes) return [];
  const documents = [context.before, context.after].flatMap((state) => {
    const { grants, boundaries } = rightsOf(state, principal);
    // AWS adds and edits policies, so what is presumed of one is not relied on when the actor's own rights change.
    const unread = [...grants, ...boundaries].filter(({ document, policy }) => altered || document || !policy);
    return unread.flatMap(({ arn }) => (arn && documentSlot(principal.place, arn)) || []);
  });
  const holdings = [context.before, context.after].flatMap((state) => holdingScopes(state, principal));
  const onlyEdits = !altered && context.writes.every(({ before, after }) => before && after);
  return [principal, ...holdings, ...(onlyEdits ? [] : uniqueBy(documents, keyOf))];
}

export function googleActorNeeds(context: RuleContext): Scope[] {
  const hasActor = googleActors(context).length > 0;
  const buckets = [...threatenedBuckets(context)].flatMap(([on, writes]): Scope[] => [
    { kind: "bucket-binding", place: GOOGLE, on, item: [] },
    ...(hasActor ? [projectScope(projectOf(context, on, writes))] : []),
  ]);
  const policies = context.writes.filter(({ slot, after }) => hasActor && !after && slot.kind === "google-binding");
  return [...buckets, ...policies.map(({ slot }) => ({ ...slot, item: [] }))];
}
