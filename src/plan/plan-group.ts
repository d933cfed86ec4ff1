import { uniqueBy } from "../core/collections.ts";
import { isOpen, keyOf } from "../core/entry.ts";
import type { Unchecked } from "../core/finding.ts";
import { entryKind } from "../core/kind.ts";
import type { Operation } from "../core/operation.ts";
import type { PermissionChange } from "../core/permission-change.ts";
import type { Resource } from "../core/resource.ts";
import type { Cause } from "../core/rule.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code } from "../core/text.ts";
import { claimsOf, declaredEntries, wantsOf } from "../tools/claims.ts";
import type { ParsedProject } from "../tools/project.ts";
import { listAssumedApart, listAssumptions, listUnseenDenies } from "./assumptions.ts";
import { summariseChanges } from "./changes.ts";
import { type Lacking, Lookups } from "./deferred.ts";
import type { GroupDiff } from "./diff/group-diff.ts";
import { causeOf, type ResourceChange } from "./diff/resource-change.ts";
import { type ComparedViolation, markIntroduced, positionOf } from "./findings.ts";
import type { UnknownAccountCheck } from "./live/accounts.ts";
import type { LiveState } from "./live/live-state.ts";
import { scopesOf } from "./live/needs.ts";
import { inUnreadAccounts } from "./live/unread.ts";
import { principalScopes, withConsequences } from "./operations/consequences.ts";
import { operationsOf } from "./operations/diff.ts";
import { settleRevokes } from "./operations/kept.ts";
import type { ApplyConditions } from "./operations/not-applied.ts";
import { type DeclarationFinder, possibleDeclarationsIn } from "./operations/possible-declarations.ts";
import { comparePermissions } from "./permissions/compare.ts";
import type { Change, Kept } from "./plan.ts";
import type { PlanOptions } from "./request.ts";
import { type Rules, runRules, simulateCleanup } from "./run-rules.ts";
import type { Sensitivity } from "./sensitivity/sensitivity.ts";
import { prepareSimulation, type SimulationInput, withLatestReads } from "./simulate/input.ts";
import { type SimulationResult, simulate } from "./simulate/simulate.ts";
import { contentOf, contentOfChange, identified } from "./unchecked-ids.ts";
import { nameOf } from "./wording.ts";

/** Who holds a policy is known only after a read, and each hop of a path through the access graph takes up to three. */
const MAX_FOLLOW_UP_READS = 24;

export interface GroupPlan {
  readonly violations: readonly ComparedViolation[];
  readonly changes: readonly Change[];
  readonly permissionChanges: readonly PermissionChange[];
  readonly operations: readonly Operation[];
  readonly kept: readonly Kept[];
  readonly unchecked: readonly Unchecked[];
  readonly assumptions: readonly string[];
}

/** What all the groups of one plan share. */
export interface PlanRun {
  readonly options: PlanOptions;
  readonly rules: Rules;
  readonly liveState: LiveState;
  readonly sensitivity: Sensitivity;
  /** The unread inputs that the change touches. */
  readonly unread: readonly Unchecked[];
  readonly whyAccountUnknown: UnknownAccountCheck;
  readonly lacking: Lacking;
}

/**
 * Reads what the group needs from the cloud, simulates the merge and the baseline, and runs the rules on both.
 * `outside` holds the other projects of head. They are not simulated, and what they declare is never removed.
 */
export async function planGroup(diff: GroupDiff, outside: readonly ParsedProject[], run: PlanRun): Promise<GroupPlan> {
  const { options, rules, liveState, sensitivity } = run;
  const lookups = new Lookups(diff.projectGroup.head, run.lacking);
  const touched = [...diff.merge.touched];
  const conditions = applyConditionsOf(run, outside);
  const prepared = { ...prepareSimulation(diff, run, lookups), isDeclaredOutside: conditions.isDeclaredOutside };
  const { input, result } = await simulateAndRead(prepared, rules);
  sensitivity.observe(input.before);
  const unchanged = simulate(input, input.baseline);
  const planned = operationsOf(result, conditions);
  const settled = await settleRevokes(planned, result, declarationFinder(input, outside, run), options);
  const [checked, baseline, { permissionChanges, undecided }] = await Promise.all([
    runRules(rules, result),
    runRules(rules, unchanged),
    comparePermissions(settled.result, options.everything ? [] : unchanged.writes),
  ]);
  const existing = new Set(options.everything ? [] : baseline.undecided.map(({ subject }) => subject));
  const unchecked = [
    ...uniqueBy([...checked.undecided, ...undecided], ({ subject }) => subject)
      .filter(({ subject, cause }) => !existing.has(subject) && !isReportedAsInvalid(cause))
      .map(({ subject, cause, reason }) =>
        uncheckedAt(cause, "unknown", sensitivity.redact(reason, { resources: [cause.resource] }), [
          subject,
          contentOf(cause.resource),
        ]),
      ),
    ...touched.flatMap((change) => listUncompared(change, liveState, options)),
    ...(liveState.isOffline || options.everything ? [] : inUnreadAccounts(touched, liveState, run.whyAccountUnknown)),
  ];
  const violations = markIntroduced(checked.violations, baseline.violations);
  return {
    violations,
    changes: summariseChanges(settled.result),
    permissionChanges,
    operations: withConsequences(settled.operations, result, checked.violations),
    kept: settled.kept,
    unchecked,
    assumptions: [
      ...listAssumptions(touched, result, liveState),
      ...listAssumedApart(result, outside),
      ...settled.assumptions,
      ...checked.assumptions,
      ...listUnseenDenies(violations, permissionChanges, result, diff.projectGroup.head),
    ],
  };
}

