/** What the planner offers to the folders above it, which import nothing else of `plan/`. */

export { concealer } from "./conceal.ts";
export { planResourceChange } from "./diff/actions.ts";
export { missingMove } from "./diff/apply-order.ts";
export type { Declared } from "./diff/declaration-index.ts";
export { diffProjectGroup } from "./diff/group-diff.ts";
export { groupProjects } from "./diff/project-groups.ts";
export type { BlockedEdit, EnforcedClaim, ResourceChange } from "./diff/resource-change.ts";
export {
  adoptsExisting,
  causeOf,
  collidesWithItself,
  destroyedScopes,
  isObserver,
  isRenamed,
  keptBy,
  returnsToCreator,
} from "./diff/resource-change.ts";
export { positionOf } from "./findings.ts";
export type { Access } from "./graph/access.ts";
export {
  accessOf,
  assumptionsOn,
  faultOfRequest,
  isNamedBy,
  partsFor,
  withCounterparts,
  withParts,
} from "./graph/access.ts";
export type { Path, Reached } from "./graph/access-graph.ts";
export { isCertain } from "./graph/access-graph.ts";
export type { OpenedEdge } from "./graph/graph-diff.ts";
export { edgeKey, GraphDiff, needsOnly } from "./graph/graph-diff.ts";
export type { Answer, Question } from "./graph/query.ts";
export { queryGraph, whatCan, whoCan } from "./graph/query.ts";
export { accessSteps, pathSentence, stepOf } from "./graph/steps.ts";
export { identify } from "./live/identities.ts";
export { LiveState } from "./live/live-state.ts";
export { scopesOf } from "./live/needs.ts";
export { mayBeDeclaredBy } from "./operations/kept.ts";
export { inStages, narrows } from "./operations/order.ts";
export type { PossibleDeclaration } from "./operations/possible-declarations.ts";
export { possibleDeclarationsIn, unreadDeclarationFinder } from "./operations/possible-declarations.ts";
export { comparePermissions } from "./permissions/compare.ts";
export type { Change, Kept, Plan, PlannedProject, Presence } from "./plan.ts";
export { planChange } from "./plan-change.ts";
export { planParsedProjects, planWithCauses } from "./plan-projects.ts";
export { settingsHash } from "./projects.ts";
export type { DriftedEntry, PlanOptions, PlanRequest } from "./request.ts";
export { Sensitivity } from "./sensitivity/sensitivity.ts";
export { replay } from "./simulate/applies.ts";
export type { Leftover } from "./simulate/leftovers.ts";
export { findLeftovers } from "./simulate/leftovers.ts";
export { laterManagedWrites } from "./simulate/managed-writes.ts";
export type { PlannedWrite } from "./simulate/planned-write.ts";
export { unmanagedEntries } from "./simulate/planned-write.ts";
export type { SimulationResult } from "./simulate/simulate.ts";
export type { AppliedWrite, RefusedWrite } from "./simulate/simulated-cloud.ts";
export { findUnfixableDifferences } from "./simulate/tool-writes.ts";
export {
  applierName,
  fieldList,
  GIVE_A_VALUE,
  nameOf,
  namesApart,
  nextRunOf,
  resourceName,
  sourcesOf,
} from "./wording.ts";
