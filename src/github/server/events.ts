import type { Context } from "probot";
import type { NewJob } from "../../store/jobs.ts";
import { commandsIn } from "../commands/index.ts";
import { driftJob } from "../drift/queue.ts";
import { catchUpJob, commandJob, pullJob, pushJob, queueJob } from "../jobs/queue.ts";
import type { Subject } from "../publishing/check.ts";
import { markerOf } from "../publishing/conversation.ts";
import { stateOf } from "../pulls/catch-up.ts";
import { PLAN_TOPIC } from "../pulls/show.ts";
import type { RepositoryRef } from "../repository.ts";

type Name =
  | "pull_request"
  | "issue_comment"
  | "push"
  | "merge_group"
  | "check_run"
  | "check_suite"
  | "installation"
  | "installation_repositories";
type Payload<Event extends Name> = Context<Event>["payload"];

interface Located {
  readonly repository?: { readonly id: number; readonly full_name: string };
  readonly installation?: { readonly id: number } | null;
}

const NO_COMMIT = /^0+$/;
const PULL_ACTIONS = ["opened", "reopened", "synchronize", "closed", "unlocked"];

function refOf({ repository, installation }: Located): RepositoryRef {
  if (!repository || !installation) throw new Error("The event names no repository or no installation");
  return { id: repository.id, installation: installation.id, name: repository.full_name };
}

const branchOf = (ref: string) => ref.replace(/^refs\/heads\//, "");

/** The jobs that each event calls for. These decide from the payload alone, since GitHub is waiting for an answer. */
const EVENTS: { readonly [Event in Name]?: (payload: Payload<Event>, appId: number) => NewJob[] } = {
  pull_request(payload) {
    const retargeted = payload.action === "edited" && payload.changes.base !== undefined;
    if (!retargeted && !PULL_ACTIONS.includes(payload.action)) return [];
    const pull = { ref: refOf(payload), number: payload.pull_request.number };
    const previousHead = payload.action === "synchronize" ? payload.before : undefined;
    return [pullJob(pull), catchUpJob({ ...pull, announced: stateOf(payload.pull_request), previousHead })];
  },

  issue_comment(payload) {
    const { action, issue, sender } = payload;
    const { id, body, user, html_url, created_at, updated_at } = payload.comment;
    if (!issue.pull_request || sender.type === "Bot") return [];
    const pull = { ref: refOf(payload), number: issue.number };
    if (user?.type === "User") {
      if (action === "deleted" || commandsIn(body).length === 0) return [];
      // An edit is no new comment. It is stored as an empty one, so that reading the conversation never takes it for one.
      const written = action === "created" ? body : "";
      const comment = {
        id,
        body: written,
        user: { login: user.login, type: user.type },
        html_url,
        created_at,
        updated_at,
      };
      return [commandJob({ ...pull, comment })];
    }
    // Someone has edited or deleted a bot's comment. If it was the plan, it is put back.
    const was = action === "edited" ? (payload.changes?.body?.from ?? body) : body;
    return action !== "created" && was.startsWith(markerOf(PLAN_TOPIC)) ? [pullJob(pull)] : [];
  },

  push(payload) {
    const { ref, before, after, repository } = payload;
    if (!ref.startsWith("refs/heads/") || NO_COMMIT.test(before) || NO_COMMIT.test(after)) return [];
    const branch = branchOf(ref);
    return [pushJob({ ref: refOf(payload), branch, before, after, isDefault: branch === repository.default_branch })];
  },

  merge_group(payload) {
    if (payload.action !== "checks_requested") return [];
    const { head_sha: sha, head_ref, base_sha: base, base_ref } = payload.merge_group;
    // The event has no pull request, but the queue's branch is named after it.
    const number = Number(/\/pr-(\d+)-[0-9a-f]+$/.exec(head_ref)?.[1]) || undefined;
    return [queueJob({ ref: refOf(payload), sha, queue: { branch: branchOf(base_ref), base, number } })];
  },

  check_run(payload, appId) {
    const { app, head_sha: sha, external_id } = payload.check_run;
    if (payload.action !== "rerequested" || app?.id !== appId || !external_id.startsWith("{")) return [];
    const subject: Subject = JSON.parse(external_id);
    const ref = refOf(payload);
    return ["queue" in subject ? queueJob({ ref, sha, ...subject }) : pullJob({ ref, ...subject, asked: "check" })];
  },

  installation({ action, repositories = [] }) {
    return action === "created" || action === "unsuspend"
      ? repositories.map(({ id, full_name }) => driftJob({ id, name: full_name }))
      : [];
  },

  installation_repositories({ repositories_added }) {
    return repositories_added.flatMap(({ id, full_name }) =>
      id && full_name ? [driftJob({ id, name: full_name })] : [],
    );
  },

  check_suite(payload, appId) {
    const { app, pull_requests } = payload.check_suite;
    if (payload.action !== "rerequested" || app.id !== appId) return [];
    return pull_requests.map(({ number }) => pullJob({ ref: refOf(payload), number, asked: "check" }));
  },
};

export function jobsFor(name: string, payload: unknown, appId: number): NewJob[] {
  return (Object.hasOwn(EVENTS, name) && EVENTS[name as Name]?.(payload as never, appId)) || [];
}
