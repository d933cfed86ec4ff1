import { uniqueBy } from "../../access/collections.ts";
import { commandGates } from "../../apply/gates/command.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import type { NewJob } from "../../store/jobs.ts";
import type { Task } from "../app.ts";
import type { CommandPayload } from "../jobs/queue.ts";
import { horizonOf } from "../jobs/recover.ts";
import { lookUp } from "../people.ts";
import { type Comment, Conversation } from "../publishing/conversation.ts";
import { loadRecord, saveRecord } from "../pulls/record.ts";
import { openPull, type PullRequest, type Repository } from "../repository.ts";
import { trustedConfig } from "../repository-config.ts";
import { type Call, tell } from "./command.ts";
import { COMMANDS, commandsIn } from "./index.ts";

/** Keeps the answer to one comment inside GitHub's limit. */
const MOST_REPLIES = 5;

export async function handleCommand(task: Task, { ref, number, comment }: CommandPayload): Promise<void> {
  const opened = await openPull(task, ref, number);
  if (opened) await runCommands(opened.repository, opened.pull, comment);
}

/**
 * Carries out every command that is still to do, in the order they were written. Webhooks come in any order, so the
 * conversation is read rather than waited for: a `/cancel` counts even if the merge is heard of first.
 */
export async function runCommands(repository: Repository, pull: PullRequest, delivered?: Comment): Promise<PullRecord> {
  let record = await loadRecord(repository, pull);
  const conversation = await Conversation.open(repository, pull.number);
  const horizon = await horizonOf(repository.app);
  const unedited = conversation.comments.filter(({ created_at, updated_at }) => created_at === updated_at);
  const handled = new Set(record.handled);
  const due = uniqueBy([...(delivered ? [delivered] : []), ...unedited], ({ id }) => id)
    .filter(
      ({ id, user, created_at }) => user?.type === "User" && !handled.has(id) && Date.parse(created_at) >= horizon,
    )
    .filter((comment) => comment === delivered || commandsIn(comment.body).length > 0)
    .sort((a, b) => a.id - b.id);
  if (due.length === 0) return record;

  const { config } = await trustedConfig(repository);
  for (const comment of due) {
    const person = await lookUp(repository, comment.user ?? { login: "ghost" }, config.apply.teams);
    record = await runComment({ repository, pull, record, conversation, config, person, comment, commands: COMMANDS });
  }
  return record;
}

async function runComment(call: Omit<Call, "argument">): Promise<PullRecord> {
  const { repository, conversation, person, comment } = call;
  let record = { ...call.record, handled: [...call.record.handled, comment.id] };
  const replies = new Set<string>();
  const jobs: NewJob[] = [];
  const [refusal] = commandGates(person);
  for (const { command, argument } of refusal ? [] : commandsIn(comment.body)) {
    const effect = await command.run({ ...call, record, argument });
    repository.log.info({ command: command.name, person: person.login }, "Ran a command");
    record = { ...record, ...effect.record, handled: record.handled };
    if (effect.reply) replies.add(effect.reply);
    jobs.push(...(effect.jobs ?? []));
  }
  // An outsider is answered once, however often they ask.
  if (refusal && comment.body) await conversation.say(`refusal:${person.login}`, tell(refusal.message));
  else if (replies.size > 0)
    await conversation.say(`reply:${comment.id}`, [...replies].slice(0, MOST_REPLIES).join("\n\n"));
  await saveRecord(repository, record, ...jobs);
  return record;
}
