import { groupBy, unique, uniqueBy } from "../../access/collections.ts";
import { keyOf, objectKey, type Slot } from "../../access/entry.ts";
import type { State } from "../../access/state.ts";
import { bindingsOf } from "../../config/projects.ts";
import type { Survey } from "../live/survey.ts";
import type { Naming } from "../naming.ts";
import { causeOf } from "../rehearsal/agent.ts";
import { reachOf } from "../rehearsal/neighbours.ts";
import { type Rehearsal, rehearse, replay } from "../rehearsal/rehearse.ts";
import type { Made } from "../rehearsal/stage.ts";
import type { PlanOptions } from "../request.ts";
import type { Actor, Scene, Write } from "../scene.ts";
import type { Sensitivity } from "../sensitivity/sensitivity.ts";
import type { Company, Setting } from "../setting.ts";
import { type Incomparable, incomparableEntries } from "./incomparable.ts";

/** A rehearsal with all that the planner's own questions need, which is more than a `Scene` shows. */
export interface Outcome extends Company {
  readonly rehearsal: Rehearsal;
  readonly scene: Scene;
  readonly naming: Naming;
  readonly incomparable: readonly Incomparable[];
  /** Whether a symbol keeps base and head from being compared at this slot. */
  isIncomparable(slot: Slot): boolean;
}

export interface Surroundings {
  readonly setting: Setting;
  readonly before: State;
  readonly survey: Survey;
  readonly naming: Naming;
  readonly sensitivity: Sensitivity;
  readonly options: PlanOptions;
}

export function outcomeOf(
  company: Company,
  { setting, before, survey, naming, sensitivity, options }: Surroundings,
): Outcome {
  const { base, head } = company.ledgers;
  const { config } = options;
  const isLive = survey.isLive.bind(survey);
  const rehearsal = rehearse(company.agents, before, head, {
    isLive,
    isPresumed: (object) => !isLive(object) && !head.declares(object),
  });

  const incomparable = incomparableEntries(company);
  const unsure = incomparable.flatMap(({ was, is }) => [was.entry, is.entry]);
  const unsureKeys = new Set(unsure.map(keyOf));
  const isIncomparable = (slot: Slot) => unsureKeys.has(keyOf(slot));

  const touchedObjects = new Set([...setting.change.touched].flatMap(reachOf).map(objectKey));
  const focus = head.all.map(({ entry }) => entry).filter((entry) => touchedObjects.has(objectKey(entry)));
  const scene: Scene = {
    ...courseOf(rehearsal, before, unsure),
    focus: uniqueBy(focus, keyOf),
    actors: actorsOf(setting, options),
    ownAccounts: bindingsOf(config).flatMap(({ account }) => account ?? []),
    projectRoles: config.projectRoles,
    isLive,
    declarer(slot) {
      const declarers = head.declares(slot) ? head.of(slot) : base.of(slot);
      const declared = declarers.find(({ agent }) => company.touched.has(agent)) ?? declarers[0];
      return declared && causeOf(declared.agent, declared.field);
    },
    sensitivity,
    mayName: (text) => naming.mayName(text),
    phrase: (slots) => naming.phrase(slots),
  };
  return { ...company, rehearsal, scene, naming, incomparable, isIncomparable };
}

type Course = Pick<Scene, "before" | "midway" | "applied" | "after" | "writes">;

/** What cannot be compared is neither gained nor lost, so the questions see the `unsure` slots unchanged. */
function courseOf(rehearsal: Rehearsal, before: State, unsure: readonly Slot[]): Course {
  const made = withoutWritesTo(unsure, rehearsal.made);
  const early = withoutWritesTo(unsure, rehearsal.made.slice(0, rehearsal.earlyRemovals));
  const firstRound = made.filter(({ round }) => round === 1);
  const undoings = unsure.map((slot) => ({ slot, after: before.get(slot) }));
  const after = replay(rehearsal.after, undoings);
  const isDoneInOne = rehearsal.unsettled.size === 0 && firstRound.length === made.length;
  return {
    before,
    midway: replay(before, early),
    applied: isDoneInOne ? after : replay(before, firstRound),
    after,
    writes: made.map(writeOf),
  };
}

function withoutWritesTo(slots: readonly Slot[], made: readonly Made[]): Made[] {
  const keys = new Set(slots.map(keyOf));
  return made.filter(({ slot }) => !keys.has(keyOf(slot)));
}

function writeOf({ slot, before, after, agent, field, round }: Made): Write {
  return { slot, before, after, round, cause: causeOf(agent, field) };
}

function actorsOf({ world }: Setting, { ownActors = [] }: PlanOptions): Actor[] {
  const projects = uniqueBy(
    [...world.head, ...world.base].map(({ project }) => project),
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
