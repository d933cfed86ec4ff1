import type { Finding, Suggestion } from "../../core/finding.ts";
import { fenceFor } from "../../core/text.ts";
import type { Plan } from "../../plan/index.ts";
import { render } from "../../report/render.ts";
import { openFindings } from "../../report/verdict.ts";
import type { Snapshot } from "../../source/snapshot.ts";
import { dataUnlessStatus } from "../http-status.ts";
import type { PullRequest, RepositoryContext } from "../repository.ts";
import { markerOf } from "./conversation.ts";
import { publishable } from "./redact.ts";

const MAX_SUGGESTIONS = 10;
const MAX_SUGGESTION_LENGTH = 20_000;

/** Posts each finding's fix once, where it lies in the diff. `planned` is the snapshot whose lines the plan counts. */
export async function postSuggestions(repository: RepositoryContext, pull: PullRequest, plan: Plan, planned: Snapshot) {
  const { github, at, job, contents } = repository;
  const fixes = openFindings(plan).flatMap((finding) =>
    finding.suggestion ? [{ finding, ...finding.suggestion }] : [],
  );
  if (fixes.length === 0) return;
  const query = { ...at, pull_number: pull.number };
  const comments = await github.paginate(github.rest.pulls.listReviewComments, { ...query, per_page: 100 });

  for (const { finding, ...suggestion } of fixes.slice(0, MAX_SUGGESTIONS)) {
    const { file, startLine, endLine, text } = suggestion;
    const marker = markerOf(`fix:${finding.id}`);
    if (comments.some(({ user, body }) => user?.type === "Bot" && body.startsWith(marker))) continue;
    // Where the target branch has edited the file too, the plan's lines are not the pull request's.
    const head = await contents.snapshot(pull.head.sha);
    if (head.files.get(file) !== planned.files.get(file) || text.length > MAX_SUGGESTION_LENGTH) continue;
    const body = `${marker}\n${bodyOf(repository, finding, suggestion)}`;
    const range = startLine < endLine ? ({ start_line: startLine, start_side: "RIGHT" } as const) : {};
    const place = { commit_id: pull.head.sha, path: file, line: endLine, side: "RIGHT", ...range } as const;
    job.check();
    // GitHub alone knows its hunks, and answers 422 for lines outside them. The comment has the fix in words.
    await dataUnlessStatus([422], github.rest.pulls.createReviewComment({ ...query, ...place, body }));
  }
}

function bodyOf(repository: RepositoryContext, { title }: Finding, { text }: Suggestion): string {
  const fence = fenceFor(text);
  const lines = text === "" || text.endsWith("\n") ? text : `${text}\n`;
  return `${render("replies/suggestion", publishable(repository, { title }))}\n\n${fence}suggestion\n${lines}${fence}`;
}
