import { describe, expect, test } from "vitest";
import { Pull } from "../../stand-ins/github/pull.ts";
import { attachment, config, FULL, QUEUE, READ, role, TOPIC } from "../manifests.ts";
import { applyCommandOf, planOf, resultOf } from "../support.ts";

/** Needs `acme/data` bound beside the repository, and the roles `latchkey-plan` and `latchkey-apply`. */
export function branches(app) {
  const { github, clouds } = app;
  const EDIT = { "s3.yaml": attachment(READ) };
  const ADD_QUEUE = { "queue.yaml": attachment(QUEUE, "reports", "queue") };
  const applyLate = (pull) => app.done(pull.comment("reviewer", applyCommandOf(pull)));

  function repository(files = {}, neighbour = {}) {
    clouds.seed([app.grant("IAMFullAccess", "latchkey-apply"), app.grant("IAMReadOnlyAccess", "latchkey-plan")]);
    if (neighbour) github.createRepository("acme/data", neighbour);
    return app.repository(files);
  }

  describe("a merge", () => {
    test.each(["merge", "squash", "rebase"])("by %s applies every commit of the pull request", async (method) => {
      const pull = repository().open(EDIT);
      pull.push(ADD_QUEUE);
      pull.repository.push({ "README.md": "Meanwhile" });
      await app.land(pull, method);
      expect(app.policiesOf()).toEqual([READ, QUEUE]);
    });

    test("is written by the apply role alone, in a session that names the pull request and the person", async () => {
      await app.land(repository().open(EDIT));
      const callers = (write) =>
        new Set(clouds.calls.filter((c) => c.name.startsWith("iam:") && c.write === write).map((c) => c.caller));
      expect([...callers(true)]).toEqual([expect.stringMatching(/latchkey-apply\/latchkey-pr1-reviewer$/)]);
      expect([...callers(false)].join()).not.toContain("latchkey-apply");
    });

    test("that was half applied does not leave its grant behind when the next one drops it", async () => {
      const mend = clouds.fail("iam:DetachRolePolicy", { status: 403, code: "AccessDenied", times: 99 });
      const { repository: repo } = await app.land(repository().open(EDIT));
      mend();
      await applyLate(await app.land(repo.open({ "s3.yaml": attachment(QUEUE) })));
      expect(app.policiesOf()).toEqual([QUEUE]);
    });
  });

  describe("several merges", () => {
    test("are applied in branch order, each under its own name, whichever is heard of first", async () => {
      const repo = repository();
      const [later, earlier] = [await app.arm(repo.open(ADD_QUEUE)), await app.arm(repo.open(EDIT))];
      github.webhooks.hold();
      earlier.merge();
      later.merge("squash");
      for (const delivery of github.webhooks.release().reverse()) await app.done(await github.webhooks.send(delivery));
      const history = await app.store.journal.history({ limit: 3 });
      expect(history.map(({ pullRequest }) => pullRequest).reverse()).toEqual([2, 2, 1]);
      expect([resultOf(earlier), resultOf(later)].join()).toMatch(/applied 2 operations[\s\S]*applied 1 operation/);
    });

    test("of a stack that share one commit stop no layer, though only the lowest is heard of", async () => {
      const repo = repository();
      const lower = repo.open(EDIT);
      repo.move("lower", lower.head);
      const upper = repo.open(ADD_QUEUE, { base: "lower" });
      for (const layer of [lower, upper]) layer.stack();
      for (const layer of [lower, upper]) await app.arm(layer);
      github.webhooks.hold();
      Pull.mergeGroup([lower, upper], "merge", "maintainer");
      await app.done(await github.webhooks.send(github.webhooks.release().find(({ action }) => action === "closed")));
      expect([resultOf(lower), resultOf(upper)].join()).toMatch(/nothing to apply[\s\S]*applied 3 operations/);
      expect(app.policiesOf()).toEqual([READ, QUEUE]);
    });

    test("an armed merge that is heard of late neither grants nor removes what the tip says otherwise of", async () => {
      const repo = repository();
      const pull = await app.arm(repo.open({ ...EDIT, ...ADD_QUEUE }));
      github.webhooks.hold();
      pull.merge();
      repo.push({ "s3.yaml": attachment(FULL) });
      for (const delivery of github.webhooks.release()) await github.webhooks.send(delivery);
      await app.settled();
      expect(app.policiesOf()).toEqual([FULL, QUEUE]);
      expect(resultOf(pull)).toContain("What a later commit undoes was left out");
    });

    test.each([
      ["a merge that nobody applied", async (repo) => app.done((await app.done(repo.open(EDIT))).merge())],
      ["a direct push", (repo) => app.done(repo.push(EDIT))],
    ])("%s is not forgotten, and is shown before it is applied", async (_, change) => {
      const repo = repository();
      await change(repo);
      const next = await app.land(repo.open(ADD_QUEUE));
      expect(clouds.writes()).toEqual([]);
      expect(planOf(next)).toMatch(/left unapplied[\s\S]*Detach `AmazonS3FullAccess`/);
      await applyLate(next);
      expect(app.policiesOf()).toEqual([READ, QUEUE]);
    });
  });

  describe("another repository on the account", () => {
    test("keeps what it declares, even if it began to after the plan was armed", async () => {
      const pull = await app.arm(repository({}, { "role.yaml": role("other") }).open(EDIT));
      github.repositories[0].push({ "shared.yaml": attachment(FULL) });
      await app.done(pull.merge());
      expect(app.policiesOf()).toEqual([FULL, READ]);
    });

    test.each([
      ["is out of the App's reach", null, /declared in `[\w/-]+`, which/],
      [
        "has a manifest that cannot be read",
        { "shared.yaml": `${attachment(FULL)}  : [` },
        /declared in `[\w/-]+` \(`shared.yaml:\d+`\)/,
      ],
    ])("allows no removal while it %s, and names it", async (_, neighbour, named) => {
      const pull = await app.done(repository({}, neighbour).open(EDIT));
      await app.done(pull.merge());
      await app.done(pull.comment("reviewer", "/apply"));
      expect([clouds.writes(), resultOf(pull)]).toEqual([[], expect.stringMatching(named)]);
    });
  });

  describe("cleanup", () => {
    const untilResult = (pull, text) => app.until(() => resultOf(pull)?.includes(text));

    test("is stopped by /cancel while it waits", async () => {
      const pull = await app.land(repository(config("cleanup")).open(EDIT));
      await app.done(pull.comment("author", "/cancel"));
      clouds.seed([app.grant(READ)]);
      await untilResult(pull, "stopped");
      expect(clouds.writes()).toEqual([]);
    });

    test("of two merges that wait together removes the leftover of each", async () => {
      clouds.seed([app.grant(QUEUE)]);
      const repo = repository({ ...config("cleanup"), ...ADD_QUEUE });
      const pulls = [
        await app.land(repo.open(EDIT)),
        await app.land(repo.open({ "queue.yaml": attachment(TOPIC, "reports", "queue") })),
      ];
      clouds.seed([app.grant(READ), app.grant(TOPIC)]);
      for (const pull of pulls) await untilResult(pull, "applied 1 operation");
      expect(app.policiesOf()).toEqual([READ, TOPIC]);
    });
  });
}
