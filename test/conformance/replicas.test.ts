import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import pLimit from "p-limit";
import { expect, onTestFinished, test } from "vitest";
import { groupBy, unique } from "../../src/core/collections.ts";
import { attachment, iamEntry } from "../../src/services/aws/iam/model.ts";
import { mergesIn } from "../../src/store/github/merges.ts";
import { config } from "../github/manifests.ts";
import { applyCommandOf, planOf, resultOf } from "../github/support.ts";
import { ACCOUNT } from "../stand-ins/world.ts";
import { LONG_LEASES, operatorBinding, prepareApp } from "../support/app.ts";
import { contrib, ownPolicy, roleArn } from "../support/manifests.ts";
import { startPostgres } from "./support/postgres.ts";

const SEED = Number(process.env.REPLICAS_SEED ?? 1);
const REPOSITORIES = ["acme/data", "acme/web", "acme/ops"];
const ROLES = ["reports", "billing", "search"];
const PULLS_PER_REPOSITORY = 7;
const DELIVERIES_PER_ROUND = [200, 150, 150];
const FAILING_SHARE = 0.2;
const LEASE_SECONDS = 5;
const ENDED_SESSION = /idle-in-transaction|not queryable|Connection terminated/;

const DRAWS = fc.sample(fc.noBias(fc.nat(999_999)), { seed: SEED, numRuns: 50_000 });
let drawn = 0;
const random = () => DRAWS[drawn++ % DRAWS.length] / 1e6;
const pick = (items) => items[Math.floor(random() * items.length)];

/** Every repository changes the same roles in the same order, so that their applies meet. */
const CHANGES = REPOSITORIES.flatMap((repository, owner) =>
  Array.from({ length: PULLS_PER_REPOSITORY }, (_, index) => ({
    repository,
    name: `grant-${owner}-${index}`,
    role: ROLES[index % ROLES.length],
  })),
);

const manifestOf = ({ name, role }, version) => ({
  [`${name}.yaml`]: contrib("RolePolicyAttachment", name, {
    roleName: role,
    policyArn: ownPolicy(`${name}-${version}`),
  }),
});
const grantOf = ({ name, role }, version) => attachment(ACCOUNT, `role/${role}`, ownPolicy(`${name}-${version}`));
const isIamWrite = (call) => call.write && call.name.startsWith("iam:");
const replicaOf = (call) => Number(/app\/replica-(\d)/.exec(call.headers["user-agent"])?.[1]);
/** Each attempt at an apply assumes the role afresh, so its key tells it from every other. */
const attemptOf = (call) => /Credential=(\w+)/.exec(call.headers.authorization)?.[1];

/** Half of the faults come before the call takes effect, and half lose only its answer. */
function failSome(server, faults) {
  const chosen = new WeakMap();
  const tally = { calls: 0, failed: 0 };
  server.hook((call, moment) => {
    if (moment === "before") {
      tally.calls++;
      if (random() < FAILING_SHARE) chosen.set(call, pick(faults));
    }
    const fault = chosen.get(call);
    if (!fault || moment !== (fault.after ? "after" : "before")) return undefined;
    tally.failed++;
    return fault;
  });
  return tally;
}

/**
 * Names the turn that each call belongs to. A write that was under way when its replica stalled arrives late, which no lease
 * can prevent. So an attempt's turn also ends with a silence in which its lease may have lapsed.
 */
function recordTurns(clouds) {
  const [turns, latest] = [new Map(), new Map()];
  clouds.hook((call, moment) => {
    if (moment !== "before") return;
    const [attempt, at] = [attemptOf(call), performance.now()];
    const last = latest.get(attempt);
    const since = last && at - last.at < (LEASE_SECONDS * 1000) / 2 ? last.since : at;
    latest.set(attempt, { at, since });
    turns.set(call, `${attempt} ${since}`);
  });
  return turns;
}

async function prepareOnPostgres(repositories, env = {}) {
  const postgres = await startPostgres();
  onTestFinished(postgres.stop);
  const app = await prepareApp({
    operator: operatorBinding(repositories, { applyRole: roleArn("latchkey-apply") }),
    env: {
      DATABASE_URL: await postgres.createDatabase(),
      LATCHKEY_LEASE_SECONDS: String(LEASE_SECONDS),
      LATCHKEY_RETRY_MS: "50",
      ...env,
    },
  });
  onTestFinished(app.stop);
  // With leases this short, PostgreSQL ends a transaction that stalls, and a server that is starting then exits.
  const spawn = (options = {}) =>
    app.spawn(options).catch((error) => (ENDED_SESSION.test(error.message) ? spawn(options) : Promise.reject(error)));
  return { ...app, spawn };
}

