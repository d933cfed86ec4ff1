/** Reports writes that the tool or the cloud will refuse, so that the apply fails. */

import { groupBy, memoize, unique, uniqueBy } from "../../core/collections.ts";
import { type Entry, isObjectEntry, keyOf, type Slot, sameValue } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { splitPlace } from "../../core/places.ts";
import { defineRule, type RuleResult, type Violation } from "../../core/rule.ts";
import { combined } from "../../core/rule-results.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import type { PlannedWrite, RefusedWrite, SimulationResult } from "../../plan/index.ts";
import {
  adoptsExisting,
  causeOf,
  collidesWithItself,
  fieldList,
  isObserver,
  nameOf,
  type ResourceChange,
} from "../../plan/index.ts";
import { serviceOf } from "../../services/index.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import { toolOf } from "../../tools/index.ts";
import { possibleCreator } from "../undecided/unknown-values.ts";

const IDS = ["bad-field", "immutable-field", "missing-object", "already-exists", "delete-conflict"] as const;
type Id = (typeof IDS)[number];

function checkFailures(result: SimulationResult): RuleResult<Id> {
  const checks = [badFields, takenNames, protectedDeletions, immutableInManage];
  return combined([
    { violations: result.changes.flatMap((change) => checks.flatMap((check) => check(change, result))) },
    ...result.simulation.refusals.map((refusal) => refused(refusal, result)),
    { violations: [...duplicateNames(result), ...duplicateIds(result)] },
  ]);
}

const objectsOf = (change: ResourceChange) => wantsOf(change.desired).filter(isObjectEntry);

const uniqueName = (object: Entry) => serviceOf(object).checks.uniqueName?.(object);

function badFields(change: ResourceChange, { naming }: SimulationResult): Violation<Id>[] {
  if (!change.head || isObserver(change.head.resource)) return [];
  const { problems, claims } = claimsOf(change.head.resource);
  const [first, second] = wantsOf(claims);
  const about =
    first && !hasSymbol([first.on, first.item]) ? ` for ${second ? naming.object(first) : naming.phrase([first])}` : "";
  return problems.map(({ field, fault, fix }) => ({
    rule: "bad-field",
    subject: `${change.latest.resource.type} ${first?.on} ${field} ${fault}`,
    cause: causeOf(change, field),
    refused: wantsOf(claims.filter((claim) => claim.field === field)),
    title: `${fieldList(change, [field])} of ${nameOf(change)} ${fault}`,
    detail: `The apply${about} will fail. ${fix}`,
  }));
}

function refused({ write, round, missing }: RefusedWrite, result: SimulationResult): RuleResult<Id> {
  if (round > 1 || !missing || result.isIncomparable(write.entry)) return {};
  // An object that is declared and not made is reported with the edit that was to make it.
  if (result.declarations.head.of(missing).some(({ change }) => change.blocked || collidesWithItself(change)))
    return {};
  // `undecided/` lists these as unchecked.
  if (result.isIncomparable(missing) || possibleCreator(missing, result)) return {};
  if (result.unreadCreator && !serviceOf(missing).operations.order.isCloudOwned(missing)) {
    const reason = `${nameOf(write.change)} needs ${result.naming.phrase([missing])}, which does not exist unless what could not be read in ${code(result.unreadCreator)} creates it. Check that by hand.`;
    return { undecided: [{ subject: `${keyOf(missing)} missing`, cause: causeOf(write.change, write.field), reason }] };
  }
  return { violations: [missingObject(write, missing, result)] };
}

function missingObject({ entry, change, field }: PlannedWrite, missing: Slot, result: SimulationResult): Violation<Id> {
  const { naming } = result;
  const isDeleted = result.before.get(missing) !== undefined;
  const why = isDeleted ? "This change deletes it" : "The cloud does not have it";
  const advice = isDeleted
    ? `Keep it, or leave ${nameOf(change)} out.`
    : change.managed && entryKind(missing.kind).readOnly
      ? "Latchkey does not create such objects: create it first."
      : "Check the name and path, or create it first.";
  return {
    rule: "missing-object",
    subject: keyOf(missing),
    refused: [entry],
    cause: causeOf(change, field),
    title: capitalise(`${naming.phrase([missing])} does not exist, and ${nameOf(change)} needs it`),
    detail: `${why}, so writing ${naming.phrase([entry])} will fail. ${advice}`,
  };
}

