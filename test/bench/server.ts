import { config } from "../github/manifests.ts";
import { prepareApp, REPOSITORY } from "../support/app.ts";
import { DEPLOYER, estate, GAINED, otherFiles, policyEdit } from "../support/estate.ts";
import { mebibytes, median, percentile, type Result, repeat, residentMib, seconds } from "./measure.ts";
import { sideBySide } from "./side-by-side.ts";

const WARMING_PUSHES = 10;
const TIMED_PUSHES = 15;
const BURST = 200;
const BURSTS = 3;
/** Garbage that is not collected yet moves resident memory by about this share. */
const FLAT = 1.1;

/** A fresh `latchkey serve` in its own process, and the 600 resources in a repository of `size` files. */
async function startServer(size: number) {
  // The harness shortens every wait and has one worker. These are the defaults.
  const app = await prepareApp({ env: { LATCHKEY_RETRY_MS: "1000", LATCHKEY_WORKERS: "3" } });
  await app.spawn();
  const { files, entries } = estate(600);
  const manifests = { ...files, ...config("review", {}, { actors: [DEPLOYER.arn] }) };
  app.clouds.seed(entries);
  const others = otherFiles(size - Object.keys(manifests).length);
  return { app, repository: app.github.createRepository(REPOSITORY, { ...manifests, ...others }) };
}

export async function warm(): Promise<Result[]> {
  const { tofu } = await sideBySide();
  const { app, repository } = await startServer(5000);
  const { github } = app;
  try {
    const pull = repository.open(policyEdit());
    await app.settled();
    const archives = github.names("GET tarball/{ref}").length;
    const coldCalls = github.calls.length;

    const pushes = await repeat(WARMING_PUSHES + TIMED_PUSHES, async (round) => {
      github.clear();
      github.webhooks.hold();
      const head = pull.push(policyEdit(round + 1));
      const comment = github.pause("PATCH issues/comments/{id}", "after");
      const start = performance.now();
      for (const delivery of github.webhooks.release()) github.webhooks.queue(delivery);
      const { body } = await comment.reached;
      const ms = performance.now() - start;
      comment.release();
      await app.settled();
      if (!body.includes(GAINED) || !body.includes(head.slice(0, 7))) throw new Error(`Not this push's plan: ${body}`);
      return { ms, calls: github.calls.length };
    });
    const ms = median(pushes.slice(WARMING_PUSHES).map((push) => push.ms));
    const calls = Math.max(...pushes.map((push) => push.calls));
    return [
      {
        measure: "Warm server, webhook to comment, against `tofu plan`",
        target: "50 times faster",
        found: `${(tofu.ms / ms).toFixed(1)} times: ${seconds(ms)} against ${seconds(tofu.ms)}`,
        met: tofu.ms / ms >= 50,
      },
      { measure: "Its GitHub calls, among 5,000 files", target: "at most 12", found: `${calls}`, met: calls <= 12 },
      {
        measure: "The same with a cold cache",
        target: "one archive",
        found: `${archives} archive in ${coldCalls} calls`,
        met: archives === 1,
      },
    ];
  } finally {
    await app.stop();
  }
}

export async function untouched(): Promise<Result[]> {
  const { app, repository } = await startServer(5000);
  const pull = repository.open({ "README.md": "Hello" });
  await app.settled().finally(app.stop);
  const [calls, comments] = [app.clouds.calls.length, pull.said.length];
  return [
    {
      measure: "A pull request that touches no manifest",
      target: "no cloud call, no comment",
      found: `${calls} calls, ${comments} comments`,
      met: calls + comments === 0 && pull.check.conclusion === "success",
    },
  ];
}

export async function burst(): Promise<Result[]> {
  const { app, repository } = await startServer(100);
  const { webhooks } = app.github;
  try {
    const bursts = await repeat(BURSTS, async () => {
      webhooks.hold();
      // Each burst has the same edits, so that a cache on its way to its bound is not taken for a leak.
      const pulls = Array.from({ length: BURST }, (_, index) => repository.open(policyEdit(index)));
      const start = performance.now();
      const waits = await Promise.all(
        webhooks
          .release()
          .map(async (delivery) => ((await webhooks.send(delivery)) === 200 ? performance.now() - start : Infinity)),
      );
      await app.settled(600_000);
      return {
        p99: percentile(waits, 0.99),
        ms: performance.now() - start,
        planned: pulls.filter(({ said, check }) => said.length === 1 && said[0].includes(GAINED) && check).length,
        mib: residentMib(Number(app.logs[0].pid)),
      };
    });
    const each = (show: (one: (typeof bursts)[number]) => string) => bursts.map(show).join(", ");
    return [
      {
        measure: `${BURSTS} bursts of ${BURST} pull requests: p99 acknowledgement`,
        target: "within 1 s",
        found: each(({ p99 }) => seconds(p99)),
        met: bursts.every(({ p99 }) => p99 <= 1000),
      },
      {
        measure: "Pull requests planned",
        target: "all",
        found: each(({ planned, ms }) => `${planned} in ${seconds(ms)}`),
        met: bursts.every(({ planned }) => planned === BURST),
      },
      {
        measure: "The server's memory after each",
        target: "flat: within 10% of the first",
        found: each(({ mib }) => mebibytes(mib)),
        met: bursts.every(({ mib }) => mib <= bursts[0].mib * FLAT),
      },
    ];
  } finally {
    await app.stop();
  }
}
