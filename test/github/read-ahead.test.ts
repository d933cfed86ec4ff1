import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { ReadAhead } from "../../src/github/planning/read-ahead.ts";

const scopeOf = (name) => ({ kind: "trust", place: "123456789012", on: `role/${name}`, item: [] }) as const;
const [ALPHA, BRAVO] = [[scopeOf("alpha")], [scopeOf("bravo")]];
afterEach(() => vi.useRealTimers());

/** After a plan of `one` that asked for `ALPHA`. Each answer of the cloud is the number of its read. */
async function warmed() {
  const readAhead = new ReadAhead();
  const observe = vi.fn(async () => observe.mock.calls.length as never);
  const start = (subject = "one") => sleep(1, readAhead.start(subject, { observe }));
  await (await start()).observe(ALPHA);
  return { observe, start };
}

test("each plan gets a read of its own, which starts before it asks", async () => {
  const { observe, start } = await warmed();
  for (const read of [2, 3]) {
    const cloud = await start();
    expect(observe).toHaveBeenCalledTimes(read);
    expect(await cloud.observe(ALPHA)).toBe(read);
  }
});

test("nothing is read ahead for another subject, or after a plan that asked for nothing", async () => {
  const { observe, start } = await warmed();
  await start("other");
  expect(observe).toHaveBeenCalledTimes(1);
  await start();
  await start();
  expect(observe).toHaveBeenCalledTimes(2);
});

test("a plan that asks for something else gets that, even if the early read failed", async () => {
  const { observe, start } = await warmed();
  observe.mockRejectedValueOnce(new Error("Down"));
  expect(await (await start()).observe(BRAVO)).toBe(3);
  expect(observe).toHaveBeenLastCalledWith(BRAVO);
});

test("a plan that asks late reads again, and the next is not read ahead", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const { observe, start } = await warmed();
  const cloud = await start();
  vi.advanceTimersByTime(2001);
  expect(await cloud.observe(ALPHA)).toBe(3);
  await start();
  expect(observe).toHaveBeenCalledTimes(3);
});
