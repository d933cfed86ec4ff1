import pLimit, { type LimitFunction } from "p-limit";
import type { Tasks } from "./tasks.ts";
import { type Budget, type ProxiedInputs, Thread } from "./thread.ts";

/** This repository's other plans are using its whole share of the workers. The job should be rescheduled. */
export class PoolBusy extends Error {}

const LONGEST_WAIT_MS = 10_000;

/** Keeps evaluation off the main thread, so that a huge pull request cannot hold up webhooks. */
export class Pool {
  readonly #budget: Budget;
  readonly #limit: LimitFunction;
  readonly #shares = new Map<string, LimitFunction>();
  readonly #threads = new Set<Thread>();
  /** The last one is the most recently used, so its caches are the warmest. */
  readonly #idle: Thread[] = [];
  #stopped = false;

  constructor(size: number, budget: Budget) {
    this.#budget = budget;
    this.#limit = pLimit(size);
    this.#idle.push(this.#start());
  }

  /** No one `tenant` gets every worker, so another repository's plan never waits behind all of its plans. */
  run<Name extends keyof Tasks>(
    tenant: string,
    task: Name,
    request: Parameters<Tasks[Name]>[0],
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const share = this.#shares.get(tenant) ?? pLimit(Math.max(1, this.#limit.concurrency - 1));
    this.#shares.set(tenant, share);
    return new Promise((resolve, reject) => {
      let isWanted = true;
      const timeout = setTimeout(() => {
        isWanted = false;
        reject(new PoolBusy());
      }, LONGEST_WAIT_MS);
      void share(async () => {
        clearTimeout(timeout);
        if (isWanted)
          await this.#limit(() => this.#onThread(task, request)).then(resolve as (result: unknown) => void, reject);
      });
    });
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#threads].map((thread) => thread.stop()));
  }

  async #onThread(task: keyof Tasks, request: ProxiedInputs): Promise<unknown> {
    if (this.#stopped) throw new Error("The server is stopping");
    const idle = this.#idle.pop();
    const thread = idle?.alive ? idle : this.#start();
    try {
      return await thread.run(task, request);
    } finally {
      if (thread.alive) this.#idle.push(thread);
      else this.#threads.delete(thread);
    }
  }

  #start(): Thread {
    const thread = new Thread(this.#budget);
    this.#threads.add(thread);
    return thread;
  }
}
