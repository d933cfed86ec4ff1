import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { sql } from "kysely";
import { openStore, storeOptionsFrom } from "../../src/store/store.ts";
import { startClouds } from "../stand-ins/clouds.ts";
import { startGitHub } from "../stand-ins/github/github.ts";
import { repositoryId } from "../stand-ins/github/records.ts";
import { ACCOUNT, PROJECT } from "../stand-ins/world.ts";
import { HUNG_AFTER_MS } from "./environment.ts";

export const REPOSITORY = "acme/infra";

/** An entry of a target's `repositories`. */
export const listed = (repository: string) => ({ repository, id: repositoryId(repository) });

/** Binds these repositories to the stand-ins' account and project, for writing. `aws` adds to the account's settings. */
export function operatorBinding(names = [REPOSITORY], aws = {}) {
  const target = { repositories: names.map(listed), allowWrites: true };
  return { aws: [{ account: ACCOUNT, ...target, ...aws }], google: [{ project: PROJECT, ...target }] };
}

export interface AppOptions {
  /** The operator's config; by default `acme/infra` is bound. Drift reports are off unless it turns them on. */
  operator?: object;
  /** For every server, such as `DATABASE_URL` or `LATCHKEY_LEASE_SECONDS`. */
  env?: Record<string, string>;
}

export interface LogLine {
  level: string;
  msg: string;
  [field: string]: unknown;
}

/** For servers that are killed. No stall outlasts these leases, and `lapseLeases` ends them at once. */
export const LONG_LEASES = { LATCHKEY_LEASE_SECONDS: "3600" };

const KEPT_TABLES = ["migrations", "schedules", "deliveries"];

const hookUrl = (port: number) => `http://127.0.0.1:${port}/api/github/webhooks`;

