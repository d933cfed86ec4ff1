/** A path as a plan shows it. */

import type { PathStep } from "../../core/finding.ts";
import type { RuleContext } from "../../core/rule.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import type { Edge, Grant } from "../../services/graph.ts";
import { positionOf } from "../findings.ts";
import type { Access } from "./access.ts";

export type StepContext = Pick<RuleContext, "mayName" | "declarer">;

export function declaredAt(context: StepContext, { slots }: Grant): Pick<PathStep, "file" | "line"> {
  const [cause] = slots.flatMap((slot) => context.declarer(slot) ?? []).filter(({ side }) => side === "head");
  return cause ? positionOf(cause) : {};
}

export function stepOf(context: StepContext, edge: Edge, opened = false): PathStep {
  const { safeguards = [] } = edge;
  return {
    from: edge.from.describe(context),
    to: edge.to.describe(context),
    label: edge.label,
    how: `${edge.describe(context)}${safeguards.length > 0 ? `, given ${listOf(safeguards)}` : ""}`,
    opened,
    ...declaredAt(context, edge),
  };
}

/** The path, then a last step from its end to the resource. */
export function accessSteps(
  context: StepContext,
  { path, holder, request, grant }: Access,
  isOpened: (grant: Grant) => boolean = () => false,
): PathStep[] {
  const last = {
    from: holder.describe(context),
    to: code(request.resource),
    label: code(request.action),
    how: grant.describe(context),
    opened: isOpened(grant),
    ...declaredAt(context, grant),
  };
  return [...path.map((edge) => stepOf(context, edge, isOpened(edge))), last];
}

/** "Role `ci` can assume role `ops`, which holds `AdministratorAccess`." */
export function pathSentence(steps: readonly PathStep[]): string {
  return `${capitalise(steps[0]?.from ?? "")} ${steps.map(({ how }) => how).join(", which ")}.`;
}
