/**
 * Lists as unchecked each place where an unknown value decides the result. For example, base attaches `var.a` and head
 * attaches `var.b`: the two may be one policy, so neither a gain nor a loss can be reported.
 */

import { coincidenceFinder } from "../../core/coincidence.ts";
import { memoize, unique, uniqueBy } from "../../core/collections.ts";
import {
  covers,
  foldedItem,
  isObjectEntry,
  isSymbolic,
  keyOf,
  mayCoincide,
  type Scope,
  type Slot,
} from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { isAccess } from "../../core/relevance.ts";
import { defineRule, type RuleResult, type Undecided } from "../../core/rule.ts";
import { hasUnknown, symbolsIn } from "../../core/symbol.ts";
import { code } from "../../core/text.ts";
import type { Declared, SimulationResult } from "../../plan/index.ts";
import { causeOf, GIVE_A_VALUE, nameOf, type ResourceChange, sourcesOf, unmanagedEntries } from "../../plan/index.ts";
import { canonicalStatement, parsePolicy } from "../../policy/document.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";

function checkUnknownValues(result: SimulationResult): RuleResult<never> {
  return {
    undecided: [
      ...comparisons(result),
      ...possiblyUnmanaged(result),
      ...possiblyOwned(result),
      ...possiblyStillDeclared(result),
      ...possiblyBlocked(result),
      ...possiblyMissing(result),
      ...possiblyFreed(result),
    ],
  };
}

function comparisons({ incomparable, naming }: SimulationResult): Undecided[] {
  const relevant = incomparable.filter(({ is }) => isAccess(is.entry));
  return uniqueBy(relevant, ({ is }) => is.change).map(({ was, is }) => {
    const labels = symbolsIn(
      [was, is].map(({ entry }) => [entry.on, entry.item, entryKind(entry.kind).document ? null : entry.value]),
    );
    const unknowns = sourcesOf(labels.filter(({ kind }) => kind !== "generated"));
    const reason = `Cannot compare ${naming.phrase([was.entry])} in base with ${naming.phrase([is.entry])} in head: whether they are the same depends on ${unknowns}. ${GIVE_A_VALUE}`;
    return { subject: keyOf(is.entry), cause: causeOf(is.change, is.field), reason };
  });
}

function mayFight(
  owner: ResourceChange,
  field: string,
  slot: Slot,
  { touched, declarations, naming }: SimulationResult,
): Undecided {
  const declared = declarations.head.of(slot).find(({ change }) => touched.has(change));
  return {
    subject: keyOf(slot),
    cause: declared ? causeOf(declared.change, declared.field) : causeOf(owner, field),
    reason: `${code(field)} of ${nameOf(owner)} owns its whole set, and whether it removes ${naming.phrase([slot])} depends on an unknown value. ${GIVE_A_VALUE}`,
  };
}

function possiblyUnmanaged(result: SimulationResult): Undecided[] {
  return result.changes.flatMap((change) =>
    change.enforced
      .filter(({ unset, writeOnly }) => !unset && !writeOnly)
      .flatMap((claim) =>
        unmanagedEntries(claim, result.after)
          .unsure.filter((entry) => isAccess(entry) && !result.isIncomparable(entry))
          .map((entry) => mayFight(change, claim.field, entry, result)),
      ),
  );
}

/** A new grant on an unknown object may land in a set that another resource owns. */
function possiblyOwned(result: SimulationResult): Undecided[] {
  const { declarations, touched } = result;
  const open = declarations.head.atHand.filter(
    ({ change, entry }) =>
      touched.has(change) && isAccess(entry) && !declarations.base.names(entry) && hasUnknown(entry.on),
  );
  if (open.length === 0) return [];
  const owners = unique(declarations.head.all.map(({ change }) => change));
  const mayCover = (scope: Scope, slot: Slot) =>
    scope.on !== undefined && !covers(scope, slot) && mayCoincide({ ...scope, on: scope.on }, slot);
  // If head creates the object under this symbol, it is not the object of another resource's set.
  const created = new Set(declarations.head.all.flatMap(({ entry }) => (isObjectEntry(entry) ? entry.on : [])));
  return open
    .filter(({ entry }) => !created.has(entry.on))
    .flatMap(({ change, entry }) =>
      owners
        .filter((owner) => owner !== change && owner.latest.project.environment === change.latest.project.environment)
        .flatMap((owner) =>
          owner.enforced
            .filter(({ owns = [], unset }) => !unset && owns.some((scope) => mayCover(scope, entry)))
            .map(({ field }) => mayFight(owner, field, entry, result)),
        )
        .slice(0, 1),
    );
}

