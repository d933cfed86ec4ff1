import pLimit, { type LimitFunction } from "p-limit";
import type { Tasks } from "./tasks.ts";
import { type Budget, type Carried, Thread } from "./thread.ts";

/** Keeps evaluation off the main thread, so that a huge pull request cannot hold up webhooks. */
export class Pool {
  readonly #budget: Budget;
  readonly #limit: LimitFunction;
  readonly #shares = new Map<string, LimitFunction>();
  readonly #threads = new Set<Thread>();
  /** The last one is the most recently used, so its caches are the warmest. */
  readonly #idle: Thread[] = [];

  constructor(size: number, budget: Budget) {
    this.#budget = budget;
    this.#limit = pLimit(size);
    this.#idle.push(this.#start());
  }

  /** No one `tenant` gets every worker, so another repository's plan never waits behind all of its plans. */
  async run<Name extends keyof Tasks>(
    tenant: string,
    task: Name,
    request: Parameters<Tasks[Name]>[0],
  ): Promise<Awaited<ReturnType<Tasks[Name]>>> {
    const share = this.#shares.get(tenant) ?? pLimit(Math.max(1, this.#limit.concurrency - 1));
    this.#shares.set(tenant, share);
    return (await share(() => this.#limit(() => this.#onThread(task, request)))) as Awaited<ReturnType<Tasks[Name]>>;
  }

  async stop(): Promise<void> {
    await Promise.all([...this.#threads].map((thread) => thread.stop()));
  }

  async #onThread(task: keyof Tasks, request: Carried): Promise<unknown> {
    const rested = this.#idle.pop();
    const thread = rested?.alive ? rested : this.#start();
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