/** Settles, and sends again what a server refused because PostgreSQL had ended its stalled transaction. */
async function delivered({ github: { webhooks }, settled }) {
  await webhooks.sent();
  const latest = new Map(webhooks.attempts.map(({ delivery, status }) => [delivery, status]));
  const refused = [...latest].filter(([, status]) => status >= 500);
  for (const [delivery] of refused) webhooks.queue(delivery);
  return refused.length > 0 ? delivered({ github: { webhooks }, settled }) : settled();
}

test("three replicas apply every merge once and in turn, through lost calls, a kill and a pause", async () => {
  const app = await prepareOnPostgres(REPOSITORIES);
  const { github, clouds } = app;
  const { webhooks } = github;
  const replicas = await Promise.all([0, 1, 2].map((n) => app.spawn({ env: { AWS_SDK_UA_APP_ID: `replica-${n}` } })));

  clouds.seed(CHANGES.map((change) => grantOf(change, "old")));
  for (const version of ["draft", "new"]) {
    clouds.seed(
      CHANGES.map(({ name }) => iamEntry("policy", ACCOUNT, `policy/${name}-${version}`, [], { description: "" })),
    );
  }
  const repositories = new Map(
    [...groupBy(CHANGES, ({ repository }) => repository)].map(([name, own]) => {
      const files = Object.assign(config("manage"), ...own.map((change) => manifestOf(change, "old")));
      return [name, github.createRepository(name, files)];
    }),
  );

  const turnOf = recordTurns(clouds);
  const gaps = [];
  clouds.hook(() => {
    gaps.push(...CHANGES.filter((change) => !["old", "new"].some((version) => clouds.has(grantOf(change, version)))));
  });
  const lostAnswers = [
    { status: 500, after: true },
    { drop: true, after: true },
  ];
  const tallies = [
    failSome(clouds, [{ status: 400 }, { status: 503 }, ...lostAnswers]),
    failSome(github, [{ status: 429, headers: { "retry-after": "0" } }, { status: 502 }, ...lostAnswers]),
  ];

  const events = [];
  /** Sends what `act` causes, padded with repeats to `total` and shuffled. */
  async function round(total, act) {
    webhooks.hold();
    const result = act();
    const distinct = webhooks.release();
    // An approval calls for no job, so it is not stored.
    events.push(...distinct.filter(({ event }) => event !== "pull_request_review"));
    const repeats = Array.from({ length: total - distinct.length }, () => pick(distinct));
    const shuffled = [...distinct, ...repeats].map((delivery) => ({ delivery, rank: random() }));
    await pLimit(12).map(
      shuffled.sort((a, b) => a.rank - b.rank),
      ({ delivery }) => webhooks.send(delivery),
    );
    await app.until(async () => (await app.store.deliveries.missing(events.map(({ guid }) => guid))).length === 0);
    await app.settled();
    return result;
  }

  const pulls = await round(DELIVERIES_PER_ROUND[0], () =>
    CHANGES.map((change) => {
      const pull = repositories.get(change.repository).open(manifestOf(change, "draft"));
      pull.push(manifestOf(change, "new"));
      return pull;
    }),
  );
  expect(pulls.filter((pull) => !planOf(pull)?.includes("-new"))).toEqual([]);
  await round(DELIVERIES_PER_ROUND[1], () => {
    for (const pull of pulls) {
      pull.review("reviewer");
      pull.comment("reviewer", applyCommandOf(pull));
    }
  });

  async function killOneMidWrite() {
    const held = clouds.pause(isIamWrite, "after");
    const killed = replicaOf(await held.reached);
    await replicas[killed].kill();
    held.release({ drop: true });
    return killed;
  }

  /** The replica sleeps with a throttled write to repeat, and wakes when another has made that write. */
  async function pauseOneMidWrite(killed) {
    const held = clouds.pause((call) => call.name === "iam:AttachRolePolicy" && replicaOf(call) !== killed);
    const call = await held.reached;
    const replica = replicas[replicaOf(call)];
    replica.signal("SIGSTOP");
    held.release({ status: 400 });
    await sleep(2 * LEASE_SECONDS * 1000);
    await app.until(() => clouds.has(attachment(ACCOUNT, `role/${call.input.RoleName}`, call.input.PolicyArn)));
    const woken = { attempt: attemptOf(call), from: clouds.calls.length };
    replica.signal("SIGCONT");
    return woken;
  }

  const [woken] = await Promise.all([
    killOneMidWrite().then(pauseOneMidWrite),
    round(DELIVERIES_PER_ROUND[2], () => pulls.map((pull) => pull.merge(pick(["merge", "squash", "rebase"])))),
  ]);
  await app.settled();

  expect(pulls.map(resultOf).filter((result) => !result?.includes("applied 2 operations"))).toEqual([]);
  expect(pulls.map(planOf)).not.toContain(undefined);
  const policiesOf = (grants) => grants.map(({ on, item }) => `${on} ${item}`).sort();
  expect(policiesOf(clouds.entries({ kind: "attachment" }))).toEqual(
    policiesOf(CHANGES.map((change) => grantOf(change, "new"))),
  );
  expect(gaps).toEqual([]);
  expect((await app.store.jobs.counts()).failed).toBe(0);

  const afterWaking = clouds.calls.slice(woken.from).filter((call) => attemptOf(call) === woken.attempt);
  expect(afterWaking.filter(isIamWrite)).toEqual([]);
  const writes = clouds.calls.filter(isIamWrite);
  for (const [role, onRole] of groupBy(writes, ({ input }) => input.RoleName)) {
    const turns = onRole.map((call) => turnOf.get(call)).filter((turn, index, all) => turn !== all[index - 1]);
    expect(turns.length, `applies that took turns on ${role}`).toBeGreaterThanOrEqual(REPOSITORIES.length);
    expect(turns, `applies that took turns on ${role}`).toEqual([...new Set(turns)]);
  }
  const redelivered = webhooks.attempts.length - DELIVERIES_PER_ROUND.reduce((sum, amount) => sum + amount);
  console.info(JSON.stringify({ events: events.length, redelivered, writes: writes.length, tallies }));
});

