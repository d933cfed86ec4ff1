/**
 * Reports the paths to administrator that a change opens. Each edge that it opens is followed to the nearest
 * administrator that its principal could not reach before, and then back to anyone broad who can be that principal.
 */
import { memoize, uniqueBy } from "../../core/collections.ts";
import { defineRule, type RuleContext, type RuleResult, type Undecided, type Violation } from "../../core/rule.ts";
import { capitalise, listOf } from "../../core/text.ts";
import {
  assumptionsOn,
  edgeKey,
  GraphDiff,
  isCertain,
  needsOnly,
  type OpenedEdge,
  type Path,
  pathSentence,
  type Reached,
  stepOf,
} from "../../plan/index.ts";
import { type Edge, isAdministrator, type Principal, principalKey } from "../../services/graph.ts";
import { SERVICES } from "../../services/index.ts";
import { tooManyPaths, unreadOnPaths } from "./unread-paths.ts";

interface Escalation {
  readonly opened: OpenedEdge;
  readonly administrator: Principal;
  readonly path: Path;
  readonly isCertain: boolean;
}

/** With the safeguards that the opened edge has lost. */
interface Reported extends Escalation {
  readonly dropped: readonly string[];
}

function findEscalations(diff: GraphDiff): { opened: OpenedEdge[]; escalations: Reported[] } {
  const isNewlyReported = (edge: Edge) =>
    edge.hasOwnRule === true &&
    !diff.before.edgesFrom(edge.from).some((old) => old.isCertain === edge.isCertain && edgeKey(old) === edgeKey(edge));
  const tails = new Map<string, Reached[]>();
  const follow = (starts: readonly Principal[]) => {
    const fresh = starts.filter((start) => !tails.has(principalKey(start)));
    for (const [key, ends] of diff.after.endsReached(fresh, isAdministrator, (edge) => !isNewlyReported(edge)))
      tails.set(key, ends);
  };
  const administratorsFrom = (start: Principal) => {
    if (!tails.has(principalKey(start))) follow([start]);
    return tails.get(principalKey(start)) ?? [];
  };
  const opened = diff.openedEdges((principal) => administratorsFrom(principal).some((end) => !end.principal.isLimited));
  const followed = opened.filter(({ edge }) => !edge.hasOwnRule);
  follow(followed.map(({ edge }) => edge.to));
  const found = followed.flatMap((open) =>
    administratorsFrom(open.edge.to).map(({ principal, path }) => ({
      opened: open,
      administrator: principal,
      path: [open.edge, ...path],
      isCertain: open.isCertain && isCertain(path),
    })),
  );
  // Each opened edge keeps only its first path, so a path to a power user must not come before one to an administrator.
  const rank = ({ isCertain, administrator }: Escalation) => (!isCertain ? 2 : administrator.isLimited ? 1 : 0);
  found.sort((a, b) => rank(a) - rank(b) || a.path.length - b.path.length);
  const unreported = uniqueBy(found, subjectOf).filter(({ path, administrator }) =>
    isNewAndUnreported(diff, path, administrator),
  );
  // Where a change opens two edges of one path, the later one stands for both.
  const raised = new Map(unreported.map((escalation) => [subjectOf(escalation), escalation]));
  const isShownLater = ({ path, administrator, isCertain }: Escalation) =>
    path.slice(1).some(({ from }) => {
      const later = raised.get(`${principalKey(from)} ${principalKey(administrator)}`);
      return later !== undefined && later.path.length < path.length && (later.isCertain || !isCertain);
    });
  const broadest = memoize((escalation: Escalation) => fromBroadest(diff, escalation));
  const shown = unreported.filter((one) => !isShownLater(one) && isWorthRaising(diff, one, broadest));
  const distinct = uniqueBy(shown, ({ opened }) => opened);
  return {
    opened,
    escalations: distinct
      .map(broadest)
      .map((escalation) => ({ ...escalation, dropped: droppedSafeguards(diff, escalation) })),
  };
}

/** Making a named principal a power user is an everyday grant, and the table of gains shows it. */
function isWorthRaising(diff: GraphDiff, escalation: Escalation, broadest: (one: Escalation) => Escalation): boolean {
  if (!escalation.administrator.isLimited) return true;
  if (!escalation.isCertain) return false;
  const { path } = broadest(escalation);
  return path[0]?.from.isBroad === true || droppedSafeguards(diff, escalation).length > 0;
}

function droppedSafeguards({ before }: GraphDiff, { opened: { edge }, path }: Escalation): string[] {
  const former = before.edgesFrom(edge.from).find((old) => edgeKey(old) === edgeKey(edge));
  return former?.safeguards?.filter((safeguard) => !safeguardsOn(path).includes(safeguard)) ?? [];
}

