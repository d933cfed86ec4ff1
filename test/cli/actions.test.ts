import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { iam, useClouds } from "../services/connection/support.ts";
import { startGitHub } from "../stand-ins/github/github.ts";
import { temporaryFolder } from "../support/folders.ts";
import { attachment, latchkey, S3_FULL, S3_READ } from "./shell.ts";

const [clouds, github] = [await useClouds(), await startGitHub()];
afterAll(github.stop);

const ACL = 'resource "google_storage_bucket_acl" "a" {\n  bucket = "b"\n  predefined_acl = "private"\n}\n';

/** A job for a pull request that edits an attachment's policy and adds an ACL. */
function job(visibility, fork = false) {
  clouds.seed([iam("attachment", "role/reports", [`arn:aws:iam::aws:policy/${S3_FULL}`])]);
  clouds.addBucket("b");
  const repository = github.createRepository(`acme/r${github.repositories.length}`, {}, { visibility });
  const pull = repository.open({ "a.yaml": attachment(S3_READ) }, { fork });
  const cwd = temporaryFolder({
    "base/a.yaml": attachment(S3_FULL),
    "head/a.yaml": attachment(S3_READ),
    "head/main.tf": ACL,
    "event.json": JSON.stringify({ repository: repository.asRepository(), pull_request: pull.asPull() }),
  });
  const env = {
    GITHUB_ACTIONS: "true",
    GITHUB_API_URL: `${github.url}/api/v3`,
    GITHUB_REPOSITORY: repository.fullName,
    GITHUB_TOKEN: github.jobToken(),
    GITHUB_EVENT_PATH: join(cwd, "event.json"),
    XDG_STATE_HOME: cwd,
  };
  const run = (line, account = clouds.account) =>
    latchkey(`${line} --base base --head head --account ${account} --account ${clouds.project}`, { cwd, env });
  return { pull, run };
}

test("a job comments once with the live plan, and fails for its error", async () => {
  const { pull, run } = job("private");
  await run("plan --comment");
  expect(await run("plan --comment")).toMatchObject({ status: 1, err: expect.stringContaining("Commented") });
  expect(pull.comments).toMatchObject([{ body: expect.stringContaining(`account \`${clouds.account}\``) }]);
  expect(pull.comments[0].body).toContain("stays attached");
});

test("a fork's job comments without calling a cloud", async () => {
  const { pull, run } = job("public", true);
  await run("plan --comment");
  expect(pull.comments).toMatchObject([{ body: expect.stringContaining("offline") }]);
  expect(clouds.names()).toEqual([]);
});

test("a public repository's comment and log do not name the accounts of the credentials", async () => {
  const { pull, run } = job("public");
  const results = [
    await run("plan --comment"),
    await run("plan --format json"),
    await run("apply --mode manage --yes"),
    await run("plan", "999999999999"),
  ];
  expect(results.map(({ status }) => status)).toEqual([1, 1, 1, 2]);
  expect(JSON.parse(results[1].out).checkedAgainst).toHaveLength(2);
  const published = JSON.stringify([results, pull.comments[0].body]);
  for (const id of [clouds.account, clouds.project]) expect(published).not.toContain(id);
});
