/**
 * Finds live entries that nothing declares. They come from two places: the scopes that an exclusive claim owns, such as
 * a role's `managed_policy_arns`, and the scopes that a service watches around a declared entry, such as the other
 * attachments of a role that has one `aws_iam_role_policy_attachment`.
 */

import { groupBy, uniqueBy } from "../core/collections.ts";
import { type Entry, keyOf, type Slot } from "../core/entry.ts";
import type { State } from "../core/state.ts";
import { laterManagedWrites, type ResourceChange } from "../plan/index.ts";
import { isAutomatic } from "../services/entries.ts";
import { serviceOf } from "../services/index.ts";
import { claimsOf, wantsOf } from "../tools/claims.ts";
import { subjectKey, watchedScopes } from "./watch.ts";

/** A live entry that nothing declares. */
export interface UnmanagedEntry {
  readonly entry: Entry;
  /** The resource that owns its scope, or else one that manages its object. */
  readonly change: ResourceChange;
  /** The field that owns its scope. */
  readonly field?: string;
}

export function findUnmanaged(
  changes: readonly ResourceChange[],
  cloud: State,
  isDeclared: (slot: Slot) => boolean,
): UnmanagedEntry[] {
  const ignored = new Set(changes.flatMap((change) => ignoredByAuthor(change, cloud)).map(keyOf));
  const isUnmanaged = ({ entry, change }: UnmanagedEntry, isOwned: boolean) =>
    !isDeclared(entry) &&
    !ignored.has(keyOf(entry)) &&
    serviceOf(entry).drift.isUnmanaged(entry, { cloud, actors: change.latest.project.actors, isOwned, isDeclared });
  const owned = changes
    .flatMap((change) => laterManagedWrites(change, cloud))
    .filter((write) => write.action === "remove" && isUnmanaged(write, true));
  const watched = watchedEntries(changes, cloud).filter((one) => !isAutomatic(one.entry) && isUnmanaged(one, false));
  return uniqueBy<UnmanagedEntry>([...owned, ...watched], ({ entry }) => keyOf(entry));
}

function watchedEntries(changes: readonly ResourceChange[], cloud: State): UnmanagedEntry[] {
  const managers = groupBy(
    changes.flatMap((change) => wantsOf(change.desired).map((entry) => ({ subject: subjectKey(entry), change }))),
    ({ subject }) => subject,
  );
  const watches = changes.flatMap((change) => watchedScopes(change).map((scope) => ({ scope, change })));
  return uniqueBy(watches, ({ scope }) => keyOf(scope)).flatMap(({ scope, change }) => {
    const isWholeListing = scope.on === undefined && scope.item.length === 0;
    return cloud.within(scope).flatMap((entry): UnmanagedEntry[] => {
      const manager = isWholeListing ? managers.get(subjectKey(entry))?.[0].change : change;
      return manager ? [{ entry, change: manager }] : [];
    });
  });
}

/** The live entries that `ignore_changes`, or its like, leaves to other writers. */
function ignoredByAuthor({ desired, latest: { resource } }: ResourceChange, cloud: State): Entry[] {
  const { claims, resourceType } = claimsOf(resource);
  const unenforced = desired.filter((claim) => claim.writeOnly && !claims.includes(claim));
  const [object] = wantsOf(claims);
  const fields = resource.lifecycle.ignores?.fields ?? [];
  const isIgnored = (field: string) => fields !== "all" && fields.includes(resourceType.spelling?.(field) ?? field);
  const unset = (object && serviceOf(object).drift.ignoredScopes?.(object, isIgnored)) ?? [];
  return [...unenforced.flatMap(({ owns = [] }) => owns), ...unset].flatMap((scope) => cloud.within(scope));
}
