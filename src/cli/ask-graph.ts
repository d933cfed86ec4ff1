/** What `who-can` and `can` share: their options, and reading a tree and the cloud to answer. */
import { type Command, Option } from "commander";
import { UserError } from "../core/errors.ts";
import { maskAccounts } from "../core/mask-accounts.ts";
import { select } from "../drift/selection.ts";
import { LiveState, type Question, queryGraph } from "../plan/index.ts";
import { type Answers, renderAnswers } from "../report/answers.ts";
import { printableJson } from "../report/json.ts";
import { EXIT } from "../report/verdict.ts";
import { readProjects } from "../tools/index.ts";
import { accountsToMask, audienceOf } from "./audience.ts";
import { connectToCloud, suggestOffline } from "./credentials.ts";
import { addReadingOptions, type ReadingFlags } from "./flags.ts";
import { configIn, namedConfig } from "./repository-config.ts";
import { planRequest } from "./request.ts";
import type { Shell } from "./shell.ts";
import { openHead } from "./trees.ts";

interface Flags extends ReadingFlags {
  readonly format: "text" | "json";
  readonly allowUnchecked?: boolean;
}

export function addGraphOptions(command: Command): Command {
  return addReadingOptions(command)
    .option("--offline", "answer for the manifests alone, with no credentials and no network")
    .option("--download-modules", "with --offline, still download modules")
    .addOption(new Option("--format <format>", "what to print").choices(["text", "json"]).default("text"))
    .option("--allow-unchecked", "exit 0 rather than 3 when something could not be read");
}

export async function askGraph(command: Command, shell: Shell, question: Question): Promise<Answers> {
  const flags = command.opts<Flags>();
  const audience = await audienceOf(shell);
  if (audience.fork && !flags.offline)
    throw new UserError("This checkout may come from a fork, so it needs `--offline`.");
  shell.progress("Listing files");
  const tree = await openHead(flags.head, shell);
  const config = await (flags.config ? namedConfig(flags.config, shell) : configIn(tree.snapshot));
  const live = flags.offline ? undefined : await connectToCloud(flags, config, shell).catch(suggestOffline);
  const { head, overrides, loadModule, cloud, redact } = await planRequest(
    { flags, base: tree, head: tree, config, audience, live },
    shell,
  );
  shell.progress("Reading the manifests");
  const all = await readProjects(head, { config, overrides, loadModule });
  const accounts = live?.identities.map(({ account }) => account) ?? [];
  const projects = live ? select(all, accounts).compared : all;
  shell.progress("Following the access graph");
  const { answers, failures } = await queryGraph(projects, question, {
    config,
    redact,
    accounts,
    liveState: new LiveState(cloud),
  });
  // Live, the cloud says what an unread file would have.
  const unread = live
    ? []
    : all
        .flatMap(({ unreadInputs }) => unreadInputs)
        .filter(({ onlyEdits }) => !onlyEdits)
        .map(({ file, line, reason }) => ({ file, line, reason }));
  const unchecked = [...unread, ...failures.map((reason) => ({ reason: `The cloud could not be read: ${reason}` }))];
  return maskAccounts({ answers, unchecked }, accountsToMask(audience, live?.identities));
}

/** Returns the exit status. */
export function printAnswers(command: Command, shell: Shell, result: Answers): number {
  const { format, allowUnchecked } = command.opts<Flags>();
  shell.print(format === "json" ? printableJson(result) : renderAnswers(result, shell.paint));
  return result.unchecked.length > 0 && !allowUnchecked ? EXIT.unchecked : EXIT.fine;
}
