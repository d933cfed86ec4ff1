import { randomUUID } from "node:crypto";
import { type Command, Option } from "commander";
import { planGates } from "../../apply/gates/plan.ts";
import { leftUndone, madeByNobody, operationsFor, shownOf, type WritingMode } from "../../apply/work.ts";
import { UserError } from "../../core/errors.ts";
import { maskAccounts } from "../../core/mask-accounts.ts";
import { count, oneLine } from "../../core/text.ts";
import { planChange } from "../../plan/index.ts";
import { renderText } from "../../report/text.ts";
import { EXIT } from "../../report/verdict.ts";
import { RULES } from "../../rules/index.ts";
import { accountsToMask, audienceOf } from "../audience.ts";
import { confirm } from "../confirm.ts";
import { connectToCloud, currentUser } from "../credentials.ts";
import { addReadingOptions, type ReadingFlags, repeatable, wholeNumber } from "../flags.ts";
import { openLocalStore } from "../local-store.ts";
import { configForReview, configIn, namedConfig, settingsAtBase } from "../repository-config.ts";
import { planRequest } from "../request.ts";
import { type ApplySummary, cleanUp, manage } from "../run-apply.ts";
import type { Shell } from "../shell.ts";
import { openBase, openHead } from "../trees.ts";

interface Flags extends ReadingFlags {
  readonly mode: WritingMode;
  readonly accept?: readonly string[];
  readonly wait: number;
  readonly yes?: boolean;
  readonly allowUnchecked?: boolean;
}

export function describe(command: Command): void {
  command
    .requiredOption("--base <tree>", "the directory or git revision that was last applied")
    .addOption(
      new Option("--mode <mode>", "manage makes every operation; cleanup only removes what the owner lost track of")
        .choices(["manage", "cleanup"])
        .makeOptionMandatory(),
    );
  addReadingOptions(command)
    .addOption(repeatable("--accept <id>", "let a finding or a refusal pass"))
    .option("--wait <minutes>", "how long cleanup waits for the owner's grants to show", wholeNumber, 0)
    .option("--allow-unchecked", "in cleanup, exit 0 rather than 3 when part of the change is unchecked")
    .option("--yes", "do not ask");
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const flags = command.opts<Flags>();
  if (!flags.account) throw new UserError("`apply` needs `--account`, to be sure of where it writes.");
  const audience = await audienceOf(shell);
  if (audience.fork) throw new UserError("This change may come from a fork, so it cannot be applied.");
  const head = await openHead(flags.head, shell);
  const base = await openBase(flags.base, head, shell);
  const ownConfig = () => (audience.published ? configForReview(base, head, audience, shell) : configIn(head.snapshot));
  const config = await (flags.config ? namedConfig(flags.config, shell) : ownConfig());
  const live = await connectToCloud(flags, config, shell);
  const request = await planRequest({ flags, base, head, config, audience, live }, shell);
  const replan = () =>
    planChange(
      { ...request, accepted: flags.accept, ownActors: live.identities.flatMap(({ actor }) => actor ?? []) },
      RULES,
    );

  const plan = await replan();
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
  const applied = flags.config ? undefined : await settingsAtBase(base, plan, request);
  const terms = { config: config.apply, accepted: flags.accept, applied };
  const refusals = planGates(plan, flags.mode, terms).map(({ message }) => message);
  const amount = operationsFor(plan, flags.mode).length;
  if (refusals.length > 0)
    return finish({ succeeded: false, reasons: [...refusals, "Nothing was changed."], steps: [] });
  if (amount === 0) {
    const isWhole = plan.unchecked.length + madeByNobody(plan).length === 0;
    return finish({ succeeded: true, reasons: [isWhole ? "Nothing to apply." : "Nothing was changed."], steps: [] });
  }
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
