import type { Slot } from "../../access/entry.ts";
import { findDrift } from "../../apply/drift/find.ts";
import { prepareExample } from "../../apply/examples/prepare.ts";
import { declaredEntries } from "../../manifests/claims.ts";
import { readProjects } from "../../manifests/read.ts";
import type { Reading, ReadOptions } from "../../manifests/reading.ts";
import { declaredTwins, unreadTwinFinder } from "../../plan/operations/unread-twins.ts";
import { planChange } from "../../plan/plan-change.ts";
import { planReadings } from "../../plan/plan-readings.ts";
import type { PlanOptions } from "../../plan/request.ts";
import type { Snapshot } from "../../source/snapshot.ts";

export type ReadRequest = ReadOptions & { readonly head: Snapshot };

/**
 * Everything that evaluates a repository's files, and so runs in a worker. Of a request, `base`, `head`, `cloud` and
 * `loadModule` are carried across; the rest, and the result, must be plain data.
 */
export const TASKS = {
  plan: planChange,
  drift: findDrift,
  example: prepareExample,

  readings: ({ before, after, ...options }: PlanOptions & Record<"before" | "after", readonly Reading[]>) =>
    planReadings(before, after, options),

  async declared({ head, ...options }: ReadRequest) {
    const readings = await readProjects(head, options);
    const gaps = readings.flatMap(({ gaps }) => gaps).filter(({ cause }) => cause === "unreadable");
    return {
      slots: declaredEntries(readings).map(({ kind, place, on, item }) => ({ kind, place, on, item })),
      unreadable: gaps.map(({ file, line }) => `${file}:${line}`),
    };
  },

  /** Which of these slots the repository may declare, and in what files. */
  async twins({ head, slots, ...options }: ReadRequest & { readonly slots: readonly Slot[] }) {
    const readings = await readProjects(head, options);
    return [...declaredTwins(readings, slots), ...(await unreadTwinFinder(head, readings, options)(slots))];
  },
};

export type Tasks = typeof TASKS;