/** Simulates and reads the cloud in turn, until the result calls for nothing that has not been read. */
async function simulateAndRead(
  prepared: SimulationInput,
  rules: Rules,
): Promise<{ input: SimulationInput; result: SimulationResult }> {
  const { merge, liveState, options } = prepared;
  const ruleNeeds = rules.map((rule) => rule.needs);
  const allNeeds = options.config.apply.protectedPrincipals.length > 0 ? [...ruleNeeds, principalScopes] : ruleNeeds;
  let input = prepared;
  for (let reads = 0; ; reads += 1) {
    const result = simulate(input, merge);
    if (liveState.isOffline || reads > MAX_FOLLOW_UP_READS) return { input, result };
    const contexts = [result, simulateCleanup(result) ?? []].flat();
    const scopes = [
      ...[...merge.touched].flatMap(scopesOf),
      ...contexts.flatMap((context) => allNeeds.flatMap((needs) => needs(context))),
    ];
    if (!(await liveState.read(scopes))) return { input, result };
    input = withLatestReads(input);
  }
}

function applyConditionsOf(
  { liveState, unread, whyAccountUnknown, lacking }: PlanRun,
  outside: readonly ParsedProject[],
): ApplyConditions {
  const lookups = new Lookups(outside, lacking);
  let outsideKeys: Set<string> | undefined;
  return {
    isOffline: liveState.isOffline,
    whyAccountUnknown,
    isDeclaredOutside(slot) {
      lookups.ask(slot);
      outsideKeys ??= new Set(declaredEntries(outside).map(keyOf));
      return outsideKeys.has(keyOf(slot));
    },
    newlyUnread: unread.filter(({ side, cause }) => side === "head" && cause !== "unknown"),
  };
}

/** Looks for other declarations in all of head. An unreadable input on the same accounts may declare anything. */
function declarationFinder(
  { merge, projectGroup, options }: SimulationInput,
  outside: readonly ParsedProject[],
  { lacking }: PlanRun,
): DeclarationFinder {
  const accounts = new Set([...merge.touched].map(({ latest }) => latest.project.account));
  const mayShareAccount = ({ project }: ParsedProject) =>
    project.account === undefined || accounts.has(project.account);
  const unreadable = [...projectGroup.head, ...outside.filter(mayShareAccount)].flatMap(({ unreadInputs }) =>
    unreadInputs.filter(({ hides, cause }) => hides && cause === "unreadable"),
  );
  const all = [...projectGroup.head, ...outside];
  return async (slots) => {
    if (slots.length > 0) new Lookups(all, lacking).askWhole();
    if (lacking.size > 0) return [];
    return [
      ...possibleDeclarationsIn(all, slots),
      ...slots.flatMap((slot) => unreadable.map(({ file }) => ({ ...slot, file }))),
      ...((await options.findUnreadDeclarations?.(slots)) ?? []),
    ];
  };
}

/** A missing value reads as a symbol, and is a finding already. */
function isReportedAsInvalid({ resource, field }: Cause): boolean {
  return claimsOf(resource).problems.some((problem) => problem.field === field);
}

function uncheckedAt(cause: Cause, why: Unchecked["cause"], reason: string, content: unknown): Unchecked {
  return identified({ ...positionOf(cause), side: cause.side, project: cause.project, cause: why, reason }, content);
}

/** A field is ignored because something else writes it, so base says nothing of what is then overwritten. */
function listNewlyEnforced(change: ResourceChange): Unchecked[] {
  const [before, after] = [change.base?.resource, change.head?.resource];
  const setting = before?.lifecycle.ignores?.by;
  if (!setting || !after || change.action !== "update") return [];
  const ignores = ({ lifecycle }: Resource, field: string) =>
    lifecycle.ignores?.fields === "all" || lifecycle.ignores?.fields.includes(field);
  const fields = claimsOf(after)
    .claims.filter(({ field }) => ignores(before, field) && !ignores(after, field))
    .filter(({ wants, owns = [] }) => [...wants, ...owns].some(({ kind }) => entryKind(kind).nature === "access"))
    .map(({ field }) => field);
  if (fields.length === 0 || after.lifecycle.inertBy) return [];
  const reason = `${code(setting)} no longer covers the access of ${nameOf(change)}, so what the cloud holds there is overwritten. Plan against the cloud to see what that is.`;
  return [uncheckedAt(causeOf(change), "unknown", reason, [fields, contentOfChange(change)])];
}

function listUncompared(change: ResourceChange, liveState: LiveState, { everything }: PlanOptions): Unchecked[] {
  if (liveState.isOffline) return listNewlyEnforced(change);
  const unread = scopesOf(change).flatMap((scope) => liveState.whyUnread(scope) ?? []);
  // A search for drift has no change to fall back on, so what it could not compare is all unchecked.
  const failure = unread.find(({ cause }) => everything || cause === "denied" || cause === "failed");
  if (failure) {
    const reason = `The cloud could not be read for ${nameOf(change)}: ${failure.reason}`;
    return [uncheckedAt(causeOf(change), "unreadable", reason, contentOfChange(change))];
  }
  const isUnknown = everything && wantsOf(change.desired).some((entry) => isOpen(entry) || hasSymbol(entry.value));
  if (!isUnknown) return [];
  const reason = `${nameOf(change)} has unknown values, which cannot be compared with the cloud.`;
  return [uncheckedAt(causeOf(change), "unknown", reason, contentOfChange(change))];
}
