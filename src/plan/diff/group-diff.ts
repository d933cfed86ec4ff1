import { keyOf } from "../../core/entry.ts";
import type { Cause } from "../../core/rule.ts";
import type { PlanOptions } from "../request.ts";
import { planResourceChange } from "./actions.ts";
import { MergeOrder } from "./apply-order.ts";
import { DeclarationIndex, type DeclarationIndexes, indexDeclarations } from "./declaration-index.ts";
import { withFreshNames } from "./fresh-names.ts";
import { findNeighbours } from "./neighbours.ts";
import { pairResources } from "./pairs.ts";
import type { ProjectGroup } from "./project-groups.ts";
import { planResourceChanges } from "./replacements.ts";
import { causeOf, isTouched, type ResourceChange } from "./resource-change.ts";
import { findUnreadCreator } from "./unread-inputs.ts";

/** The resources that one simulation applies. */
export interface ChangeSet {
  /** The touched resources, and those that can interfere with them. */
  readonly changes: readonly ResourceChange[];
  /** The resources whose access the change edits. */
  readonly touched: ReadonlySet<ResourceChange>;
  /** What all the resources of the group declare. */
  readonly declarations: DeclarationIndexes;
  readonly order: MergeOrder;
  /** See `RuleContext.created`. */
  readonly created?: readonly Cause[];
  /** See `RuleContext.unreadCreator`. */
  readonly unreadCreator?: string;
}

/** How head differs from base in one group of projects, as far as the manifests tell. */
export interface GroupDiff {
  readonly projectGroup: ProjectGroup;
  /** One for every resource of the group. */
  readonly allChanges: readonly ResourceChange[];
  readonly merge: ChangeSet;
  /** The same resources with head set back to base. A problem that this has too is not the change's. */
  readonly baseline: ChangeSet;
}

/** Undefined when the change touches no access in the group. */
export function diffProjectGroup(
  given: ProjectGroup,
  { everything, only, drifted }: Pick<PlanOptions, "everything" | "only" | "drifted">,
): GroupDiff | undefined {
  const draft = planResourceChanges(pairResources(given));
  const projectGroup = withFreshNames(given, draft);
  const paired = projectGroup === given ? draft : planResourceChanges(pairResources(projectGroup));
  const removable = drifted && new Set(drifted.map(({ slot }) => keyOf(slot)));
  const allChanges = removable ? paired.map((change) => ({ ...change, removable })) : paired;
  const driftedResources = new Set(drifted?.map(({ project, address }) => `${project} ${address}`));
  const hasDrifted = ({ latest }: ResourceChange) =>
    drifted !== undefined && driftedResources.has(`${latest.project.id} ${latest.resource.address}`);
  const isPlanned = ({ latest }: ResourceChange) => only?.includes(latest.project.id) ?? true;
  const order = new MergeOrder(allChanges, projectGroup);
  const inCycle = new Set(order.cycles.flatMap(({ members }) => members));
  const touched = new Set(
    allChanges.filter(
      (change) => isPlanned(change) && (everything || isTouched(change) || hasDrifted(change) || inCycle.has(change)),
    ),
  );
  if (touched.size === 0) return undefined;
  const changes = findNeighbours(allChanges, touched);
  const declarations = indexDeclarations(allChanges);
  const created = allChanges
    .filter(({ action, managed }) => !managed && (action === "create" || action === "replace"))
    .map((change) => causeOf(change))
    .filter(({ resource }) => !resource.lifecycle.importId);

  const unchanged = new Map(
    allChanges.flatMap((change) =>
      change.base ? [[change, planResourceChange({ base: change.base, head: change.base })] as const] : [],
    ),
  );
  const counterparts = (among: Iterable<ResourceChange>) => [...among].flatMap((change) => unchanged.get(change) ?? []);
  const head = new DeclarationIndex([...unchanged.values()], "head");
  return {
    projectGroup,
    allChanges,
    merge: { changes, touched, declarations, order, created, unreadCreator: findUnreadCreator(projectGroup) },
    baseline: {
      // Without the reconciliation, nothing would write.
      changes: drifted ? [] : counterparts(changes),
      touched: new Set(counterparts(touched)),
      declarations: { base: head, head },
      order: new MergeOrder([...unchanged.values()], { base: projectGroup.base, head: projectGroup.base }),
    },
  };
}
