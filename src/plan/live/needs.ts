import { isObjectEntry, type Scope } from "../../core/entry.ts";
import { entryKind } from "../../core/kind.ts";
import { blockersOf } from "../../services/entries.ts";
import { wantsOf } from "../../tools/claims.ts";
import { claimedScopes, requiredScopes } from "../diff/neighbours.ts";
import type { ResourceChange } from "../diff/resource-change.ts";
import { without } from "../simulate/planned-write.ts";

/** The live state that decides what a change to this resource does. */
export function scopesOf(change: ResourceChange): Scope[] {
  const objects = wantsOf(change.lastApplied).filter(isObjectEntry);
  const going = change.action === "replace" ? objects : without(objects, wantsOf(change.desired));
  const { partition } = change.latest.resource.destination;
  const blockers = going
    .flatMap((object) => blockersOf(object, partition))
    .filter(({ kind }) => change.managed || !entryKind(kind).unmodelled);
  return [...claimedScopes(change), ...requiredScopes(change), ...blockers];
}
