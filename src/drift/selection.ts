/** Which projects were applied to the accounts being read. Comparing any other would report all that it declares. */

import { GOOGLE, isAwsAccount } from "../core/places.ts";
import type { Resource } from "../core/resource.ts";
import { hasSymbol } from "../core/symbol.ts";
import { code } from "../core/text.ts";
import type { LiveState } from "../plan/index.ts";
import { groupProjects } from "../plan/index.ts";
import type { Drift } from "../report/drift.ts";
import { claimsOf, wantedBy } from "../tools/claims.ts";
import type { ParsedProject } from "../tools/project.ts";

export interface Selection {
  readonly compared: readonly ParsedProject[];
  readonly unchecked: Drift["unchecked"];
}

const WAY_FORWARD = "Bind it to its account in the config, or list it under `ignore`.";

/** It is for an account that was not read. If no account of its cloud was read, it is kept, and reported as unchecked. */
function isElsewhere(resource: Resource, accounts: readonly string[]): boolean {
  const [scope] = claimsOf(resource).claims.flatMap(({ wants, owns = [] }) => [...wants, ...owns]);
  const isAws = scope?.place !== GOOGLE;
  const id = isAws ? resource.destination.account : resource.destination.googleProject;
  const read = accounts.filter((account) => isAwsAccount(account) === isAws);
  return read.length > 0 && !hasSymbol(id) && !read.includes(id);
}

function isBoundElsewhere({ project }: ParsedProject, accounts: readonly string[]): boolean {
  return project.bound && !accounts.includes(project.account ?? project.googleProject ?? "");
}

function uncheckedProject({ project, resources, unreadInputs }: ParsedProject, why: string): Drift["unchecked"] {
  const { file, line } = resources[0]?.span ?? unreadInputs[0] ?? { file: project.root, line: 1 };
  return [{ file, line, cause: "unknown", reason: `${code(project.id)} was not compared: ${why}. ${WAY_FORWARD}` }];
}

export function select(
  all: readonly ParsedProject[],
  accounts: readonly string[],
): Selection & { otherAccounts: string[] } {
  const parts = all.map((parsed) => {
    const resources = parsed.resources.filter((resource) => !isElsewhere(resource, accounts));
    const losesSome = resources.length < parsed.resources.length;
    const isOut = resources.length === 0 && (losesSome || isBoundElsewhere(parsed, accounts));
    return { whole: parsed, here: { ...parsed, resources }, losesSome, isOut };
  });
  // An environment that the config binds elsewhere says nothing of where its unbound siblings are.
  const candidates = parts.filter(({ whole, isOut }) => !isOut || whole.project.bound).map(({ whole }) => whole);
  const groups = groupProjects({ base: candidates, head: candidates }, () => true).map(({ head }) => new Set(head));
  const isAmbiguous = (parsed: ParsedProject) =>
    !parsed.project.bound && groups.some((projectGroup) => !projectGroup.has(parsed));
  const kept = parts.filter(({ isOut }) => !isOut);
  const compared = kept.filter(({ whole }) => !isAmbiguous(whole)).map(({ here }) => here);
  const ambiguous = kept.filter(
    ({ whole }) => isAmbiguous(whole) && whole.resources.length + whole.unreadInputs.length > 0,
  );
  return {
    compared,
    unchecked: [
      ...ambiguous.flatMap(({ whole }) => uncheckedProject(whole, "it is one of several environments")),
      // A report that compared nothing must not pass for a clean one.
      ...(kept.length === 0 && all[0] ? uncheckedProject(all[0], "no project is for an account that was read") : []),
    ],
    otherAccounts: parts.filter(({ losesSome, isOut }) => losesSome || isOut).map(({ whole }) => whole.project.id),
  };
}

/**
 * Leaves out each unbound project that has none of its entries in the cloud, since it is most likely for another account.
 * That is assumed only if another project of the same tool is there, or the repository is known to span accounts.
 */
export function withoutAbsentProjects(
  parsedProjects: readonly ParsedProject[],
  liveState: LiveState,
  spansAccounts: boolean,
): Selection {
  const presence = parsedProjects.map((parsed) => {
    const wants = parsed.resources.flatMap(wantedBy);
    const read = wants.filter((entry) => liveState.isLive(entry));
    return { parsed, isRead: read.length > 0, isThere: read.some((entry) => liveState.state.get(entry)) };
  });
  const applied = new Set(presence.filter(({ isThere }) => isThere).map(({ parsed }) => parsed.project.tool));
  const absent = presence
    .filter(
      ({ parsed: { project }, isRead, isThere }) =>
        isRead && !isThere && !project.bound && (spansAccounts || applied.has(project.tool)),
    )
    .map(({ parsed }) => parsed);
  return {
    compared: parsedProjects.filter((parsed) => !absent.includes(parsed)),
    unchecked: absent.flatMap((parsed) => uncheckedProject(parsed, "the cloud has none of what it declares")),
  };
}
