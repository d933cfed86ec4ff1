import type { Scope, Slot } from "../core/entry.ts";
import type { ResourceChange } from "../plan/index.ts";
import { serviceOf } from "../services/index.ts";
import { wantsOf } from "../tools/claims.ts";

/** Where to look for access that nothing declares: on each object that a resource creates or puts grants on. */
export function watchedScopes({ desired }: ResourceChange): Scope[] {
  return wantsOf(desired).flatMap((entry) => serviceOf(entry).drift.watch(entry));
}

/** The same for all entries on one role, bucket or table. */
export const subjectKey = (slot: Slot) => serviceOf(slot).drift.subjectKey(slot);
