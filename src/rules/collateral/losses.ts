/**
 * Reports access that a change removes although head still declares it, or although base never did. For example, two
 * resources attach one policy to one role, and deleting either of them detaches it.
 */

import { isObjectEntry, keyOf, objectKey } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { isAccess } from "../../core/relevance.ts";
import { defineRule, type RuleResult, type Violation } from "../../core/rule.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { capitalise, code } from "../../core/text.ts";
import type { Declared, ResourceChange, SimulationResult } from "../../plan/index.ts";
import {
  type AppliedWrite,
  applierName,
  causeOf,
  destroyedScopes,
  isRenamed,
  missingMove,
  nameOf,
  namesApart,
  nextRunOf,
  returnsToCreator,
} from "../../plan/index.ts";
import { losesAccess } from "../../policy/document.ts";
import { isDefault } from "../../services/entries.ts";
import { serviceOf } from "../../services/index.ts";
import type { Fix } from "../../tools/advice.ts";
import { wantsOf } from "../../tools/claims.ts";
import { toolOf } from "../../tools/index.ts";
import { missingMoveOf } from "../missing-moves.ts";
import { strippedDefaults } from "./usual-defaults.ts";

const IDS = ["still-declared", "undeclared-stripped", "parent-recreated"] as const;
type Id = (typeof IDS)[number];

function checkLosses(result: SimulationResult): RuleResult<Id> {
  const { losses, made } = result.simulation;
  const lostObjects = new Set(
    losses
      .map(({ slot }) => slot)
      .filter(isObjectEntry)
      .map(objectKey),
  );
  return {
    violations: [
      ...lossesApartFromCollisions(result).flatMap((loss) => checkLoss(loss, lostObjects, result)),
      ...made.flatMap((write) => [...overwritten(write, result), ...lostContents(write, result)]),
      ...strippedDefaults(result),
    ],
  };
}

function checkLoss(loss: AppliedWrite, lostObjects: ReadonlySet<string>, result: SimulationResult): Violation<Id>[] {
  const { simulation, declarations } = result;
  const { slot, withObject, change } = loss;
  if (!isAccess(slot) || simulation.unsettled.has(keyOf(slot)) || result.isIncomparable(slot)) return [];
  const [declared] = declarations.head.of(slot);
  const wasUndeclared = !declarations.base.names(slot) && result.before.get(slot) !== undefined;
  if (loss.withParent && !loss.racesWith) return lostWithParent(loss, declared, wasUndeclared, result);
  if (!withObject) {
    if (declared) return [stillDeclared(loss, declared, result)];
    return wasUndeclared ? stripped(loss, result) : [];
  }

  // A lost object is reported once, in place of each entry that its own resource puts on it.
  const isImplied =
    lostObjects.has(objectKey(slot)) && declarations.head.of(withObject).some((own) => own.change === declared?.change);
  if (isImplied || isRenamed(change)) return [];
  const isRecreated = result.after.get(withObject) !== undefined;
  const isGivenAgain = loss.before !== undefined && isDefault(loss.before) && result.after.get(slot) !== undefined;
  if (!declared)
    return wasUndeclared && isRecreated && !isGivenAgain ? [droppedByRecreation(loss, undefined, result)] : [];
  const isBackAtOnce = isRecreated && !lostObjects.has(objectKey(withObject));
  return [isBackAtOnce ? droppedByRecreation(loss, declared, result) : stillDeclared(loss, declared, result)];
}

/** What was on a queue, bucket or function that the change destroys. It is missed only if that or its grant stays. */
function lostWithParent(
  loss: AppliedWrite,
  declared: Declared | undefined,
  wasUndeclared: boolean,
  result: SimulationResult,
): Violation<Id>[] {
  const { slot, before, change } = loss;
  // What a parent holds can be an object of its own, as a cluster's access entry is.
  const isOnParent = destroyedScopes(change).some(({ on }) => on !== undefined);
  const object = isOnParent ? result.naming.object(slot) : nameOf(change);
  if (loss.withParent === "recreated") {
    const isMissed = declared !== undefined || (wasUndeclared && before !== undefined && !isDefault(before));
    if (!isMissed) return [];
    const violation = droppedByRecreation(loss, declared, result, object);
    if (!before || !returnsToCreator(change, before)) return [violation];
    const detail = `${violation.detail} It comes back only if its principal is the one that applies this change.`;
    return [{ ...violation, severity: "warning", detail }];
  }
  if (!declared) return [];
  const [parent, keeper] = namesApart(change, declared.change);
  return [
    {
      rule: "still-declared",
      subject: keyOf(slot),
      cause: causeOf(change, change.edited[0]),
      title: capitalise(`${result.naming.phrase([slot])} is removed although head still declares it`),
      detail: `${applierName(change)} ${isOnParent ? `destroys ${object} when it ` : ""}${change.action}s ${parent}, and all that is on it goes too, although ${keeper} declares it. Delete ${keeper} as well, or have it refer to the resource that it is meant for.`,
    },
  ];
}

