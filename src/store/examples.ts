import type { Slot } from "../core/entry.ts";
import type { Scaffold } from "../services/connection/scaffolding.ts";
import { type Database, type Migration, required } from "./database.ts";

/** All that one run of an example may have created. Its names can be sensitive. */
export interface Inventory {
  /** Roles, users, groups, policies and OIDC providers. */
  readonly objects: readonly Slot[];
  /** In the order of their creation. */
  readonly scaffolds: readonly Scaffold[];
  /** Lake Formation grants on the scaffolds. */
  readonly grants: readonly Slot[];
}

export interface ExampleRun {
  readonly id: string;
  /** The process that runs it. */
  readonly owner: { readonly host: string; readonly pid: number };
  readonly inventory: Inventory;
}

/** One `/test-examples` command. */
export interface ExampleRequest {
  readonly id: string;
  readonly repository: number;
  readonly number: number;
  readonly comment: number;
}

type ExampleTables = {
  example_runs: { id: string; record: string };
  example_requests: ExampleRequest & { cancelled: number; progress: string | null; updated_at: number };
};

export const EXAMPLES_MIGRATION: Migration = {
  name: "examples-1",
  async up({ schema }) {
    const byId = (table: string) => schema.createTable(table).addColumn("id", "text", (column) => column.primaryKey());
    await byId("example_runs").addColumn("record", "text", required).execute();
    await byId("example_requests")
      .addColumn("repository", "bigint", required)
      .addColumn("number", "integer", required)
      .addColumn("comment", "bigint", required)
      .addColumn("cancelled", "integer", required)
      .addColumn("progress", "text")
      .addColumn("updated_at", "bigint", required)
      .execute();
  },
};

/** A run is on record from before its first write until nothing of it is left. */
export function exampleRunsIn(database: Database) {
  const db = database.db.withTables<ExampleTables>();
  return {
    async save(run: ExampleRun): Promise<void> {
      const record = JSON.stringify(run);
      await db
        .insertInto("example_runs")
        .values({ id: run.id, record })
        .onConflict((conflict) => conflict.column("id").doUpdateSet({ record }))
        .execute();
    },

    async all(): Promise<ExampleRun[]> {
      const rows = await db.selectFrom("example_runs").select("record").execute();
      return rows.map(({ record }) => JSON.parse(record));
    },

    async forget(id: string): Promise<void> {
      await db.deleteFrom("example_runs").where("id", "=", id).execute();
    },
  };
}

export function exampleRequestsIn<Progress>(database: Database) {
  const db = database.db.withTables<ExampleTables>();
  const updated_at = database.now;
  return {
    /** Repeating this changes nothing. */
    async add(request: ExampleRequest): Promise<void> {
      await db
        .insertInto("example_requests")
        .values({ ...request, cancelled: 0, updated_at })
        .onConflict((conflict) => conflict.column("id").doNothing())
        .execute();
    },

    /** Whether a pull request has a command that was not cancelled. */
    async has(pull: Pick<ExampleRequest, "repository" | "number">): Promise<boolean> {
      const requests = db.selectFrom("example_requests").select("id");
      return (await requests.where((row) => row.and({ ...pull, cancelled: 0 })).executeTakeFirst()) !== undefined;
    },

    /** Cancels a pull request's commands up to this comment. */
    async cancel({ repository, number, comment }: Omit<ExampleRequest, "id">): Promise<void> {
      await db
        .updateTable("example_requests")
        .set({ cancelled: 1 })
        .where("repository", "=", repository)
        .where("number", "=", number)
        .where("comment", "<=", comment)
        .execute();
    },

    /** One that has been pruned counts as cancelled. */
    async get(id: string): Promise<{ cancelled: boolean; progress?: Progress }> {
      const row = await db.selectFrom("example_requests").selectAll().where("id", "=", id).executeTakeFirst();
      return { cancelled: row?.cancelled !== 0, progress: row?.progress ? JSON.parse(row.progress) : undefined };
    },

    async saveProgress(id: string, progress: Progress): Promise<void> {
      const changes = { progress: JSON.stringify(progress), updated_at };
      await db.updateTable("example_requests").set(changes).where("id", "=", id).execute();
    },

    async prune(before: number): Promise<void> {
      await db.deleteFrom("example_requests").where("updated_at", "<", before).execute();
    },
  };
}