/** The stand-ins and one store, with no server yet: add one with `serve`, or any number with `spawn`. */
export async function prepareApp({ operator = operatorBinding(), env: extra = {} }: AppOptions = {}) {
  const [github, clouds] = await Promise.all([startGitHub(), startClouds()]);
  const folder = mkdtempSync(join(tmpdir(), "latchkey-app-"));
  writeFileSync(join(folder, "operator.yml"), JSON.stringify({ driftEveryHours: 0, ...operator }));
  // The waits for the cloud shrink with the retries, unless a test sets them.
  const scale = Number(extra.LATCHKEY_RETRY_MS ?? 10) / 1000;
  const env = {
    ...clouds.env,
    ...github.env,
    PORT: "0",
    LATCHKEY_CONFIG: join(folder, "operator.yml"),
    LATCHKEY_STORE: join(folder, "latchkey.db"),
    LATCHKEY_WORKERS: "1",
    LATCHKEY_RETRY_MS: "10",
    LATCHKEY_SETTLE_SECONDS: String(120 * scale),
    LATCHKEY_WATCH_SECONDS: String(900 * scale),
    LATCHKEY_WRITE_SPACING: "off",
    ...extra,
  };
  const store = await openStore(storeOptionsFrom({ ...env, ...LONG_LEASES }));
  const logs: LogLine[] = [];
  const servers = new Set<() => Promise<void>>();

  /** Webhooks go to the server until its `stop`, which is returned. */
  function enlist(port: number, end: () => Promise<void>) {
    const url = hookUrl(port);
    github.webhooks.urls.push(url);
    const stop = async () => {
      servers.delete(stop);
      github.webhooks.urls = github.webhooks.urls.filter((other) => other !== url);
      await end();
    };
    servers.add(stop);
    return stop;
  }

  /** A cleanup goes on for as long as the cloud keeps it waiting, so tests wait for its comment instead. */
  function unfinished() {
    const jobs = store.database.db.selectFrom("jobs").select(["kind", "state", "attempts"]);
    return jobs.where("state", "in", ["waiting", "running"]).where("kind", "!=", "cleanup").execute();
  }

  async function until(isMet: () => unknown, timeoutMs = HUNG_AFTER_MS) {
    for (const deadline = Date.now() + timeoutMs; !(await isMet()); await sleep(12)) {
      if (Date.now() < deadline) continue;
      const trouble = logs.filter(({ level }) => level !== "info").slice(-3);
      throw new Error(`Timed out. ${JSON.stringify({ jobs: await unfinished(), trouble }, null, 2)}`);
    }
  }

  return {
    github,
    clouds,
    env,
    /** A connection of the test's own. */
    store,
    /** Of every server. */
    logs,
    until,

    /** Resolves once every webhook has been sent and every job that follows from them, but cleanup, is over. */
    settled: (timeoutMs?: number) =>
      until(async () => {
        await github.webhooks.sent();
        const sent = github.webhooks.attempts.length;
        if ((await unfinished()).length > 0) return false;
        await github.webhooks.sent();
        return sent === github.webhooks.attempts.length;
      }, timeoutMs),

    /** Keeps these schedules from firing, so that their calls cannot fall in the middle of a test. */
    async postpone(...names: string[]) {
      const fired_at = Date.now() + 86_400_000;
      await store.database.db
        .insertInto("schedules")
        .values(names.map((name) => ({ name, fired_at })))
        .onConflict((conflict) => conflict.column("name").doUpdateSet({ fired_at }))
        .execute();
    },

    /** Runs the server in this process. The SDKs read the clouds' address from this process's environment. */
    async serve(own: Record<string, string> = {}) {
      Object.assign(process.env, clouds.env);
      const { serve } = await import("../../src/github/serve.ts");
      const server = await serve({ ...env, ...own }, { write: (line) => logs.push(JSON.parse(line)) });
      return { ...server, url: hookUrl(server.port), stop: enlist(server.port, server.stop) };
    },

    /** Runs `latchkey serve` as a child process. */
    async spawn({ env: own = {} }: { env?: Record<string, string> } = {}) {
      const main = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
      const child = spawn(process.execPath, [main, "serve"], {
        cwd: folder,
        env: { ...env, PGAPPNAME: "spawned", ...own },
      });
      const exited = once(child, "exit");
      let stderr = "";
      child.stderr.on("data", (chunk) => {
        stderr += chunk;
      });
      const port = await new Promise<number>((resolve, reject) => {
        createInterface(child.stdout).on("line", (text) => {
          const line = JSON.parse(text);
          logs.push(line);
          if (line.msg === "Listening") resolve(line.port);
        });
        exited.then(() => reject(new Error(`The server ended at once: ${stderr}`)));
      });
      const kill = enlist(port, async () => {
        child.kill("SIGKILL");
        await exited;
      });
      return {
        port,
        url: hookUrl(port),
        kill,
        /** For SIGSTOP, SIGCONT and SIGTERM. */
        signal: (name: NodeJS.Signals) => child.kill(name),
        exited: exited.then(([status]) => status),
      };
    },

    /** Does to the store what the time of a lease would. Every server must have been killed. */
    async lapseLeases() {
      const { db } = store.database;
      if (extra.DATABASE_URL) {
        // A dead server's last statements may still be running.
        const sessions = sql`select from pg_stat_activity where datname = current_database() and application_name = 'spawned'`;
        await until(async () => (await sessions.execute(db)).rows.length === 0);
        await sql`update pgboss.job set started_on = '2000-01-01' where state = 'active'`.execute(db);
      }
      await db.updateTable("jobs").set({ due_at: 0 }).where("state", "=", "running").execute();
      await db.updateTable("leases").set({ expires_at: 0 }).execute();
    },

    /** Empties GitHub, the clouds and the store for the next test, whose repositories get the same ids again. */
    async reset() {
      // SQLite blocks the thread, so a write here would deadlock with a transaction of a server that has just started.
      await new Promise(setImmediate);
      github.repositories.length = 0;
      github.webhooks.release();
      await until(async () => (await store.jobs.counts()).running === 0);
      const { db } = store.database;
      await db.deleteFrom("jobs").where("state", "=", "waiting").execute();
      await until(async () => (await store.jobs.counts()).running === 0);
      for (const { name, schema } of await db.introspection.getTables()) {
        if (schema !== "pgboss" && !KEPT_TABLES.includes(name)) await db.deleteFrom(name as never).execute();
      }
      github.clear();
      clouds.reset();
      logs.length = 0;
    },

    async stop() {
      await Promise.all([...servers].map((stop) => stop()));
      await Promise.all([github.stop(), clouds.stop(), store.close()]);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type TestApp = Awaited<ReturnType<typeof prepareApp>>;

/** The stand-ins, and the real server in this process. */
export async function startApp(options?: AppOptions) {
  const app = await prepareApp(options);
  return { ...app, server: await app.serve() };
}
