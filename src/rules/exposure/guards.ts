/** Reports whoever a change lets past one of the config's guards, directly or by a path. */
import { memoize, unique, uniqueBy } from "../../core/collections.ts";
import type { Cause, Guard, RuleContext, RuleResult } from "../../core/rule.ts";
import { defineRule } from "../../core/rule.ts";
import { combined } from "../../core/rule-results.ts";
import { capitalise, code, listOf } from "../../core/text.ts";
import {
  type Access,
  accessOf,
  accessSteps,
  assumptionsOn,
  faultOfRequest,
  GraphDiff,
  isCertain,
  isNamedBy,
  type OpenedEdge,
  partsFor,
  pathSentence,
  withCounterparts,
  withParts,
} from "../../plan/index.ts";
import { type AccessRequest, type Edge, isAdministrator, type Principal, principalKey } from "../../services/graph.ts";
import { tooManyPaths, unreadOnPaths } from "./unread-paths.ts";

interface Breach {
  readonly principal: Principal;
  readonly access: Access;
  readonly cause: Cause;
  /** It had another part of that access before. */
  readonly isFurther?: boolean;
}

function requestsOf({ actions, resource }: Guard): AccessRequest[] {
  return actions.map((action) => ({ action, resource }));
}

const isUsable = (edge: Edge) => !edge.isDelegation;

interface Found {
  readonly opened: OpenedEdge[];
  readonly breaches: Breach[];
}

interface Search {
  readonly guard: Guard;
  readonly diff: GraphDiff;
  /** Undefined where the graph is too large to search. */
  readonly found: Found | undefined;
}

/** `needs` and `check` share these. */
const searches = memoize((context: RuleContext) => context.guards.map((guard) => search(context, guard)));

function search(context: RuleContext, guard: Guard): Search {
  const entries = [...context.before, ...context.after];
  // Each of these lists is searched by itself, so that a principal which held one is still reported for gaining another.
  const requests = uniqueBy(
    requestsOf(guard).flatMap(withCounterparts),
    ({ action, resource }) => `${action} ${resource}`,
  );
  const rights = requests.map((request) => withParts(request, entries));
  const diff = new GraphDiff(context, rights.flat());
  const found = diff.withinLimit(() => {
    const each = rights.map((requests) => findBreaches(diff, guard, requests));
    const breaches = each.flatMap(({ breaches }) => breaches);
    breaches.sort((a, b) => Number(b.access.isCertain) - Number(a.access.isCertain));
    return {
      opened: unique(each.flatMap(({ opened }) => opened)),
      breaches: uniqueBy(breaches, ({ principal }) => principalKey(principal)),
    };
  });
  return { guard, diff, found };
}

/** Access to a part of one of the requests that the principal has now, and did not have or may not have had. */
function gainedPart({ before, after }: GraphDiff, principal: Principal, requests: readonly AccessRequest[]) {
  const gains = requests.flatMap((request) =>
    partsFor([after, before], principal, request, isUsable).flatMap((part): Access[] => {
      const whole = [{ ...part, isWhole: true }];
      const now = accessOf(after, principal, whole, isUsable);
      const former = now && accessOf(before, principal, whole, isUsable);
      if (!now || (former && (former.isCertain || !now.isCertain))) return [];
      // The part's name may come from the cloud, so it is not shown.
      return [{ ...now, request, isCertain: now.isCertain && !former }];
    }),
  );
  return gains.find(({ isCertain }) => isCertain) ?? gains[0];
}

