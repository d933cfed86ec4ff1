import { type Command, Option } from "commander";
import { UserError } from "../../core/errors.ts";
import { maskAccounts } from "../../core/mask-accounts.ts";
import { findDrift } from "../../drift/find.ts";
import { withOrigins } from "../../drift/origins.ts";
import { type Drift, driftStatus, tallyOf } from "../../report/drift.ts";
import { renderDriftJson, renderDriftText } from "../../report/drift-text.ts";
import { gitSnapshot } from "../../source/git.ts";
import { gitHistory } from "../../source/history.ts";
import { declaredEntries, readProjects } from "../../tools/index.ts";
import { accountsToMask, audienceOf } from "../audience.ts";
import { connectToCloud } from "../credentials.ts";
import { addReadingOptions, type ReadingFlags } from "../flags.ts";
import { configIn, namedConfig } from "../repository-config.ts";
import { planRequest } from "../request.ts";
import type { Shell } from "../shell.ts";
import { openHead } from "../trees.ts";

const FORMATS = {
  text: async (drift, redact, { paint }) => renderDriftText(drift, paint, redact),
  markdown: async (drift, redact) => (await import("../../report/drift-issue.ts")).renderDriftIssue(drift, { redact }),
  json: async (drift, redact) => renderDriftJson(drift, redact),
} satisfies Record<string, (drift: Drift, redact: boolean, shell: Shell) => Promise<string>>;

interface Flags extends ReadingFlags {
  readonly format: keyof typeof FORMATS;
  readonly history: boolean;
  readonly allowUnchecked?: boolean;
}

export function describe(command: Command): void {
  addReadingOptions(command)
    .addOption(new Option("--format <format>", "what to print").choices(Object.keys(FORMATS)).default("text"))
    .option("--no-history", "do not look for the commits that dropped undeclared grants")
    .option("--allow-unchecked", "exit 0 rather than 3 when there is no drift and part is unchecked");
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const flags = command.opts<Flags>();
  const audience = await audienceOf(shell);
  if (audience.fork) throw new UserError("This checkout may come from a fork, so it is not compared with the cloud.");
  shell.progress("Listing files");
  const tree = await openHead(flags.head, shell);
  const config = await (flags.config ? namedConfig(flags.config, shell) : configIn(tree.snapshot));
  const live = await connectToCloud(flags, config, shell);
  const { head, overrides, loadModule } = await planRequest(
    { flags, base: tree, head: tree, config, audience, live },
    shell,
  );
  const options = { config, overrides, loadModule };

  shell.progress("Comparing the manifests with the cloud");
  const accounts = live.identities.map(({ account }) => account);
  let drift = await findDrift({ ...options, head, cloud: live.connection.reader(), accounts });
  if (flags.history && !audience.redact) {
    drift = await withOrigins(drift, gitHistory(tree.folder, tree.commit ?? "HEAD"), async (commit) => {
      shell.progress(`Searching the history, at ${commit.slice(0, 7)}`);
      const base = { ...tree, commit, snapshot: await gitSnapshot(tree.folder, commit) };
      const then = await planRequest({ flags, base, head: tree, config, audience, live }, shell);
      return declaredEntries(await readProjects(then.base, options));
    });
  }
  const masked = maskAccounts(drift, accountsToMask(audience, live.identities));
  shell.print(await FORMATS[flags.format](masked, audience.redact, shell));
  return driftStatus(tallyOf(drift), flags);
}
