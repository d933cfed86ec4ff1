import { describe, expect, test } from "vitest";
import { execute } from "../../src/apply/execute.ts";
import { identitiesOf } from "../../src/apply/work.ts";
import { UserError } from "../../src/core/errors.ts";
import { iamEntry } from "../../src/services/aws/iam/model.ts";
import { LeaseLost } from "../../src/store/heartbeat.ts";
import { ACCOUNT, applyConfig, attached, operation, RUN } from "./support.ts";
import { worldOf } from "./world.ts";

const grant = operation("put", attached("New"));
const revoke = operation("remove", attached("Old"));
const swap = () => worldOf([revoke.entry], [grant, revoke]);
const failAt = (target, error) => async (written) => {
  if (written === target) throw error;
};

test("each write is journalled before it is made, and confirmed after", async () => {
  const world = await swap();
  const seen = [];
  world.beforeWrite = async () => void seen.push((await world.store.journal.ofRun(RUN.id)).map(({ state }) => state));
  const outcome = await execute(world.request);
  expect(seen).toEqual([["started"], ["confirmed", "started"]]);
  expect([outcome.status, world.states(outcome)]).toEqual(["applied", ["done", "done"]]);
  expect([...world.cloud]).toEqual([grant.entry]);
});

test("operations of projects that another tool applies are left alone", async () => {
  const others = [operation("put", attached("A"), { mode: "review" }), { ...revoke, mode: "cleanup", leftover: true }];
  const world = await worldOf([revoke.entry], [grant, ...others]);
  await execute(world.request);
  expect(world.written).toEqual([grant]);
});

describe("what was shown", () => {
  test("one operation that nobody saw stops them all", async () => {
    const world = await swap();
    const extra = operation("put", attached("AdministratorAccess"));
    world.operations = [grant, extra, revoke];
    expect(await execute(world.request)).toMatchObject({ status: "stale", unshown: [extra] });
    expect(world.written).toEqual([]);
  });

  test.each(["review", "cleanup"])("what was shown in %s mode is not agreed for manage", async (mode) => {
    const world = await worldOf([revoke.entry], [{ ...revoke, mode, leftover: true }]);
    world.operations = [revoke];
    expect((await execute(world.request)).status).toBe("stale");
  });

  test("the gates judge the plan made under the lock", async () => {
    const world = await swap();
    const outcome = await execute({ ...world.request, terms: { config: applyConfig({ maxRemovals: 0 }) } });
    expect(outcome).toMatchObject({ status: "refused", refusals: [{ code: "too-many-removals" }] });
    expect(world.written).toEqual([]);
  });
});

describe("reading back", () => {
  test("a grant that never shows means that nothing is revoked", async () => {
    const world = await swap();
    world.beforeWrite = async () => false;
    const outcome = await execute(world.request);
    expect([outcome.status, world.states(outcome)]).toEqual(["failed", ["unconfirmed", "not-started"]]);
    expect(world.written).toEqual([grant]);
  });

  test("a grant that shows late is waited for", async () => {
    const world = await swap();
    let reads = 0;
    world.beforeWrite = async (written) => written !== grant;
    world.beforeRead = async () => ++reads === 3 && world.cloud.put(grant.entry);
    expect((await execute({ ...world.request, patienceMs: 30_000 })).status).toBe("applied");
  });

  test("a read that fails is not taken for absence", async () => {
    const world = await worldOf([revoke.entry], [revoke]);
    world.unread = true;
    expect(await execute(world.request)).toMatchObject({ status: "failed", steps: [{ state: "unconfirmed" }] });
  });

  test("a grant that the revoke takes with it is not reported as done", async () => {
    const world = await swap();
    world.beforeWrite = async (written) => void (written === revoke && world.cloud.remove(grant.entry));
    const outcome = await execute(world.request);
    expect([outcome.status, world.states(outcome)]).toEqual(["failed", ["unconfirmed", "done"]]);
  });

  test("a request that both grants and revokes waits for the grants before it", async () => {
    const second = operation("put", attached("Second"));
    const world = await worldOf([revoke.entry], [grant, second, revoke]);
    world.request.writer.batch = () => [[grant], [second, revoke]];
    world.beforeWrite = async () => false;
    expect(world.states(await execute(world.request))).toEqual(["unconfirmed", "not-started", "not-started"]);
  });

  test("a removal that the cloud forces first stays first", async () => {
    const first = { ...revoke, goesFirst: "The quota is full." };
    const world = await worldOf([revoke.entry], [first, grant]);
    expect((await execute(world.request)).status).toBe("applied");
    expect(world.written).toEqual([first, grant]);
  });
});

