import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Pull } from "../../stand-ins/github/pull.ts";
import { attachment, CONFIG, config, FULL, managed, QUEUE, READ, role, TOPIC } from "../manifests.ts";
import { planOf, replyOn } from "../support.ts";

export function planning(app) {
  const { github, clouds } = app;
  const EDIT = { "s3.yaml": attachment(READ) };
  const repositoryCalls = () => github.names((call) => call.url.pathname.includes("/repos/"));

  describe("the comment", () => {
    test("is not posted, and no cloud is called, when no manifest is touched", async () => {
      const pull = await app.done(app.repository().open({ "README.md": "Hello" }));
      expect([pull.said, clouds.calls, pull.check.conclusion]).toEqual([[], [], "success"]);
    });

    test("is edited in place, and says so when a push takes the change back", async () => {
      const pull = await app.done(app.repository().open(EDIT));
      await app.done(pull.push({ "s3.yaml": attachment(FULL) }));
      expect(pull.said).toEqual([expect.stringContaining("no access changes")]);
    });

    test("is not confused with one where somebody typed its marker", async () => {
      const pull = app.repository().open(EDIT);
      const forged = ["reader", "other[bot]"].map((login) => pull.comment(login, "<!-- latchkey:plan -->\nAll fine"));
      await app.settled();
      expect(forged.map(({ body }) => body)).toEqual(Array(2).fill("<!-- latchkey:plan -->\nAll fine"));
      expect(planOf(pull)).toContain(READ);
    });

    test("is posted once although the answer to the POST is lost", async () => {
      github.fail("POST issues/{number}/comments", { after: true, status: 502 });
      const pull = await app.arm(app.repository().open(EDIT));
      expect(pull.said).toEqual([expect.stringContaining("**Armed**")]);
    });

    test("is put back when someone edits it", async () => {
      const pull = await app.done(app.repository().open(EDIT));
      await app.done(pull.editComment(pull.comments[0], "<!-- latchkey:plan -->\nNothing to see", "author"));
      expect(planOf(pull)).toContain(READ);
    });

    test("keeps markup and mentions in names as text", async () => {
      const name = "x`@everyone <img src=x> [a](https://evil.example)\n/apply";
      const pull = await app.done(app.repository().open({ "@all <b>.yaml": attachment(READ, name, "odd") }));
      const outsideCode = planOf(pull).replace(/`[^`\n]*`/g, "");
      expect(planOf(pull)).toContain("everyone");
      expect(outsideCode).not.toMatch(/@everyone|@all|<img|<b>\.|evil\.example|^\/apply/m);
    });

    test("comes with its fix as a suggestion, once, when that lies in the diff", async () => {
      const fields = (policy) => `{ roleName: reports, policyArn: "${managed(policy)}" }`;
      const head = "apiVersion: iam.aws.crossplane.io/v1beta1\nkind: RolePolicyAttachment\nmetadata:\n  name: s3\n";
      const file = (policy) => ({ "s3.yaml": `${head}spec:\n  forProvider: ${fields(policy)}\n` });
      const pull = await app.done(app.repository({ ...config("review"), ...file(FULL) }).open(file(READ)));
      await app.done(pull.push({ "README.md": "Hello" }));
      expect(pull.reviewComments).toMatchObject([
        { line: 4, body: expect.stringMatching(/```suggestion\n {2}name: s3.+\n```/) },
      ]);
    });

    test("shows only the newest head, however long an older plan takes", async () => {
      const read = clouds.pause(/^iam:/);
      const pull = app.repository().open(EDIT);
      await read.reached;
      const older = pull.head;
      pull.push({ "s3.yaml": attachment(QUEUE) });
      await app.done(read.release());
      expect(github.calls.filter(({ write, body }) => write && body.includes(READ))).toEqual([]);
      expect([planOf(pull).includes(QUEUE), pull.repository.checkOn(older)]).toEqual([true, undefined]);
    });
  });

  describe("what is planned", () => {
    const listing = (...policies) => role("reports", { managedPolicyArns: policies.map(managed) });

    test("is the merge into the target's tip, so a push that meets an open pull request plans it again", async () => {
      const repository = app.repository({ ...config("review"), "s3.yaml": role("reports") });
      const pull = repository.open({ "queue.yaml": attachment(QUEUE) });
      const unrelated = await app.done(repository.open({ "other.yaml": role("other") }));
      expect(pull.check.conclusion).toBe("success");
      github.clear();
      await app.done(repository.push({ "s3.yaml": listing(FULL) }));
      expect(planOf(pull)).toContain("writers-fight");
      expect(github.calls.filter(({ url }) => url.pathname.endsWith(`/pulls/${unrelated.number}`))).toEqual([]);
    });

    test("is merged here, line by line, when GitHub has no test merge", async () => {
      const file = (first, second) =>
        [attachment(first, "reports", "a"), attachment(second, "reports", "b")].join("---\n");
      const repository = app.repository({ "s3.yaml": file(FULL, QUEUE) }, { testMerges: false });
      const from = repository.tip();
      clouds.seed([app.grant(TOPIC)]);
      repository.push({ "s3.yaml": file(FULL, TOPIC) });
      const pull = await app.done(repository.open({ "s3.yaml": file(READ, QUEUE) }, { from }));
      expect(planOf(pull)).toContain(`Attach \`${READ}\``);
      expect(planOf(pull)).not.toMatch(new RegExp(`${QUEUE}|${TOPIC}`));
    });

    test("is nothing when the manifests conflict, and the check is not green", async () => {
      const repository = app.repository();
      const from = repository.tip();
      repository.push({ "s3.yaml": attachment(QUEUE) });
      const pull = await app.done(repository.open(EDIT, { from }));
      expect(planOf(pull)).toContain("`s3.yaml` conflict with `main`");
      expect(pull.check.conclusion).toBe("action_required");
    });

    test("in a merge queue is the entry on top of those ahead of it", async () => {
      const repository = app.repository({ ...config("review"), "s3.yaml": role("reports") });
      const [first, second] = [
        repository.open({ "s3.yaml": listing(FULL) }),
        repository.open({ "q.yaml": attachment(QUEUE) }),
      ];
      const ahead = first.enqueue();
      const behind = await app.done(second.enqueue(ahead));
      const checks = [first.check, second.check, repository.checkOn(ahead), repository.checkOn(behind)];
      expect(checks.map(({ conclusion }) => conclusion)).toEqual(["success", "success", "success", "failure"]);
    });

    test("is read again when someone re-runs the check", async () => {
      const pull = await app.done(app.repository().open(EDIT));
      clouds.seed([app.grant(READ)]);
      await app.done(pull.repository.rerun(pull.check));
      expect(pull.check.output.summary).toContain("1 operation");
    });

    test("is read again for a fork when someone re-runs all checks, and links to the pull request", async () => {
      const pull = await app.done(app.repository().open(EDIT, { fork: true }));
      await app.done(pull.repository.rerunAll(pull.check));
      expect(pull.repository.checks.map(({ details_url }) => details_url)).toEqual([pull.url, pull.url]);
    });

    test("for a layer of a stack is all that its merge brings to the stack's base, where it is applied", async () => {
      const repository = app.repository();
      const lower = repository.open(EDIT);
      repository.move("lower", lower.head);
      const upper = await app.done(repository.open({ "q.yaml": attachment(QUEUE, "reports", "q") }, { base: "lower" }));
      expect(upper.check).toBeUndefined();
      await app.done(upper.stack());
      expect([upper.check.conclusion, planOf(upper)]).toEqual(["success", expect.stringContaining(READ)]);
      await app.arm(lower);
      await app.arm(upper);
      await app.done(Pull.mergeGroup([lower, upper], "squash", "maintainer"));
      expect(app.policiesOf()).toEqual([READ, QUEUE]);
    });

    test("can start from a first commit with no files, and is no longer armed once closed", async () => {
      const repository = github.createRepository("acme/infra", {});
      const first = await app.done(repository.open({ ...config("manage"), "other.yaml": role("other") }));
      expect(first.check.conclusion).toBe("success");
      await app.done(first.merge());
      const pull = await app.arm(repository.open({ "new.yaml": role("new") }));
      expect(planOf(pull)).toContain("**Armed**");
      await app.done(pull.close());
      expect(planOf(pull)).toMatch(/role `new`.*Closed without a merge/is);
      expect(planOf(pull)).not.toContain("Armed");
    });
  });

  describe("credentials", () => {
    test.each([
      ["a fork", "acme/infra", true, "A fork is planned offline"],
      ["a repository that has only a sandbox", "acme/unlisted", false, "bound this repository to no cloud account"],
    ])("are not used for %s", async (_, name, fork, reason) => {
      const repository = app.repository(config("manage", {}, { account: clouds.account }), { name });
      const pull = await app.done(repository.open(EDIT, { fork }));
      await app.done(pull.comment("maintainer", "/apply"));
      expect(planOf(pull)).toContain("Planned offline");
      expect(replyOn(pull)).toContain(reason);
      expect(clouds.calls).toEqual([]);
    });

    test.each([
      ["are sent for a branch of a private, bound repository", {}, {}, "Bearer registry-secret"],
      ["are not sent for a fork", {}, { fork: true }, undefined],
      ["are not sent for a public repository", { visibility: "public" }, {}, undefined],
      ["are not sent for a repository that is not bound", { name: "acme/unlisted" }, {}, undefined],
    ])("from TF_TOKEN_ variables %s", async (_, settings, options, authorization) => {
      const sent = [];
      const fetchFromLoopback = fetch;
      vi.stubEnv("TF_TOKEN_registry_example", "registry-secret");
      vi.stubEnv("TF_TOKEN_unlisted_example", "another-secret");
      vi.stubGlobal("fetch", async (url, init) => {
        const { hostname } = new URL(url);
        if (hostname === "127.0.0.1") return fetchFromLoopback(url, init);
        sent.push([hostname, init.headers.authorization]);
        return new Response(null, { status: 404 });
      });
      onTestFinished(() => void vi.unstubAllGlobals().unstubAllEnvs());
      const call = (name) => `module "${name}" {\n  source = "${name}.example/acme/iam/aws"\n}\n`;
      const edit = { "iam/main.tf": call("registry") + call("unlisted") };
      const pull = await app.done(app.repository({}, settings).open(edit, options));
      expect(sent).toEqual([["registry.example", authorization]]);
      expect(pull.check.conclusion).toBe("action_required");
      expect(JSON.stringify([pull.said, pull.check, app.logs])).not.toContain("-secret");
    });

    test("are not steered by a config edit inside the pull request", async () => {
      const repository = app.repository(config("review"));
      const pull = await app.done(repository.open({ ...EDIT, ...config("manage", { approvals: 0, autoApply: true }) }));
      expect(planOf(pull)).toMatch(/counts once it is on the default branch[\s\S]*stays attached/);
      await app.done(pull.comment("author", "/apply"));
      await app.done(pull.merge("merge", "author"));
      expect(clouds.writes()).toEqual([]);
    });

    test("give a public repository counts, and no live name, account or error", async () => {
      const repository = app.repository({ "s3.yaml": role("reports") }, { visibility: "public" });
      const pull = await app.done(
        repository.open({ "s3.yaml": role("reports", { managedPolicyArns: [managed(READ)] }) }),
      );
      expect(planOf(pull)).toContain("undeclared-stripped");
      clouds.world.awsCaller = "arn:aws:iam::555555555555:user/hidden";
      await app.done(pull.comment("maintainer", "/plan"));
      expect(pull.check.conclusion).toBe("action_required");
      const published = github.calls.filter(({ write }) => write).map(({ body }) => body);
      expect(published.join()).not.toMatch(new RegExp(`${FULL}|${clouds.account}|555555555555`));
    });
  });

  describe("the check", () => {
    test("passes an unchecked change once it is accepted, in the merge queue too, and until it changes", async () => {
      const script = (policy) => ({ "grant.sh": `attach ${managed(policy)}` });
      const pull = await app.done(app.repository().open(script(READ)));
      const conclusions = [pull.check.conclusion];
      await app.done(pull.comment("reviewer", `/accept ${/id (\w+)/.exec(planOf(pull))[1]} read it`));
      const queued = await app.done(pull.enqueue(pull.repository.open(EDIT).enqueue()));
      conclusions.push(pull.check.conclusion, pull.repository.checkOn(queued).conclusion);
      await app.done(pull.push(script(FULL)));
      expect([...conclusions, pull.check.conclusion]).toEqual([
        "action_required",
        "neutral",
        "neutral",
        "action_required",
      ]);
    });

    test("fails on the line of a mistake in an edited config", async () => {
      const pull = await app.done(app.repository().open({ [CONFIG]: "mode: manage\naply: {}\n" }));
      expect(pull.check).toMatchObject({
        conclusion: "failure",
        output: { annotations: [{ path: CONFIG, start_line: 2 }] },
      });
      expect(planOf(pull)).toContain("`apply`");
    });

    test("is not green under a broken config, and lets the config be mended", async () => {
      const repository = app.repository({ [CONFIG]: "mode: sometimes" });
      const pulls = await app.done([
        repository.open({ "other.yaml": role("other") }),
        repository.open(config("manage")),
      ]);
      expect(pulls.map(({ check }) => check.conclusion)).toEqual(["action_required", "neutral"]);
    });

    test("takes an outage of GitHub's for no fault of the manifests, and says so until it is over", async () => {
      github.fail("GET git/blobs/{sha}", { status: 403, times: 4 });
      const pull = await app.done(app.repository().open({ "s3.yaml": `${attachment(READ)}# not cached` }));
      expect(pull.repository.checks.map(({ conclusion }) => conclusion)).toEqual(["action_required", "success"]);
    });

    test("on a commit cannot be replaced from a fork, or by a plan for another branch", async () => {
      const repository = app.repository(config("review"));
      repository.move("release", repository.tip());
      const pull = await app.done(repository.open(EDIT));
      const { id } = pull.check;
      repository.open({}, { fork: true }).forcePush(pull.head);
      await app.done(repository.open({}, { base: "release" }).forcePush(pull.head));
      expect([pull.check.id, repository.checkOn(pull.head, "Latchkey (release)").conclusion]).toEqual([id, "failure"]);
    });
  });

  describe("calls to GitHub", () => {
    test("are one archive when the cache is cold, then at most 12 for a push, in a repository of 5,000 files", async () => {
      const filler = Array.from({ length: 5000 }, (_, index) =>
        index % 50 === 0
          ? [`roles/r${index}.yaml`, role(`r${index}`)]
          : [`src/${index % 70}/f${index}.ts`, `// ${index}`],
      );
      const pull = await app.done(app.repository(Object.fromEntries(filler)).open(EDIT));
      expect(github.names("GET tarball/{ref}")).toHaveLength(1);
      expect(repositoryCalls().length).toBeLessThanOrEqual(13);
      github.clear();
      await app.done(pull.push({ "s3.yaml": `${attachment(QUEUE)}# new` }));
      expect(planOf(pull)).toContain(QUEUE);
      expect(repositoryCalls().length).toBeLessThanOrEqual(12);
    });
  });
}
