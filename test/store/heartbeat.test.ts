import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { keepAlive, LeaseLost } from "../../src/store/heartbeat.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a lease that is renewed outlives its length", async () => {
  const heartbeat = keepAlive(async () => true, 1000, performance.now());
  await vi.advanceTimersByTimeAsync(10_000);
  expect(heartbeat.check).not.toThrow();
});

test("a store that stops answering costs the lease only when its time is up", async () => {
  const heartbeat = keepAlive(() => Promise.reject(new Error("down")), 1000, performance.now());
  await vi.advanceTimersByTimeAsync(900);
  expect(heartbeat.check).not.toThrow();
  await vi.advanceTimersByTimeAsync(100);
  expect(heartbeat.signal.reason).toBeInstanceOf(LeaseLost);
});

test("a refused renewal ends the lease at once", async () => {
  const heartbeat = keepAlive(async () => false, 1000, performance.now());
  await vi.advanceTimersByTimeAsync(250);
  expect(heartbeat.check).toThrow(LeaseLost);
});

test("a process that wakes from a pause knows before any timer has fired", () => {
  expect(keepAlive(async () => true, 1000, performance.now() - 1000).check).toThrow(LeaseLost);
});
