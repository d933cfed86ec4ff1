import { uniqueBy } from "../core/collections.ts";
import { isOpen, keyOf } from "../core/entry.ts";
import type { Unchecked } from "../core/finding.ts";
import type { Operation } from "../core/operation.ts";
import type { Cause } from "../core/rule.ts";
import { hasSymbol } from "../core/symbol.ts";
import { claimsOf, declaredEntries, wantsOf } from "../tools/claims.ts";
import type { ParsedProject } from "../tools/project.ts";
import { assumptionsOf } from "./assumptions.ts";
import { changesOf } from "./changes.ts";
import { cleanupScene } from "./cleanup-context.ts";
import { causeOf, type ResourceChange } from "./diff/resource-change.ts";
import { type ComparedViolation, markIntroduced, positionOf } from "./findings.ts";
import type { AccountDoubt } from "./live/accounts.ts";
import type { LiveState } from "./live/live-state.ts";
import { scopesOf } from "./live/needs.ts";
import { overlay } from "./live/overlay.ts";
import { inUnreadAccounts } from "./live/unread.ts";
import { Naming } from "./naming.ts";
import { principalScopes, withConsequences } from "./operations/consequences.ts";
import { operationsOf } from "./operations/diff.ts";
import { settleRevokes } from "./operations/kept.ts";
import { declaredTwins, type TwinFinder } from "./operations/unread-twins.ts";
import type { Restraints } from "./operations/withheld.ts";
import { effectsOf } from "./permissions/effects.ts";
import type { Change, Effect, Kept } from "./plan.ts";
import type { PlanOptions } from "./request.ts";
import type { Rules } from "./run-rules.ts";
import { runRules } from "./run-rules.ts";
import type { Sensitivity } from "./sensitivity/sensitivity.ts";
import type { SimulationInput } from "./simulate/input.ts";
import { type SimulationResult, type Surroundings, simulate } from "./simulate/simulate.ts";
import { nameOf } from "./wording.ts";

/** Who holds a policy, and what those holders are attached to, is known only after a read. */
const MAX_FOLLOW_UP_READS = 3;

export interface GroupPlan {
  readonly violations: readonly ComparedViolation[];
  readonly changes: readonly Change[];
  readonly effects: readonly Effect[];
  readonly operations: readonly Operation[];
  readonly kept: readonly Kept[];
  readonly unchecked: readonly Unchecked[];
  readonly assumptions: readonly string[];
}

/** What lies outside a world and still limits what may be removed in it. */
interface Outside {
  /** The projects of head that are not in it. */
  readonly rivals: readonly ParsedProject[];
  /** The gaps that the change touches. */
  readonly unread: readonly Unchecked[];
  readonly accountDoubt: AccountDoubt;
}

/** Observes, rehearses and questions one world. */
export async function planGroup(
  input: SimulationInput,
  outside: Outside,
  liveState: LiveState,
  sensitivity: Sensitivity,
  options: PlanOptions,
  rules: Rules,
): Promise<GroupPlan> {
  const touched = [...input.merge.touched];
  const { known, result } = await observe(input, liveState, sensitivity, options, rules);
  sensitivity.observe(known.before);
  const unchanged = simulate(input.baseline, known);
  const planned = operationsOf(result, restraintsOf(known, outside));
  const settled = await settleRevokes(planned, result, twinFinder(known, outside), options);
  const [answer, baseline, { effects, undecided }] = await Promise.all([
    runRules(rules, result),
    runRules(rules, unchanged),
    effectsOf(settled.result.context, options.everything ? [] : unchanged.context.writes),
  ]);
  const standing = new Set(options.everything ? [] : baseline.undecided.map(({ subject }) => subject));
  const unchecked = [
    ...uniqueBy([...answer.undecided, ...undecided], ({ subject }) => subject)
      .filter(({ subject, cause }) => !standing.has(subject) && !isReportedAsBad(cause))
      .map(({ cause, reason }) =>
        uncheckedAt(cause, "unknown", sensitivity.redact(reason, { resources: [cause.resource] })),
      ),
    ...touched.flatMap((change) => unreadFor(change, liveState, options)),
    ...(liveState.isOffline || options.everything ? [] : inUnreadAccounts(touched, liveState, outside.accountDoubt)),
  ];
  return {
    violations: markIntroduced(answer.violations, baseline.violations),
    changes: changesOf(settled.result),
    effects,
    operations: withConsequences(settled.operations, result.context, answer.violations),
    kept: settled.kept,
    unchecked,
    assumptions: [...assumptionsOf(touched, result.context.actors, liveState), ...answer.assumptions],
  };
}

