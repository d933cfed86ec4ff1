import { describe, expect, onTestFinished, test } from "vitest";
import { RESUME_ROUND_JOB } from "../../../src/github/jobs/resume.ts";
import { Pull } from "../../stand-ins/github/pull.ts";
import { INSTALLATION_ID } from "../../stand-ins/github/records.ts";
import { attachment, config, FULL, QUEUE, READ, TOPIC } from "../manifests.ts";
import { applyCommandOf, planOf, resultOf } from "../support.ts";

/** An armed merge ends in a result, whatever GitHub does on the way. */
export function results(app) {
  const { github, clouds, repository } = app;
  const EDIT = { "s3.yaml": attachment(READ) };
  const ADD_QUEUE = { "queue.yaml": attachment(QUEUE, "reports", "queue") };
  const ADD_TOPIC = { "topic.yaml": attachment(TOPIC, "reports", "topic") };
  const resultCheckOf = (pull) => pull.repository.checkOn(pull.head, "Latchkey apply");
  const expectApplied = (pull) =>
    expect([app.policiesOf(), resultOf(pull)]).toEqual([[READ], expect.stringContaining("applied 2 operations")]);

  /** Merges, and holds the job that applies the merge at its first call while `meanwhile` happens. */
  async function mergeWhile(pull, meanwhile) {
    const held = github.pause((call) => call.name === "GET /repos/{owner}/{repo}");
    github.webhooks.hold();
    pull.merge();
    await github.webhooks.send(github.webhooks.release().find(({ event }) => event === "pull_request"));
    await held.reached;
    await meanwhile();
    await app.done(held.release());
  }

  async function resumeNow() {
    await app.done(await app.store.jobs.add(RESUME_ROUND_JOB));
  }

  describe("in a locked conversation", () => {
    test("the result is a check run, and the next merge is applied", async () => {
      const repo = repository();
      const pull = await app.arm(repo.open(EDIT));
      pull.locked = true;
      await app.done(pull.merge());
      expect(resultCheckOf(pull)).toMatchObject({
        conclusion: "success",
        output: { summary: expect.stringContaining("applied 2 operations") },
      });
      const next = await app.land(repo.open(ADD_QUEUE));
      expect([app.policiesOf(), resultCheckOf(next)]).toEqual([[READ, QUEUE], undefined]);
    });

    test("a plan that could not be posted is not applied, until it is unlocked and shown", async () => {
      const repo = repository();
      clouds.seed([app.grant(READ)]);
      const pull = await app.arm(repo.open(EDIT));
      clouds.remove([app.grant(READ)]);
      pull.locked = true;
      await app.done(pull.merge());
      expect(resultCheckOf(pull).conclusion).toBe("action_required");
      await app.done(pull.comment("reviewer", "/apply"));
      expect(clouds.writes()).toEqual([]);
      await app.done(pull.unlock());
      await app.done(pull.comment("reviewer", applyCommandOf(pull)));
      expectApplied(pull);
    });

    test("/cancel counts, though it cannot be answered", async () => {
      const pull = await app.arm(repository().open(EDIT));
      pull.locked = true;
      await app.done(pull.comment("reviewer", "/cancel"));
      await app.done(pull.merge());
      expect([clouds.writes(), resultCheckOf(pull).conclusion]).toEqual([[], "action_required"]);
    });

    test("a cleanup keeps one check run up to date", async () => {
      const pull = await app.arm(repository(config("cleanup")).open(EDIT));
      pull.locked = true;
      pull.merge();
      await app.until(() => resultCheckOf(pull)?.conclusion === "neutral");
      clouds.seed([app.grant(READ)]);
      await app.until(() => resultCheckOf(pull).conclusion === "success");
      expect(pull.repository.checks.filter(({ name }) => name === "Latchkey apply")).toHaveLength(1);
    });

    test("where checks are refused too, the log has the result, and the next merge is applied", async () => {
      const repo = repository();
      const pull = await app.arm(repo.open(EDIT));
      pull.locked = true;
      const mend = github.fail("POST check-runs", { status: 403, times: Infinity });
      await app.done(pull.merge());
      mend();
      expect(app.logs).toContainEqual(expect.objectContaining({ result: expect.stringContaining("applied 2") }));
      await app.land(repo.open(ADD_QUEUE));
      expect(app.policiesOf()).toEqual([READ, QUEUE]);
    });
  });

  describe("every commit of a pull request is applied, and no other", () => {
    test.each(["merge", "squash", "rebase"])("when a merge queue merges a group by %s", async (method) => {
      const repo = repository();
      const pulls = [repo.open(EDIT), repo.open(ADD_QUEUE)];
      for (const pull of pulls) pull.push({ [`${pull.number}.md`]: "Notes" });
      for (const pull of pulls) await app.arm(pull);
      await app.done(Pull.mergeGroup(pulls, method));
      expect(app.policiesOf()).toEqual([READ, QUEUE]);
      expect(pulls.map(resultOf).join()).toMatch(/applied 2 operations[\s\S]*applied 1 operation/);
    });

    test("when its head is pushed to the branch", async () => {
      const pull = repository().open(EDIT);
      pull.push({ "README.md": "Notes" });
      expectApplied(await app.land(pull, "fast-forward"));
    });

    test.each(["rebase", "squash"])("when the branch already has one of its commits, by %s", async (method) => {
      const repo = repository();
      const pull = repo.open(EDIT);
      pull.push({ "README.md": "Notes" });
      pull.push({ "LICENSE.md": "Terms" });
      const before = repo.push({ "README.md": "Notes" });
      expectApplied(await app.land(pull, method));
      const [{ record }] = await app.store.database.db.selectFrom("github_merges").select("record").execute();
      expect(JSON.parse(record).before).toBe(before);
    });
  });

  describe("a merge is applied after its repository", () => {
    const transfer = (repo) => {
      github.installations.set(78, { suspended: false });
      onTestFinished(() => void github.installations.delete(78));
      repo.rename("other/infra", 78);
    };
    const MOVES = [
      ["is renamed", (repo) => repo.rename("acme/platform")],
      [
        "is renamed, and another takes its name",
        (repo) => {
          repo.rename("acme/platform");
          github.createRepository("acme/infra", {});
        },
      ],
      ["is transferred", transfer],
      ["is made public and transferred", (repo) => transfer(Object.assign(repo, { visibility: "public" }))],
    ];

    test.each(MOVES)("%s", async (_, move) => {
      const pull = await app.arm(repository().open(EDIT));
      github.webhooks.hold();
      pull.merge();
      move(pull.repository);
      for (const delivery of github.webhooks.release()) await github.webhooks.send(delivery);
      expectApplied(await app.done(pull));
    });

    test.each(["private", "public"])("is transferred in the middle of the apply, being %s", async (visibility) => {
      const pull = await app.arm(repository({}, { visibility }).open(EDIT));
      const write = clouds.pause("iam:DetachRolePolicy");
      pull.merge();
      await write.reached;
      transfer(pull.repository);
      await app.done(write.release());
      expectApplied(pull);
    });

    test("was out of the App's reach for a while", async () => {
      const pull = await app.arm(repository().open(EDIT));
      await mergeWhile(pull, () => Object.assign(pull.repository, { installation: 0 }));
      expect(clouds.writes()).toEqual([]);
      pull.repository.installation = INSTALLATION_ID;
      await resumeNow();
      expectApplied(pull);
    });
  });

  describe("an answer that is cut short", () => {
    test.each(["reset", "clean"])("is asked for again, whichever call it is to (%s)", async (cut) => {
      const pull = await app.arm(repository().open(EDIT));
      const seen = new Set();
      github.hook(({ name }, moment) => (moment === "before" && seen.size < seen.add(name).size ? { cut } : undefined));
      await app.done(pull.merge("rebase"));
      expectApplied(pull);
    });

    test("is not a conversation without a /cancel", async () => {
      const pull = await app.arm(repository().open(EDIT));
      github.webhooks.hold();
      pull.comment("reviewer", "/cancel");
      github.webhooks.release();
      github.fail("GET issues/{number}/comments", { cut: "reset" });
      await app.done(pull.merge());
      expect([clouds.writes(), resultOf(pull)]).toEqual([[], expect.stringContaining("stopped")]);
    });
  });

  describe("a rate limit", () => {
    const SECONDARY = "You have exceeded a secondary rate limit.";

    test("is not taken for being outside the team, nor counted as a failure", async () => {
      github.teams.set("acme/security", ["reviewer"]);
      onTestFinished(() => void github.teams.clear());
      const pull = await app.arm(repository(config("manage", { teams: ["security"] })).open(EDIT));
      github.fail(/memberships/, { status: 403, message: SECONDARY, headers: { "retry-after": "0" }, times: 15 });
      await app.done(pull.merge());
      expectApplied(pull);
    });
  });

  describe("when the API lags its webhooks", () => {
    test("a push still gets its check", async () => {
      const pull = await app.done(repository().open(EDIT));
      pull.lag(4);
      await app.done(pull.push(ADD_QUEUE));
      expect([pull.check?.conclusion, planOf(pull)]).toEqual(["success", expect.stringContaining(QUEUE)]);
    });

    test("a pull request that is not found at first still gets its check", async () => {
      github.fail("GET pulls/{number}", { status: 404, times: 4 });
      expect((await app.done(repository().open(EDIT))).check?.conclusion).toBe("success");
    });

    test("a merge is still applied", async () => {
      const pull = await app.arm(repository().open(EDIT));
      pull.lag(8);
      await app.done(pull.merge());
      expectApplied(pull);
    });

    test("a merge is not applied from the branch as it was before", async () => {
      const repo = repository();
      const [before, pull] = [repo.tip(), await app.arm(repo.open(EDIT))];
      await mergeWhile(pull, () => {
        repo.branches.set("main", before);
        const stop = github.hook(({ name }, moment) => {
          if (moment !== "after" || name !== "GET git/ref/{ref}") return;
          repo.branches.set("main", pull.merged.sha);
          stop();
        });
      });
      expectApplied(pull);
    });
  });

  describe("an armed merge", () => {
    test("whose webhooks never come is applied", async () => {
      const pull = await app.arm(repository().open(EDIT));
      github.webhooks.hold();
      pull.merge();
      github.webhooks.release();
      await resumeNow();
      expectApplied(pull);
    });

    test.each([
      ["has a mistake", { ".github/latchkey.yml": "mode: [" }, "has mistakes"],
      ["is put in review mode", config("review"), "no project in `manage` or `cleanup` mode"],
      ["names another branch", config("manage", { branches: ["release"] }), "`main`"],
    ])("says why it is not applied when the config %s, and /plan tries again", async (_, edit, reason) => {
      const repo = repository();
      const pull = await app.arm(repo.open(EDIT));
      await app.done(repo.push(edit));
      await app.done(pull.merge());
      expect([app.policiesOf(), resultOf(pull)]).toEqual([[FULL], expect.stringContaining(reason)]);
      await app.done(repo.push(config("manage")));
      await app.done(pull.comment("reviewer", "/plan"));
      expectApplied(pull);
    });

    test("does not report success when the config breaks while it waits", async () => {
      const pull = await app.arm(repository().open(EDIT));
      await mergeWhile(pull, () => pull.repository.push({ ".github/latchkey.yml": "mode: [" }));
      expect([clouds.writes(), resultOf(pull)]).toEqual([[], expect.stringMatching(/failed[\s\S]*has mistakes/)]);
    });

    test("keeps its result when a later plan fails", async () => {
      const pull = await app.land(repository().open(EDIT));
      pull.repository.branches.delete("main");
      await app.done(pull.unlock());
      expectApplied(pull);
      expect(planOf(pull)).toContain("no default branch");
    });

    test("that has nothing left to write says so, where one that was never armed says nothing", async () => {
      const repo = repository();
      const [armed, plain] = [await app.arm(repo.open(ADD_QUEUE)), await app.done(repo.open(ADD_TOPIC))];
      clouds.seed([app.grant(QUEUE), app.grant(TOPIC)]);
      repo.permissions.set("reviewer", "read");
      for (const pull of [armed, plain]) await app.done(pull.merge());
      expect([armed, plain].map(resultOf)).toEqual([expect.stringContaining("nothing to apply"), undefined]);
    });

    test("that keeps losing its job fails, and a plain /apply resumes it", async () => {
      const pull = await app.arm(repository().open(EDIT));
      await mergeWhile(pull, () => Object.assign(pull.repository, { installation: 0 }));
      const { db } = app.store.database;
      const { record } = await db.selectFrom("github_merges").select("record").executeTakeFirst();
      await db
        .updateTable("github_merges")
        .set({ record: JSON.stringify({ ...JSON.parse(record), restarts: 2 }) })
        .execute();
      pull.repository.installation = INSTALLATION_ID;
      await resumeNow();
      expect(resultOf(pull)).toContain("interrupted too often");
      await app.done(pull.comment("reviewer", "/apply"));
      expectApplied(pull);
    });
  });
}
