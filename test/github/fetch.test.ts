import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { fetchWhole } from "../../src/github/fetch.ts";
import { serveLoopback } from "../stand-ins/http.ts";

const serve = () =>
  serveLoopback(({ url, method, headers, body }) => ({
    name: url.pathname,
    run() {
      if (url.pathname === "/endless") return { status: 302, headers: { location: `${url.href}0` } };
      if (url.pathname === "/moved") return { status: 307, headers: { location: url.searchParams.get("to") } };
      const echo = JSON.stringify({ method, body, token: headers.authorization });
      return { headers: { "content-encoding": "gzip" }, body: gzipSync(echo) };
    },
  }));
const [api, other] = await Promise.all([serve(), serve()]);
afterAll(() => Promise.all([api.stop(), other.stop()]));

const CALL = { method: "PATCH", headers: { authorization: "token" }, body: "é" };
const echoOf = async (path) => JSON.parse(String((await fetchWhole(api.url + path, CALL)).body));

test("a redirect repeats the call, and only its own origin gets the token", async () => {
  expect(await echoOf("/moved?to=/echo")).toEqual({ method: "PATCH", body: "é", token: "token" });
  expect(await echoOf(`/moved?to=${other.url}/echo`)).toEqual({ method: "PATCH", body: "é" });
});

test("redirects without end are a failure", async () => {
  await expect(echoOf("/endless?n=0")).rejects.toThrow("too often");
});
