import { readFileSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { latchkey } from "../../cli/shell.ts";
import { FULL, QUEUE, READ } from "../../github/manifests.ts";
import { planOf, resultOf } from "../../github/support.ts";
import { nextId } from "../../stand-ins/github/records.ts";
import { operatorBinding, prepareApp, REPOSITORY } from "../../support/app.ts";
import { cloudWith } from "./inputs.ts";

/** Commands lapse and old rows are pruned, so every time is moved on until the server stopped a minute ago. */
function readRecording(name) {
  const read = (suffix) => readFileSync(new URL(`0.1.0/${name}.${suffix}`, import.meta.url), "utf8");
  const shift = 1000 * Math.floor((Date.now() - JSON.parse(read("github.json")).stoppedAt) / 1000 - 60);
  const moved = (text) =>
    text
      .replace(/\b1\d{12}\b/g, (time) => String(Number(time) + shift))
      .replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, (time) =>
        new Date(Date.parse(time) + shift).toISOString().replace(".000", ""),
      );
  return { dump: moved(read("sql")), github: JSON.parse(moved(read("github.json"))) };
}

function restoreRepository(github, { id, tip, commits, blobs, pulls }) {
  github.webhooks.hold();
  const repository = github.createRepository(REPOSITORY, {}, { id });
  const { git } = repository;
  const opened = pulls.map(() => repository.open({}));
  for (const { sha, parents, files } of commits) {
    const contents = Object.fromEntries(Object.entries(files).map(([path, blob]) => [path, blobs[blob]]));
    git.commits.set(sha, { ...git.commit(git.edit(new Map(), contents), parents, "Restored", "author"), sha });
  }
  repository.branches.set(repository.defaultBranch, tip);
  for (const [index, pull] of opened.entries()) Object.assign(pull, pulls[index], { testMerge: undefined });
  const lastId = Math.max(...pulls.flatMap(({ comments }) => comments.map((comment) => comment.id)));
  while (nextId() < lastId);
  github.webhooks.release();
  return opened;
}

/**
 * Upgrades from a store that record.ts saved. `load` runs the dump in a new database, and resolves with the
 * environment that names it and with its rows by table. The tests run in order, on one server.
 */
export async function releasedStore(name, load) {
  const recording = readRecording(name);
  const { env, tables } = await load(recording.dump);
  const operator = operatorBinding();
  for (const { repositories } of [...operator.aws, ...operator.google]) repositories[0].id = recording.github.id;
  const app = await prepareApp({ env, operator });
  afterAll(app.stop);
  const [, armed, asked, unplanned] = restoreRepository(app.github, recording.github);
  app.clouds.seed(cloudWith(READ, "s3:PutObject"));
  const policiesOf = (role) =>
    app.clouds.entries({ kind: "attachment", on: `role/${role}` }).map(({ item }) => item[0].split("/").at(-1));

  describe(`the ${name} store of version 0.1.0`, () => {
    test("keeps every row through the migrations", async () => {
      expect(tables.jobs.filter(({ state }) => state === "waiting").map(({ kind }) => kind)).toEqual(
        expect.arrayContaining(["command", "pull"]),
      );
      for (const [table, rows] of Object.entries(tables)) {
        const kept = await app.store.database.db.selectFrom(table).selectAll().execute();
        expect(kept, table).toEqual(expect.arrayContaining(rows.map((row) => expect.objectContaining(row))));
      }
    });

    test("has a journal that `latchkey history` prints", async () => {
      const { status, out } = await latchkey(`history --repository ${REPOSITORY}`, { env });
      expect(status).toBe(0);
      expect(out.match(/reviewer {2}acme\/infra#1 .*\n {2}confirmed: /g)).toHaveLength(3);
      expect(out).toMatch(new RegExp(`Detach .*${FULL}`));
      expect(out).toMatch(/before: .*s3:GetObject.*\n {2}after: .*s3:PutObject/);
    });

    test("has waiting jobs, which run", async () => {
      await app.serve();
      await app.settled();
      expect(planOf(asked)).toContain("**Armed**");
      expect([planOf(unplanned), unplanned.check.conclusion]).toEqual([expect.stringContaining("/apply"), "success"]);
      expect(app.clouds.writes()).toEqual([]);
    });

    test("has an acceptance that still clears its finding", async () => {
      armed.comment("reviewer", "/plan");
      await app.settled();
      expect(planOf(armed)).toContain("Accepted by `reviewer`: it's been made by hand");
      expect(planOf(armed)).toContain("**Armed**");
      expect(armed.check.conclusion).toBe("success");
    });

    test("has armed pull requests, which their merges apply", async () => {
      for (const pull of [armed, asked]) {
        pull.merge();
        await app.settled();
      }
      expect(resultOf(armed)).toContain("applied 3 operations");
      expect(resultOf(asked)).toContain("applied 1 operation");
      expect([policiesOf("audit"), policiesOf("reports").sort()]).toEqual([[READ], [READ, QUEUE]]);
      expect(JSON.stringify(app.clouds.entries({ kind: "inline-policy" }))).toMatch(/s3:DeleteObject/i);
    });
  });
}
