import { afterAll, expect, test } from "vitest";
import { Contents, contentCaches } from "../../src/github/contents/contents.ts";
import { postSuggestions } from "../../src/github/publishing/suggestions.ts";
import { withFiles } from "../../src/source/memory.ts";
import { finding, plan } from "../report/plans.ts";
import { startGitHub } from "../stand-ins/github/github.ts";
import { clientOf } from "./client.ts";

const github = await startGitHub();
afterAll(github.stop);

test("a fix is posted once, only on lines of the diff that the plan counted, in a fence that it cannot close", async () => {
  const lines = (last) => `${"line\n".repeat(19)}${last}\n`;
  const pull = github
    .createRepository("acme/infra", { "a.tf": lines("old"), "b.tf": lines("old") })
    .open({ "a.tf": lines("new"), "b.tf": lines("new") });
  const client = await clientOf(github);
  const remote = { github: client, at: { owner: "acme", repo: "infra" } };
  const repository = { ...remote, job: { check() {} }, contents: new Contents(remote, contentCaches(1)) };
  const planned = withFiles(await repository.contents.snapshot(pull.head), { "b.tf": `moved\n${lines("new")}` });
  const fix = (id, file, startLine, endLine) =>
    finding({ id, suggestion: { file, startLine, endLine, text: "x\n```\n@all" } });
  const findings = [fix("outside", "a.tf", 1, 1), fix("shifted", "b.tf", 20, 20), fix("inside", "a.tf", 19, 20)];

  await postSuggestions(repository, pull.asPull(), plan({ findings }), planned);
  await postSuggestions(repository, pull.asPull(), plan({ findings }), planned);
  expect(pull.reviewComments).toMatchObject([
    { path: "a.tf", start_line: 19, line: 20, body: expect.stringContaining("\n````suggestion\nx\n```\n@all\n````") },
  ]);
});
