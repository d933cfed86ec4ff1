/** IAM will not delete a policy that is still the permissions boundary of a role or user. */
import { keyOf, type Scope, type Slot } from "../../../access/entry.ts";
import { capitalise } from "../../../access/text.ts";
import { holdersScope } from "../../../clouds/iam/model.ts";
import type { Answer, Scene, Write } from "../../scene.ts";
import { combined } from "../answers.ts";
import { boundedBy } from "../rights.ts";

function deletedPolicies({ writes, after }: Scene): Write[] {
  return writes.filter(({ slot }) => slot.kind === "policy" && !after.get(slot));
}

/** The list of a policy's holders does not say how each holds it, so each one's boundary is read. */
function boundarySlots({ before }: Scene, policy: Slot): Slot[] {
  return before
    .within(holdersScope(policy))
    .map(({ place, item: [on = ""] }): Slot => ({ kind: "boundary", place, on, item: [] }));
}

export function boundaryNeeds(scene: Scene): Scope[] {
  return deletedPolicies(scene).flatMap(({ slot }) => [holdersScope(slot), ...boundarySlots(scene, slot)]);
}

export function deletedBoundaries(scene: Scene): Answer {
  return combined(deletedPolicies(scene).map((deletion) => checkDeletion(scene, deletion)));
}

function checkDeletion(scene: Scene, { slot, cause }: Write): Answer {
  const [subject, policy] = [keyOf(slot), scene.phrase([slot])];
  const staying = boundedBy(scene.after, { ...slot, kind: "policy-document" });
  if (staying.length > 0) {
    const title = `${capitalise(policy)} cannot be deleted while it is a permissions boundary`;
    const detail = `IAM refuses because of ${scene.phrase(staying)}. Replace that boundary in this change or before.`;
    return { hazards: [{ rule: "delete-conflict", subject, cause, refused: [slot], title, detail }] };
  }
  if (boundarySlots(scene, slot).every((boundary) => scene.isLive(boundary))) return {};
  const reason = `Whether ${policy} can be deleted depends on a role, user or group that uses it and could not be read.`;
  return { doubts: [{ subject, cause, reason }] };
}
