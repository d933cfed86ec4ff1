import { UserError } from "../../../core/errors.ts";
import { code } from "../../../core/text.ts";

export interface DownloadOptions {
  /** The only hosts that are asked, also after a redirect. */
  readonly hosts: readonly string[];
  readonly fetch?: typeof fetch;
  /** For private modules on GitHub. What they fetch is cached under `scope`, and seen by no other. */
  readonly credentials?: { readonly scope: string; readonly githubToken: string };
}

export interface Download {
  readonly url: URL;
  readonly headers: Headers;
  readonly body: Buffer;
}

const MAX_DOWNLOAD_BYTES = 32 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 60_000;
/** GitHub serves archives from these, so allowing `github.com` allows them. */
const GITHUB_HOSTS = ["api.github.com", "codeload.github.com"];

/** `headers` go to the first host alone, since they may hold a token. */
export async function download(
  start: URL,
  options: DownloadOptions,
  headers: Readonly<Record<string, string>> = {},
): Promise<Download> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let url = start;
  try {
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      checkAllowed(url, options.hosts);
      const sent = url.host === start.host ? headers : {};
      const response = await (options.fetch ?? fetch)(url, { headers: sent, redirect: "manual", signal });
      if (response.ok) return { url, headers: response.headers, body: await readCapped(response) };
      await response.body?.cancel();
      const location = response.status < 400 && response.headers.get("location");
      if (!location) throw new UserError(`${code(url.host)} answered with status ${response.status}`);
      url = new URL(location, url);
    }
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${code(url.host)} could not be reached`);
  }
  throw new UserError(`${code(start.host)} redirected more than ${MAX_REDIRECTS} times`);
}

export function checkAllowed(url: URL, hosts: readonly string[]): void {
  const host = GITHUB_HOSTS.includes(url.host) ? "github.com" : url.host;
  if (url.protocol !== "https:") throw new UserError("modules are downloaded over HTTPS only");
  if (!hosts.some((allowed) => allowed.toLowerCase() === host))
    throw new UserError(`${code(url.host)} is not one of the operator's ${code("moduleHosts")}`);
}

async function readCapped(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_DOWNLOAD_BYTES) throw new UserError(`the download is larger than ${MAX_DOWNLOAD_BYTES >> 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
