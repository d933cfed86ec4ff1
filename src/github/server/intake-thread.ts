import { Worker } from "node:worker_threads";
import type { Logger } from "pino";
import type { App } from "../app.ts";
import { createRpc } from "../planning/rpc.ts";
import { WEBHOOK_INTAKE } from "../thread-entries.ts";
import type { Listener } from "./http.ts";
import type { IntakeMethods, IntakeOptions } from "./intake.ts";

export interface Receipt {
  readonly delivery: string;
  readonly event: string;
  readonly outcome: "stored" | "duplicate" | "ignored";
}

export type MainMethods = {
  received(receipts: readonly Receipt[]): Promise<void>;
  refused(reason: string): Promise<void>;
  isHealthy(): Promise<boolean>;
};

/** Opens the public port in a thread of its own. Nothing catches a crash of that thread, so it ends the process. */
export async function startIntake(app: App, options: IntakeOptions, log: Logger): Promise<Listener> {
  const thread = new Worker(WEBHOOK_INTAKE, { execArgv: [] });
  const call = createRpc<IntakeMethods>(thread, {
    async received(receipts) {
      if (receipts.some(({ outcome }) => outcome === "stored")) app.store.jobs.onAdded();
      for (const receipt of receipts) {
        const { event, outcome } = receipt;
        app.metrics.deliveries.inc({ event, outcome });
        log[outcome === "ignored" ? "debug" : "info"](receipt, "Received a webhook");
      }
    },
    refused: async (reason) => log.error({ reason }, "A webhook was not accepted"),
    isHealthy: healthCheck(app, log),
  } satisfies MainMethods);
  const close = async () => {
    await call("stop");
    await thread.terminate();
  };
  try {
    return { port: await call("start", options), close };
  } catch (error) {
    await close();
    throw error;
  }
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
