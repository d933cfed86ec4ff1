import { code, parseUrl } from "../../core/text.ts";
import type { GitHub } from "../client.ts";
import { WEBHOOK_PATH } from "../server/http.ts";
import type { Diagnosis } from "./index.ts";

interface HookConfig {
  readonly url?: string;
  readonly content_type?: string;
  readonly secret?: string;
}

interface Attempt {
  readonly status: string;
  readonly status_code: number;
  readonly delivered_at: string;
}

/** What only the read of one delivery tells. GitHub may leave out either. */
interface Details {
  readonly url?: string;
  readonly response?: { readonly payload: string | null };
}

const RECENT = 30;
/** The bodies of the server's 200 and 202. */
const OWN_ANSWERS = ["ok", "still processing"];
const RETRY = "Then press Redeliver under Advanced in the App's settings, and run this again.";
const REMEDIES: Readonly<Record<number, string>> = {
  400: "The server answers so to a wrong signature. Give the App and `WEBHOOK_SECRET` the same secret.",
  404: `The server takes webhooks only at ${code(WEBHOOK_PATH)}. Check what the proxy passes on.`,
  500: "The server could not store it. Its log says why.",
};

/** Whether GitHub's webhooks get through. `github` is signed in as the App. */
export async function checkWebhook(github: GitHub): Promise<Omit<Diagnosis, "name">> {
  const { data: config } = await github.rest.apps.getWebhookConfigForApp();
  const { data: attempts } = await github.rest.apps.listWebhookDeliveries({ per_page: RECENT });
  const [latest] = attempts;
  const details = latest && (await github.rest.apps.getWebhookDelivery({ delivery_id: latest.id })).data;
  return diagnoseWebhook(config, attempts, details);
}

/**
 * `attempts` is newest first, and `details` are of the newest. GitHub never shows the secret, so only a delivery tells
 * whether it is the server's.
 */
export function diagnoseWebhook(
  { url = "", content_type, secret }: HookConfig,
  attempts: readonly Attempt[],
  details: Details = {},
): Omit<Diagnosis, "name"> {
  const failed = (detail: string) => ({ ok: false, detail });
  const address = parseUrl(url);
  if (!address) return failed("The App has no webhook URL. Set one in its settings.");
  if (!secret) return failed("The App has no webhook secret. Set it to `WEBHOOK_SECRET` in its settings.");
  if (content_type !== "json") return failed("Its content type is not `json`. `PATCH /app/hook/config` sets that.");

  const shown = code(placeOf(address));
  const isTaken = ({ status_code }: Attempt) => status_code === 200 || status_code === 202;
  // A delivery to a former address says nothing of this one.
  const sentTo = parseUrl(details.url ?? url) ?? address;
  const latest = placeOf(sentTo) === placeOf(address) ? attempts[0] : undefined;
  // A proxy may rewrite the path, which only a delivery can show. The health check answers 200 to anything.
  const isRewritten = latest !== undefined && isTaken(latest) && address.pathname !== "/healthz";
  if (address.pathname + address.search !== WEBHOOK_PATH && !isRewritten) {
    return failed(`GitHub sends to ${shown}. Set the App's webhook URL to ${code(address.origin + WEBHOOK_PATH)}.`);
  }
  if (!latest) return { ok: true, detail: `${shown} has had no delivery lately, so it and the secret are untested.` };
  if (!isTaken(latest)) {
    const remedy = REMEDIES[latest.status_code] ?? "Start `latchkey serve`, and check that GitHub can reach it there.";
    return failed(
      `The last delivery to ${shown}, at ${latest.delivered_at}, failed: ${code(latest.status)}.\n${remedy}\n${RETRY}`,
    );
  }
  const answer = details.response?.payload?.trim();
  if (answer && !OWN_ANSWERS.includes(answer)) {
    return failed(`Something other than Latchkey answers at ${shown}. Check what the proxy passes on.\n${RETRY}`);
  }
  return {
    ok: true,
    detail: `${shown} took the latest delivery, and ${attempts.filter(isTaken).length} of the last ${attempts.length}.`,
  };
}

/** The rest of an address can hold a password. */
const placeOf = ({ origin, pathname }: URL) => origin + pathname;
