import type { Generated } from "kysely";
import type { Operation } from "../core/operation.ts";

/**
 * - `started`: about to be sent, or sent with no answer yet.
 * - `written`: the cloud accepted it.
 * - `confirmed`: a later read showed it.
 */
export type WriteState = "started" | "written" | "confirmed" | "failed";

/** Times are milliseconds since 1970. Structured values are JSON text, which both databases keep byte for byte. */
export interface Tables {
  migrations: { name: string; applied_at: number };
  deliveries: { id: string; received_at: number };
  jobs: {
    id: Generated<number>;
    kind: string;
    payload: string;
    lane: string | null;
    dedupe: string | null;
    state: "waiting" | "running" | "done" | "failed";
    attempts: number;
    max_attempts: number;
    /** When a waiting job may start, when a running job's lease lapses, or when a job ended. */
    due_at: number;
    holder: string | null;
  };
  schedules: { name: string; fired_at: number };
  leases: { identity: string; holder: string; expires_at: number };
  journal: {
    id: Generated<number>;
    run: string;
    repository: string;
    commit_sha: string;
    pull_request: number | null;
    actor: string;
    project: string;
    operation: string;
    action: Operation["action"];
    slot: string;
    summary: string;
    value_before: string | null;
    value_after: string | null;
    state: WriteState;
    updated_at: number;
  };
  applied_projects: { repository: string; project: string; commit_sha: string; settings: string };
  declarations: { repository: string; commit_sha: string; slots: string };
}
