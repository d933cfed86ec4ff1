import { listed, operatorBinding } from "../support/app.ts";
import { commands } from "./suites/commands.ts";
import { drift } from "./suites/drift.ts";
import { merges } from "./suites/merges.ts";
import { planning } from "./suites/planning.ts";
import { serving } from "./suites/server.ts";
import { stories } from "./suites/stories.ts";
import { useApp } from "./support.ts";

const operator = { ...operatorBinding(), moduleHosts: ["registry.example"] };
operator.aws.push({ account: "999999999999", sandbox: {}, repositories: [listed("acme/unlisted")] });

// Starting a server costs as much as a dozen tests, so the suites share one.
const app = await useApp({
  operator: { ...operator, driftEveryHours: 24 },
  env: { METRICS_PORT: "0", LOG_LEVEL: "debug" },
});
// The first scheduled drift report and sweep must be over before any test has a repository.
await app.until(() => ["drift", "sweep"].every((job) => app.logs.some(({ kind }) => kind === job)));
await app.postpone("sweep");
for (const suite of [drift, serving, stories, planning, commands, merges]) suite(app);
