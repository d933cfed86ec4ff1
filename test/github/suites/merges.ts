import { describe, expect, test } from "vitest";
import { attachment, config, FULL, QUEUE, READ, TOPIC } from "../manifests.ts";
import { applyCommandOf, planOf, resultOf } from "../support.ts";

export function merges(app) {
  const { clouds, repository } = app;
  const EDIT = { "s3.yaml": attachment(READ) };
  const ADD_QUEUE = { "queue.yaml": attachment(QUEUE, "reports", "queue") };
  const applyLate = (pull) => app.done(pull.comment("reviewer", applyCommandOf(pull)));

  const untilResult = (pull, text) => app.until(() => resultOf(pull)?.includes(text));

  describe("a merge", () => {
    test("stops and posts the new plan when the cloud calls for what nobody was shown", async () => {
      const repo = repository();
      clouds.seed([app.grant(READ)]);
      const pull = await app.arm(repo.open(EDIT));
      clouds.remove([app.grant(READ)]);
      await app.done(pull.merge());
      expect([clouds.writes(), resultOf(pull)]).toEqual([[], expect.stringContaining("what nobody was shown")]);
      expect(planOf(pull)).toContain("makes 2 operations now");
      await applyLate(pull);
      expect(app.policiesOf()).toEqual([READ]);
    });

    test("that fails says what was and was not done, and a plain /apply resumes it", async () => {
      const mend = clouds.fail("iam:DetachRolePolicy", { status: 403, code: "AccessDenied", times: 99 });
      const pull = await app.land(repository().open(EDIT));
      expect(resultOf(pull)).toMatch(/failed[\s\S]*Not done\s+- Detach[\s\S]*Done\s+1\. Attach/);
      mend();
      await app.done(pull.comment("reviewer", "/apply"));
      expect(resultOf(pull)).toContain("applied 2 operations");
      expect(clouds.names("iam:AttachRolePolicy")).toHaveLength(1);
    });
  });

  describe("what is applied", () => {
    test("a late /apply never brings back what a later merge removed", async () => {
      const repo = repository();
      const old = await app.done(repo.open({ ...ADD_QUEUE, "topic.yaml": attachment(TOPIC, "reports", "topic") }));
      await app.done(old.merge());
      repo.push({ "queue.yaml": null });
      await applyLate(old);
      expect(app.policiesOf()).toEqual([FULL, TOPIC]);
    });

    test("autoApply waits for one /apply to confirm the baseline, and stops for /cancel or a plan that has grown", async () => {
      const repo = repository(config("manage", { autoApply: true }));
      const merged = async (edits, comment) => {
        const pull = await app.done(repo.open(edits));
        pull.review("reviewer");
        pull.comment("author", comment);
        await app.done(pull.merge());
        return pull;
      };
      const first = await merged(EDIT, "Ready");
      expect([clouds.writes(), resultOf(first)]).toEqual([
        [],
        expect.stringContaining("the first one is not automatic"),
      ]);
      await applyLate(first);
      await merged(ADD_QUEUE, "Ready");
      await merged({ "queue.yaml": null }, "/cancel");
      expect(app.policiesOf()).toEqual([READ, QUEUE]);

      clouds.seed([app.grant(TOPIC, "other")]);
      const widened = await app.done(
        repo.open({ "queue.yaml": attachment(QUEUE, "reports", "queue"), "t.yaml": attachment(TOPIC, "other") }),
      );
      widened.review("reviewer");
      clouds.remove([app.grant(TOPIC, "other")]);
      await app.done(repo.rerun(widened.check));
      await app.done(widened.merge());
      expect([app.policiesOf("other"), resultOf(widened)]).toEqual([
        [],
        expect.stringContaining("after it was approved"),
      ]);
    });

    test("a project that vanishes removes nothing until that is accepted", async () => {
      const grant = `resource "aws_iam_role_policy_attachment" "a" {\n role = "reports"\n policy_arn = "${app.grant(QUEUE).item[0]}"\n}`;
      clouds.seed([app.grant(QUEUE)]);
      const pull = await app.done(repository({ "team/main.tf": grant }).open({ "team/main.tf": null }));
      const [, id] = /is gone.*accept `(\w+)`/.exec(planOf(pull));
      await app.done(pull.comment("reviewer", `/accept ${id} the team is no more`));
      await app.land(pull);
      expect(app.policiesOf()).toEqual([FULL]);
    });
  });

  test("cleanup waits for the owner's grant, removes the leftover, and does not fight when it comes back", async () => {
    const pull = await app.land(repository(config("cleanup")).open(EDIT));
    await untilResult(pull, "cleanup is waiting");
    expect(clouds.writes()).toEqual([]);
    clouds.seed([app.grant(READ)]);
    await untilResult(pull, "checking that it stays removed");
    expect(app.policiesOf()).toEqual([READ]);
    clouds.seed([app.grant(FULL)]);
    await untilResult(pull, "will not remove it again");
    expect(clouds.writes()).toEqual(["iam:DetachRolePolicy"]);
  });
}
