// Runs a released server against its own stand-ins, and saves the store that it wrote and what GitHub held by then.
//
//     npx tsx test/store/released/record.ts BUILT_CHECKOUT test/store/released/VERSION
//
// A recording is never made again or edited: it stands for the stores that users of that version have.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import Libsql from "libsql";
import { startPostgres } from "../../conformance/support/postgres.ts";
import { toolPath } from "../../conformance/support/tools.ts";
import { attachment, config, FULL, managed, QUEUE, READ, role, TOPIC } from "../../github/manifests.ts";
import { cloudWith, terraform } from "./inputs.ts";

const [checkout, folder] = process.argv.slice(2);
const { prepareApp, REPOSITORY } = await import(resolve(checkout, "test/support/app.ts"));

async function record(name, env, dump) {
  const app = await prepareApp({ env: { ...env, LATCHKEY_RETRY_MS: "200" } });
  const server = await app.spawn();
  const act = (result) => app.settled(120_000).then(() => result);
  const arm = (pull) => {
    pull.review("reviewer");
    pull.comment("reviewer", /\/apply \w+/.exec(pull.said[0])[0]);
  };
  app.clouds.seed(cloudWith(FULL, "s3:GetObject"));
  const repository = app.github.createRepository(REPOSITORY, {
    ...config("manage"),
    "s3.yaml": attachment(FULL),
    "audit.yaml": role("audit"),
    "iam/main.tf": terraform("s3:GetObject"),
  });

  const applied = await act(repository.open({ "s3.yaml": attachment(READ), "iam/main.tf": terraform("s3:PutObject") }));
  await act(arm(applied));
  await act(applied.merge());

  const audit = role("audit", { managedPolicyArns: [managed(READ)] });
  const armed = await act(repository.open({ "audit.yaml": audit, "iam/main.tf": terraform("s3:DeleteObject") }));
  await act(armed.comment("reviewer", `/accept ${/ id `?(\w+)/.exec(armed.said[0])[1]} it's been made by hand`));
  await act(arm(armed));

  // GitHub goes down, so the jobs for an `/apply` and for a new pull request are left waiting.
  const asked = await act(repository.open({ "queue.yaml": attachment(QUEUE, "reports", "queue") }));
  app.github.fail(/pulls/, { times: Number.POSITIVE_INFINITY });
  arm(asked);
  repository.open({ "topic.yaml": attachment(TOPIC, "reports", "topic") });
  await app.github.webhooks.sent();
  server.signal("SIGTERM");
  await server.exited;

  const { git } = repository;
  const github = {
    stoppedAt: Date.now(),
    id: repository.id,
    tip: repository.tip(),
    commits: [...git.commits.values()].map(({ sha, parents, files }) => ({
      sha,
      parents,
      files: Object.fromEntries([...files].map(([path, file]) => [path, file.sha])),
    })),
    blobs: Object.fromEntries([...git.blobs].map(([sha, bytes]) => [sha, bytes.toString()])),
    pulls: repository.pulls.map(({ head, state, merged, comments, reviews }) => ({
      head,
      state,
      merged,
      comments,
      reviews,
    })),
  };
  writeFileSync(join(folder, `${name}.sql`), dump(app.env));
  writeFileSync(join(folder, `${name}.github.json`), `${JSON.stringify(github, null, 2)}\n`);
  await app.stop();
}

function dumpSqlite({ LATCHKEY_STORE }) {
  const file = new Libsql(LATCHKEY_STORE);
  const all = (query) => file.prepare(query).all();
  const schema = all("select type, name, sql from sqlite_master where sql is not null");
  const rowsOf = ({ name }) => {
    const values = all(`pragma table_info("${name}")`).map((column) => `quote("${column.name}")`);
    const rows = all(`select ${values.join(" || ', ' || ")} as row from "${name}"`);
    return rows.map(({ row }) => `INSERT INTO "${name}" VALUES (${row})`);
  };
  const isOwn = ({ name }) => name !== "sqlite_sequence";
  const statements = [
    ...schema.filter(isOwn).map(({ sql }) => sql),
    ...schema.filter((object) => object.type === "table" && isOwn(object)).flatMap(rowsOf),
    "DELETE FROM sqlite_sequence",
    ...rowsOf({ name: "sqlite_sequence" }),
  ];
  return `${statements.join(";\n")};\n`;
}

function dumpPostgres({ DATABASE_URL }) {
  const dump = execFileSync(toolPath("pg_dump"), ["--inserts", "--no-owner", DATABASE_URL], { encoding: "utf8" });
  // Comments, empty lines and commands for psql.
  return dump.replace(/^(--.*|\\.*)?\n/gm, "");
}

mkdirSync(folder, { recursive: true });
await record("sqlite", {}, dumpSqlite);
const postgres = await startPostgres();
await record("postgres", { DATABASE_URL: await postgres.createDatabase() }, dumpPostgres).finally(postgres.stop);
