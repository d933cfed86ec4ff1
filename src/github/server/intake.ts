// The thread that serves the public port: the webhook and a health check, and nothing else. Node accepts one connection
// in each turn of an event loop, jobs make the main thread's turns long, and GitHub waits only ten seconds for an answer.
// So webhooks get a loop and a connection to the store of their own. What this file imports is loaded a second time.
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { parentPort } from "node:worker_threads";
import { createNodeMiddleware, Webhooks } from "@octokit/webhooks";
import { messageOf } from "../../core/text.ts";
import { openStore, type Store, type StoreOptions } from "../../store/store.ts";
import { createRpc } from "../planning/rpc.ts";
import { jobsFor } from "./events.ts";
import { listen, WEBHOOK_PATH } from "./http.ts";
import type { MainMethods, Receipt } from "./intake-thread.ts";

export interface IntakeOptions {
  readonly host: string;
  readonly port: number;
  readonly appId: number;
  readonly secret: string;
  readonly store: Omit<StoreOptions, "onError">;
}

/** GitHub sends nothing larger. */
const MAX_PAYLOAD_BYTES = 25 * 2 ** 20;

if (!parentPort) throw new Error("This module runs only in a worker thread");

let close = async () => {};

const methods = {
  /** Resolves with the port. */
  async start(options: IntakeOptions): Promise<number> {
    const store = await openStore(options.store);
    close = store.close;
    // This also compiles what storing a delivery runs, which the first webhooks would otherwise wait for.
    await store.checkWritable();
    const listener = await listen(options.host, options.port, publicListener(store, options));
    close = () => listener.close().then(store.close);
    return listener.port;
  },

  stop: () => close(),
};

export type IntakeMethods = typeof methods;

const callMain = createRpc<MainMethods>(parentPort, methods);

const receipts: Receipt[] = [];

/** The deliveries of one commit cross as one message. */
function report(receipt: Receipt): void {
  if (receipts.push(receipt) === 1) queueMicrotask(() => void callMain("received", receipts.splice(0)));
}

function publicListener({ deliveries }: Store, { appId, secret }: IntakeOptions): RequestListener {
  const webhooks = new Webhooks({ secret });
  // The middleware checks the signature, and answers 200 once this has returned, so a 200 means stored. After 9 seconds
  // it answers 202 instead, which `recoverDeliveries` takes for no answer.
  webhooks.onAny(async ({ id, name, payload }) => {
    const jobs = jobsFor(name, payload, appId).map((job) => ({
      ...job,
      payload: { ...(job.payload as object), delivery: id },
    }));
    const outcome = jobs.length === 0 ? "ignored" : (await deliveries.accept(id, ...jobs)) ? "stored" : "duplicate";
    report({ delivery: id, event: name, outcome });
  });
  // Only the message crosses, since the error holds the payload and its signature.
  const error = (cause: unknown) => void callMain("refused", messageOf(cause));
  const log = { debug() {}, info() {}, warn() {}, error };
  const webhook = createNodeMiddleware(webhooks, { path: WEBHOOK_PATH, log });

  return (request, response) => {
    if (request.method === "POST" && request.url === WEBHOOK_PATH) {
      capLength(request, response);
      webhook(request, response).catch(() => response.destroy());
    } else if (request.url === "/healthz") {
      // The main thread answers, so that a server whose jobs are stuck does not pass.
      void callMain("isHealthy").then((ok) =>
        ok ? response.end("ok\n") : response.writeHead(503).end("The store cannot be written\n"),
      );
    } else response.writeHead(404).end();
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
