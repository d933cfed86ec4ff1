import { diffIndices } from "node-diff3";
import { Issue } from "../issue.ts";
import type { Pull } from "../pull.ts";
import { nextId, user } from "../records.ts";
import { type Context, type Endpoint, found, paged, Refusal, valid } from "./route.ts";

const CONTEXT_LINES = 3;

const issueOf = ({ repository, params }: Context) => found(repository.issues[Number(params.number) - 1]);
const pullOf = ({ repository, params }: Context) =>
  found(repository.pulls.find(({ number }) => number === Number(params.number)));
const inState = (issue: Issue, state = "open") => state === "all" || issue.state === state;

function commentOf({ repository, params }: Context) {
  const isIt = ({ id }: { id: number }) => id === Number(params.id);
  const issue = found(repository.issues.find(({ comments }) => comments.some(isIt)));
  return { issue, comment: found(issue.comments.find(isIt)) };
}

function unlocked(issue: Issue) {
  if (issue.locked) throw new Refusal(403, "Unable to create comment because issue is locked.");
  return issue;
}

function bodyOf({ body }: Context): string {
  valid(body.body && body.body.length <= 65_536, "body is empty or too long");
  return body.body;
}

/** The stretches of a head file that the diff shows, with their context. */
function hunks({ repository, base, head }: Pull, path: string) {
  const { git } = repository;
  const [before, after] = [git.mergeBase(repository.tip(base), head), git.get(head)].map(
    (commit) => (commit && git.text(commit.files, path)?.replace(/\n$/, "").split("\n")) ?? [],
  );
  const ranges: { start: number; end: number }[] = [];
  for (const { buffer2 } of diffIndices(before, after)) {
    const start = Math.max(1, buffer2[0] + 1 - CONTEXT_LINES);
    const end = Math.min(after.length, buffer2[0] + buffer2[1] + CONTEXT_LINES);
    const last = ranges.at(-1);
    if (last && start <= last.end + 1) last.end = end;
    else ranges.push({ start, end });
  }
  return ranges;
}

function reviewComment(context: Context) {
  const pull = pullOf(context);
  const { path, line, start_line, commit_id } = context.body;
  valid(!pull.locked, "lock prevents review");
  valid(commit_id === pull.head, "commit_id is not the head");
  valid(start_line === undefined || start_line < line, "start_line must precede the end line");
  valid(
    hunks(pull, path).some(({ start, end }) => start <= (start_line ?? line) && line <= end),
    "line must be part of the diff",
  );
  const comment = { id: nextId(), user: user(context.login), body: bodyOf(context), path, line, start_line };
  pull.reviewComments.push(comment);
  return { status: 201, body: comment };
}

export const CONVERSATION_ENDPOINTS: Endpoint[] = [
  [
    "GET /repos/{owner}/{repo}/pulls",
    "pull_requests:read",
    (context) => {
      const { state, base } = context.params;
      const pulls = context.repository.pulls.filter((pull) => inState(pull, state) && (!base || pull.base === base));
      // The list has no `merged`, `merged_by` or `mergeable`.
      const listed = pulls.map((pull) => ({
        ...pull.asPull(),
        merged: undefined,
        merged_by: undefined,
        mergeable: undefined,
      }));
      return paged(context, listed.reverse());
    },
  ],
  ["GET /repos/{owner}/{repo}/pulls/{number}", "pull_requests:read", (context) => ({ body: pullOf(context).read() })],
  [
    "GET /repos/{owner}/{repo}/pulls/{number}/reviews",
    "pull_requests:read",
    (context) => paged(context, pullOf(context).reviews),
  ],
  [
    "GET /repos/{owner}/{repo}/pulls/{number}/comments",
    "pull_requests:read",
    (context) => paged(context, pullOf(context).reviewComments),
  ],
  ["POST /repos/{owner}/{repo}/pulls/{number}/comments", "pull_requests:write", reviewComment],
  [
    "GET /repos/{owner}/{repo}/commits/{sha}/pulls",
    "pull_requests:read",
    (context) => {
      const pulls = context.repository.pulls.filter(({ indexed }) => indexed.includes(context.params.sha));
      return paged(context, pulls, (page) => page.map((pull) => pull.asPull()));
    },
  ],
  [
    "GET /repos/{owner}/{repo}/issues",
    "issues:read",
    (context) => {
      const { state, creator } = context.params;
      const issues = context.repository.issues.filter(
        (issue) => inState(issue, state) && (!creator || issue.author === creator),
      );
      return paged(context, issues.reverse(), (page) => page.map((issue) => issue.asIssue()));
    },
  ],
  [
    "POST /repos/{owner}/{repo}/issues",
    "issues:write",
    (context) => {
      const body = bodyOf(context);
      const issue = Object.assign(new Issue(context.repository, context.login, context.body.title), { body });
      return { status: 201, body: issue.asIssue() };
    },
  ],
  ["GET /repos/{owner}/{repo}/issues/{number}", "issues:read", (context) => ({ body: issueOf(context).asIssue() })],
  [
    "PATCH /repos/{owner}/{repo}/issues/{number}",
    "issues:write",
    (context) => {
      const issue = issueOf(context);
      const { title = issue.title, state = issue.state } = context.body;
      Object.assign(issue, { title, state, body: "body" in context.body ? bodyOf(context) : issue.body });
      return { body: issue.asIssue() };
    },
  ],
  [
    "GET /repos/{owner}/{repo}/issues/{number}/comments",
    "pull_requests:read",
    (context) => paged(context, issueOf(context).comments),
  ],
  [
    "POST /repos/{owner}/{repo}/issues/{number}/comments",
    "pull_requests:write",
    (context) => ({ status: 201, body: unlocked(issueOf(context)).comment(context.login, bodyOf(context)) }),
  ],
  [
    "PATCH /repos/{owner}/{repo}/issues/comments/{id}",
    "pull_requests:write",
    (context) => {
      const { issue, comment } = commentOf(context);
      unlocked(issue).editComment(comment, bodyOf(context), context.login);
      return { body: comment };
    },
  ],
  [
    "DELETE /repos/{owner}/{repo}/issues/comments/{id}",
    "pull_requests:write",
    (context) => {
      const { issue, comment } = commentOf(context);
      issue.deleteComment(comment, context.login);
      return { status: 204 };
    },
  ],
];
