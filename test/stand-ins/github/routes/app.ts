import { randomUUID } from "node:crypto";
import { now } from "../git.ts";
import { APP, BOT, user } from "../records.ts";
import type { State } from "../state.ts";
import { type Endpoint, found, paged, Refusal } from "./route.ts";

function installation({ permissions, events, installations }: State, id: number) {
  const suspended_at = found(installations.get(id)).suspended ? now() : null;
  return { id, app_id: APP.id, account: { login: "acme" }, permissions, events, suspended_at };
}

export const APP_ENDPOINTS: Endpoint[] = [
  ["GET /app", "app", ({ state: { permissions, events } }) => ({ body: { ...APP, permissions, events } })],
  [
    "GET /app/installations",
    "app",
    (context) =>
      paged(
        context,
        [...context.state.installations.keys()].map((id) => installation(context.state, id)),
      ),
  ],
  [
    "GET /repos/{owner}/{repo}/installation",
    "app",
    ({ state, repository }) => ({ body: installation(state, repository.installation) }),
  ],
  [
    "POST /app/installations/{id}/access_tokens",
    "app",
    ({ state, params }) => {
      const { id, suspended_at } = installation(state, Number(params.id));
      if (suspended_at) throw new Refusal(403, "This installation has been suspended");
      const token = `ghs_${randomUUID()}`;
      state.tokens.set(token, { login: BOT, installation: id });
      const expires_at = new Date(Date.now() + 3_600_000).toISOString();
      return { status: 201, body: { token, expires_at, permissions: state.permissions } };
    },
  ],
  [
    "GET /app/hook/config",
    "app",
    ({ state: { webhooks } }) => {
      const [url = "https://latchkey.example/api/github/webhooks"] = webhooks.urls;
      return { body: { url, content_type: "json", insecure_ssl: "0", secret: "********" } };
    },
  ],
  [
    "GET /app/hook/deliveries",
    "app",
    (context) => {
      const { headers, body } = paged(context, context.state.webhooks.attempts.toReversed(), (page) =>
        JSON.stringify(
          page.map(({ id, delivery: { guid, event, action }, status, at, redelivery }) => ({
            id: `big:${id}`,
            guid,
            event,
            action,
            redelivery,
            delivered_at: at,
            status_code: status,
            status: { 0: "failed to connect to host", 200: "OK" }[status] ?? `Invalid HTTP Response: ${status}`,
          })),
        ).replace(/"big:(\d+)"/g, "$1"),
      );
      return { headers: { ...headers, "content-type": "application/json" }, body };
    },
  ],
  [
    "GET /app/hook/deliveries/{id}",
    "app",
    ({ state: { webhooks }, params }) => {
      const { url, status, answer } = found(webhooks.attempts.find(({ id }) => String(id) === params.id));
      return { body: { url, status_code: status, response: { headers: null, payload: answer } } };
    },
  ],
  [
    "POST /app/hook/deliveries/{id}/attempts",
    "app",
    ({ state: { webhooks }, params }) => {
      webhooks.queue(found(webhooks.attempts.find(({ id }) => String(id) === params.id)).delivery);
      return { status: 202, body: {} };
    },
  ],
  [
    "POST /app-manifests/{code}/conversions",
    "none",
    ({ state, params }) => {
      found(params.code === "granted");
      const html_url = `https://github.example/apps/${APP.slug}`;
      return { status: 201, body: { ...APP, html_url, pem: state.privateKey, webhook_secret: state.webhooks.secret } };
    },
  ],
  [
    "GET /installation/repositories",
    "metadata:read",
    (context) => {
      const own = context.state.repositories.filter(({ installation }) => installation === context.installation);
      return paged(context, own, (page) => ({
        total_count: own.length,
        repositories: page.map((repository) => repository.asRepository()),
      }));
    },
  ],
  ["GET /repos/{owner}/{repo}", "metadata:read", ({ repository }) => ({ body: repository.asRepository() })],
  [
    "GET /repos/{owner}/{repo}/collaborators/{login}/permission",
    "metadata:read",
    ({ repository, params }) => {
      const role = repository.permissions.get(params.login) ?? "none";
      const permission = { maintain: "write", triage: "read" }[role] ?? role;
      return { body: { permission, role_name: role, user: user(params.login) } };
    },
  ],
  [
    "GET /orgs/{org}/teams",
    "members:read",
    (context) => {
      const teams = [...context.state.teams.keys()].map((name) => name.split("/"));
      return paged(
        context,
        teams.filter(([org]) => org === context.params.org).map(([, slug]) => ({ slug })),
      );
    },
  ],
  [
    "GET /orgs/{org}/teams/{team}/members",
    "members:read",
    (context) =>
      paged(context, found(context.state.teams.get(`${context.params.org}/${context.params.team}`)).map(user)),
  ],
  [
    "GET /orgs/{org}/teams/{team}/memberships/{login}",
    "members:read",
    ({ state, params }) => {
      found(state.teams.get(`${params.org}/${params.team}`)?.includes(params.login));
      return { body: { state: "active", role: "member" } };
    },
  ],
];
