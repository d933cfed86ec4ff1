import { commandGates } from "../../apply/gates/command.ts";
import { code } from "../../core/text.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import type { JobContext } from "../app.ts";
import { type CommandPayload, pullJob } from "../jobs/queue.ts";
import { replayCutoff } from "../jobs/recover.ts";
import { fetchPermissions } from "../permissions.ts";
import { Conversation } from "../publishing/conversation.ts";
import { loadRecord, saveRecord } from "../pulls/record.ts";
import { openPull, type PullRequest, type RepositoryContext } from "../repository.ts";
import { loadTrustedConfig, mayWrite } from "../repository-config.ts";
import { cancel } from "./cancel.ts";
import { type CommandContext, type CommandResult, note, type Reply, renderReply } from "./command.ts";
import { commentKey, fetchReviewComments, fromIssueComment, isInConversation, type UserComment } from "./comments.ts";
import { COMMANDS, type Invocation } from "./index.ts";
import { type PendingComment, pendingComments } from "./pending-comments.ts";
import { countedStops } from "./stops.ts";

/** Keeps the answer to one comment inside GitHub's limit. */
const MOST_REPLIES = 5;

export async function handleCommand(task: JobContext, { ref, number, comment }: CommandPayload): Promise<void> {
  const opened = await openPull(task, ref, number);
  if (opened) await runCommands(opened.repository, opened.pull, comment);
}

/**
 * Carries out every command that is still to do, in the order they were written. Webhooks come in any order or not at
 * all, so the conversation and the reviews are read rather than waited for.
 */
export async function runCommands(
  repository: RepositoryContext,
  pull: PullRequest,
  delivered?: UserComment,
): Promise<PullRecord> {
  const stored = await loadRecord(repository, pull);
  const conversation = await Conversation.open(repository, pull.number);
  // Most merges have nothing to stop, and are spared two calls.
  const needsReviews = delivered || stored.arm || stored.posted?.shown;
  const listed = [
    ...conversation.comments.map(fromIssueComment),
    ...(needsReviews ? await fetchReviewComments(repository, pull.number) : []),
  ];
  let record: PullRecord = { ...stored, stops: countedStops(stored, listed) };
  const cutoff = await replayCutoff(repository.app);
  const due = pendingComments({ pull, record, listed, delivered, cutoff });
  if (due.length === 0) return record;

  const { config } = await loadTrustedConfig(repository);
  for (const each of due) {
    const { comment } = each;
    const person = await fetchPermissions(repository, comment.user ?? { login: "ghost" }, config.apply.teams);
    const context = { repository, pull, record, conversation, config, person, comment, commands: COMMANDS };
    // A stop older than the cutoff still takes effect, but gets no reply unless it disarms something.
    record = await runComment(context, each, { silently: Date.parse(comment.updated_at) < cutoff && !record.arm });
  }
  return record;
}

async function runComment(
  context: Omit<CommandContext, "argument">,
  { comment, invocations, stop, position }: PendingComment,
  { silently }: { silently: boolean },
): Promise<PullRecord> {
  const { repository, conversation, person } = context;
  const [refusal] = commandGates(person);
  const { handled, stops = [], stoppedBefore = 0 } = context.record;
  let record: PullRecord = {
    ...context.record,
    // An edited comment is marked as handled too, because an edit within its first second looks like a new comment.
    handled: isInConversation(comment) && !handled.includes(comment.id) ? [...handled, comment.id] : handled,
    ...(stop && { stops: [...stops, stop] }),
    ...(stop && !refusal && { stoppedBefore: Math.max(stoppedBefore, position) }),
  };
  const results: CommandResult[] = [];
  const keep = (result: CommandResult) => {
    record = { ...record, ...result.record };
    results.push(result);
  };

  let isRefused = false;
  for (const invocation of invocations) {
    const { command, argument, nearMiss } = invocation;
    const own = { ...context, record, argument };
    const isOurs = await isForLatchkey(own, invocation);
    if (refusal) isRefused ||= isOurs && !nearMiss;
    else if (command === cancel || (isOurs && !nearMiss && !comment.source)) {
      const result = await command.run(own);
      repository.log.info({ command: command.name, person: person.login }, "Ran a command");
      // Even a cancel that seems meant for another bot goes on record: a mistake in the config reads as `review` mode.
      keep(isOurs ? result : { record: result.record });
    } else if (isOurs) keep({ reply: hintFor(own, invocation) });
  }
  if (stop && !refusal && comment.requestsChanges && record.arm) keep(disarmForChanges(context));

  const rendered = results.flatMap(({ reply }) => (reply ? [renderReply(repository, reply)] : []));
  const replies = [...new Set(rendered)].slice(0, MOST_REPLIES);
  // An outsider is answered once, however often they ask.
  const [topic, text] =
    refusal && isRefused
      ? [`refusal:${person.login}`, renderReply(repository, note(refusal.message))]
      : [
          `reply:${comment.source === "edit" ? "edit-" : ""}${comment.source ? commentKey(comment) : comment.id}`,
          replies.join("\n\n"),
        ];
  if (text && !silently) await conversation.upsert(topic, text);
  await saveRecord(repository, record, ...results.flatMap(({ jobs = [] }) => jobs));
  return record;
}

/**
 * Whether a command is meant for Latchkey. Other bots also use `/plan` and `/apply`, so in `review` mode, or for a near
 * miss, it is only if Latchkey has already commented and can act on it.
 */
async function isForLatchkey(context: CommandContext, { command, addressed, nearMiss }: Invocation): Promise<boolean> {
  if (addressed || !command.canAct || (mayWrite(context.config) && !nearMiss)) return true;
  const { conversation, repository, comment } = context;
  const hasCommented = conversation.comments.some(
    ({ user, performed_via_github_app: app, id }) =>
      user?.type === "Bot" && app?.id === repository.app.id && (comment.source !== undefined || id < comment.id),
  );
  return hasCommented && command.canAct(context);
}

function hintFor({ record: { posted } }: CommandContext, { command: { name, usage } }: Invocation): Reply {
  const example = name === "apply" && posted?.shown ? `/apply ${posted.digest}` : usage;
  return note(`Nothing was done. If you meant ${code(example)}, write that on a line of its own in a new comment.`);
}

/** Unlike `/cancel`, this leaves `autoApply` to `mergeGates`, so that the reviewer's later approval lets it go on. */
function disarmForChanges({
  repository: { ref },
  pull: { number },
  person,
}: Omit<CommandContext, "argument">): CommandResult {
  return {
    reply: note(`Disarmed, because ${code(person.login)} requested changes. \`/apply\` arms the plan again.`),
    record: { arm: undefined },
    jobs: [pullJob({ ref, number })],
  };
}
