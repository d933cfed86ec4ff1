import { unique, uniqueBy } from "../../core/collections.ts";
import { isObjectEntry, keyOf, objectKey } from "../../core/entry.ts";
import { hashOf, stableJson } from "../../core/json.ts";
import type { Operation } from "../../core/operation.ts";
import type { Plan } from "../../plan/index.ts";
import { inStages } from "../../plan/index.ts";

/** Plans from several bases to one head, as one. The newest base comes last. */
export function combinePlans(first: Plan, others: readonly Plan[]): Plan {
  if (others.length === 0) return first;
  const plans = [first, ...others];
  const all = <T>(list: (plan: Plan) => readonly T[], key: (item: T) => unknown = stableJson) =>
    uniqueBy(plans.flatMap(list), key);
  const adoptions = ({ action }: Operation) => action === "adopt";
  // Removals from newer bases come first, because a newer resource may depend on an older one.
  const removals = plans
    .toReversed()
    .flatMap(({ operations }) => operations.filter(({ action }) => action === "remove"));
  const operations = uniqueBy(
    [
      ...removals.filter(({ goesFirst }) => goesFirst),
      ...plans.flatMap(({ operations }) => operations.filter(adoptions)),
      ...inStages(plans.flatMap(({ operations }) => operations.filter(({ action }) => action === "put"))),
      ...removals.filter(({ leftover }) => leftover),
      ...removals,
    ],
    ({ id }) => id,
  );
  return {
    ...first,
    digest: hashOf(operations.map(({ id }) => id).sort(), first.digest.length),
    resources: Math.max(...plans.map(({ resources }) => resources)),
    projects: all(
      ({ projects }) => projects,
      ({ id }) => id,
    ),
    sensitiveAccounts: unique(plans.flatMap(({ sensitiveAccounts = [] }) => sensitiveAccounts)),
    checkedAgainst: unique(plans.flatMap(({ checkedAgainst }) => checkedAgainst)),
    findings: all(
      ({ findings }) => findings,
      ({ id }) => id,
    ),
    changes: all(({ changes }) => changes),
    permissionChanges: all(({ permissionChanges }) => permissionChanges),
    operations,
    kept: all(({ kept = [] }) => kept),
    unchecked: all(({ unchecked }) => unchecked),
    assumptions: all(({ assumptions }) => assumptions),
    touches: all(({ touches }) => touches),
  };
}

/**
 * Drops the operations that later commits undo; `later` is the plan of those commits. A new entry that they only edit
 * is still created, since other operations may need it.
 */
export function withoutSuperseded(plan: Plan, later: Plan): Plan {
  const undoing = new Map(later.operations.map(({ entry, action }) => [keyOf(entry), action]));
  const removedObjects = new Set(
    later.operations
      .filter(({ action, entry }) => action === "remove" && isObjectEntry(entry))
      .map(({ entry }) => objectKey(entry)),
  );
  const stands = ({ entry, action, before }: Operation) => {
    if (action !== "remove" && removedObjects.has(objectKey(entry))) return false;
    const next = undoing.get(keyOf(entry));
    return next === undefined || (action === "put" && next === "put" && before === undefined);
  };
  return { ...plan, operations: plan.operations.filter(stands), unchecked: [...plan.unchecked, ...later.unchecked] };
}
