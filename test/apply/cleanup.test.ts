import { expect, test } from "vitest";
import { cleanupStep } from "../../src/apply/cleanup.ts";
import { UserError } from "../../src/core/errors.ts";
import { attached, operation } from "./support.ts";
import { worldOf } from "./world.ts";

const HOUR = 3_600_000;
const leftover = operation("remove", attached("Old"), { mode: "cleanup", leftover: true });
const owners = operation("remove", attached("Tracked"), { mode: "cleanup" });
const grant = operation("put", attached("New", "other"), { mode: "review", project: "terraform:other" });

async function merged(operations = [leftover, owners, grant]) {
  const live = operations.filter(({ action }) => action === "remove").map(({ entry }) => entry);
  const world = await worldOf(live, operations);
  const request = { ...world.request, startedAt: Date.now(), askedAfterMerge: false };
  return Object.assign(world, { step: (changes = {}) => cleanupStep({ ...request, ...changes }) });
}

async function removed() {
  const world = await merged();
  world.cloud.put(grant.entry);
  expect((await world.step()).status).toBe("watching");
  return world;
}

test("it waits for a grant in any project, removes only the leftover, and sees it stay away", async () => {
  const world = await merged();
  expect(await world.step()).toMatchObject({ status: "waiting", message: expect.stringContaining("`New`") });
  expect(world.written).toEqual([]);
  world.cloud.put(grant.entry);
  expect((await world.step()).status).toBe("watching");
  expect((await world.step()).status).toBe("watching");
  expect(await world.step({ watchMs: 0 })).toMatchObject({ status: "cleaned", steps: [{ state: "done" }] });
  expect(world.written).toEqual([leftover]);
});

test("asking after the merge does not cut short the wait for a grant", async () => {
  expect((await (await merged()).step({ askedAfterMerge: true })).status).toBe("waiting");
});

test("a timeout removes nothing and says what remains", async () => {
  const world = await merged();
  const outcome = await world.step({ startedAt: Date.now() - 2 * HOUR });
  expect(outcome).toMatchObject({ status: "timed-out", message: expect.stringMatching(/`New`.*Still to do.*`Old`/) });
  expect(outcome).not.toHaveProperty("againInMs");
  expect(world.written).toEqual([]);
});

test("a merge that adds nothing to wait for needs a person to ask after it", async () => {
  const world = await merged([leftover]);
  expect((await world.step()).status).toBe("needs-apply");
  expect(world.written).toEqual([]);
  expect((await world.step({ askedAfterMerge: true })).status).toBe("watching");
});

test("a merge that leaves nothing behind asks for nothing", async () => {
  expect((await (await merged([owners])).step()).status).toBe("cleaned");
});

test("a removal that was shown as the owner's is not made when it turns into a leftover", async () => {
  const world = await merged([owners]);
  world.operations = [{ ...owners, leftover: true }];
  expect((await world.step({ askedAfterMerge: true })).status).toBe("stale");
});

test("what the owner puts back is reported and never removed again", async () => {
  const world = await removed();
  world.cloud.put(leftover.entry);
  expect(await world.step()).toMatchObject({ status: "restored", message: expect.stringContaining("`Old`") });
  expect((await world.step()).status).toBe("restored");
  expect(world.written).toEqual([leftover]);
});

test("a last look that fails is not reported as success", async () => {
  const world = await removed();
  world.unread = true;
  expect((await world.step({ watchMs: 0 })).status).toBe("unverified");
});

test("a leftover that a later merge declares again stays", async () => {
  const world = await merged();
  world.cloud.put(grant.entry);
  world.operations = [owners];
  expect(await world.step()).toMatchObject({ status: "cleaned", steps: [] });
  expect(world.written).toEqual([]);
});

test("a read that fails during the wait neither ends it nor removes anything", async () => {
  const world = await merged();
  world.cloud.put(grant.entry);
  const unchecked = [{ file: "a.yaml", line: 1, cause: "unreadable", project: "terraform:other" }];
  const replan = async () => ({ ...(await world.request.replan()), unchecked });
  expect((await world.step({ replan })).status).toBe("waiting");
  expect(world.written).toEqual([]);
});

const second = { ...leftover, ...operation("remove", attached("Older"), { mode: "cleanup" }) };

test.each([
  ["an error", new UserError("timed out")],
  ["a crash", new Error("killed")],
])("after a removal that landed and ended in %s, the next step makes the rest", async (_, error) => {
  const world = await merged([leftover, second, grant]);
  world.cloud.put(grant.entry);
  world.beforeWrite = async () => {
    world.cloud.remove(leftover.entry);
    throw error;
  };
  await world.step().catch(() => {});
  world.beforeWrite = async () => {};
  expect(world.states(await world.step())).toEqual(["done", "done"]);
  expect(world.written).toEqual([second]);
});

test("the watch ends although someone else removed one of the leftovers", async () => {
  const world = await merged([leftover, second, grant]);
  world.cloud.put(grant.entry);
  world.cloud.remove(second.entry);
  await world.step();
  expect((await world.step({ watchMs: 0 })).status).toBe("cleaned");
});
