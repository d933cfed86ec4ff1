import { expect, test } from "vitest";
import { attached, IAM_EXAMPLES, role } from "../examples/fixtures.ts";
import { replyOn, useApp } from "../github/support.ts";
import { ACCOUNT } from "../stand-ins/world.ts";
import { listed, REPOSITORY } from "../support/app.ts";
import { awsPolicy, contrib, TRUST } from "../support/manifests.ts";

const sandbox = { maxConcurrentRuns: 1 };
const app = await useApp({
  operator: { aws: [{ account: ACCOUNT, repositories: [listed(REPOSITORY)], sandbox }] },
});
const { github, clouds } = app;

const FILES = { "examples/role.yaml": IAM_EXAMPLES["role.yaml"], "examples/inline.yaml": IAM_EXAMPLES["inline.yaml"] };
const COMMAND = '/test-examples="examples/role.yaml"';
const open = (files = FILES, options = {}) =>
  github.createRepository(REPOSITORY, { "README.md": "" }).open(files, options);
const checksOf = (pull) => pull.repository.checks.filter(({ name }) => name.startsWith("Latchkey example"));
const summariesOf = (pull) => pull.said.filter((body) => body.startsWith("<!-- latchkey:examples"));

async function say(pull, text, login = "maintainer") {
  pull.comment(login, text);
  return app.done(pull);
}

test("each example gets a check run that shows its progress, and all share one comment", async () => {
  const pull = open({
    ...FILES,
    "examples/open.yaml": attached({ role: "admin", policyArn: awsPolicy("AdministratorAccess") }),
  });
  const held = clouds.pause("iam:DetachRolePolicy");
  pull.comment("maintainer", '/test-examples="examples/role.yaml, examples"');
  await held.reached;
  expect(checksOf(pull).map(({ status, output }) => `${status} ${output.title}`)).toEqual([
    "in_progress Running: delete",
    "queued Waiting",
    "queued Waiting",
  ]);
  const pinned = pull.head;
  pull.push({ "examples/inline.yaml": "broken: [" });
  held.release();
  await app.settled();
  expect(checksOf(pull).map(({ name, conclusion, head_sha }) => [name, conclusion, head_sha])).toEqual([
    ["Latchkey example: examples/role.yaml", "success", pinned],
    ["Latchkey example: examples/inline.yaml", "success", pinned],
    ["Latchkey example: examples/open.yaml", "failure", pinned],
  ]);
  expect(summariesOf(pull)).toEqual([expect.stringContaining("### Latchkey examples: 2 passed, 1 refused")]);
  expect(summariesOf(pull)[0]).toContain("not the provider's own controller");
  expect(clouds.entries()).toEqual([]);
});

test("the pull request's edit is the update, and what the controller would do stands beside it", async () => {
  const version = (name) => ({
    "examples/role.yaml":
      contrib("Role", "app", { assumeRolePolicyDocument: JSON.stringify(TRUST) }) +
      contrib("RolePolicyAttachment", "s3", { roleName: "app", policyArn: awsPolicy(name) }),
  });
  const pull = github
    .createRepository(REPOSITORY, version("AmazonS3FullAccess"))
    .open(version("AmazonS3ReadOnlyAccess"));
  const [summary] = summariesOf(await say(pull, COMMAND));
  expect(summary).toMatch(/\| update \| passed \|.*gone: `AmazonS3FullAccess`/);
  expect(summary).toContain("`AmazonS3FullAccess` stays attached to role `app`");
});

test("a fork runs only at its latest commit, typed out in full", async () => {
  const pull = open(FILES, { fork: true });
  const old = pull.head;
  pull.push({ "examples/role.yaml": role() });
  for (const sha of ["", pull.head.slice(0, 7), old]) {
    expect(replyOn(await say(pull, `${COMMAND} ${sha}`))).toContain("was refused");
  }
  expect(clouds.writes()).toEqual([]);
  expect(summariesOf(await say(pull, `${COMMAND} ${pull.head}`))).toEqual([expect.stringContaining("1 passed")]);
});

test.each([
  ["no path", {}, REPOSITORY, "/test-examples", "Write it as"],
  ["a path that is not there", {}, REPOSITORY, '/test-examples="nope.yaml"', "does not exist"],
  ["a repository with no sandbox", {}, "acme/other", COMMAND, "no sandbox"],
  [
    "an account that a project is bound to",
    { ".github/latchkey.yml": `account: "${ACCOUNT}"` },
    REPOSITORY,
    COMMAND,
    "binds a project",
  ],
])("%s is refused", async (_name, files, name, command, cause) => {
  const pull = github.createRepository(name, { "README.md": "", ...files }).open(FILES);
  expect(replyOn(await say(pull, command))).toContain(cause);
  expect([...checksOf(pull), ...clouds.writes()]).toEqual([]);
});

test("someone without write access starts nothing", async () => {
  const pull = await say(open(), COMMAND, "stranger");
  expect(pull.said.join()).toContain("needs write access");
  expect([...checksOf(pull), ...clouds.writes()]).toEqual([]);
});

test("/cancel stops the running example, one that waits its turn, and those to come, and not a later command", async () => {
  const pull = open();
  const attaching = clouds.pause((call) => !call.write && clouds.entries({ kind: "attachment" }).length > 0);
  pull.comment("maintainer", '/test-examples="examples/role.yaml,examples/inline.yaml"');
  await attaching.reached;
  pull.comment("maintainer", COMMAND);
  await app.until(() => checksOf(pull).length === 3);
  expect(clouds.entries({ kind: "role" })).toHaveLength(1);
  await say(pull, "/cancel");
  attaching.release();
  expect([...checksOf(pull).map(({ conclusion }) => conclusion), ...clouds.entries()]).toEqual([
    "cancelled",
    "cancelled",
    "cancelled",
  ]);
  expect(checksOf(await say(pull, COMMAND))[3].conclusion).toBe("success");
});

test("a public repository is not told the sandbox's account or the cloud's words", async () => {
  clouds.fail("iam:CreateRole", { status: 403, code: "AccessDenied", message: "role/hidden may not", times: Infinity });
  const pull = github.createRepository(REPOSITORY, { "README.md": "" }, { visibility: "public" }).open(FILES);
  const published = JSON.stringify([summariesOf(await say(pull, COMMAND)), checksOf(pull)]);
  expect(published).toContain("`iam:CreateRole` failed with `AccessDenied`");
  expect(published).not.toMatch(new RegExp(`hidden|${ACCOUNT}`));
});
