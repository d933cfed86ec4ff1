import { groupBy } from "../core/collections.ts";
import { keyOf, type Slot } from "../core/entry.ts";
import type { PossibleDeclaration } from "../plan/index.ts";
import { mayBeDeclaredBy } from "../plan/index.ts";
import type { Drift } from "../report/drift.ts";

export function undeclaredSlots({ undeclared }: Drift): Slot[] {
  return undeclared.flatMap(({ trail }) => trail?.slots ?? []);
}

/** A grant that unread input could declare is unchecked rather than undeclared, so nobody is told to remove it. */
export function withoutPossiblyDeclared(drift: Drift, possible: readonly PossibleDeclaration[]): Drift {
  const byKey = groupBy(possible, keyOf);
  const grants = drift.undeclared.map((grant) => ({
    grant,
    found: grant.trail?.slots.flatMap((slot) => byKey.get(keyOf(slot)) ?? []) ?? [],
  }));
  const unproven = grants
    .filter(({ found }) => found.length > 0)
    .map(({ grant: { file, line }, found }) => {
      const reason = `Nothing that was read declares a grant beside this resource. ${mayBeDeclaredBy(found)}`;
      return { file, line, cause: "unknown", reason } as const;
    });
  return {
    ...drift,
    undeclared: grants.filter(({ found }) => found.length === 0).map(({ grant }) => grant),
    unchecked: [...drift.unchecked, ...unproven],
  };
}
