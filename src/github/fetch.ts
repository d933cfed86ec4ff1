import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { finished } from "node:stream/promises";
import { gunzipSync } from "node:zlib";

/** Long enough for an archive. */
const CALL_TIMEOUT_MS = 120_000;
const MOST_REDIRECTS = 20;
const REDIRECTS = [301, 302, 307, 308];
const ARCHIVE_TYPES = /gzip|octet-stream/;
/** Asks for a blob's bytes, whatever `content-type` GitHub then gives them. */
export const RAW_MEDIA_TYPE = "application/vnd.github.raw+json";

interface Call {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

/**
 * As much of `fetch` as Octokit uses. Node's own takes three times as long over a call, and a plan makes ten. Where Octokit
 * is told not to parse an answer, its data is a `Buffer`, or for an archive a stream that fails if it ends early.
 *
 * Rejects when an answer is cut short, which Octokit then reports as a failed connection. Left to itself, it returns
 * status 200 with an empty string, or half of the JSON, as the data.
 */
export async function fetchWhole(address: string, call: Call) {
  const { url, answer } = await follow(new URL(address), call);
  const { statusCode: status = 0, statusMessage: statusText } = answer;
  const headers = new Map(Object.entries(answer.headers).map(([name, value]) => [name, String(value)]));
  const isRaw = call.headers.accept === RAW_MEDIA_TYPE;
  if (status === 200 && !isRaw && ARCHIVE_TYPES.test(headers.get("content-type") ?? "")) {
    return { url, status, headers, body: answer };
  }
  const chunks: Buffer[] = [];
  await finished(answer.on("data", (chunk) => chunks.push(chunk)));
  const sent = Buffer.concat(chunks);
  const body = headers.get("content-encoding") === "gzip" && sent.length > 0 ? gunzipSync(sent) : sent;
  // The caller finds damage to a blob by its hash.
  if ((status === 200 || status === 201) && !isRaw && !isJson(body.toString())) {
    throw new Error("GitHub's answer was cut short, or is not JSON");
  }
  return { url, status, statusText, headers, body, text: async () => body.toString(), arrayBuffer: async () => body };
}

/** A renamed repository redirects within the API, and an archive to another host, which is not given the token. */
async function follow(url: URL, call: Call, redirects = 0): Promise<{ url: string; answer: IncomingMessage }> {
  const answer = await send(url, call);
  const { location } = answer.headers;
  if (!location || !REDIRECTS.includes(answer.statusCode ?? 0)) return { url: url.href, answer };
  answer.resume();
  if (redirects === MOST_REDIRECTS) throw new Error("GitHub redirects the call too often");
  const next = new URL(location, url);
  const { authorization: _, ...anonymous } = call.headers;
  return follow(next, next.origin === url.origin ? call : { ...call, headers: anonymous }, redirects + 1);
}

function send(url: URL, { method, headers, body }: Call): Promise<IncomingMessage> {
  // An archive is compressed already, and is passed on as it comes.
  const encoding = url.pathname.includes("/tarball/") ? "identity" : "gzip";
  const length = body !== undefined && { "content-length": Buffer.byteLength(body) };
  const options = { method, headers: { ...headers, ...length, "accept-encoding": encoding } };
  return new Promise((resolve, reject) => {
    const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, resolve);
    const timeout = setTimeout(() => request.destroy(new Error("GitHub did not answer in time")), CALL_TIMEOUT_MS);
    request
      .on("error", reject)
      .on("close", () => clearTimeout(timeout))
      .end(body);
  });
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
