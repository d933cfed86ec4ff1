import type { ProbotOctokit } from "probot";
import { isRateLimit } from "./http-status.ts";

/** In multiples of `retryMs`. GitHub asks for a minute when it names no time. */
const DEFAULT_WAIT = 60;

/** GitHub takes no calls for `waitMs`. It says nothing of what was asked. */
export class RateLimited extends Error {
  readonly status = 429;
  readonly waitMs: number;

  constructor(waitMs: number) {
    super(`GitHub's rate limit is reached. Try again in ${Math.ceil(waitMs / 1000)} s.`);
    this.waitMs = waitMs;
  }
}

/**
 * Turns a rate limit into `RateLimited`, and sends nothing more until it is over, since GitHub may ban an App that
 * does. Limits are counted by installation, and so are clients.
 */
export function obeyRateLimits(octokit: Pick<ProbotOctokit, "hook">, retryMs: number): void {
  let limitedUntil = 0;
  octokit.hook.wrap("request", async (request, options) => {
    if (Date.now() < limitedUntil) throw new RateLimited(limitedUntil - Date.now());
    try {
      return await request(options);
    } catch (error) {
      if (!isRateLimit(error)) throw error;
      const waitMs = Math.max(waitAskedBy(error.response?.headers ?? {}) ?? DEFAULT_WAIT * retryMs, retryMs);
      limitedUntil = Math.max(limitedUntil, Date.now() + waitMs);
      throw new RateLimited(waitMs);
    }
  });
}

function waitAskedBy(headers: Readonly<Record<string, string>>): number | undefined {
  const untilReset = Number(headers["x-ratelimit-reset"]) * 1000 - (Date.parse(headers.date ?? "") || Date.now());
  const waits = [Number(headers["retry-after"]) * 1000, headers["x-ratelimit-remaining"] === "0" ? untilReset : NaN];
  return waits.find(Number.isFinite);
}
