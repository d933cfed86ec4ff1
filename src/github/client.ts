import type { Logger } from "pino";
import { Probot, ProbotOctokit } from "probot";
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
/** Long enough for an archive. */
const CALL_TIMEOUT_MS = 120_000;

export function createApp(credentials: AppCredentials, { log, retryMs, spaceWrites, onAnswer }: ClientOptions): Probot {
  const Octokit = ProbotOctokit.plugin((octokit) => {
    octokit.hook.before("request", (options) => {
      options.headers["x-github-api-version"] = API_VERSION;
      // A POST whose answer was lost may have taken effect. Its job runs again, and looks before it repeats it.
      const creates = options.method === "POST" && options.url.startsWith("/repos/");
      options.request = { ...options.request, ...(creates && { retries: 0 }) };
    });
  }).defaults((options: { throttle?: object }) => ({
    ...options,
    retry: { retryAfterBaseValue: retryMs },
    throttle: { ...options.throttle, enabled: spaceWrites },
  }));
  const timedFetch: typeof fetch = async (url, init) => {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(CALL_TIMEOUT_MS) });
    onAnswer?.(response.status);
    return response;
  };
  // Below `info`, Probot logs whole payloads and request bodies.
  const quieter = log.child({}, { level: log.level === "debug" ? "info" : log.level });
  return new Probot({ ...credentials, Octokit, log: quieter, request: { fetch: timedFetch } });
}
