import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { canonicalValue, type Entry, isObjectEntry, keyOf, objectKey, sameValue } from "../../core/entry.ts";
import { hashOf } from "../../core/json.ts";
import { entryKind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import { capitalise } from "../../core/text.ts";
import { blockersOf, describe, requires } from "../../services/entries.ts";
import { serviceOf } from "../../services/index.ts";
import { wantsOf } from "../../tools/claims.ts";
import type { ResourceChange } from "../diff/resource-change.ts";
import type { Naming } from "../naming.ts";
import { findLeftovers, findRemovableLeftovers } from "../simulate/leftovers.ts";
import { firstManagedWrites } from "../simulate/managed-writes.ts";
import type { PlannedWrite } from "../simulate/planned-write.ts";
import type { SimulationResult } from "../simulate/simulate.ts";
import { type ApplyConditions, notAppliedReasons } from "./not-applied.ts";
import { forcedFirst } from "./order.ts";

const OBJECT_VERBS = { put: "Create", remove: "Delete", adopt: "Adopt" } as const;

/** What would bring the cloud to head, for the resources that the change touches, whoever applies them. */
export function operationsOf(result: SimulationResult, conditions: ApplyConditions): Operation[] {
  const { declarations, naming } = result;
  const planned = changesToWrite(result).flatMap((change) =>
    firstManagedWrites(change, result.before, declarations.head),
  );
  const puts = uniqueBy(
    planned.filter(({ action }) => action === "put"),
    ({ entry }) => keyOf(entry) + canonicalValue(entry),
  );
  const removals = withoutImpliedRemovals(
    uniqueBy(planned, ({ action, entry }) => action + keyOf(entry)).filter(
      ({ action, entry }) => action === "remove" && !declarations.head.names(entry),
    ),
  );
  const valueText = (entry: Entry | undefined) => result.sensitivity.valueText(entry);
  const leftovers = findRemovableLeftovers(result);
  const whyNotApplied = notAppliedReasons(result, conditions, puts);
  const isMissed = missedByOwner(result);
  const goesFirst = forcedFirst(
    puts.map(({ entry }) => entry),
    removals.map(({ entry }) => entry),
    result.before,
  );

  const operation = ({ entry, change }: PlannedWrite, action: Operation["action"]): Operation => {
    const before = action === "put" ? result.before.get(entry) : undefined;
    const isRemoval = action === "remove";
    return {
      id: hashOf([action, keyOf(entry), before && canonicalValue(before), canonicalValue(entry)]),
      action,
      entry,
      before: before?.value,
      values: isRemoval ? { before: valueText(entry) } : { before: valueText(before), after: valueText(entry) },
      sensitive: [entry, before].some((one) => one && result.sensitivity.isRevealing(one)) || undefined,
      summary: summaryOf(action, entry, before !== undefined, naming),
      project: change.latest.project.id,
      mode: change.latest.project.mode,
      leftover: (isRemoval && leftovers.has(keyOf(entry))) || undefined,
      missedByOwner: isMissed(action, entry, change) || undefined,
      withheld: whyNotApplied(action, entry, change),
      goesFirst: goesFirst.get(keyOf(entry)),
    };
  };
  const writes = [...puts, ...removals];
  return [
    ...adoptions(writes, result).map((write) => operation(write, "adopt")),
    ...writes.map((write) => operation(write, write.action)),
  ];
}

/** Gives a test of whether, in `cleanup`, the project's own tool will leave an operation unmade. */
function missedByOwner(result: SimulationResult) {
  const staying = new Set(findLeftovers(result).map(({ entry }) => keyOf(entry)));
  return (action: Operation["action"], entry: Entry, { latest, blocked }: ResourceChange): boolean => {
    if (latest.project.mode !== "cleanup" || !(blocked || staying.has(keyOf(entry)))) return false;
    const after = result.after.get(entry);
    return action === "remove" ? after !== undefined : !sameValue(after, entry);
  };
}

/** The touched resources, and any unchanged one that declares an object which they need and the cloud lacks. */
function changesToWrite({ touched, declarations, before }: SimulationResult): ResourceChange[] {
  const missing = [...touched]
    .flatMap(({ desired }) => wantsOf(desired).flatMap(requires))
    .filter((object) => !before.get(object));
  return unique([...touched, ...missing.flatMap((object) => declarations.head.of(object).map(({ change }) => change))]);
}

const isWritableObject = (entry: Entry) => isObjectEntry(entry) && !entryKind(entry.kind).readOnly;

/** Deleting an object takes along all that is on it, except what has to be removed before it can be deleted. */
function withoutImpliedRemovals(removals: readonly PlannedWrite[]): PlannedWrite[] {
  const deleted = groupBy(
    removals.filter(({ entry }) => isWritableObject(entry)),
    ({ entry }) => objectKey(entry),
  );
  return removals.filter(({ entry }) => {
    const [object] = deleted.get(objectKey(entry)) ?? [];
    if (!object || isObjectEntry(entry)) return true;
    return blockersOf(object.entry, object.change.latest.resource.destination.partition).some(
      ({ kind }) => kind === entry.kind,
    );
  });
}

/** The objects that head declares for the first time, that already exist in the cloud, and that will be written to. */
function adoptions(
  writes: readonly PlannedWrite[],
  { touched, declarations, before }: SimulationResult,
): PlannedWrite[] {
  const written = new Set(writes.map(({ entry }) => objectKey(entry)));
  return [...touched].flatMap((change) =>
    wantsOf(change.desired)
      .filter((entry) => isWritableObject(entry) && !declarations.base.declares(entry) && written.has(objectKey(entry)))
      .flatMap((wanted): PlannedWrite[] => {
        const entry = before.get(wanted);
        return entry ? [{ action: "put", entry, change, field: "" }] : [];
      }),
  );
}

function summaryOf(action: Operation["action"], entry: Entry, overwrites: boolean, naming: Naming): string {
  const object = naming.object(entry);
  if (isObjectEntry(entry)) return `${OBJECT_VERBS[action]} ${object}`;
  const what = naming.mayShow(entry) ? describe(entry).what : "an undeclared entry";
  const [adds, removes] = serviceOf(entry).operations.verbs(entry);
  if (action === "remove") return capitalise(`${removes} ${what} from ${object}`);
  return capitalise(overwrites ? `update ${what} of ${object}` : `${adds} ${what} to ${object}`);
}
