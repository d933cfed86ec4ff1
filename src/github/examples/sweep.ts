import { cloudsOf } from "../../examples/run.ts";
import { idsOf } from "../../examples/sandbox.ts";
import { recoverRuns, sweepExpired } from "../../examples/sweep.ts";
import { connect } from "../../services/connection/connect.ts";
import type { Schedule } from "../../store/jobs.ts";
import type { App, JobContext } from "../app.ts";
import { accessTo, sandboxesOf } from "./sandboxes.ts";

/** In multiples of `retryMs`. */
const PERIOD = 1800;

export function sweepSchedules({ operator, retryMs }: App): Schedule[] {
  const { aws, google } = sandboxesOf(operator);
  const job = { kind: "sweep", lane: "sweep", dedupe: "sweep", maxAttempts: 1 };
  return aws.length + google.length > 0 ? [{ name: "sweep", everyMs: PERIOD * retryMs, job }] : [];
}

/** Removes what example runs could not, in every sandbox. */
export async function sweepSandboxes({ app: { store, operator, pacing }, log }: JobContext): Promise<void> {
  const sandboxes = sandboxesOf(operator);
  const clouds = cloudsOf(connect({ ...accessTo(sandboxes), session: "latchkey-sweep", ...pacing }));
  const each = [...sandboxes.aws.map((aws) => ({ aws })), ...sandboxes.google.map((google) => ({ google }))];
  const recorded = await recoverRuns({ store, clouds, ids: each.flatMap(idsOf) });
  const leftovers = [...recorded.leftovers, ...(await sweepExpired(clouds, each, await store.now()))];
  if (leftovers.length > 0) log.warn({ leftovers }, "Example runs have left something behind");
}
