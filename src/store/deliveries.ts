import { randomUUID } from "node:crypto";
import { type Database, inChunks, type Queries } from "./database.ts";
import type { Jobs, NewJob } from "./jobs.ts";

export interface Deliveries {
  /** Stores a webhook's id and its jobs in one transaction. Acknowledge it only after this. False for a duplicate. */
  accept(id: string, ...jobs: NewJob[]): Promise<boolean>;
  /** Commits the write that `accept` makes, and leaves no row. Rejects if a webhook could not be stored now. */
  probe(): Promise<void>;
  /** Those of `ids` that were never accepted. */
  missing(ids: readonly string[]): Promise<string[]>;
}

export function deliveriesIn({ db, now }: Database, queue: Jobs): Deliveries {
  return {
    async accept(id, ...jobs) {
      let isNew = false;
      const store = async (queries: Queries) => {
        const insertion = queries.insertInto("deliveries").values({ id, received_at: now });
        const stored = await insertion
          .onConflict((conflict) => conflict.doNothing())
          .returning("id")
          .execute();
        isNew = stored.length > 0;
        return isNew;
      };
      await queue.addIf(store, jobs);
      return isNew;
    },

    async probe() {
      const id = `probe-${randomUUID()}`;
      await queue.addIf(async (queries) => {
        await queries.insertInto("deliveries").values({ id, received_at: now }).execute();
        await queries.deleteFrom("deliveries").where("id", "=", id).execute();
        return false;
      }, []);
    },

    async missing(ids) {
      const unseen = new Set(ids);
      for (const chunk of inChunks(ids)) {
        const rows = await db.selectFrom("deliveries").select("id").where("id", "in", chunk).execute();
        for (const { id } of rows) unseen.delete(id);
      }
      return [...unseen];
    },
  };
}