/** Whoever can now make one of the requests, or a part of one, and could not before. */
function findBreaches(diff: GraphDiff, guard: Guard, requests: readonly AccessRequest[]): Found {
  const accessAfter = (principal: Principal) => accessOf(diff.after, principal, requests, isUsable);
  const whatIsNew = (breach: Breach): Breach[] => {
    const { principal, access, cause } = breach;
    const former = accessOf(diff.before, principal, requests, isUsable);
    if (!former || (access.isCertain && !former.isCertain)) return [breach];
    const more = gainedPart(diff, principal, requests);
    return more
      ? [{ principal, access: more, cause: diff.causeOf([...more.path, more.grant], cause), isFurther: true }]
      : [];
  };
  const opened = diff.openedEdges((principal) => accessAfter(principal) !== undefined);
  const starts = [
    ...opened.map(({ edge, cause }) => ({ principal: edge.from, cause })),
    ...diff.widened.map(({ principal, write }) => ({ principal, cause: write.cause })),
  ];
  const gained = uniqueBy(starts, ({ principal }) => principalKey(principal))
    .flatMap(({ principal, cause }): Breach[] => {
      const access = accessAfter(principal);
      return access ? [{ principal, access, cause: diff.causeOf([...access.path, access.grant], cause) }] : [];
    })
    .flatMap(whatIsNew);
  const isBarred = ({ principal }: Breach) => !isAdministrator(principal) && !isNamedBy(guard.only, principal);
  // Whoever can act as a principal that is let in gains the access with it.
  const behind = gained
    .filter((breach) => !isBarred(breach))
    .flatMap(({ principal: entered, access, cause }) =>
      diff.after
        .reachedFrom([entered], diff.after.principals([entered.place]))
        .filter(({ path }) => path.every(isUsable))
        .map(({ principal, path }) => ({
          principal,
          cause,
          access: { ...access, path: [...path, ...access.path], isCertain: access.isCertain && isCertain(path) },
        })),
    );
  const barred = uniqueBy(
    [...gained.filter(isBarred), ...behind.filter(isBarred).flatMap(whatIsNew)],
    ({ principal }) => principalKey(principal),
  );
  // Shutting out the later principal of a path shuts out the earlier.
  const certain = new Set(
    barred.filter(({ access }) => access.isCertain).map(({ principal }) => principalKey(principal)),
  );
  return {
    opened,
    breaches: barred.filter(({ access }) => !access.path.some(({ to }) => certain.has(principalKey(to)))),
  };
}

async function checkGuard(context: RuleContext, { guard, diff, found }: Search): Promise<RuleResult<"guard">> {
  const cause = context.writes[0]?.cause;
  if (!cause) return {};
  const name = `guard ${code(guard.name)}`;
  const faults = (await Promise.all(requestsOf(guard).map(faultOfRequest))).flatMap((fault) => fault ?? []);
  if (faults.length > 0) {
    const reason = `The config's ${name} was not checked. ${unique(faults).join(" ")}`;
    return { undecided: [{ subject: `guard ${guard.name}`, cause, reason }] };
  }
  if (!found) return tooManyPaths(diff, `paths past ${name}`);
  const { opened, breaches } = found;
  const allowed = guard.only.length > 0 ? `only ${listOf(guard.only.map(code))}` : "nobody";
  const results = breaches.map(({ principal, access, cause, isFurther }): RuleResult<"guard"> => {
    const subject = `guard ${guard.name} ${principalKey(principal)}`;
    const who = capitalise(principal.describe(context));
    const use = `${isFurther ? "more of " : ""}${code(access.request.action)} on ${code(guard.resource)}`;
    if (!access.isCertain) {
      const reason = `${who} may get ${use}, against ${name}. An unknown value or an unread policy decides it.`;
      return { undecided: [{ subject, cause, reason }] };
    }
    const path = accessSteps(context, access, (step) => diff.isWritten(step));
    const severity = access.path.some(({ isAssumed }) => isAssumed) ? "warning" : undefined;
    const title = `${who} gets ${use}, against ${name}`;
    const detail = `${pathSentence(path)} The guard allows ${allowed}. Take that access out, or change the guard in a pull request of its own.`;
    return {
      violations: [{ rule: "guard", subject, cause, severity, title, detail, path }],
      assumptions: assumptionsOn(access.path),
    };
  });
  return combined(results.length > 0 ? results : [unreadOnPaths(context, diff, opened, "paths past a guard")]);
}

export const guardsRule = defineRule({
  ids: ["guard"],
  needs: (context) => searches(context).flatMap(({ diff }) => diff.needs),
  check: async (context) => combined(await Promise.all(searches(context).map((one) => checkGuard(context, one)))),
});
