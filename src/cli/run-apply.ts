import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type CleanupOutcome, cleanupStep } from "../apply/cleanup.ts";
import { type ApplyRequest, type ExecutionResult, execute } from "../apply/execute.ts";
import { type GateTerms, planGates, summaries } from "../apply/gates/plan.ts";
import type { Step } from "../apply/steps.ts";
import { leftUndone, madeByNobody, operationsFor, shownOf, type WritingMode } from "../apply/work.ts";
import type { RepositoryConfig } from "../config/repository.ts";
import { maskAccounts } from "../core/mask-accounts.ts";
import { count, oneLine } from "../core/text.ts";
import type { Plan } from "../plan/index.ts";
import { renderText } from "../report/text.ts";
import { EXIT } from "../report/verdict.ts";
import { type Audience, accountsToMask } from "./audience.ts";
import { confirm } from "./confirm.ts";
import { type CloudSession, currentUser } from "./credentials.ts";
import type { ReadingFlags } from "./flags.ts";
import { openLocalStore } from "./local-store.ts";
import type { Shell } from "./shell.ts";
import type { Tree } from "./trees.ts";

export interface ApplyFlags extends ReadingFlags {
  readonly mode: WritingMode;
  readonly accept?: readonly string[];
  readonly wait?: number;
  readonly yes?: boolean;
  readonly allowUnchecked?: boolean;
}

interface PlanToApply extends Pick<ApplyRequest, "replan">, Pick<GateTerms, "applied"> {
  readonly flags: ApplyFlags;
  readonly head: Tree;
  readonly config: RepositoryConfig;
  readonly audience: Audience;
  readonly live: CloudSession;
  readonly plan: Plan;
}

/** How an apply ended, in words for the terminal. */
interface ApplySummary {
  readonly succeeded: boolean;
  readonly reasons: readonly string[];
  readonly steps: readonly Step[];
}

const MINUTE = 60_000;
const POLL_MS = 5000;

/** Shows a plan, asks the gates and then the user, and applies it. Resolves with the exit status. */
export async function confirmAndApply(
  { flags, head, config, audience, live, plan, replan, applied }: PlanToApply,
  shell: Shell,
): Promise<number> {
  const hidden = accountsToMask(audience, live.identities);
  shell.print(renderText(maskAccounts(plan, hidden), shell.paint));
  const finish = ({ succeeded, reasons, steps }: ApplySummary) => {
    const lines = steps.map(({ state, summary }) => `${state.replace("-", " ")}: ${summary}`);
    const undone = succeeded ? leftUndone(plan).map((text) => `not done: ${text}`) : [];
    const verdict = undone.length > 0 ? ["The change is not applied in full."] : [];
    shell.print(
      maskAccounts(["", ...lines, ...undone, ...reasons, ...verdict], hidden)
        .map(oneLine)
        .join("\n"),
    );
    if (!succeeded || madeByNobody(plan).length > 0) return EXIT.failed;
    // In `manage` no other tool makes what is unchecked, so it was skipped, and no flag turns that into success.
    const isAllowed = flags.allowUnchecked && flags.mode === "cleanup";
    return plan.unchecked.length > 0 && !isAllowed ? EXIT.unchecked : EXIT.fine;
  };
  const terms = { config: config.apply, accepted: flags.accept, applied };
  const refusals = planGates(plan, flags.mode, terms).map(({ message }) => message);
  const amount = operationsFor(plan, flags.mode).length;
  if (refusals.length > 0)
    return finish({ succeeded: false, reasons: [...refusals, "Nothing was changed."], steps: [] });
  if (amount === 0) {
    const isWhole = plan.unchecked.length + madeByNobody(plan).length === 0;
    return finish({ succeeded: true, reasons: [isWhole ? "Nothing to apply." : "Nothing was changed."], steps: [] });
  }
  if (operationsFor(plan, flags.mode).some(({ action }) => action === "remove"))
    shell.note("Only this repository was searched for other declarations of what is removed.");
  if (!flags.yes && !(await confirm(`Make ${count(amount, "operation")}?`, shell))) {
    return finish({ succeeded: false, reasons: ["Nothing was changed."], steps: [] });
  }

  const store = await openLocalStore(shell);
  const applying = {
    store,
    run: {
      id: randomUUID(),
      repository: shell.env.GITHUB_REPOSITORY ?? head.folder,
      commit: head.commit ?? "directory",
      actor: currentUser(shell),
    },
    replan,
    shown: shownOf(plan),
    terms,
    reader: live.connection.reader(),
    writer: live.connection.writer(),
    onProgress: shell.progress,
  };
  const ending = flags.mode === "manage" ? manage(applying, audience) : cleanUp(applying, audience, flags.wait);
  return finish(await ending.finally(() => store.close()));
}

async function manage(request: ApplyRequest, audience: Audience): Promise<ApplySummary> {
  return summarise(await execute(request), audience);
}

/**
 * Runs a cleanup to its end. Running the command asserts that Terraform or Crossplane has already applied the change.
 * Unlike the App, it does not watch for removed access to come back.
 */
async function cleanUp(request: ApplyRequest, audience: Audience, waitMinutes = 0): Promise<ApplySummary> {
  const startedAt = Date.now();
  const terms = { ...request.terms, config: { ...request.terms.config, cleanupTimeoutMinutes: Infinity } };
  for (;;) {
    const outcome = await cleanupStep({ ...request, terms, startedAt, askedAfterMerge: true, watchMs: 0 });
    const left = startedAt + waitMinutes * MINUTE - Date.now();
    if (outcome.status === "watching") continue;
    if (outcome.status !== "waiting" || left <= 0) return summarise(outcome, audience);
    request.onProgress?.(outcome.message);
    await sleep(Math.min(POLL_MS, left));
  }
}

function summarise(outcome: ExecutionResult | CleanupOutcome, { redact }: Audience): ApplySummary {
  const steps = "steps" in outcome ? outcome.steps : [];
  const failure = (...reasons: string[]) => ({ succeeded: false, reasons, steps });
  switch (outcome.status) {
    case "applied":
    case "cleaned":
      return { succeeded: true, reasons: [`Made ${count(steps.length, "operation")}, and saw the result.`], steps };
    case "busy":
      return failure("Another apply is changing the same access. Nothing was changed.");
    case "stale":
      return failure(`The plan now also calls for this: ${summaries(outcome.unshown)}.`, "Nothing was changed.");
    case "refused":
      return failure(...outcome.refusals.map(({ message }) => message), "Nothing was changed.");
    case "failed":
      return failure(outcome.reason, ...(outcome.cause && !redact ? [outcome.cause] : []), "Run it again to resume.");
    case "waiting":
      return failure(outcome.message, "Nothing was removed. Run it again once that shows, or pass `--wait`.");
    default:
      return failure(outcome.message);
  }
}
