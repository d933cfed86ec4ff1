import { bindingsOf } from "../../config/projects.ts";
import { groupBy, unique, uniqueBy } from "../../core/collections.ts";
import { keyOf, objectKey, type Slot } from "../../core/entry.ts";
import type { Actor, RuleContext, Write } from "../../core/rule.ts";
import type { State } from "../../core/state.ts";
import { prerequisiteFor } from "../../services/resource-types.ts";
import type { ChangeSet } from "../diff/group-diff.ts";
import { claimedScopes } from "../diff/neighbours.ts";
import { causeOf } from "../diff/resource-change.ts";
import type { Naming } from "../naming.ts";
import { applyUntilStable, replay, type Simulation } from "./applies.ts";
import { findIncomparable, type Incomparable } from "./incomparable.ts";
import type { SimulationInput } from "./input.ts";
import type { AppliedWrite } from "./simulated-cloud.ts";

/** A `RuleContext`, and also which resource made each write and why. */
export interface SimulationResult extends ChangeSet, RuleContext {
  readonly simulation: Simulation;
  readonly naming: Naming;
  readonly incomparable: readonly Incomparable[];
  /** Whether a symbol keeps base and head from being compared at this slot. */
  isIncomparable(slot: Slot): boolean;
}

/** Applies the merge or the baseline to a copy of the cloud. It reads nothing more from the cloud. */
export function simulate(input: SimulationInput, changeSet: ChangeSet): SimulationResult {
  const { before, liveState, naming, sensitivity, options } = input;
  const { base, head } = changeSet.declarations;
  const { config } = options;
  const isLive = liveState.isLive.bind(liveState);
  const simulation = applyUntilStable(changeSet.changes, changeSet.order, before, head, {
    isLive,
    isPresumed: (object) => (!isLive(object) && !head.declares(object)) || isCreatedByTool(object, input),
  });

  const incomparable = findIncomparable(changeSet);
  const unsure = incomparable.flatMap(({ was, is }) => [was.entry, is.entry]);
  const unsureKeys = new Set(unsure.map(keyOf));
  const isIncomparable = (slot: Slot) => unsureKeys.has(keyOf(slot));

  const touchedObjects = new Set([...input.merge.touched].flatMap(claimedScopes).map(objectKey));
  const focus = head.atHand.map(({ entry }) => entry).filter((entry) => touchedObjects.has(objectKey(entry)));
  const context: RuleContext = {
    ...buildTimeline(simulation, before, unsure),
    focus: uniqueBy(focus, keyOf),
    actors: listActors(input),
    ownAccounts: bindingsOf(config).flatMap(({ account }) => account ?? []),
    projectRoles: config.projectRoles,
    guards: config.guards,
    isLive,
    readFailure: (scope) => liveState.failureAt(scope),
    declarer(slot) {
      const declarers = head.declares(slot) ? head.of(slot) : base.of(slot);
      const declared = declarers.find(({ change }) => changeSet.touched.has(change)) ?? declarers[0];
      return declared && causeOf(declared.change, declared.field);
    },
    waitsFor(slot, other) {
      const writesOf = (each: Slot) => head.of(each).map(({ change }) => ({ change, phase: "write" as const }));
      return writesOf(slot).some((step) => writesOf(other).some((first) => changeSet.order.waitsFor(step, first)));
    },
    isDeclaredOutside: input.isDeclaredOutside,
    sensitivity,
    mayName: (text) => naming.mayName(text),
    phrase: (slots) => naming.phrase(slots),
  };
  return { ...changeSet, ...context, simulation, naming, incomparable, isIncomparable };
}

/** Whether a resource that is not simulated may create the object. In `manage` no tool runs to do that. */
function isCreatedByTool(object: Slot, { projectGroup }: SimulationInput): boolean {
  return projectGroup.head.some(
    ({ project, prerequisites = [] }) =>
      project.mode !== "manage" &&
      prerequisites.some(({ type, values }) => prerequisiteFor(type)?.creates(object, values)),
  );
}

type Timeline = Pick<RuleContext, "before" | "midway" | "applied" | "after" | "writes">;

/** What cannot be compared is neither gained nor lost, so rules see the `unsure` slots unchanged. */
function buildTimeline(simulation: Simulation, before: State, unsure: readonly Slot[]): Timeline {
  const made = withoutWritesTo(unsure, simulation.made);
  const early = withoutWritesTo(unsure, simulation.made.slice(0, simulation.earlyRemovals));
  const firstRound = made.filter(({ round }) => round === 1);
  const unchanged = unsure.map((slot) => ({ slot, after: before.get(slot) }));
  const after = replay(simulation.after, unchanged);
  const isDoneInOne = simulation.unsettled.size === 0 && firstRound.length === made.length;
  return {
    before,
    midway: replay(before, early),
    applied: isDoneInOne ? after : replay(before, firstRound),
    after,
    writes: made.map(toWrite),
  };
}

function withoutWritesTo(slots: readonly Slot[], made: readonly AppliedWrite[]): AppliedWrite[] {
  const keys = new Set(slots.map(keyOf));
  return made.filter(({ slot }) => !keys.has(keyOf(slot)));
}

function toWrite({ slot, before, after, change, field, round }: AppliedWrite): Write {
  return { slot, before, after, round, cause: causeOf(change, field) };
}

function listActors({ projectGroup, options: { ownActors = [] } }: SimulationInput): Actor[] {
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
