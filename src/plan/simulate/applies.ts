import { groupBy } from "../../core/collections.ts";
import { isObjectEntry, keyOf } from "../../core/entry.ts";
import { Draft, type State } from "../../core/state.ts";
import { defaultsOf } from "../../services/entries.ts";
import { wantsOf } from "../../tools/claims.ts";
import type { DeclarationIndex } from "../diff/declaration-index.ts";
import type { EnforcedClaim, ResourceChange } from "../diff/resource-change.ts";
import { firstManagedWrites, laterManagedWrites } from "./managed-writes.ts";
import { worstOrder } from "./order.ts";
import type { PlannedWrite } from "./planned-write.ts";
import { type AppliedWrite, type Knowledge, type RefusedWrite, SimulatedCloud } from "./simulated-cloud.ts";
import { firstToolWrites, laterToolWrites } from "./tool-writes.ts";

/** Each round settles at least one step of a chain of repairs, and real chains have two or three. */
const MAX_ROUNDS = 12;

export interface Simulation {
  readonly made: readonly AppliedWrite[];
  /** How many of `made` come before the first grant. */
  readonly earlyRemovals: number;
  readonly refusals: readonly RefusedWrite[];
  /** The removals whose entry was still gone when their round ended. */
  readonly losses: readonly AppliedWrite[];
  /** By key, the writes that repeat for ever. */
  readonly unsettled: ReadonlyMap<string, readonly [AppliedWrite, ...AppliedWrite[]]>;
  /** The state at rest. What never settles is in it if head declares it. */
  readonly after: State;
}

/** Plays applies on a copy of `before` until nothing writes or a state recurs. */
export function applyUntilStable(
  allChanges: readonly ResourceChange[],
  before: State,
  head: DeclarationIndex,
  knowledge: Knowledge,
): Simulation {
  const stage = new SimulatedCloud(before, knowledge);
  const changes = allChanges.map((change) => withLatchedClaims(change, before));
  const losses: AppliedWrite[] = [];
  /** The round after which each state was seen. Most rehearsals rest after one, and never need a fingerprint. */
  const seen = new Map<string, number>();
  let earlyRemovals = 0;
  /** The rounds after this one repeat for ever. There are none if the rehearsal comes to rest. */
  let cycleAfter = 0;

  for (let round = 1; round <= MAX_ROUNDS; round += 1) {
    const planned = round === 1 ? firstIntents(changes, before, head) : laterIntents(changes, stage.state);
    cycleAfter = round;
    if (round > 1) {
      if (planned.length === 0) break;
      seen.set(stage.fingerprint, round - 1);
    }
    const { early, grants, late } = worstOrder(planned);
    const going = new Set([...early, ...late].map(({ entry }) => keyOf(entry)));
    const start = stage.made.length;
    for (const write of early) stage.write(write, round, going);
    if (round === 1) earlyRemovals = stage.made.length;
    for (const write of [...grants, ...late]) stage.write(write, round, going);

    const made = stage.made.slice(start);
    const lastWrites = new Map(made.map((write) => [keyOf(write.slot), write]));
    for (const write of lastWrites.values()) if (!write.after) losses.push(write);
    if (round > 1) cycleAfter = seen.get(stage.fingerprint) ?? round;
    if (cycleAfter < round) break;
  }

  const cycle = stage.made.filter(({ round }) => round > cycleAfter);
  const unsettled = unsettledIn(cycle, losses);
  for (const [{ slot }] of unsettled.values()) {
    const declared = head.of(slot).at(-1);
    if (declared) stage.state.put(declared.entry);
  }
  return { made: stage.made, earlyRemovals, refusals: stage.refusals, losses, unsettled, after: stage.state };
}

function firstIntents(changes: readonly ResourceChange[], before: State, head: DeclarationIndex): PlannedWrite[] {
  // A resource that is made in this apply finds what the cloud gave the objects made just before it.
  const isMade = ({ action }: ResourceChange) => action === "create" || action === "replace" || action === "leak";
  const given = changes.filter(isMade).flatMap(({ enforced, action }) => {
    const wants = wantsOf(enforced);
    return wants
      .filter((entry) => isObjectEntry(entry) && (action === "replace" || !before.get(entry)))
      .flatMap((object) => defaultsOf(object, wants));
  });
  const furnished = replay(
    before,
    given.map((entry) => ({ slot: entry, after: entry })),
  );
  return changes.flatMap((change) => {
    const state = isMade(change) ? furnished : before;
    return change.managed ? firstManagedWrites(change, state, head) : firstToolWrites(change, state);
  });
}

function laterIntents(changes: readonly ResourceChange[], state: State): PlannedWrite[] {
  return changes.flatMap((change) =>
    change.managed ? laterManagedWrites(change, state) : laterToolWrites(change, state),
  );
}

/** By key, the writes of a cycle. The gap inside one resource's own replacement is not among them. */
function unsettledIn(cycle: readonly AppliedWrite[], losses: readonly AppliedWrite[]): Simulation["unsettled"] {
  const lost = new Set(losses);
  const lasts = (write: AppliedWrite) => lost.has(write) || (write.before !== undefined && write.after !== undefined);
  return new Map([...groupBy(cycle, ({ slot }) => keyOf(slot))].filter(([, writes]) => writes.some(lasts)));
}

/** A list that the controller filled in from the cloud is enforced as if the manifest had it. */
function withLatchedClaims(change: ResourceChange, before: State): ResourceChange {
  if (change.action === "create" || !change.enforced.some(({ lateInitialised }) => lateInitialised)) return change;
  const latch = (claim: EnforcedClaim): EnforcedClaim => {
    const wants = claim.lateInitialised ? (claim.owns ?? []).flatMap((scope) => before.within(scope)) : [];
    return wants.length > 0 ? { ...claim, wants, unset: undefined } : claim;
  };
  return { ...change, enforced: change.enforced.map(latch) };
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
