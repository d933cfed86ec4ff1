import { randomUUID } from "node:crypto";
import { appendFile, chmod, readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { resolve } from "node:path";
import { ProbotOctokit } from "probot";
import { UserError } from "../core/errors.ts";
import { code, messageOf, parseUrl } from "../core/text.ts";
import { fetchWhole } from "./fetch.ts";
import { appManifest } from "./manifest.ts";
import { listen, WEBHOOK_PATH } from "./server/http.ts";
import { gitHubUrls } from "./settings.ts";

export interface SetupOptions {
  /** Where GitHub will reach `latchkey serve`. With no path, the webhook's is added. */
  readonly webhookUrl: string;
  /** The App's owner; by default, whoever is signed in. */
  readonly organization?: string;
  readonly port?: number;
  /** Where the credentials go. */
  readonly envFile?: string;
}

const LOOPBACK = "127.0.0.1";

/**
 * Registers the App by GitHub's manifest flow. `url` is for the user's browser, and `done` resolves with the page that
 * installs the App. Probot's own set-up page is not used: it reads app.yml from the working directory, opens a channel
 * on smee.io, and takes credentials from any page that can reach its port.
 */
export async function setup(
  options: SetupOptions,
  env: NodeJS.ProcessEnv,
): Promise<{ url: string; done: Promise<string> }> {
  const { organization, port = 0 } = options;
  const envFile = resolve(options.envFile ?? ".env");
  const hook = webhookOf(options.webhookUrl);
  const { web, api } = gitHubUrls(env);
  await prepare(envFile);
  const state = randomUUID();
  const owner = organization ? `/organizations/${encodeURIComponent(organization)}` : "";
  let finish: (result: Promise<string>) => void = () => {};
  const done = new Promise<string>((settle) => {
    finish = settle;
  });

  const listener = await listen(LOOPBACK, port, (request: IncomingMessage, response: ServerResponse) => {
    const origin = `http://${LOOPBACK}:${listener.port}`;
    const { pathname, searchParams } = parseUrl(request.url ?? "", origin) ?? new URL(origin);
    if (searchParams.get("state") !== state) return void response.writeHead(404).end();
    if (pathname === "/") {
      const manifest = {
        url: hook.origin,
        ...appManifest(),
        hook_attributes: { url: hook.href },
        redirect_url: `${origin}/done`,
      };
      const page = formOf(`${web}${owner}/settings/apps/new?state=${state}`, JSON.stringify(manifest));
      return void response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
    }
    const registered = register(api, searchParams.get("code") ?? "", envFile);
    const answered = registered.then(
      (location) => response.writeHead(302, { location }).end(),
      () => response.writeHead(500).end("Registering the App failed. The terminal says why.\n"),
    );
    finish(answered.then(listener.close).then(() => registered));
  });
  return { url: `http://${LOOPBACK}:${listener.port}/?state=${state}`, done };
}

function webhookOf(typed: string): URL {
  const url = parseUrl(typed);
  if (!url || !/^https?:$/.test(url.protocol)) throw new UserError(`${code(typed)} is not a web address`);
  return url.pathname === "/" ? new URL(WEBHOOK_PATH, url) : url;
}

/** GitHub hands the key over once, so the file is known to be writable first, and never holds a second App's. */
async function prepare(envFile: string): Promise<void> {
  const text = await appendFile(envFile, "", { mode: 0o600 })
    .then(() => chmod(envFile, 0o600))
    .then(() => readFile(envFile, "utf8"))
    .catch((error: unknown) => {
      throw new UserError(`Cannot write ${code(envFile)}: ${messageOf(error)}`);
    });
  if (/^(export )?APP_ID=\S/m.test(text))
    throw new UserError(`${code(envFile)} already holds an App. Move it away first.`);
}

async function register(baseUrl: string, granted: string, envFile: string): Promise<string> {
  const github = new ProbotOctokit({ baseUrl, retry: { enabled: false }, request: { fetch: fetchWhole } });
  const { data } = await github.rest.apps.createFromManifest({ code: granted }).catch((error: unknown) => {
    throw new UserError(`GitHub did not hand over the App's credentials: ${messageOf(error)}`);
  });
  // In base64 the key is one line, which every reader of such files takes.
  const key = Buffer.from(data.pem).toString("base64");
  await appendFile(envFile, `\nAPP_ID=${data.id}\nWEBHOOK_SECRET=${data.webhook_secret}\nPRIVATE_KEY=${key}\n`);
  return `${data.html_url}/installations/new`;
}

function formOf(action: string, manifest: string): string {
  const quoted = (text: string) => `"${text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
  return `<!doctype html><title>Latchkey</title><h1>Register Latchkey</h1>
<p>GitHub will ask for the App's name. The App is private to its owner.</p>
<form method="post" action=${quoted(action)}><input type="hidden" name="manifest" value=${quoted(manifest)}>
<button>Continue on GitHub</button></form>`;
}
