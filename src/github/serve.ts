import { LRUCache } from "lru-cache";
import type { DestinationStream } from "pino";
import { lagDelayFor } from "../services/connection/pacing.ts";
import { openStore, storeOptionsFrom } from "../store/store.ts";
import type { Worker } from "../store/worker.ts";
import type { App } from "./app.ts";
import { createApp, type GitHub } from "./client.ts";
import { contentCaches } from "./contents/contents.ts";
import { Pool } from "./planning/pool.ts";
import { ReadAhead } from "./planning/read-ahead.ts";
import { listen } from "./server/http.ts";
import { startIntake } from "./server/intake-thread.ts";
import { startJobWorker } from "./server/job-worker.ts";
import { createLog } from "./server/log.ts";
import { createMetrics, metricsListener } from "./server/metrics.ts";
import { appCredentials, loadOperatorConfig, serverSettings } from "./settings.ts";

export interface Server {
  readonly port: number;
  readonly metricsPort?: number;
  /** Takes no more webhooks, lets the jobs under way finish for a while, and hands the rest back to the store. */
  stop(): Promise<void>;
}

const CACHED_CLIENTS = 1000;

/** Runs the App. Rejects with a `UserError`, leaving nothing running, when its settings will not do. */
export async function serve(env: NodeJS.ProcessEnv, logTo?: DestinationStream): Promise<Server> {
  const credentials = appCredentials(env);
  const settings = serverSettings(env);
  const storeOptions = storeOptionsFrom(env);
  const operator = await loadOperatorConfig(settings.LATCHKEY_CONFIG);
  const log = createLog(settings.LOG_LEVEL, logTo);
  const retryMs = settings.LATCHKEY_RETRY_MS;
  const settleMs = settings.LATCHKEY_SETTLE_SECONDS * 1000;

  /** Undone last to first. */
  const started: (() => Promise<unknown>)[] = [];
  const stop = async () => {
    for (const undo of started.splice(0).reverse()) await undo();
  };
  try {
    const store = await openStore({
      ...storeOptions,
      onError: (err) => log.warn({ err }, "A connection was lost"),
    });
    started.push(() => store.close());
    await store.checkWritable();
    const budget = { seconds: settings.LATCHKEY_PLAN_SECONDS, megabytes: settings.LATCHKEY_PLAN_MEMORY_MB };
    const pool = new Pool(settings.LATCHKEY_WORKERS, budget);
    started.push(() => pool.stop());

    const metrics = createMetrics(store);
    const onAnswer = (status: number) => metrics.gitHubCalls.inc({ status });
    const probot = await createApp(credentials, {
      log,
      retryMs,
      spaceWrites: settings.LATCHKEY_WRITE_SPACING,
      onAnswer,
    }).ready();
    const clients = new LRUCache<number, GitHub>({ max: CACHED_CLIENTS, fetchMethod: (id) => probot.auth(id) });
    const app: App = {
      id: credentials.appId,
      store,
      operator,
      pool,
      metrics,
      retryMs,
      settleMs,
      watchMs: settings.LATCHKEY_WATCH_SECONDS * 1000,
      pacing: { retryDelayMs: retryMs / 5, lagDelayMs: lagDelayFor(settleMs) },
      caches: contentCaches(settings.LATCHKEY_CACHE_MB),
      readAhead: new ReadAhead(),
      ownIdentities: new Map(),
      client: (installation = 0) => clients.forceFetch(installation),
    };

    // The ports open before any job starts, so that redeliveries find them.
    const { HOST: host, PORT: port, METRICS_HOST, METRICS_PORT } = settings;
    const { appId, secret } = credentials;
    const hooks = await startIntake(app, { host, port, appId, secret, store: storeOptions }, log);
    let worker: Worker | undefined;
    // Side by side, so that a slow request does not use up the time that jobs have to finish.
    started.push(() =>
      Promise.all([hooks.close(), worker?.stop(settings.LATCHKEY_STOP_SECONDS * 1000, () => pool.stop())]),
    );
    const scraped =
      METRICS_PORT === undefined ? undefined : await listen(METRICS_HOST, METRICS_PORT, metricsListener(metrics));
    if (scraped) {
      metrics.watchProcess();
      started.push(scraped.close);
    }
    worker = await startJobWorker(app, log);

    log.info({ host, port: hooks.port, metricsPort: scraped?.port }, "Listening");
    if (!settings.LATCHKEY_CONFIG) log.warn("LATCHKEY_CONFIG is not set, so every plan is offline");
    return { port: hooks.port, metricsPort: scraped?.port, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
