import { createVerify, generateKeyPairSync, randomUUID } from "node:crypto";
import { type Request, type Route, serveLoopback } from "../http.ts";
import type { Edits } from "./git.ts";
import { ACTIONS_BOT, APP, BOT, repositoryId } from "./records.ts";
import { Repository, type RepositoryOptions } from "./repository.ts";
import { APP_ENDPOINTS } from "./routes/app.ts";
import { CHECK_ENDPOINTS } from "./routes/checks.ts";
import { CONTENT_ENDPOINTS } from "./routes/contents.ts";
import { CONVERSATION_ENDPOINTS } from "./routes/conversation.ts";
import { type Context, found, Refusal } from "./routes/route.ts";
import { newState, type State } from "./state.ts";

const ENDPOINTS = [...APP_ENDPOINTS, ...CONTENT_ENDPOINTS, ...CONVERSATION_ENDPOINTS, ...CHECK_ENDPOINTS].map(
  ([route, needs, handle]) => {
    const pattern = route.replace(" ", " /api/v3").replace(/\{(\w+)\}/g, "(?<$1>[^/]+)");
    return { name: route.replace("/repos/{owner}/{repo}/", ""), pattern: new RegExp(`^${pattern}$`), needs, handle };
  },
);

const PRIVATE_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs1", format: "pem" })
  .toString();

function isAppToken(token: string) {
  const [header, claims, signature] = token.split(".");
  if (!signature || !createVerify("sha256").update(`${header}.${claims}`).verify(PRIVATE_KEY, signature, "base64url")) {
    return false;
  }
  const { iss, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  return Number(iss) === APP.id && exp * 1000 > Date.now();
}

function authorise(state: State, { headers }: Request, needs: string) {
  const token = headers.authorization?.split(" ")[1] ?? "";
  if (needs === "none" || (needs === "app" && isAppToken(token))) return { login: BOT };
  const holder = needs === "app" ? undefined : state.tokens.get(token);
  if (!holder) throw new Refusal(401, "Bad credentials");
  const [permission, level] = needs.split(":");
  if (![level, "write"].includes(state.permissions[permission])) {
    throw new Refusal(403, "Resource not accessible by integration");
  }
  return holder;
}

/** Any installation can read a public repository, and sees no private one but its own. */
function checkReach({ installation, repository }: Context, method: string) {
  if (installation === undefined || installation === repository.installation) return;
  found(repository.visibility === "public");
  if (method !== "GET") throw new Refusal(403, "Resource not accessible by integration");
}

/** A former name leads to its repository until another takes it. */
function redirect({ repositories }: State, { method, url }: Request, named: string) {
  const moved = repositories.find(({ formerNames }) => formerNames.includes(named));
  if (!moved || repositories.some(({ fullName }) => fullName.toLowerCase() === named)) return undefined;
  const location = url.href.replace(/\/repos\/[^/]+\/[^/?]+/, `/repos/${moved.fullName}`);
  return { status: method === "GET" ? 301 : 307, headers: { location }, body: { message: "Moved Permanently" } };
}

function route(state: State, request: Request): Route {
  const line = `${request.method} ${request.url.pathname}`;
  const endpoint = ENDPOINTS.find(({ pattern }) => pattern.test(line));
  if (!endpoint) throw new Error(`The GitHub stand-in has no ${line}`);
  const parts = Object.entries(endpoint.pattern.exec(line)?.groups ?? {});
  const params = {
    ...Object.fromEntries(request.url.searchParams),
    ...Object.fromEntries(parts.map(([name, part]) => [name, decodeURIComponent(part)])),
  };
  const run = async () => {
    try {
      const named = `${params.owner}/${params.repo}`.toLowerCase();
      const context: Context = {
        state,
        params,
        url: request.url,
        accept: request.headers.accept ?? "",
        ...authorise(state, request, endpoint.needs),
        body: JSON.parse(request.body || "{}"),
        get repository() {
          return found(state.repositories.find(({ fullName }) => fullName.toLowerCase() === named));
        },
      };
      const redirection = redirect(state, request, named);
      if (redirection) return redirection;
      if (params.repo) checkReach(context, request.method);
      return await endpoint.handle(context);
    } catch (error) {
      if (error instanceof Refusal) return { status: error.status, body: { message: error.message } };
      throw error;
    }
  };
  return { name: endpoint.name, write: request.method !== "GET", run };
}

/**
 * GitHub on a loopback port, addressed as an Enterprise Server is. Calls are named by route, without the repository:
 * `POST check-runs`, `GET pulls/{number}`.
 */
export async function startGitHub() {
  const state = newState(PRIVATE_KEY);
  const server = await serveLoopback((request) => route(state, request));
  return {
    ...server,
    ...state,

    /** What `latchkey serve` needs to run as the App. */
    env: {
      APP_ID: String(APP.id),
      PRIVATE_KEY,
      WEBHOOK_SECRET: state.webhooks.secret,
      GHE_PROTOCOL: "http",
      GHE_HOST: new URL(server.url).host,
    },

    createRepository(fullName: string, files: Edits, options: RepositoryOptions = {}) {
      const first = repositoryId(fullName);
      const id = state.repositories.some((other) => other.id === first) ? undefined : first;
      const repository = new Repository(state.webhooks, fullName, files, { id, ...options });
      state.repositories.push(repository);
      return repository;
    },

    /** The token of a GitHub Actions job. */
    jobToken() {
      const token = `ghs_${randomUUID()}`;
      state.tokens.set(token, { login: ACTIONS_BOT });
      return token;
    },
  };
}

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;
