/** A path as a plan shows it. */
import type { PathStep } from "../../core/finding.ts";
import type { RuleContext } from "../../core/rule.ts";
import { capitalise, listOf } from "../../core/text.ts";
import type { Edge, Grant } from "../../services/graph.ts";
import { positionOf } from "../findings.ts";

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

/** "Role `ci` can assume role `ops`, which holds `AdministratorAccess`." */
export function pathSentence(steps: readonly PathStep[]): string {
  return `${capitalise(steps[0]?.from ?? "")} ${steps.map(({ how }) => how).join(", which ")}.`;
}
