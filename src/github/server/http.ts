import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Logger } from "pino";
import type { Probot } from "probot";
import { UserError } from "../../core/errors.ts";
import { messageOf } from "../../core/text.ts";
import type { App } from "../app.ts";
import type { WebhookBackpressure } from "./backpressure.ts";
import { jobsFor } from "./events.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";
/** GitHub sends nothing larger. */
const MAX_PAYLOAD_BYTES = 25 * 2 ** 20;
const REQUEST_TIMEOUT_MS = 30_000;

export interface Listener {
  readonly port: number;
  close(): Promise<void>;
}

export async function listen(host: string, port: number, listener: RequestListener): Promise<Listener> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, listener).listen(port, host);
  await once(server, "listening").catch((error: unknown) => {
    throw new UserError(`Cannot listen on ${host}:${port}: ${messageOf(error)}`);
  });
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), "close");
      // A connection that is kept alive would otherwise outlast the request that it was busy with.
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      await closed.finally(() => clearInterval(sweep));
    },
  };
}

/** The public port: the webhook and a health check, and nothing else. */
export async function publicListener(
  app: App,
  probot: Probot,
  backpressure: WebhookBackpressure,
  log: Logger,
): Promise<RequestListener> {
  // Probot checks the signature, and answers once this has returned. So what is acknowledged is stored.
  probot.onAny(async ({ id, name, payload }) => {
    const jobs = jobsFor(name, payload, app.id).map((job) => ({
      ...job,
      payload: { ...(job.payload as object), delivery: id },
    }));
    const outcome =
      jobs.length === 0 ? "ignored" : (await app.store.deliveries.accept(id, ...jobs)) ? "stored" : "duplicate";
    if (outcome === "stored") backpressure.recordDelivery();
    app.metrics.deliveries.inc({ event: name, outcome });
    log[outcome === "ignored" ? "debug" : "info"]({ delivery: id, event: name, outcome }, "Received a webhook");
  });
  const webhook = await probot.getNodeMiddleware({ path: WEBHOOK_PATH });
  const isHealthy = healthCheck(app, log);

  return (request, response) => {
    if (request.method === "POST" && request.url === WEBHOOK_PATH) {
      capLength(request, response);
      Promise.resolve(webhook(request, response)).catch(() => response.destroy());
    } else if (request.url === "/healthz") {
      void isHealthy().then((ok) =>
        ok ? response.end("ok\n") : response.writeHead(503).end("The store cannot be written\n"),
      );
    } else response.writeHead(404).end();
  };
}

/** `/healthz` is public and each probe writes to the store, so a probe's result is reused for `retryMs`. */
function healthCheck({ store, retryMs }: App, log: Logger): () => Promise<boolean> {
  let answer: Promise<boolean> | undefined;
  const probe = async () => {
    try {
      await store.deliveries.probe();
      return true;
    } catch (err) {
      log.error({ err }, "The store cannot be written");
      return false;
    } finally {
      setTimeout(() => {
        answer = undefined;
      }, retryMs).unref();
    }
  };
  return () => {
    answer ??= probe();
    return answer;
  };
}

/** The signature can be checked only once the whole body is in memory, and anyone can send one. */
function capLength(request: IncomingMessage, response: ServerResponse): void {
  let bytes = 0;
  request.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MAX_PAYLOAD_BYTES) response.destroy();
  });
}

export function metricsListener({ metrics: { registry } }: App): RequestListener {
  return (request, response) => {
    if (request.url !== "/metrics") return void response.writeHead(404).end();
    registry.metrics().then(
      (text) => response.writeHead(200, { "content-type": registry.contentType }).end(text),
      () => response.writeHead(503).end(),
    );
  };
}
