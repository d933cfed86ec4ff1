/** What an entry's live value gives and takes, compared with what the manifests declare, in the words of a plan. */
import type { Entry, Slot } from "../core/entry.ts";
import type { Cause } from "../core/rule.ts";
import type { State } from "../core/state.ts";
import { comparePermissions, replay, type Sensitivity } from "../plan/index.ts";
import { type PrincipalSummary, summariseByPrincipal } from "../report/permissions.ts";

/** Each slot with its declared entry, or with none where nothing declares it. */
export async function effectsOf(
  declared: readonly { slot: Slot; entry?: Entry }[],
  cause: Cause,
  { cloud, sensitivity }: { cloud: State; sensitivity: Sensitivity },
): Promise<PrincipalSummary[]> {
  const { permissionChanges } = await comparePermissions({
    before: replay(
      cloud,
      declared.map(({ slot, entry }) => ({ slot, after: entry })),
    ),
    after: cloud,
    writes: declared.map(({ slot, entry }) => ({ slot, before: entry, after: cloud.get(slot), cause, round: 1 })),
    declarer: () => cause,
    // A public place is only told how much drift there is.
    mayName: () => true,
    sensitivity,
    phrase: () => "",
  });
  return summariseByPrincipal(permissionChanges);
}
