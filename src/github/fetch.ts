import { gunzipSync } from "node:zlib";
import { once } from "../core/collections.ts";

/** Long enough for an archive. */
const CALL_TIMEOUT_MS = 120_000;
const ARCHIVE_TYPES = /gzip|octet-stream/;
/** Asks for a blob's bytes, whatever `content-type` GitHub then gives them. */
export const RAW_MEDIA_TYPE = "application/vnd.github.raw+json";

interface Call {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

const dispatcher = once(async () => {
  const { Agent, EnvHttpProxyAgent, interceptors } = await import("undici");
  const agent = process.env.NODE_USE_ENV_PROXY === "1" ? new EnvHttpProxyAgent() : new Agent();
  return agent.compose(interceptors.redirect({ maxRedirections: 20 }));
});

/**
 * As much of `fetch` as Octokit uses, without the web streams that are nearly half of the cost of a call. Where Octokit is
 * told not to parse an answer, its data is a `Buffer`, or for an archive a stream that fails if it ends early.
 *
 * Rejects when an answer is cut short, which Octokit then reports as a failed connection. Left to itself, it returns
 * status 200 with an empty string, or half of the JSON, as the data.
 */
export async function fetchWhole(url: string, call: Call) {
  const { origin, pathname, search } = new URL(url);
  const answer = await (await dispatcher()).request({
    origin,
    path: pathname + search,
    method: call.method,
    // An archive is compressed already, and is passed on as it comes.
    headers: { ...call.headers, "accept-encoding": pathname.includes("/tarball/") ? "identity" : "gzip" },
    body: call.body,
    signal: AbortSignal.timeout(CALL_TIMEOUT_MS),
  });
  const { statusCode: status, statusText } = answer;
  const headers = new Map(Object.entries(answer.headers).map(([name, value]) => [name, String(value)]));
  const isRaw = call.headers.accept === RAW_MEDIA_TYPE;
  if (status === 200 && !isRaw && ARCHIVE_TYPES.test(headers.get("content-type") ?? "")) {
    // Its reader is told of a failure, and one that only closes it must not be.
    return { url, status, headers, body: answer.body.on("error", () => {}) };
  }
  const sent = Buffer.from(await answer.body.arrayBuffer());
  // undici's own interceptor for this is experimental, and prints a warning.
  const body = headers.get("content-encoding") === "gzip" && sent.length > 0 ? gunzipSync(sent) : sent;
  if (headers.has("location") && status >= 300 && status < 400) throw new Error("GitHub redirects the call too often");
  // The caller finds damage to a blob by its hash.
  if ((status === 200 || status === 201) && !isRaw && !isJson(body.toString())) {
    throw new Error("GitHub's answer was cut short, or is not JSON");
  }
  return { url, status, statusText, headers, body, text: async () => body.toString(), arrayBuffer: async () => body };
}

/** The parser's own error quotes the text, which can hold a token. */
function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
