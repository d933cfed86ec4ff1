import pg from "pg";
import { afterAll } from "vitest";
import { releasedStore } from "../store/released/suite.ts";
import { startPostgres } from "./support/postgres.ts";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

await releasedStore("postgres", async (dump) => {
  const url = await postgres.createDatabase();
  const client = new pg.Client(url);
  await client.connect();
  await client.query(dump);
  const tables = {};
  for (const { tablename } of (await client.query("select * from pg_tables where schemaname = 'public'")).rows) {
    const { rows } = await client.query(`select to_json(row) as row from public.${tablename} as row`);
    tables[tablename] = rows.map(({ row }) => row);
  }
  await client.end();
  return { env: { DATABASE_URL: url }, tables };
});