/** A grant that is removed may be one that head still declares under an unknown name. */
function possiblyStillDeclared({ simulation, declarations, naming, isIncomparable }: SimulationResult): Undecided[] {
  const removals = simulation.losses.filter(
    ({ slot, withObject, change }) =>
      isAccess(slot) && !withObject && !change.managed && !isIncomparable(slot) && !declarations.head.names(slot),
  );
  if (removals.length === 0) return [];
  const symbolicLike = coincidenceFinder(declarations.head.atHand.filter(({ entry }) => isSymbolic(entry)));
  // Only where one part is open: with two unknown parts a match is too unlikely to raise.
  const isNear = (slot: Slot, { entry }: Declared) => {
    const item = foldedItem(entry);
    const differing = [slot.on !== entry.on, ...foldedItem(slot).map((part, index) => part !== item[index])];
    return differing.length > 1 && differing.filter(Boolean).length === 1;
  };
  return removals.flatMap(({ slot, change, field }): Undecided[] => {
    const match = symbolicLike(slot).find(
      (declared) => declared.change.latest.resource.block !== change.latest.resource.block && isNear(slot, declared),
    );
    if (!match) return [];
    const reason = `${naming.phrase([slot])} is removed, and ${nameOf(match.change)} may still declare it under an unknown name. ${GIVE_A_VALUE}`;
    return [{ subject: keyOf(slot), cause: causeOf(change, field), reason }];
  });
}

/** The simulation takes such a field to be unchanged, since an edit of it would be an error or a replacement. */
function possiblyBlocked({ touched, before }: SimulationResult): Undecided[] {
  return [...touched].flatMap((change) => {
    const [base, head] = [change.base?.resource, change.head?.resource];
    if (!base || !head || !change.possiblyBlocked) return [];
    const { resourceType, parent, claims } = claimsOf(base);
    const own = new Set(wantsOf(claims).map(keyOf));
    // A queue or the like that is made again with all that it has loses no access.
    const isHarmless =
      parent?.scopes.length &&
      parent.scopes.every((scope) => before.within(scope).every((entry) => own.has(keyOf(entry))));
    return change.possiblyBlocked.flatMap((field) => {
      const replaces = resourceType.edits[field] === "replaced";
      if (replaces && isHarmless) return [];
      const unknowns = sourcesOf(symbolsIn([base.fields[field] ?? null, head.fields[field] ?? null]), 3);
      const reason = !unknowns
        ? `This edit of ${code(field)} may replace ${nameOf(change)}, with the access that is on it. The manifests do not tell, so check the tool's own plan.`
        : `An edit of ${code(field)} of ${nameOf(change)} ${replaces ? "replaces it" : "is never applied"}, and whether this is one depends on ${unknowns}. ${GIVE_A_VALUE}`;
      return { subject: `${head.address} ${field} edited`, cause: causeOf(change, field), reason };
    });
  });
}

function possiblyMissing(result: SimulationResult): Undecided[] {
  return result.simulation.refusals.flatMap(({ write, missing }): Undecided[] => {
    const creator = missing && possibleCreator(missing, result);
    if (!missing || !creator || result.isIncomparable(missing)) return [];
    const reason = `${nameOf(write.change)} needs ${result.naming.phrase([missing])}, which ${nameOf(creator.change)} may create under an unknown name. ${GIVE_A_VALUE}`;
    return [{ subject: `${keyOf(missing)} missing`, cause: causeOf(write.change, write.field), reason }];
  });
}

/** The resource that declares an object whose unknown name may be this one's. */
export function possibleCreator(object: Slot, { declarations }: SimulationResult): Declared | undefined {
  return unknownNamesIn(declarations.head)(object)[0];
}

const unknownNamesIn = memoize(({ all }: { all: readonly Declared[] }) =>
  coincidenceFinder(all.filter(({ entry }) => hasUnknown(entry.on))),
);

/** A deny that is lifted frees whatever the unknown parts of its document allow. */
function possiblyFreed({ writes, naming }: SimulationResult): Undecided[] {
  return writes.flatMap(({ slot, before, after, cause }): Undecided[] => {
    if (!before || !after || !entryKind(slot.kind).document || !hasUnknown(after.value)) return [];
    const { statements, opaque } = parsePolicy(after.value);
    const kept = new Set(statements.map((statement) => canonicalStatement({ ...statement, sid: "" })));
    const isLifted = parsePolicy(before.value).statements.some(
      (statement) => statement.effect === "Deny" && !kept.has(canonicalStatement({ ...statement, sid: "" })),
    );
    const actions = statements.flatMap(({ effect, actions = [] }) => (effect === "Allow" ? actions : []));
    const unknowns = symbolsIn([opaque, actions]);
    if (!isLifted || unknowns.length === 0) return [];
    const reason = `A deny of ${naming.phrase([slot])} is edited or removed, and what that frees depends on ${sourcesOf(unknowns, 3)}. ${GIVE_A_VALUE}`;
    return [{ subject: `${keyOf(slot)} incomparable`, cause, reason }];
  });
}

export const unknownValuesRule = defineRule({
  ids: [],
  needs: () => [],
  check: checkUnknownValues,
});
