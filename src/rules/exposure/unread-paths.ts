import type { RuleContext, RuleResult } from "../../core/rule.ts";
import type { GraphDiff, OpenedEdge } from "../../plan/index.ts";

/** For a search that passed the graph's limit. */
export function tooManyPaths({ firstCause: cause }: GraphDiff, sought: string): RuleResult<never> {
  const reason = `So many principals can act as each other that the search for ${sought} was given up. Narrow the wildcard that links them, such as \`iam:PassRole\` on \`*\`, or review this by hand.`;
  return cause ? { undecided: [{ subject: sought, cause, reason }] } : {};
}

/** What a search of the graph that found nothing could not see. `sought` is plural: "paths to administrator". */
export function unreadOnPaths(
  context: RuleContext,
  diff: GraphDiff,
  opened: readonly OpenedEdge[],
  sought: string,
): RuleResult<never> {
  const cause = opened[0]?.cause ?? diff.widened[0]?.write.cause;
  if (!cause) return {};
  const [failure] = diff.needs.flatMap((scope) => context.readFailure(scope) ?? []);
  if (failure) {
    const reason = `The cloud could not be read to look for ${sought}: ${failure}`;
    return { undecided: [{ subject: sought, cause, reason }] };
  }
  const spansAccount = diff.after.needs.some(
    (scope) => scope.on === undefined && scope.item.length === 0 && !context.isLive(scope),
  );
  const assumption = `A wildcard can reach principals that the manifests do not declare. No ${sought} are assumed to pass through them.`;
  return { assumptions: [...(spansAccount ? [assumption] : []), ...diff.assumptions] };
}
