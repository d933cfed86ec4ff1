import { groupBy } from "../../access/collections.ts";
import { canonicalValue, isSymbolic, mayCoincide } from "../../access/entry.ts";
import { KINDS } from "../../access/kinds.ts";
import { mayEqual } from "../../access/symbol.ts";
import type { Declared } from "../rehearsal/ledger.ts";
import type { Company } from "../setting.ts";

/** An entry of base and one of head that differ only in ways that their symbols may make up. */
export interface Incomparable {
  readonly was: Declared;
  readonly is: Declared;
}

export function incomparableEntries({ touched, ledgers: { base, head } }: Company): Incomparable[] {
  const changed = (all: readonly Declared[]) => all.filter(({ agent }) => touched.has(agent));
  const added = changed(head.all).filter(({ entry }) => !base.names(entry));
  const addedByKind = groupBy(added, ({ entry }) => entry.kind);
  const symbolicByKind = groupBy(
    added.filter(({ entry }) => isSymbolic(entry)),
    ({ entry }) => entry.kind,
  );

  return changed(base.all).flatMap((was): Incomparable[] => {
    const { entry } = was;
    if (!head.names(entry)) {
      const candidates = (isSymbolic(entry) ? addedByKind : symbolicByKind).get(entry.kind) ?? [];
      // An edited Ref names another object, and stays without effect whatever either resolves to.
      const isEditedRef = (is: Declared) => is.agent === was.agent && was.agent.blocked?.outcome === "cached";
      return candidates.filter((is) => mayCoincide(entry, is.entry) && !isEditedRef(is)).map((is) => ({ was, is }));
    }
    // Documents are compared statement by statement, with the effects of the change.
    if (KINDS[entry.kind].document || KINDS[entry.kind].nature !== "access") return [];
    const before = canonicalValue(entry);
    return head
      .of(entry)
      .filter((is) => canonicalValue(is.entry) !== before && mayEqual(before, canonicalValue(is.entry)))
      .map((is) => ({ was, is }));
  });
}
