import { commandGates } from "../../apply/gates/command.ts";
import { code } from "../../core/text.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import type { Task } from "../app.ts";
import { type CommandPayload, pullJob } from "../jobs/queue.ts";
import { horizonOf } from "../jobs/recover.ts";
import { lookUp } from "../people.ts";
import { Conversation } from "../publishing/conversation.ts";
import { loadRecord, saveRecord } from "../pulls/record.ts";
import { openPull, type PullRequest, type RepositoryContext } from "../repository.ts";
import { mayWrite, trustedConfig } from "../repository-config.ts";
import { cancel } from "./cancel.ts";
import { type Call, type Effect, tell } from "./command.ts";
import { type Due, dueRemarks } from "./due.ts";
import { COMMANDS, type Invocation } from "./index.ts";
import { isInConversation, nameOf, type Remark, remarkOfComment, reviewRemarksOn } from "./remarks.ts";
import { countedStops } from "./stops.ts";

/** Keeps the answer to one comment inside GitHub's limit. */
const MOST_REPLIES = 5;

export async function handleCommand(task: Task, { ref, number, comment }: CommandPayload): Promise<void> {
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
  delivered?: Remark,
): Promise<PullRecord> {
  const stored = await loadRecord(repository, pull);
  const conversation = await Conversation.open(repository, pull.number);
  // Most merges have nothing to stop, and are spared two calls.
  const needsReviews = delivered || stored.arm || stored.posted?.shown;
  const listed = [
    ...conversation.comments.map(remarkOfComment),
    ...(needsReviews ? await reviewRemarksOn(repository, pull.number) : []),
  ];
  let record: PullRecord = { ...stored, stops: countedStops(stored, listed) };
  const horizon = await horizonOf(repository.app);
  const due = dueRemarks({ pull, record, listed, delivered, horizon });
  if (due.length === 0) return record;

  const { config } = await trustedConfig(repository);
  for (const each of due) {
    const { remark: comment } = each;
    const person = await lookUp(repository, comment.user ?? { login: "ghost" }, config.apply.teams);
    const call = { repository, pull, record, conversation, config, person, comment, commands: COMMANDS };
    // A stop never lapses, but an old one that changes nothing needs no answer.
    record = await runRemark(call, each, { silently: Date.parse(comment.updated_at) < horizon && !record.arm });
  }
  return record;
}

async function runRemark(
  call: Omit<Call, "argument">,
  { remark, invocations, stop, position }: Due,
  { silently }: { silently: boolean },
): Promise<PullRecord> {
  const { repository, conversation, person } = call;
  const [refusal] = commandGates(person);
  const { handled, stops = [], stoppedBefore = 0 } = call.record;
  let record: PullRecord = {
    ...call.record,
    // An edit marks its comment too. Within its first second, an edited comment looks like a new one.
    handled: isInConversation(remark) && !handled.includes(remark.id) ? [...handled, remark.id] : handled,
    ...(stop && { stops: [...stops, stop] }),
    ...(stop && !refusal && { stoppedBefore: Math.max(stoppedBefore, position) }),
  };
  const effects: Effect[] = [];
  const keep = (effect: Effect) => {
    record = { ...record, ...effect.record };
    effects.push(effect);
  };

  let isRefused = false;
  for (const invocation of invocations) {
    const { command, argument, nearMiss } = invocation;
    const own = { ...call, record, argument };
    const isOurs = await isForLatchkey(own, invocation);
    if (refusal) isRefused ||= isOurs && !nearMiss;
    else if (command === cancel || (isOurs && !nearMiss && !remark.source)) {
      const effect = await command.run(own);
      repository.log.info({ command: command.name, person: person.login }, "Ran a command");
      // Even a cancel that seems meant for another bot goes on record: a mistake in the config reads as `review` mode.
      keep(isOurs ? effect : { record: effect.record });
    } else if (isOurs) keep({ reply: hintFor(own, invocation) });
  }
  if (stop && !refusal && remark.requestsChanges && record.arm) keep(disarmForChanges(call));

  const replies = [...new Set(effects.flatMap(({ reply }) => reply ?? []))].slice(0, MOST_REPLIES);
  // An outsider is answered once, however often they ask.
  const [topic, text] =
    refusal && isRefused
      ? [`refusal:${person.login}`, tell(refusal.message)]
      : [
          `reply:${remark.source === "edit" ? "edit-" : ""}${remark.source ? nameOf(remark) : remark.id}`,
          replies.join("\n\n"),
        ];
  if (text && !silently) await conversation.say(topic, text);
  await saveRecord(repository, record, ...effects.flatMap(({ jobs = [] }) => jobs));
  return record;
}

/** Other bots answer to the same names. Where Latchkey only reviews, or had to guess, it must have a reason to answer. */
async function isForLatchkey(call: Call, { command, addressed, nearMiss }: Invocation): Promise<boolean> {
  if (addressed || !command.canAct || (mayWrite(call.config) && !nearMiss)) return true;
  const { conversation, repository, comment } = call;
  const hasCommented = conversation.comments.some(
    ({ user, performed_via_github_app: app, id }) =>
      user?.type === "Bot" && app?.id === repository.app.id && (comment.source !== undefined || id < comment.id),
  );
  return hasCommented && command.canAct(call);
}

function hintFor({ record: { posted } }: Call, { command: { name, usage } }: Invocation): string {
  const example = name === "apply" && posted?.shown ? `/apply ${posted.digest}` : usage;
  return tell(`Nothing was done. If you meant ${code(example)}, write that on a line of its own in a new comment.`);
}

/** Unlike `/cancel`, this leaves `autoApply` to `mergeGates`, so that the reviewer's later approval lets it go on. */
function disarmForChanges({ repository: { ref }, pull: { number }, person }: Omit<Call, "argument">): Effect {
  return {
    reply: tell(`Disarmed, because ${code(person.login)} requested changes. \`/apply\` arms the plan again.`),
    record: { arm: undefined },
    jobs: [pullJob({ ref, number })],
  };
}
