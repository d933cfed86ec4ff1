import { describe, expect, test } from "vitest";
import { pullsIn } from "../../../src/store/github/pulls.ts";
import { attachment, config, QUEUE, READ } from "../manifests.ts";
import { applyCommandOf, planOf, replyOn, resultOf } from "../support.ts";

const LONG_AGO = "2020-01-01T00:00:00Z";

/** Each may write something harmless first, and returns the act that stops. */
const WAYS = {
  "a comment": (pull) => () => pull.comment("maintainer", " /Cancel, this breaks prod"),
  "a review": (pull) => () => pull.review("maintainer", "COMMENTED", "/cancel"),
  "a review comment": (pull) => () => pull.commentOnLine("maintainer", "Wrong role. /cancel"),
  "a request for changes": (pull) => () => pull.review("maintainer", "CHANGES_REQUESTED"),
  "an edited comment": (pull) => {
    const comment = pull.comment("maintainer", "/help");
    return () => pull.editComment(comment, "/cancel");
  },
  "an edited review": (pull) => {
    const review = Object.assign(pull.review("maintainer", "COMMENTED", "Fine"), { submitted_at: LONG_AGO });
    return () => pull.editReview(review, "/cancel");
  },
  "an edited review comment": (pull) => {
    const comment = pull.commentOnLine("maintainer", "Fine");
    return () => pull.editCommentOnLine(comment, "/cancel");
  },
};

export function stopping(app) {
  const { github, clouds } = app;
  const opened = (files = {}) => app.done(app.repository(files).open({ "s3.yaml": attachment(READ) }));
  const isArmed = (pull) => planOf(pull).includes("**Armed**");

  /** Returns the webhooks, which are not sent. */
  function unheard(act) {
    github.webhooks.hold();
    act();
    return github.webhooks.release();
  }

  async function writesOfMerging(pull) {
    const before = clouds.writes().length;
    await app.done(pull.merge());
    return clouds.writes().length - before;
  }

  /** `autoApply` starts after one apply that a person asked for. */
  async function approvedUnderAutoApply() {
    const first = await opened(config("manage", { autoApply: true }));
    first.review("reviewer");
    first.comment("reviewer", "/apply");
    await app.done(first.merge());
    const pull = await app.done(first.repository.open({ "s3.yaml": attachment(QUEUE) }));
    await app.done(pull.review("reviewer"));
    return pull;
  }

  describe.each(Object.entries(WAYS))("a stop in %s", (_, prepare) => {
    test("disarms at once and says so, and a later /apply arms again", async () => {
      const pull = await opened();
      const stop = prepare(pull);
      await app.arm(pull);
      await app.done(stop());
      expect([isArmed(pull), replyOn(pull)]).toEqual([false, expect.stringMatching(/Cancelled|Disarmed/)]);
      await app.arm(pull);
      expect(await writesOfMerging(pull)).toBe(2);
    });

    test("holds when its webhook is lost", async () => {
      const pull = await opened();
      const stop = prepare(pull);
      await app.arm(pull);
      unheard(stop);
      expect([await writesOfMerging(pull), resultOf(pull)]).toEqual([0, expect.stringContaining("Nobody has asked")]);
    });

    test("holds under autoApply", async () => {
      const pull = await approvedUnderAutoApply();
      unheard(await app.done(prepare(pull)));
      expect([await writesOfMerging(pull), resultOf(pull)]).toEqual([
        0,
        expect.stringMatching(/Nobody has asked|has requested changes/),
      ]);
    });
  });

  describe("a stop", () => {
    test("from a reader or a bot is none, but one that a writer edits into a reader's comment is", async () => {
      const pull = await app.arm(await opened());
      for (const login of ["reader", "helper[bot]"]) pull.review(login, "CHANGES_REQUESTED", "/cancel");
      const comment = await app.done(pull.comment("reader", "Hm"));
      expect(isArmed(pull)).toBe(true);
      await app.done(pull.editComment(comment, "/cancel", "maintainer"));
      expect(isArmed(pull)).toBe(false);
    });

    test("does not lapse with age, as a command does", async () => {
      const pull = await app.arm(await opened());
      unheard(() => Object.assign(pull.comment("author", "/cancel"), { created_at: LONG_AGO, updated_at: LONG_AGO }));
      expect(await writesOfMerging(pull)).toBe(0);
    });

    test("that was never heard of does not undo a later /apply", async () => {
      const pull = await opened();
      unheard(() => Object.assign(pull.review("maintainer", "COMMENTED", "/cancel"), { submitted_at: LONG_AGO }));
      await app.arm(pull);
      expect(await writesOfMerging(pull)).toBe(2);
    });

    test("from before an /apply that version 0.1.0 recorded does not undo it", async () => {
      const pull = await opened();
      pull.comment("author", "/cancel");
      Object.assign(pull.review("maintainer", "CHANGES_REQUESTED"), { submitted_at: LONG_AGO });
      await app.arm(await app.done(pull));
      const pulls = pullsIn(app.store.database, pull.repository.id);
      await pulls.save({ ...(await pulls.get(pull.number)), stops: undefined, stoppedBefore: undefined });
      expect(await writesOfMerging(pull)).toBe(2);
    });

    test("outlasts an earlier /apply that is heard of later", async () => {
      const pull = await opened(config("manage", { approvals: 0 }));
      const [late] = unheard(() => pull.deleteComment(pull.comment("reviewer", applyCommandOf(pull))));
      await app.done(pull.comment("author", "/cancel"));
      await app.done(await github.webhooks.send(late));
      expect([replyOn(pull), await writesOfMerging(pull)]).toEqual([expect.stringContaining("came after it"), 0]);
    });

    test("counts again when it is put back, and not when it is reworded", async () => {
      const pull = await opened();
      const comment = pull.comment("author", "/cancel");
      await app.arm(pull);
      await app.done(pull.editComment(comment, "/cancel for now"));
      expect(isArmed(pull)).toBe(true);
      for (const text of ["Never mind", "/cancel"]) await app.done(pull.editComment(comment, text));
      expect(isArmed(pull)).toBe(false);
    });

    test("holds when it comes, unheard, while the merge waits its turn", async () => {
      const pull = await app.arm(await opened());
      const remove = github.hook(async ({ name }) => {
        if (name !== "GET pulls/{number}") return;
        if (!(await app.store.database.db.selectFrom("github_merges").selectAll().executeTakeFirst())) return;
        remove();
        unheard(() => pull.comment("author", "/cancel"));
      });
      expect([await writesOfMerging(pull), resultOf(pull)]).toEqual([0, expect.stringContaining("asked to stop")]);
    });

    test("by a request for changes ends, under autoApply, with that reviewer's approval", async () => {
      const pull = await approvedUnderAutoApply();
      for (const state of ["CHANGES_REQUESTED", "APPROVED"]) await app.done(pull.review("maintainer", state));
      expect([await writesOfMerging(pull), resultOf(pull)]).toEqual([2, expect.stringContaining("applied 2")]);
    });
  });
}