/** A module with a new label is one finding. If its names collide, that is the one to show. */
function lossesApartFromCollisions(result: SimulationResult): AppliedWrite[] {
  const { losses, refusals } = result.simulation;
  const moveKey = (gone: ResourceChange, added: ResourceChange | undefined) => {
    const move = added && missingMove(gone, added, result.declarations);
    return move && `${move.from} ${move.to}`;
  };
  const colliding = new Set(refusals.flatMap(({ write }) => moveKey(write.change, write.collision?.creator) ?? []));
  return losses.filter(({ change, racesWith }) => !colliding.has(moveKey(change, racesWith) ?? ""));
}

function stillDeclared(loss: AppliedWrite, declared: Declared, result: SimulationResult): Violation<Id> {
  const { slot, change, field, racesWith } = loss;
  const { naming } = result;
  const [remover, keeper] = namesApart(change, racesWith ?? declared.change);
  const restored = result.after.get(slot)
    ? `It is missing until ${nextRunOf(declared.change)}.`
    : "Nothing can restore it.";
  const action = change.action === "delete" || change.action === "replace" ? change.action : "update";
  const act = `${applierName(change)} removes it when it ${action}s ${remover}`;
  const despite = declared.change === change ? "after writing it again" : `although ${keeper} declares it`;
  const why = racesWith
    ? `${act} and writes it for ${keeper}, in no fixed order, so it can go either way.`
    : `${act}, ${despite}. ${restored}`;
  const { advice, ...fix } = adviceFor(loss, declared, result);
  return {
    rule: "still-declared",
    severity: racesWith ? "warning" : undefined,
    subject: keyOf(slot),
    cause: causeOf(change, field),
    title: capitalise(
      `${naming.phrase([slot])} ${racesWith ? "may be" : "is"} removed although head still declares it`,
    ),
    detail: advice ? `${why} ${advice}` : why,
    ...fix,
  };
}

function adviceFor(
  { change, racesWith, withObject }: AppliedWrite,
  declared: Declared,
  result: SimulationResult,
): Partial<Fix> & Pick<Violation, "together" | "ownEdit"> {
  const { naming } = result;
  const tool = toolOf(change.latest.resource);
  if (withObject && !result.after.get(withObject))
    return { advice: `Delete ${nameOf(declared.change)} as well, or keep ${naming.phrase([withObject])}.` };
  const own = tool.advice.keepShared(change, racesWith ?? declared.change);
  const move = missingMoveOf(change, racesWith, result);
  if (own) return { ...own, together: move?.together };
  if (move) return move;
  const retain = tool.wording.howToRetain(change.latest.resource);
  // A second resource for the same object would collide with this one.
  if (change.head && wantsOf(change.desired).some(isObjectEntry))
    return { advice: "Declare each grant in one place, or make the two edits in separate changes." };
  const letGo = change.head
    ? `declare its new values in a new resource. As for the old one, undo this edit and ${retain}.`
    : `${retain}.`;
  const revokesMore = wantsOf(change.lastApplied).some((entry) => !result.after.get(entry));
  return {
    advice: revokesMore
      ? `First edit ${nameOf(change)} to hold just the access that should stay, and let that be applied. Then ${letGo}`
      : capitalise(letGo),
  };
}

/** A resource can follow a replacement only within its own project. */
function followAdvice(replaced: ResourceChange, { latest: { project, resource } }: ResourceChange): string {
  return project.id === replaced.latest.project.id
    ? toolOf(resource).advice.followReplacement
    : "Avoid the replacement if it cannot be missing until then.";
}

