import { unique } from "../access/collections.ts";
import { isOpen } from "../access/entry.ts";
import { hasSymbol } from "../access/symbol.ts";
import { code, listOf } from "../access/text.ts";
import type { Unread } from "../clouds/cloud.ts";
import { splitPlace } from "../clouds/places.ts";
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
  const unreadBecause = (cause: Unread["cause"]) => (agent: Agent) =>
    scopesOf(agent).some((scope) => survey.whyUnread(scope)?.cause === cause);
  const lacksRegion = (agent: Agent) => reachOf(agent).some((scope) => hasSymbol(splitPlace(scope).region));
  const live = [
    ...about(
      unreadBecause("unbound"),
      (names) => `No credentials are bound to the account of ${names}, so base stands in for the cloud there.`,
    ),
    ...about(
      unreadBecause("offline-only"),
      (names) => `Latchkey does not read the target of ${names}, so base stands in for the cloud there.`,
    ),
    ...about(
      lacksRegion,
      (names) =>
        `The region of ${names} is not known, so base stands in for the cloud there. Name it with ${code("region")} in the config or ${code("--region")}.`,
    ),
    ...about(
      (agent) => !lacksRegion(agent) && reachOf(agent).some(isOpen),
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
