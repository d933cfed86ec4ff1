import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseRepositoryConfig } from "../../src/config/load.ts";
import { useClouds } from "../services/connection/support.ts";
import { temporaryFolder, temporaryRepository } from "../support/folders.ts";
import { latchkey } from "./shell.ts";

const clouds = await useClouds();

test("init writes the environments it finds at the top of the repository, and never overwrites", async () => {
  const { folder } = temporaryRepository({
    "iam/main.tf": 'resource "aws_iam_user" "a" { name = "a" }',
    "iam/dev.tfvars": "",
    "iam/prod.tfvars": "",
  });
  expect((await latchkey("init", { cwd: join(folder, "iam") })).status).toBe(0);
  const written = readFileSync(join(folder, ".github/latchkey.yml"), "utf8");
  expect(parseRepositoryConfig(written, "written").projects).toEqual([
    { path: "iam", environments: ["dev", "prod"], varFiles: ["{path}/{env}.tfvars"] },
  ]);
  expect(await latchkey("init", { cwd: folder })).toMatchObject({ status: 2, err: expect.stringContaining("exists") });
  expect(`${(await latchkey("init --print", { cwd: folder })).out}\n`).toBe(written);
});

test("doctor goes on past each failure, and says how to mend it", async () => {
  const cwd = temporaryFolder({ "o.yml": `aws: [{ account: "${clouds.account}" }, { account: "999999999999" }]` });
  const { status, out } = await latchkey("doctor --config o.yml", {
    cwd,
    env: { LATCHKEY_STORE: join(cwd, "o.yml/store") },
  });
  expect(status).toBe(1);
  expect(out).toMatch(/APP_ID: .*latchkey setup.*\n +WEBHOOK_SECRET: /);
  expect(out).toContain("ok     Settings: `serve` listens on `127.0.0.1:3000`");
  expect(out).toMatch(/failed Store: .*\n +Set `LATCHKEY_STORE`/);
  expect(out).toContain(`ok     AWS account ${clouds.account}`);
  expect(out).toMatch(/failed AWS account 999999999999.*\n +Give the server credentials/);
});

test.each([
  [{ PORT: "eighty" }, /failed Settings: PORT: /],
  [{ LATCHKEY_STORE: ":memory:" }, /failed Settings: `LATCHKEY_STORE` must name a file/],
  [{ DATABASE_URL: "mysql://db" }, /failed Store: .*\n +Correct `DATABASE_URL`/],
])("doctor fails %j, with which serve would not start", async (change, expected) => {
  const cwd = temporaryFolder();
  const { out } = await latchkey("doctor", { cwd, env: { LATCHKEY_STORE: join(cwd, "store"), ...change } });
  expect(out).toMatch(expected);
});

test("serve does not start without the App's secrets", async () => {
  expect(await latchkey("serve", { cwd: temporaryFolder() })).toMatchObject({
    status: 2,
    err: expect.stringContaining("WEBHOOK_SECRET"),
  });
});