function subjectOf({ opened, administrator }: Escalation): string {
  return `${principalKey(opened.edge.from)} ${principalKey(administrator)}`;
}

function standsFor(held: Principal, wanted: Principal): boolean {
  return principalKey(held) === principalKey(wanted) || (!!wanted.superior && standsFor(held, wanted.superior));
}

/** Whether the path's first principal was no such administrator as easily before, and no other rule says that it is now. */
function isNewAndUnreported({ before, after }: GraphDiff, path: Path, administrator: Principal): boolean {
  const [first] = path;
  if (!first) return false;
  const isReported = (edge: Edge) => edge.hasOwnRule && edge.isCertain && standsFor(edge.to, administrator);
  if (after.edgesFrom(first.from).some(isReported)) return false;
  const safeguards = safeguardsOn(path);
  return !before
    .reach(first.from, (edge) => edge.isCertain && needsOnly(edge, safeguards))
    .some(({ principal }) => standsFor(principal, administrator));
}

function safeguardsOn(path: Path): string[] {
  return path.flatMap(({ safeguards = [] }) => safeguards);
}

function fromBroadest(diff: GraphDiff, escalation: Escalation): Escalation {
  if (!escalation.isCertain) return escalation;
  const paths = diff.after
    .reachedFrom([escalation.opened.edge.from])
    .filter(({ principal, path }) => principal.isBroad && isCertain(path))
    .map(({ path }) => [...path, ...escalation.path]);
  return {
    ...escalation,
    path: paths.find((path) => isNewAndUnreported(diff, path, escalation.administrator)) ?? escalation.path,
  };
}

function violationOf(context: RuleContext, escalation: Reported, actors: ReadonlySet<string>): Violation<"escalation"> {
  const { opened, administrator, path, dropped } = escalation;
  const { from } = path[0] ?? opened.edge;
  const steps = path.map((edge) => stepOf(context, edge, edge === opened.edge));
  const can = dropped.length > 0 ? `no longer needs ${listOf(dropped)} to` : "can";
  return {
    rule: "escalation",
    subject: subjectOf(escalation),
    cause: opened.cause,
    // Applying manifests takes the right to manage access.
    severity: opened.isAdoption || actors.has(principalKey(from)) ? "note" : undefined,
    title: `${capitalise(from.describe(context))} ${can} become ${administrator.describe(context)}`,
    detail: `${pathSentence(steps)} Unless that is meant, narrow this grant to the principals and resources that the job needs.`,
    path: steps,
  };
}

function undecidedOf(context: RuleContext, escalation: Escalation): Undecided {
  const { opened, administrator, path } = escalation;
  const unproven = path.find((edge) => !edge.isCertain) ?? opened.edge;
  const { from, how } = stepOf(context, unproven);
  const question = unproven.isCertain ? `this is new to ${from}, which ${how}` : `${from} ${how}`;
  return {
    subject: `escalation ${subjectOf(escalation)}`,
    cause: opened.cause,
    reason: `${capitalise(opened.edge.from.describe(context))} may become ${administrator.describe(context)}. The manifests do not tell whether ${question}.`,
  };
}

const SOUGHT = "paths to administrator";

/** `needs` and `check` share one search. `found` is undefined where the graph is too large. */
const search = memoize((context: RuleContext) => {
  const diff = new GraphDiff(context);
  return { diff, found: diff.withinLimit(() => findEscalations(diff)) };
});

function checkEscalation(context: RuleContext): RuleResult<"escalation"> {
  const { diff, found } = search(context);
  if (!found) return tooManyPaths(diff, SOUGHT);
  const { opened, escalations } = found;
  const isBroad = ({ path }: Escalation) => Number(path[0]?.from.isBroad === true);
  const certain = escalations.filter((escalation) => escalation.isCertain).sort((a, b) => isBroad(b) - isBroad(a));
  const raised = new Set(certain.map(({ opened }) => opened.cause.resource));
  const uncertain = escalations.filter(({ opened }) => !raised.has(opened.cause.resource));
  const unread = certain.length === 0 ? unreadOnPaths(context, diff, opened, SOUGHT) : {};
  const actors = new Set(SERVICES.flatMap(({ graph }) => graph.actors?.(context) ?? []).map(principalKey));
  return {
    violations: certain.map((escalation) => violationOf(context, escalation, actors)),
    undecided: [
      ...uniqueBy(uncertain, ({ opened }) => opened.cause.resource).map((one) => undecidedOf(context, one)),
      ...(unread.undecided ?? []),
    ],
    assumptions: [...certain.flatMap(({ path }) => assumptionsOn(path)), ...(unread.assumptions ?? [])],
  };
}

export const escalationRule = defineRule({
  ids: ["escalation"],
  needs: (context) => search(context).diff.needs,
  check: checkEscalation,
});
