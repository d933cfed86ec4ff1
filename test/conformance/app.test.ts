import { afterAll } from "vitest";
import { branches } from "../github/suites/branches.ts";
import { lifecycle } from "../github/suites/lifecycle.ts";
import { serving } from "../github/suites/server.ts";
import { useApp } from "../github/support.ts";
import { operatorBinding, REPOSITORY } from "../support/app.ts";
import { startPostgres } from "./support/postgres.ts";

const postgres = await startPostgres();
afterAll(() => postgres.stop());

const roles = { planRole: "latchkey-plan", applyRole: "latchkey-apply" };
const app = await useApp({
  operator: operatorBinding([REPOSITORY, "acme/data"], roles),
  env: { DATABASE_URL: await postgres.createDatabase(), METRICS_PORT: "0" },
});
for (const suite of [serving, branches, lifecycle]) suite(app);