function takenNames(change: ResourceChange, result: SimulationResult): Violation<Id>[] {
  const { declarations, naming } = result;
  const { action, managed, latest } = change;
  const { importId } = latest.resource.lifecycle;
  const { advice } = toolOf(latest.resource);
  if (managed || adoptsExisting(change) || importId || (action !== "create" && action !== "replace")) return [];
  return objectsOf(change).flatMap((object): Violation<Id>[] => {
    const [holder = object] = collidesWithItself(change) ? wantsOf(change.lastApplied) : [];
    if (!result.before.get(holder) || hasSymbol(object.on)) return [];
    const common = {
      rule: "already-exists",
      subject: keyOf(object),
      cause: causeOf(change),
      title: capitalise(`${naming.phrase([holder])} already exists`),
    } as const;
    if (collidesWithItself(change)) {
      return [{ ...common, detail: advice.replacementCollides }];
    }
    if (declarations.base.names(object) || !result.isLive(object)) return [];
    // The state is not read, so someone may have imported it by hand.
    return [
      {
        ...common,
        severity: "warning",
        detail: `Creating ${nameOf(change)} will fail unless ${toolOf(latest.resource).name} manages it already. ${advice.adopt}`,
      },
    ];
  });
}

const claimedName = memoize((object: Entry) => {
  const name = uniqueName(object);
  return name ? `${object.place} ${name}` : keyOf({ ...object, item: [] });
});

/** Two resources create one name. That works only for the very same object, under a tool that adopts what it finds. */
function duplicateNames({ declarations, touched, naming }: SimulationResult): Violation<Id>[] {
  if (![...touched].some((change) => objectsOf(change).length > 0)) return [];
  const own = declarations.head.atHand.filter(({ entry, change }) => touched.has(change) && isObjectEntry(entry));
  const names = new Set(own.map(({ entry }) => claimedName(entry)));
  // A name can hold an ARN of its own account, which is one account even where it is not known.
  const isNamed = (object: Entry) => !hasSymbol(object.on.replaceAll(splitPlace(object).account, ""));
  const objects = declarations.head.atHand.filter(
    ({ entry }) => isObjectEntry(entry) && names.has(claimedName(entry)) && isNamed(entry),
  );
  return [...groupBy(objects, ({ entry }) => claimedName(entry))].flatMap(([subject, sameName]): Violation<Id>[] => {
    const blamed = sameName.findLast(({ change }) => touched.has(change));
    if (!blamed) return [];
    const resources = sameName.map(({ change }) => change.latest.resource);
    const isCreatedTwice = sameName.filter(({ change }) => !adoptsExisting(change)).length > 1;
    const onOtherPaths = unique(sameName.map(({ entry }) => keyOf(entry))).length > 1;
    if (!(isCreatedTwice || onOtherPaths) || resources.some(({ multiplicity }) => multiplicity)) return [];
    return [
      {
        rule: "already-exists",
        subject,
        refused: onOtherPaths ? sameName.map(({ entry }) => entry) : [],
        cause: causeOf(blamed.change, blamed.field),
        title: `The name of ${naming.phrase([blamed.entry])} is used twice`,
        detail: `${listOf(sameName.map(({ change }) => nameOf(change)))} each create it, so the second will fail. Give ${nameOf(blamed.change)} another name in the cloud, or leave it out.`,
      },
    ];
  });
}

