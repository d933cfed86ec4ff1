import { groupBy, unique } from "../core/collections.ts";
import { objectKey } from "../core/entry.ts";
import { UserError } from "../core/errors.ts";
import { regionalPlace, splitPlace } from "../core/places.ts";
import { objectSlot } from "../services/aws/iam/model.ts";
import { gather } from "../services/connection/requests.ts";
import type { Labelled, Labels } from "../services/connection/scaffolding.ts";
import { type ExampleRun, exampleRunsIn, type Inventory } from "../store/examples.ts";
import type { Store } from "../store/store.ts";
import { EXPIRY_TAG, RUN_ID, RUN_TAG, type Sandbox } from "./sandbox.ts";
import { type Clouds, tearDown } from "./teardown.ts";

/** Held for as long as a process runs the example. */
export const leaseOfRun = (runId: string) => `example:${runId}`;

interface Recovery {
  readonly store: Store;
  readonly clouds: Clouds;
  /** The accounts and Google projects that `clouds` reaches. Runs in others are left on record. */
  readonly ids: readonly string[];
  /** Whether the run's process is known to have ended, so that its lease need not be waited out. */
  readonly hasEnded?: (run: ExampleRun) => boolean;
  /** The id of the one run to look at. */
  readonly only?: string;
}

/** Cleans up after the recorded runs that nobody is running, and names what is left. `busy` are the ids of the others. */
export async function recoverRuns({ store, clouds, ids, hasEnded, only }: Recovery) {
  const runs = exampleRunsIn(store.database);
  const leftovers: string[] = [];
  const busy: string[] = [];
  for (const { id } of (await runs.all()).filter((run) => run.id === (only ?? run.id))) {
    const lease = await store.leases.acquire([leaseOfRun(id)]);
    try {
      // Until the lease was taken, its owner could still add to the record.
      const run = (await runs.all()).find((current) => current.id === id);
      if (!run || !placesOf(run.inventory).every((place) => ids.includes(place))) continue;
      if (!lease && !hasEnded?.(run)) {
        busy.push(id);
        continue;
      }
      const left = await tearDown(clouds, id, run.inventory);
      if (left.length === 0) await runs.forget(id);
      leftovers.push(...left);
    } finally {
      await lease?.release();
    }
  }
  return { leftovers, busy };
}

function placesOf({ objects, scaffolds }: Inventory): string[] {
  return [
    ...objects.map(({ place }) => place),
    ...scaffolds.map((scaffold) => (scaffold.type === "bucket" ? scaffold.project : splitPlace(scaffold).account)),
  ];
}

/** Deletes whatever carries an expiry that has passed, whether or not any store knows it, and names what is left. */
export async function sweepExpired(clouds: Clouds, sandboxes: readonly Sandbox[], nowMs: number): Promise<string[]> {
  const accounts = sandboxes.flatMap(({ aws }) => aws?.account ?? []);
  const expiredRun = (name: string, { [RUN_TAG]: runId = "", [EXPIRY_TAG]: expiry = "" }: Labels) => {
    const isDue = /^\d{10}$/.test(expiry) && Number(expiry) * 1000 < nowMs;
    // A tag that was copied to something else does not make that a run's.
    return isDue && RUN_ID.test(runId) && name.includes(runId) ? runId : undefined;
  };
  const objects = groupBy(await taggedObjects(clouds, accounts), ({ slot, tags }) => expiredRun(slot.on, tags));
  const scaffolds = groupBy(await labelledScaffolds(clouds, sandboxes), ({ scaffold, labels }) =>
    expiredRun(scaffold.name, labels),
  );
  const runIds = unique([...objects.keys(), ...scaffolds.keys()]).filter((runId) => runId !== undefined);
  if (runIds.length === 0) return [];

  // Groups take no tags, so a sweep never deletes one. It empties them, since a user or policy in use cannot be deleted.
  const groups = (await clouds.reader.observe(accounts.map((place) => ({ kind: "group", place, item: [] })))).entries;
  const leftovers: string[] = [];
  for (const runId of runIds) {
    const inventory = {
      objects: [
        ...(objects.get(runId) ?? []).map(({ slot }) => slot),
        ...groups.filter(({ on }) => on.endsWith(`-${runId}`)),
      ],
      scaffolds: (scaffolds.get(runId) ?? []).map(({ scaffold }) => scaffold),
      grants: [],
    };
    leftovers.push(...(await tearDown(clouds, runId, inventory, "group")));
  }
  return leftovers;
}

async function taggedObjects({ reader }: Clouds, accounts: readonly string[]) {
  const { entries } = await reader.observe(
    accounts.flatMap((place) => [EXPIRY_TAG, RUN_TAG].map((key) => ({ kind: "tag" as const, place, item: [key] }))),
  );
  return [...groupBy(entries, objectKey).values()].map((found) => ({
    slot: objectSlot(found[0].place, found[0].on),
    tags: Object.fromEntries(found.map(({ item: [key], value }) => [key, String(value)])),
  }));
}

/** A sandbox that is only for IAM examples need not allow these listings. */
function labelledScaffolds({ scaffolding }: Clouds, sandboxes: readonly Sandbox[]): Promise<Labelled[]> {
  const sites = sandboxes.flatMap(({ aws, google }) => [
    ...(aws ? [{ place: regionalPlace(aws.account, aws.region) }] : []),
    ...(google ? [{ project: google.project }] : []),
  ]);
  return gather(sites, (site) =>
    scaffolding.find(site, EXPIRY_TAG).catch((error: unknown) => {
      if (error instanceof UserError) return [];
      throw error;
    }),
  );
}
