/**
 * Decides which of Latchkey's own revokes are made. A revoke needs proof that nobody else declares the grant. If a pull
 * request deletes an attachment and a Helm chart that Latchkey cannot render names the same role and policy, the
 * attachment is kept, and the plan says why.
 */
import { groupBy, unique } from "../../core/collections.ts";
import { type Entry, isObjectEntry, keyOf, objectKey, type Slot, slotOf } from "../../core/entry.ts";
import { hashOf } from "../../core/json.ts";
import { entryKind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import { code, listOf } from "../../core/text.ts";
import type { Kept } from "../plan.ts";
import type { PlanOptions } from "../request.ts";
import { replay } from "../simulate/applies.ts";
import type { SimulationResult } from "../simulate/simulate.ts";
import type { DeclarationFinder, PossibleDeclaration } from "./possible-declarations.ts";

export interface Settled {
  readonly operations: readonly Operation[];
  readonly kept: readonly Kept[];
  readonly assumptions: readonly string[];
  /** The simulation with the kept access still there, for saying who gains and loses what. */
  readonly result: SimulationResult;
}

const MOST_FILES_NAMED = 3;
const NAMES_ARE_PLAIN =
  "The search for other declarations of what Latchkey removes would miss a name that is encrypted, encoded or fetched while a program runs.";

/** A removal that Latchkey would make itself. */
function isOwnRevoke({ action, mode, leftover, entry }: Operation): boolean {
  return (
    action === "remove" && !entryKind(entry.kind).readOnly && (mode === "manage" || (mode === "cleanup" && !!leftover))
  );
}

export async function settleRevokes(
  planned: readonly Operation[],
  result: SimulationResult,
  findDeclarations: DeclarationFinder,
  { declaredElsewhere = [], possiblyDeclaredElsewhere = [], accepted = [], othersUnread }: PlanOptions,
): Promise<Settled> {
  const elsewhere = new Set(declaredElsewhere.map(keyOf));
  const isDeclared = ({ action, entry }: Operation) => action === "remove" && elsewhere.has(keyOf(entry));
  const unproven = planned.filter(
    (operation) => isOwnRevoke(operation) && !operation.withheld && !isDeclared(operation),
  );
  const possible = groupBy(
    [...(await findDeclarations(unproven.map(({ entry }) => slotOf(entry)))), ...possiblyDeclaredElsewhere],
    keyOf,
  );
  const checked = planned.map((operation) => {
    const found = unproven.includes(operation) ? possible.get(keyOf(operation.entry)) : undefined;
    if (!found) return operation;
    // The id covers the files, so an acceptance lapses when one more file may declare the grant.
    const accept = hashOf([operation.id, unique(found.map(({ source, file }) => `${source} ${file}`)).sort()], 8);
    return accepted.includes(accept) ? operation : { ...operation, withheld: mayBeDeclaredBy(found), accept };
  });

  const assumed = new Set(
    [...result.touched]
      .filter(({ base, head }) => base?.resource.assumed || head?.resource.assumed)
      .map(({ latest }) => latest.project.id),
  );
  const whyKept = (operation: Operation) => {
    if (isDeclared(operation)) return "Another repository or branch on the same account declares it.";
    if (operation.withheld) return operation.withheld;
    if (othersUnread) return "Another repository on the same account could not be read, and may still declare it.";
    if (operation.mode !== "cleanup" || !assumed.has(operation.project)) return undefined;
    return "Its project was planned with assumed variable values, and the real ones may still declare it.";
  };
  const kept = checked.filter(isOwnRevoke).flatMap((operation) => {
    const reason = whyKept(operation);
    return reason === undefined ? [] : [{ ...operation, reason }];
  });
  const operations = checked.filter((operation) => !isDeclared(operation));
  const removed = operations.filter(({ action, id }) => action === "remove" && !kept.some((other) => other.id === id));
  // In `cleanup` the simulation is of the project's own tool, so its result already has these entries.
  const restored = kept.filter(({ mode }) => mode === "manage").map(({ entry }) => entry);
  return {
    operations,
    kept: kept.map(({ entry, project, reason, accept }) => ({
      what: result.sensitivity.redact(result.naming.phrase([entry]), { slots: [entry] }),
      project,
      reason,
      accept,
    })),
    assumptions: removed.some(isOwnRevoke) ? [NAMES_ARE_PLAIN] : [],
    result: withEntries(result, restored, new Set(removed.map(({ entry }) => keyOf(entry)))),
  };
}

export function mayBeDeclaredBy(possible: readonly PossibleDeclaration[]): string {
  const places = possible.map(({ file, source, isPrivate }) => {
    if (isPrivate) return "a file in another repository on the same account";
    return source === undefined ? code(file) : `${code(file)} in ${code(source)}`;
  });
  return `It may still be declared by ${listOf(unique(places), MOST_FILES_NAMED)}, which Latchkey cannot rule out.`;
}

/** Puts kept entries back in the result. A kept object keeps all that is on it, except the `removed` keys. */
function withEntries(
  result: SimulationResult,
  entries: readonly Entry[],
  removed: ReadonlySet<string>,
): SimulationResult {
  if (entries.length === 0) return result;
  const { simulation } = result;
  const objects = new Set(entries.filter(isObjectEntry).map(objectKey));
  const along = result.writes.filter(
    ({ slot, after }) => !after && objects.has(objectKey(slot)) && !removed.has(keyOf(slot)),
  );
  const slots = [...entries, ...along.map(({ slot }) => slot)];
  const keys = new Set(slots.map(keyOf));
  const isOther = ({ slot }: { slot: Slot }) => !keys.has(keyOf(slot));
  const writes = slots.map((slot) => ({ slot, after: result.before.get(slot) }));
  return {
    ...result,
    simulation: { ...simulation, losses: simulation.losses.filter(isOther) },
    applied: replay(result.applied, writes),
    after: replay(result.after, writes),
    writes: result.writes.filter(isOther),
  };
}
