import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { HUNG_AFTER_MS } from "../../support/environment.ts";
import { freePort, toolPath } from "./tools.ts";

const NOBODY = 65534;

/** Starts a new PostgreSQL cluster on loopback. `createDatabase` resolves with the URL of an empty database. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "latchkey-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const initialise = ["-D", folder, "-U", "latchkey", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8"];
  execFileSync(toolPath("initdb"), initialise, { ...options, stdio: "pipe" });

  const port = await freePort();
  const listen = ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", ""];
  const server = spawn(toolPath("postgres"), listen, { ...options, stdio: "ignore" });
  const urlOf = (database) =>
    `postgres://latchkey@127.0.0.1:${port}/${database}?connect_timeout=${HUNG_AFTER_MS / 1000}`;
  const admin = new pg.Pool({ connectionString: urlOf("postgres") }).on("error", () => {});
  while (!(await admin.query("select 1").catch(() => undefined))) {
    if (server.exitCode !== null) throw new Error("PostgreSQL did not start");
    await sleep(100);
  }

  let databases = 0;
  return {
    async createDatabase() {
      const name = `test_${++databases}`;
      await admin.query(`create database ${name}`);
      return urlOf(name);
    },
    /** Ends every connection to the test databases, as a failover does. */
    dropConnections: () =>
      admin.query("select pg_terminate_backend(pid) from pg_stat_activity where datname like 'test%'"),
    async stop() {
      await admin.end();
      server.kill("SIGQUIT");
      await once(server, "exit");
      rmSync(folder, { recursive: true });
    },
  };
}
