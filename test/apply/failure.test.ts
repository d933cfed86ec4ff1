import { expect, onTestFinished, test } from "vitest";
import { execute } from "../../src/apply/execute.ts";
import { shownOf } from "../../src/apply/work.ts";
import { DEFAULT_REPOSITORY_CONFIG as config } from "../../src/config/defaults.ts";
import { planChange } from "../../src/plan/plan-change.ts";
import { RULES } from "../../src/rules/index.ts";
import { EMPTY_SNAPSHOT, memorySnapshot } from "../../src/source/memory.ts";
import { openStore } from "../../src/store/store.ts";
import { connection, useClouds } from "../services/connection/support.ts";
import { expression, tfRole } from "../support/manifests.ts";
import { ACCOUNT, RUN } from "./support.ts";

const clouds = await useClouds();

/** Applies a role whose tag is a variable, to a cloud that refuses it and repeats the value. */
async function refusedRole(sensitive) {
  const variable = `variable "owner" {\n  default = "hunter2"\n  sensitive = ${sensitive}\n}\n`;
  const head = memorySnapshot({
    "main.tf": variable + tfRole("reports", { tags: expression("{ owner = var.owner }") }),
  });
  const [reader, writer] = [connection().reader(), connection().writer()];
  const overrides = { mode: "manage", account: ACCOUNT };
  const replan = () => planChange({ base: EMPTY_SNAPSHOT, head, config, overrides, cloud: reader }, RULES);
  const store = await openStore({ path: ":memory:" });
  onTestFinished(store.close);
  clouds.fail("iam:CreateRole", { status: 400, code: "InvalidInput", message: "Bad tag hunter2" });
  const shown = shownOf(await replan());
  const { reason, cause, steps } = await execute({
    store,
    run: RUN,
    replan,
    shown,
    terms: { config: config.apply },
    reader,
    writer,
  });
  return { reason, cause, steps, history: await store.journal.history() };
}

test("the call and its code may be published, and the cloud's words are kept apart", async () => {
  const { reason, cause } = await refusedRole(false);
  expect(reason).toMatch(/CreateRole` failed with `InvalidInput`\.$/);
  expect(cause).toContain("hunter2");
});

test("a sensitive value reaches neither the report nor the history, even when the cloud repeats it", async () => {
  const report = await refusedRole(true);
  expect(report.history.map(({ after }) => after)).toContain("(sensitive)");
  expect(JSON.stringify(report)).not.toContain("hunter2");
});
