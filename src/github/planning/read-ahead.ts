/**
 * A push that edits the same files as the last one nearly always needs the same of the cloud. So that is asked for as the
 * plan starts, and arrives while the manifests are evaluated. Only the question is remembered, never an answer.
 */
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { LRUCache } from "lru-cache";
import type { CloudReader } from "../../core/cloud.ts";
import type { Scope } from "../../core/entry.ts";

/** A plan that comes to its reads later than this makes them itself, so that it never gets an older answer. */
const FRESH_MS = 2000;
const MOST_SCOPES = 20_000;

export class ReadAhead {
  /** What each plan asked for first. */
  readonly #asked = new LRUCache<string, readonly Scope[]>({
    maxSize: MOST_SCOPES,
    sizeCalculation: ({ length }) => length + 1,
  });

  /** Starts the first read that the last plan of this `subject` made. The reader that it returns serves one plan. */
  start(subject: string, cloud: CloudReader): CloudReader {
    const started = performance.now();
    const expected = this.#asked.get(subject) ?? [];
    this.#asked.delete(subject);
    // Signing in keeps this thread busy, so the plan is handed over and its files are asked for first.
    const early = expected.length > 0 ? sleep(1).then(() => cloud.observe(expected)) : undefined;
    // A failure matters only if the plan does ask.
    early?.catch(() => {});
    let isFirst = true;
    return {
      observe: async (scopes) => {
        const isInTime = isFirst && performance.now() - started <= FRESH_MS;
        isFirst = false;
        if (isInTime) this.#asked.set(subject, scopes);
        return isInTime && early && isDeepStrictEqual(scopes, expected) ? early : cloud.observe(scopes);
      },
    };
  }
}
