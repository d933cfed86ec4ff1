import { branchGates } from "../../apply/gates/merge.ts";
import { planGates } from "../../apply/gates/plan.ts";
import type { Refusal } from "../../apply/gates/refusal.ts";
import { shownOf } from "../../apply/work.ts";
import type { RepositoryConfig } from "../../config/repository.ts";
import { hashOf } from "../../core/json.ts";
import type { Shown } from "../../core/operation.ts";
import { code } from "../../core/text.ts";
import type { Plan } from "../../plan/index.ts";
import { type CommentContext, renderComment } from "../../report/comment.ts";
import { isLatchkeys, isWorthReporting, withAccepted } from "../../report/verdict.ts";
import type { Acceptance, PullRecord } from "../../store/github/pulls.ts";
import { isBound } from "../binding.ts";
import { acceptableIn } from "../commands/acceptance.ts";
import { loadApplyTerms } from "../merges/unapplied.ts";
import type { PlanResult } from "../planning/plans.ts";
import { Conversation, PLAN_TOPIC } from "../publishing/conversation.ts";
import { publishable } from "../publishing/redact.ts";
import { isFork, type PullRequest, type RepositoryContext } from "../repository.ts";
import { saveRecord } from "./record.ts";
import { targetOf } from "./state.ts";

export interface PlanToPublish extends PlanResult {
  readonly config: RepositoryConfig;
  readonly commits: { readonly base: string; readonly head: string };
  readonly notices: readonly string[];
  /** There is a comment even if no access changed. */
  readonly needsComment: boolean;
  /** If it was opened after the plan was made. */
  readonly conversation?: Conversation;
}

export function withAcceptances(plan: Plan, acceptances: readonly Acceptance[]): Plan {
  const byId = new Map(acceptances.map(({ finding, login, reason }) => [finding, { by: login, reason }]));
  return withAccepted(plan, byId);
}

/** Puts a plan in the pull request's comment, and records what an `/apply` from now on would be agreeing to. */
export async function publishPlan(
  repository: RepositoryContext,
  pull: PullRequest,
  record: PullRecord,
  showing: PlanToPublish,
) {
  const { config, commits, notices, needsComment, unreadRepositories } = showing;
  const plan = withAcceptances(showing.plan, await repository.pulls.acceptances(pull.number));
  const terms = { ...(await loadApplyTerms(repository, record, config)), unreadRepositories };
  const obstacle = whyCannotArm(repository, pull, plan, config);
  const refusals = obstacle ? [] : [...planGates(plan, "manage", terms), ...planGates(plan, "cleanup", terms)];
  const context: CommentContext = {
    repositoryUrl: repository.url,
    commits,
    headSha: pull.merged ? commits.head : pull.head.sha,
    commands: true,
    merged: pull.merged,
    notices,
    ...(plan.operations.some(isLatchkeys) &&
      applyStatus(plan, record, config, { obstacle, refusals, merged: pull.merged })),
  };

  const conversation = showing.conversation ?? (await Conversation.open(repository, pull.number));
  const old = conversation.find(PLAN_TOPIC);
  if (!old && !needsComment && !isWorthReporting(plan)) return { plan, context, record };
  const { body, showsAllOperations } = renderComment(publishable(repository, plan), publishable(repository, context));
  const newest = conversation.comments.reduce((most, { id }) => Math.max(most, id), 0);
  const comment = await conversation.upsert(PLAN_TOPIC, body);
  if (!comment) return { plan, context, record };

  const earlier = record.posted?.sha === pull.head.sha ? record.posted : undefined;
  const wasPlanned = earlier !== undefined || record.check?.sha === pull.head.sha;
  const since =
    earlier?.digest === plan.digest
      ? earlier
      : {
          postedAt: Date.parse(comment.updated_at),
          // If the comment already had this text, an interrupted attempt posted it, and existing comments may be
          // replies to it.
          afterComment: comment === old ? 0 : newest,
          changed: earlier !== undefined,
          widenedAt: wasPlanned && !covers(earlier?.shown, plan) ? Date.parse(comment.updated_at) : earlier?.widenedAt,
        };
  const unarmable =
    obstacle ?? (showsAllOperations ? undefined : "The plan is too long to show in full. Split the change.");
  const posted = {
    ...since,
    sha: pull.head.sha,
    digest: plan.digest,
    hash: hashOf(comment.body),
    // Only Latchkey's own operations are recorded as shown. The others may have been cut from the comment.
    shown: unarmable
      ? undefined
      : { ...shownOf(plan), operations: plan.operations.filter(isLatchkeys).map(({ id }) => id) },
    obstacle: unarmable,
    refusals: refusals.map(({ message, accept }) => ({ message, accept })),
    findings: acceptableIn(plan),
  };
  await saveRecord(repository, { ...record, posted });
  return { plan, context, record: { ...record, posted } };
}

function whyCannotArm(
  repository: RepositoryContext,
  pull: PullRequest,
  plan: Plan,
  config: RepositoryConfig,
): string | undefined {
  if (!plan.projects.some(({ mode }) => mode !== "review")) {
    return "This changes no project in `manage` or `cleanup` mode, so Latchkey has nothing to apply.";
  }
  if (!isBound(repository.binding)) {
    return "The operator has bound this repository to no cloud account, so Latchkey cannot apply this.";
  }
  if (isFork(pull) && !pull.merged) {
    return "A fork is planned offline, and such a plan cannot be applied. After the merge, a live plan is posted here.";
  }
  return branchGates(config.apply, targetOf(pull), repository.defaultBranch)[0]?.message;
}

function covers(shown: Shown | undefined, plan: Plan): boolean {
  const seen = new Set(shown?.operations);
  return plan.operations.filter(isLatchkeys).every(({ id }) => seen.has(id));
}

/** What the comment says about applying, where the plain offer of `/apply` would be wrong. */
function applyStatus(
  plan: Plan,
  { arm, cancelled }: PullRecord,
  config: RepositoryConfig,
  { obstacle, refusals, merged }: { obstacle?: string; refusals: readonly Refusal[]; merged: boolean },
): Pick<CommentContext, "status" | "armedBy"> {
  if (obstacle) return { status: obstacle };
  if (refusals.length > 0)
    return { status: `Latchkey will not apply this. ${refusals.map((r) => r.message).join(" ")}` };
  if (merged) return {};
  const command = code(`/apply ${plan.digest}`);
  if (!arm) {
    const automatic = config.apply.autoApply && !cancelled;
    return automatic ? { status: "Once approved and merged, this plan is applied. `/cancel` stops that." } : {};
  }
  return covers(arm.shown, plan)
    ? { armedBy: arm.login }
    : { status: `The plan has changed since ${code(arm.login)} armed it. Read it, then comment ${command}.` };
}
