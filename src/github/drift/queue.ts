import type { NewJob, Schedule } from "../../store/jobs.ts";
import type { App, JobContext } from "../app.ts";
import type { ListedRepository } from "../binding.ts";
import { boundRepositories } from "../binding.ts";

export interface DriftPayload {
  /** owner/name */
  readonly name: string;
  /** Absent from jobs that version 0.1.0 stored. */
  readonly id?: number;
}

/** A repository's drift issue is written in this lane alone. */
export function driftJob({ id, name }: ListedRepository): NewJob {
  const lane = `drift:${id}`;
  return { kind: "drift", payload: { id, name }, lane, dedupe: lane };
}

const HOUR = 3_600_000;

export function driftSchedules({ operator: { driftEveryHours } }: App): Schedule[] {
  const job = { kind: "drift-round", dedupe: "drift-round" };
  return driftEveryHours > 0 ? [{ name: "drift", everyMs: Math.ceil(driftEveryHours * HOUR), job }] : [];
}

/** Each bound repository gets a job of its own, so that one that fails holds up no other. */
export async function startDriftRound({ app: { operator, store } }: JobContext): Promise<void> {
  for (const listed of boundRepositories(operator)) await store.jobs.add(driftJob(listed));
}
