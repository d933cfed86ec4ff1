import type { NewJob } from "../../store/jobs.ts";
import type { ListedRepository } from "../binding.ts";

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
