import { uniqueBy } from "../access/collections.ts";
import { isOpen, keyOf } from "../access/entry.ts";
import type { Unchecked } from "../access/finding.ts";
import type { Operation } from "../access/operation.ts";
import { hasSymbol } from "../access/symbol.ts";
import { claimsOf, declaredEntries, wantsOf } from "../manifests/claims.ts";
import type { Reading } from "../manifests/reading.ts";
import { askAll } from "./ask.ts";
import { assumptionsOf } from "./assumptions.ts";
import { changesOf } from "./changes.ts";
import { cleanupScene } from "./cleanup-scene.ts";
import { effectsOf } from "./effects/effects.ts";
import { type Judged, judge, positionOf } from "./findings.ts";
import type { AccountDoubt } from "./live/accounts.ts";
import { scopesOf } from "./live/needs.ts";
import { overlay } from "./live/overlay.ts";
import type { Survey } from "./live/survey.ts";
import { inUnreadAccounts } from "./live/unread.ts";
import { Naming } from "./naming.ts";
import { principalScopes, withConsequences } from "./operations/consequences.ts";
import { operationsOf } from "./operations/diff.ts";
import { settleRevokes } from "./operations/kept.ts";
import { declaredTwins, type TwinFinder } from "./operations/unread-twins.ts";
import type { Restraints } from "./operations/withheld.ts";
import { type Outcome, outcomeOf, type Surroundings } from "./outcome/outcome.ts";
import { nameOf } from "./outcome/wording.ts";
import type { Change, Effect, Kept } from "./plan.ts";
import { NEEDS } from "./questions/index.ts";
import { type Agent, causeOf } from "./rehearsal/agent.ts";
import type { PlanOptions } from "./request.ts";
import type { Cause } from "./scene.ts";
import type { Sensitivity } from "./sensitivity/sensitivity.ts";
import type { Setting } from "./setting.ts";

/** Who holds a policy, and what those holders are attached to, is known only after a read. */
const MAX_FOLLOW_UP_READS = 3;

export interface WorldPlan {
  readonly hazards: readonly Judged[];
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
  readonly rivals: readonly Reading[];
  /** The gaps that the change touches. */
  readonly unread: readonly Unchecked[];
  readonly accountDoubt: AccountDoubt;
}

/** Observes, rehearses and questions one world. */
export async function planWorld(
  setting: Setting,
  outside: Outside,
  survey: Survey,
  sensitivity: Sensitivity,
  options: PlanOptions,
): Promise<WorldPlan> {
  const touched = [...setting.change.touched];
  const { known, outcome } = await observe(setting, survey, sensitivity, options);
  sensitivity.observe(known.before);
  const unchanged = outcomeOf(setting.baseline, known);
  const planned = operationsOf(outcome, restraintsOf(known, outside));
  const settled = await settleRevokes(planned, outcome, twinFinder(known, outside), options);
  const [answer, baseline, { effects, doubts }] = await Promise.all([
    askAll(outcome),
    askAll(unchanged),
    effectsOf(settled.outcome.scene, options.everything ? [] : unchanged.scene.writes),
  ]);
  const standing = new Set(options.everything ? [] : baseline.doubts.map(({ subject }) => subject));
  const unchecked = [
    ...uniqueBy([...answer.doubts, ...doubts], ({ subject }) => subject)
      .filter(({ subject, cause }) => !standing.has(subject) && !isReportedAsBad(cause))
      .map(({ cause, reason }) =>
        uncheckedAt(cause, "unknown", sensitivity.redact(reason, { resources: [cause.resource] })),
      ),
    ...touched.flatMap((agent) => unreadFor(agent, survey, options)),
    ...(survey.isOffline || options.everything ? [] : inUnreadAccounts(touched, survey, outside.accountDoubt)),
  ];
  return {
    hazards: judge(answer.hazards, baseline.hazards),
    changes: changesOf(settled.outcome),
    effects,
    operations: withConsequences(settled.operations, outcome.scene, answer.hazards),
    kept: settled.kept,
    unchecked,
    assumptions: [...assumptionsOf(touched, outcome.scene.actors, survey), ...answer.assumptions],
  };
}

/** Rehearses and reads the cloud in turn, until the outcome calls for nothing that has not been read. */
async function observe(
  setting: Setting,
  survey: Survey,
  sensitivity: Sensitivity,
  options: PlanOptions,
): Promise<{ known: Surroundings; outcome: Outcome }> {
  const touched = [...setting.change.touched];
  const naming = new Naming(setting, options.discreet ?? false);
  const allNeeds = options.config.apply.protectedPrincipals.length > 0 ? [...NEEDS, principalScopes] : NEEDS;
  for (let reads = 0; ; reads += 1) {
    const known = {
      setting,
      survey,
      naming,
      sensitivity,
      options,
      before: overlay(setting.rest, survey, setting.change.ledgers),
    };
    const outcome = outcomeOf(setting.change, known);
    if (survey.isOffline || reads > MAX_FOLLOW_UP_READS) return { known, outcome };
    const scenes = [outcome.scene, cleanupScene(outcome) ?? []].flat();
    const scopes = [
      ...touched.flatMap(scopesOf),
      ...scenes.flatMap((scene) => allNeeds.flatMap((needs) => needs(scene))),
    ];
    if (!(await survey.read(scopes))) return { known, outcome };
  }
}

function restraintsOf({ survey }: Surroundings, { rivals, unread, accountDoubt }: Outside): Restraints {
  let rivalKeys: Set<string> | undefined;
  return {
    isOffline: survey.isOffline,
    accountDoubt,
    isDeclaredByRival(slot) {
      rivalKeys ??= new Set(declaredEntries(rivals).map(keyOf));
      return rivalKeys.has(keyOf(slot));
    },
    newlyUnread: unread.filter(({ side, cause }) => side === "head" && cause !== "unknown"),
  };
}

/** Looks in all of head. A gap that hides resources on the same accounts may hide any of them. */
function twinFinder({ setting, options }: Surroundings, { rivals }: Outside): TwinFinder {
  const accounts = new Set([...setting.change.touched].map(({ party }) => party.project.account));
  const isNear = ({ project }: Reading) => project.account === undefined || accounts.has(project.account);
  const blindSpots = [...setting.world.head, ...rivals.filter(isNear)].flatMap(({ gaps }) =>
    gaps.filter(({ hides, cause }) => hides && cause === "unreadable"),
  );
  return async (slots) => [
    ...declaredTwins([...setting.world.head, ...rivals], slots),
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

function unreadFor(agent: Agent, survey: Survey, { everything }: PlanOptions): Unchecked[] {
  if (survey.isOffline) return [];
  const unread = scopesOf(agent).flatMap((scope) => survey.whyUnread(scope) ?? []);
  // A search for drift has no change to fall back on, so what it could not compare is all unchecked.
  const failure = unread.find(({ cause }) => everything || cause === "denied" || cause === "failed");
  if (failure) {
    const reason = `The cloud could not be read for ${nameOf(agent)}: ${failure.reason}`;
    return [uncheckedAt(causeOf(agent), "unreadable", reason)];
  }
  const isUnknown = everything && wantsOf(agent.intended).some((entry) => isOpen(entry) || hasSymbol(entry.value));
  if (!isUnknown) return [];
  const reason = `${nameOf(agent)} has unknown values, which cannot be compared with the cloud.`;
  return [uncheckedAt(causeOf(agent), "unknown", reason)];
}
