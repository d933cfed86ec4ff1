import { describe, expect, onTestFinished, test } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { Pool } from "../../src/github/planning/pool.ts";
import { serve } from "../../src/github/serve.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { prunePulls, pullsIn } from "../../src/store/github/pulls.ts";
import { prepareApp, REPOSITORY } from "../support/app.ts";
import { attachment, config, FULL, READ } from "./manifests.ts";
import { planOf, resultOf, useApp } from "./support.ts";

const app = await useApp({ env: { METRICS_PORT: "0", LOG_LEVEL: "debug" } });
const { github, clouds, server } = app;
const EDIT = { "s3.yaml": attachment(READ) };

function heldDeliveries(act) {
  github.webhooks.hold();
  const result = act();
  return [result, ...github.webhooks.release()];
}

describe("starting", () => {
  test.each([
    [{ WEBHOOK_SECRET: "" }, "WEBHOOK_SECRET: is not set"],
    [{ WEBHOOK_SECRET: "development" }, "at least 16 characters"],
    [{ APP_ID: "" }, "latchkey setup"],
    [{ PRIVATE_KEY: "not a key" }, "PRIVATE_KEY does not give a private key"],
    [{ PORT: "eighty" }, "PORT"],
    [{ LATCHKEY_CONFIG: "missing.yml" }, "`missing.yml`"],
    [{ PORT: String(server.port) }, "Cannot listen"],
  ])("is refused with %j", async (change, message) => {
    const refusal = { name: "UserError", message: expect.stringContaining(message) };
    await expect(serve({ ...app.env, ...change }, { write() {} })).rejects.toMatchObject(refusal);
  });
});

describe("the public port", () => {
  const statusOf = async (port, path) => (await fetch(`http://127.0.0.1:${port}${path}`)).status;

  test("has the health check, and metrics only on their own port", async () => {
    await app.done(app.repository().open(EDIT));
    const paths = ["/healthz", "/metrics", "/", "/probot", "/ping", "/api/github/webhooks"];
    expect(await Promise.all(paths.map((path) => statusOf(server.port, path)))).toEqual([200, 404, 404, 404, 404, 404]);
    const metrics = await (await fetch(`http://127.0.0.1:${server.metricsPort}/metrics`)).text();
    expect(metrics).toContain('latchkey_deliveries_total{event="pull_request",outcome="stored"} 1');
    expect(metrics).toMatch(/latchkey_job_seconds_count\{kind="pull",outcome="ok"\} 1[\s\S]*process_resident_memory/);
  });

  test("refuses a forged signature, and logs no payload or secret", async () => {
    const [pull, delivery] = heldDeliveries(() => app.repository().open(EDIT, { title: "Words of the payload" }));
    expect(await github.webhooks.send(delivery, "a guessed secret")).toBe(400);
    github.webhooks.attempts.pop();
    expect(await app.store.deliveries.missing([delivery.guid])).toEqual([delivery.guid]);
    github.fail("GET pulls/{number}", { status: 401 });
    await app.done(await github.webhooks.send(delivery));
    expect(planOf(pull)).toContain(READ);
    expect(app.logs).toContainEqual(expect.objectContaining({ msg: "Ran a job", delivery: delivery.guid, pull: 1 }));
    const secrets = ["Words of the payload", "ghs_", "sha256=", "PRIVATE KEY", github.webhooks.secret];
    expect(secrets.filter((secret) => JSON.stringify(app.logs).includes(secret))).toEqual([]);
  });

  test("hangs up on a body larger than GitHub ever sends", async () => {
    const [, delivery] = heldDeliveries(() => app.repository().open(EDIT));
    expect(await github.webhooks.send({ ...delivery, body: " ".repeat(26 * 2 ** 20) })).toBe(0);
    github.webhooks.attempts.pop();
  });

  test("stores a delivery before it answers, and drops a duplicate", async () => {
    const [pull, delivery] = heldDeliveries(() => app.repository().open(EDIT));
    expect(await github.webhooks.send(delivery)).toBe(200);
    expect(await app.store.deliveries.missing([delivery.guid])).toEqual([]);
    await app.settled();
    github.clear();
    expect(await app.done(await github.webhooks.send(delivery))).toBe(200);
    expect([pull.said.length, github.names(/pulls/)]).toEqual([1, []]);
  });
});

test("an empty store replays no command, and what is sent while the server is down is recovered", async () => {
  const other = await prepareApp();
  onTestFinished(other.stop);
  other.clouds.seed([app.grant(FULL)]);
  const files = { ...config("manage", { approvals: 0 }), "s3.yaml": attachment(FULL) };
  const pull = other.github.createRepository(REPOSITORY, files).open(EDIT);
  const longAgo = "2020-01-01T00:00:00Z";
  Object.assign(pull.comment("reviewer", "/apply"), { created_at: longAgo, updated_at: longAgo });
  await other.github.webhooks.sent();
  other.github.webhooks.attempts.pop();
  pull.merge();
  await other.github.webhooks.sent();

  const running = await other.serve();
  onTestFinished(() => void Object.assign(process.env, clouds.env));
  await other.until(() => resultOf(pull));
  await other.settled();
  expect([other.clouds.writes(), pull.said.length]).toEqual([[], 2]);

  const write = other.clouds.pause("iam:AttachRolePolicy");
  pull.comment("reviewer", "/apply");
  await write.reached;
  const stopped = running.stop();
  write.release();
  await stopped;
  expect(resultOf(pull), "stopping lets an apply finish").toContain("applied 2 operations");
});

test("pruning forgets closed pull requests, and keeps open ones and who accepted what", async () => {
  const pulls = pullsIn(app.store.database, 1);
  await pulls.save({ number: 1, branch: "main", state: "open", handled: [] });
  await pulls.save({ number: 2, branch: "main", state: "merged", handled: [] });
  await pulls.accept(2, { finding: "f", login: "reviewer", reason: "known" });
  await prunePulls(app.store.database, Date.now() + 1000);
  expect([await pulls.get(1), await pulls.get(2), await pulls.acceptances(2)]).toMatchObject([{}, undefined, [{}]]);
});

test("a plan that computes past its budget is stopped, and the user is told the limit", async () => {
  const pool = new Pool(1, { seconds: 0.05, megabytes: 512 });
  onTestFinished(() => pool.stop());
  const one = attachment(READ, "NAME");
  const many = Array.from({ length: 20_000 }, (_, index) => one.replaceAll("NAME", `r${index}`)).join("---\n");
  const request = { head: memorySnapshot({ "a.yaml": many }), config: DEFAULT_REPOSITORY_CONFIG };
  await expect(pool.run("a", "declared", request)).rejects.toThrow("takes more than 0.05 seconds");
});
