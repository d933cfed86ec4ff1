import type { CloudWriter } from "../../core/cloud.ts";
import { UserError } from "../../core/errors.ts";
import { entryKind } from "../../core/kind.ts";
import type { Operation } from "../../core/operation.ts";
import { hasSymbol } from "../../core/symbol.ts";
import { explained } from "../failure.ts";
import { serviceOf } from "../index.ts";
import { type Batch, NO_WRITER, type Writer } from "../live.ts";
import { batchesOf } from "./batches.ts";
import type { Sessions } from "./sessions.ts";

/** The writer that may make the operation. Throws a `UserError` if there is none. */
function writerFor({ entry, withheld, summary }: Operation): Writer {
  const refused = (reason: string) => new UserError(`Refused: ${summary}: ${reason}`);
  const { readOnly, nature } = entryKind(entry.kind);
  const { writer } = serviceOf(entry).live;
  if (withheld) throw refused(withheld);
  if ("none" in writer) throw refused(writer.none);
  const refusal = readOnly || nature === "fact" ? NO_WRITER.none : writer.refusal?.(entry);
  if (refusal) throw refused(refusal);
  if (hasSymbol([entry.place, entry.on, entry.item, entry.value])) throw refused("it depends on an unknown value");
  return writer;
}

function attemptOf([{ summary }, ...rest]: Batch): string {
  return `Failed: ${summary}${rest.length > 0 ? ` (and ${rest.length} more in the same request)` : ""}`;
}

export function cloudWriter(sessions: Sessions): CloudWriter {
  return {
    batch: batchesOf,

    async write(operations, guard) {
      // Nothing is written if any operation is refused.
      for (const operation of operations) writerFor(operation);
      // Splitting again costs nothing for a true batch, and keeps any other list from being half made or misread.
      const steps = await Promise.all(
        batchesOf(operations).map(async (batch) => {
          const attempt = attemptOf(batch);
          const prepare = await writerFor(batch[0]).load();
          return { attempt, make: await explained(attempt, () => prepare(sessions, batch, guard)) };
        }),
      );
      for (const { attempt, make } of steps) await explained(attempt, make);
    },
  };
}
