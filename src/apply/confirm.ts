import { setTimeout as sleep } from "node:timers/promises";
import type { CloudReader } from "../core/cloud.ts";
import { covers, type Slot, sameValue, slotOf } from "../core/entry.ts";
import type { Operation } from "../core/operation.ts";
import { MutableState } from "../core/state.ts";

export interface PollOptions {
  readonly patienceMs: number;
  readonly signal?: AbortSignal;
}

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 5000;

/** Calls `ask` with growing pauses until it gives a value or `patienceMs` has passed. It always calls it once. */
export async function poll<T>({ patienceMs, signal }: PollOptions, ask: () => Promise<T | undefined>) {
  const deadline = performance.now() + patienceMs;
  for (let wait = FIRST_WAIT_MS; ; wait = Math.min(wait * 2, LONGEST_WAIT_MS)) {
    const answer = await ask();
    const left = deadline - performance.now();
    if (answer !== undefined || left <= 0) return answer;
    await sleep(Math.min(wait, left), undefined, { signal });
  }
}

/** Reads the slots afresh. A slot that could not be read is neither present nor absent. */
export async function readSlots(reader: CloudReader, slots: readonly Slot[]) {
  const { entries, unread } = await reader.observe(slots.map(slotOf));
  const state = new MutableState(entries);
  return { state, wasRead: (slot: Slot) => !unread.some(({ scope }) => covers(scope, slot)) };
}

/** Waits for the cloud to show the result of each operation. Resolves with those that it does not show in time. */
export async function awaitVisible(
  reader: CloudReader,
  operations: readonly Operation[],
  options: PollOptions,
): Promise<readonly Operation[]> {
  let left = operations;
  await poll(options, async () => {
    if (left.length === 0) return true;
    const { state, wasRead } = await readSlots(
      reader,
      left.map(({ entry }) => entry),
    );
    left = left.filter(({ action, entry }) => {
      const found = state.get(entry);
      return !wasRead(entry) || (action === "remove" ? found !== undefined : !sameValue(found, entry));
    });
    return left.length === 0 || undefined;
  });
  return left;
}
