import { expect, test } from "vitest";
import { cleanupStep } from "../../src/apply/cleanup.ts";
import { UserError } from "../../src/core/errors.ts";
import { fixtureOf } from "./fixture.ts";
import { attached, operation } from "./support.ts";

const HOUR = 3_600_000;
const leftover = operation("remove", attached("Old"), { mode: "cleanup", leftover: true });
const owners = operation("remove", attached("Tracked"), { mode: "cleanup" });
const grant = operation("put", attached("New", "other"), { mode: "review", project: "terraform:other" });

async function merged(operations = [leftover, owners, grant]) {
  const live = operations.filter(({ action }) => action === "remove").map(({ entry }) => entry);
  const fixture = await fixtureOf(live, operations);
  const request = { ...fixture.request, startedAt: Date.now(), askedAfterMerge: false };
  return Object.assign(fixture, { step: (changes = {}) => cleanupStep({ ...request, ...changes }) });
}

async function removed() {
  const fixture = await merged();
  fixture.cloud.put(grant.entry);
  expect((await fixture.step()).status).toBe("watching");
  return fixture;
}

test("it waits for a grant in any project, removes only the leftover, and sees it stay away", async () => {
  const fixture = await merged();
  expect(await fixture.step()).toMatchObject({ status: "waiting", message: expect.stringContaining("`New`") });
  expect(fixture.written).toEqual([]);
  fixture.cloud.put(grant.entry);
  expect((await fixture.step()).status).toBe("watching");
  expect((await fixture.step()).status).toBe("watching");
  expect(await fixture.step({ watchMs: 0 })).toMatchObject({ status: "cleaned", steps: [{ state: "done" }] });
  expect(fixture.written).toEqual([leftover]);
});

test("asking after the merge does not cut short the wait for a grant", async () => {
  expect((await (await merged()).step({ askedAfterMerge: true })).status).toBe("waiting");
});

test("a timeout removes nothing and says what remains", async () => {
  const fixture = await merged();
  const outcome = await fixture.step({ startedAt: Date.now() - 2 * HOUR });
  expect(outcome).toMatchObject({ status: "timed-out", message: expect.stringMatching(/`New`.*Still to do.*`Old`/) });
  expect(outcome).not.toHaveProperty("againInMs");
  expect(fixture.written).toEqual([]);
});

test("a merge that adds nothing to wait for needs a person to ask after it", async () => {
  const fixture = await merged([leftover]);
  expect((await fixture.step()).status).toBe("needs-apply");
  expect(fixture.written).toEqual([]);
  expect((await fixture.step({ askedAfterMerge: true })).status).toBe("watching");
});

test("a merge that leaves nothing behind asks for nothing", async () => {
  expect((await (await merged([owners])).step()).status).toBe("cleaned");
});

test("a removal that was shown as the owner's is not made when it turns into a leftover", async () => {
  const fixture = await merged([owners]);
  fixture.operations = [{ ...owners, leftover: true }];
  expect((await fixture.step({ askedAfterMerge: true })).status).toBe("stale");
});

test("what the owner puts back is reported and never removed again", async () => {
  const fixture = await removed();
  fixture.cloud.put(leftover.entry);
  expect(await fixture.step()).toMatchObject({ status: "restored", message: expect.stringContaining("`Old`") });
  expect((await fixture.step()).status).toBe("restored");
  expect(fixture.written).toEqual([leftover]);
});

test("a last look that fails is not reported as success", async () => {
  const fixture = await removed();
  fixture.unread = true;
  expect((await fixture.step({ watchMs: 0 })).status).toBe("unverified");
});

test("a leftover that a later merge declares again stays", async () => {
  const fixture = await merged();
  fixture.cloud.put(grant.entry);
  fixture.operations = [owners];
  expect(await fixture.step()).toMatchObject({ status: "cleaned", steps: [] });
  expect(fixture.written).toEqual([]);
});

test("a read that fails during the wait neither ends it nor removes anything", async () => {
  const fixture = await merged();
  fixture.cloud.put(grant.entry);
  const unchecked = [{ file: "a.yaml", line: 1, cause: "unreadable", project: "terraform:other" }];
  const replan = async () => ({ ...(await fixture.request.replan()), unchecked });
  expect((await fixture.step({ replan })).status).toBe("waiting");
  expect(fixture.written).toEqual([]);
});

const second = { ...leftover, ...operation("remove", attached("Older"), { mode: "cleanup" }) };

test.each([
  ["an error", new UserError("timed out")],
  ["a crash", new Error("killed")],
])("after a removal that landed and ended in %s, the next step makes the rest", async (_, error) => {
  const fixture = await merged([leftover, second, grant]);
  fixture.cloud.put(grant.entry);
  fixture.beforeWrite = async () => {
    fixture.cloud.remove(leftover.entry);
    throw error;
  };
  await fixture.step().catch(() => {});
  fixture.beforeWrite = async () => {};
  expect(fixture.states(await fixture.step())).toEqual(["done", "done"]);
  expect(fixture.written).toEqual([second]);
});

test("the watch ends although someone else removed one of the leftovers", async () => {
  const fixture = await merged([leftover, second, grant]);
  fixture.cloud.put(grant.entry);
  fixture.cloud.remove(second.entry);
  await fixture.step();
  expect((await fixture.step({ watchMs: 0 })).status).toBe("cleaned");
});
