import { unique } from "../access/collections.ts";
import { isOpen } from "../access/entry.ts";
import { hasSymbol } from "../access/symbol.ts";
import { code, listOf } from "../access/text.ts";
import { claimsOf } from "../manifests/claims.ts";
import { scopesOf } from "./live/needs.ts";
import type { Survey } from "./live/survey.ts";
import { nameOf } from "./outcome/wording.ts";
import type { Agent } from "./rehearsal/agent.ts";
import { reachOf } from "./rehearsal/neighbours.ts";
import type { Actor } from "./scene.ts";

/** What the answer for these agents takes for granted. */
export function assumptionsOf(touched: readonly Agent[], actors: readonly Actor[], survey: Survey): string[] {
  const about = (test: (agent: Agent) => unknown, sentence: (names: string) => string) => {
    const names = unique(touched.filter(test).map(nameOf));
    return names.length > 0 ? [sentence(listOf(names, 3))] : [];
  };
  const hasActor = ({ party }: Agent) => actors.some(({ projects }) => projects.includes(party.project.id));
  const lacksIdentity = (agent: Agent) => reachOf(agent).some((scope) => !hasSymbol(scope.place) && isOpen(scope));
  const guessesAccount = (agent: Agent) =>
    agent.party.project.mode === "review" &&
    agent.party.resource.credentials?.isAccountKnown === false &&
    reachOf(agent).some((scope) => survey.isLive(scope));
  const live = [
    ...about(
      guessesAccount,
      (names) =>
        `The provider of ${names} picks an account that is not known, which is taken to be the one that was read.`,
    ),
    ...about(
      (agent) => scopesOf(agent).some((scope) => survey.whyUnread(scope)?.cause === "offline-only"),
      (names) => `Latchkey does not read the target of ${names}, so base stands in for the cloud there.`,
    ),
    ...about(
      lacksIdentity,
      (names) => `The cloud identity of ${names} is not known, so base stands in for the cloud there.`,
    ),
  ];
  return [
    ...(survey.isOffline ? ["The cloud was not read: it is taken to hold what base declares."] : live),
    ...about(
      ({ step, managed, party }) =>
        !managed && party.project.tool === "crossplane" && (step === "delete" || step === "forget"),
      () => "Crossplane objects that leave the repository are taken to be pruned from the cluster.",
    ),
    ...about(
      ({ managed, party }) => !managed && claimsOf(party.resource).assumesVersion,
      (names) => `Nothing pins the provider of ${names}, so a current version is assumed.`,
    ),
    ...about(
      ({ party }) => hasSymbol(party.resource.multiplicity),
      (names) => `How many instances ${names} has is not known, so one stands for them all.`,
    ),
    ...about(
      (agent) => !hasActor(agent),
      () =>
        `Lockouts were not checked, because who applies the manifests is not known. Name it with ${code("actors")} in the config or ${code("--actor")}.`,
    ),
  ];
}
