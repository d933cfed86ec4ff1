import { groupBy, unique, uniqueBy } from "../../access/collections.ts";
import { canonicalValue, type Entry, isObjectEntry, keyOf, objectKey, sameValue } from "../../access/entry.ts";
import { hashOf } from "../../access/json.ts";
import { KINDS } from "../../access/kinds.ts";
import type { Operation } from "../../access/operation.ts";
import { capitalise } from "../../access/text.ts";
import { blockersOf, describe, requires } from "../../clouds/models.ts";
import { wantsOf } from "../../manifests/claims.ts";
import type { Naming } from "../naming.ts";
import { leftoversOf, lostTrackOf } from "../outcome/leftovers.ts";
import type { Outcome } from "../outcome/outcome.ts";
import type { Agent } from "../rehearsal/agent.ts";
import type { Intent } from "../rehearsal/intent.ts";
import { latchkeysFirstIntents } from "../rehearsal/latchkey.ts";
import { forcedFirst } from "./forced-order.ts";
import { type Restraints, withholder } from "./withheld.ts";

const OBJECT_VERBS = { put: "Create", remove: "Delete", adopt: "Adopt" } as const;

/** What would bring the cloud to head, for the resources that the change touches, whoever applies them. */
export function operationsOf(outcome: Outcome, restraints: Restraints): Operation[] {
  const { scene, ledgers, naming } = outcome;
  const intents = withUnmadeObjects(outcome).flatMap((agent) =>
    latchkeysFirstIntents(agent, scene.before, ledgers.head),
  );
  const puts = uniqueBy(
    intents.filter(({ action }) => action === "put"),
    ({ entry }) => keyOf(entry) + canonicalValue(entry),
  );
  const removals = withoutWhatGoesAnyway(
    uniqueBy(intents, ({ action, entry }) => action + keyOf(entry)).filter(
      ({ action, entry }) => action === "remove" && !ledgers.head.names(entry),
    ),
  );
  const valueText = (entry: Entry | undefined) => scene.sensitivity.valueText(entry);
  const leftovers = lostTrackOf(outcome);
  const withheld = withholder(outcome, restraints, puts);
  const isMissed = missedByOwner(outcome);
  const goesFirst = forcedFirst(puts, removals, scene.before);

  const operation = ({ entry, agent }: Intent, action: Operation["action"]): Operation => {
    const before = action === "put" ? scene.before.get(entry) : undefined;
    const isRemoval = action === "remove";
    return {
      id: hashOf([action, keyOf(entry), before && canonicalValue(before), canonicalValue(entry)]),
      action,
      entry,
      before: before?.value,
      values: isRemoval ? { before: valueText(entry) } : { before: valueText(before), after: valueText(entry) },
      sensitive: [entry, before].some((one) => one && scene.sensitivity.isRevealing(one)) || undefined,
      summary: summaryOf(action, entry, before !== undefined, naming),
      project: agent.party.project.id,
      mode: agent.party.project.mode,
      leftover: (isRemoval && leftovers.has(keyOf(entry))) || undefined,
      missedByOwner: isMissed(action, entry, agent) || undefined,
      withheld: withheld(action, entry, agent),
      goesFirst: goesFirst.get(keyOf(entry)),
    };
  };
  const writes = [...puts, ...removals];
  return [
    ...adoptions(writes, outcome).map((intent) => operation(intent, "adopt")),
    ...writes.map((intent) => operation(intent, intent.action)),
  ];
}

function missedByOwner(outcome: Outcome) {
  const staying = new Set(leftoversOf(outcome).map(({ entry }) => keyOf(entry)));
  return (action: Operation["action"], entry: Entry, { party, blocked }: Agent): boolean => {
    if (party.project.mode !== "cleanup" || !(blocked || staying.has(keyOf(entry)))) return false;
    const after = outcome.scene.after.get(entry);
    return action === "remove" ? after !== undefined : !sameValue(after, entry);
  };
}

/** The touched agents, and those whose object they need and the cloud lacks. */
function withUnmadeObjects({ touched, ledgers, scene }: Outcome): Agent[] {
  const missing = [...touched]
    .flatMap(({ intended }) => wantsOf(intended).flatMap(requires))
    .filter((object) => !scene.before.get(object));
  return unique([...touched, ...missing.flatMap((object) => ledgers.head.of(object).map(({ agent }) => agent))]);
}

const isWritableObject = (entry: Entry) => isObjectEntry(entry) && !KINDS[entry.kind].readOnly;

/** Deleting an object takes along all that is on it, except what has to be removed before it can be deleted. */
function withoutWhatGoesAnyway(removals: readonly Intent[]): Intent[] {
  const deleted = groupBy(
    removals.filter(({ entry }) => isWritableObject(entry)),
    ({ entry }) => objectKey(entry),
  );
  return removals.filter(({ entry }) => {
    const [object] = deleted.get(objectKey(entry)) ?? [];
    if (!object || isObjectEntry(entry)) return true;
    return blockersOf(object.entry, object.agent.party.resource.destination.partition).some(
      ({ kind }) => kind === entry.kind,
    );
  });
}

/** The objects that are new in the manifests, old in the cloud, and about to be written to. */
function adoptions(writes: readonly Intent[], { touched, ledgers, scene }: Outcome): Intent[] {
  const written = new Set(writes.map(({ entry }) => objectKey(entry)));
  return [...touched].flatMap((agent) =>
    wantsOf(agent.intended)
      .filter((entry) => isWritableObject(entry) && !ledgers.base.declares(entry) && written.has(objectKey(entry)))
      .flatMap((wanted): Intent[] => {
        const entry = scene.before.get(wanted);
        return entry ? [{ action: "put", entry, agent, field: "" }] : [];
      }),
  );
}

function summaryOf(action: Operation["action"], entry: Entry, overwrites: boolean, naming: Naming): string {
  const object = naming.object(entry);
  if (isObjectEntry(entry)) return `${OBJECT_VERBS[action]} ${object}`;
  const what = naming.mayShow(entry) ? describe(entry).what : "an undeclared entry";
  const [adds, removes] = entry.kind === "attachment" ? ["attach", "detach"] : ["add", "remove"];
  if (action === "remove") return capitalise(`${removes} ${what} from ${object}`);
  return capitalise(overwrites ? `update ${what} of ${object}` : `${adds} ${what} to ${object}`);
}
