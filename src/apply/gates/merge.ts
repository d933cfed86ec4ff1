import { REPOSITORY_CONFIG_PATH } from "../../config/defaults.ts";
import { matchesAny } from "../../config/projects.ts";
import { uniqueBy } from "../../core/collections.ts";
import { code, count } from "../../core/text.ts";
import { type ApplyConfig, applierGates, commandGates, type Person } from "./command.ts";
import { type Refusal, refuseIf } from "./refusal.ts";

export interface Review {
  readonly by: Person;
  readonly sha: string;
  /** GitHub's word, such as `APPROVED`, `CHANGES_REQUESTED`, `DISMISSED` or `COMMENTED`. */
  readonly state: string;
}

/** An `/apply` that passed `armGates` and was not cancelled. */
export interface Arm {
  readonly by: Person;
  readonly sha: string;
  readonly afterMerge: boolean;
}

export interface MergeFacts {
  readonly config: ApplyConfig;
  readonly branch: string;
  readonly defaultBranch: string;
  readonly author: string;
  /** The pull request's last commit. */
  readonly headSha: string;
  /** Oldest first. */
  readonly reviews: readonly Review[];
  readonly arm?: Arm;
  /** For `autoApply`: who merged, and the commit whose plan was on show when they did. */
  readonly merged?: { readonly by: Person; readonly postedSha?: string };
  /** The store knows a commit that was applied in this repository. */
  readonly hasBaseline: boolean;
}

export function branchGates({ branches }: ApplyConfig, branch: string, defaultBranch: string): Refusal[] {
  return refuseIf(
    branches.length === 0 ? branch !== defaultBranch : !matchesAny(branch, branches),
    "branch-not-applied",
    `Merges into ${code(branch)} are not applied. \`apply.branches\` lists the branches that are.`,
  );
}

/** Whether the right people have agreed to apply a merge. What the plan holds is for `planGates`. */
export function mergeGates(facts: MergeFacts): Refusal[] {
  const refusals = branchGates(facts.config, facts.branch, facts.defaultBranch);
  return refusals.length > 0 ? refusals : [...consentGates(facts), ...approvalGates(facts)];
}

function consentGates({ config, arm, headSha, merged, hasBaseline, reviews }: MergeFacts): Refusal[] {
  if (arm?.sha === headSha) return applierGates(arm.by, config);
  const ask = "Read the plan, then comment `/apply`.";
  if (!config.autoApply || !merged) {
    return arm
      ? [{ code: "disarmed", message: `A push came after the \`/apply\`. ${ask}` }]
      : [{ code: "not-armed", message: `Nobody has asked for this to be applied. ${ask}` }];
  }
  const objection = standingReviews(reviews).find(({ state }) => state.toUpperCase() === "CHANGES_REQUESTED");
  if (objection) {
    return [{ code: "disarmed", message: `${code(objection.by.login)} has requested changes. ${ask}` }];
  }
  if (!hasBaseline) {
    const message = `Latchkey has no record of an earlier apply here, so the first one is not automatic. ${ask}`;
    return [{ code: "no-baseline", message }];
  }
  if (merged.postedSha !== headSha) {
    return [{ code: "plan-outdated", message: `This was merged before its last commit had a plan. ${ask}` }];
  }
  // A merge queue or a bot has not read the plan, so its merge counts only where an approval is required.
  return merged.by.isBot && config.approvals > 0 && config.teams.length === 0 ? [] : applierGates(merged.by, config);
}

const loginOf = ({ login }: Person) => login.toLowerCase();

/** The last verdict of each person with write access. */
function standingReviews(reviews: readonly Review[]): Review[] {
  const verdicts = reviews.filter(({ state }) => !["COMMENTED", "PENDING"].includes(state.toUpperCase()));
  return uniqueBy(verdicts.toReversed(), ({ by }) => loginOf(by)).filter(({ by }) => commandGates(by).length === 0);
}

function approvalGates({ config, author, headSha, reviews, arm }: MergeFacts): Refusal[] {
  const approving = standingReviews(reviews)
    .filter(({ state, sha }) => state.toUpperCase() === "APPROVED" && sha === headSha)
    .map(({ by }) => by);
  const approvers = uniqueBy(arm?.afterMerge ? [...approving, arm.by] : approving, loginOf).filter(
    (person) => commandGates(person).length === 0 && loginOf(person) !== author.toLowerCase(),
  );
  return refuseIf(
    approvers.length < config.approvals,
    "approvals-missing",
    `This needs ${count(config.approvals, "approval")} of its last commit from someone with write access other than ` +
      `the author, and has ${approvers.length}. After the merge, their \`/apply\` counts as one. A sole maintainer ` +
      `can set \`apply.approvals\` to 0 in ${code(REPOSITORY_CONFIG_PATH)}.`,
  );
}
