import type { CloudWriter } from "../../core/cloud.ts";
import { UserError } from "../../core/errors.ts";
import { entryKind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import { splitPlace } from "../../core/places.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { iamWrites } from "../aws/iam/client.ts";
import { writeIam } from "../aws/iam/writer.ts";
import { lakeWrites } from "../aws/lakeformation/client.ts";
import { writeLake } from "../aws/lakeformation/writer.ts";
import { prepareBucket } from "../google/storage/writer.ts";
import { type Batch, batchesOf } from "./batches.ts";
import { explained } from "./failure.ts";
import type { Guard } from "./pacing.ts";
import { outsidePatterns } from "./reach.ts";
import type { Sessions } from "./sessions.ts";

function refusalOf({ entry, withheld }: Operation): string | undefined {
  const { readOnly, nature } = entryKind(entry.kind);
  if (withheld) return withheld;
  if (readOnly || nature === "fact") return "Latchkey only reads this kind of access";
  if (entry.on.startsWith("aws-policy/")) return "AWS manages that policy";
  return hasSymbol([entry.place, entry.on, entry.item, entry.value]) ? "it depends on an unknown value" : undefined;
}

function attemptOf([{ summary }, ...rest]: Batch): string {
  return `Failed: ${summary}${rest.length > 0 ? ` (and ${rest.length} more in the same request)` : ""}`;
}

/** Checks that the batch may be made, and returns the step that makes it. */
async function prepare(sessions: Sessions, batch: Batch, guard: Guard | undefined): Promise<() => Promise<void>> {
  const [{ action, entry }] = batch;
  const { service } = entryKind(entry.kind);
  if (service === "google") return prepareBucket(await sessions.google(), batch, guard);
  const opened = await sessions.aws(splitPlace(entry).account);
  const session = { ...opened, pacer: opened.pacer.guarded(guard) };
  if (!batch.every((operation) => session.reach.mayWrite(operation.entry))) throw outsidePatterns();
  if (action === "adopt") return async () => {};
  if (service === "iam") return async () => writeIam(await iamWrites(session), session, batch);
  return async () => writeLake(await lakeWrites(session, entry.place), session.pacer, batch);
}

export function cloudWriter(sessions: Sessions): CloudWriter {
  return {
    batch: batchesOf,

    async write(operations, guard) {
      for (const operation of operations) {
        const refusal = refusalOf(operation);
        if (refusal) throw new UserError(`Refused: ${operation.summary}: ${refusal}`);
      }
      // Splitting again costs nothing for a true batch, and keeps any other list from being half made or misread.
      const steps = await Promise.all(
        batchesOf(operations).map(async (batch) => {
          const attempt = attemptOf(batch);
          return { attempt, make: await explained(attempt, () => prepare(sessions, batch, guard)) };
        }),
      );
      for (const { attempt, make } of steps) await explained(attempt, make);
    },
  };
}
