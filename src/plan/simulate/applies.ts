/**
 * Applies the resources round after round, as repeated applies or reconciles would. Round 1 follows the merge. In each
 * later round every resource compares its claims with the cloud and repairs what differs.
 *
 * If two resources declare one attachment and one of them is deleted, round 1 detaches the policy, round 2 attaches it
 * again and round 3 writes nothing: a temporary loss. If a state comes round again, the diff is perpetual.
 */
import { groupBy } from "../../core/collections.ts";
import { isObjectEntry, keyOf } from "../../core/entry.ts";
import { Draft, type State } from "../../core/state.ts";
import { defaultsOf } from "../../services/entries.ts";
import { wantsOf } from "../../tools/claims.ts";
import type { DeclarationIndex } from "../diff/declaration-index.ts";
import type { EnforcedClaim, ResourceChange } from "../diff/resource-change.ts";
import { firstManagedWrites, laterManagedWrites } from "./managed-writes.ts";
import { orderWrites, type StepOrder } from "./order.ts";
import type { PlannedWrite } from "./planned-write.ts";
import { type AppliedWrite, type CloudKnowledge, type RefusedWrite, SimulatedCloud } from "./simulated-cloud.ts";
import { findSkippedWrites, firstToolWrites, laterToolWrites, type SkippedWrite } from "./tool-writes.ts";

/** Each round settles at least one step of a chain of repairs, and real chains have two or three. */
const MAX_ROUNDS = 12;

export interface Simulation {
  /** The writes that changed something, in order. */
  readonly made: readonly AppliedWrite[];
  /** How many of `made` come before the first grant. */
  readonly earlyRemovals: number;
  readonly refusals: readonly RefusedWrite[];
  readonly skipped: readonly SkippedWrite[];
  /** The removals whose entry was still gone when their round ended. */
  readonly losses: readonly AppliedWrite[];
  /** By key, the writes that repeat for ever. */
  readonly unsettled: ReadonlyMap<string, readonly [AppliedWrite, ...AppliedWrite[]]>;
  /** The final state. An entry that is written for ever is in it if head declares it. */
  readonly after: State;
}

/** Applies to a copy of `before` until nothing writes or a state recurs. */
export function applyUntilStable(
  allChanges: readonly ResourceChange[],
  order: StepOrder,
  before: State,
  head: DeclarationIndex,
  knowledge: CloudKnowledge,
): Simulation {
  const cloud = new SimulatedCloud(before, knowledge);
  const changes = allChanges.map((change) => withLateInitialised(change, before));
  const losses: AppliedWrite[] = [];
  /** The round after which each state was seen. Most simulations converge in one, and never need a fingerprint. */
  const seen = new Map<string, number>();
  let earlyRemovals = 0;
  /** The rounds after this one repeat for ever. There are none if the simulation converges. */
  let cycleAfter = 0;

  for (let round = 1; round <= MAX_ROUNDS; round += 1) {
    const planned = round === 1 ? planFirstRound(changes, before, head) : planLaterRound(changes, cloud.state);
    cycleAfter = round;
    if (round > 1) {
      if (planned.length === 0) break;
      seen.set(cloud.fingerprint, round - 1);
    }
    const { early, grants, late } = orderWrites(planned, order, cloud.state);
    const start = cloud.made.length;
    for (const write of early) cloud.write(write, round);
    if (round === 1) earlyRemovals = cloud.made.length;
    for (const write of [...grants, ...late]) cloud.write(write, round);

    const made = cloud.made.slice(start);
    const lastWrites = new Map(made.map((write) => [keyOf(write.slot), write]));
    for (const write of lastWrites.values()) if (!write.after) losses.push(write);
    if (round > 1) cycleAfter = seen.get(cloud.fingerprint) ?? round;
    if (cycleAfter < round) break;
  }

  const cycle = cloud.made.filter(({ round }) => round > cycleAfter);
  const unsettled = findPerpetualWrites(cycle, losses);
  for (const [{ slot }] of unsettled.values()) {
    const declared = head.of(slot).at(-1);
    if (declared) cloud.state.put(declared.entry);
  }
  const skipped = changes.flatMap((change) => findSkippedWrites(change, { before, after: cloud.state }));
  return { made: cloud.made, skipped, earlyRemovals, refusals: cloud.refusals, losses, unsettled, after: cloud.state };
}

function planFirstRound(changes: readonly ResourceChange[], before: State, head: DeclarationIndex): PlannedWrite[] {
  // A resource that is made in this apply finds what the cloud gave the objects made just before it.
  const isMade = ({ action }: ResourceChange) => action === "create" || action === "replace" || action === "leak";
  const given = changes.filter(isMade).flatMap(({ enforced, action }) => {
    const wants = wantsOf(enforced);
    return wants
      .filter((entry) => isObjectEntry(entry) && (action === "replace" || !before.get(entry)))
      .flatMap((object) => defaultsOf(object, wants));
  });
  const withDefaults = replay(
    before,
    given.map((entry) => ({ slot: entry, after: entry })),
  );
  return changes.flatMap((change) => {
    const state = isMade(change) ? withDefaults : before;
    return change.managed ? firstManagedWrites(change, state, head) : firstToolWrites(change, state);
  });
}

function planLaterRound(changes: readonly ResourceChange[], state: State): PlannedWrite[] {
  return changes.flatMap((change) =>
    change.managed ? laterManagedWrites(change, state) : laterToolWrites(change, state),
  );
}

/** By key, the writes of a cycle, except for entries that are only removed and put back within one round. */
function findPerpetualWrites(cycle: readonly AppliedWrite[], losses: readonly AppliedWrite[]): Simulation["unsettled"] {
  const lost = new Set(losses);
  const lasts = (write: AppliedWrite) => lost.has(write) || (write.before !== undefined && write.after !== undefined);
  return new Map([...groupBy(cycle, ({ slot }) => keyOf(slot))].filter(([, writes]) => writes.some(lasts)));
}

/** A list that the controller filled in from the cloud is enforced as if the manifest had it. */
function withLateInitialised(change: ResourceChange, before: State): ResourceChange {
  if (change.action === "create" || !change.enforced.some(({ lateInitialised }) => lateInitialised)) return change;
  const initialise = (claim: EnforcedClaim): EnforcedClaim => {
    const wants = claim.lateInitialised ? (claim.owns ?? []).flatMap((scope) => before.within(scope)) : [];
    return wants.length > 0 ? { ...claim, wants, unset: undefined } : claim;
  };
  return { ...change, enforced: change.enforced.map(initialise) };
}

/** `start` after the writes. */
export function replay(start: State, made: readonly Pick<AppliedWrite, "slot" | "after">[]): State {
  if (made.length === 0) return start;
  const state = new Draft(start);
  for (const { slot, after } of made) {
    if (after) state.put(after);
    else state.remove(slot);
  }
  return state;
}
