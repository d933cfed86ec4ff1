import type { NewJob } from "../../store/jobs.ts";

export interface DriftPayload {
  /** owner/name */
  readonly name: string;
}

/** A repository's drift issue is written in this lane alone. */
export function driftJob(name: string): NewJob {
  const lane = `drift:${name.toLowerCase()}`;
  return { kind: "drift", payload: { name }, lane, dedupe: lane };
}
