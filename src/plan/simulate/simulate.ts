import { bindingsOf } from "../../config/projects.ts";
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { keyOf, objectKey, type Slot } from "../../core/entry.ts";
import type { Actor, RuleContext, Write } from "../../core/rule.ts";
import type { State } from "../../core/state.ts";
import { claimedScopes } from "../diff/neighbours.ts";
import { causeOf } from "../diff/resource-change.ts";
import type { LiveState } from "../live/live-state.ts";
import type { Naming } from "../naming.ts";
import type { PlanOptions } from "../request.ts";
import type { Sensitivity } from "../sensitivity/sensitivity.ts";
import { applyUntilStable, replay, type Simulation } from "./applies.ts";
import { type Incomparable, incomparableEntries } from "./incomparable.ts";
import type { ChangeSet, SimulationInput } from "./input.ts";
import type { AppliedWrite } from "./simulated-cloud.ts";

/** A rehearsal with all that the planner's own questions need, which is more than a `Scene` shows. */
export interface SimulationResult extends ChangeSet, RuleContext {
  readonly simulation: Simulation;
  readonly context: RuleContext;
  readonly naming: Naming;
  readonly incomparable: readonly Incomparable[];
  /** Whether a symbol keeps base and head from being compared at this slot. */
  isIncomparable(slot: Slot): boolean;
}

export interface Surroundings {
  readonly input: SimulationInput;
  readonly before: State;
  readonly liveState: LiveState;
  readonly naming: Naming;
  readonly sensitivity: Sensitivity;
  readonly options: PlanOptions;
}

export function simulate(
  changeSet: ChangeSet,
  { input, before, liveState, naming, sensitivity, options }: Surroundings,
): SimulationResult {
  const { base, head } = changeSet.declarations;
  const { config } = options;
  const isLive = liveState.isLive.bind(liveState);
  const simulation = applyUntilStable(changeSet.changes, before, head, {
    isLive,
    isPresumed: (object) => !isLive(object) && !head.declares(object),
  });

  const incomparable = incomparableEntries(changeSet);
  const unsure = incomparable.flatMap(({ was, is }) => [was.entry, is.entry]);
  const unsureKeys = new Set(unsure.map(keyOf));
  const isIncomparable = (slot: Slot) => unsureKeys.has(keyOf(slot));

  const touchedObjects = new Set([...input.merge.touched].flatMap(claimedScopes).map(objectKey));
  const focus = head.all.map(({ entry }) => entry).filter((entry) => touchedObjects.has(objectKey(entry)));
  const context: RuleContext = {
    ...courseOf(simulation, before, unsure),
    focus: uniqueBy(focus, keyOf),
    actors: actorsOf(input, options),
    ownAccounts: bindingsOf(config).flatMap(({ account }) => account ?? []),
    projectRoles: config.projectRoles,
    isLive,
    declarer(slot) {
      const declarers = head.declares(slot) ? head.of(slot) : base.of(slot);
      const declared = declarers.find(({ change }) => changeSet.touched.has(change)) ?? declarers[0];
      return declared && causeOf(declared.change, declared.field);
    },
    sensitivity,
    mayName: (text) => naming.mayName(text),
    phrase: (slots) => naming.phrase(slots),
  };
  return { ...changeSet, ...context, simulation, context, naming, incomparable, isIncomparable };
}

type Course = Pick<RuleContext, "before" | "midway" | "applied" | "after" | "writes">;

/** What cannot be compared is neither gained nor lost, so the questions see the `unsure` slots unchanged. */
function courseOf(simulation: Simulation, before: State, unsure: readonly Slot[]): Course {
  const made = withoutWritesTo(unsure, simulation.made);
  const early = withoutWritesTo(unsure, simulation.made.slice(0, simulation.earlyRemovals));
  const firstRound = made.filter(({ round }) => round === 1);
  const undoings = unsure.map((slot) => ({ slot, after: before.get(slot) }));
  const after = replay(simulation.after, undoings);
  const isDoneInOne = simulation.unsettled.size === 0 && firstRound.length === made.length;
  return {
    before,
    midway: replay(before, early),
    applied: isDoneInOne ? after : replay(before, firstRound),
    after,
    writes: made.map(writeOf),
  };
}

function withoutWritesTo(slots: readonly Slot[], made: readonly AppliedWrite[]): AppliedWrite[] {
  const keys = new Set(slots.map(keyOf));
  return made.filter(({ slot }) => !keys.has(keyOf(slot)));
}

function writeOf({ slot, before, after, change, field, round }: AppliedWrite): Write {
  return { slot, before, after, round, cause: causeOf(change, field) };
}

function actorsOf({ projectGroup }: SimulationInput, { ownActors = [] }: PlanOptions): Actor[] {
  const projects = uniqueBy(
    [...projectGroup.head, ...projectGroup.base].map(({ project }) => project),
    ({ id }) => id,
  );
  const roles = projects.flatMap(({ id, mode, actors }) =>
    [...actors, ...(mode === "review" ? [] : ownActors)].map((actor) => ({ actor, id })),
  );
  return [...groupBy(roles, ({ actor }) => actor)].map(([actor, own]) => ({
    id: actor,
    projects: unique(own.map(({ id }) => id)),
    own: ownActors.includes(actor),
  }));
}
