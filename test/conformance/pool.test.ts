import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_REPOSITORY_CONFIG } from "../../src/config/defaults.ts";
import { Pool, PoolBusy } from "../../src/github/planning/pool.ts";
import { memorySnapshot } from "../../src/source/memory.ts";
import { attachment, READ } from "../github/manifests.ts";
import { prepareApp } from "../support/app.ts";
import { HUNG_AFTER_MS } from "../support/environment.ts";

function poolOf(size, budget) {
  const pool = new Pool(size, { seconds: HUNG_AFTER_MS / 1000, megabytes: 1024, ...budget });
  onTestFinished(() => pool.stop());
  return pool;
}

/** A request to read this many attachments, whose file arrives only once `arrival` does. */
function reading(attachments, arrival = async () => {}) {
  const one = attachment(READ, "NAME");
  const text = Array.from({ length: attachments }, (_, index) => one.replaceAll("NAME", `r${index}`)).join("---\n");
  const snapshot = memorySnapshot({ "a.yaml": text });
  const read = (path) => arrival().then(() => snapshot.read(path));
  return { head: { ...snapshot, read }, config: DEFAULT_REPOSITORY_CONFIG };
}

test("a task that computes past its budget is stopped, and the user is told the limit", async () => {
  await expect(poolOf(1, { seconds: 0.05 }).run("a", "declared", reading(20_000))).rejects.toThrow("than 0.05 seconds");
});

test("a task that outgrows its memory is stopped, and the next one gets a new worker", async () => {
  const pool = poolOf(1, { megabytes: 48 });
  await expect(pool.run("a", "declared", reading(40_000))).rejects.toThrow("than 48 MiB");
  expect((await pool.run("a", "declared", reading(1))).slots).toHaveLength(1);
});

test("a task uses none of its budget waiting", async () => {
  // A stall while it computes does use the budget, so it gets another try with more. Counting the wait would fail every try.
  const outwait = (seconds) =>
    poolOf(1, { seconds })
      .run(
        "a",
        "declared",
        reading(1, () => sleep(1500 * seconds)),
      )
      .catch((error) =>
        seconds < 60 && error.message.includes(`than ${seconds} seconds`)
          ? outwait(2 * seconds)
          : Promise.reject(error),
      );
  expect((await outwait(2)).slots).toHaveLength(1);
});

test("a repository's slow plans make room for another's", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const pool = poolOf(2, {});
  const file = new EventEmitter();
  const arrival = once(file, "arrived");
  const slow = pool.run(
    "busy",
    "declared",
    reading(1, () => arrival),
  );
  const queued = pool.run("busy", "declared", reading(2));
  expect((await pool.run("other", "declared", reading(3))).slots).toHaveLength(3);
  vi.runOnlyPendingTimers();
  await expect(queued).rejects.toBeInstanceOf(PoolBusy);
  file.emit("arrived");
  expect((await slow).slots).toHaveLength(1);
});

test("the memory budget holds when NODE_OPTIONS gives the process a larger heap", async () => {
  const app = await prepareApp({ env: { NODE_OPTIONS: "--max-old-space-size=4096", LATCHKEY_PLAN_MEMORY_MB: "48" } });
  onTestFinished(app.stop);
  await app.spawn();
  const file = (number) => Array.from({ length: 4000 }, (_, index) => attachment(READ, `r${number}-${index}`));
  const files = Object.fromEntries(
    Array.from({ length: 10 }, (_, number) => [`${number}.yaml`, file(number).join("---\n")]),
  );
  const pull = app.github.createRepository("acme/unlisted", { "README.md": "" }).open(files);
  await app.settled();
  expect(pull.said.join()).toContain("than 48 MiB");
});