/** Rehearses and reads the cloud in turn, until the outcome calls for nothing that has not been read. */
async function observe(
  input: SimulationInput,
  liveState: LiveState,
  sensitivity: Sensitivity,
  options: PlanOptions,
  rules: Rules,
): Promise<{ known: Surroundings; result: SimulationResult }> {
  const touched = [...input.merge.touched];
  const naming = new Naming(input, options.redact ?? false);
  const ruleNeeds = rules.map((rule) => rule.needs);
  const allNeeds = options.config.apply.protectedPrincipals.length > 0 ? [...ruleNeeds, principalScopes] : ruleNeeds;
  for (let reads = 0; ; reads += 1) {
    const known = {
      input,
      liveState,
      naming,
      sensitivity,
      options,
      before: overlay(input.rest, liveState, input.merge.declarations),
    };
    const result = simulate(input.merge, known);
    if (liveState.isOffline || reads > MAX_FOLLOW_UP_READS) return { known, result };
    const scenes = [result.context, cleanupScene(result) ?? []].flat();
    const scopes = [
      ...touched.flatMap(scopesOf),
      ...scenes.flatMap((context) => allNeeds.flatMap((needs) => needs(context))),
    ];
    if (!(await liveState.read(scopes))) return { known, result };
  }
}

function restraintsOf({ liveState }: Surroundings, { rivals, unread, accountDoubt }: Outside): Restraints {
  let rivalKeys: Set<string> | undefined;
  return {
    isOffline: liveState.isOffline,
    accountDoubt,
    isDeclaredByRival(slot) {
      rivalKeys ??= new Set(declaredEntries(rivals).map(keyOf));
      return rivalKeys.has(keyOf(slot));
    },
    newlyUnread: unread.filter(({ side, cause }) => side === "head" && cause !== "unknown"),
  };
}

/** Looks in all of head. A gap that hides resources on the same accounts may hide any of them. */
function twinFinder({ input, options }: Surroundings, { rivals }: Outside): TwinFinder {
  const accounts = new Set([...input.merge.touched].map(({ latest }) => latest.project.account));
  const isNear = ({ project }: ParsedProject) => project.account === undefined || accounts.has(project.account);
  const blindSpots = [...input.projectGroup.head, ...rivals.filter(isNear)].flatMap(({ unreadInputs }) =>
    unreadInputs.filter(({ hides, cause }) => hides && cause === "unreadable"),
  );
  return async (slots) => [
    ...declaredTwins([...input.projectGroup.head, ...rivals], slots),
    ...slots.flatMap((slot) => blindSpots.map(({ file }) => ({ ...slot, file }))),
    ...((await options.findUnreadTwins?.(slots)) ?? []),
  ];
}

/** A missing value reads as a symbol, and is a finding already. */
function isReportedAsBad({ resource, field }: Cause): boolean {
  return claimsOf(resource).problems.some((problem) => problem.field === field);
}

function uncheckedAt(cause: Cause, why: Unchecked["cause"], reason: string): Unchecked {
  return { ...positionOf(cause), side: cause.side, project: cause.project, cause: why, reason };
}

function unreadFor(change: ResourceChange, liveState: LiveState, { everything }: PlanOptions): Unchecked[] {
  if (liveState.isOffline) return [];
  const unread = scopesOf(change).flatMap((scope) => liveState.whyUnread(scope) ?? []);
  // A search for drift has no change to fall back on, so what it could not compare is all unchecked.
  const failure = unread.find(({ cause }) => everything || cause === "denied" || cause === "failed");
  if (failure) {
    const reason = `The cloud could not be read for ${nameOf(change)}: ${failure.reason}`;
    return [uncheckedAt(causeOf(change), "unreadable", reason)];
  }
  const isUnknown = everything && wantsOf(change.desired).some((entry) => isOpen(entry) || hasSymbol(entry.value));
  if (!isUnknown) return [];
  const reason = `${nameOf(change)} has unknown values, which cannot be compared with the cloud.`;
  return [uncheckedAt(causeOf(change), "unknown", reason)];
}
