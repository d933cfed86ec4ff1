import { isSpared, type Quirk } from "../../core/claim.ts";
import { type Entry, isObjectEntry } from "../../core/entry.ts";
import type { State } from "../../core/state.ts";
import { claimsOf, wantsOf } from "../../tools/claims.ts";
import { signature } from "../diff/edits.ts";
import { retentionOf } from "../diff/pairs.ts";
import {
  collidesWithItself,
  destroyedScopes,
  type EnforcedClaim,
  isRenamed,
  keepsParent,
  type ResourceChange,
  returnsToCreator,
} from "../diff/resource-change.ts";
import { missingOf, type PlannedWrite, present, puts, removals, unmanagedEntries, without } from "./planned-write.ts";

/** What the resource's own tool writes in the apply that follows the merge. */
export function firstToolWrites(change: ResourceChange, state: State): PlannedWrite[] {
  switch (change.action) {
    case "forget":
      return [];
    case "delete":
      return destroy(change, state);
    case "create":
    case "leak":
      return create(change, state);
    case "replace": {
      if (collidesWithItself(change)) return [];
      const isKept = change.base !== undefined && retentionOf(change.base.resource) !== undefined;
      return [...(isKept ? [] : destroy(change, state)), ...create(change, state)];
    }
    case "update":
      return withoutSkipped(change, updateWrites(change, state), state);
    case "keep":
      return laterToolWrites(change, state);
  }
}

/** What it writes on any later apply. */
export function laterToolWrites(change: ResourceChange, state: State): PlannedWrite[] {
  return withoutSkipped(change, repairs(change, state), state);
}

/** A write that the manifest calls for and that the tool does not make. */
export interface SkippedWrite extends PlannedWrite {
  readonly why: Quirk;
}

/** What the tool leaves out of the apply that follows the merge, and of any apply once the cloud has settled. */
export function findSkippedWrites(
  change: ResourceChange,
  { before, after }: { before: State; after: State },
): SkippedWrite[] {
  if (change.managed || !change.enforced.some(maySkip)) return [];
  return [
    ...(change.action === "update" ? skippedAmong(change, updateWrites(change, before), before) : []),
    ...skippedAmong(change, repairs(change, after), after),
  ];
}

const maySkip = ({ comparison, skippedWith }: EnforcedClaim) => comparison !== undefined || skippedWith !== undefined;

function skippedAmong(change: ResourceChange, writes: readonly PlannedWrite[], state: State): SkippedWrite[] {
  const reasons = new Map<string, Quirk>();
  for (const { field, comparison } of change.enforced) {
    const why = comparison?.overlooks(state);
    if (why) reasons.set(field, why);
  }
  for (const { field, skippedWith } of change.enforced) {
    if (skippedWith && writes.some((write) => write.field === skippedWith.field && !reasons.has(write.field)))
      reasons.set(field, skippedWith);
  }
  return writes.flatMap((write) => {
    const why = reasons.get(write.field);
    return why ? [{ ...write, why }] : [];
  });
}

function withoutSkipped(change: ResourceChange, writes: PlannedWrite[], state: State): PlannedWrite[] {
  if (!change.enforced.some(maySkip)) return writes;
  const fields = skippedAmong(change, writes, state).map(({ field }) => field);
  return writes.filter(({ field }) => !fields.includes(field));
}

function updateWrites(change: ResourceChange, state: State): PlannedWrite[] {
  return [...dropped(change, state), ...rewritten(change, state), ...repairs(change, state)];
}

function repairs(change: ResourceChange, state: State): PlannedWrite[] {
  const { resourceType } = claimsOf(change.latest.resource);
  const claims = comparedClaims(change);
  if (resourceType.onDifference === undefined) return claims.flatMap((claim) => converge(change, claim, state));
  const { held, differing } = readBack(claims, state);
  if (differing.length === 0 || (resourceType.onDifference === "fails" && held.length > 0)) return [];
  return claims.flatMap((claim) => [
    ...removals(change, claim, heldBy(claim, state)),
    ...puts(change, claim, claim.wants),
  ]);
}

/** The differences that a tool sees and will never close. */
export function findUnfixableDifferences(change: ResourceChange, state: State): Entry[] {
  if (change.managed || claimsOf(change.latest.resource).resourceType.onDifference !== "fails") return [];
  const { held, differing } = readBack(comparedClaims(change), state);
  return held.length > 0 ? differing : [];
}

function comparedClaims(change: ResourceChange): EnforcedClaim[] {
  return change.enforced.filter(({ writeOnly, unset }) => !writeOnly && !unset);
}

