import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { DEFAULT_PATIENCE_MS } from "../../apply/execute.ts";
import { UserError } from "../../core/errors.ts";
import { code, count, listOf } from "../../core/text.ts";
import { prepareExample } from "../../examples/prepare.ts";
import { type ExampleResult, isFine, resultOf, SCOPE_NOTE, tallyOf } from "../../examples/result.ts";
import { type RunRequest, runExample, takeTurn } from "../../examples/run.ts";
import { idsOf, requireUnmanaged } from "../../examples/sandbox.ts";
import { planParsedProjects } from "../../plan/index.ts";
import { EXIT } from "../../report/verdict.ts";
import { RULES } from "../../rules/index.ts";
import { connect } from "../../services/connection/connect.ts";
import { type Audience, audienceOf } from "../audience.ts";
import { confirm } from "../confirm.ts";
import { currentUser } from "../credentials.ts";
import { type Located, locateExamples } from "../examples/locate.ts";
import { cleanUpEarlierRuns, sandboxNamed } from "../examples/sandbox.ts";
import { exampleText } from "../examples/text.ts";
import { ACCOUNT_FORM, repeatable, variableOption } from "../flags.ts";
import { openLocalStore } from "../local-store.ts";
import { configIn } from "../repository-config.ts";
import { modulesFor } from "../request.ts";
import type { Shell } from "../shell.ts";
import { rawVariables } from "../variables.ts";

interface Flags {
  readonly sandbox: readonly string[];
  readonly base?: string;
  readonly config?: string;
  readonly var?: readonly string[];
  readonly moduleDir?: readonly string[];
  readonly yes?: boolean;
}

interface Session extends Pick<RunRequest, "store" | "sandbox" | "connection" | "signal"> {
  readonly flags: Flags;
  readonly audience: Audience;
  readonly shell: Shell;
}

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const TURN_POLL_MS = 500;

export function describe(command: Command): void {
  command
    .argument("<path...>", "YAML files, Terraform directories, or directories that hold them")
    .addOption(repeatable("--sandbox <id>", "an AWS account or a Google project", ACCOUNT_FORM).makeOptionMandatory())
    .option("--base <tree>", "where an edited example's earlier version is (default: the merge base, if any)")
    .option("--config <file>", "the operator config (default: LATCHKEY_CONFIG)")
    .addOption(variableOption())
    .addOption(repeatable("--module-dir <source=dir>", "read a remote module from a checkout"))
    .option("--yes", "do not ask");
}

export async function run(command: Command, shell: Shell): Promise<number> {
  const flags = command.opts<Flags>();
  const audience = await audienceOf(shell);
  if (audience.fork) throw new UserError("This change may come from a fork, so its examples cannot be run.");
  const sandbox = await sandboxNamed(flags.sandbox, flags.config ?? shell.env.LATCHKEY_CONFIG, shell);
  const located = await locateExamples(command.args, flags.base, shell);
  for (const { head } of located) requireUnmanaged(sandbox, await configIn(head.snapshot));
  const { aws, google } = sandbox;
  const connection = connect({
    aws: aws && [aws],
    google: google && [google],
    session: `latchkey-${currentUser(shell)}`,
  });
  shell.progress("Checking credentials");
  await connection.identities();
  const amount = count(located.flatMap(({ examples }) => examples).length, "example");
  if (!flags.yes && !(await confirm(`Create and delete ${amount} in ${listOf(idsOf(sandbox).map(code))}?`, shell))) {
    shell.print("Nothing was changed.");
    return EXIT.failed;
  }

  const store = await openLocalStore(shell);
  const stop = new AbortController();
  const interrupt = () => {
    shell.note("Cleaning up. If you stop this too, the next `latchkey test` finishes it.");
    for (const name of SIGNALS) process.off(name, interrupt);
    stop.abort();
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  try {
    await cleanUpEarlierRuns({ store, sandbox, connection, redact: audience.redact }, shell);
    const session = { store, sandbox, connection, signal: stop.signal, flags, audience, shell };
    const results: ExampleResult[] = [];
    for (const tree of located) {
      for (const path of tree.examples) {
        const result = await testExample(path, tree, session);
        shell.print(exampleText(result, shell.paint));
        results.push(result);
      }
    }
    shell.print(`${SCOPE_NOTE}\n${shell.paint("bold", tallyOf(results))}`);
    return results.every(isFine) ? EXIT.fine : EXIT.failed;
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
    await store.close();
  }
}

async function testExample(path: string, { head, base, examples }: Located, session: Session): Promise<ExampleResult> {
  const { store, sandbox, signal, flags, audience, shell } = session;
  if (signal.aborted) return resultOf(path, "cancelled");
  let turn = await takeTurn(store, sandbox);
  if (!turn) shell.note("Waiting: the sandbox has as many runs as the operator allows.");
  while (!turn) {
    await sleep(TURN_POLL_MS);
    if (signal.aborted) return resultOf(path, "cancelled");
    turn = await takeTurn(store, sandbox);
  }
  try {
    shell.progress(`${path}: reading`);
    const prepared = await prepareExample({
      ...turn,
      path,
      examples,
      sandbox,
      head: head.snapshot,
      base,
      rawVariables: rawVariables(flags.var ?? []),
      loadModule: await modulesFor({ flags: { moduleDir: flags.moduleDir }, head, audience }, shell),
    });
    return await runExample({
      ...session,
      turn,
      prepared,
      plan: (base, head, options) => planParsedProjects(base, head, options, RULES),
      by: { repository: shell.env.GITHUB_REPOSITORY ?? head.folder, commit: "directory", actor: currentUser(shell) },
      redact: audience.redact,
      patienceMs: DEFAULT_PATIENCE_MS,
      onProgress: ({ phases }) => shell.progress(`${path}: ${phases.find(({ state }) => state === "running")?.name}`),
    });
  } finally {
    await turn.lease.release();
  }
}