/** Two resources add an entry under one id, as two Lambda permissions can, where the cloud refuses the second. */
function duplicateIds({ declarations, touched, naming }: SimulationResult): Violation<Id>[] {
  const added = [...touched]
    .flatMap(({ desired }) => wantsOf(desired))
    .filter((entry) => serviceOf(entry).checks.refusesOverwrite);
  return uniqueBy(added, keyOf).flatMap((entry): Violation<Id>[] => {
    const declared = declarations.head.of(entry).filter(({ change }) => !isObserver(change.latest.resource));
    const changes = unique(declared.map(({ change }) => change));
    const blamed = declared.findLast(({ change }) => touched.has(change));
    const mayNotCoexist = unique(changes.map(({ latest }) => latest.resource.multiplicity)).length > 1;
    if (!blamed || changes.length < 2 || mayNotCoexist) return [];
    // Two projects whose accounts are not known are only assumed to share one.
    const isAssumed =
      unique(changes.map(({ latest }) => latest.project.id)).length > 1 && hasSymbol([entry.place, entry.on]);
    return [
      {
        rule: "already-exists",
        severity: isAssumed ? "warning" : undefined,
        subject: keyOf(entry),
        cause: causeOf(blamed.change, blamed.field),
        title: `The id of ${naming.phrase([entry])} is used twice`,
        detail: `${listOf(changes.map(nameOf), 3)} each add it, so the second will fail. Give ${nameOf(blamed.change)} another id, or leave it out.`,
      },
    ];
  });
}

function protectedDeletions(change: ResourceChange, { declarations }: SimulationResult): Violation<Id>[] {
  const { action, latest, base } = change;
  // A block that is deleted takes its `prevent_destroy` with it; one that only loses an instance does not.
  const blockStays = () =>
    declarations.head.all.some(
      (declared) =>
        declared.change.latest.resource.block === latest.resource.block &&
        declared.change.latest.resource.lifecycle.preventDestroy,
    );
  // Latchkey replaces nothing, so for it an edit destroys only what head no longer declares.
  const revokes =
    change.edited.length > 0 && wantsOf(change.lastApplied).some((entry) => !declarations.head.names(entry));
  const destroys = action === "delete" || (change.managed ? revokes : action === "replace");
  const byLifecycle = destroys && latest.resource.lifecycle.preventDestroy && (action !== "delete" || blockStays());
  const byPolicy = destroys && base && toolOf(base.resource).advice.protectingField(base.resource);
  const protection = byLifecycle ? "prevent_destroy" : byPolicy;
  if (!protection) return [];
  return [
    {
      rule: "delete-conflict",
      subject: wantsOf(change.lastApplied).map(keyOf).join(),
      cause: causeOf(change, change.edited[0]),
      title: `${nameOf(change)} would be destroyed, which ${code(protection)} forbids`,
      detail: `The apply will ${change.managed ? "be refused" : "fail"}. Undo the edit, or lift the protection first.`,
    },
  ];
}

function immutableInManage(change: ResourceChange, result: SimulationResult): Violation<Id>[] {
  const { naming } = result;
  const [object] = objectsOf(change);
  const [old] = wantsOf(change.lastApplied).filter(isObjectEntry);
  if (!change.managed || !object || !old || (keyOf(old) === keyOf(object) && sameValue(old, object))) return [];
  if (entryKind(object.kind).readOnly || !result.before.get(old)) return [];
  const keepsName =
    keyOf(old) === keyOf(object) || (uniqueName(object) !== undefined && uniqueName(old) === uniqueName(object));
  const fields = fieldList(change, change.edited.length > 0 ? change.edited : ["path"]);
  return [
    {
      rule: "immutable-field",
      severity: keepsName ? undefined : "warning",
      refused: [object],
      subject: keyOf(object),
      cause: causeOf(change, change.edited[0]),
      title: `${fields} of ${naming.phrase([old])} cannot change in place`,
      detail: keepsName
        ? "Latchkey does not delete and recreate an object under one name. Put the old value back, or declare a second resource with a new name."
        : `Latchkey creates ${naming.phrase([object])} and then deletes the old one, so whatever names the old ARN stops working. Declare the new one as a second resource, update those, and delete the old one in a later change.`,
    },
  ];
}

export const failuresRule = defineRule({
  ids: IDS,
  needs: () => [],
  check: checkFailures,
});
