import type { Entry, Scope } from "./entry.ts";
import type { Operation } from "./operation.ts";

/**
 * - `denied`: the cloud, or the operator's name patterns, said no.
 * - `failed`: the cloud did not answer, even after retries.
 * - `unbound`: there are no credentials for that account or project.
 * - `offline-only`: Latchkey has no reader for that kind of target.
 */
export interface Unread {
  readonly scope: Scope;
  readonly cause: "denied" | "failed" | "unbound" | "offline-only";
  /** Safe to publish: it names the call, and nothing that the cloud said. */
  readonly reason: string;
}

export interface Observation {
  /** Everything in the scopes that were read, and nothing else. A missing object simply has no entries. */
  readonly entries: readonly Entry[];
  readonly unread: readonly Unread[];
}

/** All that planning is handed. Arguments and results are plain data, so calls can cross a thread. */
export interface CloudReader {
  /** Reads afresh on every call, in as few requests as it can. Scopes hold no symbols. Never rejects for one scope. */
  observe(scopes: readonly Scope[]): Promise<Observation>;
}

export interface CloudWriter {
  /**
   * Splits operations, keeping their order of dependence, into the groups that one request makes together: a role
   * with its trust policy, a provider's thumbprints, the changes to one bucket.
   */
  batch(operations: readonly Operation[]): Operation[][];
  /**
   * Makes one batch. Repeating a batch is harmless, so a caller that crashed may do so. Rides out throttling and
   * eventual consistency, and rejects with a `UserError` that says what the cloud refused. `guard` is called
   * before every attempt of every request, and what it throws passes through.
   */
  write(batch: readonly Operation[], guard?: () => void | Promise<void>): Promise<void>;
}
