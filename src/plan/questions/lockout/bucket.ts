import { groupBy, unique } from "../../../access/collections.ts";
import { type Entry, keyOf, type Slot } from "../../../access/entry.ts";
import type { State } from "../../../access/state.ts";
import { hasSymbol } from "../../../access/symbol.ts";
import { capitalise, code } from "../../../access/text.ts";
import { defaultBindings, LEGACY_ROLES } from "../../../clouds/google/acl.ts";
import { bindingParts, bucketEntry, bucketSetting, EDITORS, OWNERS } from "../../../clouds/google/model.ts";
import { all, any, type Truth, truth } from "../../../clouds/iam/policy/truth.ts";
import { GOOGLE, UNKNOWN_GOOGLE_PROJECT } from "../../../clouds/places.ts";
import type { Answer, Scene, Write } from "../../scene.ts";
import { applies, type GoogleActor, googleActors, jobOf } from "../actors.ts";
import { combined } from "../answers.ts";
import { breaksPrevention, breaksUniformAccess } from "../buckets.ts";
import { objectName } from "../naming.ts";
import { aclFix } from "./bucket-fix.ts";
import { EDITOR, includes, inheritedBy, isContainer, isCustomRole, OWNER, SECURITY_ADMIN } from "./google-roles.ts";
import { isGapBetweenWrites } from "./midway.ts";
import { lockoutSeverity } from "./severity.ts";

/** Basic Owner and Editor are not among them: they reach a bucket's policy only through its own bindings. */
const MANAGING_ROLES = ["roles/storage.admin", LEGACY_ROLES.OWNER, SECURITY_ADMIN];

const UNDO =
  "It cannot undo that itself: a project owner would have to, or grant it `roles/storage.admin` on the project.";

export function bucketLockouts(scene: Scene): Answer {
  const actors = googleActors(scene);
  return combined(
    [...threatenedBuckets(scene)].flatMap(([on, writes]) => {
      const own = actors.filter((actor) => writes.some(({ cause }) => applies(actor, cause)));
      return own.length > 0 ? own.map((actor) => judge(scene, on, writes, actor)) : [judge(scene, on, writes)];
    }),
  );
}

/** The buckets that stay and on which someone loses a role that may manage them, with the writes that take it. */
export function threatenedBuckets(scene: Scene): Map<string, Write[]> {
  const refused = new Set(
    scene.writes
      .filter(
        ({ slot, after, cause }) =>
          (cause.side === "head" && breaksUniformAccess(scene, slot, cause)) ||
          (after && breaksPrevention(scene, after)),
      )
      .map(({ cause }) => cause.resource),
  );
  const removals = scene.writes.filter(({ after, cause }) => !after && !refused.has(cause.resource));
  const direct = removals.filter(({ slot }) => slot.kind === "bucket-binding" && manages(slot) !== "no");
  const members = googleActors(scene).map(({ member }) => member);
  const above = removals.filter(({ slot }) => isContainer(slot.on) && members.includes(bindingParts(slot).member));
  const byBucket = groupBy(direct, ({ slot }) => slot.on);
  const others = above.length > 0 ? scene.after.within({ kind: "bucket", place: GOOGLE, item: [] }) : [];
  const stays = (on: string) => scene.after.get(bucketEntry(on)) || !scene.before.get(bucketEntry(on));
  return new Map(
    unique([...byBucket.keys(), ...others.map(({ on }) => on)])
      .filter(stays)
      .map((on) => [on, [...(byBucket.get(on) ?? []), ...above]]),
  );
}

export function projectOf(scene: Scene, on: string, writes: readonly Write[]): string {
  const resource = (scene.declarer(bucketEntry(on)) ?? writes[0]?.cause)?.resource;
  const project = scene.before.get(bucketSetting(on, "projectId"))?.value ?? resource?.fields.project;
  return typeof project === "string" ? project : (resource?.destination.googleProject ?? UNKNOWN_GOOGLE_PROJECT);
}

function manages(slot: Slot): Truth {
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
function judge(scene: Scene, on: string, writes: readonly Write[], actor?: GoogleActor): Answer {
  const inherited = actor && inheritedBy(scene, actor, projectOf(scene, on, writes));
  const isActor = (state: State, member: string): Truth => {
    if (!actor || !inherited) return truth(member === EDITORS);
    if (member === EDITORS || member === OWNERS)
      return truth(inherited.holds(state, member === EDITORS ? EDITOR : OWNER));
    return includes(member, actor.member);
  };
  const route = (state: State, slot: Slot) => all([manages(slot), isActor(state, bindingParts(slot).member)]);
  const can = (state: State) =>
    any([
      truth(MANAGING_ROLES.some((role) => inherited?.holds(state, role))),
      ...bindingsOn(state, on).map((slot) => route(state, slot)),
    ]);
  const start = can(scene.before);
  const worse = (state: State) => (start === "yes" ? can(state) !== "yes" : start === "maybe" && can(state) === "no");
  const culprit =
    writes.find(({ slot }) => slot.on === on && route(scene.before, slot) === start) ??
    writes.find(({ slot }) => slot.on !== on);
  if (!culprit) return {};
  const gap = actor && isGapBetweenWrites(scene, culprit) && scene.midway.get(bucketEntry(on));
  const moment = [scene.after, scene.applied, ...(gap ? [scene.midway] : [])].find(worse);
  if (!moment) return {};

  const { cause } = culprit;
  const subject = `${keyOf(bucketEntry(on))} ${actor?.member ?? EDITORS}`;
  const bucket = objectName(scene, bucketEntry(on));
  const left = bindingsOn(moment, on).filter((slot) => route(moment, slot) === "maybe");
  if (left.some(({ item }) => hasSymbol(item))) {
    const reason = `Whether ${actor?.name ?? "the project's editors"} can still manage ${bucket} depends on ${scene.phrase(left)}. Give its variables values to check it.`;
    return { doubts: [{ subject, cause, reason }] };
  }

  const passing = moment === scene.midway;
  const certain = start === "yes" && left.length === 0 && !passing;
  const who = actor ? `${actor.name}, ${jobOf(actor)},` : `The project's editors (${code("project-editors")})`;
  const fix = aclFix(scene, culprit, actor && scene.mayName(actor.id) ? actor : undefined);
  const sentences = [
    `The change removes ${scene.phrase([culprit.slot])}${passing ? " before its replacement is in place" : ""}.`,
    left.length > 0
      ? `That leaves ${scene.phrase(left)}, which Latchkey cannot tell is enough.`
      : `Setting a bucket's access takes ${MANAGING_ROLES.slice(0, 2).map(code).join(" or ")}, and a basic project role has it only through the bucket's own bindings.`,
    actor ? UNDO : "If an editor applies this, only a project owner can undo it.",
    passing ? "Add the new grant in one change and remove the old in the next." : fix.advice,
  ];
  return {
    assumptions:
      actor && !inherited?.known
        ? [
            `${capitalise(actor.name)} is taken to be a project Editor and nothing more; list its roles under \`projectRoles\`.`,
          ]
        : [],
    hazards: [
      {
        rule: "bucket-lockout",
        subject,
        cause,
        severity: lockoutSeverity(cause, certain && inherited?.known === true),
        title: `${capitalise(who)} ${certain ? "can no longer" : "may no longer be able to"} manage access to ${bucket}`,
        detail: sentences.join(" "),
        remedy: passing ? undefined : fix.remedy,
      },
    ],
  };
}
