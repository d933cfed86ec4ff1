import { groupBy, uniqueBy } from "../../access/collections.ts";
import { type Entry, keyOf, objectKey, type Scope } from "../../access/entry.ts";
import type { Kind } from "../../access/kinds.ts";
import type { State } from "../../access/state.ts";
import { objectOfArn } from "../../clouds/iam/model.ts";
import { claimsOf, wantsOf } from "../../manifests/claims.ts";
import type { Survey } from "../../plan/live/survey.ts";
import type { Agent } from "../../plan/rehearsal/agent.ts";
import { latchkeysIntents } from "../../plan/rehearsal/latchkey.ts";
import { isAdminsRight, isGivenUnasked } from "../../report/export/implicit.ts";
import { isLakeGrant } from "../../report/export/lake-grants.ts";
import { subjectOf, watchedScopes } from "./watch.ts";

/** A live entry that nothing declares. */
export interface Stray {
  readonly entry: Entry;
  /** The resource that owns its scope, or else one that manages its object. */
  readonly agent: Agent;
  /** The field that owns its scope. */
  readonly field?: string;
}

/** Ignoring one of a role's lists leaves that kind to others, even where the list is not set. */
const LIST_KINDS: Readonly<Record<string, Kind>> = {
  managed_policy_arns: "attachment",
  inline_policy: "inline-policy",
};

export function straysAround(agents: readonly Agent[], survey: Survey, isDeclared: (entry: Entry) => boolean): Stray[] {
  const { state } = survey;
  const leftToOthers = new Set(agents.flatMap((agent) => ignoredByAuthor(agent, state)).map(keyOf));
  const owned = agents
    .flatMap((agent) => latchkeysIntents(agent, state))
    // Billing and inventory tools tag everything, and a provider's `ignore_tags` hides that from its own plan.
    .filter(({ action, entry }) => action === "remove" && entry.kind !== "tag");
  const unowned = onManagedObjects(agents, state).filter(
    ({ entry, agent }) => !isGivenUnasked(entry) && !isCreatorsRight(entry, agent),
  );
  const isPartOfAll = (entry: Entry) =>
    isLakeGrant(entry) && isDeclared({ ...entry, item: [...entry.item.slice(0, 1), "ALL"] });
  return uniqueBy<Stray>([...owned, ...unowned], ({ entry }) => keyOf(entry)).filter(
    ({ entry }) =>
      !isDeclared(entry) && !leftToOthers.has(keyOf(entry)) && !isAdminsRight(entry, state) && !isPartOfAll(entry),
  );
}

function onManagedObjects(agents: readonly Agent[], state: State): Stray[] {
  const managers = groupBy(
    agents.flatMap((agent) => wantsOf(agent.intended).map((entry) => ({ subject: subjectOf(entry), agent }))),
    ({ subject }) => subject,
  );
  const watches = agents.flatMap((agent) => watchedScopes(agent).map((scope) => ({ scope, agent })));
  return uniqueBy(watches, ({ scope }) => keyOf(scope)).flatMap(({ scope, agent }) =>
    state.within(scope).flatMap((entry): Stray[] => {
      if (entry.kind === "lake-admin" || entry.kind === "lake-read-only-admin") return [];
      const manager = isLakeGrant(entry) ? managers.get(subjectOf(entry))?.[0].agent : agent;
      return manager ? [{ entry, agent: manager }] : [];
    }),
  );
}

/** Whoever creates a database or table holds every right on it. */
function isCreatorsRight(entry: Entry, { party }: Agent): boolean {
  const identity = (arn = "") => {
    const named = objectOfArn(arn);
    return named ? objectKey({ kind: "role", place: named.account, on: named.on, item: [] }) : arn;
  };
  return isLakeGrant(entry) && party.project.actors.some((actor) => identity(actor) === identity(entry.item[0]));
}

function ignoredByAuthor({ intended, party: { resource } }: Agent, state: State): Entry[] {
  const { claims, row } = claimsOf(resource);
  const loosened = intended.filter((claim) => claim.writeOnly && !claims.includes(claim));
  const [object] = wantsOf(claims);
  const ignored = resource.lifecycle.ignores?.fields ?? [];
  const lists = Object.entries(LIST_KINDS).flatMap(([field, kind]): Scope[] => {
    const isIgnored = ignored !== "all" && ignored.includes(row.spelling?.(field) ?? field);
    return object?.kind === "role" && isIgnored ? [{ ...object, kind }] : [];
  });
  return [...loosened.flatMap(({ owns = [] }) => owns), ...lists].flatMap((scope) => state.within(scope));
}
