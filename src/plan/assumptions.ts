import { unique } from "../core/collections.ts";
import { isObjectEntry, isOpen } from "../core/entry.ts";
import type { PermissionChange } from "../core/permission-change.ts";
import type { RuleContext } from "../core/rule.ts";
import { RULE_IDS } from "../core/rule-ids.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code, listOf } from "../core/text.ts";
import { SERVICES, serviceOf } from "../services/index.ts";
import { claimsOf, wantedBy } from "../tools/claims.ts";
import { toolOf } from "../tools/index.ts";
import type { ParsedProject } from "../tools/project.ts";
import { claimedScopes } from "./diff/neighbours.ts";
import type { ResourceChange } from "./diff/resource-change.ts";
import type { ComparedViolation } from "./findings.ts";
import { unseenDenies } from "./graph/access.ts";
import type { LiveState } from "./live/live-state.ts";
import { scopesOf } from "./live/needs.ts";
import { nameOf } from "./wording.ts";

/** Other resources can wait for an object. A tool that retries each resource by itself has no cycles. */
function isReplacedInOrder({ action, managed, latest: { resource } }: ResourceChange): boolean {
  if (action !== "replace" || managed || toolOf(resource).applying.retries) return false;
  return claimsOf(resource).parent !== undefined || wantedBy(resource).some(isObjectEntry);
}

/** What the plan for these resources takes for granted, in whole sentences. */
export function listAssumptions(
  touched: readonly ResourceChange[],
  context: RuleContext,
  liveState: LiveState,
): string[] {
  const { actors, writes } = context;
  const about = (test: (change: ResourceChange) => unknown, sentence: (names: string) => string) => {
    const names = unique(touched.filter(test).map(nameOf));
    return names.length > 0 ? [sentence(listOf(names, 3))] : [];
  };
  const hasActor = ({ latest }: ResourceChange) => actors.some(({ projects }) => projects.includes(latest.project.id));
  const lacksIdentity = (change: ResourceChange) =>
    claimedScopes(change).some((scope) => !hasSymbol(scope.place) && isOpen(scope));
  const guessesAccount = (change: ResourceChange) =>
    change.latest.project.mode === "review" &&
    change.latest.resource.credentials?.isAccountKnown === false &&
    claimedScopes(change).some((scope) => liveState.isLive(scope));
  const live = [
    ...about(
      guessesAccount,
      (names) =>
        `The provider of ${names} picks an account that is not known, which is taken to be the one that was read.`,
    ),
    ...about(
      (change) => scopesOf(change).some((scope) => liveState.whyUnread(scope)?.cause === "offline-only"),
      (names) => `Latchkey does not read the target of ${names}, so base stands in for the cloud there.`,
    ),
    ...about(
      lacksIdentity,
      (names) => `The cloud identity of ${names} is not known, so base stands in for the cloud there.`,
    ),
  ];
  return [
    ...(liveState.isOffline ? ["The cloud was not read: it is taken to hold what base declares."] : live),
    ...unique(
      touched
        .filter(({ action, managed }) => !managed && (action === "delete" || action === "forget"))
        .flatMap(({ latest: { resource } }) => toolOf(resource).deletion.assumption(resource) ?? []),
    ),
    ...unique(
      touched.flatMap(
        ({ action, managed, latest }) =>
          (!managed && action === "delete" && latest.resource.lifecycle.deletedUnless) || [],
      ),
    ).map(
      (setting) =>
        `What leaves the cluster is taken to be deleted from the cloud, which it is not if its controller runs with ${code(setting)}.`,
    ),
    ...unique(writes.flatMap((write) => serviceOf(write.slot).checks.assumption?.(write, context) ?? [])),
    ...about(
      isReplacedInOrder,
      (names) =>
        `The replacement of ${names} is taken to form no dependency cycle with resources that are not simulated.`,
    ),
    ...about(
      ({ managed, latest }) => !managed && claimsOf(latest.resource).assumesVersion,
      (names) => `Nothing pins the provider of ${names}, so a current version is assumed.`,
    ),
    ...about(
      ({ latest }) => hasSymbol(latest.resource.multiplicity),
      (names) => `How many instances ${names} has is not known, so one stands for them all.`,
    ),
    ...about(
      (change) => !hasActor(change),
      () =>
        `Lockouts were not checked, because who applies the manifests is not known. Name it with ${code("actors")} in the config or ${code("--actor")}.`,
    ),
  ];
}

/**
 * A deny that the change does not touch may block an exposure, or the way back from a lockout. It may block a gain too, which
 * is worth saying only where the changed project declares one.
 */
export function listUnseenDenies(
  violations: readonly ComparedViolation[],
  permissionChanges: readonly PermissionChange[],
  { writes }: RuleContext,
  head: readonly ParsedProject[],
): string[] {
  const affected = violations.filter(
    ({ rule, introduced }) => introduced && ["exposure", "lockout"].includes(RULE_IDS[rule].family),
  );
  const denyingKinds = SERVICES.flatMap(({ graph }) => graph.denyingKinds ?? []);
  const writing = new Set(writes.map(({ cause }) => cause.project));
  // To ask the state instead would make every untouched root be evaluated.
  const declaresDeny = ({ project, resources }: ParsedProject) =>
    writing.has(project.id) &&
    resources.some((resource) => wantedBy(resource).some(({ kind }) => denyingKinds.includes(kind)));
  const mayBlockGain = permissionChanges.some(({ direction }) => direction === "gained") && head.some(declaresDeny);
  const slots = [
    ...affected.flatMap(({ cause }) => wantedBy(cause.resource)),
    ...(mayBlockGain ? writes.map(({ slot }) => slot) : []),
  ];
  return unseenDenies(slots.map(({ place }) => place));
}

/** `outside` holds the alternatives to the projects that were simulated, which may declare what these remove. */
export function listAssumedApart({ writes }: RuleContext, outside: readonly ParsedProject[]): string[] {
  return writes.some(({ after }) => !after) && outside.some(({ project }) => !project.bound)
    ? [
        `Other environments and overlays are taken to be in other accounts, and so to keep their access. Bind each with ${code("account")} or ${code("googleProject")} in the config.`,
      ]
    : [];
}
