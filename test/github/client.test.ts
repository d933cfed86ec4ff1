import { afterAll, afterEach, expect, test, vi } from "vitest";
import { dataUnlessStatus } from "../../src/github/http-status.ts";
import { startGitHub } from "../stand-ins/github/github.ts";
import { clientOf } from "./client.ts";

const github = await startGitHub();
const { id } = github.createRepository("acme/infra", {});
const at = { owner: "acme", repo: "infra" };
const GET = "GET /repos/{owner}/{repo}";
afterEach(() => {
  vi.useRealTimers();
  github.clear();
});
afterAll(github.stop);

const exhausted = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1000", date: new Date(400_000).toUTCString() };

test.each([
  ["a secondary limit", { status: 403, message: "You have exceeded a secondary rate limit." }, 60],
  ["a 403 with Retry-After", { status: 403, headers: { "retry-after": "90" } }, 90_000],
  ["a 429 with Retry-After", { status: 429, headers: { "retry-after": "30" } }, 30_000],
  ["the primary limit, by GitHub's clock", { status: 403, headers: exhausted }, 600_000],
  ["the primary limit as a 429", { status: 429, headers: exhausted }, 600_000],
])("%s is no refusal, and nothing is sent until it is over", async (_, fault, waitMs) => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const client = await clientOf(github);
  const read = () => dataUnlessStatus([403, 429], client.rest.repos.get(at));
  github.fail(GET, fault);
  await expect(read()).rejects.toMatchObject({ waitMs });
  vi.advanceTimersByTime(waitMs - 1);
  await expect(read()).rejects.toMatchObject({ waitMs: 1 });
  expect(github.names(GET)).toHaveLength(1);
  vi.advanceTimersByTime(1);
  expect(await read()).toMatchObject({ id });
});

test("a 403 for a missing permission is a refusal", async () => {
  const headers = { "x-ratelimit-remaining": "4999", "x-ratelimit-reset": "1000" };
  github.fail(GET, { status: 403, message: "Resource not accessible by integration", headers });
  expect(await dataUnlessStatus([403], (await clientOf(github)).rest.repos.get(at))).toBeUndefined();
});

test.each(["reset", "clean"] as const)("an answer that keeps being cut short is an outage (%s)", async (cut) => {
  github.fail(GET, { cut, times: Infinity });
  await expect((await clientOf(github)).rest.repos.get(at)).rejects.toMatchObject({ status: 500 });
});

test("a failed call is repeated three times, unless it creates something", async () => {
  const client = await clientOf(github);
  github.fail(GET, { status: 502, times: 3 });
  expect((await client.rest.repos.get(at)).data).toMatchObject({ id });
  github.fail("POST issues", { status: 502 });
  await expect(client.rest.issues.create({ ...at, title: "Once" })).rejects.toMatchObject({ status: 502 });
  expect([github.names(GET).length, github.names("POST issues").length]).toEqual([4, 1]);
});
