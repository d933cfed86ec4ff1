/**
 * A revoke needs proof that nobody else declares the grant. This withholds each one that lacks it, and says of all
 * access that Latchkey was to remove and will not why it stays.
 */
import { groupBy, unique } from "../../access/collections.ts";
import { type Entry, isObjectEntry, keyOf, objectKey, type Slot, slotOf } from "../../access/entry.ts";
import { hashOf } from "../../access/json.ts";
import { KINDS } from "../../access/kinds.ts";
import type { Operation } from "../../access/operation.ts";
import { code, listOf } from "../../access/text.ts";
import type { Outcome } from "../outcome/outcome.ts";
import type { Kept } from "../plan.ts";
import { replay } from "../rehearsal/rehearse.ts";
import type { PlanOptions } from "../request.ts";
import type { Twin, TwinFinder } from "./unread-twins.ts";

export interface Settled {
  readonly operations: readonly Operation[];
  readonly kept: readonly Kept[];
  /** The outcome with the kept access still there, for saying who gains and loses what. */
  readonly outcome: Outcome;
}

const MOST_FILES_NAMED = 3;

/** A removal that Latchkey would make itself. */
function isOwnRevoke({ action, mode, leftover, entry }: Operation): boolean {
  return (
    action === "remove" && !KINDS[entry.kind].readOnly && (mode === "manage" || (mode === "cleanup" && !!leftover))
  );
}

export async function settleRevokes(
  planned: readonly Operation[],
  outcome: Outcome,
  findTwins: TwinFinder,
  { declaredElsewhere = [], twinsElsewhere = [], accepted = [], othersUnread }: PlanOptions,
): Promise<Settled> {
  const elsewhere = new Set(declaredElsewhere.map(keyOf));
  const isDeclared = ({ action, entry }: Operation) => action === "remove" && elsewhere.has(keyOf(entry));
  const asked = planned.filter((operation) => isOwnRevoke(operation) && !operation.withheld && !isDeclared(operation));
  const twins = groupBy([...(await findTwins(asked.map(({ entry }) => slotOf(entry)))), ...twinsElsewhere], keyOf);
  const judged = planned.map((operation) => {
    const found = asked.includes(operation) ? twins.get(keyOf(operation.entry)) : undefined;
    if (!found) return operation;
    // Another file is another doubt, so it takes a new acceptance.
    const accept = hashOf([operation.id, unique(found.map(({ source, file }) => `${source} ${file}`)).sort()], 8);
    return accepted.includes(accept) ? operation : { ...operation, withheld: mayBeDeclaredBy(found), accept };
  });

  const assumed = new Set(
    [...outcome.touched]
      .filter(({ base, head }) => base?.resource.assumed || head?.resource.assumed)
      .map(({ party }) => party.project.id),
  );
  const whyKept = (operation: Operation) => {
    if (isDeclared(operation)) return "Another repository or branch on the same account declares it.";
    if (operation.withheld) return operation.withheld;
    if (othersUnread) return "Another repository on the same account could not be read, and may still declare it.";
    if (operation.mode !== "cleanup" || !assumed.has(operation.project)) return undefined;
    return "Its project was planned with assumed variable values, and the real ones may still declare it.";
  };
  const staying = judged.filter(isOwnRevoke).flatMap((operation) => {
    const reason = whyKept(operation);
    return reason === undefined ? [] : [{ ...operation, reason }];
  });
  const operations = judged.filter((operation) => !isDeclared(operation));
  const going = operations.filter(({ action, id }) => action === "remove" && !staying.some((kept) => kept.id === id));
  // In `cleanup` the rehearsal is of the project's own tool, which leaves these behind as it is.
  const undone = staying.filter(({ mode }) => mode === "manage").map(({ entry }) => entry);
  return {
    operations,
    kept: staying.map(({ entry, project, reason, accept }) => ({
      what: outcome.scene.sensitivity.redact(outcome.naming.phrase([entry]), { slots: [entry] }),
      project,
      reason,
      accept,
    })),
    outcome: withEntries(outcome, undone, new Set(going.map(({ entry }) => keyOf(entry)))),
  };
}

export function mayBeDeclaredBy(twins: readonly Twin[]): string {
  const places = twins.map(({ file, source, isPrivate }) => {
    if (isPrivate) return "a file in another repository on the same account";
    return source === undefined ? code(file) : `${code(file)} in ${code(source)}`;
  });
  return `It may still be declared by ${listOf(unique(places), MOST_FILES_NAMED)}, which Latchkey cannot rule out.`;
}

/** An object that stays keeps all that is on it, except what is `going` by an operation of its own. */
function withEntries(outcome: Outcome, entries: readonly Entry[], going: ReadonlySet<string>): Outcome {
  if (entries.length === 0) return outcome;
  const { scene, rehearsal } = outcome;
  const objects = new Set(entries.filter(isObjectEntry).map(objectKey));
  const along = scene.writes.filter(
    ({ slot, after }) => !after && objects.has(objectKey(slot)) && !going.has(keyOf(slot)),
  );
  const slots = [...entries, ...along.map(({ slot }) => slot)];
  const keys = new Set(slots.map(keyOf));
  const isOther = ({ slot }: { slot: Slot }) => !keys.has(keyOf(slot));
  const restored = slots.map((slot) => ({ slot, after: scene.before.get(slot) }));
  return {
    ...outcome,
    rehearsal: { ...rehearsal, losses: rehearsal.losses.filter(isOther) },
    scene: {
      ...scene,
      applied: replay(scene.applied, restored),
      after: replay(scene.after, restored),
      writes: scene.writes.filter(isOther),
    },
  };
}