// Above, applies seldom meet between two writes, so that test can pass with no leases at all.
test("an apply waits for another repository's that is in the middle of its writes to the same role", async () => {
  const changes = [CHANGES[0], CHANGES[PULLS_PER_REPOSITORY]];
  const app = await prepareOnPostgres(REPOSITORIES.slice(0, 2), { ...LONG_LEASES, LOG_LEVEL: "debug" });
  const { github, clouds, logs } = app;
  await Promise.all([app.spawn(), app.spawn()]);
  clouds.seed(changes.map((change) => grantOf(change, "old")));
  clouds.seed(changes.map(({ name }) => iamEntry("policy", ACCOUNT, `policy/${name}-new`, [], { description: "" })));
  const pulls = changes
    .map((change) => github.createRepository(change.repository, { ...config("manage"), ...manifestOf(change, "old") }))
    .map((repository, index) => repository.open(manifestOf(changes[index], "new")));
  await delivered(app);
  for (const pull of pulls) {
    pull.review("reviewer");
    pull.comment("reviewer", applyCommandOf(pull));
  }
  await delivered(app);

  const held = clouds.pause(isIamWrite, "after");
  pulls[0].merge();
  await held.reached;
  pulls[1].merge();
  // Its job ends either way: it gives up its turn, or it has applied.
  await app.until(() => logs.some(({ kind, repository }) => kind === "apply" && repository === changes[1].repository));
  held.release();
  await delivered(app);

  expect(unique(clouds.calls.filter(isIamWrite).map(({ input }) => input.PolicyArn))).toEqual(
    changes.flatMap(({ name }) => [ownPolicy(`${name}-new`), ownPolicy(`${name}-old`)]),
  );
});

test("a replica that wakes just before its apply does not reopen a merge that another has finished", async () => {
  const [change] = CHANGES;
  const app = await prepareOnPostgres([change.repository]);
  const { github, clouds, store, logs } = app;
  const sleeper = await app.spawn();
  clouds.seed([grantOf(change, "old"), grantOf(change, "new")]);
  const repository = github.createRepository(change.repository, { ...config("manage"), ...manifestOf(change, "old") });
  const pull = repository.open(manifestOf(change, "new"));
  await delivered(app);
  pull.review("reviewer");
  pull.comment("reviewer", applyCommandOf(pull));
  await delivered(app);

  // The apply reads the reviews before it writes, but so do the jobs that come before it.
  const applying = store.database.db.selectFrom("jobs").select("id").where("kind", "=", "apply");
  let isAsleep = false;
  github.hook(async ({ name }) => {
    if (!name.endsWith("reviews") || !(await applying.where("state", "=", "running").executeTakeFirst())) return;
    isAsleep ||= sleeper.signal("SIGSTOP");
  });
  pull.merge();
  // The server may be asleep before it has answered.
  const merging = delivered(app);
  await app.until(() => isAsleep);
  await app.spawn();
  const merge = () => mergesIn(store.database, repository.id).get(pull.number);
  await app.until(async () => (await merge())?.state === "done");

  logs.length = 0;
  sleeper.signal("SIGCONT");
  await app.until(() => logs.some(({ kind, level }) => kind === "apply" && level === "warn"));
  await merging;
  expect((await merge()).state).toBe("done");
  expect(clouds.names(isIamWrite)).toEqual(["iam:DetachRolePolicy"]);
});
