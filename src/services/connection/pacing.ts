import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { CloudError } from "../failure.ts";

const FIRST_DELAY_MS = 100;
const CALLS_AT_ONCE = 8;
/** With the default first delay these last about 5 s, 40 s and 85 s. IAM's own writes take seconds to be seen. */
const ATTEMPTS = { transient: 7, throttled: 10, lagging: 14 };
const LONGEST_DELAY_FACTOR = 150;

export interface Pacing {
  /** The first wait before a call that failed is repeated. Every later wait is a multiple of it. */
  readonly retryDelayMs?: number;
  /** The same for a step that waits for the cloud to show an earlier write. By default, `retryDelayMs`. */
  readonly lagDelayMs?: number;
}

/** The `lagDelayMs` with which the waits add up to about `totalMs`, on average a little more. */
export function lagDelayFor(totalMs: number): number {
  return totalMs / 600;
}

interface Gate {
  readonly limit: LimitFunction;
  /** Settles when calls may start again after a throttled one. */
  open: Promise<void>;
}

/** Clouds throttle by account, so every connection in the process goes through the account's one gate. */
const gates = new Map<string, Gate>();

export type Guard = () => void | Promise<void>;

export interface Pacer {
  /** Makes one call within the account's limit, and repeats it while it is throttled or gets no proper answer. */
  call<T>(send: () => Promise<T>): Promise<T>;
  /** Repeats a whole step while it fails in a way that the cloud catching up with itself would clear. */
  outlast<T>(isLag: (error: CloudError) => boolean, step: () => Promise<T>, attempts?: number): Promise<T>;
  /** The same, asking `guard` just before each attempt. What it throws passes through, and ends the attempts. */
  guarded(guard: Guard | undefined): Pacer;
}

export function pacerFor(account: string, pacing: Pacing = {}, guard?: Guard): Pacer {
  const { retryDelayMs = FIRST_DELAY_MS, lagDelayMs = retryDelayMs } = pacing;
  const gate = gates.get(account) ?? { limit: pLimit(CALLS_AT_ONCE), open: Promise.resolve() };
  gates.set(account, gate);

  async function repeat<T>(
    firstDelayMs: number,
    step: () => Promise<T>,
    attemptsFor: (error: CloudError) => number,
  ): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await step();
      } catch (error) {
        if (!(error instanceof CloudError) || attempt >= attemptsFor(error)) throw error;
        const factor = Math.min(2 ** (attempt - 1), LONGEST_DELAY_FACTOR);
        const pause = sleep(firstDelayMs * factor * (0.5 + Math.random() / 2));
        if (error.kind === "throttled") gate.open = pause;
        await pause;
      }
    }
  }

  return {
    call: (send) =>
      repeat(
        retryDelayMs,
        () => gate.limit(() => gate.open.then(guard).then(send)),
        ({ kind }) => (kind === "throttled" || kind === "transient" ? ATTEMPTS[kind] : 0),
      ),
    outlast: (isLag, step, attempts = ATTEMPTS.lagging) =>
      repeat(lagDelayMs, step, (error) => (isLag(error) ? attempts : 0)),
    guarded: (added) => pacerFor(account, pacing, added),
  };
}
