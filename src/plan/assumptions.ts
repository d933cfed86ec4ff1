import { unique } from "../core/collections.ts";
import { isOpen } from "../core/entry.ts";
import type { Actor } from "../core/rule.ts";
import { RULE_IDS } from "../core/rule-ids.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code, listOf } from "../core/text.ts";
import { claimsOf } from "../tools/claims.ts";
import { toolOf } from "../tools/index.ts";
import { claimedScopes } from "./diff/neighbours.ts";
import type { ResourceChange } from "./diff/resource-change.ts";
import type { ComparedViolation } from "./findings.ts";
import { unseenDenies } from "./graph/access.ts";
import type { LiveState } from "./live/live-state.ts";
import { scopesOf } from "./live/needs.ts";
import { nameOf } from "./wording.ts";

/** What the plan for these resources takes for granted, in whole sentences. */
export function listAssumptions(
  touched: readonly ResourceChange[],
  actors: readonly Actor[],
  liveState: LiveState,
): string[] {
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

/** What may block the exposures that the change introduces. A deny that it does not touch bears on no other verdict. */
export function listUnseenDenies(violations: readonly ComparedViolation[]): string[] {
  const exposures = violations.filter(({ rule, introduced }) => introduced && RULE_IDS[rule].family === "exposure");
  const entries = exposures.flatMap(({ cause }) => claimsOf(cause.resource).claims.flatMap(({ wants }) => wants));
  return unseenDenies(entries.map(({ place }) => place));
}
