import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { Probot, ProbotOctokit } from "probot";
import { fetchWhole } from "./fetch.ts";
import { statusOf } from "./http-status.ts";
import { obeyRateLimits } from "./rate-limit.ts";
import type { AppCredentials } from "./settings.ts";

export type GitHub = ProbotOctokit;

export interface ClientOptions {
  readonly log: Logger;
  /** The first wait before a failed call is repeated. */
  readonly retryMs: number;
  /** Spaces writes as GitHub asks, to stay under its secondary rate limits. */
  readonly spaceWrites: boolean;
  readonly onAnswer?: (status: number) => void;
}

/** Later versions drop `merge_commit_sha` from pull requests. */
const API_VERSION = "2022-11-28";
/** Octokit's own list, and 429. */
const NOT_RETRIED = [400, 401, 403, 404, 410, 422, 429, 451];
const RETRIES = 3;

export function createApp(credentials: AppCredentials, { log, retryMs, spaceWrites, onAnswer }: ClientOptions): Probot {
  const Octokit = ProbotOctokit.plugin((octokit) => {
    octokit.hook.before("request", (options) => {
      options.headers["x-github-api-version"] = API_VERSION;
    });
    retryFailures(octokit, retryMs);
    obeyRateLimits(octokit, retryMs);
  }).defaults((options: { throttle?: object }) => ({
    ...options,
    retry: { enabled: false },
    // Waiting out a limit here would hold a job's slot and its locks for up to an hour, so the job is put off instead.
    throttle: {
      ...options.throttle,
      enabled: spaceWrites,
      onRateLimit: () => false,
      onSecondaryRateLimit: () => false,
    },
  }));
  const countedFetch: typeof fetchWhole = async (url, init) => {
    const response = await fetchWhole(url, init);
    onAnswer?.(response.status);
    return response;
  };
  // Below `info`, Probot logs whole payloads and request bodies.
  const quieter = log.child({}, { level: log.level === "debug" ? "info" : log.level });
  return new Probot({ ...credentials, Octokit, log: quieter, request: { fetch: countedFetch } });
}

/** As Octokit's own plug-in does, which also puts every call through a queue that waits for several timers. */
function retryFailures(octokit: Pick<ProbotOctokit, "hook">, retryMs: number): void {
  octokit.hook.wrap("request", async (request, options) => {
    // A POST whose answer was lost may have taken effect. Its job runs again, and looks before it repeats it.
    const creates = options.method === "POST" && options.url.startsWith("/repos/");
    for (let attempt = 1; ; attempt++) {
      try {
        return await request(options);
      } catch (error) {
        const status = statusOf(error) ?? 0;
        if (creates || attempt > RETRIES || status < 400 || NOT_RETRIED.includes(status)) throw error;
        await sleep(attempt ** 2 * retryMs);
      }
    }
  });
}