describe("resuming", () => {
  test("a refused write reports what was and was not done, and the next attempt does only the rest", async () => {
    const second = operation("put", attached("Second"));
    const world = await worldOf([revoke.entry], [grant, second, revoke]);
    world.beforeWrite = failAt(second, new UserError("AccessDenied for live-name"));
    const failed = await execute(world.request);
    expect(world.states(failed)).toEqual(["done", "failed", "not-started"]);
    expect(failed.cause).toContain("live-name");
    expect(failed.reason).not.toContain("live-name");

    world.beforeWrite = async () => {};
    expect(world.states(await execute(world.request))).toEqual(["done", "done", "done"]);
    expect(world.written).toEqual([grant, second, revoke]);
  });

  const role = iamEntry("role", ACCOUNT, "role/reports", [], { path: "/" });
  const create = operation("put", role);

  test("a role that the run made just before it died is its own, and is reported as done", async () => {
    const world = await worldOf([], [create, grant]);
    world.beforeWrite = failAt(create, new Error("killed"));
    await expect(execute(world.request)).rejects.toThrow("killed");
    world.cloud.put(role);
    world.operations = [operation("adopt", role), grant];
    const outcome = await execute(world.request);
    expect([outcome.status, world.states(outcome)]).toEqual(["applied", ["done", "done"]]);
  });

  test.each([
    ["before the apply", false],
    ["after the cloud refused ours", true],
  ])("a role that someone else made %s is not taken over", async (_, tried) => {
    const world = await worldOf([], [create, grant]);
    world.beforeWrite = failAt(create, new UserError("denied"));
    if (tried) await execute(world.request);
    world.cloud.put(role);
    world.operations = [operation("adopt", role), grant];
    expect(await execute(world.request)).toMatchObject({ status: "stale", unshown: [{ action: "adopt" }] });
  });

  test("an adoption that was shown is recorded and writes nothing", async () => {
    const world = await worldOf([role], [operation("adopt", role)]);
    expect(world.states(await execute(world.request))).toEqual(["done"]);
    expect(world.written).toEqual([]);
  });
});

describe("locking", () => {
  test("an identity that another apply holds, in any spelling, keeps this one out", async () => {
    const world = await swap();
    const lease = await world.store.leases.acquire(identitiesOf([operation("put", attached("X", "REPORTS"))]));
    expect(await execute(world.request)).toEqual({ status: "busy" });
    expect(await execute({ ...world.request, shown: { ...world.request.shown, identities: [] } })).toEqual({
      status: "busy",
    });
    await lease.release();
    expect((await execute(world.request)).status).toBe("applied");
  });

  test("roles that share only one of AWS's policies do not wait for each other", async () => {
    const world = await swap();
    await world.store.leases.acquire(identitiesOf([operation("put", attached("New", "other"))]));
    expect((await execute(world.request)).status).toBe("applied");
  });

  test("two applies of one change at once make each write once", async () => {
    const world = await swap();
    const request = { ...world.request, patienceMs: 30_000 };
    await Promise.all([execute(request), execute({ ...request, run: { ...RUN, id: "run-2" } })]);
    expect(world.written).toEqual([grant, revoke]);
  });

  test("an apply that loses its lease makes no further write", async () => {
    const world = await swap();
    world.beforeWrite = () => world.store.database.db.updateTable("leases").set({ expires_at: 0 }).execute();
    await expect(execute(world.request)).rejects.toThrow(LeaseLost);
    expect(world.written).toEqual([grant]);
  });

  test("an aborted apply stops between writes and frees its locks", async () => {
    const world = await swap();
    const stop = new AbortController();
    world.beforeWrite = async () => stop.abort(new Error("stopping"));
    await expect(execute({ ...world.request, signal: stop.signal })).rejects.toThrow("stopping");
    expect(world.written).toEqual([grant]);
    expect(await world.store.leases.acquire(world.request.shown.identities)).toBeDefined();
  });
});