function droppedByRecreation(
  { slot, change, withObject = slot }: AppliedWrite,
  declared: Declared | undefined,
  { naming }: SimulationResult,
  object = naming.phrase([withObject]),
): Violation<Id> {
  const after = declared
    ? `${nameOf(declared.change)} names it by text that does not change, so it is only restored by ${nextRunOf(declared.change)}. ${followAdvice(change, declared.change)}`
    : "No manifest declares this, so nothing restores it. Declare it first, or avoid the replacement.";
  return {
    rule: "parent-recreated",
    subject: keyOf(slot),
    cause: causeOf(change, change.edited[0]),
    title: capitalise(`${naming.phrase([slot])} is lost when ${object} is recreated`),
    detail: `${applierName(change)} replaces ${nameOf(change)}, and all that is on it goes too. ${after}`,
  };
}

function lostContents({ slot, after, change, racesWith }: AppliedWrite, result: SimulationResult): Violation<Id>[] {
  const isRecreated = !after && isObjectEntry(slot) && result.after.get(slot) !== undefined;
  const contents = isRecreated && serviceOf(slot).model.contents?.(slot);
  if (!contents) return [];
  return [
    {
      // Where the object itself is reported as lost, this is the same cause, and so the same finding.
      rule: change.head ? "parent-recreated" : "still-declared",
      ...missingMoveOf(change, racesWith, result),
      // It may be empty.
      severity: "warning",
      subject: `${keyOf(slot)} contents`,
      cause: causeOf(change, change.edited[0]),
      title: capitalise(`${result.naming.phrase([slot])} is destroyed with all ${contents}, and made again empty`),
      detail: `${applierName(change)} destroys ${nameOf(change)}, or fails if it is not empty and \`force_destroy\` is off. Avoid that, or copy ${contents} elsewhere first.`,
    },
  ];
}

function stripped({ slot, before, change, field, round }: AppliedWrite, result: SimulationResult): Violation<Id>[] {
  const { naming } = result;
  const wasDefault = before !== undefined && isDefault(before);
  // A reconciliation is a request to remove what was added by hand.
  if (change.removable && !wasDefault) return [];
  // A predefined ACL is a request to drop the defaults that it does not have.
  if (wasDefault && change.enforced.some((claim) => claim.field === field && claim.writeOnly)) return [];
  const occasion = change.head ? "when it is applied" : "when it is destroyed";
  const when = round > 1 ? "on the second apply, although the first plan does not show it" : occasion;
  return [
    {
      rule: "undeclared-stripped",
      // Offline it is only assumed that the cloud's defaults are still there.
      severity: wasDefault && !result.isLive(slot) ? "note" : undefined,
      subject: keyOf(slot),
      cause: causeOf(change, field),
      title: capitalise(`${naming.phrase([slot])} is removed, and no manifest ever declared it`),
      detail: `${code(field)} of ${nameOf(change)} owns the whole set, so ${applierName(change)} removes whatever else is there ${when}. ${toolOf(change.latest.resource).advice.keepUndeclared}`,
    },
  ];
}

/** A slot holds one document, so a resource that starts to write it replaces what someone else put there. */
function overwritten(
  { slot, before, after, change, field, round }: AppliedWrite,
  result: SimulationResult,
): Violation<Id>[] {
  const { declarations, naming, simulation } = result;
  if (!before || !after || round > 1 || !entryKind(slot.kind).document || before !== result.before.get(slot)) return [];
  if (declarations.base.names(slot) || isDefault(before) || simulation.unsettled.has(keyOf(slot))) return [];
  if (!losesAccess(before.value, after.value)) return [];
  // With an import, and in `manage`, the plan says that the object is adopted. A tool that does not adopt fails instead.
  const takesObject = change.enforced.some(({ wants }) => wants.some(isObjectEntry));
  const { resource } = change.latest;
  if (resource.lifecycle.importId || (takesObject && (change.managed || !toolOf(resource).applying.adoptsExisting)))
    return [];
  return [
    {
      rule: "undeclared-stripped",
      severity: hasSymbol(after.value) ? "warning" : undefined,
      subject: keyOf(slot),
      cause: causeOf(change, field),
      title: capitalise(`${naming.phrase([slot])} is overwritten, with access that no manifest declared`),
      detail: `The cloud already has one, and ${nameOf(change)} replaces it with no warning. Copy the statements that should stay into the manifest.`,
    },
  ];
}

export const lossesRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkLosses,
});
