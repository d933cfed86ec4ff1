import { groupBy } from "../../../access/collections.ts";
import { type Entry, objectKey, type Slot, splitObject } from "../../../access/entry.ts";
import type { State } from "../../../access/state.ts";
import { hasSymbol } from "../../../access/symbol.ts";
import { capitalise, code } from "../../../access/text.ts";
import { bindingParts } from "../../../clouds/google/model.ts";
import { all, any, type Truth, truth } from "../../../clouds/iam/policy/truth.ts";
import type { Answer, Scene, Write } from "../../scene.ts";
import { applies, type GoogleActor, googleActors, jobOf } from "../actors.ts";
import { combined } from "../answers.ts";
import { objectName } from "../naming.ts";
import { EDITOR, includes, inheritedBy, isContainer, isCustomRole, OWNER, SECURITY_ADMIN } from "./google-roles.ts";
import { isGapBetweenWrites } from "./midway.ts";
import { lockoutSeverity } from "./severity.ts";

const CONTAINER_ADMIN = /^roles\/resourcemanager\.(projectIam|folderIam|folder|organization)Admin$/;
/** A service's own administrator role sets the policies of its resources. */
const SERVICE_ADMIN = /^roles\/(\w+\.(admin|dataOwner|repoAdmin)|iam\.serviceAccountAdmin)$/;

export function googleIamLockouts(scene: Scene): Answer {
  const writes = scene.writes.filter(({ slot }) => slot.kind === "google-binding");
  return combined(
    googleActors(scene).flatMap((actor) => {
      const own = writes.filter(({ cause }) => applies(actor, cause));
      return [...groupBy(own, ({ slot }) => slot.on).values()].map((group) => judge(scene, actor, group));
    }),
  );
}

function setsPolicy(slot: Slot): Truth {
  const { role, condition } = bindingParts(slot);
  const admin = isContainer(slot.on) ? CONTAINER_ADMIN : SERVICE_ADMIN;
  if (role === OWNER || role === SECURITY_ADMIN || admin.test(role)) return condition ? "maybe" : "yes";
  return isCustomRole(role) || hasSymbol(role) ? "maybe" : "no";
}

function judge(scene: Scene, actor: GoogleActor, writes: readonly [Write, ...Write[]]): Answer {
  const [{ slot: target, cause: firstCause }] = writes;
  const scope = { ...target, item: [] };
  const [type, name] = splitObject(target.on);
  const inherited = inheritedBy(
    scene,
    actor,
    type === "project" ? name : firstCause.resource.destination.googleProject,
  );
  const held = (state: State) => state.within(scope).filter((entry) => bindingParts(entry).member === actor.member);
  const route = (slot: Slot) => all([setsPolicy(slot), includes(bindingParts(slot).member, actor.member)]);
  const routes = (state: State) => state.within(scope).filter((entry) => route(entry) !== "no");
  const fromAbove = [OWNER, SECURITY_ADMIN, "roles/resourcemanager.projectIamAdmin"].concat(
    held(scene.before).flatMap((entry) => (setsPolicy(entry) === "yes" ? [bindingParts(entry).role] : [])),
    ["folderAdmin", "organizationAdmin"].map((role) => `roles/resourcemanager.${role}`),
  );
  const can = (state: State) =>
    any([truth(fromAbove.some((role) => inherited.holds(state, role))), ...routes(state).map(route)]);

  // Offline, a first whole policy replaces bindings that nobody declared, the actor's among them.
  const overwrite = writes.find(({ cause }) => /^policy_?data$/i.test(cause.field ?? ""));
  const unseen = isContainer(target.on) && !scene.isLive(scope) && scene.before.within(scope).length === 0;
  const removals = writes.filter(({ after }) => !after);
  const isLastBasicRole = ({ slot }: Write) =>
    bindingParts(slot).role === EDITOR && bindingParts(slot).member === actor.member && held(scene.after).length === 0;
  const sure = removals.find(({ slot }) => route(slot) === "yes");
  const culprit =
    sure ??
    removals.find((write) => route(write.slot) === "maybe" && bindingParts(write.slot).member === actor.member) ??
    removals.find(isLastBasicRole) ??
    (unseen ? overwrite : undefined);
  if (!culprit) return {};
  const moments = [scene.after, scene.applied, ...(sure && isGapBetweenWrites(scene, sure) ? [scene.midway] : [])];
  const moment = moments.find((state) => can(state) === "no" || (can(state) === "maybe" && (sure || culprit.after)));
  if (!moment) return {};

  const { cause } = culprit;
  const subject = `${objectKey(target)} ${actor.member}`;
  const object = objectName(scene, culprit.slot);
  const left: Entry[] = routes(moment);
  if (left.some(({ item }) => hasSymbol(item))) {
    const reason = `Whether ${actor.name} can still set the IAM policy of ${object} depends on ${scene.phrase(left)}. Give its variables values to check it.`;
    return { doubts: [{ subject, cause, reason }] };
  }
  const passing = moment === scene.midway;
  const certain = sure !== undefined && left.length === 0 && !passing;
  const why = culprit.after
    ? "This policy replaces every binding there, and gives the actor no role that can set it."
    : `The change removes ${scene.phrase([culprit.slot])}${passing ? " before its replacement is in place" : ""}.`;
  const rest = left.length > 0 ? ` That leaves ${scene.phrase(left)}, which Latchkey cannot tell is enough.` : "";
  return {
    assumptions: inherited.known
      ? []
      : [`${capitalise(actor.name)} is taken to inherit no role; list any under \`projectRoles\`.`],
    hazards: [
      {
        rule: "google-iam-lockout",
        subject,
        cause,
        severity: lockoutSeverity(cause, certain && inherited.known),
        title: `${capitalise(actor.name)}, ${jobOf(actor)}, ${certain ? "can no longer" : "may no longer be able to"} set the IAM policy of ${object}`,
        detail: `${why}${rest} Only another administrator of it, or of what contains it, can undo that. Keep a role such as ${code(isContainer(target.on) ? "roles/resourcemanager.projectIamAdmin" : SECURITY_ADMIN)} for the actor, or have another identity apply this.`,
      },
    ],
  };
}
