/** Which projects were applied to the accounts being read. Comparing any other would report all that it declares. */
import { hasSymbol } from "../../access/symbol.ts";
import { code } from "../../access/text.ts";
import { GOOGLE, isAwsAccount } from "../../clouds/places.ts";
import { claimsOf, wantedBy } from "../../manifests/claims.ts";
import type { Reading } from "../../manifests/reading.ts";
import type { Resource } from "../../manifests/resource.ts";
import { worldsOf } from "../../plan/change/worlds.ts";
import type { Survey } from "../../plan/live/survey.ts";
import type { Drift } from "../../report/drift.ts";

export interface Selection {
  readonly compared: readonly Reading[];
  readonly unchecked: Drift["unchecked"];
}

const WAY_FORWARD = "Bind it to its account in the config, or list it under `ignore`.";

/** With no credentials for its cloud at all, a resource is not elsewhere but unchecked. */
function isElsewhere(resource: Resource, accounts: readonly string[]): boolean {
  const [scope] = claimsOf(resource).claims.flatMap(({ wants, owns = [] }) => [...wants, ...owns]);
  const isAws = scope?.place !== GOOGLE;
  const id = isAws ? resource.destination.account : resource.destination.googleProject;
  const read = accounts.filter((account) => isAwsAccount(account) === isAws);
  return read.length > 0 && !hasSymbol(id) && !read.includes(id);
}

function isBoundElsewhere({ project }: Reading, accounts: readonly string[]): boolean {
  return project.bound && !accounts.includes(project.account ?? project.googleProject ?? "");
}

function uncheckedProject({ project, resources, gaps }: Reading, why: string): Drift["unchecked"] {
  const { file, line } = resources[0]?.span ?? gaps[0] ?? { file: project.root, line: 1 };
  return [{ file, line, cause: "unknown", reason: `${code(project.id)} was not compared: ${why}. ${WAY_FORWARD}` }];
}

export function select(all: readonly Reading[], accounts: readonly string[]): Selection & { otherAccounts: string[] } {
  const parts = all.map((reading) => {
    const resources = reading.resources.filter((resource) => !isElsewhere(resource, accounts));
    const losesSome = resources.length < reading.resources.length;
    const isOut = resources.length === 0 && (losesSome || isBoundElsewhere(reading, accounts));
    return { whole: reading, here: { ...reading, resources }, losesSome, isOut };
  });
  // An environment that the config binds elsewhere says nothing of where its unbound siblings are.
  const candidates = parts.filter(({ whole, isOut }) => !isOut || whole.project.bound).map(({ whole }) => whole);
  const worlds = worldsOf({ base: candidates, head: candidates }, () => true).map(({ head }) => new Set(head));
  const isInDoubt = (reading: Reading) => !reading.project.bound && worlds.some((world) => !world.has(reading));
  const kept = parts.filter(({ isOut }) => !isOut);
  const compared = kept.filter(({ whole }) => !isInDoubt(whole)).map(({ here }) => here);
  const doubtful = kept.filter(({ whole }) => isInDoubt(whole) && whole.resources.length + whole.gaps.length > 0);
  return {
    compared,
    unchecked: [
      ...doubtful.flatMap(({ whole }) => uncheckedProject(whole, "it is one of several environments")),
      // A report that compared nothing must not pass for a clean one.
      ...(kept.length === 0 && all[0] ? uncheckedProject(all[0], "no project is for an account that was read") : []),
    ],
    otherAccounts: parts.filter(({ losesSome, isOut }) => losesSome || isOut).map(({ whole }) => whole.project.id),
  };
}

/**
 * An unbound project of which the cloud has nothing is most likely for another account, if the cloud does have one
 * of the same tool or the repository is known to span accounts.
 */
export function withoutStrangers(readings: readonly Reading[], survey: Survey, spansAccounts: boolean): Selection {
  const presence = readings.map((reading) => {
    const wants = reading.resources.flatMap(wantedBy);
    const read = wants.filter((entry) => survey.isLive(entry));
    return { reading, isRead: read.length > 0, isThere: read.some((entry) => survey.state.get(entry)) };
  });
  const applied = new Set(presence.filter(({ isThere }) => isThere).map(({ reading }) => reading.project.tool));
  const strangers = presence
    .filter(
      ({ reading: { project }, isRead, isThere }) =>
        isRead && !isThere && !project.bound && (spansAccounts || applied.has(project.tool)),
    )
    .map(({ reading }) => reading);
  return {
    compared: readings.filter((reading) => !strangers.includes(reading)),
    unchecked: strangers.flatMap((reading) => uncheckedProject(reading, "the cloud has none of what it declares")),
  };
}
