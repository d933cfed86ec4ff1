import { groupBy, uniqueBy } from "../access/collections.ts";
import { type Entry, isObjectEntry, keyOf, objectKey, type Slot, sameValue } from "../access/entry.ts";
import { count } from "../access/text.ts";
import { describe } from "../clouds/models.ts";
import { wantedBy } from "../manifests/claims.ts";
import type { Outcome } from "./outcome/outcome.ts";
import { isMandatoryDocument, isWorthListing } from "./outcome/relevance.ts";
import type { Change, Presence } from "./plan.ts";
import type { Made } from "./rehearsal/stage.ts";

/** The comment's table: each piece of access in which the cloud, the code and the outcome do not all agree. */
export function changesOf(outcome: Outcome): Change[] {
  const { scene, rehearsal, touched, naming } = outcome;
  const declared = [...touched].flatMap(({ base, head }) =>
    [base, head].flatMap((side) => (side ? wantedBy(side.resource) : [])),
  );
  const written = rehearsal.made
    .filter(({ agent, slot }) => touched.has(agent) && scene.before.get(slot))
    .map(({ slot }) => slot);
  const losses = new Map(rehearsal.losses.map((loss) => [keyOf(loss.slot), loss]));
  const rows = uniqueBy<Slot>([...declared, ...written], keyOf)
    .filter(isWorthListing)
    .flatMap((slot) => {
      const presence = outcome.isIncomparable(slot) ? undefined : presenceOf(slot, losses.get(keyOf(slot)), outcome);
      return presence ? [{ slot, presence }] : [];
    });

  // An object's own row stands for the document that it must have.
  const objects = new Set(rows.filter(({ slot }) => isObjectEntry(slot)).map(({ slot }) => objectKey(slot)));
  const shown = rows.filter(({ slot }) => !(isMandatoryDocument(slot) && objects.has(objectKey(slot))));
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
  loss: Made | undefined,
  { scene, ledgers, rehearsal }: Outcome,
): Omit<Change, "object" | "what"> | undefined {
  const [now, after] = [scene.before.get(slot), scene.after.get(slot)];
  const declared = ledgers.head.of(slot).at(-1)?.entry ?? (ledgers.head.names(slot) ? now : undefined);
  const varies = rehearsal.unsettled.has(keyOf(slot)) || loss?.racesWith !== undefined;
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
