import type { Logger } from "pino";
import type { OperatorConfig } from "../config/operator.ts";
import type { Pacing } from "../services/connection/pacing.ts";
import type { Store } from "../store/store.ts";
import type { RunningJob } from "../store/worker.ts";
import type { GitHub } from "./client.ts";
import type { ContentCaches } from "./contents/contents.ts";
import type { Pool } from "./planning/pool.ts";
import type { ReadAhead } from "./planning/read-ahead.ts";
import type { Metrics } from "./server/metrics.ts";

/** What one running server shares between its jobs. */
export interface App {
  readonly id: number;
  readonly store: Store;
  readonly operator: OperatorConfig;
  readonly pool: Pool;
  readonly caches: ContentCaches;
  readonly readAhead: ReadAhead;
  readonly metrics: Metrics;
  /** Who the server's own cloud credentials are, by account or project, once that has been asked. */
  readonly ownIdentities: Map<string, string | undefined>;
  /** The first wait before a retry. No wait that a result depends on is derived from it. */
  readonly retryMs: number;
  /** How long a cloud or GitHub may take to show a write. */
  readonly settleMs: number;
  /** How long cleanup watches for the owner's tool to put back what was removed. */
  readonly watchMs: number;
  /** For every connection to a cloud. */
  readonly pacing: Pacing;
  /** Without an installation, the client is the App itself. */
  client(installation?: number): Promise<GitHub>;
}

/** One attempt at one job. */
export interface JobContext {
  readonly app: App;
  readonly job: RunningJob;
  /** Its lines carry the job's id, and that of the delivery that caused it. */
  readonly log: Logger;
}
