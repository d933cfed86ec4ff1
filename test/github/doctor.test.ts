import { afterAll, describe, expect, test } from "vitest";
import { checkApp } from "../../src/github/doctor/index.ts";
import { diagnoseWebhook } from "../../src/github/doctor/webhook.ts";
import { unconfirmedIn } from "../../src/github/jobs/recover.ts";
import { gitHubUrls, serverSettings } from "../../src/github/settings.ts";
import { startGitHub } from "../stand-ins/github/github.ts";

const github = await startGitHub();
afterAll(github.stop);

const at = (path) => ({ url: `https://user:hidden@latchkey.example${path}` });

test.each([
  ["a delivery that got through", {}, [200, 400], true, "1 of the last 2"],
  ["no delivery", {}, [], true, "untested"],
  ["a wrong secret", {}, [400, 200], false, "the same secret"],
  ["a server that is down", {}, [0], false, "Start `latchkey serve`"],
  ["a wrong path", at("/"), [404], false, "to `https://latchkey.example/api/github/webhooks`"],
  ["a wrong path that nothing was sent to", at("/webhook"), [], false, "Set the App's webhook URL"],
  ["the health check's path", at("/healthz"), [200], false, "Set the App's webhook URL"],
  ["a path that a proxy rewrites", at("/latchkey"), [200], true, "`https://latchkey.example/latchkey` took"],
  ["no URL", { url: "" }, [], false, "no webhook URL"],
  ["no secret", { secret: undefined }, [], false, "no webhook secret"],
  ["a form", { content_type: "form" }, [], false, "not `json`"],
])("the webhook with %s", (_, config, statuses, ok, text) => {
  const hook = { ...at("/api/github/webhooks"), content_type: "json", secret: "********", ...config };
  const attempts = statuses.map((status_code) => ({ status_code, status: "", delivered_at: "" }));
  expect(diagnoseWebhook(hook, attempts)).toEqual({ ok, detail: expect.stringContaining(text) });
});

test.each([
  ["went to a former address", { url: "https://old.example/api/github/webhooks" }, true, "untested"],
  ["was answered by another program", { response: { payload: "<html>Sign in</html>" } }, false, "other than Latchkey"],
  ["has no answer on record", { response: { payload: null } }, true, "took the latest"],
])("a delivery with status 200 that %s", (_, details, ok, text) => {
  const hook = { ...at("/api/github/webhooks"), content_type: "json", secret: "********" };
  const attempts = [{ status_code: 200, status: "OK", delivered_at: "" }];
  expect(diagnoseWebhook(hook, attempts, details)).toEqual({ ok, detail: expect.stringContaining(text) });
});

test("the doctor reads the log of deliveries, and names each read that GitHub refuses", async () => {
  github.createRepository("acme/infra", { "main.tf": "" }).open({ "main.tf": "# edited" });
  github.teams.set("acme/security", ["reviewer"]);
  await github.webhooks.sent();
  const [, webhook, , reads] = await checkApp(github.env);
  expect(webhook).toMatchObject({ ok: false, detail: expect.stringContaining("failed to connect") });
  expect(reads).toMatchObject({ ok: true, detail: "Each read that was tried in `acme/infra` works." });

  for (const call of [/tarball/, /reviews/, /blobs/, /memberships/]) github.fail(call, { status: 403 });
  const refused = (await checkApp(github.env))[3];
  expect([refused.ok, refused.detail.match(/[\w' ]+(?= cannot)/g)]).toEqual([
    false,
    [" a file", " an archive", " reviews", " a team's members"],
  ]);
});

describe("recovery", () => {
  const PERIOD = 300_000;
  const attempt = (guid, time, status_code, redelivery = false) => ({
    id: 1,
    guid,
    delivered_at: new Date(time).toISOString(),
    status_code,
    redelivery,
  });

  /** The sweeps, of three days' worth, that ask for a delivery that always fails. */
  function sweepsThatAsk(othersGetThrough) {
    const [log, asked] = [[attempt("bad", 0, 400)], []];
    for (let sweep = 1; sweep <= 864; sweep++) {
      const others = othersGetThrough(sweep) ? [attempt("good", sweep * PERIOD - 1, 200)] : [];
      if (!unconfirmedIn([...others, ...log], sweep * PERIOD, PERIOD)[0]?.isDue) continue;
      asked.push(sweep);
      log.unshift(attempt("bad", sweep * PERIOD, 400, true));
    }
    return asked;
  }

  test("asks ever more rarely, at once when anything gets through, and not for ever", () => {
    expect(sweepsThatAsk(() => false)).toEqual([1, 2, 5, 12, 27, 58, 121, 248, 503]);
    expect(sweepsThatAsk((sweep) => sweep === 600)).toContain(600);
    expect(sweepsThatAsk(() => true)).toHaveLength(14);
  });

  test("does not take its own request for a new delivery", () => {
    expect(unconfirmedIn([attempt("old", 0, 400, true)], PERIOD, PERIOD)).toEqual([]);
  });
});

test.each([
  ["acme.ghe.com", "https://api.acme.ghe.com"],
  ["ghe.company.example", "https://ghe.company.example/api/v3"],
])("the API of %s is at %s", (GHE_HOST, api) => {
  expect(gitHubUrls({ GHE_HOST })).toEqual({ web: `https://${GHE_HOST}`, api });
});

test("a URL given as the host is refused", () => {
  expect(() => gitHubUrls({ GHE_HOST: "https://acme.ghe.com" })).toThrow("GHE_HOST: must be a host alone");
});

test("jobs are given up, and handed back in two seconds, before Docker kills the server at ten", () => {
  expect(serverSettings({}).LATCHKEY_STOP_SECONDS + 2).toBeLessThan(10);
});
