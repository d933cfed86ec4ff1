/** Long enough for an archive. */
const CALL_TIMEOUT_MS = 120_000;
const ARCHIVE_TYPES = /gzip|octet-stream/;
/** Asks for a blob's bytes, whatever `content-type` GitHub then gives them. */
export const RAW_MEDIA_TYPE = "application/vnd.github.raw+json";

/**
 * A `fetch` for Octokit that rejects when an answer is cut short, which Octokit then reports as a failed connection.
 * Left to itself, it returns status 200 with an empty string, or half of the JSON, as the data. An archive stays a
 * stream, and its reader fails if it ends early.
 */
export const fetchWhole: typeof fetch = async (url, init) => {
  const response = await fetch(url, { ...init, signal: AbortSignal.timeout(CALL_TIMEOUT_MS) });
  if (new Headers(init?.headers).get("accept") === RAW_MEDIA_TYPE) {
    // This fails on a dropped connection. The caller finds any other damage by the blob's hash.
    await response.clone().arrayBuffer();
    return response;
  }
  if (ARCHIVE_TYPES.test(response.headers.get("content-type") ?? "")) return response;
  const text = await response.clone().text();
  if ((response.status === 200 || response.status === 201) && !isJson(text)) {
    throw new Error("GitHub's answer was cut short, or is not JSON");
  }
  return response;
};

/** The parser's own error quotes the text, which can hold a token. */
function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
