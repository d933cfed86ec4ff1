import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { IAM } from "@aws-sdk/client-iam";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { exampleRunsIn } from "../../src/store/examples.ts";
import { EVERY_SERVICE, IAM_EXAMPLES } from "../examples/fixtures.ts";
import { startClouds } from "../stand-ins/clouds.ts";
import { ACCOUNT, PROJECT } from "../stand-ins/world.ts";
import { LONG_LEASES, listed, prepareApp, REPOSITORY } from "../support/app.ts";
import { LOOPBACK_ONLY } from "../support/environment.ts";
import { temporaryFolder } from "../support/folders.ts";
import { allowing, TRUST } from "../support/manifests.ts";
import { startPostgres } from "./support/postgres.ts";
import { startMoto } from "./support/tools.ts";

const marked = { repositories: [listed(REPOSITORY)], sandbox: {} };
const SANDBOXES = { aws: [{ account: ACCOUNT, ...marked }], google: [{ project: PROJECT, ...marked }] };
const checksOf = (pull) => pull.repository.checks.filter(({ name }) => name.startsWith("Latchkey example"));

function start(cwd, env, ...args) {
  const child = spawn(process.execPath, [resolve("dist/cli/main.js"), "test", ...args, "--sandbox", ACCOUNT, "--yes"], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, ...LOOPBACK_ONLY, ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const all = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  return { child, ended: all.then(([[status], out, err]) => ({ status, output: out + err })) };
}

describe("against moto", () => {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  let iam: IAM;
  let before: unknown;

  async function account() {
    const { $metadata, ...details } = await iam.getAccountAuthorizationDetails({
      Filter: ["Role", "User", "Group", "LocalManagedPolicy"],
    });
    return { ...details, providers: (await iam.listOpenIDConnectProviders({})).OpenIDConnectProviderList };
  }

  beforeAll(async () => {
    moto = await startMoto();
    iam = new IAM({ endpoint: moto.url, region: "us-east-1", credentials: { accessKeyId: "t", secretAccessKey: "t" } });
    // The examples' own names are taken.
    await iam.createRole({ RoleName: "checkout", AssumeRolePolicyDocument: JSON.stringify(TRUST) });
    const { Policy } = await iam.createPolicy({
      PolicyName: "orders",
      PolicyDocument: JSON.stringify(allowing("s3:*")),
    });
    await iam.attachRolePolicy({ RoleName: "checkout", PolicyArn: Policy.Arn });
    await iam.createOpenIDConnectProvider({ Url: "https://builds.example.com", ThumbprintList: ["cd".repeat(20)] });
    before = await account();
  });
  afterAll(() => moto.stop());

  test("each IAM example passes in two processes at once, and the account is left as it was", async () => {
    const folder = temporaryFolder(IAM_EXAMPLES);
    const results = await Promise.all([0, 1].map(() => start(folder, moto.env, ".").ended));
    for (const { status, output } of results) {
      const tally = `${Object.keys(IAM_EXAMPLES).length - 1} passed, 1 partly tested`;
      expect([output, status]).toEqual([expect.stringContaining(tally), 0]);
      expect(output).toContain("Not tested: `AccessKey/clerk`.");
    }
    expect(await account()).toEqual(before);
  });

  test("a role and its inline policy pass through the webhook", async () => {
    const app = await prepareApp({ operator: { aws: SANDBOXES.aws } });
    onTestFinished(app.stop);
    await app.spawn({ env: moto.env });
    const pull = app.github.createRepository(REPOSITORY, { "README.md": "" }).open(IAM_EXAMPLES);
    pull.comment("maintainer", '/test-examples="role.yaml,inline.yaml"');
    await app.settled();
    expect(checksOf(pull).map(({ conclusion }) => conclusion)).toEqual(["success", "success"]);
    expect(await account()).toEqual(before);
  });
});

/** Each matches a call of one phase. Those that only read are told by the write that they follow. */
function momentsIn(clouds) {
  const readAfter = (write, skipped) => {
    const seen = new Set();
    return (call) => clouds.writes().includes(write) && call.name === "iam:GetRole" && seen.add(call).size > skipped;
  };
  return {
    "create, at the scaffolding": "glue:CreateTable",
    "create, at a role": "iam:CreateRole",
    "create, at a grant": /^lakeformation:.*Grant/,
    update: "iam:DeleteRolePolicy",
    "a plan after the update": readAfter("iam:DeleteRolePolicy", 1),
    "delete, at a role": "iam:DeleteRole",
    "delete, at the scaffolding": "glue:DeleteTable",
  };
}

describe("a command that is stopped", () => {
  const FILES = { "all.yaml": EVERY_SERVICE, "next.yaml": IAM_EXAMPLES["policy.yaml"] };

  async function stopAt(clouds, folder, moment, signal) {
    clouds.addLakeAdmins();
    const held = clouds.pause(moment, "after");
    const { child, ended } = start(folder, clouds.env, "all.yaml", "--sandbox", PROJECT);
    await Promise.race([held.reached, ended.then(({ output }) => expect.fail(output))]);
    expect(clouds.withoutLakeAdmins()).not.toEqual([]);
    child.kill(signal);
    await (signal === "SIGKILL" ? ended : once(child.stderr, "readable"));
    held.release();
    return ended;
  }

  test.each(["SIGINT", "SIGTERM"])("by %s cleans up before it ends", async (signal) => {
    const clouds = await startClouds();
    onTestFinished(clouds.stop);
    const { status, output } = await stopAt(clouds, temporaryFolder(FILES), "iam:CreateRole", signal);
    expect([status, output, ...clouds.withoutLakeAdmins()]).toEqual([1, expect.stringContaining("1 cancelled")]);
  });

  test.each(Object.keys(momentsIn({})))("by SIGKILL in %s is cleaned up by the next one", async (name) => {
    const clouds = await startClouds();
    onTestFinished(clouds.stop);
    const folder = temporaryFolder(FILES);
    await stopAt(clouds, folder, momentsIn(clouds)[name], "SIGKILL");
    const { status } = await start(folder, clouds.env, "next.yaml", "--sandbox", PROJECT).ended;
    expect([status, ...clouds.withoutLakeAdmins()]).toEqual([0]);
  });
});

describe.each(["SQLite", "PostgreSQL"])("a server on %s", (kind) => {
  test("that is killed in each phase leaves nothing after a restart, and finishes the example", async () => {
    const postgres = kind === "PostgreSQL" ? await startPostgres() : undefined;
    onTestFinished(() => postgres?.stop());
    const database = postgres ? { DATABASE_URL: await postgres.createDatabase() } : {};
    const app = await prepareApp({
      operator: SANDBOXES,
      env: { ...database, ...LONG_LEASES, LATCHKEY_RETRY_MS: "50" },
    });
    onTestFinished(app.stop);
    const { github, clouds } = app;
    clouds.addLakeAdmins();
    const repository = github.createRepository(REPOSITORY, { "README.md": "" });
    let server = await app.spawn();

    for (const phase of ["create", "second plan", "update", "import", "delete", "nothing left"]) {
      const pull = repository.open({ "all.yaml": EVERY_SERVICE });
      const current = () => checksOf(pull).filter(({ head_sha }) => head_sha === pull.head);
      const write = { create: "iam:CreateRole", update: "iam:PutRolePolicy", delete: "iam:DeleteRole" }[phase];
      const isDue = (call) => current()[0]?.output.title === `Running: ${phase}` && (!write || call.name === write);
      const held = clouds.pause(isDue, "after");
      pull.comment("maintainer", '/test-examples="all.yaml"');
      await held.reached;
      await server.kill();
      await app.lapseLeases();
      held.release();
      server = await app.spawn();
      await app.settled();
      const left = [...clouds.withoutLakeAdmins(), ...(await exampleRunsIn(app.store.database).all())];
      expect([phase, ...current().map(({ conclusion }) => conclusion), ...left]).toEqual([phase, "success"]);
      expect(pull.said.filter((body) => body.includes("Latchkey examples"))).toHaveLength(1);
    }
  });
});
