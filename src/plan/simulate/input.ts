import type { State } from "../../core/state.ts";
import { planResourceChange } from "../diff/actions.ts";
import { DeclarationIndex, type DeclarationIndexes, indexDeclarations } from "../diff/declaration-index.ts";
import { withFreshNames } from "../diff/fresh-names.ts";
import { neighboursOf } from "../diff/neighbours.ts";
import { pairResources } from "../diff/pairs.ts";
import type { ProjectGroup } from "../diff/project-groups.ts";
import { planResourceChanges } from "../diff/replacements.ts";
import { isTouched, type ResourceChange } from "../diff/resource-change.ts";
import type { PlanOptions } from "../request.ts";
import { simulateBaseState } from "./base-state.ts";

/** Who takes part in a rehearsal. */
export interface ChangeSet {
  /** The agents that are rehearsed. */
  readonly changes: readonly ResourceChange[];
  readonly touched: ReadonlySet<ResourceChange>;
  /** What the whole world declares. */
  readonly declarations: DeclarationIndexes;
}

/** A world in which the change touches access, ready to be rehearsed. */
export interface SimulationInput {
  readonly projectGroup: ProjectGroup;
  readonly merge: ChangeSet;
  /** The same resources with head set back to base. */
  readonly baseline: ChangeSet;
  readonly rest: State;
}

export function prepareSimulation(
  given: ProjectGroup,
  { everything, only }: Pick<PlanOptions, "everything" | "only">,
): SimulationInput | undefined {
  const draft = planResourceChanges(pairResources(given));
  const projectGroup = withFreshNames(given, draft);
  const allChanges = projectGroup === given ? draft : planResourceChanges(pairResources(projectGroup));
  const isPlanned = ({ latest }: ResourceChange) => only?.includes(latest.project.id) ?? true;
  const touched = new Set(allChanges.filter((change) => isPlanned(change) && (everything || isTouched(change))));
  if (touched.size === 0) return undefined;
  const changes = neighboursOf(allChanges, touched);
  const declarations = indexDeclarations(allChanges);

  const unchanged = new Map(
    allChanges.flatMap((change) =>
      change.base ? [[change, planResourceChange({ base: change.base, head: change.base })] as const] : [],
    ),
  );
  const counterparts = (among: Iterable<ResourceChange>) => [...among].flatMap((change) => unchanged.get(change) ?? []);
  const head = new DeclarationIndex([...unchanged.values()], "head");
  return {
    projectGroup,
    merge: { changes, touched, declarations },
    baseline: {
      changes: counterparts(changes),
      touched: new Set(counterparts(touched)),
      declarations: { base: head, head },
    },
    rest: simulateBaseState(allChanges, declarations),
  };
}