function readBack(claims: readonly EnforcedClaim[], state: State): { held: Entry[]; differing: Entry[] } {
  return {
    held: claims.flatMap((claim) => heldBy(claim, state)),
    differing: claims.flatMap((claim) => [...missingOf(claim, state), ...unmanagedEntries(claim, state).unmanaged]),
  };
}

function heldBy(claim: EnforcedClaim, state: State): Entry[] {
  return [...present(claim.wants, state), ...unmanagedEntries(claim, state).unmanaged];
}

function converge(change: ResourceChange, claim: EnforcedClaim, state: State): PlannedWrite[] {
  return [
    ...removals(change, claim, unmanagedEntries(claim, state).unmanaged, grantsFirst(change)),
    ...puts(change, claim, missingOf(claim, state)),
  ];
}

function grantsFirst(change: ResourceChange): boolean {
  return claimsOf(change.latest.resource).resourceType.grantsFirst ?? false;
}

/** A creation writes what it wants without looking, which is what lets it race another resource's deletion. */
function create(change: ResourceChange, state: State): PlannedWrite[] {
  return change.enforced.flatMap((claim) => [
    ...(claim.addsFirst || claim.lateInitialised
      ? []
      : removals(change, claim, unmanagedEntries(claim, state).unmanaged, true)),
    ...puts(change, claim, claim.wants),
  ]);
}

function destroy(change: ResourceChange, state: State): PlannedWrite[] {
  const own = undo(change, state);
  const writes = [...own, ...parentRemovals(change, state, own)];
  return isRenamed(change) ? writes : writes.map((write) => ({ destroys: true, ...write }));
}

/** What others have put on a queue, bucket or function goes with it. */
function parentRemovals(change: ResourceChange, state: State, own: readonly PlannedWrite[]): PlannedWrite[] {
  const held = destroyedScopes(change).flatMap((scope) => state.within(scope));
  const {
    base,
    head,
    edited: [field = ""],
  } = change;
  const withParent = base && head && keepsParent(base, head) ? "recreated" : "gone";
  const defaults = (base && claimsOf(base.resource).parent?.defaults) ?? [];
  const returning = withParent === "recreated" ? held.filter((entry) => returnsToCreator(change, entry) === true) : [];
  return without(held, [...own.map(({ entry }) => entry), ...defaults, ...returning]).map((entry) => ({
    action: "remove",
    entry,
    change,
    field,
    withParent,
  }));
}

function undo(change: ResourceChange, state: State): PlannedWrite[] {
  const late = change.latest.resource.lifecycle.createBeforeDestroy ?? false;
  const [first] = change.lastApplied;
  if (first?.wants.some(isObjectEntry)) return removals(change, first, present(first.wants, state), late);
  return change.lastApplied.flatMap((claim) => {
    const { onDelete = {} } = claim;
    if (onDelete === "nothing") return [];
    if (onDelete.restores) return puts(change, claim, onDelete.restores);
    return removals(change, claim, without(heldBy(claim, state), onDelete.keeps), late);
  });
}

/** What the resource applied before and no longer wants. */
function dropped(change: ResourceChange, state: State): PlannedWrite[] {
  const kept = wantsOf(change.enforced);
  return change.lastApplied.flatMap((claim) => {
    const goesOn = change.enforced.some(({ field, unset }) => field === claim.field && !unset);
    if (claim.staysWhenOmitted && !goesOn) return [];
    const isCleared = change.enforced.some(({ field, clearsOnce }) => field === claim.field && clearsOnce);
    const had = isCleared ? (claim.owns ?? []).flatMap((scope) => state.within(scope)) : present(claim.wants, state);
    const going = without(had, kept).filter((entry) => !change.enforced.some((other) => isSpared(other, entry)));
    return removals(change, claim, going, grantsFirst(change));
  });
}

/** A claim that is never read back is written again only when the manifest changes it. */
function rewritten(change: ResourceChange, state: State): PlannedWrite[] {
  const plain = (claims: readonly EnforcedClaim[], field: string) => {
    const own = claims.filter((claim) => claim.field === field).map(({ wants }) => ({ field, wants }));
    // A new field that wants nothing, such as a private ACL, is written too.
    return own.length > 0 ? signature(own) : undefined;
  };
  return change.enforced
    .filter(({ writeOnly, field }) => writeOnly && plain(change.enforced, field) !== plain(change.lastApplied, field))
    .flatMap((claim) => converge(change, claim, state));
}
