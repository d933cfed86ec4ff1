import { groupBy, uniqueBy } from "../core/collections.ts";
import { type Entry, isObjectEntry, keyOf, objectKey, type Slot, sameValue } from "../core/entry.ts";
import { isMandatoryDocument, isWorthListing } from "../core/relevance.ts";
import { count } from "../core/text.ts";
import { describe } from "../services/entries.ts";
import { wantedBy } from "../tools/claims.ts";
import type { Change, Presence } from "./plan.ts";
import type { SimulationResult } from "./simulate/simulate.ts";
import type { AppliedWrite } from "./simulate/simulated-cloud.ts";

/** The comment's table: each piece of access in which the cloud now, head and the cloud afterwards do not all agree. */
export function summariseChanges(result: SimulationResult): Change[] {
  const { before, simulation, touched, naming } = result;
  const declared = [...touched].flatMap(({ base, head }) =>
    [base, head].flatMap((side) => (side ? wantedBy(side.resource) : [])),
  );
  const written = simulation.made
    .filter(({ change, slot }) => touched.has(change) && before.get(slot))
    .map(({ slot }) => slot);
  const losses = new Map(simulation.losses.map((loss) => [keyOf(loss.slot), loss]));
  const differing = uniqueBy<Slot>([...declared, ...written], keyOf)
    .filter(isWorthListing)
    .flatMap((slot) => {
      const presence = result.isIncomparable(slot) ? undefined : presenceOf(slot, losses.get(keyOf(slot)), result);
      return presence ? [{ slot, presence }] : [];
    });

  // A new role's line in the table covers its trust policy too, and likewise for any mandatory document.
  const objects = new Set(differing.filter(({ slot }) => isObjectEntry(slot)).map(({ slot }) => objectKey(slot)));
  const shown = differing.filter(({ slot }) => !(isMandatoryDocument(slot) && objects.has(objectKey(slot))));
  const hidden = groupBy(
    shown.filter(({ slot }) => !naming.mayShow(slot)),
    ({ slot, presence }) => JSON.stringify([naming.object(slot), presence]),
  );
  return [
    ...shown
      .filter(({ slot }) => naming.mayShow(slot))
      .map(({ slot, presence }) => ({ ...describe(slot), ...presence })),
    ...[...hidden.values()].map((group) => ({
      object: naming.object(group[0].slot),
      what: count(group.length, "undeclared entry", "undeclared entries"),
      ...group[0].presence,
    })),
  ];
}

function presenceOf(
  slot: Slot,
  loss: AppliedWrite | undefined,
  result: SimulationResult,
): Omit<Change, "object" | "what"> | undefined {
  const { declarations, simulation } = result;
  const [now, after] = [result.before.get(slot), result.after.get(slot)];
  const declared = declarations.head.of(slot).at(-1)?.entry ?? (declarations.head.names(slot) ? now : undefined);
  const varies = simulation.unsettled.has(keyOf(slot)) || loss?.racesWith !== undefined;
  const same = (a: Entry | undefined, b: Entry | undefined) => (isObjectEntry(slot) ? !a === !b : sameValue(a, b));
  if (!varies && !loss && same(now, declared) && same(now, after)) return undefined;
  const isEdit = now !== undefined && declared !== undefined && !same(now, declared);
  const presence = (entry: Entry | undefined): Presence => {
    if (!entry) return "no";
    if (!isEdit) return "yes";
    return same(entry, now) ? "old" : "new";
  };
  const settled = loss ? "no" : presence(after);
  return { now: presence(now), declared: presence(declared), after: varies ? "varies" : settled };
}
