import type { CloudReader, CloudWriter } from "../core/cloud.ts";
import { uniqueBy } from "../core/collections.ts";
import { keyOf } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import type { Operation } from "../core/operation.ts";
import { narrows } from "../plan/index.ts";
import type { Journal, JournalRow, Run } from "../store/journal.ts";
import type { Lease } from "../store/leases.ts";
import { awaitVisible, type PollOptions, readSlots } from "./confirm.ts";
import { type Failure, failureOf } from "./failure.ts";
import { summaries } from "./gates/plan.ts";

interface WriteContext {
  readonly store: { readonly journal: Journal };
  readonly run: Run;
  readonly lease: Lease;
  readonly reader: CloudReader;
  readonly writer: CloudWriter;
  readonly polling: PollOptions;
  readonly onProgress?: (step: string) => void;
}

/** Stops at the first failure. Each phase is seen in the cloud before the next begins, and all of them at the end. */
export async function writeInOrder(
  context: WriteContext,
  operations: readonly Operation[],
  earlier: readonly JournalRow[],
): Promise<Failure | undefined> {
  const { store, run, lease, writer } = context;
  await confirmEarlier(context, earlier, operations);
  const adoptions = operations.filter(({ action }) => action === "adopt");
  if (adoptions.length > 0) await store.journal.begin(lease, run, adoptions);

  const batches = writer.batch(operations.filter(({ action }) => action !== "adopt"));
  let unconfirmed = adoptions;
  for (const [index, batch] of batches.entries()) {
    if (startsPhase(batch, batches[index - 1])) {
      const failure = await confirm(context, unconfirmed);
      if (failure) return failure;
      unconfirmed = [];
    }
    unconfirmed.push(...batch);
    const failure = await writeBatch(context, batch);
    if (failure) {
      // One read, so that the report can tell what is in place from what was only sent.
      await confirm({ ...context, polling: { patienceMs: 0 } }, unconfirmed);
      return failure;
    }
  }
  return confirm(context, lastPerSlot(operations));
}

/** A phase is a run of grants, of narrowed documents or of removals, or one request that has both. */
function startsPhase(batch: readonly Operation[], previous: readonly Operation[] | undefined): boolean {
  const phaseOf = (operation: Operation) => (narrows(operation) ? "narrow" : operation.action);
  return previous !== undefined && new Set([...previous, ...batch].map(phaseOf)).size > 1;
}

/** A slot that is removed and then put back must end as its last operation says. */
function lastPerSlot(operations: readonly Operation[]): Operation[] {
  return uniqueBy(operations.toReversed(), ({ entry }) => keyOf(entry)).toReversed();
}

async function writeBatch(context: WriteContext, batch: readonly Operation[]): Promise<Failure | undefined> {
  const { store, run, lease, writer, polling } = context;
  polling.signal?.throwIfAborted();
  context.onProgress?.(summaries(batch));
  const records = await store.journal.begin(lease, run, batch);
  try {
    lease.check();
    await writer.write(batch, lease.check);
  } catch (error) {
    lease.check();
    if (!(error instanceof UserError)) throw error;
    await store.journal.mark(records, "failed");
    return failureOf(batch, error);
  }
  await store.journal.mark(records, "written");
  return undefined;
}

async function confirm(context: WriteContext, operations: readonly Operation[]): Promise<Failure | undefined> {
  const { store, run, lease, reader, polling } = context;
  const missing = await awaitVisible(reader, operations, polling);
  lease.check();
  const isSeen = new Map(operations.map(({ id }) => [id, true]));
  for (const { id } of missing) isSeen.set(id, false);
  const records = latestRecords(await store.journal.ofRun(run.id));
  const seen = records.filter(({ operation, state }) => isSeen.get(operation) && state !== "confirmed");
  const undone = records.filter(({ operation, state }) => isSeen.get(operation) === false && state === "confirmed");
  await store.journal.mark(idsOf(seen), "confirmed");
  await store.journal.mark(idsOf(undone), "written");
  return missing.length > 0 ? { reason: `The cloud does not show this: ${summaries(missing)}.` } : undefined;
}

/** An earlier attempt may have died between a write and its record. Confirms each such write that the cloud shows. */
async function confirmEarlier(context: WriteContext, earlier: readonly JournalRow[], planned: readonly Operation[]) {
  const toDo = new Set(planned.map(({ id }) => id));
  const open = latestRecords(earlier).filter(({ operation, state }) => state !== "confirmed" && !toDo.has(operation));
  if (open.length === 0) return;
  const { state, wasRead } = await readSlots(
    context.reader,
    open.map(({ slot }) => slot),
  );
  const done = open.filter(({ slot, action }) => wasRead(slot) && (action === "remove") === !state.get(slot));
  await context.store.journal.mark(idsOf(done), "confirmed");
}

/** The last journal record of each operation, newest first. */
const latestRecords = (records: readonly JournalRow[]) => uniqueBy(records.toReversed(), ({ operation }) => operation);

const idsOf = (records: readonly JournalRow[]) => records.map(({ id }) => id);
