import { UserError } from "../../core/errors.ts";
import { code, listOf } from "../../core/text.ts";
import type { CheckRun } from "../../report/check.ts";
import { isWorthReporting } from "../../report/verdict.ts";
import type { PullRecord } from "../../store/github/pulls.ts";
import { mergeResult } from "../contents/merge-result.ts";
import type { PullPayload } from "../jobs/queue.ts";
import { planLive, planOffline, touchesOf } from "../planning/plans.ts";
import { Conversation, PLAN_TOPIC } from "../publishing/conversation.ts";
import { postSuggestions } from "../publishing/suggestions.ts";
import { fetchPull, isFork, type PullRequest, type RepositoryContext } from "../repository.ts";
import { loadTrustedConfig, tipOf } from "../repository-config.ts";
import { publishPullCheck } from "./check.ts";
import { checkConfig, checkRunOf } from "./config-check.ts";
import { failureCheck, failureText, reportingFailure } from "./failure.ts";
import { publishPlan } from "./publish-plan.ts";
import { targetOf } from "./state.ts";

/** Plans the target's tip against the result of merging into it, and publishes that unless the head has moved on. */
export async function planOpenPull(
  repository: RepositoryContext,
  pull: PullRequest,
  known: PullRecord,
  asked: PullPayload["asked"],
) {
  let record = known;
  const check = (own: CheckRun) => publishPullCheck(repository, record, { sha: pull.head.sha, own, always: !!asked });

  const fail = async (reason: string, final: boolean) => {
    if (final) await (await Conversation.open(repository, pull.number)).upsert(PLAN_TOPIC, failureText(reason));
    await check(failureCheck(reason));
  };

  const work = async () => {
    const { conflicts, head, configCheck, ...planned } = await planMerge(repository, pull);
    const [latest, conversation] = await Promise.all([
      fetchPull(repository, pull.number),
      Conversation.open(repository, pull.number),
    ]);
    if (latest.head.sha !== pull.head.sha || targetOf(latest) !== targetOf(pull) || latest.state !== "open") {
      return "overtaken";
    }
    if (conflicts.length > 0 && isWorthReporting(planned.plan)) {
      return fail(
        `Its changes to ${listOf(conflicts.map(code))} conflict with ${code(targetOf(pull))}. Bring the branch up to date.`,
        true,
      );
    }
    const needsComment = asked === "comment" || configCheck.introduced.length > 0;
    const shown = await publishPlan(repository, pull, record, {
      ...planned,
      notices: configCheck.notices,
      needsComment,
      conversation,
    });
    record = { ...shown.record, touches: touchesOf(planned.plan) };
    await check(checkRunOf(repository, shown.plan, shown.context, configCheck));
    return postSuggestions(repository, pull, shown.plan, head);
  };
  return reportingFailure(repository, work, fail);
}

async function planMerge(repository: RepositoryContext, pull: PullRequest) {
  const { contents } = repository;
  const branch = targetOf(pull);
  // Until GitHub knows that it is mergeable, the test merge is that of an earlier push.
  const testMerge = pull.mergeable && pull.merge_commit_sha;
  const [trusted] = await Promise.all([loadTrustedConfig(repository), testMerge && contents.prefetch(testMerge)]);
  const tip = await tipOf(repository, trusted, branch);
  if (!tip) throw new UserError(`The branch ${code(branch)} does not exist`);
  const base = tip === trusted.commit ? trusted.snapshot : await contents.snapshot(tip);
  const merged = await mergeResult(contents, { tip, head: pull.head.sha, testMerge: pull.merge_commit_sha });
  const { snapshot: head, conflicts } = merged;
  const { config } = trusted;

  contents.blobs.prefetchEdits(base, head);

  const accepted = (await repository.pulls.acceptances(pull.number)).map(({ finding }) => finding);
  const change = { base, head, config, accepted, suggest: true };
  const fork = isFork(pull);
  const planned =
    fork || conflicts.length > 0
      ? { plan: await planOffline(repository, change, { fork }), unreadRepositories: [] }
      : await planLive(repository, change, { branch, session: `latchkey-plan-pr${pull.number}`, readsAhead: true });
  const configCheck = await checkConfig(trusted, base, head);
  return { ...planned, config, commits: { base: tip, head: merged.commit }, head, conflicts, configCheck };
}
