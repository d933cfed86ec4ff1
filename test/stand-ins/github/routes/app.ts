import { randomUUID } from "node:crypto";
import { APP, BOT, INSTALLATION_ID, user } from "../records.ts";
import type { State } from "../state.ts";
import { type Endpoint, found, paged } from "./route.ts";

function installation({ permissions, events }: State) {
  return { id: INSTALLATION_ID, app_id: APP.id, account: { login: "acme" }, permissions, events, suspended_at: null };
}

export const APP_ENDPOINTS: Endpoint[] = [
  ["GET /app", "app", ({ state: { permissions, events } }) => ({ body: { ...APP, permissions, events } })],
  ["GET /app/installations", "app", (context) => paged(context, [installation(context.state)])],
  ["GET /repos/{owner}/{repo}/installation", "app", ({ state }) => ({ body: installation(state) })],
  [
    "POST /app/installations/{id}/access_tokens",
    "app",
    ({ state, params }) => {
      found(Number(params.id) === INSTALLATION_ID);
      const token = `ghs_${randomUUID()}`;
      state.tokens.set(token, BOT);
      const expires_at = new Date(Date.now() + 3_600_000).toISOString();
      return { status: 201, body: { token, expires_at, permissions: state.permissions } };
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
          })),
        ).replace(/"big:(\d+)"/g, "$1"),
      );
      return { headers: { ...headers, "content-type": "application/json" }, body };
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
    (context) =>
      paged(context, context.state.repositories, (page) => ({
        total_count: context.state.repositories.length,
        repositories: page.map((repository) => repository.asRepository()),
      })),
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
    "GET /orgs/{org}/teams/{team}/memberships/{login}",
    "members:read",
    ({ state, params }) => {
      found(state.teams.get(`${params.org}/${params.team}`)?.includes(params.login));
      return { body: { state: "active", role: "member" } };
    },
  ],
];
