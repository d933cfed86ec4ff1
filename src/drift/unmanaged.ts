import { groupBy, uniqueBy } from "../core/collections.ts";
import { type Entry, keyOf, objectKey, type Scope } from "../core/entry.ts";
import type { Kind } from "../core/kind.ts";
import type { State } from "../core/state.ts";
import { isAdminsRight, isGivenUnasked } from "../export/implicit.ts";
import { isLakeGrant } from "../export/lake-grants.ts";
import type { LiveState, ResourceChange } from "../plan/index.ts";
import { laterManagedWrites } from "../plan/index.ts";
import { objectOfArn } from "../services/aws/iam/model.ts";
import { claimsOf, wantsOf } from "../tools/claims.ts";
import { subjectOf, watchedScopes } from "./watch.ts";

/** A live entry that nothing declares. */
export interface UnmanagedEntry {
  readonly entry: Entry;
  /** The resource that owns its scope, or else one that manages its object. */
  readonly change: ResourceChange;
  /** The field that owns its scope. */
  readonly field?: string;
}

/** Ignoring one of a role's lists leaves that kind to others, even where the list is not set. */
const LIST_KINDS: Readonly<Record<string, Kind>> = {
  managed_policy_arns: "attachment",
  inline_policy: "inline-policy",
};

export function findUnmanaged(
  changes: readonly ResourceChange[],
  liveState: LiveState,
  isDeclared: (entry: Entry) => boolean,
): UnmanagedEntry[] {
  const { state } = liveState;
  const leftToOthers = new Set(changes.flatMap((change) => ignoredByAuthor(change, state)).map(keyOf));
  const owned = changes
    .flatMap((change) => laterManagedWrites(change, state))
    // Billing and inventory tools tag everything, and a provider's `ignore_tags` hides that from its own plan.
    .filter(({ action, entry }) => action === "remove" && entry.kind !== "tag");
  const unowned = onManagedObjects(changes, state).filter(
    ({ entry, change }) => !isGivenUnasked(entry) && !isCreatorsRight(entry, change),
  );
  const isPartOfAll = (entry: Entry) =>
    isLakeGrant(entry) && isDeclared({ ...entry, item: [...entry.item.slice(0, 1), "ALL"] });
  return uniqueBy<UnmanagedEntry>([...owned, ...unowned], ({ entry }) => keyOf(entry)).filter(
    ({ entry }) =>
      !isDeclared(entry) && !leftToOthers.has(keyOf(entry)) && !isAdminsRight(entry, state) && !isPartOfAll(entry),
  );
}

function onManagedObjects(changes: readonly ResourceChange[], state: State): UnmanagedEntry[] {
  const managers = groupBy(
    changes.flatMap((change) => wantsOf(change.desired).map((entry) => ({ subject: subjectOf(entry), change }))),
    ({ subject }) => subject,
  );
  const watches = changes.flatMap((change) => watchedScopes(change).map((scope) => ({ scope, change })));
  return uniqueBy(watches, ({ scope }) => keyOf(scope)).flatMap(({ scope, change }) =>
    state.within(scope).flatMap((entry): UnmanagedEntry[] => {
      if (entry.kind === "lake-admin" || entry.kind === "lake-read-only-admin") return [];
      const manager = isLakeGrant(entry) ? managers.get(subjectOf(entry))?.[0].change : change;
      return manager ? [{ entry, change: manager }] : [];
    }),
  );
}

/** Whoever creates a database or table holds every right on it. */
function isCreatorsRight(entry: Entry, { latest }: ResourceChange): boolean {
  const identity = (arn = "") => {
    const named = objectOfArn(arn);
    return named ? objectKey({ kind: "role", place: named.account, on: named.on, item: [] }) : arn;
  };
  return isLakeGrant(entry) && latest.project.actors.some((actor) => identity(actor) === identity(entry.item[0]));
}

function ignoredByAuthor({ desired, latest: { resource } }: ResourceChange, state: State): Entry[] {
  const { claims, resourceType } = claimsOf(resource);
  const loosened = desired.filter((claim) => claim.writeOnly && !claims.includes(claim));
  const [object] = wantsOf(claims);
  const ignored = resource.lifecycle.ignores?.fields ?? [];
  const lists = Object.entries(LIST_KINDS).flatMap(([field, kind]): Scope[] => {
    const isIgnored = ignored !== "all" && ignored.includes(resourceType.spelling?.(field) ?? field);
    return object?.kind === "role" && isIgnored ? [{ ...object, kind }] : [];
  });
  return [...loosened.flatMap(({ owns = [] }) => owns), ...lists].flatMap((scope) => state.within(scope));
}
